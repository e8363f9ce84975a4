"""All the sources of a run, as one look-up that threads can share."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from vcfscore.alleles.normalise import Reference
from vcfscore.alleles.table import Edits
from vcfscore.arrays import Floats, Ints
from vcfscore.config import CopySpec, SourceSpec
from vcfscore.errors import UsageError
from vcfscore.fields import InfoField
from vcfscore.info import escaped
from vcfscore.ragged import Ragged, stacked
from vcfscore.sources.choice import Values, merged
from vcfscore.sources.features import Pool
from vcfscore.sources.join import Query
from vcfscore.sources.part import NOTHING
from vcfscore.sources.presets import find_field
from vcfscore.sources.source import Source

_TYPES = ("Integer", "Float", "String")  # each can hold the one before


class Sources:
    """Opening checks every file, so that a run stops before it has written anything."""

    def __init__(
        self,
        specs: Sequence[SourceSpec],
        copy: Sequence[CopySpec],
        assembly: str | None,
        reference: Reference | None,
    ) -> None:
        self._reference = reference
        self.sources = {
            spec.name: Source(
                spec, [each.field for each in copy if each.source == spec.name], assembly, reference
            )
            for spec in specs
        }
        features = [
            feature
            for source in self.sources.values()
            for member in source.members
            for feature in member.features.values()
        ]
        self.feature_families: Mapping[str, str] = {each.name: each.family for each in features}
        self.categorical = frozenset(each.name for each in features if each.categorical)
        named = ((each.source, self.sources[each.source].field_named(each.field)) for each in copy)
        self._copied = list(dict.fromkeys(named))
        self.copied_fields = tuple(_info_field(self.sources[x], field) for x, field in self._copied)
        names = [field.name for field in self.copied_fields]
        for name in names:
            if names.count(name) > 1 or name.startswith("VCFSCORE"):
                raise UsageError(f"--copy: the INFO name {name} is taken; rename the source")

    def features(
        self,
        edits: Edits,
        genes: Ragged,
        names: Collection[str],
        transcripts: Ragged | None = None,
    ) -> dict[str, Floats]:
        """NaN is unknown. A frequency is 0 for an allele that was looked up and is absent."""
        pools = {name: Pool(len(edits)) for name in names}
        for rows, query in self._queries(edits, genes, transcripts) if self.sources else ():
            for source in self.sources.values():
                members = [x for x in source.members if pools.keys() & x.features.keys()]
                answers = []
                for member in (member for member in members if member.has(query.contig)):
                    wanted = [each for each in member.features.values() if each.name in pools]
                    for by_base in {feature.per_base for feature in wanted}:
                        features = [each for each in wanted if each.per_base == by_base]
                        fields = set().union(*map(member.fields_for, features))
                        answers.append(member.answer(query, fields, by_base))
                        for each in features:
                            pools[each.name].add(rows, member, each, answers[-1], query.provable)
                if members:
                    source.tally("scoring", query, answers)
        return {name: pool.values() for name, pool in pools.items()}

    def copy(self, edits: Edits, genes: Ragged, transcripts: Ragged | None = None) -> list[Ragged]:
        """For each of `copied_fields`, INFO-safe text that is empty where there is no value."""
        found: dict[tuple[str, str], list[Values]] = {each: [] for each in self._copied}
        for rows, query in self._queries(edits, genes, transcripts) if found else ():
            for source in self.sources.values():
                wanted = [field for name, field in found if name == source.name]
                answers = []
                for member in (x for x in source.members if wanted and x.has(query.contig)):
                    own = {x: find_field(member.description.fields, [x]) for x in wanted}
                    answers.append(member.answer(query, set(filter(None, own.values()))))
                    for field, name in own.items():
                        if name:
                            allele, text = answers[-1].values[name]
                            place, numeric = member.description.location, member.is_numeric(name)
                            allele, text = merged(place, allele, text, numeric)
                            found[source.name, field].append((rows[allele], text))
                if wanted:
                    source.tally("copying", query, answers)
        return [
            _column(len(edits), pieces, field.type)
            for field, pieces in zip(self.copied_fields, found.values(), strict=True)
        ]

    def provenance(self) -> list[str]:
        return [source.provenance() for source in self.sources.values()]

    def summary(self) -> list[str]:
        """Hit rates so far, and the contigs that a source lacked."""
        return [source.summary() for source in self.sources.values()]

    def _queries(
        self, edits: Edits, genes: Ragged, transcripts: Ragged | None
    ) -> Iterator[tuple[Ints, Query]]:
        unnamed = Ragged.of([b""])[np.zeros(len(edits), np.int64)]
        genes, transcripts = genes or unnamed, transcripts or unnamed
        for contig, rows in edits.by_contig():
            yield rows, Query(contig, edits[rows], genes[rows], transcripts[rows], self._reference)


def _info_field(source: Source, name: str) -> InfoField:
    described = (member.description.fields for member in source.members)
    fields = [each[own] for each in described if (own := find_field(each, [name]))]
    key = re.sub(r"_*[^A-Za-z0-9_]+_*", "_", name.replace("%", "pct_")).strip("_")
    kind = max((field.type for field in fields), key=_TYPES.index)
    description = f"{name} from the source {source.name}"
    if fields[0].description not in ("", name):
        description += f": {fields[0].description}"
    return InfoField(f"{source.name}_{key}", kind, description)


def _column(count: int, pieces: list[Values], kind: str) -> Ragged:
    """Where several files have a value, the first one's."""
    text = stacked([text for _, text in pieces])
    text = escaped(text) if kind == "String" else text
    start, length = np.zeros((2, count), np.int64)
    rows = np.concatenate([NOTHING, *(rows for rows, _ in pieces)])[::-1]
    start[rows], length[rows] = text.start[::-1], text.length[::-1]
    return Ragged(text.data, start, length)
