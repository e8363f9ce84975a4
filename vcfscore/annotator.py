"""Alleles in, annotations out: the one core behind every interface. Threads can share it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from vcfscore.alleles.contigs import CHROMOSOME_LENGTHS, canonical
from vcfscore.alleles.normalise import normalise
from vcfscore.alleles.table import Alleles, Edits
from vcfscore.annotations import Annotations
from vcfscore.arrays import Bools, Ints
from vcfscore.config import Settings
from vcfscore.describer import Describer
from vcfscore.errors import VcfscoreError
from vcfscore.features.conservation import TRACK_PREFIX
from vcfscore.features.sites import VariantType, sites_of
from vcfscore.fields import FIELDS, FREQUENCY, WHY
from vcfscore.genes.caller import Calls
from vcfscore.genes.code import MITOCHONDRIAL
from vcfscore.genes.terms import Note
from vcfscore.labels import label_as_written, labels_of, mark_gaps, reported_calls
from vcfscore.model.bundle import SHIPPED_MODEL, read_model
from vcfscore.model.classes import NO_CLASS
from vcfscore.model.explanation import explain_calls
from vcfscore.model.limits import SPLICE_DELTAS, splice_doubts, withhold_benign, withhold_classes
from vcfscore.model.scoring import score_calls
from vcfscore.tally import Tally

if TYPE_CHECKING:
    from vcfscore.sources.lookup import Lookup


class Annotator:
    def __init__(self, settings: Settings, assembly: str | None) -> None:
        self._settings = settings
        self.model = read_model(settings.model or SHIPPED_MODEL)
        self._describer = Describer(settings, assembly)
        self.pack, self.sources = self._describer.pack, self._describer.sources
        self.assembly = self._describer.assembly
        self._has_frequency = "af" in self.sources.feature_families
        optional = [WHY] * settings.explain + [FREQUENCY] * self._has_frequency
        self.fields = (*FIELDS, *optional, *self.sources.copied_fields)
        self.copies = bool(self.sources.copied_fields)
        given, read = self.sources.feature_families, self.model.source_features
        self._unread_deltas = [x for x in SPLICE_DELTAS if x in given and x not in read]
        self._from_sources = [*read, *self._unread_deltas]
        self.counts = self.sources.counts
        self._tally = Tally(self.counts)

    def near(
        self, contigs: Sequence[str], contig: Ints, start: Ints, end: Ints, movable: Bools | bool
    ) -> Bools:
        return self._describer.near(contigs, contig, start, end, movable)

    def knows_contig(self, name: str) -> bool:
        return canonical(name) in self.pack.contigs

    def annotate(self, alleles: Alleles, explain: bool | None = None) -> Annotations:
        explain = self._settings.explain if explain is None else explain
        indel = alleles.ref.length != alleles.alt.length
        near = self.near(alleles.contigs, alleles.contig, alleles.pos - 1, alleles.end, indel)
        rows = np.flatnonzero(near)
        some = alleles if len(rows) == len(alleles) else alleles[rows]
        edits = normalise(alleles if self.copies else some, self._describer.sequences)
        wanted = {"af", *self._from_sources}
        lookup = self.sources.lookup(edits, wanted) if self._settings.sources else None
        if not lookup or len(edits) == len(some):
            found = self._annotate_near(some, edits, lookup, explain)
        else:
            found = self._annotate_near(some, edits[rows], lookup.among(rows), explain)
        if some is not alleles:
            found = Annotations.blank(len(alleles)).overlaid(rows, **found.columns())
        self._tally.add(found)
        copied = lookup.copy(found.gene, found.transcript) if lookup and self.copies else {}
        return replace(found, explained=explain, has_frequency=self._has_frequency, copied=copied)

    def _annotate_near(
        self, alleles: Alleles, edits: Edits, lookup: "Lookup | None", explain: bool
    ) -> Annotations:
        calls = self._describer.describe(alleles, edits)[1]
        if lookup and self._has_frequency:
            span = alleles.contigs, alleles.contig, alleles.pos - 1, alleles.end
            lookup.expect(np.append(calls.hit.edit, self.near(*span, False).nonzero()))
        found = Annotations.blank(len(alleles))
        if len(calls):
            found = self._score(found, edits, calls, lookup, explain)
        found = label_as_written(found, alleles, edits, self._describer.sequences)
        found = mark_gaps(found, edits, self.pack)
        if lookup and self._has_frequency:
            self._add_frequencies(found, calls, lookup)
        return found

    def _add_frequencies(self, found: Annotations, calls: Calls, lookup: "Lookup") -> None:
        """Those that scoring did not look up: they tell most about an allele with no score."""
        wanted = found.category != NO_CLASS
        if "af" in self.model.source_features:
            wanted[calls.hit.edit[calls.change.certain]] = False
        rows = np.flatnonzero(wanted)
        found.frequency[rows] = lookup.features(rows, ["af"], found.gene[rows])["af"]
        # An allele with a wrong REF is in no source, however common it is.
        found.frequency[(found.frequency == 0) & (found.notes & Note.ref_mismatch > 0)] = np.nan

    def _score(
        self, found: Annotations, edits: Edits, calls: Calls, lookup: "Lookup | None", explain: bool
    ) -> Annotations:
        certain = np.flatnonzero(calls.change.certain)
        scorable = calls if len(certain) == len(calls) else calls[certain]
        sites = sites_of(scorable)
        features = self._describer.features(edits, scorable, sites, self._from_sources, lookup)
        scores = score_calls(self.model, sites, features).among(certain, len(calls))
        if "af" in features:
            found.frequency[scorable.hit.edit[sites.call]] = features["af"]

        notes = calls.change.notes
        notes[certain[scores.stages[certain] == 0]] |= Note.type_not_in_model
        untracked = np.isnan(features[TRACK_PREFIX + "residue"]) & (
            sites.type == VariantType.missense
        )
        notes[certain[sites.call[untracked]]] |= Note.no_residue_track
        if self._unread_deltas:
            doubted = sites.call[splice_doubts(features, self._unread_deltas)]
            withhold_benign(scores, notes, certain[doubted])
        code = self.pack.proteins.code[calls.hit.transcript]
        withhold_classes(scores, notes, code == MITOCHONDRIAL)

        chosen = reported_calls(calls, scores, self.pack.proteins.secondary[calls.hit.transcript])
        reported = calls if len(chosen) == len(calls) else calls[chosen]
        if explain:
            wanted = np.flatnonzero(np.isin(certain[sites.call], chosen[scores.stages[chosen] > 0]))
            some = {name: values[wanted] for name, values in features.items()}
            edit = np.unique(scorable.hit.edit[sites.call[wanted]])
            found.explanation[edit] = explain_calls(self.model, sites[wanted], some)
        labels = labels_of(reported, self._describer.sequences)
        return found.overlaid(
            reported.hit.edit, notes=reported.change.notes, **labels, **vars(scores[chosen])
        )

    def check(self, final: bool, tally: Tally | None = None) -> None:
        """Refuse a wrong assembly, by the given tally or else by all that was annotated."""
        self.sources.check()
        if counts := (tally or self._tally).implausible_mismatches(final):
            reference = self._settings.fasta or f"the {self.pack.assembly or self.pack.name} pack"
            other = " or ".join(name for name in CHROMOSOME_LENGTHS if name != self.pack.assembly)
            raise VcfscoreError(
                f"REF disagrees with {reference} at {counts} coding alleles; "
                f"if the input is {other}, give --assembly and a FASTA to match"
            )

    def provenance(self) -> dict[str, str]:
        pack = self.pack
        return {
            "model": f"{self._settings.model or 'shipped'} {self.model.checksum}",
            "pack": " ".join(filter(None, (pack.name, pack.assembly, pack.checksum))),
            **({"fasta": str(self._settings.fasta)} if self._settings.fasta else {}),
            **{f"source_{n}": line for n, line in enumerate(self.sources.provenance(), 1)},
        }

    def opening_notes(self) -> list[str]:
        given = self.sources.feature_families
        used = {given[name] for name in self._from_sources if name in given}
        unused = ", ".join(sorted(set(given.values()) - used))
        return [f"the model does not use these sources' features: {unused}"] if unused else []

    def summary(self) -> list[str]:
        lines = self._tally.lines()
        lines[0] = f"{self.pack.assembly or self.pack.name}: {lines[0]}"
        from_pack = {
            f for name, f in self.model.families.items() if name not in self.model.source_features
        }
        used = [f"{', '.join(sorted(from_pack))} from the pack"]
        for number, stage in enumerate(self.model.stages):
            if stage.family and (count := self._tally.passed(number)):
                used.append(f"{stage.family} from sources for {count:,} alleles")
        lines += [f"feature families: {'; '.join(used)}", *self.sources.summary()]
        if not self._settings.fasta and self._tally.noted(Note.needs_fasta | Note.ref_mismatch):
            lines.append("for exact calls on all of them, give the reference genome with --fasta")
        return lines
