"""One typed variant, as the page shows it."""

from dataclasses import asdict, replace
from typing import Any

from vcfscore.alleles.contigs import CHROMOSOME_LENGTHS
from vcfscore.api import Result, Scorer
from vcfscore.config import Settings
from vcfscore.errors import UsageError, VcfscoreError
from vcfscore.genes.pack import embedded_pack, open_pack
from vcfscore.report.wording import FEATURES, NOTES
from vcfscore.web.protein import protein_map


class Lookup:
    """A scorer for each assembly that the settings fit. Threads can share it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        fixed = settings.assembly or settings.pack
        choices = (
            [settings] if fixed else [replace(settings, assembly=x) for x in CHROMOSOME_LENGTHS]
        )
        self.scorers: dict[str, Scorer] = {}
        faults = []
        for choice in choices:
            try:
                scorer = Scorer(choice)
                self.scorers[scorer.assembly or "the pack's"] = scorer
            except VcfscoreError as error:  # a FASTA or a source fits one assembly only
                faults.append(error)
        if not self.scorers:
            raise faults[0]

    def answer(self, text: str, assembly: str) -> dict[str, Any]:
        if assembly not in self.scorers:
            raise UsageError(f"choose the assembly {' or '.join(self.scorers)}")
        scorer, given = self.scorers[assembly], self._settings.pack
        result = scorer.score(text, explain=True)
        pack = open_pack(given, scorer.assembly) if given else embedded_pack(assembly)
        explanation = result.explanation
        return {
            **asdict(replace(result, explanation=None)),
            "variant": str(result.variant),
            "notes": [NOTES.get(note, (note, "")) for note in result.notes],
            "baseline": explanation and explanation.baseline,
            "families": list(explanation.by_family().items()) if explanation else [],
            "contributions": [
                asdict(part) | {"words": FEATURES.get(part.feature, part.feature.replace("_", " "))}
                for part in (explanation.contributions if explanation else ())
            ],
            "protein": protein_map(pack, result.transcript) if result.transcript else None,
            "elsewhere": self._elsewhere(result) if _seems_misplaced(result) else None,
            "provenance": scorer.provenance(),
        }

    def _elsewhere(self, result: Result) -> dict[str, Any] | None:
        """On the wrong assembly, a pathogenic variant reads as a harmless non-coding one."""
        for assembly in CHROMOSOME_LENGTHS.keys() - {result.assembly}:
            scorer = self.scorers.get(assembly) or Scorer(Settings(assembly))
            other = next(scorer.score_many([str(result.variant)]))
            if (
                result.assembly in CHROMOSOME_LENGTHS
                and not _seems_misplaced(other)
                and other.consequence
            ):
                return {
                    "assembly": assembly,
                    "gene": other.gene,
                    "consequence": other.consequence,
                    "protein_change": other.protein_change,
                }
        return None


def _seems_misplaced(result: Result) -> bool:
    return result.classification is None or "ref_mismatch" in result.notes
