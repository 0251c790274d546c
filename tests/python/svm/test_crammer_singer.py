"""Crammer and Singer's problem, against LIBLINEAR's solution and a general solver's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, sparse
from sklearn import svm
from sklearn.datasets import load_digits, load_iris, make_classification
from sklearn.exceptions import ConvergenceWarning

import hingewood

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
X, y = make_classification(200, 6, n_informative=4, n_classes=4, random_state=0)
WEIGHTS = np.random.default_rng(0).uniform(0.5, 2, 200)


def joint(kind=hingewood.LinearSVC, **params):
    return kind(multi_class="crammer_singer", **params)


def objective(weights, intercepts, X, y, costs):
    values = X @ weights.T + intercepts
    losses = values - values[np.arange(len(y)), y, None] + 1 - np.eye(len(weights))[y]
    return (weights**2).sum() / 2 + np.sum(costs * losses.max(axis=1))


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("classes", [2, 4])
def test_it_solves_liblinears_problem(classes, convert):
    ours = joint(penalized_intercept=True, tol=1e-8, C=0.5).fit(convert(X), y % classes)
    theirs = joint(svm.LinearSVC, tol=1e-9, C=0.5, max_iter=10**6).fit(X, y % classes)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=2e-3)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_the_gap_brackets_the_optimum_with_a_free_intercept(convert):
    rows, labels, costs = X[:40] + 2, y[:40], WEIGHTS[:40]

    def parts(point):
        return point[:24].reshape(4, 6), point[24:28], point[28:]

    def slacks(point):
        weights, intercepts, losses = parts(point)
        values = rows @ weights.T + intercepts
        margins = values[np.arange(40), labels, None] - values
        return (margins - 1 + np.eye(4)[labels] + losses[:, None]).ravel()

    best = optimize.minimize(
        lambda point: (point[:24] ** 2).sum() / 2 + costs @ point[28:],
        np.r_[np.zeros(28), np.ones(40)],
        constraints={"type": "ineq", "fun": slacks},
        options={"maxiter": 500, "ftol": 1e-10},
    ).fun
    for tol in (0.2, 1e-4):
        model = joint(tol=tol).fit(convert(rows), labels, costs)
        assert model.objective_ == pytest.approx(
            objective(model.coef_, model.intercept_, rows, labels, costs)
        )
        assert model.duality_gap_ <= tol
        assert model.objective_ * (1 - model.duality_gap_) - 1e-6 <= best <= model.objective_ + 1e-6


@pytest.mark.parametrize("load", [load_iris, load_digits])
def test_it_converges_on_unscaled_data(load):
    rows, labels = load(return_X_y=True)
    assert joint().fit(rows, labels).score(rows, labels) > 0.97


def test_a_class_without_weight_is_as_good_as_absent():
    weighted = joint(tol=1e-7).fit(X, y, y != 1)
    assert_allclose(
        weighted.coef_[[0, 2, 3]], joint(tol=1e-7).fit(X[y != 1], y[y != 1]).coef_, atol=1e-2
    )
    assert 1 not in weighted.predict(X)


def test_a_limit_gives_a_warning_and_a_model(tmp_path):
    with pytest.warns(ConvergenceWarning):
        model = joint(max_iter=1, C=100).fit(X, y)
    model.save(tmp_path / "model.hw")
    loaded = hingewood.load(tmp_path / "model.hw")
    assert (loaded.multi_class, loaded.converged_) == ("crammer_singer", False)
    assert_allclose(loaded.decision_function(X), model.decision_function(X))


@pytest.mark.parametrize("params", [{"penalty": "l1"}, {"loss": "log"}, {"C": np.inf}])
def test_what_it_cannot_take_is_refused(params):
    with pytest.raises(hingewood.ParameterError, match="crammer_singer does not take"):
        joint(**params).fit(X, y)
