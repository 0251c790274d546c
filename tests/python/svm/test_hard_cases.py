"""Small inputs on which other SVM libraries hang or are silently wrong."""

import pickle
import re
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import column, dense, each_layout, outputs, problem_for
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel

from hingewood import SVC, SVR, Error, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM

pytestmark = pytest.mark.filterwarnings("error")

STEP = [0, 0, 1, 1]
RAMP = [-3, -1, 1, 3]
KERNELS = ["linear", "poly", "rbf", "sigmoid"]
FAMILY = [SVC(), NuSVC(), SVR(), NuSVR(), OneClassSVM(), LinearSVC(), LinearSVR()]


def each(*estimators):
    return pytest.mark.parametrize("estimator", estimators, ids=repr)


@each_layout
@each(SVC(kernel="linear"), LinearSVC(), LinearSVC(loss="hinge"))
def test_no_line_separates_a_class_between_two_rows(layout, estimator):
    with pytest.raises(Error, match=r"not separable.*finite C"):
        clone(estimator).set_params(C=np.inf).fit(layout(column([0, 1, 2])), [0, 1, 0])


@each_layout
@pytest.mark.parametrize("kernel", [*KERNELS, "precomputed"])
def test_no_kernel_separates_equal_rows(layout, kernel):
    X = column([0, 0, 1])
    with pytest.raises(Error, match=r"not separable.*finite C"):
        SVC(C=np.inf, kernel=kernel).fit(
            layout(rbf_kernel(X) if kernel == "precomputed" else X), [0, 1, 1]
        )


@each_layout
@each(SVC(kernel="linear"), LinearSVC(loss="hinge"))
def test_a_huge_c_ends_at_once(layout, estimator):
    model = clone(estimator).set_params(C=1e10).fit(layout(column([0, 1, 2])), [0, 1, 0])
    assert_allclose(dense(model.coef_), 0, atol=1e-3)
    assert_allclose(model.intercept_, -1, atol=1e-3)
    assert np.max(model.n_iter_) < 1000


@each_layout
@pytest.mark.parametrize("shift", [1e4, 1e6])
@each(
    SVC(kernel="linear", C=10),
    SVC(kernel="linear", C=np.inf),
    NuSVC(kernel="linear", nu=0.25),
    LinearSVC(loss="hinge", C=10, tol=1e-8),
    SVR(kernel="linear", C=10, epsilon=0),
    NuSVR(kernel="linear", C=10, nu=1),
    LinearSVR(C=10, tol=1e-8),
)
def test_rows_far_from_the_origin(layout, shift, estimator):
    X = layout(shift + column(range(4)))
    y = STEP if hasattr(estimator, "decision_function") else RAMP
    assert_allclose(outputs(clone(estimator).fit(X, y), X), RAMP, atol=1e-3)


@each_layout
@each(SVC(), NuSVC(), SVR(), NuSVR(), OneClassSVM())
def test_the_rbf_kernel_does_not_see_a_shift(layout, estimator):
    near, far = (layout(shift + column([0, 1, 2, 4])) for shift in (0, 1e6))
    expected = outputs(clone(estimator).fit(near, STEP), near)
    assert_allclose(outputs(clone(estimator).fit(far, STEP), far), expected, atol=1e-3)


@each_layout
@each(SVC(), SVC(C=np.inf), NuSVC(nu=0.25), SVR(epsilon=0), NuSVR(nu=1))
def test_a_huge_constant_column_is_solved_or_reported(layout, estimator):
    X = layout(np.column_stack([range(4), np.full(4, 30000.0)]))
    model = clone(estimator).set_params(kernel="poly", degree=2, gamma=1)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            model.fit(X, STEP if hasattr(model, "decision_function") else RAMP)
            messages = [str(warning.message) for warning in caught]
        except Error as error:
            messages = [str(error)]
    if not any("precision" in message and "scale" in message for message in messages):
        assert_allclose(outputs(model, X), RAMP, atol=0.05)


@each_layout
@pytest.mark.parametrize("kernel", ["linear", "precomputed"])
@each(SVC(C=10), SVC(C=np.inf), NuSVC(), SVR(C=10, epsilon=0), NuSVR(C=10, nu=1))
def test_rows_without_weight_keep_their_numbers(layout, kernel, estimator):
    X = column([5, 4, -1, 1])
    rows = layout(X @ X.T if kernel == "precomputed" else X)
    y = [1, 1, 0, 1] if hasattr(estimator, "decision_function") else [0, 0, -1, 1]
    model = clone(estimator).set_params(kernel=kernel).fit(rows, y, sample_weight=[0, 0, 1, 1])
    assert_array_equal(model.support_, [2, 3])
    assert_allclose(outputs(model, rows), [5, 4, -1, 1], atol=1e-4)


@each_layout
@each(SVC(C=10), NuSVC(), SVR(), NuSVR(), OneClassSVM())
def test_gamma_ignores_rows_without_weight(layout, estimator):
    X, y = layout(column([0, 1, 2, 3, 1000])), [0, 1, 1, 0, 0]
    model = clone(estimator).fit(X, y, sample_weight=[1, 1, 1, 1, 0])
    assert model._gamma == pytest.approx(0.8)
    expected = (
        [-1, 1, 1, -1]
        if isinstance(model, SVC)
        else outputs(clone(estimator).fit(X[:4], y[:4]), X[:4])
    )
    assert_allclose(outputs(model, X[:4]), expected, atol=1e-3)


@each_layout
@pytest.mark.parametrize(("loss", "w", "b"), [("hinge", 1, -102), ("squared_hinge", 0.8, -81.6)])
def test_the_intercept_is_free(layout, loss, w, b):
    model = LinearSVC(loss=loss).fit(layout(column([100, 101, 103, 104])), STEP)
    assert_allclose([model.coef_[0, 0], model.intercept_[0]], [w, b], rtol=1e-3)


@each_layout
@each(
    *(SVC(kernel=kernel) for kernel in ["linear", "poly", "rbf"]),
    *(NuSVC(kernel=kernel) for kernel in ["linear", "rbf"]),
    NuSVC(kernel="poly", nu=0.25),  # With the default nu, the optimum itself gets a row wrong.
    SVC(C=np.inf),
    *(LinearSVC(loss=loss) for loss in ["hinge", "squared_hinge", "log"]),
)
def test_probabilities_from_four_rows_rise_with_the_decision_value(layout, estimator):
    X = layout(column(range(4)))
    for seed in range(12):
        model = clone(estimator).set_params(probability=True, random_state=seed).fit(X, STEP)
        chances, values = model.predict_proba(X), model.decision_function(X)
        assert (np.diff(chances[np.argsort(values), 1]) >= 0).all()
        assert_array_equal(chances.argmax(axis=1), STEP)
        assert_array_equal(model.predict(X), STEP)


@each_layout
@pytest.mark.parametrize("nu", [0.1, 1e-5])
@pytest.mark.parametrize("kernel", ["rbf", "precomputed"])
def test_rows_on_a_one_class_boundary_are_inliers(layout, nu, kernel):
    X = column([0, 1, 0.5])
    rows = layout(rbf_kernel(X, X[:2], gamma=1) if kernel == "precomputed" else X)
    model = OneClassSVM(kernel=kernel, gamma=1, nu=nu).fit(rows[:2])
    assert_allclose(model.decision_function(rows) / nu, [0, 0, 0.18972], atol=1e-5)
    assert_array_equal(model.predict(rows), [1, 1, 1])


@each_layout
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_an_infeasible_nu_names_its_limit(layout, kernel):
    X, y = layout(column(range(10))), [0] * 8 + [1] * 2
    with pytest.raises(Error, match=r"0\.4"):
        NuSVC(kernel=kernel).fit(X, y)
    assert_array_equal(
        NuSVC(kernel=kernel, class_weight="balanced").fit(X, y).predict(X)[[0, 9]], [0, 1]
    )
    # At the limit, where every fold of the calibration is beyond it or on it.
    assert_array_equal(
        NuSVC(kernel=kernel, nu=0.39, probability=True).fit(X, y).predict(X)[[0, 9]], [0, 1]
    )


@each(*FAMILY)
def test_wide_indices_and_sparse_rows_give_the_dense_answer(estimator):
    X, y = problem_for(estimator)
    wide = sparse.csr_matrix(X)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    from_dense, from_wide = (
        clone(estimator).set_params(tol=1e-9).fit(rows, y) for rows in (X, wide)
    )
    assert_allclose(outputs(from_dense, wide), outputs(from_dense, X), atol=1e-9)
    assert_allclose(outputs(from_wide, X), outputs(from_dense, X), atol=1e-4)


@each_layout
@each(*FAMILY, SVC(probability=True, random_state=3), LinearSVC(probability=True, random_state=3))
def test_fits_from_several_threads_have_identical_bits(layout, estimator):
    X, y = problem_for(estimator, rows=300)
    with ThreadPoolExecutor(4) as pool:
        files = pool.map(
            lambda _: pickle.dumps(clone(estimator).fit(layout(X), y)._model), range(8)
        )
        assert len(set(files)) == 1


@pytest.mark.parametrize("C", [1e2, 1e4, 1e6])
def test_nu_svr_proves_an_exact_fit(C):
    random = np.random.default_rng(0)
    X, weights = random.normal(size=(400, 20)), random.normal(size=20) / 4
    model = NuSVR(kernel="linear", C=C).fit(X, X @ weights)
    assert model.converged_
    assert_allclose(model.objective_, weights @ weights / 2, rtol=1e-3)
    assert np.abs(model.dual_coef_).sum() <= C * model.nu * len(X)


def test_a_warning_names_the_functions_that_are_short_and_a_parameter_that_exists():
    random = np.random.default_rng(0)
    X = random.normal(size=(90, 2))
    with pytest.warns(ConvergenceWarning, match="in 3 of its 3 functions.* or raise nu") as caught:
        model = NuSVC(max_iter=2).fit(X, np.arange(90) // 30)
    overall, worst = re.search(
        r"is (\S+) overall, and up to (\S+) ", str(caught[0].message)
    ).groups()
    assert_allclose(float(overall), model.duality_gap_, rtol=5e-3)
    assert float(worst) >= float(overall)


@each(SVR(scale="auto"), NuSVR(scale="auto"), LinearSVR(scale="auto"))
def test_an_automatic_c_follows_a_target_in_large_units(estimator):
    X = np.random.default_rng(0).normal(size=(200, 2))
    y = X @ [3000, 4000]
    assert clone(estimator).fit(X, y).score(X, y) < 0.2
    assert clone(estimator).set_params(C="auto").fit(X, y).score(X, y) > 0.9
