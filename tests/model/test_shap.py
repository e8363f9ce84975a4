import subprocess
import sys

import lightgbm
import numpy as np
import pytest

from vcfscore.model.bundle import SHIPPED_MODEL, read_model
from vcfscore.model.forest import Forest
from vcfscore.model.shap import shap_values


def assert_as_lightgbm(forest):
    """On values at and just past the thresholds, and on missing ones."""
    booster, random = lightgbm.Booster(model_str=forest.text), np.random.default_rng(0)
    thresholds = [[-1.0, 0.0, np.nan] for _ in range(booster.num_feature())]
    nodes = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    for node in nodes:
        if "split_feature" in node:
            at = node["threshold"]
            thresholds[node["split_feature"]] += [at, at + 1e-9] if abs(at) > 1e-30 else []
            nodes += [node["left_child"], node["right_child"]]
    columns = np.array([random.choice(values, 150) for values in thresholds])
    found = shap_values(forest, columns)
    expected = booster.predict(columns.T, pred_contrib=True, num_threads=1).T
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-10)
    np.testing.assert_array_equal(shap_values(forest, columns[:, 77:78])[:, 0], found[:, 77])


@pytest.mark.parametrize(
    "settings",
    [
        {"num_leaves": 2},
        {"num_leaves": 100, "max_depth": 8},
        {"num_leaves": 300},
        {"min_data_in_leaf": 900},
        {"zero_as_missing": True},
    ],
)
def test_any_kind_of_tree_agrees_with_lightgbm(settings):
    random = np.random.default_rng(0)
    values = random.normal(size=(1500, 12))
    labels = values[:, 0] * values[:, 1] + values[:, 2] > random.normal(size=1500)
    values[random.random(1500) < 0.3 + 0.3 * labels, 9:] = np.nan
    usual = {"objective": "binary", "min_data_in_leaf": 2, "verbosity": -1, "num_threads": 1}
    usual |= {"feature_pre_filter": False}
    booster = lightgbm.train(usual | settings, lightgbm.Dataset(values, labels), 6)
    assert_as_lightgbm(Forest(booster.model_to_string()))


def test_the_shipped_model_agrees_with_lightgbm():
    for stage in read_model(SHIPPED_MODEL).stages:
        assert_as_lightgbm(stage.forest)


def test_explaining_with_the_shipped_model_does_not_load_lightgbm():
    command = [sys.executable, "-X", "importtime", "-m", "vcfscore", "explain", "17-7675088-C-T"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "baseline" in done.stdout and "numpy" in done.stderr
    assert "lightgbm" not in done.stderr
