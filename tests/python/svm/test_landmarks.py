"""The optimum of a fit with landmarks."""

import json
import pickle
from itertools import combinations

import numpy as np
import pytest
from problems import blobs, each_layout
from sklearn import svm
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import pairwise_kernels

import hingewood


def whitened(model, X):
    """The rows as the model sees them, by NumPy."""
    described = json.loads(model.export("json"))["svm"]
    landmarks = np.reshape(described["vectors"]["values"], (-1, X.shape[1]))
    options = described["kernel"] | {"metric": described["kernel"].pop("kind")}
    among = pairwise_kernels(landmarks, filter_params=True, **options)
    among += 1e-6 * np.diag(among.diagonal())
    values = pairwise_kernels(landmarks, X, filter_params=True, **options)
    return np.linalg.solve(np.linalg.cholesky(among), values).T


@pytest.mark.parametrize("method", ["kmeans", "sample"])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("params", [{}, {"C": 30, "gamma": 0.02}, {"kernel": "poly", "coef0": 1}])
def test_a_classifier_equals_libsvm_on_the_whitened_rows(params, classes, method):
    X, y = blobs(rows=400, classes=classes)
    weights = np.arange(400) % 4 / 2
    shared = {"class_weight": {0: 2}, "tol": 1e-6, "decision_function_shape": "ovo"}
    model = hingewood.SVC(n_landmarks=25, landmark_method=method, **params, **shared)
    model.fit(X, y, sample_weight=weights)
    features, kept = whitened(model, X), weights > 0
    peer = svm.SVC(kernel="linear", C=model.C, **shared)
    peer.fit(features[kept], y[kept], sample_weight=weights[kept])
    assert model.converged_
    assert model.decision_function(X) == pytest.approx(peer.decision_function(features), abs=0.02)


@pytest.mark.parametrize(
    ("sizes", "landmarks", "C"),
    [([15] * 12, 40, 1), ([15] * 12, 40, 1e4), ([530, 1, 40, 30], 20, 1), ([20, 700, 9, 30], 8, 1)],
    ids=["many", "large C", "one beyond products", "one left to sums"],
)
def test_each_pair_has_libsvm_s_optimum_and_an_honest_gap(sizes, landmarks, C):
    random = np.random.default_rng(0)
    y = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    X = random.normal(size=(len(sizes), 4))[y] + random.normal(size=(len(y), 4))
    model = hingewood.SVC(n_landmarks=landmarks, C=C, decision_function_shape="ovo").fit(X, y)
    features, values = whitened(model, X), model.decision_function(X)
    penalty = pairwise_kernels(model.landmarks_, metric="rbf", gamma=model._gamma)
    penalty += 1e-6 * np.eye(landmarks)
    assert model.converged_
    for pair, (first, second) in enumerate(combinations(range(len(sizes)), 2)):
        own = np.isin(y, [first, second])
        signs, weights = np.where(y[own] == first, 1, -1), model.landmark_coef_[pair]
        loss = np.maximum(1 - signs * values[own, pair], 0).sum()
        report = model._trained_model.reports()[pair]
        assert report.objective == pytest.approx(weights @ penalty @ weights / 2 + C * loss, 1e-4)
        peer = svm.SVC(kernel="linear", C=C, tol=1e-6).fit(features[own], signs)
        half_square = (peer.coef_**2).sum() / 2
        peer_loss = np.maximum(1 - signs * peer.decision_function(features[own]), 0).sum()
        peer_bound = np.abs(peer.dual_coef_).sum() - half_square
        assert (
            report.objective * (1 - report.duality_gap) <= (half_square + C * peer_loss) * 1.000001
        )
        assert peer_bound * 0.999999 <= report.objective <= peer_bound * 1.0011


@pytest.mark.parametrize(("each", "landmarks"), [(30, 20), (600, 20), (600, 140)])
def test_equal_classes_at_a_small_c_get_an_intercept_that_parts_them(each, landmarks):
    # Every row is inside the margin, so a whole interval of intercepts is optimal.
    y = np.arange(3 * each) % 3
    X = np.random.default_rng(0).normal(size=(len(y), 3)) + 4 * np.eye(3)[y]
    assert hingewood.SVC(C=1e-4, n_landmarks=landmarks).fit(X, y).score(X, y) > 0.95


def test_pairs_of_small_classes_take_a_step_or_two():
    X, y = blobs(rows=600, classes=20)
    assert hingewood.SVC(n_landmarks=50).fit(X, y).n_iter_.max() <= 2


def test_a_regressor_equals_libsvm_on_the_whitened_rows():
    X, _ = blobs(rows=400)
    y = np.sin(X[:, 0]) + X[:, 1] / 2
    model = hingewood.SVR(n_landmarks=30, C=3, tol=1e-6).fit(X, y + 1e6)
    peer = svm.SVR(kernel="linear", C=3, tol=1e-6).fit(features := whitened(model, X), y)
    misses = np.maximum(np.abs(peer.predict(features) - y) - 0.1, 0)
    assert model.objective_ == pytest.approx((peer.coef_**2).sum() / 2 + 3 * misses.sum(), 1e-5)
    assert model.predict(X) - 1e6 == pytest.approx(peer.predict(features), abs=0.01)


@each_layout
@pytest.mark.parametrize("C", [0.01, 1, 100])
def test_every_row_as_a_landmark_gives_the_exact_model(layout, C):
    X, y = blobs(rows=90, classes=3, density=0.6)
    exact = hingewood.SVC(C=C, tol=1e-6).fit(X, y)
    model = hingewood.SVC(C=C, tol=1e-6, n_landmarks=1000).fit(layout(X), y)
    assert model.objective_ == pytest.approx(exact.objective_, rel=2e-4)


@pytest.mark.parametrize("C", [1e-4, 1, 1e3, 1e6])
@pytest.mark.parametrize("gamma", [1e-3, 1, 1e3])
def test_the_objective_is_that_of_the_predictions(C, gamma):
    X, y = blobs(rows=600, columns=2)
    model = hingewood.SVC(C=C, gamma=gamma, n_landmarks=40).fit(X + 1e5, y)
    loss = np.maximum(1 - (2 * y - 1) * model.decision_function(X + 1e5), 0).sum()
    assert model.converged_
    assert model.objective_ == pytest.approx(0.5 / model.margin_**2 + C * loss, rel=1e-4)


@pytest.mark.parametrize("C", [1e-4, 1, 1e3, 1e6])
@pytest.mark.parametrize("gamma", [1e-3, 1, 1e3])
def test_the_objective_of_small_classes_is_that_of_the_predictions(C, gamma):
    X, y = blobs(rows=300, columns=2, classes=3)
    model = hingewood.SVC(C=C, gamma=gamma, n_landmarks=40, decision_function_shape="ovo")
    values = model.fit(X + 1e5, y).decision_function(X + 1e5)
    signs = np.array([[1, 1, 0], [-1, 0, 1], [0, -1, -1]])[y]
    loss = np.maximum(np.abs(signs) - signs * values, 0).sum()
    reports = model._trained_model.reports()
    penalty = sum(0.5 / report.margin**2 for report in reports)
    assert model.converged_
    assert sum(report.objective for report in reports) == pytest.approx(penalty + C * loss, 1e-4)


def test_one_far_row_does_not_swamp_a_polynomial_kernel():
    X = np.random.default_rng(0).normal(size=(300, 4))
    y = X[:, 0] * X[:, 1] > 0
    X[0] = 100
    exact = hingewood.SVC(kernel="poly", coef0=1, gamma=0.25).fit(X, y)
    model = clone(exact).set_params(n_landmarks=300).fit(X, y)
    assert model.objective_ == pytest.approx(exact.objective_, rel=2e-3)


@pytest.mark.filterwarnings("ignore:the columns differ")
@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
def test_a_polynomial_kernel_learns_from_unscaled_columns(load):
    X, y = load(return_X_y=True)
    assert hingewood.SVC(kernel="poly", gamma="auto", n_landmarks=100).fit(X, y).score(X, y) > 0.95


@pytest.mark.parametrize(("rows", "classes"), [(5000, 2), (5000, 3), (600, 12)])
def test_threads_and_memory_change_no_bit(rows, classes):
    X, y = blobs(rows=rows, classes=classes)
    settings = [(1, 200), (2, 200), (2, 1), (2, 1e-6)]
    values = [
        hingewood.SVC(n_landmarks=260, n_jobs=jobs, cache_size=size).fit(X, y).decision_function(X)
        for jobs, size in settings
    ]
    assert len({each.tobytes() for each in values}) == 1


def test_rows_without_weight_change_nothing():
    X, y = blobs(rows=300)
    junk = np.vstack([X, np.full((50, 6), 40.0)]), np.append(y, [0] * 50)
    padded = hingewood.SVC(n_landmarks=10).fit(*junk, sample_weight=np.arange(350) < 300)
    plain = hingewood.SVC(n_landmarks=10).fit(X, y)
    assert padded.decision_function(X) == pytest.approx(plain.decision_function(X), abs=1e-6)


@pytest.mark.parametrize("classes", [3, 5])
def test_a_class_without_weight_is_never_predicted(classes):
    X, y = blobs(rows=300, classes=classes)
    model = hingewood.SVC(n_landmarks=20, class_weight={1: 0}).fit(X, y)
    assert set(model.predict(X)) == set(range(classes)) - {1}


def test_constant_rows_and_targets():
    assert (
        hingewood.SVC(n_landmarks=5).fit(np.ones((9, 2)), [0] * 3 + [1] * 6).predict([[1, 1]]) == 1
    )
    model = hingewood.SVR(n_landmarks=5, epsilon=0).fit(blobs()[0], np.full(120, 0.7))
    assert model.converged_
    assert model.predict(blobs()[0]) == pytest.approx(0.7)


def test_targets_that_fit_in_the_tube_give_a_constant():
    X, _ = blobs()
    model = hingewood.SVR(n_landmarks=10).fit(X, 0.19 * (X[:, 0] > 1))
    assert (model.converged_, model.objective_) == (True, 0)


@pytest.mark.parametrize(("rows", "classes"), [(500, 2), (500, 4), (1800, 3)])
def test_a_warm_start_reaches_the_same_optimum(rows, classes):
    X, y = blobs(rows=rows, classes=classes)
    model = hingewood.SVC(n_landmarks=30, warm_start=True).fit(X, y).set_params(C=2).fit(X, y)
    cold = hingewood.SVC(n_landmarks=30, C=2).fit(X, y)
    assert pickle.loads(pickle.dumps(model)).objective_ == pytest.approx(cold.objective_, rel=1e-3)


@pytest.mark.parametrize("limit", [{"max_iter": 1}, {"time_limit": 1e-9}])
def test_a_limit_ends_the_fit_with_a_usable_model(limit):
    X, y = blobs(rows=500)
    with pytest.warns(ConvergenceWarning, match="ran out of"):
        model = hingewood.SVC(n_landmarks=30, **limit).fit(X, y)
    assert model.duality_gap_ > 1e-3
    assert model.score(X, y) > 0.7


@pytest.mark.parametrize("limit", [{"max_iter": 1}, {"time_limit": 1e-9}])
def test_a_limit_ends_each_small_pair_with_a_usable_model(limit):
    X, y = blobs(rows=300, classes=3)
    with pytest.warns(ConvergenceWarning, match="ran out of"):
        model = hingewood.SVC(n_landmarks=30, tol=1e-12, **limit).fit(X, y)
    assert model.n_iter_.tolist() == [1, 1, 1]
    assert model.score(X, y) > 0.7


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (hingewood.SVC(C=np.inf), "C=inf"),
        (hingewood.SVC(kernel="linear"), "linear model"),
        (hingewood.SVC(kernel="sigmoid"), "sigmoid"),
        (hingewood.SVC(kernel="poly", coef0=-3), "positive semi-definite"),
        (hingewood.NuSVC(), "nu"),
        (hingewood.NuSVR(), "nu"),
        (hingewood.OneClassSVM(), "outlier"),
    ],
)
def test_what_landmarks_cannot_do_is_refused(model, reason):
    with pytest.raises(hingewood.ParameterError, match=reason):
        model.set_params(n_landmarks=20).fit(*blobs())
