"""What each feature did to a score: SHAP values, in log-odds, summed over the stages."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from vcfscore.arrays import Floats, run_starts
from vcfscore.features.sites import Sites
from vcfscore.model.bundle import Model
from vcfscore.model.stage import SCORE_SO_FAR

_LARGEST = 4


@dataclass(frozen=True)
class Contribution:
    feature: str
    family: str
    value: float | None  # None where it is unknown
    log_odds: float


@dataclass(frozen=True)
class Explanation:
    """The baseline and the contributions add up to the score's log-odds."""

    baseline: float
    contributions: tuple[Contribution, ...]  # the largest first

    def by_family(self) -> dict[str, float]:
        totals: dict[str, float] = {}
        for part in self.contributions:
            totals[part.family] = totals.get(part.family, 0) + part.log_odds
        return dict(sorted(totals.items(), key=lambda item: -abs(item[1])))

    def brief(self) -> str:
        largest = self.contributions[:_LARGEST]
        return "|".join(f"{part.feature}:{part.log_odds:+.2f}" for part in largest)


def explain_calls(model: Model, sites: Sites, features: Mapping[str, Floats]) -> list[Explanation]:
    """One for each call; the mean over the options where its new residue is open."""
    if not len(sites):
        return []
    names = list(model.families)
    credit, baseline = np.zeros((len(names), len(sites))), np.zeros(len(sites))
    for step in model.steps(sites.type, features):
        *shares, expected = step.stage.forest.contributions(step.columns)
        baseline[step.rows] += expected
        for parents, share in zip(step.stage.inputs.parents, shares, strict=True):
            for parent in parents:
                # How a stage rescales the score so far is owed to the source that set it off.
                owner = step.stage.triggers[0] if parent == SCORE_SO_FAR else parent
                credit[names.index(owner), step.rows] += share / len(parents)
    first = run_starts(sites.call)
    count = np.diff(first, append=len(sites))
    credit, values = (
        np.add.reduceat(x, first, axis=1) / count for x in (credit, [features[x] for x in names])
    )
    return [
        Explanation(
            base,
            tuple(
                Contribution(names[at], model.families[names[at]], _known(value[at]), share[at])
                for at in sorted(range(len(names)), key=lambda at: -abs(share[at]))
                if share[at]
            ),
        )
        for base, share, value in zip(
            baseline[first].tolist(), credit.T.tolist(), values.T.tolist(), strict=True
        )
    ]


def _known(value: float) -> float | None:
    return None if np.isnan(value) else value
