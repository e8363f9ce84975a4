"""Running counts of a run, for its summary and for noticing a wrong assembly."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from vcfscore.annotations import Annotations
from vcfscore.counts import Counts
from vcfscore.genes.terms import Note
from vcfscore.model.classes import NO_CLASS, Class

# On the right assembly about 1% of coding alleles contradict the pack; on the wrong one, over half.
_WRONG_ASSEMBLY_SHARE = 0.25
_MISMATCHES_AT_THE_END, _MISMATCHES_MIDWAY = 10, 500


class Tally:
    def __init__(self, counts: Counts | None = None) -> None:
        self._counts = counts or Counts()

    def add(self, found: Annotations) -> None:
        counted = {
            "classes": found.category[found.category != NO_CLASS],
            "reasons": found.notes[found.unscored],  # by set of notes
            "caveats": found.notes[~np.isnan(found.score)],
            "stages": found.stages[found.stages > 0],  # by set of stages
        }
        self._counts.add(
            {
                (topic, key): count
                for topic, values in counted.items()
                for key, count in enumerate(np.bincount(values).tolist())
                if count
            }
        )

    def noted(self, note: Note) -> int:
        return self._with_bit("reasons", note) + self._with_bit("caveats", note)

    def passed(self, stage: int) -> int:
        return self._with_bit("stages", 1 << stage)

    def implausible_mismatches(self, final: bool) -> str | None:
        wrong, total = self.noted(Note.ref_mismatch), self._counts.of("classes").total()
        enough = _MISMATCHES_AT_THE_END if final else _MISMATCHES_MIDWAY
        if wrong >= enough and wrong > _WRONG_ASSEMBLY_SHARE * total:
            return f"{wrong:,} of {total:,}"
        return None

    def lines(self) -> list[str]:
        classes = self._counts.of("classes")
        unscored = classes[Class.unscored]
        scored = {name: classes[name] for name in reversed(Class) if name != Class.unscored}
        lines = [f"{classes.total() - unscored:,} alleles scored{_details(scored)}"]
        if caveats := _details({note: self._with_bit("caveats", note) for note in Note}):
            lines.append(f"of them with a note{caveats}")
        reasons = {note: self._with_bit("reasons", note) for note in Note}
        return [*lines, f"{unscored:,} coding or splice alleles not scored{_details(reasons)}"]

    def _with_bit(self, topic: str, bit: int) -> int:
        return sum(count for key, count in self._counts.of(topic).items() if key & int(bit))


def _details(counts: Mapping[Any, int]) -> str:
    parts = [f"{count:,} {key.name}" for key, count in counts.items() if count]
    return f": {', '.join(parts)}" if parts else ""
