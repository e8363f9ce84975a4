"""Running counts of a run, for its summary and for noticing a wrong assembly."""

from collections import Counter
from collections.abc import Mapping
from threading import Lock
from typing import Any

import numpy as np

from vcfscore.annotations import Annotations
from vcfscore.genes.terms import Note
from vcfscore.model.classes import NO_CLASS, Class

# On the right assembly about 1% of coding alleles contradict the pack; on the wrong one, over half.
_WRONG_ASSEMBLY_SHARE = 0.25
_MISMATCHES_AT_THE_END, _MISMATCHES_MIDWAY = 10, 500


class Tally:
    def __init__(self) -> None:
        self.classes: Counter[int] = Counter()
        self.reasons: Counter[int] = Counter()  # by set of notes, of unscored alleles
        self.caveats: Counter[int] = Counter()  # the same, of scored ones
        self.stages: Counter[int] = Counter()  # by set of stages
        self._lock = Lock()

    def add(self, found: Annotations) -> None:
        counted = [
            (self.classes, found.category[found.category != NO_CLASS]),
            (self.reasons, found.notes[found.unscored]),
            (self.caveats, found.notes[~np.isnan(found.score)]),
            (self.stages, found.stages[found.stages > 0]),
        ]
        with self._lock:
            for counter, values in counted:
                counts = np.bincount(values)
                counter.update({int(key): int(counts[key]) for key in np.flatnonzero(counts)})

    def noted(self, note: Note) -> int:
        return with_bit(self.reasons, note) + with_bit(self.caveats, note)

    def implausible_mismatches(self, final: bool) -> str | None:
        with self._lock:
            wrong, total = self.noted(Note.ref_mismatch), self.classes.total()
        enough = _MISMATCHES_AT_THE_END if final else _MISMATCHES_MIDWAY
        if wrong >= enough and wrong > _WRONG_ASSEMBLY_SHARE * total:
            return f"{wrong:,} of {total:,}"
        return None

    def lines(self) -> list[str]:
        unscored = self.classes[Class.unscored]
        scored = {name: self.classes[name] for name in reversed(Class) if name != Class.unscored}
        lines = [f"{self.classes.total() - unscored:,} alleles scored{_details(scored)}"]
        if caveats := _details({note: with_bit(self.caveats, note) for note in Note}):
            lines.append(f"of them with a note{caveats}")
        reasons = {note: with_bit(self.reasons, note) for note in Note}
        return [*lines, f"{unscored:,} coding or splice alleles not scored{_details(reasons)}"]


def with_bit(counts: Counter[int], bit: int) -> int:
    return sum(count for key, count in counts.items() if key & bit)


def _details(counts: Mapping[Any, int]) -> str:
    parts = [f"{count:,} {key.name}" for key, count in counts.items() if count]
    return f": {', '.join(parts)}" if parts else ""
