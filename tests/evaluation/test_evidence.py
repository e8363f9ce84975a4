import math

import numpy as np
import pytest

from vcfscore.evaluation.evidence import LIKELIHOOD_RATIOS, evidence_thresholds
from vcfscore.evaluation.labelled import Fields, read_labelled


def normals(n):
    """Scores whose true likelihood ratio is exp(2 * score)."""
    labels = np.arange(n) % 3 == 0
    return labels, np.random.default_rng(0).normal(np.where(labels, 1, -1))


def test_thresholds_approach_the_true_ones_from_the_cautious_side():
    found = evidence_thresholds(*normals(150_000), replicates=200)
    for level in found.levels:
        if level.strength in ("supporting", "moderate"):
            outward = 1 if level.criterion == "PP3" else -1
            true = outward * math.log(LIKELIHOOD_RATIOS[level.strength]) / 2
            assert level.estimate == pytest.approx(true, abs=0.08)
            assert 0 <= outward * (level.threshold - level.estimate) < 0.15


def test_local_ratios_match_windows_widened_one_step_at_a_time():
    labels, scores = normals(1500)
    scores = np.round(scores * 5)
    found = evidence_thresholds(labels, scores, scores[~labels], replicates=0)
    inner = np.abs(found.scores) <= 5
    for centre, ratio in zip(found.scores[inner], found.likelihood_ratio[inner], strict=True):
        windows = (np.abs(scores - centre) <= half for half in range(9))
        held = next(w for w in windows if w.sum() >= 100 and w[~labels].mean() >= 0.03)
        assert ratio == pytest.approx(held[labels].mean() / held[~labels].mean())


def test_a_score_that_falls_with_pathogenicity_gets_mirrored_thresholds():
    labels, scores = normals(3000)
    rising = evidence_thresholds(labels, scores, replicates=40).thresholds
    falling = evidence_thresholds(labels, -scores, sign=-1, replicates=40).thresholds
    assert rising
    assert falling == {name: -value for name, value in rising.items()}


def test_noise_a_constant_and_a_small_set_earn_nothing():
    labels, scores = normals(3000)
    assert not evidence_thresholds(labels, np.roll(scores, 1500)[::-1] % 0.01).thresholds
    assert not evidence_thresholds(labels, np.ones(3000), replicates=20).thresholds
    few = evidence_thresholds(labels[:100], scores[:100])
    assert not few.thresholds
    assert "50 scored variants" in few.note


def test_perfect_separation_of_a_few_hundred_is_not_very_strong():
    labels, _ = normals(600)
    awarded = evidence_thresholds(labels, labels * 1.0, replicates=40).thresholds
    assert "PP3_strong" in awarded
    assert "PP3_very_strong" not in awarded


def test_revel_lands_near_its_published_thresholds(data):
    path = data / "benchmarks/pejaver_clinvar_2019.grch37.tsv.gz"
    read = read_labelled(path, Fields(scores=["REVEL"]))
    found = evidence_thresholds(read.labels, *read.scores.values()).thresholds
    published = {
        **{"PP3_supporting": 0.644, "PP3_moderate": 0.773, "PP3_strong": 0.932},
        **{"BP4_supporting": 0.290, "BP4_moderate": 0.183, "BP4_strong": 0.016},
        "BP4_very_strong": 0.003,
    }
    assert {name: found[name] for name in published} == pytest.approx(published, abs=0.02)
    assert "PP3_very_strong" not in found
