"""Each estimator against scikit-learn's, and what holds for all of them."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import blobs, dense, each_layout, outputs, problem_for
from sklearn import svm
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel

import hingewood
from hingewood import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM

KERNEL_KINDS = [SVC, NuSVC, SVR, NuSVR, OneClassSVM]
each_kind = pytest.mark.parametrize("kind", [*KERNEL_KINDS, LinearSVC, LinearSVR])


def peer(estimator, **changes):
    kind = getattr(svm, type(estimator).__name__)
    return kind(**{name: getattr(estimator, name) for name in kind().get_params()} | changes)


@each_layout
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("kind", KERNEL_KINDS[1:])
@pytest.mark.parametrize("seed", [0, 1])
def test_kernel_models_agree_with_scikit_learn(layout, kernel, kind, seed):
    ours = kind(kernel=kernel, coef0=1, tol=1e-7)
    if kind is NuSVC:
        # If nu times the rows of a class is whole, many intercepts and margins are optimal.
        ours.set_params(nu=0.71, decision_function_shape="ovo")
    X, y = problem_for(ours, seed, classes=2 + seed)
    X = layout(X + (kind is OneClassSVM))  # A linear boundary must have the origin outside.
    theirs = peer(ours).fit(X, y)
    expected = outputs(theirs, X)
    assert_allclose(outputs(ours.fit(X, y), X), expected, atol=1e-3 * np.abs(expected).max())
    names = ["intercept_", "shape_fit_", "fit_status_"] + ["coef_"] * (kernel == "linear")
    for name in names + ["offset_"] * (kind is OneClassSVM):
        assert_allclose(dense(getattr(ours, name)), dense(getattr(theirs, name)), 1e-3, 1e-3)
    assert np.shape(ours.n_iter_) == np.shape(theirs.n_iter_)
    if kernel == "rbf":
        for name in ["support_", "n_support_", "support_vectors_", "dual_coef_"]:
            assert_allclose(dense(getattr(ours, name)), dense(getattr(theirs, name)), 1e-2, 1e-2)
    if kind is OneClassSVM:
        assert_allclose(ours.score_samples(X), theirs.score_samples(X), rtol=1e-3, atol=1e-3)
        assert_array_equal(ours.fit_predict(X), np.where(ours.decision_function(X) >= 0, 1, -1))


@each_layout
@pytest.mark.parametrize(
    "intercept",
    [{"fit_intercept": False}, {"penalized_intercept": True, "intercept_scaling": 3}],
    ids=str,
)
@pytest.mark.parametrize(
    "estimator",
    [
        LinearSVC(),
        LinearSVC(loss="hinge"),
        LinearSVC(penalty="l1", C=0.1),
        LinearSVR(epsilon=0.2),
        LinearSVR(loss="squared_epsilon_insensitive", epsilon=0.2),
    ],
    ids=repr,
)
def test_linear_models_agree_with_liblinear(layout, intercept, estimator):
    ours = clone(estimator).set_params(tol=1e-9, **intercept)
    X, y = problem_for(ours)
    theirs = peer(ours, max_iter=10**6, tol=1e-7, random_state=0).fit(X, y)
    ours.fit(layout(X), y)
    for name in ["coef_", "intercept_"]:
        assert np.shape(getattr(ours, name)) == np.shape(getattr(theirs, name))
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-3)
    assert_allclose(outputs(ours, layout(X)), X @ ours.coef_.T + ours.intercept_, atol=1e-9)


def test_the_log_loss_is_logistic_regression():
    X, y = blobs()
    ours, theirs = LinearSVC(loss="log", tol=1e-10), LogisticRegression(tol=1e-10)
    assert_allclose(ours.fit(X, y).predict_proba(X), theirs.fit(X, y).predict_proba(X), atol=1e-4)


def test_sparsify_changes_only_the_form_of_coef():
    X, y = blobs()
    model = LinearSVC(penalty="l1", C=0.02).fit(X, y)
    weights, values = model.coef_, model.decision_function(X)
    assert model.sparsify().coef_.nnz == np.count_nonzero(weights) < weights.size
    assert_array_equal(model.decision_function(X), values)
    assert_array_equal(model.densify().coef_, weights)


@each_layout
@each_kind
@pytest.mark.parametrize("scale", ["none", "standard"])
def test_a_weight_equals_repeated_rows(layout, kind, scale):
    model = kind(tol=1e-10, scale=scale)
    X, y = problem_for(model, rows=90)
    counts = np.random.default_rng(1).integers(0, 4, len(y))
    weighted = clone(model).fit(layout(X), y, sample_weight=counts)
    repeated = model.fit(layout(X.repeat(counts, axis=0)), y.repeat(counts))
    assert_allclose(outputs(weighted, X), outputs(repeated, X), atol=1e-4)
    assert weighted.objective_ == pytest.approx(repeated.objective_, rel=1e-6)


@pytest.mark.parametrize(
    "estimator", [SVC(), NuSVC(), LinearSVC(), LinearSVC(loss="log")], ids=repr
)
@pytest.mark.parametrize("absent", [0, 1, 3])
@pytest.mark.parametrize("probability", [False, True])
def test_a_class_with_no_weight_is_as_good_as_absent(estimator, absent, probability):
    X, y = blobs(classes=4)
    model = clone(estimator).set_params(tol=1e-9, probability=probability, class_weight="balanced")
    weighted = clone(model).fit(X, y, sample_weight=y != absent)
    model.fit(X[y != absent], y[y != absent])
    probes = np.vstack([X, 20 * X])
    assert_array_equal(weighted.predict(probes), model.predict(probes))
    if probability:
        expected = np.insert(model.predict_proba(probes), absent, 0, axis=1)
        assert_allclose(weighted.predict_proba(probes), expected, atol=1e-4)


def narrow_rbf(left, right):
    return rbf_kernel(left, right, gamma=0.3)


@each_layout
@pytest.mark.parametrize("kind", KERNEL_KINDS)
def test_precomputed_and_callable_kernels_equal_the_named_one(layout, kind, tmp_path):
    X, y = problem_for(kind())
    seen, new = layout(X[:80].copy()), layout(X[80:])
    expected = outputs(kind(gamma=0.3, tol=1e-9).fit(seen, y[:80]), new)
    given = kind(kernel="precomputed", tol=1e-9).fit(narrow_rbf(seen, seen), y[:80])
    given.save(tmp_path / "model.hw")
    loaded = hingewood.load(tmp_path / "model.hw")
    assert_allclose(outputs(loaded, narrow_rbf(new, seen)), expected, atol=1e-5)
    called = kind(kernel=narrow_rbf, tol=1e-9).fit(seen, y[:80])
    seen *= 0
    assert_allclose(outputs(pickle.loads(pickle.dumps(called)), new), expected, atol=1e-5)
    with pytest.raises(hingewood.ParameterError, match="callable kernel"):
        called.save(tmp_path / "model.hw")


def test_a_callable_kernel_may_compare_any_objects():
    def shared_letters(left, right):
        return [[len(set(first) & set(second)) for second in right] for first in left]

    model = SVC(kernel=shared_letters).fit(["ab", "abc", "xy", "xyz"], [0, 0, 1, 1])
    assert_array_equal(model.predict(["zx", "ba"]), [1, 0])
    with pytest.raises(hingewood.Error, match=r"must give \(2, 2\)"):
        SVC(kernel=lambda left, right: np.eye(3)).fit(["a", "b"], [0, 1])


@each_kind
def test_a_warm_start_saves_steps_and_keeps_the_optimum(kind):
    model = kind(tol=1e-8, warm_start=True)
    X, y = problem_for(model, rows=300)
    cold = np.sum(model.fit(X, y).n_iter_)
    assert np.sum(model.fit(X, y).n_iter_) < cold
    X, y = X[:100, :4], y[:100]
    assert_allclose(outputs(model.fit(X, y), X), outputs(clone(model).fit(X, y), X), atol=1e-3)


@each_kind
def test_train_and_load_return_the_right_class(kind, tmp_path):
    X, y = problem_for(kind())
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y)
    choices = {"nu": 0.5} if "nu" in kind().get_params() else {}
    choices |= {"task": "outliers"} if kind is OneClassSVM else {}
    trained = hingewood.train(frame, "y", kind._model_name, **choices)
    trained.save(tmp_path / "model.hw")
    in_unit = trained.get_params().keys() & {"C", "epsilon"} if "SVR" in kind.__name__ else ()
    settled = {name: getattr(trained, name) for name in in_unit}
    expected = kind(scale="auto", impute=True, **settled).fit(X, y)
    for model in (trained, hingewood.load(tmp_path / "model.hw")):
        assert type(model) is kind
        assert model.get_params() == expected.get_params()
        assert_allclose(outputs(model, frame), outputs(expected, X), atol=1e-9)


def test_a_precomputed_kernel_is_never_imputed(tmp_path):
    X, y = problem_for(SVC())
    frame = pd.DataFrame(X @ X.T).add_prefix("row").assign(y=y)
    trained = hingewood.train(frame, "y", kernel="precomputed")
    trained.save(tmp_path / "model.hw")
    assert trained.impute is False
    assert hingewood.load(tmp_path / "model.hw").impute is False
    with pytest.raises(hingewood.ParameterError, match="impute does not apply"):
        hingewood.train(frame, "y", kernel="precomputed", impute=True)
    frame.iloc[1, 2] = np.nan
    with pytest.raises(hingewood.Error, match=r"row2.*missing.*fill it in$"):
        hingewood.train(frame, "y", kernel="precomputed")


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("degree", [2, 3])
def test_the_dual_bound_allows_for_the_shared_rounding_of_repeated_rows(seed, degree):
    random = np.random.default_rng(seed)
    X = random.normal(size=(1500, 5))[random.integers(0, 4, 1500)]
    gamma = random.uniform(0.05, 0.4)
    distinct, group = np.unique(X, axis=0, return_inverse=True)
    y = (group % 2 == 1) ^ (random.random(1500) < 0.05)
    model = SVC(C=1e-3, kernel="poly", degree=degree, gamma=gamma, coef0=1).fit(X, y)
    merged = np.bincount(group[model.support_], model.dual_coef_[0], len(distinct))
    kernel = (gamma * distinct @ distinct.T + 1) ** degree
    dual = np.abs(model.dual_coef_).sum() - merged @ kernel @ merged / 2
    assert model.converged_
    assert model.objective_ * (1 - model.duality_gap_) <= dual * (1 + 1e-12)


def warnings_of(estimator, X, y):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        estimator.fit(X, y)
    return caught


@each_layout
@each_kind
def test_uneven_columns_get_one_warning_of_their_own_kind(layout, kind):
    X, y = problem_for(kind())
    X[:, 4] *= 1e5
    uneven, stopped = warnings_of(kind(max_iter=1, tol=1e-12), layout(X), y)
    assert uneven.category is UserWarning
    assert "column 4 spans" in str(uneven.message)
    assert stopped.category is ConvergenceWarning
    assert warnings_of(kind(scale="standard"), layout(X), y) == []


@each_layout
def test_flags_and_nearly_constant_columns_are_not_uneven(layout):
    X, y = blobs()
    rare = np.where(np.arange(len(y)) < 3, X[:, 0] / 100, 0)
    X = np.column_stack([1e4 * X, y, 5 + 1e-9 * X[:, 0], np.zeros(len(y)), rare])
    assert warnings_of(SVC(), layout(X), y) == []
