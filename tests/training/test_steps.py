import numpy as np
import pytest

from vcfscore.errors import VcfscoreError
from vcfscore.model.stage import Inputs
from vcfscore.training.boosting import Design, Sample, cross_validate
from vcfscore.training.bpca import fit_imputer
from vcfscore.training.calibration import loosest_threshold
from vcfscore.training.folds import fold_of, gene_folds, held_out_genes
from vcfscore.training.generation import candidates, generate
from vcfscore.training.sampling import af_balance
from vcfscore.training.selection import combinations_to_try


def sample_of(features, labels):
    count = len(labels)
    values, fold = np.column_stack(list(features.values())), np.arange(count) % 2
    return Sample(tuple(features), values, labels, np.ones(count), np.zeros(count), fold, fold >= 0)


def design_of(names, falling=()):
    design = Design(Inputs(tuple(names)), frozenset(falling), frozenset(), 0, 1)
    return design.tuned(learning_rate=0.3, num_leaves=4)


def test_bayesian_pca_recovers_a_low_rank_table_and_is_frozen():
    random = np.random.default_rng(0)
    truth = random.normal(size=(600, 2)) @ random.normal(size=(2, 8)) + random.normal(
        5, 0.1, (600, 8)
    )
    hidden = random.random(truth.shape) < 0.15
    features = dict(zip("abcdefgh", np.where(hidden, np.nan, truth).T, strict=True))
    imputer = fit_imputer(features, list(features))
    filled = np.column_stack(list(imputer(features).values()))
    assert (filled == truth)[~hidden].all()
    assert np.sqrt(np.mean((filled - truth)[hidden] ** 2)) < 0.25 * truth.std(axis=0).mean()
    assert (np.linalg.norm(imputer.loadings, axis=0) > 0.3).sum() == 2
    alone = imputer({name: values[7:8] for name, values in features.items()})
    assert [values[0] for values in alone.values()] == filled[7].tolist()


def test_generated_features_do_not_depend_on_other_rows():
    random = np.random.default_rng(0)
    features = {"a": random.normal(size=200), "b": random.integers(4, size=200).astype(float)}
    features["a"][:20] = np.nan
    formulas = {formula.name: formula for formula in candidates(features, ["a", "b"])}
    for formula in formulas.values():
        some = formula({name: values[15:25] for name, values in features.items()})
        np.testing.assert_array_equal(some, formula(features)[15:25])
    group = features["b"] == 2
    assert formulas["group_mean(a,b)"](features)[group] == pytest.approx(
        np.nanmean(features["a"][group])
    )
    assert formulas["frequency(b)"](features)[group] == pytest.approx(group.mean())


def test_generation_finds_a_product_and_leaves_frequency_alone():
    random = np.random.default_rng(0)
    features = {name: random.normal(size=1500) for name in ("a", "b", "af")}
    sample = sample_of(
        features, features["a"] * features["b"] + features["a"] / 2 > features["af"] / 9
    )
    design = design_of(features, ["af"])
    plain = cross_validate(design, sample)
    richer = generate(design, sample, plain.log_odds)
    assert all("af" not in formula.parents for formula in richer.inputs.formulas)
    assert cross_validate(richer, sample).loss < plain.loss


def test_selection_keeps_the_core_and_the_add_ons_that_matter():
    random = np.random.default_rng(0)
    features = {name: random.normal(size=1000) for name in ("core", "signal", "x", "y", "z")}
    sample = sample_of(features, features["signal"] > 0)
    tried = [d.inputs.names for d in combinations_to_try(design_of(features), sample, {"core"})]
    assert ["core", "signal"] in tried
    assert tried[-1] == ["core"]


def test_splits_never_part_a_gene():
    random = np.random.default_rng(0)
    genes = np.array([f"G{n}" for n in random.integers(200, size=5000)])
    assert gene_folds(genes).tolist() == [fold_of(gene) for gene in genes]
    few = np.array(list("ABCDE" * 3))
    assert sorted(gene_folds(few)[:5]) == [0, 1, 2, 3, 4]
    test = held_out_genes(genes, 0.2, random)
    assert not set(genes[test]) & set(genes[~test])
    assert test.mean() == pytest.approx(0.2, abs=0.005)
    with pytest.raises(VcfscoreError, match="need at least 5"):
        gene_folds(few[:4])


def test_weights_balance_the_classes_in_each_af_range():
    random = np.random.default_rng(0)
    af = random.choice([0, 5e-4, 0.05, np.nan], 4000)
    labels = random.random(4000) < np.where(af == 0, 0.7, 0.25)
    weights = af_balance(af, labels, np.zeros(4000, np.int64))
    shares = [np.average(labels[af == x], weights=weights[af == x]) for x in (0, 5e-4, 0.05)]
    assert shares == pytest.approx([labels[~np.isnan(af)].mean()] * 3)
    assert (weights[np.isnan(af)] == 1).all()


def test_a_class_is_given_only_where_it_reaches_its_precision():
    random = np.random.default_rng(0)
    scores, weights = random.random(20_000).round(3), np.ones(20_000)
    right = random.random(20_000) < scores
    assert loosest_threshold(scores, right, weights, 0.9, 0.5) == pytest.approx(0.81, abs=0.02)
    assert loosest_threshold(scores, right, weights, 0.6, 0.5) == pytest.approx(0.5, abs=0.05)
    assert loosest_threshold(scores, random.random(20_000) < 0.8, weights, 0.9, 0.5) is None
    assert loosest_threshold(scores[:9], scores[:9] > 0, weights[:9], 0.9, 0.5) is None
