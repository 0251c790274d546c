import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import blobs, dense
from scipy import sparse
from sklearn import svm

from hingewood import SVC

KERNELS = {
    "linear": {"kernel": "linear"},
    "poly": {"kernel": "poly", "degree": 3, "coef0": 1.0},
    "rbf": {"kernel": "rbf"},
    # Nearly linear, so that the problem has one optimum although the kernel is indefinite.
    "sigmoid": {"kernel": "sigmoid", "gamma": 0.01, "coef0": -0.5},
}


def fit_both(X, y, sample_weight=None, **params):
    params = {"tol": 1e-6, "decision_function_shape": "ovo"} | params
    return [kind(**params).fit(X, y, sample_weight) for kind in (SVC, svm.SVC)]


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix], ids=["dense", "sparse"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("seed", [0, 1])
def test_decision_values(kernel, layout, dtype, classes, seed):
    X, y = blobs(seed, rows=260, columns=9, classes=classes, density=0.6)
    X = layout(X.astype(dtype))
    ours, theirs = fit_both(X[:200], y[:200], C=[0.5, 4][seed], **KERNELS[kernel])
    expected = theirs.decision_function(X)
    assert_allclose(ours.decision_function(X), expected, atol=1e-3)
    clear = np.abs(expected.reshape(len(y), -1)).min(axis=1) > 1e-3
    assert_array_equal(ours.predict(X)[clear], theirs.predict(X)[clear])


@pytest.mark.parametrize("kernel", KERNELS)
def test_default_tolerance(kernel):
    X, y = blobs(rows=1500, columns=12)
    X = X.astype(np.float32)
    ours = SVC(**KERNELS[kernel]).fit(X, y)
    exact = svm.SVC(tol=1e-6, **KERNELS[kernel]).fit(X, y)
    assert_allclose(ours.decision_function(X), exact.decision_function(X), atol=1e-2)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3.0, 1: 0.5}])
@pytest.mark.parametrize("weighted", [False, True])
def test_weights(classes, class_weight, weighted):
    X, y = blobs(classes=classes, rows=200)
    keep = (y != 0) | (np.arange(len(y)) % 3 == 0)
    X, y = X[keep], y[keep]
    counts = np.random.default_rng(1).integers(0, 4, len(y)) if weighted else np.ones_like(y)
    params = {"class_weight": class_weight, "tol": 1e-6, "decision_function_shape": "ovo"}
    ours = SVC(**params).fit(X, y, sample_weight=counts if weighted else None)
    theirs = svm.SVC(**params).fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)
    assert_allclose(ours.class_weight_, theirs.class_weight_)


def test_fractional_weights():
    X, y = blobs(classes=3)
    ours, theirs = fit_both(X, y, np.random.default_rng(1).uniform(0.1, 3, len(y)), gamma=0.2)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix], ids=["dense", "sparse"])
@pytest.mark.parametrize("classes", [2, 4])
def test_fitted_attributes(layout, classes):
    X, y = blobs(classes=classes, density=0.8)
    ours, theirs = fit_both(layout(X), y, kernel="linear", tol=1e-8)
    for name in ["support_", "support_vectors_", "n_support_", "classes_", "class_weight_"]:
        assert_array_equal(dense(getattr(ours, name)), dense(getattr(theirs, name)), strict=True)
    for name in ["dual_coef_", "coef_", "intercept_"]:
        assert_allclose(dense(getattr(ours, name)), dense(getattr(theirs, name)), atol=1e-3)
    for name in ["support_vectors_", "dual_coef_", "coef_"]:
        assert type(getattr(ours, name)) is type(getattr(theirs, name))
    for name in ["fit_status_", "shape_fit_", "n_features_in_"]:
        assert getattr(ours, name) == getattr(theirs, name)
    assert ours.n_iter_.shape == theirs.n_iter_.shape
    assert not hasattr(ours, "feature_names_in_")
    assert not hasattr(SVC().fit(X, y), "coef_")


def test_objective_and_gap_follow_from_the_model():
    X, y = blobs()
    model = SVC(kernel="linear", C=2).fit(X, y)
    penalty = (model.coef_**2).sum() / 2
    primal = penalty + 2 * np.maximum(0, 1 - (2 * y - 1) * model.decision_function(X)).sum()
    dual = np.abs(model.dual_coef_).sum() - penalty
    assert model.converged_
    assert model.objective_ == pytest.approx(primal, rel=1e-5)
    assert model.duality_gap_ == pytest.approx((primal - dual) / primal, abs=1e-5)


@pytest.mark.parametrize("fitted_with", [False, True])
def test_scores_and_ties(fitted_with):
    X, y = blobs(classes=5, columns=2)
    grid = np.random.default_rng(2).normal(size=(500, 2))
    params = {"kernel": "linear", "decision_function_shape": "ovr", "break_ties": fitted_with}
    ours, theirs = fit_both(X, y, tol=1e-8, **params)
    assert_allclose(ours.decision_function(grid), theirs.decision_function(grid), atol=1e-3)
    answers = []
    for choice in [False, True]:
        answers.append(ours.set_params(break_ties=choice).predict(grid))
        assert_array_equal(answers[-1], theirs.set_params(break_ties=choice).predict(grid))
    assert (answers[0] != answers[1]).any()
