"""The shipped model still gives its scores, and they still tell ClinVar's classes apart.

`python -m recipes.guards` makes both tables. The sample is ClinVar's (NCBI and its submitters,
public domain). The model was trained on it, so these floors catch breakage and are no benchmark.
"""

import csv
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from vcfscore import Scorer

FLOORS = {
    "missense": 0.97,
    "inframe": 0.97,
    "stop_gained": 0.85,
    "frameshift": 0.85,
    "splice_site": 0.9,
    "splice_region": 0.93,
    "synonymous_at_splice": 0.93,
}


def table(name):
    with Path(__file__).with_name(name).open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture(scope="module")
def scorer():
    return Scorer()


def test_the_example_keeps_its_scores(scorer):
    rows = table("example_scores.tsv")
    assert len(rows) == 60
    for row, found in zip(rows, scorer.score_many(row["variant"] for row in rows), strict=True):
        cells = found.variant, found.score, found.classification, found.consequence, found.acmg
        assert ["." if cell is None else str(cell) for cell in cells] == list(row.values())


@pytest.mark.parametrize("kind", FLOORS)
def test_each_type_keeps_its_accuracy_on_clinvar(scorer, kind):
    rows = [row for row in table("clinvar_sample.tsv") if row["type"] == kind]
    variants = [(row["chrom"], int(row["pos"]), row["ref"], row["alt"]) for row in rows]
    scores = np.array([found.score for found in scorer.score_many(variants)], float)
    labels, scored = np.array([int(row["label"]) for row in rows]), ~np.isnan(scores)
    assert scored.mean() > 0.97
    assert roc_auc_score(labels[scored], scores[scored]) >= FLOORS[kind]
