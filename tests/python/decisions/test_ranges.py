"""Conformal intervals and sets, and quantile regression forests."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import blobs
from scipy import sparse, stats
from sklearn.base import clone, is_classifier

import hingewood as hw

ESTIMATORS = [
    hw.SVC(),
    hw.SVC(probability=True),
    hw.SVC(n_landmarks=30),
    hw.NuSVC(nu=0.7),
    hw.LinearSVC(),
    hw.LinearSVC(multi_class="crammer_singer", probability=True),
    hw.DecisionTreeClassifier(random_state=0),
    hw.RandomForestClassifier(random_state=0),
    hw.ExtraTreesClassifier(random_state=0),
    hw.SVR(),
    hw.NuSVR(),
    hw.LinearSVR(),
    hw.DecisionTreeRegressor(random_state=0),
    hw.RandomForestRegressor(random_state=0),
    hw.RandomForestRegressor(20, criterion="absolute_error", max_depth=4, random_state=0),
    hw.ExtraTreesRegressor(min_samples_leaf=3, random_state=0),
]


def noisy(seed, count):
    """The noise has the deviation 0.2 + X[:, 1]."""
    random = np.random.default_rng(seed)
    X = random.uniform(0, 2, size=(count, 3))
    return X, X[:, 0] + 3 * X[:, 1] + (0.2 + X[:, 1]) * random.normal(size=count)


def covered(model, X, y, coverage):
    if is_classifier(model):
        return model.predict_set(X, coverage)[np.arange(len(y)), y].mean()
    lower, upper = model.predict_interval(X, coverage).T
    return ((lower <= y) & (y <= upper)).mean()


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_new_rows_are_covered_as_often_as_asked(estimator, tmp_path):
    X, y = blobs(rows=8000, columns=3, classes=6) if is_classifier(estimator) else noisy(0, 8000)
    model = clone(estimator).set_params(conformal=True).fit(X[:2000], y[:2000])
    for coverage in [0.8, 0.9]:
        assert covered(model, X[2000:], y[2000:], coverage) == pytest.approx(coverage, abs=0.03)
    assert_array_equal(model.predict(X), clone(estimator).fit(X[:2000], y[:2000]).predict(X))
    method = "predict_set" if is_classifier(model) else "predict_interval"
    model.save(tmp_path / "model.hw")
    for again in [hw.load(tmp_path / "model.hw"), pickle.loads(pickle.dumps(model))]:
        assert_array_equal(getattr(again, method)(X[:50]), getattr(model, method)(X[:50]))
        assert again.conformal


def test_the_width_is_the_order_statistic_of_the_held_out_errors():
    """Every fold predicts the median, 0. The 90% point of 99 errors and a new one is the 90th."""
    y = np.r_[np.zeros(59), np.arange(1, 21), -np.arange(21, 41)]
    model = hw.DecisionTreeRegressor(criterion="absolute_error", conformal=True)
    assert_allclose(model.fit(np.zeros((99, 1)), y).predict_interval([[0]]), [[-31, 31]])
    assert_allclose(model.predict_interval([[0]], 0.99), [[-40, 40]])
    with pytest.raises(hw.ParameterError, match=r"needs 199 training rows.*up to 0\.99;"):
        model.predict_interval([[0]], 0.995)


@pytest.mark.parametrize("leaf", [1, 20])
def test_a_forest_is_wider_where_the_noise_is(leaf):
    model = hw.RandomForestRegressor(min_samples_leaf=leaf, conformal=True, random_state=0)
    X, _ = noisy(1, 2000)
    widths = np.diff(model.fit(*noisy(0, 3000)).predict_interval(X)).ravel()
    assert widths[X[:, 1] > 1.6].mean() > 2 * widths[X[:, 1] < 0.4].mean()


@pytest.mark.parametrize("estimator", [hw.LinearSVR(), hw.RandomForestRegressor(random_state=0)])
@pytest.mark.parametrize("heavy", [4, 4.5])
def test_coverage_is_by_weight(estimator, heavy):
    (X, y), (new, truth) = noisy(0, 3000), noisy(1, 6000)
    model = clone(estimator).set_params(conformal=True).fit(X, y, np.where(X[:, 1] > 1.5, heavy, 1))
    lower, upper = model.predict_interval(new).T
    weights = np.where(new[:, 1] > 1.5, heavy, 1)
    assert np.average((lower <= truth) & (truth <= upper), weights=weights) == pytest.approx(
        0.9, abs=0.03
    )


def test_sets_grow_with_the_coverage_and_hold_the_prediction():
    X, y = blobs(rows=600, classes=4)
    model = hw.train(pd.DataFrame(X).assign(y=y), "y", "forest", conformal=True, costs={0: 9})
    small, large = model.predict_set(X + 1, 0.1), model.predict_set(X + 1, 0.99)
    assert small[np.arange(600), model.predict(X + 1)].all()
    assert (small <= large).all()
    assert large.sum() > small.sum()


def test_ranges_do_not_depend_on_threads_or_layout():
    X, y = noisy(0, 500)
    model = hw.RandomForestRegressor(conformal=True, quantiles=True, random_state=0, n_jobs=1)
    other = clone(model).set_params(n_jobs=2).fit(sparse.csr_array(X), y)
    assert_array_equal(
        model.fit(X, y).predict_interval(X), other.predict_interval(sparse.csr_array(X))
    )
    assert_array_equal(model.predict_quantiles(X, [0.3]), other.predict_quantiles(X, [0.3]))


@pytest.mark.parametrize(("count", "digits", "leaf"), [(300, 0, 5), (300, 9, 1), (6000, 9, 30)])
def test_quantiles_are_those_of_the_weighted_targets_in_the_leaves(count, digits, leaf):
    X, y = noisy(0, count)
    y, new, levels = y.round(digits), noisy(1, 40)[0], [0, 0.0517, 0.4937, 0.9513, 1]
    model = hw.RandomForestRegressor(7, min_samples_leaf=leaf, quantiles=True, random_state=0)
    draws = np.array(
        [np.bincount(each, minlength=count) for each in model.fit(X, y).estimators_samples_]
    )
    found, leaves = model.predict_quantiles(new, levels), model.apply(X)
    for row, own in enumerate(model.apply(new)):
        shares = draws.T * (leaves == own)
        weights = (shares / shares.sum(axis=0)).mean(axis=1)
        assert weights @ y == pytest.approx(model.predict(new[[row]])[0])
        kept = weights > 0
        expected = np.quantile(y[kept], levels, weights=weights[kept], method="inverted_cdf")
        assert_array_equal(found[row], expected)


def test_quantiles_approach_the_true_ones():
    model = hw.RandomForestRegressor(min_samples_leaf=60, quantiles=True, random_state=0)
    X, _ = noisy(1, 500)
    true = X[:, [0]] + 3 * X[:, [1]] + (0.2 + X[:, [1]]) * stats.norm.ppf([0.1, 0.9])
    assert abs(model.fit(*noisy(0, 10_000)).predict_quantiles(X, [0.1, 0.9]) - true).mean() < 0.2


@pytest.mark.parametrize("quantiles", [False, True])
def test_targets_are_in_the_file_only_when_asked(quantiles, tmp_path):
    X, y = noisy(0, 300)
    model = hw.RandomForestRegressor(min_samples_leaf=9, conformal=True, quantiles=quantiles)
    model.fit(X, y).save(tmp_path / "model.hw")
    content = (tmp_path / "model.hw").read_bytes()
    assert sum(value.tobytes() in content for value in y) == (300 if quantiles else 0)
    if quantiles:
        loaded = hw.load(tmp_path / "model.hw")
        assert_array_equal(
            loaded.predict_quantiles(X, [0.2, 0.7]), model.predict_quantiles(X, [0.2, 0.7])
        )


def test_what_cannot_be_given_is_refused():
    X, y = noisy(0, 100)
    plain = hw.RandomForestRegressor(5).fit(X, y)
    full = hw.RandomForestRegressor(5, conformal=True, quantiles=True, warm_start=True).fit(X, y)
    for call, reason in [
        (lambda: plain.predict_interval(X), "train it with `conformal`"),
        (lambda: plain.predict_quantiles(X, [0.5]), "with `quantiles`"),
        (lambda: full.predict_interval(X, 90), "above 0 and below 1"),
        (lambda: full.predict_quantiles(X, [5, 95]), "from 0 to 1"),
        (lambda: full.predict_quantiles(X, []), "is empty"),
        (lambda: clone(full).fit(X, np.c_[y, y]), "one target"),
        (lambda: full.set_params(n_estimators=6).fit(X[1:], y[1:]), "set quantiles to false"),
    ]:
        with pytest.raises(hw.ParameterError, match=reason):
            call()
