"""The whole benchmark on one labelled set, as tables."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import leaves_list

from vcfscore.arrays import Bools, Floats
from vcfscore.errors import UsageError
from vcfscore.evaluation.bootstrap import Bootstrap, Estimate
from vcfscore.evaluation.evidence import LIKELIHOOD_RATIOS, Evidence, evidence_thresholds
from vcfscore.evaluation.groups import (
    AF_RANGES,
    RARE,
    af_ranges,
    cluster,
    encode,
    spearman,
    within_genes,
)
from vcfscore.evaluation.labelled import LabelledSet
from vcfscore.evaluation.methods import Method
from vcfscore.evaluation.metrics import AREAS, BETA, METRICS, RATES, Sweep, Tally, metrics, sweep
from vcfscore.evaluation.sheets import Row, Sheet
from vcfscore.evaluation.vocabulary import type_key
from vcfscore.tables.layout import name_key

OWN, SHARED, FILLED = "own", "shared", "missing_as_benign"
PREVALENCES = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9)
_COUNTS = ("n", "pathogenic", "benign", "missing_rate")
_MEASURED = (*_COUNTS, *METRICS, "note")
_MOST_TYPES = 20
_CURVE_POINTS = 200


@dataclass(frozen=True)
class Settings:
    replicates: int | None = None  # 1,000, or 200 above 100,000 variants
    seed: int = 0
    beta: float = BETA
    reference: str | None = None  # what the others are compared with; by default the best AUROC
    population: Mapping[Method, Floats] = field(default_factory=dict)


@dataclass(frozen=True)
class Sheets:
    """Each is written under its own name, with no rows if it does not apply."""

    summary: Sheet
    metrics: Sheet
    by_set: Sheet
    intervals: Sheet
    differences: Sheet
    by_type: Sheet
    by_af: Sheet
    af_spread: Sheet
    within_genes: Sheet
    by_gene: Sheet
    score_correlation: Sheet
    call_correlation: Sheet
    by_threshold: Sheet
    by_class_ratio: Sheet
    pp3_bp4: Sheet

    def __iter__(self) -> Iterator[Sheet]:
        return (getattr(self, each.name) for each in fields(self))


class Study:
    """Methods are in order of AUROC throughout."""

    def __init__(self, data: LabelledSet, settings: Settings | None = None) -> None:
        self.data = data
        self.settings = settings = settings or Settings()
        self.labels = np.asarray(data.labels, bool)
        scores = {method: np.asarray(values, float) for method, values in data.scores.items()}
        auroc = {
            m: np.nan_to_num(metrics(self.labels, s, m)["auroc"], nan=-1) for m, s in scores.items()
        }
        self.scores = {method: scores[method] for method in sorted(scores, key=lambda m: -auroc[m])}
        self.reference = self._reference()
        self.shared = ~np.any([np.isnan(values) for values in scores.values()], axis=0)
        usual = 1000 if len(self.labels) <= 100_000 else 200
        replicates = usual if settings.replicates is None else settings.replicates
        self.bootstrap = Bootstrap(
            self.labels, data.genes, replicates, settings.seed, beta=settings.beta
        )
        self.types = self._types()
        ranges = None if data.af is None else af_ranges(data.af)
        self.ranges = {} if ranges is None else {r: ranges == i for i, r in enumerate(AF_RANGES)}
        self.calibrated_on, self.evidence = self._evidence()
        self.sweeps: dict[Method, Sweep] = {}
        self.sheets = self._sheets()
        self.notes = (*data.notes, *self._warnings())

    def _reference(self) -> Method:
        wanted = self.settings.reference
        for method in self.scores:
            if not wanted or name_key(method.name) == name_key(wanted):
                return method
        names = ", ".join(method.name for method in self.scores)
        raise UsageError(f"--reference {wanted} is not among the methods: {names}")

    def _types(self) -> dict[str, Bools]:
        if self.data.types is None:
            return {}
        names, codes = encode(self.data.types)
        common = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[:_MOST_TYPES]
        types = {names[code]: codes == code for code in common}
        rest = {"(other types)": (codes >= 0) & ~np.isin(codes, common), "(no type)": codes < 0}
        return types | {name: rows for name, rows in rest.items() if rows.any()}

    def _evidence(self) -> tuple[str, dict[Method, Evidence]]:
        """On rare missense variants, as far as the set tells them from others."""
        rows, kind = np.ones(len(self.labels), bool), "variants"
        if missense := [rows for name, rows in self.types.items() if type_key(name) == "missense"]:
            rows, kind = np.any(missense, axis=0), "missense variants"
        if self.data.af is not None:
            rows, kind = rows & (self.data.af < RARE), f"rare {kind}"
        return f"{rows.sum():,} {kind}", {
            method: evidence_thresholds(
                self.labels[rows],
                scores[rows],
                self.settings.population.get(method),
                sign=method.sign,
                replicates=self.bootstrap.replicates,
                seed=self.settings.seed,
            )
            for method, scores in self.scores.items()
        }

    def _measure(
        self, method: Method, scores: Floats, rows: Bools | None = None
    ) -> dict[str, object]:
        chosen = slice(None) if rows is None else rows
        found = metrics(self.labels[chosen], scores[chosen], method, beta=self.settings.beta)
        return {"method": method.name, **asdict(found), **found.values}

    def _sheets(self) -> Sheets:
        by_set, intervals, differences = self._overall()
        by_af = self._by_af()
        within, by_gene = self._by_gene()
        by_threshold, by_class_ratio = self._by_threshold(by_set.where(set=OWN))
        headline = ("method", "n", "missing_rate", *AREAS, *RATES, "note")
        calls = [
            np.where(np.isnan(scores + method.threshold), np.nan, method.calls(scores))
            for method, scores in self.scores.items()
        ]
        return Sheets(
            self._summary(),
            Sheet("metrics", headline, by_set.where(set=OWN).rows),
            by_set,
            intervals,
            differences,
            self._by_type(),
            by_af,
            self._spread(by_af),
            within,
            by_gene,
            self._correlation("score", [m.sign * scores for m, scores in self.scores.items()]),
            self._correlation("call", calls),
            by_threshold,
            by_class_ratio,
            self._pp3_bp4(),
        )

    def _summary(self) -> Sheet:
        counts = {
            "read": len(self.labels) + sum(self.data.left_out.values()),
            **{f"left out: {reason}": count for reason, count in self.data.left_out.items()},
            "evaluated": len(self.labels),
            "pathogenic": int(self.labels.sum()),
            "benign": int((~self.labels).sum()),
            "scored by all": int(self.shared.sum()),
        }
        return Sheet.of("summary", ("variants", "count"), counts.items())

    def _overall(self) -> tuple[Sheet, Sheet, Sheet]:
        measured: list[Row] = []
        intervals: list[Row] = []
        estimates: dict[tuple[str, Method], dict[str, Estimate]] = {}
        for name in (OWN, SHARED, FILLED):
            for method, own in self.scores.items():
                scores = method.missing_as_benign(own) if name == FILLED else own
                rows = self.shared if name == SHARED else None
                row = self._measure(method, scores, rows) | asdict(method) | {"set": name}
                measured.append(row)
                estimates[name, method] = found = self.bootstrap.estimates(scores, method, rows)
                intervals += [
                    {**row, "metric": metric, **asdict(estimate.interval())}
                    for metric, estimate in found.items()
                ]
        differences: list[Row] = []
        base = self.scores[self.reference]
        for method, scores in self.scores.items():
            if method != self.reference:
                n = int(np.count_nonzero(~np.isnan(scores + base)))
                gaps = self.bootstrap.differences(scores, base, method, self.reference)
                pair = {"method": method.name, "minus": self.reference.name, "set": "both", "n": n}
                differences += [{**pair, "metric": name, **asdict(gaps[name])} for name in gaps]
        for one, other in combinations(self.scores, 2):
            pair = {"method": one.name, "minus": other.name, "set": SHARED, "n": self.shared.sum()}
            for metric in ("auroc", "auprc", "mcc"):
                gap = estimates[SHARED, one][metric].minus(estimates[SHARED, other][metric])
                differences.append({**pair, "metric": metric, **asdict(gap)})
        bounds = ("metric", "value", "low", "high")
        return (
            Sheet(
                "by_set", ("method", "set", "threshold", "pathogenic_when", *_MEASURED), measured
            ),
            Sheet("intervals", ("method", "set", *bounds, "note"), intervals),
            Sheet("differences", ("method", "minus", "set", "n", *bounds, "p"), differences),
        )

    def _by_type(self) -> Sheet:
        found = []
        for method, scores in self.scores.items():
            for name, rows in self.types.items():
                auroc = self.bootstrap.estimates(scores, method, rows)["auroc"].interval()
                more = {"type": name, "auroc_low": auroc.low, "auroc_high": auroc.high}
                coverage = float(np.mean(~np.isnan(scores[rows])))
                found.append(self._measure(method, scores, rows) | more | {"coverage": coverage})
        columns = ("method", "type", "coverage", *_COUNTS, *METRICS, "auroc_low", "auroc_high")
        return Sheet("by_type", (*columns, "note"), found)

    def _by_af(self) -> Sheet:
        found = []
        for method, scores in self.scores.items():
            for name, rows in self.ranges.items():
                threshold, there = sweep(self.labels[rows], scores[rows], method).best("gmean")
                best = {f"best_{rate}": value for rate, value in there.items()}
                more = {"af_range": name, "best_threshold": threshold, **best}
                found.append(self._measure(method, scores, rows) | more)
        bests = ("best_threshold", "best_sensitivity", "best_specificity", "best_gmean")
        return Sheet("by_af", ("method", "af_range", *_COUNTS, *METRICS, *bests, "note"), found)

    def _spread(self, by_af: Sheet) -> Sheet:
        found = []
        for method in self.scores if self.ranges else ():
            for metric in METRICS:
                values = [v for v in by_af.where(method=method.name)[metric] if not math.isnan(v)]
                if len(values) > 1:
                    ends = min(values), max(values), max(values) - min(values)
                    spread = (*ends, float(np.std(values, ddof=1)), "")
                else:
                    spread = (math.nan, math.nan, math.nan, math.nan, "defined in under two ranges")
                found.append((method.name, metric, len(values), *spread))
        columns = ("method", "metric", "ranges", "min", "max", "range", "sd", "note")
        return Sheet.of("af_spread", columns, found)

    def _by_gene(self) -> tuple[Sheet, Sheet]:
        overall, each = [], []
        for method, scores in self.scores.items():
            if self.data.genes is not None:
                found = within_genes(self.labels, method.sign * scores, self.data.genes)
                enough = int(found.well_labelled.sum())
                note = "" if enough else "no gene has five scored variants of each class"
                overall.append(
                    (method.name, len(found.genes), found.pooled, enough, found.mean, note)
                )
                rows = zip(found.genes, found.pathogenic, found.benign, found.auroc, strict=True)
                each += [(method.name, *row) for row in rows]
        columns = ("method", "genes", "pooled_auroc", "genes_in_mean", "mean_auroc", "note")
        return (
            Sheet.of("within_genes", columns, overall),
            Sheet.of("by_gene", ("method", "gene", "pathogenic", "benign", "auroc"), each),
        )

    def _correlation(self, kind: str, columns: list[Floats]) -> Sheet:
        matrix, names = spearman(columns), [method.name for method in self.scores]
        order = leaves_list(cluster(matrix)) if len(names) > 1 else [0]
        rows = [(names[index], *matrix[index, order].tolist()) for index in order]
        return Sheet.of(f"{kind}_correlation", ("", *(names[index] for index in order)), rows)

    def _by_threshold(self, own: Sheet) -> tuple[Sheet, Sheet]:
        thresholds, ratios = [], []
        for method, scores in self.scores.items():
            whole = sweep(self.labels, scores, method)
            self.sweeps[method] = thin = whole.thinned(_CURVE_POINTS)
            values = (thin.threshold, *thin.rates(beta=self.settings.beta).values())
            points = np.column_stack(values)[np.isfinite(thin.threshold)]
            thresholds += [(method.name, *point) for point in points.tolist()]
            shares = np.array(PREVALENCES)
            weights = np.array([1 - shares, shares]) / np.maximum([whole.fp[-1:], whole.tp[-1:]], 1)
            by_class = Tally(self.labels, scores, method, None, self.labels.astype(np.int64), 2)
            found = by_class.metrics(weights, self.settings.beta)
            (note,) = own.where(method=method.name)["note"]
            for index, share in enumerate(PREVALENCES):
                threshold, there = whole.best("mcc", share)
                measured = (float(found[metric][index]) for metric in METRICS)
                ratios.append((method.name, share, *measured, threshold, there["mcc"], note))
        columns = ("method", "pathogenic_share", *METRICS, "best_threshold", "best_mcc", "note")
        return (
            Sheet.of("by_threshold", ("method", "threshold", *RATES, "fbeta"), thresholds),
            Sheet.of("by_class_ratio", columns, ratios),
        )

    def _pp3_bp4(self) -> Sheet:
        found = []
        for method, evidence in self.evidence.items():
            for level in evidence.levels:
                upward = (level.criterion == "PP3") == (method.sign > 0)
                ratio = LIKELIHOOD_RATIOS[level.strength] ** (1 if level.criterion == "PP3" else -1)
                note = evidence.note or "not reached" * math.isnan(level.threshold)
                when = ">=" if upward else "<="
                found.append(
                    (method.name, level.name, ratio, when, level.threshold, level.estimate, note)
                )
        columns = ("method", "level", "likelihood_ratio", "when", "threshold", "estimate", "note")
        return Sheet.of("pp3_bp4", columns, found)

    def _warnings(self) -> Iterator[str]:
        for row in self.sheets.metrics.rows:
            if row["auroc"] < 0.4:
                yield f"{row['method']} ranks benign variants higher: is its direction right?"
            elif abs(row["sensitivity"] - row["specificity"]) > 0.95:
                yield (
                    f"{row['method']} puts nearly every variant on one side of "
                    f"{row['threshold']:g}: is the threshold on this column's scale?"
                )
