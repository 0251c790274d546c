"""What weights, units and wild targets do to trees and forests."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble, metrics
from sklearn.base import is_classifier

import hingewood
from hingewood import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)

every_tree = pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
every_forest = pytest.mark.parametrize("kind", [RandomForestClassifier, RandomForestRegressor])
every_criterion = pytest.mark.parametrize(
    "criterion", ["squared_error", "absolute_error", "poisson"]
)
seeds = pytest.mark.parametrize("seed", range(3))


def corner(seed, rows=2000):
    random = np.random.default_rng(seed)
    X = random.random((rows, 3))
    return X, ((X[:, 0] > 0.7) & (X[:, 1] > 0.7)) | (random.random(rows) < 0.18)


def plane(seed, rows=400, noise=0.1):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 4))
    return X, 10 + X[:, 0] + X[:, 1] + noise * random.normal(size=rows)


def noisy(kind, seed, rows=300):
    X, y = plane(seed, rows, noise=0.7)
    return X, y > 10 if is_classifier(kind()) else y


def outputs(model, X):
    return model.predict_proba(X)[:, 1] if is_classifier(model) else model.predict(X)


@seeds
def test_class_weights_move_a_forest(seed):
    (X, y), (new, truth) = corner(seed), corner(100 + seed, 1000)

    def found(**params):
        forest = RandomForestClassifier(oob_score=True, random_state=seed, **params).fit(X, y)
        assert not np.isnan(forest.oob_decision_function_).any()
        return forest.predict(new)

    plain, tenfold = found(), found(class_weight={True: 10})
    assert 1.5 * plain.sum() < tenfold.sum() < found(class_weight={True: 100}).sum()
    for word in ("balanced", "balanced_subsample"):
        assert found(class_weight=word)[truth].mean() > plain[truth].mean() + 0.02
    few = found(max_samples=0.3).sum()
    assert found(max_samples=0.3, class_weight={True: 10}).sum() > 1.5 * few
    by_row = RandomForestClassifier(random_state=seed).fit(X, y, np.where(y, 10, 1))
    assert_array_equal(by_row.predict(new), tenfold)


def test_balanced_finds_as_many_as_scikit_learn():
    (X, y), (new, _) = corner(0), corner(1)
    ours, theirs = (
        kind(class_weight="balanced", random_state=0).fit(X, y).predict(new).sum()
        for kind in (RandomForestClassifier, ensemble.RandomForestClassifier)
    )
    assert ours == pytest.approx(theirs, rel=0.2)


@every_tree
@seeds
@pytest.mark.parametrize("alpha", [0.0, "cv"])
def test_whole_weights_give_the_tree_of_repeated_rows(kind, seed, alpha):
    (X, y), (new, _) = noisy(kind, seed), noisy(kind, 9)
    weights = np.random.default_rng(seed).integers(5, size=len(y))
    weighted = kind(ccp_alpha=alpha, random_state=0).fit(X, y, weights)
    repeated = kind(ccp_alpha=alpha, random_state=0).fit(X.repeat(weights, 0), y.repeat(weights))
    scaled = kind(ccp_alpha=alpha, random_state=0).fit(X, y, 1000 * weights)
    assert_allclose(outputs(weighted, new), outputs(repeated, new))
    assert_allclose(outputs(weighted, new), outputs(scaled, new))
    assert alpha == 0 or 1 < weighted.get_n_leaves() < 40


@every_forest
@seeds
def test_whole_weights_give_the_forest_of_repeated_rows(kind, seed):
    (X, y), (new, _) = noisy(kind, seed), noisy(kind, 9)
    weights = np.where(y > y.mean(), 3, 1) + np.random.default_rng(seed).integers(2, size=len(y))
    copies = X.repeat(weights, 0), y.repeat(weights)
    repeated, again, weighted, plain = (
        outputs(kind(random_state=state).fit(*data), new)
        for state, data in enumerate([copies, copies, (X, y, weights), (X, y)])
    )
    noise = np.abs(repeated - again).mean()
    assert np.abs(weighted - repeated).mean() < 1.35 * noise < np.abs(plain - repeated).mean()


@every_forest
@pytest.mark.parametrize("factor", [0.125, 1000, 1e9])
@pytest.mark.parametrize("most", [1, 4])
def test_a_factor_on_every_weight_changes_no_forest(kind, factor, most):
    X, y = noisy(kind, 0)
    weights = 1.0 + np.arange(len(y)) % most
    one, other = (
        kind(30, oob_score=True, random_state=0).fit(X, y, each)
        for each in (weights, factor * weights)
    )
    assert_array_equal(outputs(one, X), outputs(other, X))
    assert one.oob_score_ == pytest.approx(other.oob_score_)
    assert_allclose(one.oob_importances_, other.oob_importances_)


@every_forest
def test_huge_weights_leave_a_useful_forest_and_every_row_out_of_bag(kind):
    (X, y), new = noisy(kind, 0), noisy(kind, 1, 2000)
    weights = np.r_[1e12, 1e9, 1e6, np.ones(len(y) - 3)]
    forest = kind(oob_score=True, random_state=0).fit(X, y, weights)
    assert forest.score(*new) > kind(random_state=0).fit(X, y).score(*new) - 0.05
    samples = forest.estimators_samples_
    assert sum(0 not in sample for sample in samples) == 10
    assert max(map(len, samples)) < 2 * len(y)


@pytest.mark.parametrize("lines", [1, 2, 20])
def test_a_table_of_counts_is_learnt(lines):
    table = pd.DataFrame({"arm": [0, 0, 1, 1], "y": list("ynyn"), "count": [95, 5, 5, 95]})
    table = pd.concat([table] * lines)
    tree = hingewood.train(table, "y", "tree", weight="count")
    assert_allclose(tree.predict_proba(table[:4])[:, 1], [0.95, 0.95, 0.05, 0.05])
    if lines == 2:
        return  # Neither a table of counts, nor enough rows for a forest.
    forest = hingewood.train(table, "y", "forest", weight="count")
    assert_allclose(forest.predict_proba(table[:4])[:, 1], [0.95, 0.95, 0.05, 0.05], atol=0.02)
    assert forest.oob_score_ == pytest.approx(0.95)
    assert forest.oob_importances_[0] == pytest.approx(0.45, abs=0.1)


def test_counts_of_many_categories_are_pruned_as_their_rows():
    random = np.random.default_rng(0)
    yes = random.binomial(100, np.where(np.arange(300) % 2, 0.8, 0.2))
    X = pd.DataFrame({"shop": [f"s{shop}" for shop in range(300)] * 2})
    y = np.arange(600) < 300
    tree = DecisionTreeClassifier(ccp_alpha="cv", random_state=0).fit(X, y, np.r_[yes, 100 - yes])
    assert_array_equal(tree.predict(X[:300]), np.arange(300) % 2 == 1)
    assert tree.get_n_leaves() < 10


def test_out_of_bag_scores_count_sample_weights_but_not_class_weights():
    X, y = corner(0, 400)
    weights = np.random.default_rng(0).lognormal(size=400)
    forest = RandomForestClassifier(oob_score=True, class_weight={True: 5}, random_state=0)
    predicted = forest.fit(X, y, weights).oob_decision_function_.argmax(axis=1)
    assert forest.oob_score_ == pytest.approx(np.average(predicted == y, weights=weights))
    forest.set_params(oob_score=metrics.f1_score).fit(X, y, weights)
    assert forest.oob_score_ == pytest.approx(metrics.f1_score(y, predicted, sample_weight=weights))
    with pytest.warns(UserWarning, match="no parameter sample_weight"):
        forest.set_params(oob_score=lambda truth, found: 0.0).fit(X, y, weights)


@every_forest
def test_out_of_bag_importances_follow_the_weight(kind):
    X = np.random.default_rng(0).normal(size=(1000, 3))
    first = X[:, 2] > 0
    y = np.where(first, X[:, 0], X[:, 1]) > 0
    importances = kind(random_state=0).fit(X, y, np.where(first, 9, 1)).oob_importances_
    assert 6 < importances[0] / importances[1] < 20


@seeds
@pytest.mark.parametrize("leaf", [1, 50])
def test_out_of_bag_importances_see_a_rare_class(seed, leaf):
    random = np.random.default_rng(seed)
    X = random.normal(size=(4000, 3))
    y = random.random(4000) < 1 / (1 + np.exp(4.6 - 1.3 * X[:, 1]))
    forest = RandomForestClassifier(min_samples_leaf=leaf, random_state=0).fit(X, y)
    assert forest.oob_importances_[1] > 2 * np.abs(forest.oob_importances_[[0, 2]]).max()


@every_forest
def test_a_weighted_forest_goes_on_from_a_pickle_or_a_file(kind, tmp_path):
    X, y = noisy(kind, 0)
    weights = np.random.default_rng(0).lognormal(size=len(y))
    first = kind(40, random_state=0).fit(X, y, weights)
    whole = kind(60, oob_score=True, random_state=0).fit(X, y, weights)
    first.save(tmp_path / "forest.hw")
    loaded, pickled = hingewood.load(tmp_path / "forest.hw"), pickle.loads(pickle.dumps(first))
    assert_array_equal(pickled.estimators_samples_, whole.estimators_samples_[:40])
    with pytest.raises(hingewood.Error, match="model file does not hold"):
        _ = loaded.estimators_samples_
    for copy in (loaded, pickled):
        copy.set_params(warm_start=True, n_estimators=60, oob_score=True)
        with pytest.raises(hingewood.ParameterError, match="rows, weights"):
            copy.fit(X, y, weights[::-1])
        assert copy.fit(X, y, weights).oob_score_ == whole.oob_score_
        assert_array_equal(copy.estimators_samples_, whole.estimators_samples_)


def test_trees_that_drew_uniformly_keep_their_samples_in_a_weighted_warm_start():
    X, y = corner(0, 300)
    forest = RandomForestClassifier(30, warm_start=True, oob_score=True, random_state=0).fit(X, y)
    earlier = forest.estimators_samples_
    forest.set_params(n_estimators=40).fit(X, y, np.where(y, 3, 1))
    assert_array_equal(forest.estimators_samples_[:30], earlier)
    for tree, sample in zip(forest, forest.estimators_samples_, strict=True):
        assert tree.tree_.n_node_samples[0] == len(set(sample))
        assert tree.tree_.value[0, 0, 1] == pytest.approx(y[sample].mean())


@every_criterion
@seeds
@pytest.mark.parametrize("model", [{"ccp_alpha": 0.0}, {"ccp_alpha": "cv"}, {"n_estimators": 5}])
def test_the_targets_unit_changes_no_r2(criterion, seed, model):
    (X, y), (new, truth) = plane(seed, 200, 0.5), plane(9)
    kind = RandomForestRegressor if "n_estimators" in model else DecisionTreeRegressor
    units = [(1, 0), (1e-60, 0), (0.01, 0), (7e60, 0)]
    units += [] if criterion == "poisson" else [(1.8, -32), (1, 1e6)]
    scores = []
    for unit, offset in units:
        fitted = kind(criterion=criterion, random_state=0, **model).fit(X, unit * y + offset)
        scores.append(fitted.score(new, unit * truth + offset))
    assert_allclose(scores, scores[0], atol=1e-6)


@every_criterion
@seeds
@pytest.mark.parametrize("wild", [[9999], [1e12], [60], [9999] * 4, [500, 1e6, 1e9]], ids=str)
def test_wild_targets_leave_a_useful_pruned_tree(criterion, seed, wild):
    (X, y), new = plane(seed), plane(9, 4000)
    tree = DecisionTreeRegressor(criterion=criterion, ccp_alpha="cv", random_state=0)
    clean = tree.fit(X, y).score(*new)
    y[: len(wild)] = wild
    with pytest.warns(UserWarning, match=f"leaves out {len(wild)} row"):
        assert tree.fit(X, y).score(*new) > clean - 0.1
    assert tree.set_params(ccp_alpha=0).fit(X, y).predict(X[:1]) == wild[0]


def test_extreme_targets_that_follow_from_a_column_are_kept():
    X, y = plane(0)
    top = np.argsort(X[:, 3])[-6:]
    y[top] = 1e4
    tree = DecisionTreeRegressor(ccp_alpha="cv", random_state=0).fit(X, y)
    assert_array_equal(tree.predict(X[top]), y[top])


@every_criterion
@seeds
@pytest.mark.parametrize("weight", [1e3, 1e12])
def test_a_huge_weight_leaves_a_useful_pruned_tree(criterion, seed, weight):
    (X, y), new = plane(seed), plane(9, 4000)
    tree = DecisionTreeRegressor(criterion=criterion, ccp_alpha="cv", random_state=0)
    clean = tree.fit(X, y).score(*new)
    assert tree.fit(X, y, np.r_[weight, np.ones(399)]).score(*new) > clean - 0.1


ESTIMATORS = [
    getattr(module, name)
    for module in (hingewood.svm, hingewood.tree, hingewood.ensemble)
    for name in module.__all__
]


def fitted_state(model, X):
    state = {"predictions": model.predict(X), "shapley": model.explain(X[:2]).values}
    for name in [*dir(model), "oob_importances_"]:
        if name.endswith("_") and not name.startswith("_"):
            value = getattr(model, name, None)
            state[name] = value.toarray() if sparse.issparse(value) else value
    return {name: value for name, value in state.items() if isinstance(value, np.ndarray | float)}


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("kind", ESTIMATORS)
@pytest.mark.parametrize("layout", ["rows", "columns", "sparse", "frame"])
def test_nothing_fitted_reads_the_callers_arrays(kind, layout):
    def fit(overwrite):
        cells, y = noisy(kind, 0, 120)
        y, weights = y.astype(float), 1.0 + np.arange(120) % 3
        X = cells = np.asfortranarray(cells) if layout == "columns" else cells
        if layout == "sparse":
            X = sparse.csr_array(cells)
            cells = X.data
        elif layout == "frame":
            X = pd.DataFrame(cells, columns=list("abcd"), copy=False)
        new = X.copy()
        model = kind(**({"random_state": 0} if "random_state" in kind().get_params() else {}))
        model.fit(X, y, weights)
        if overwrite:
            cells[...], y[...], weights[...] = 0.5, y[::-1].copy(), weights[::-1].copy()
        return fitted_state(model, new)

    np.testing.assert_equal(fit(overwrite=True), fit(overwrite=False))
