"""A named source: its files, and a tally of how it has served the run."""

from collections import Counter
from collections.abc import Collection
from difflib import get_close_matches
from threading import Lock

import numpy as np

from vcfscore.alleles.normalise import Reference
from vcfscore.config import SourceSpec
from vcfscore.errors import VcfscoreError
from vcfscore.sources.access import shown
from vcfscore.sources.join import Query
from vcfscore.sources.member import Answer, Member
from vcfscore.sources.opening import open_parts
from vcfscore.sources.presets import find_field

_SHOWN_CONTIGS = 8


class Source:
    def __init__(
        self,
        spec: SourceSpec,
        copied: Collection[str] = (),
        assembly: str | None = None,
        reference: Reference | None = None,
    ) -> None:
        self.spec, self.name = spec, spec.name
        wanted = [*copied, *(feature.field for feature in spec.features)]
        parts = open_parts(spec, wanted, assembly, reference)
        self.members = [Member(part, spec, assembly) for part in parts]
        for field in wanted:
            self.field_named(field)
        self._lock = Lock()
        self._counts: Counter[tuple[str, str]] = Counter()
        self._lacked: dict[str, None] = {}

    def field_named(self, name: str) -> str:
        """The field as the source spells it."""
        fields = [field for member in self.members for field in member.description.fields]
        if found := find_field(fields, [name]):
            return found
        if any(member.description.kind == "store" for member in self.members):
            remedy = f"compile it again with {name} in --fields"
        else:
            close = get_close_matches(name, set(fields), 3)
            remedy = f"did you mean {' or '.join(close)}? " * bool(close)
            remedy += "`vcfscore sources check --fields` lists them"
        raise VcfscoreError(
            f"{self.members[0].description.location}: has no field {name}; {remedy}"
        )

    def tally(self, purpose: str, query: Query, answers: list[Answer]) -> None:
        """`answers` is empty if no file has the contig."""
        nothing = np.zeros(len(query), bool)
        asked = np.any([nothing, *(answer.asked for answer in answers)], axis=0)
        found = np.any([nothing, *(answer.found for answer in answers)], axis=0)
        with self._lock:
            self._counts[purpose, "alleles"] += int(query.spelled.sum())
            self._counts[purpose, "found"] += int(found.sum())
            if not answers:
                self._lacked[query.contig] = None
            elif self.members[0].description.kind == "store":
                self._counts[purpose, "outside"] += int((query.spelled & ~asked).sum())

    def provenance(self) -> str:
        descriptions = [member.description for member in self.members]
        facts = [
            *(each.kind for each in descriptions),
            *(f"preset {each.preset}" for each in descriptions if each.preset),
            *(each.assembly or self.spec.assembly for each in descriptions),
            *(each.release for each in descriptions),
        ]
        paths = " ".join(map(shown, self.spec.paths))
        return f"{self.name}={paths} ({', '.join(filter(None, dict.fromkeys(facts)))})"

    def summary(self) -> str:
        with self._lock:
            counts, lacked = self._counts.copy(), sorted(self._lacked, key=lambda x: (len(x), x))
        clauses = []
        for purpose in ("scoring", "copying"):
            if total := counts[purpose, "alleles"]:
                found, outside = counts[purpose, "found"], counts[purpose, "outside"]
                clauses.append(
                    f"found {found:,} of {total:,} alleles ({found / total:.1%}) for {purpose}"
                    + f", {outside:,} lie outside the store's regions" * bool(outside)
                )
        if lacked:
            more = len(lacked) - _SHOWN_CONTIGS
            names = ", ".join(lacked[:_SHOWN_CONTIGS]) + f" and {more} more" * (more > 0)
            clauses.append(f"has no contig {names}, so values there are unknown")
        return f"source {self.name}: {'; '.join(clauses) or 'not used by this run'}"
