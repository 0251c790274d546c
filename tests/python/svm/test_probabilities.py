import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import blobs, each_layout
from scipy.special import expit
from sklearn.exceptions import NotFittedError

from hingewood import SVC, LinearSVC, NuSVC

each_kind = pytest.mark.parametrize("kind", [SVC, NuSVC, LinearSVC])


@pytest.mark.parametrize("estimator", [SVC(kernel="linear"), LinearSVC()], ids=repr)
def test_two_gaussians_get_their_true_probabilities(estimator):
    random = np.random.default_rng(0)
    y = random.random(3000) < 0.3
    X = random.normal(size=(3000, 2)) + np.outer(2 * y - 1, [1, 0])
    chances = estimator.set_params(probability=True).fit(X, y).predict_proba(X)[:, 1]
    assert np.abs(chances - expit(2 * X[:, 0] + np.log(0.3 / 0.7))).mean() < 0.02


def test_a_model_that_learnt_noise_by_heart_is_not_confident():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(400, 10)), np.arange(400) % 2
    model = SVC(C=1000, gamma=0.2, probability=True).fit(X, y)
    assert_array_equal(model.decision_function(X) > 0, y)
    # A sigmoid fitted to the training rows' own values would give 0.995.
    assert model.predict_proba(X).max(axis=1).mean() < 0.7


@each_kind
@pytest.mark.parametrize("classes", [2, 5])
def test_predict_is_the_most_probable_class(kind, classes):
    X, y = blobs(classes=classes, rows=200)
    model = kind(probability=True).fit(X, y)
    probes = np.vstack([X, 1e3 * X])
    chances = model.predict_proba(probes)
    assert_allclose(chances.sum(axis=1), 1)
    assert_array_equal(model.predict(probes), chances.argmax(axis=1))
    assert_allclose(np.exp(model.predict_log_proba(probes)), chances)
    assert_array_equal(model.decision_function(X), kind().fit(X, y).decision_function(X))


@each_kind
@pytest.mark.parametrize("sizes", [(1, 1), (2, 2, 2), (3, 3), (3, 3, 3, 3), (1, 2, 3)], ids=str)
def test_a_few_rows_of_each_class_are_enough(kind, sizes):
    y = np.repeat(np.arange(len(sizes)), sizes)
    for seed in range(8):
        X = 4 * np.eye(len(sizes))[y] + np.random.default_rng(seed).normal(
            0, 0.3, (len(y), len(sizes))
        )
        params = {"nu": 0.3} if kind is NuSVC else {"C": 10}
        model = kind(probability=True, random_state=seed, **params).fit(X, y)
        assert_array_equal(model.predict(X), y)
        assert model.predict_proba(X).max() < 0.97


@each_layout
@pytest.mark.parametrize(
    "estimator", [SVC(scale="standard"), NuSVC(), LinearSVC(), SVC(kernel=lambda a, b: a @ b.T)]
)
def test_weights_equal_repeated_rows_in_any_order(layout, estimator):
    X, y = blobs(classes=3, rows=90, density=0.8)
    random = np.random.default_rng(0)
    counts = random.integers(0, 4, len(y))
    rows = random.permutation(np.arange(len(y)).repeat(counts))
    estimator.set_params(probability=True, tol=1e-10)
    weighted = estimator.fit(X, y, sample_weight=counts).predict_proba(X)
    assert_allclose(estimator.fit(layout(X[rows]), y[rows]).predict_proba(X), weighted, atol=1e-4)


@each_kind
def test_the_seed_chooses_the_folds(kind):
    X, y = blobs()
    first, again, other = (
        kind(probability=True, random_state=seed).fit(X, y).predict_proba(X) for seed in (1, 1, 2)
    )
    assert_array_equal(first, again)
    assert 1e-4 < np.abs(first - other).max() < 0.2


def test_prob_a_and_prob_b_are_libsvms():
    X, y = blobs()
    model = SVC(probability=True).fit(X, y)
    first = 1 / (1 + np.exp(model.probA_ * -model.decision_function(X) + model.probB_))
    assert_allclose(model.predict_proba(X)[:, 0], first)


@each_kind
def test_probabilities_must_be_asked_for_before_the_fit(kind):
    X, y = blobs()
    model = kind().fit(X, y)
    assert not hasattr(model, "predict_proba")
    with pytest.raises(NotFittedError, match="without probabilities"):
        model.set_params(probability=True).predict_proba(X)


@each_kind
def test_the_time_limit_covers_the_calibration(kind):
    X, y = blobs(classes=3)
    with pytest.warns(UserWarning) as caught:
        model = kind(probability=True, time_limit=1e-9).fit(X, y)
    assert sum("calibration" in str(warning.message) for warning in caught) == 1
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)
