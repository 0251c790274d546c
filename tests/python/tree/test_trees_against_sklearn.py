import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble, tree
from sklearn.base import is_outlier_detector
from sklearn.utils import estimator_checks

import hingewood

TREES = [getattr(hingewood, name) for name in hingewood.tree.__all__]
FORESTS = [getattr(hingewood, name) for name in hingewood.ensemble.__all__]
SUPERVISED_FORESTS = [kind for kind in FORESTS if kind is not hingewood.IsolationForest]
CLASS_CRITERIA = ["gini", "entropy", "log_loss"]
CRITERIA = [*CLASS_CRITERIA, "squared_error", "absolute_error", "poisson"]


def peer(kind):
    return getattr(tree if kind in TREES else ensemble, kind.__name__)


def problem(criterion, classes=3, rows=600):
    """Cells that a float holds exactly. Real weights and no outliers prevent most ties."""
    random = np.random.default_rng(1)
    X = random.normal(size=(rows, 4)).astype(np.float32).astype(float)
    y = 3 + 3 * np.tanh((X[:, 0] - X[:, 1] + X[:, 2] * X[:, 3] + random.normal(size=rows)) / 2)
    if criterion in CLASS_CRITERIA:
        y = np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y)
    return X, y, random.uniform(0.5, 2, rows)


def pair(criterion, **params):
    kind = TREES[criterion not in CLASS_CRITERIA]
    return [each(criterion=criterion, random_state=0, **params) for each in (kind, peer(kind))]


def depth_first(nodes):
    order, pending = [], [0]
    while pending:
        order.append(node := pending.pop())
        if nodes.children_left[node] >= 0:
            pending += [nodes.children_right[node], nodes.children_left[node]]
    return np.array(order)


def assert_same_tree(ours, theirs, X):
    order = depth_first(theirs.tree_)
    assert len(order) > 3
    for name in ("feature", "n_node_samples"):
        assert_array_equal(getattr(ours.tree_, name), getattr(theirs.tree_, name)[order])
    for name in ("threshold", "value", "impurity", "weighted_n_node_samples"):
        expected = getattr(theirs.tree_, name)[order]
        assert_allclose(getattr(ours.tree_, name), expected, atol=1e-9, err_msg=name)
    assert_array_equal(order[ours.apply(X)], theirs.apply(X))
    assert_array_equal(ours.decision_path(X).toarray(), theirs.decision_path(X).toarray()[:, order])
    assert_allclose(ours.predict(X), theirs.predict(X))
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-9)
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize(
    "limit",
    [
        {"max_depth": 3},
        {"min_samples_split": 100},
        {"min_samples_split": 0.21},
        {"min_samples_leaf": 25},
        {"min_samples_leaf": 0.051},
        {"min_weight_fraction_leaf": 0.06},
        {"max_leaf_nodes": 9},
        {"min_impurity_decrease": 0.012, "min_samples_leaf": 10},
        {"ccp_alpha": 0.015, "min_samples_leaf": 15},
    ],
    ids=str,
)
def test_trees_are_the_same(criterion, limit):
    X, y, weights = problem(criterion)
    ours, theirs = (each.fit(X, y, weights) for each in pair(criterion, **limit))
    assert_same_tree(ours, theirs, X)
    assert_same_tree(ours.fit(sparse.csc_array(X), y, weights), theirs, X)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_missing_values_go_the_same_way(criterion):
    X, y, weights = problem(criterion)
    X[np.random.default_rng(2).random(X.shape) < 0.15] = np.nan
    assert_same_tree(*(each.fit(X, y, weights) for each in pair(criterion, max_depth=3)), X)


@pytest.mark.parametrize("class_weight", ["balanced", {0: 3, 2: 0.5}])
def test_class_weights_are_the_same(class_weight):
    X, y, _ = problem("gini")
    y[:150] = 1
    ours, theirs = (each.fit(X, y) for each in pair("gini", max_depth=2, class_weight=class_weight))
    assert_same_tree(ours, theirs, X)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))


@pytest.mark.parametrize("criterion", CRITERIA)
def test_pruning_paths_are_the_same(criterion):
    ours, theirs = (
        each.cost_complexity_pruning_path(*problem(criterion))
        for each in pair(criterion, min_samples_leaf=25)
    )
    assert_allclose(ours.ccp_alphas, theirs.ccp_alphas, atol=1e-10)
    assert_allclose(ours.impurities, theirs.impurities)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_monotonic_trees_are_the_same(criterion):
    X, y, weights = problem(criterion, classes=2)
    both = pair(criterion, min_samples_leaf=25, max_depth=4, monotonic_cst=[1, -1, 1, 0])
    assert_same_tree(*(each.fit(X, y, weights) for each in both), X)


@pytest.mark.parametrize("kind", TREES + SUPERVISED_FORESTS)
@pytest.mark.parametrize("splitter", ["best", "random"])
def test_monotonic_constraints_hold(kind, splitter):
    X, y, _ = problem("gini", classes=2)
    model = kind(splitter=splitter, monotonic_cst=np.array([1, -1, 0, 0]), random_state=0).fit(X, y)
    score = (
        (lambda X: model.predict_proba(X)[:, 1]) if hasattr(model, "classes_") else model.predict
    )
    for step in ([0.4, 0, 0, 0], [0, -0.4, 0, 0]):
        change = score(X + step) - score(X)
        assert change.min() >= -1e-12
        assert change.max() > 0


@pytest.mark.parametrize("setting", [None, "sqrt", "log2", 3, 0.3, 1.0, 1])
def test_max_features_counts_as_many_columns(setting):
    X = np.random.default_rng(0).random((20, 40))
    ours, theirs = (each.fit(X, X[:, 0] > 0.5) for each in pair("gini", max_features=setting))
    assert ours.max_features_ == theirs.max_features_


def test_friedman_mse_is_a_deprecated_name_of_squared_error():
    X, y, _ = problem("squared_error")
    with pytest.warns(FutureWarning, match="friedman_mse"):
        ours = hingewood.DecisionTreeRegressor(criterion="friedman_mse", max_depth=3).fit(X, y)
    assert_same_tree(ours, tree.DecisionTreeRegressor(max_depth=3).fit(X, y), X)


@pytest.mark.parametrize("kind", SUPERVISED_FORESTS)
def test_forests_score_as_well(kind):
    X, y, _ = problem("gini", rows=1000)
    ours, theirs = (
        each(60, bootstrap=True, oob_score=True, random_state=0).fit(X, y)
        for each in (kind, peer(kind))
    )
    assert ours.oob_score_ == pytest.approx(theirs.oob_score_, abs=0.04)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=0.03)


@pytest.mark.parametrize("kind", TREES + FORESTS)
def test_signature_extends_scikit_learns(kind):
    theirs = list(inspect.signature(peer(kind)).parameters.values())
    ours = list(inspect.signature(kind).parameters.values())[: len(theirs)]
    assert [each.replace(annotation=each.empty) for each in ours] == theirs
    estimator_checks.check_dataframe_column_names_consistency(kind.__name__, kind())


def expected_failures(estimator):
    # scikit-learn expects the same of its own forests that draw rows.
    if not getattr(estimator, "bootstrap", False) and not is_outlier_detector(estimator):
        return {}
    reason = "weights equal repeated rows only within the noise of the draws"
    return {
        f"check_sample_weight_equivalence_on_{rows}_data": reason for rows in ("dense", "sparse")
    }


@estimator_checks.parametrize_with_checks(
    [kind() for kind in TREES]
    + [
        kind(n_estimators=10, bootstrap=bootstrap)
        for kind in FORESTS
        for bootstrap in (True, False)
    ],
    expected_failed_checks=expected_failures,
)
def test_scikit_learn_check(estimator, check):
    check(estimator)
