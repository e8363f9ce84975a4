"""The steps that choose a stage's inputs and parameters, each judged by cross-validation."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from vcfscore.evaluation.metrics import metrics
from vcfscore.model.stage import SCORE_SO_FAR
from vcfscore.training.boosting import (
    Design,
    Sample,
    Validation,
    cross_validate,
    cross_validate_each,
)
from vcfscore.training.bpca import fit_imputer
from vcfscore.training.generation import generate
from vcfscore.training.plan import Deadline, Plan
from vcfscore.training.selection import CORE_FAMILIES, combinations_to_try, with_only

# MAGPIE's five rounds, each starting from the best so far.
TUNING_ROUNDS: tuple[tuple[tuple[str, ...], tuple[tuple[float, ...], ...]], ...] = (
    (("max_depth", "num_leaves"), ((3, 5), (4, 12), (6, 32), (7, 64), (8, 100))),
    (("max_bin", "min_data_in_leaf"), ((31, 10), (255, 10), (31, 100), (255, 100))),
    (("feature_fraction", "bagging_fraction"), ((0.3, 0.7), (0.3, 1.0), (0.8, 0.7), (0.8, 1.0))),
    (("lambda_l1", "lambda_l2"), ((0.0, 0.1), (0.0, 100.0), (1.0, 1.0), (5.0, 30.0))),
    (("min_split_gain",), ((0.1,), (0.5,), (2.0,))),
)
_WORTH_KEEPING = 0.005  # of the loss: less is within the noise of the folds


@dataclass(frozen=True)
class Trial:
    stage: str
    step: str
    loss: float
    auroc: float
    kept: bool | None  # None for an ablation, which decides nothing


@dataclass
class Search:
    stage: str
    design: Design
    sample: Sample
    families: Mapping[str, str]
    deadline: Deadline
    report: Callable[[Trial], None]

    def run(self, plan: Plan, without: Mapping[str, Sample]) -> Design:
        """`without` holds the sample as it would be without each step that shaped it."""
        steps = (plan.imputation, plan.generation, plan.selection, plan.tuning, plan.ablation)
        if not any(steps):
            return self.design
        self._best = cross_validate(self.design, self.sample)
        self._record("plain", self._best, True)
        if plan.ablation:
            self._ablate({step: (self.design, sample) for step, sample in without.items()})
        if plan.imputation:
            self._try("imputation", self._imputed)
        if plan.generation:
            self._try(
                "generated features",
                lambda: [generate(self.design, self.sample, self._best.log_odds)],
            )
        if plan.selection:
            names = self.design.inputs.features
            core = {x for x in names if x == SCORE_SO_FAR or self.families[x] in CORE_FAMILIES}
            # Fewer features need only do as well.
            self._try(
                "selection", lambda: combinations_to_try(self.design, self.sample, core), margin=0
            )
        for names, grid in TUNING_ROUNDS if plan.tuning else ():
            tuned = [self.design.tuned(**dict(zip(names, row, strict=True))) for row in grid]
            self._try(f"tuning {', '.join(names)}", tuned.copy)
        if plan.ablation:
            self._ablate_families()
        return self.design

    def _imputed(self) -> list[Design]:
        features = self.sample.features
        # A frequency is never guessed, nor is a feature that most rows cannot have.
        names = [
            name
            for name in self.design.inputs.features
            if name not in self.design.falling and np.isnan(features[name]).mean() < 0.5
        ]
        if len(names) < 3 or not any(np.isnan(features[name]).any() for name in names):
            return []
        names = [name for name in names if np.nanstd(features[name]) > 0]
        inputs = replace(self.design.inputs, imputer=fit_imputer(features, names))
        return [replace(self.design, inputs=inputs)]

    def _try(
        self, step: str, designs: Callable[[], Iterable[Design]], margin: float = _WORTH_KEEPING
    ) -> None:
        waiting = [] if self.deadline.passed else list(designs())
        trials = [(design, self.sample) for design in waiting]
        results = cross_validate_each(trials, self.design.threads, self.deadline)
        tried = [
            (result, design) for result, design in zip(results, waiting, strict=True) if result
        ]
        if tried:
            result, design = min(tried, key=lambda pair: pair[0].loss)
            if kept := result.loss <= self._best.loss * (1 - margin):
                self._best, self.design = result, design
            self._record(step, result, kept)
        elif self.deadline.passed:
            self.report(Trial(self.stage, f"{step}: out of time", np.nan, np.nan, False))

    def _ablate_families(self) -> None:
        inputs = self.design.inputs
        of_column = [{self.families.get(name) for name in parents} for parents in inputs.parents]
        trials = {}
        for family in sorted(filter(None, set().union(*of_column))):
            rest = [
                name for name, own in zip(inputs.names, of_column, strict=True) if family not in own
            ]
            if rest:
                trials[family] = with_only(self.design, rest), self.sample
        self._ablate(trials)

    def _ablate(self, without: Mapping[str, tuple[Design, Sample]]) -> None:
        results = cross_validate_each([*without.values()], self.design.threads, self.deadline)
        for (part, (_, sample)), result in zip(without.items(), results, strict=True):
            if result:
                self._record(f"without {part}", result, None, sample)
            else:
                self.report(Trial(self.stage, f"without {part}: out of time", np.nan, np.nan, None))

    def _record(
        self, step: str, result: Validation, kept: bool | None, sample: Sample | None = None
    ) -> None:
        sample = self.sample if sample is None else sample
        auroc = metrics(sample.label[sample.judged], result.log_odds[sample.judged])["auroc"]
        self.report(Trial(self.stage, step, result.loss, auroc, kept))
