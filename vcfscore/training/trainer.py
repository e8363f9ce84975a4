"""From examples to a model: its stages fitted in turn, and then its thresholds."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace

import numpy as np

from vcfscore import __version__
from vcfscore.features.neighbourhood import KNOWLEDGE, KNOWLEDGE_FEATURES
from vcfscore.model.booster import Booster
from vcfscore.model.bundle import POPULATION, Model, probability
from vcfscore.model.scoring import DECIMALS, NOT_FOR_ACMG
from vcfscore.model.stage import SCORE_SO_FAR, Inputs, Stage, any_known, of_types
from vcfscore.training import sampling
from vcfscore.training.boosting import (
    Design,
    Sample,
    cross_validate,
    fit,
    frozen,
    gain_shares,
    out_of_fold,
)
from vcfscore.training.calibration import acmg_thresholds, class_thresholds
from vcfscore.training.examples import Examples
from vcfscore.training.folds import gene_folds
from vcfscore.training.outlines import Outline, outlines_of, varies
from vcfscore.training.plan import FOLDS, Deadline, Plan
from vcfscore.training.search import Search, Trial
from vcfscore.training.selection import with_only, without_idle_features
from vcfscore.util.arrays import Bools, Floats, Ints

# What a source stage sees of the pack, beside the score so far.
_CONTEXT = (
    "variant_type",
    "lof_ratio_upper",
    "pli",
    "p_recessive",
    "missense_z",
    "rvis_percentile",
)
# Known causes nearby may only raise a score, and known benign variants only lower it.
_FALLING = frozenset({"known_benign_at_residue", "known_truncating_benign"})
_RISING = frozenset(KNOWLEDGE_FEATURES) - _FALLING - {"known_causes", "known_missense_share"}


@dataclass(frozen=True)
class Trained:
    model: Model
    fold_models: list[Model]  # each fitted without the genes of its fold
    fold: Ints
    scores: dict[str, Floats]  # out of fold: from the pack alone, then after each source stage
    importance: dict[str, Counter[str]]  # by stage and feature: shares of the gain
    trials: list[Trial]


class Trainer:
    def __init__(
        self,
        examples: Examples,
        families: Mapping[str, str],
        from_sources: tuple[str, ...],
        plan: Plan,
        progress: Callable[[str], None],
    ) -> None:
        self._examples, self._families, self._from_sources = examples, families, from_sources
        self._plan, self._progress = plan, progress
        self._random = np.random.default_rng(plan.seed)
        self._features = examples.features
        self._af = self._features.get("af", np.full(len(examples), np.nan))
        self._fold = gene_folds(examples.gene)
        self._log_odds = np.full(len(examples), np.nan)
        self._trials: list[Trial] = []
        self._importance: dict[str, Counter[str]] = {}

    def train(self) -> Trained:
        source_families = {name: self._families[name] for name in self._from_sources}
        outlines = list(outlines_of(self._examples, self._fold, source_families, self._progress))
        deadline = Deadline.after(self._plan.minutes * 60)
        stages, fold_boosters, scores = [], [], {}
        for number, outline in enumerate(outlines):
            stage, boosters = self._stage(outline, deadline.share(len(outlines) - number))
            stages.append(stage)
            fold_boosters.append(boosters)
            scores[outline.family or "pack"] = probability(self._log_odds).round(DECIMALS)
        model = self._calibrated(tuple(stages), scores)
        fold_models = [
            replace(
                model,
                # A stage that met no gene of a fold has nothing to leave out.
                stages=tuple(
                    replace(stage, booster=boosters.get(fold, stage.booster))
                    for stage, boosters in zip(stages, fold_boosters, strict=True)
                ),
            )
            for fold in range(FOLDS)
        ]
        return Trained(model, fold_models, self._fold, scores, self._importance, self._trials)

    def _stage(self, outline: Outline, deadline: Deadline) -> tuple[Stage, dict[int, Booster]]:
        plan, examples = self._plan, self._examples
        applies = of_types(examples.type, outline.types)
        if outline.family:
            applies &= any_known(self._features, outline.triggers)
        else:
            self._log_odds[applies] = 0
        rows, names = np.flatnonzero(applies), self._feature_names(outline)
        columns = {**self._features, SCORE_SO_FAR: self._log_odds}
        features = {name: columns[name][rows] for name in names}
        sample, balance, proxy = self._sample(outline, rows, features)
        self._progress(f"{outline.name}: fitting on {len(sample):,} variants")

        falling = _FALLING | {name for name in names if self._families.get(name) == POPULATION}
        rising = _RISING | set(outline.triggers if outline.family == "conservation" else ())
        varying = tuple(name for name in names if varies(sample.features[name]))
        design = Design(Inputs(varying), falling, rising, plan.seed, plan.threads)
        design = design.tuned(extra_trees=outline.random_cuts)
        if outline.family not in (None, KNOWLEDGE, POPULATION):
            # What the context alone would add, such as undoing the proxies, is not the source's
            # evidence. It is fitted first, and thrown away. A frequency does supersede the proxies.
            context = with_only(design, (SCORE_SO_FAR, *_CONTEXT))
            sample = replace(sample, offset=cross_validate(context, sample).log_odds)
            # Given the type, it would raise a rare one's scores even at an unconserved base.
            typed = () if outline.family == "conservation" else ("variant_type",)
            design = with_only(design, (SCORE_SO_FAR, *typed, *outline.triggers))
        some = np.sort(self._random.permutation(len(sample))[: plan.search_rows])
        without = {}
        if proxy.any():
            without["proxy benigns"] = sample[some[~proxy[some]]]
        if (balance != 1).any():
            without["AF balance"] = replace(sample, weight=sample.weight / balance)[some]
        search = Search(outline.name, design, sample[some], self._families, deadline, self._note)
        design = search.run(plan, without)
        if not outline.family:
            design = without_idle_features(design, sample)

        validation = cross_validate(design, sample)
        fitted = fit(design, sample, validation.rounds)
        columns_of_rows = design.inputs.columns(features)
        self._log_odds[rows] += out_of_fold(validation.boosters, columns_of_rows, self._fold[rows])
        importance = self._importance[outline.name] = Counter()
        for parents, share in zip(design.inputs.parents, gain_shares(fitted), strict=True):
            importance.update(dict.fromkeys(parents, share / len(parents)))
        booster = frozen(fitted, validation.rounds)
        stage = Stage(
            outline.name, outline.types, design.inputs, booster, outline.family, outline.triggers
        )
        return stage, validation.boosters

    def _feature_names(self, outline: Outline) -> tuple[str, ...]:
        if outline.family == KNOWLEDGE:
            return (SCORE_SO_FAR, "variant_type", *outline.triggers, *outline.features)
        if outline.family:
            return (SCORE_SO_FAR, *outline.triggers, *_CONTEXT)
        later = {*self._from_sources, *KNOWLEDGE_FEATURES}
        return tuple(name for name in self._examples.names if name not in later)

    def _sample(
        self, outline: Outline, rows: Ints, features: Mapping[str, Floats]
    ) -> tuple[Sample, Floats, Bools]:
        """The rows to fit on, the AF-balancing part of their weights, and which are proxies."""
        examples, random = self._examples, self._random
        types, label = examples.type[rows].astype(np.int64), examples.label[rows]
        weight = sampling.thinned(types * 2 + label, self._plan.most_rows, random)
        balance = np.ones(len(rows))
        on_sources = outline.family not in (None, KNOWLEDGE)
        if on_sources:
            # Which variants a source covers depends on their label; the weights undo that.
            labelled = np.bincount(examples.type, ~examples.proxy).clip(1)
            share = np.bincount(examples.type, examples.label) / labelled
            weight *= sampling.matching_weights(types, label, share[types])
        elif not outline.family:
            weight *= sampling.usable_tracks(features, types)
        if self._plan.balance_af and outline.family != POPULATION:
            balance = sampling.af_balance(self._af[rows], label, types)

        kept = np.flatnonzero(weight)
        values = np.column_stack([column[kept] for column in features.values()])
        rows, proxy = rows[kept], examples.proxy[rows[kept]]
        weight, offset = (weight * balance)[kept], self._log_odds[rows]
        sample = Sample(
            tuple(features), values, label[kept], weight, offset, self._fold[rows], ~proxy
        )
        if on_sources:
            sample = sampling.with_sources_hidden(sample, outline.triggers, random)
        elif not outline.family:
            sample = sampling.with_tracks_hidden(sample, random)
        return sample, balance[kept], proxy

    def _note(self, trial: Trial) -> None:
        self._trials.append(trial)
        outcome = {True: ", kept", False: ", not kept", None: ""}[trial.kept]
        figures = f": loss {trial.loss:.4f}, AUROC {trial.auroc:.4f}{outcome}"
        self._progress(f"{trial.stage}: {trial.step}{figures * (not np.isnan(trial.loss))}")

    def _calibrated(self, stages: tuple[Stage, ...], scores: Mapping[str, Floats]) -> Model:
        rows = ~self._examples.proxy
        types, labels, plan = self._examples.type[rows], self._examples.label[rows], self._plan
        free = [values for name, values in scores.items() if name != POPULATION][-1][rows]
        for_acmg = [values for name, values in scores.items() if name not in NOT_FOR_ACMG][-1][rows]
        final = list(scores.values())[-1][rows]
        uses_af = [stage.types for stage in stages if "af" in stage.triggers]
        af = np.where(of_types(types, uses_af[0] if uses_af else ()), self._af[rows], np.nan)
        needed = {name for stage in stages for name in (*stage.inputs.needs, *stage.triggers)}
        return Model(
            stages,
            {name: family for name, family in self._families.items() if name in needed},
            tuple(name for name in self._from_sources if name in needed),
            tuple(class_thresholds(plan, types, labels, free, final, af)),
            acmg_thresholds(types, labels, for_acmg, self._af[rows], plan.seed),
            {
                "vcfscore": __version__,
                "plan": asdict(plan),
                "pathogenic": int(labels.sum()),
                "benign": int((~labels).sum()),
                "proxy_benign": int((~rows).sum()),
            },
        )
