from itertools import cycle

import lightgbm
import numpy as np
import pytest

from vcfscore.model.bundle import SHIPPED_MODEL, read_model
from vcfscore.model.forest import Forest


def awkward_columns(forest, random, count):
    """Values on, just below and just above the thresholds, with NaN, zeros and infinities."""
    thresholds = [[0.0] for _ in range(forest.booster.num_feature())]
    stack = [tree["tree_structure"] for tree in forest.booster.dump_model()["tree_info"]]
    for node in stack:
        if "split_feature" in node:
            thresholds[node["split_feature"]].append(node["threshold"])
            stack += [node["left_child"], node["right_child"]]
    columns = np.array([random.choice(values, count) for values in thresholds])
    columns = np.nextafter(columns, columns + random.integers(-1, 2, columns.shape))
    odd = random.random(columns.shape) < 0.15
    columns[odd] = random.choice([np.nan, np.nan, 0, np.inf, -np.inf], odd.sum())
    return np.where(np.abs(columns) < 1e-30, 0, columns)


def assert_as_lightgbm(forest):
    columns = awkward_columns(forest, np.random.default_rng(0), 2400)
    for column, run in zip(columns[::2], cycle([8, 40, 2400])):  # as a gene's features come
        column[:] = column[::run].repeat(run)
    expected = forest.booster.predict(columns.T, raw_score=True, num_threads=1)
    np.testing.assert_allclose(forest.predict(columns), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("leaves", "least"), [(2, 5), (16, 5), (17, 5), (64, 2), (100, 2), (8, 900)]
)
def test_any_size_of_tree_agrees_with_lightgbm(leaves, least):
    random = np.random.default_rng(leaves)
    values = random.normal(size=(1500, 5))
    labels = values[:, 0] * values[:, 1] + values[:, 2] > random.normal(size=1500)
    values[random.random(1500) < 0.3 + 0.3 * labels, 3:] = np.nan
    settings = {"objective": "binary", "num_leaves": leaves, "min_data_in_leaf": least}
    settings |= {"verbosity": -1, "num_threads": 1, "feature_pre_filter": False}
    booster = lightgbm.train(settings, lightgbm.Dataset(values, labels), 12)
    assert_as_lightgbm(Forest(booster.model_to_string()))


def test_the_shipped_model_agrees_with_lightgbm():
    for stage in read_model(SHIPPED_MODEL).stages:
        assert_as_lightgbm(stage.forest)


@pytest.mark.parametrize(
    "settings",
    [{"use_missing": False}, {"zero_as_missing": True}, {"min_data_in_leaf": 9000}, {"codes": [3]}],
    ids=["no missing", "zero as missing", "one leaf", "categories"],
)
def test_each_rule_for_a_split_agrees_with_lightgbm(settings):
    random = np.random.default_rng(0)
    values = random.integers(0, 6, (900, 4)).astype(float)
    labels = values[:, 0] + 3 * (values[:, 3] % 2) > random.normal(4, size=900)
    values[random.random(values.shape) < 0.1] = np.nan
    settings = {"objective": "binary", "verbosity": -1, "feature_pre_filter": False, **settings}
    data = lightgbm.Dataset(values, labels, categorical_feature=settings.pop("codes", "auto"))
    booster = lightgbm.train(settings | {"num_threads": 1}, data, 6)
    found = Forest(booster.model_to_string()).predict(values.T)
    np.testing.assert_allclose(found, booster.predict(values, raw_score=True), rtol=0, atol=1e-9)
