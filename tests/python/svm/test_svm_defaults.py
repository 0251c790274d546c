"""SVMs under `train`'s defaults: any unit, whole weights, wild values and outliers."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import r2_score

import hingewood as hw

REGRESSORS = [
    ("svm", {}),
    ("svm", {"nu": 0.4}),
    ("svm", {"kernel": "linear"}),
    ("svm", {"kernel": "poly", "coef0": 1}),
    ("svm", {"n_landmarks": 40}),
    ("linear", {}),
    ("linear", {"loss": "squared_epsilon_insensitive"}),
]
each_regressor = pytest.mark.parametrize(("model", "params"), REGRESSORS, ids=str)


def sums(rows=400, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 4))
    return X, X[:, 0] + X[:, 1] + 0.1 * random.normal(size=rows)


def frame(X, **columns):
    return pd.DataFrame(X).add_prefix("x").assign(**columns)


def test_a_small_target_is_learnt_and_the_model_holds_what_was_used(tmp_path):
    x = np.linspace(0, 5, 200)
    table = pd.DataFrame({"x": x, "y": np.sin(x) / 100})
    model = hw.train(table, "y")
    assert r2_score(table.y, model.predict(table)) > 0.98
    deviation = table.y.std()
    assert (model.C, model.epsilon) == pytest.approx((deviation, deviation / 10), rel=0.1)
    model.save(tmp_path / "model.hw")
    assert hw.load(tmp_path / "model.hw").get_params() == model.get_params()
    assert clone(model).fit(table[["x"]], table.y).objective_ == model.objective_


def test_given_parameters_keep_their_unit():
    X, y = sums()
    model = hw.train(frame(X, y=50 * y), "y", C=1, epsilon=0.1)
    assert model.objective_ == pytest.approx(hw.SVR(scale="standard").fit(X, 50 * y).objective_)
    assert hw.train(frame(X, y=y > 0), "y").C == 1


@each_regressor
@pytest.mark.parametrize("tune", [False, True])
def test_the_unit_of_the_target_changes_no_score(model, params, tune):
    (X, y), (new, truth) = sums(120 if tune else 600), sums(seed=1)
    y, truth = y + np.sin(2 * X[:, 2]), truth + np.sin(2 * new[:, 2])
    scores = []
    for factor, offset in [(1, 0), (1e-6, 0), (0.3, -5000), (1e7, 3e8)]:
        fitted = hw.train(frame(X, y=factor * y + offset), "y", model, tune=tune, **params)
        assert fitted.converged_
        scores.append(r2_score(factor * truth + offset, fitted.predict(frame(new))))
    assert np.ptp(scores) < 5e-4
    assert scores[0] > 0.7


def test_the_unit_of_the_target_changes_no_tuned_tree():
    X, y = sums(200)
    fits = [hw.train(frame(X, y=unit * y), "y", "tree", tune=True) for unit in (1, 0.3)]
    assert fits[1].ccp_alpha == pytest.approx(0.09 * fits[0].ccp_alpha)


def test_a_target_that_is_mostly_zero_is_learnt():
    X, _ = sums(1000)
    y = 5000 * np.maximum(X[:, 0] - 1.2, 0)
    assert r2_score(y, hw.train(frame(X[:, :2], y=y), "y").predict(frame(X[:, :2]))) > 0.9


@pytest.mark.parametrize(
    ("task", "model", "params"),
    [("regress", *each) for each in REGRESSORS]
    + [("classify", "svm", each) for each in ({}, {"nu": 0.4}, {"n_landmarks": 40})]
    + [("classify", "linear", {"loss": loss}) for loss in ("hinge", "squared_hinge", "log")]
    + [("classify", model, {"probability": True}) for model in ("svm", "linear")]
    + [("outliers", "svm", {})],
    ids=str,
)
def test_whole_weights_equal_repeated_rows(task, model, params):
    X, y = sums(300)
    counts = np.random.default_rng(2).integers(0, 3, 300) + 2 * (X[:, 0] > 0)
    X[::17, 1] = np.nan
    table = frame(X, y=y if task == "regress" else y + X[:, 3] ** 3 > 0)
    target = None if task == "outliers" else "y"
    params = params | {"task": task, "tol": 1e-6}
    weighted = hw.train(table.assign(n=counts), target, model, weight="n", **params)
    repeated = hw.train(table.loc[table.index.repeat(counts)], target, model, **params)
    method = "predict" if task == "regress" else "decision_function"
    method = "predict_proba" if "probability" in params else method
    one, other = (getattr(fitted, method)(table) for fitted in (weighted, repeated))
    # Landmarks are drawn by row.
    assert np.abs(one - other).mean() < (0.15 if "n_landmarks" in params else 1e-3) * one.std()


ROBUST = [
    hw.LinearSVR(),
    hw.LinearSVR(epsilon=0.1, penalized_intercept=True),
    hw.LinearSVR(fit_intercept=False),
    hw.SVR(),
    hw.SVR(kernel="linear"),
    hw.NuSVR(),
    hw.SVR(n_landmarks=100),
    hw.SVR(n_landmarks=150, kernel="poly", coef0=1),
]


@pytest.mark.parametrize("model", ROBUST, ids=str)
@pytest.mark.parametrize("wild", [999_999, -999_999_999, 1e30])
def test_a_wild_target_does_not_spoil_a_fit(model, wild):
    (X, y), held_out = sums(), sums(seed=1)
    clean = clone(model).fit(X, y).score(*held_out)
    y[7] = wild
    fitted = clone(model).fit(X, y)
    assert fitted.converged_
    assert fitted.duality_gap_ <= model.tol
    assert fitted.objective_ == pytest.approx(abs(wild), rel=1e-3)
    assert fitted.score(*held_out) == pytest.approx(clean, abs=0.005)


@pytest.mark.parametrize("model", [hw.LinearSVR(C="auto"), hw.SVR(n_landmarks=100)], ids=str)
def test_a_code_in_many_targets_does_not_spoil_a_fit(model):
    X, y = sums()
    y[:30] = 1e9
    assert clone(model).fit(X, y).score(*sums(seed=1)) > 0.88


@each_regressor
def test_a_wild_target_does_not_move_the_default_penalty(model, params):
    X, y = sums()
    clean = hw.train(frame(X, y=y), "y", model, **params).C
    y[7] = 999_999
    assert pytest.approx(clean, rel=0.01) == hw.train(frame(X, y=y), "y", model, **params).C


@pytest.mark.parametrize(
    "model", [hw.LinearSVR(), hw.SVR(kernel="linear"), hw.SVR(n_landmarks=20, gamma=1)], ids=str
)
@pytest.mark.filterwarnings("ignore:the columns differ", "ignore:.*far beyond")
def test_a_far_target_that_the_model_can_reach_is_fitted(model):
    X, y = sums()
    X[0, 0], y[0] = 3000, 3000
    weights = np.append(1e5, np.ones(399)) if model.get_params().get("n_landmarks") else None
    fitted = clone(model).fit(X, y, sample_weight=weights)
    assert fitted.converged_
    assert fitted.predict(X[:1]) == pytest.approx(3000, rel=0.02)


def test_the_objective_with_a_wild_target_is_that_of_the_true_targets():
    X, y = sums()
    y[7] = 1e5
    model = hw.LinearSVR().fit(X, y)
    objective = model.coef_ @ model.coef_ / 2 + np.abs(y - model.predict(X)).sum()
    assert model.objective_ == pytest.approx(objective, rel=1e-12)
    rough = hw.LinearSVR(max_iter=2)
    with pytest.warns(match="did not converge"):
        rough.fit(X, y)
    assert rough.objective_ * (1 - rough.duality_gap_) <= objective * (1 + 1e-12)


@each_regressor
def test_a_wild_cell_leaves_its_column_useful(model, params):
    (X, y), (new, truth) = sums(), sums(seed=1)
    clean = r2_score(truth, hw.train(frame(X, y=y), "y", model, **params).predict(frame(new)))
    X[7, 0] = 999_999
    with pytest.warns(match="x0.*far beyond.*leaves its row out"):
        fitted = hw.train(frame(X, y=y), "y", model, **params)
    assert r2_score(truth, fitted.predict(frame(new))) == pytest.approx(clean, abs=0.01)


def test_a_wild_cell_in_sparse_rows_and_a_code_in_many_rows():
    X, y = sums()
    X[7, 0] = -999_999
    with pytest.warns(match="leaves its row out"):
        model = hw.LinearSVC(scale="auto").fit(sparse.csr_array(X), y > 0)
    assert model.score(X, y > 0) > 0.95
    X[:12, 0] = -999_999
    with pytest.warns(match="12 rows.*count for nearly nothing"):
        hw.LinearSVC(scale="auto").fit(X, y > 0)


@pytest.mark.filterwarnings("ignore:the columns differ")
def test_a_kernel_on_unscaled_columns_names_a_wild_cell():
    X, y = sums()
    X[7, 0] = 999_999
    with pytest.warns(match="far beyond"):
        hw.SVR().fit(X, y)


@pytest.mark.filterwarnings("error")
def test_rare_values_of_an_empty_column_are_not_wild():
    X, y = sums()
    X[:, 3] = 0
    X[:3, 3] = 1, 2, 5000
    assert hw.train(frame(X, y=y), "y").converged_


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear", "sigmoid"])
@pytest.mark.parametrize("wild", [1e9, 1e25])
@pytest.mark.filterwarnings("ignore:.*Mercer")
def test_a_wild_cell_without_weight_changes_nothing(kernel, wild):
    X, y = sums(500)
    X[-1, 0] = wild
    for landmarks in [None, 50] if kernel in ("rbf", "poly") else [None]:
        model = hw.SVR(kernel=kernel, n_landmarks=landmarks, gamma=0.01)
        padded = clone(model).fit(X, y, sample_weight=np.arange(500) < 499).predict(X)
        assert np.isfinite(padded).all()
        assert padded[:-1] == pytest.approx(model.fit(X[:-1], y[:-1]).predict(X[:-1]), abs=1e-3)


@pytest.mark.parametrize(("rows", "columns"), [(300, 2), (500, 10), (3000, 5), (1000, 30)])
def test_about_a_twentieth_of_clean_rows_is_flagged(rows, columns):
    random = np.random.default_rng(0)
    shares = []
    for _ in range(4):
        table, new = (frame(random.normal(size=(count, columns))) for count in (rows, 2000))
        model = hw.train(table, task="outliers")
        shares.append([(model.predict(each) == -1).mean() for each in (table, new)])
    assert model.nu == 0.05
    assert np.mean(shares, axis=0) == pytest.approx(0.05, abs=0.03)
    assert (model.predict(new + 6) == -1).mean() > 0.99
    assert hw.train(table, task="outliers", nu=0.5).gamma == "scale"
