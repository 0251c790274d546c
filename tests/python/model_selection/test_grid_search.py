"""Our grid search against scikit-learn's, around the same estimators."""

import _thread
import inspect
import pickle
import signal
import threading
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
from problems import run_script
from scipy import sparse
from sklearn import model_selection
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, StandardScaler, TargetEncoder

import hingewood as hw

X, Y = make_classification(150, 6, n_informative=4, n_classes=3, flip_y=0.1, random_state=0)
VALUES = X[:, 0] * X[:, 1] + X[:, 2]
WEIGHTS = np.random.default_rng(0).uniform(0.5, 2, len(Y))
FRAME = pd.DataFrame(X, columns=list("abcdef")).assign(
    g=np.array(list("pqr"))[(X[:, 0] > 0) + Y // 2]
)
SVC = hw.SVC(tol=1e-8)
GRID = {"C": [10, 0.1, 1], "gamma": ["scale", 0.05]}


@pytest.fixture
def deferred(monkeypatch: pytest.MonkeyPatch) -> list[Any]:
    """The settings of the fits that our search gave to scikit-learn."""
    settings: list[Any] = []
    original = model_selection._validation._fit_and_score

    def spy(*arguments: Any, **keywords: Any) -> Any:
        if type(keywords.get("caller")) is not model_selection.GridSearchCV:
            settings.append(keywords["parameters"])
        return original(*arguments, **keywords)

    monkeypatch.setattr(hw._sklearn_private, "_fit_and_score", spy)
    monkeypatch.setattr(model_selection._search, "_fit_and_score", spy)
    return settings


def compare(estimator: Any, grid: Any, X: Any, y: Any, fit: Any = None, **options: Any) -> Any:
    options = {"cv": 3, "return_train_score": True} | options
    ours, theirs = (
        kind(estimator, grid, **options).fit(X, y, **(fit or {}))
        for kind in (hw.GridSearchCV, model_selection.GridSearchCV)
    )
    assert list(ours.cv_results_) == list(theirs.cv_results_)
    assert ours.cv_results_["params"] == theirs.cv_results_["params"]
    for name, values in theirs.cv_results_.items():
        if name.startswith("split"):
            np.testing.assert_allclose(ours.cv_results_[name], values, atol=1e-5, err_msg=name)
    public = [{name for name in vars(each) if name[0] != "_"} for each in (ours, theirs)]
    assert public[0] == public[1]
    if ours.refit:
        assert ours.best_params_ == theirs.best_params_
        assert ours.best_score_ == pytest.approx(theirs.best_score_, abs=1e-5)
        np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))
    return ours


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("estimator", "grid", "y"),
    [
        (SVC, GRID, np.array(["u", "v", "w"])[Y]),
        (SVC, {"class_weight": [None, "balanced", {0: 3}], "scale": ["none", "standard"]}, Y),
        (hw.NuSVC(tol=1e-8), {"nu": [0.3, 0.5]}, Y),
        (hw.SVR(tol=1e-8), GRID, VALUES),
        (hw.LinearSVC(tol=1e-8), {"C": [0.01, 1]}, Y),
        (hw.LinearSVR(tol=1e-8), {"C": [0.01, 1]}, VALUES),
        (hw.DecisionTreeClassifier(random_state=0), {"min_samples_leaf": [1, 5, 0.1]}, Y),
        (hw.DecisionTreeRegressor(random_state=0), {"ccp_alpha": [0, 0.1, "cv"]}, VALUES),
        (hw.RandomForestClassifier(5, random_state=0), {"max_samples": [None, 0.5]}, Y),
    ],
)
def test_estimators(estimator: Any, grid: Any, y: Any, weighted: bool, deferred: list[Any]) -> None:
    compare(estimator, grid, X, y, {"sample_weight": WEIGHTS} if weighted else {})
    assert not deferred


@pytest.mark.parametrize(
    "rows", [sparse.csr_matrix(X), X.tolist(), FRAME, pl.DataFrame(FRAME.to_dict("list"))]
)
def test_inputs(rows: Any, deferred: list[Any]) -> None:
    compare(SVC, GRID, rows, pd.Series(Y))
    assert not deferred


@pytest.mark.parametrize("kind", [hw.SVC, hw.SVR, hw.NuSVR])
@pytest.mark.parametrize("precision", ["auto", "double"])
def test_a_long_path_of_c_keeps_each_optimum(
    kind: Any, precision: str, deferred: list[Any]
) -> None:
    """Enough rows for single precision. A fit inherits the rounding errors of the last."""
    rows, y = make_classification(600, 5, flip_y=0.1, random_state=1)
    size = make_scorer(
        lambda _, values: np.abs(values).mean(), response_method=("decision_function", "predict")
    )
    grid = {"C": 4.0 ** np.arange(-20, 4)}
    folds = [(np.arange(500), np.arange(500, 600))]
    ours, theirs = (
        search(kind(gamma=0.05, precision=precision), grid, scoring=size, cv=folds, refit=False)
        .fit(rows, y)
        .cv_results_["mean_test_score"]
        for search in (hw.GridSearchCV, model_selection.GridSearchCV)
    )
    np.testing.assert_allclose(ours, theirs, atol=2e-3)
    assert not deferred


def test_scorers(deferred: list[Any]) -> None:
    scoring = {
        "area": "roc_auc",
        "loss": "neg_log_loss",
        "f2": make_scorer(fbeta_score, beta=2, pos_label=False),
    }
    estimator = clone(SVC).set_params(probability=True)
    compare(estimator, {"C": [1, 10]}, X, Y == 1, scoring=scoring, refit="area")
    compare(SVC, GRID, X, Y, scoring=["f1_macro", "top_k_accuracy"], refit=False)
    compare(hw.DecisionTreeClassifier(random_state=0), [{}], X, Y == 1, scoring="roc_auc")
    outliers = np.where(Y == 0, -1, 1)
    compare(hw.OneClassSVM(tol=1e-8), {"nu": [0.2, 0.5]}, X, outliers, scoring="roc_auc")
    assert not deferred


def test_splitters(deferred: list[Any]) -> None:
    compare(SVC, GRID, X, Y, {"groups": np.arange(150) % 7}, cv=model_selection.GroupKFold(3))
    compare(SVC, GRID, X, Y, cv=model_selection.ShuffleSplit(2, train_size=0.5, random_state=0))
    once = model_selection.KFold(3).split(X)
    assert hw.GridSearchCV(SVC, GRID, cv=once).fit(X, Y).n_splits_ == 3
    assert not deferred
    shuffled = model_selection.ShuffleSplit(2, random_state=0)
    compare(hw.RandomForestClassifier(3, random_state=0), [{}], X, Y, cv=shuffled)


def test_a_fold_without_a_class_is_deferred(deferred: list[Any]) -> None:
    rows = np.arange(150)
    compare(SVC, {"C": [1]}, X, Y, cv=[(rows[Y > 0], rows), (rows[:99], rows[99:])])
    assert len(deferred) == 1


def test_pipelines(deferred: list[Any]) -> None:
    pipeline = Pipeline([("scale", StandardScaler()), ("svc", SVC)])
    grid = {"scale": [StandardScaler(), MaxAbsScaler(), "passthrough"], "svc__C": [1, 10]}
    compare(pipeline, grid, X, Y, {"svc__sample_weight": WEIGHTS})
    compare(make_pipeline(MaxAbsScaler(), SVC), {"svc__C": [1, 10]}, sparse.csr_matrix(X), Y)
    encoder = TargetEncoder(cv=model_selection.KFold(3)).set_output(transform="pandas")
    compare(make_pipeline(encoder, SVC), {"svc__C": [1, 10]}, FRAME[["g"]], Y == 1)
    assert not deferred
    compare(pipeline, {"svc": [SVC, LogisticRegression()]}, X, Y)
    assert [type(setting["svc"]) for setting in deferred] == [LogisticRegression] * 3


def test_earlier_steps_run_once_for_each_fold_and_setting() -> None:
    calls = []

    def record(rows: Any, power: int) -> Any:
        calls.append(len(rows))
        return rows**power

    pipeline = Pipeline([("step", FunctionTransformer(record)), ("svc", SVC)])
    grid = {"step__kw_args": [{"power": 1}, {"power": 2}], "svc__C": [1, 2, 3]}
    hw.GridSearchCV(pipeline, grid, cv=3, refit=False).fit(X, Y)
    assert calls == [100, 50] * 6


def test_what_cannot_be_shared_is_deferred(deferred: list[Any]) -> None:
    grid = {"C": [1, 10]}
    compare(LogisticRegression(), grid, X, Y)
    compare(SVC, grid, X, Y, scoring=lambda model, X, y: -len(model.support_))
    compare(hw.SVC(kernel=lambda A, B: A @ B.T), grid, X, Y)
    compare(hw.SVC(kernel="precomputed"), grid, X @ X.T, Y)
    assert len(deferred) == 4 * 6


def test_a_scikit_learn_that_moved_its_helpers_does_the_search_itself() -> None:
    script = """
        from sklearn import model_selection
        del model_selection._validation._warn_or_raise_about_fit_failures
        import hingewood as hw
        from problems import blobs
        del hw._core.cross_fit
        for kind in (hw.GridSearchCV, model_selection.GridSearchCV):
            print(kind(hw.SVC(), {"C": [0.01, 1]}).fit(*blobs()).best_score_)
    """
    ours, theirs = run_script(script, prelude="")
    assert ours == theirs


@pytest.mark.parametrize("columns", [2, 300], ids=["own kernel values", "shared ones"])
def test_the_warnings_of_predictions_are_issued(columns: int, deferred: list[Any]) -> None:
    numbers = np.random.default_rng(0).normal(size=(len(Y), columns))
    frame = pd.DataFrame(numbers).add_prefix("x").assign(g=["rare", *FRAME["g"][1:]])
    with pytest.warns(UserWarning, match="unseen in training.*rare"):
        hw.GridSearchCV(hw.SVC(), {"C": [1, 10]}, refit=False).fit(frame, Y)
    assert not deferred


def test_failures_and_warnings() -> None:
    estimator, grid = hw.NuSVC(tol=1e-8), {"nu": [0.3, 0.99]}
    with pytest.warns(FitFailedWarning, match="infeasible"):
        search = compare(estimator, grid, X, Y == 0, error_score=-1)
    assert search.cv_results_["mean_test_score"][1] == -1
    with pytest.raises(hw.ParameterError, match="infeasible"):
        hw.GridSearchCV(estimator, grid, error_score="raise").fit(X, Y == 0)
    with pytest.raises(ValueError, match="All the 10 fits failed"):
        hw.GridSearchCV(estimator, grid).fit(X * np.nan, Y)
    with pytest.warns(ConvergenceWarning):
        compare(hw.SVC(max_iter=3), {"C": [1, 10]}, X, Y, refit=False)
    with pytest.warns(FitFailedWarning):
        grid_with_clash = {"penalty": ["l1", "l2"], "dual": [True, False]}
        compare(hw.LinearSVC(tol=1e-8), grid_with_clash, X, Y, error_score=0)


@pytest.mark.parametrize("grid", [{}, [], {"C": []}, {"C": [1, -1]}, {"c": [1]}, {"C": 1}])
def test_a_bad_grid_is_refused_before_any_fit(grid: Any, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(hw._core, "cross_fit", lambda *_: pytest.fail("it fitted"))
    with pytest.raises((ValueError, TypeError), match=r"(?i)grid|C is '-1'|parameter 'c'"):
        hw.GridSearchCV(SVC, grid).fit(X, Y)


def test_signature_pickle_and_threads(capsys: pytest.CaptureFixture[str]) -> None:
    ours, theirs = map(inspect.signature, (hw.GridSearchCV, model_selection.GridSearchCV))
    assert str(ours) == str(theirs)
    one, two = (
        hw.GridSearchCV(hw.SVR(), GRID, n_jobs=count, verbose=3).fit(X, VALUES) for count in (1, 2)
    )
    assert capsys.readouterr().out.count("END C=") == 2 * 30
    assert list(one.cv_results_["mean_test_score"]) == list(two.cv_results_["mean_test_score"])
    assert pickle.loads(pickle.dumps(one)).score(X, VALUES) == two.score(X, VALUES)


def test_ctrl_c(request) -> None:
    # A shell starts background jobs with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    random = np.random.default_rng(0)
    rows, labels = random.normal(size=(20_000, 20)), random.integers(2, size=20_000)
    search = hw.GridSearchCV(hw.SVC(), {"C": [1e3, 1e4]})
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        search.fit(rows, labels)
    assert not hasattr(search, "cv_results_")


@pytest.mark.parametrize(
    ("estimator", "y", "scoring"),
    [
        (SVC, Y, None),
        (SVC, Y == 0, "roc_auc"),
        (SVC, Y, {"accuracy": "accuracy", "f1": "f1_macro"}),
        (hw.SVR(tol=1e-8), VALUES, None),
        (hw.SVR(tol=1e-8), VALUES, "neg_mean_absolute_error"),
    ],
)
def test_weights_count_in_the_scores_of_shared_fits(deferred, estimator, y, scoring):
    weights = np.random.default_rng(1).choice([0, 1, 30], len(y)).tolist()
    refit = "f1" if isinstance(scoring, dict) else True
    fit = {"sample_weight": weights}
    compare(estimator, {"C": [0.01, 1]}, X, y, fit, scoring=scoring, refit=refit)
    assert deferred == []


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "model",
    [
        hw.GridSearchCV(hw.SVC(), GRID),
        hw.GridSearchCV(hw.SVC(), GRID, error_score="raise"),
        hw.GridSearchCV(hw.SVC(), GRID, scoring=lambda model, X, y: model.score(X, y)),
        hw.GridSearchCV(make_pipeline(StandardScaler(), hw.SVC()), {"svc__C": [0.01, 1]}),
        hw.GridSearchCV(LogisticRegression(), {"C": [0.001, 1]}),
        hw.SVC(),
        hw.LinearSVR(warm_start=True),
        hw.OneClassSVM(),
        hw.DecisionTreeClassifier(),
        hw.RandomForestClassifier(3),
        hw.LandmarkFeatures(n_landmarks=5),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_failed_refit_changes_nothing(model):
    model = clone(model).fit(FRAME.drop(columns="g"), Y)
    before = dict(vars(model))
    bad = X[::2, :4].copy()
    bad[3, 1] = np.inf
    with pytest.raises(ValueError, match="inf"):
        model.fit(bad, Y[::2] % 2)
    assert vars(model).keys() == before.keys()
    assert all(vars(model)[name] is value for name, value in before.items())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("model", "change", "error"),
    [
        (hw.SVC(), {"max_iter": 1}, ConvergenceWarning),
        (hw.RandomForestClassifier(50), {"oob_score": lambda *_: 1 / 0}, ZeroDivisionError),
    ],
)
def test_a_refit_that_fails_at_its_end_changes_nothing(model, change, error):
    expected = model.fit(X, Y).predict(X)
    with pytest.raises(error):
        model.set_params(**change).fit(X[:, :3], Y % 2)
    np.testing.assert_array_equal(model.predict(X), expected)
