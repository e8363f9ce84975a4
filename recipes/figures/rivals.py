"""Our scores beside other predictors', on the same variants."""

import csv
import gzip
from collections.abc import Iterator
from functools import cache

import numpy as np

from recipes.clinvar import Variant
from recipes.figures.scoring import Scored, as_if_new, by_gene, scored, without_knowledge
from recipes.figures.tables import AGAINST, against, by_each_gene, column, interval, mean_of, show
from recipes.inputs import DATA, WORK
from recipes.model import NO_SEARCH, train
from recipes.training_data import acmg_benchmark, rare_benchmark, read_labels, table, write_table
from vcfscore.config import Settings
from vcfscore.evaluation.evidence import LIKELIHOOD_RATIOS
from vcfscore.model.bundle import SHIPPED_MODEL, read_model
from vcfscore.model.classes import EVIDENCE, NO_EVIDENCE
from vcfscore.model.classes import evidence as evidence_levels

_EARLY_MODEL = WORK / "early_model"


@cache
def _rare_missense() -> dict[Variant, dict[str, str]]:
    return {
        variant: row
        for variant, row in rare_benchmark().items()
        if float(row["gnomAD_exomes_AF"] or 0) < 0.01 and "X" not in (row["aaref"], row["aaalt"])
    }


def _train_on_early_labels() -> Settings:
    """Both its boosters and its neighbours are from the variants that were labelled by 2022."""
    labels, review = read_labels(), table(DATA / "training" / "review.tsv.gz")
    rows = ((x, [int(labels[x])]) for x, (_, early) in review if early == "1" and x in labels)
    train(write_table(WORK / "early.tsv", "label", rows), _EARLY_MODEL, *NO_SEARCH, "-q")
    return Settings(model=_EARLY_MODEL)


def rare() -> None:
    variants, rows = list(_rare_missense()), list(_rare_missense().values())
    labels, af = column(rows, "clnSig") > 0, np.nan_to_num(column(rows, "gnomAD_exomes_AF"))
    early = _train_on_early_labels()
    cases = {
        "with AF, as shipped": (scored(variants, af=af), ("MetaRNN", "ClinPred")),
        "with AF, labels before 2022": (scored(variants, early, af), ("MetaRNN", "ClinPred")),
        "no sources, as shipped": (scored(variants), ("REVEL",)),
        "no sources, labels before 2022": (scored(variants, early), ("REVEL", "VARITY_R", "gMVP")),
        "no sources, by gene, no knowledge": (by_gene(variants, knowledge=False), ("REVEL",)),
        "no sources, as if the gene were new": (as_if_new(variants), ("REVEL",)),
    }
    lines = (
        against(test, labels, found.score, found.gene, rival, column(rows, rival))
        for test, (found, rivals) in cases.items()
        for rival in rivals
    )
    show(f"The 28-method benchmark's {len(rows):,} rare missense variants", AGAINST, lines)


def acmg() -> None:
    rows, found = list(acmg_benchmark().values()), scored(acmg_benchmark())
    labels = column(rows, "CLASS") > 0
    lines = (
        against("no sources, as shipped", labels, found.score, found.gene, x, column(rows, x))
        for x in ("REVEL_score", "ClinPred_score")
    )
    show("MAGPIE's ACMG set", AGAINST, lines)


def alphamissense() -> None:
    with gzip.open(DATA / "benchmarks" / "alphamissense_clinvar.csv.gz", "rt") as file:
        rows = list(csv.DictReader(file))
    names = (row["variant_id"].split("_") for row in rows)
    variants = [(chrom, int(pos), ref, alt) for chrom, pos, ref, alt, _ in names]
    labels, theirs = column(rows, "label") > 0, column(rows, "AlphaMissense")

    def lines(test: str, found: Scored) -> Iterator[list[str]]:
        yield against(test, labels, found.score, found.gene, "AlphaMissense", theirs)
        both = ~np.isnan(found.score + theirs)
        own, other = (
            by_each_gene(labels[both], x[both], found.gene[both]) for x in (found.score, theirs)
        )
        cells = interval(mean_of(own)), "AlphaMissense", f"{other.mean():.4f}"
        lead = interval(mean_of(own - other), sign="+")
        yield ["the same, within genes", f"{len(own):,} genes", *cells, lead]

    found = [
        *lines("by gene, with knowledge", by_gene(variants)),
        *lines("by gene, no knowledge", by_gene(variants, knowledge=False)),
        *lines("as if the gene were new", as_if_new(variants)),
    ]
    show("AlphaMissense's ClinVar set, no sources", AGAINST, found)


def evidence() -> None:
    """The likelihood ratio of the variants that get exactly each level."""
    labels, lines = column(_rare_missense().values(), "clnSig") > 0, []
    # From the score, as the annotator withholds evidence that a known allele contradicts.
    found = scored(_rare_missense(), Settings(model=without_knowledge(SHIPPED_MODEL)))
    levels = evidence_levels(read_model(SHIPPED_MODEL).evidence, found.score)
    for level in sorted(set(levels.tolist()) - {NO_EVIDENCE}, reverse=True):
        sides = (labels, ~labels) if level > NO_EVIDENCE else (~labels, labels)
        (right, of_right), (wrong, of_wrong) = (
            ((levels == level)[x].sum(), x.sum()) for x in sides
        )
        ratio = right / of_right / (max(wrong, 0.5) / of_wrong)
        spread = 1.96 * np.sqrt(1 / right - 1 / of_right + 1 / max(wrong, 0.5) - 1 / of_wrong)
        shown = f"{ratio:.1f} ({ratio / np.exp(spread):.1f} to {ratio * np.exp(spread):.1f})"
        needed = LIKELIHOOD_RATIOS[EVIDENCE[level].partition("_")[2]]
        lines.append((EVIDENCE[level], right, wrong, shown, f"{needed:.1f}"))
    header = "level", "right", "wrong", "likelihood ratio", "needed"
    show("PP3 and BP4 on the benchmark's rare missense variants", header, lines)


TABLES = (rare, acmg, alphamissense, evidence)
