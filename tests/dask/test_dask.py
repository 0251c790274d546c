"""Fits on a cluster against the same fits on one machine. One file, so that one cluster serves."""

import os
import pickle

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline

import hingewood as hw
import hingewood.dask as hd
from hingewood.dask._cluster import Cluster

ROWS = 360
# With an empty partition, and one of a single row.
CUTS = (130, 0, 1, 229)


@pytest.fixture(scope="module", autouse=True)
def client():
    # Each process would sample its own stacks a hundred times a second.
    dask.config.set({"distributed.worker.profile.enabled": False})
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        memory_limit="2GB",
    )
    with cluster, Client(cluster) as connected:
        yield connected


def problem(classes):
    """Sorted by the target, so that each partition lacks classes. No classes means a regression."""
    random = np.random.default_rng(classes)
    X = random.normal(size=(ROWS, 5)) * [1, 2, 1, 3, 1] + [0, 1, 2, 0, -1]
    value = X[:, 0] + np.sin(X[:, 1]) + 0.5 * random.normal(size=ROWS)
    order = np.argsort(value)
    return X[order], np.arange(ROWS) * classes // ROWS if classes else value[order]


def weights():
    drawn = np.random.default_rng(7).uniform(0, 2, ROWS)
    drawn[125:135] = 0  # The partition of one row weighs nothing.
    return drawn


def cut(array, cuts=CUTS):
    return da.from_array(array, chunks=(cuts, *array.shape[1:]), asarray=False)


def table():
    """The first partition has no colour, size or date at all, and only the last has "teal"."""
    random = np.random.default_rng(3)
    X, y = problem(3)
    frame = pd.DataFrame(X[:, :3], columns=["a", "b", "size"])
    frame["colour"] = random.choice(["red", "green", "blue"], ROWS)
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 99, ROWS), "D")
    frame.loc[330:, "colour"] = "teal"
    frame.loc[:119, ["colour", "size", "day"]] = None
    frame.loc[::17, "b"] = np.nan
    frame["kind"] = np.array(["low", "middle", "high"])[y]
    return frame


def partitioned(frame):
    parts = [frame[:120], frame[:0], frame[120:250], frame[250:]]
    return dd.from_delayed([dask.delayed(part) for part in parts], meta=frame[:0])


def assert_same_optimum(fitted, local, X):
    assert fitted.converged_
    assert fitted.objective_ == pytest.approx(local.objective_, rel=1e-4)
    method = "decision_function" if hasattr(local, "classes_") else "predict"
    assert_allclose(getattr(fitted, method)(X), getattr(local, method)(X), atol=0.05)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(
    ("estimator", "classes"),
    [(hw.SVC(), 2), (hw.SVC(scale="range", class_weight="balanced"), 4), (hw.SVR(), 0)],
    ids=str,
)
def test_cells_are_those_of_one_machine(estimator, classes, layout):
    X, y = problem(classes)
    estimator = clone(estimator).set_params(cell_size=30, tol=1e-6, random_state=1)
    local = clone(estimator).fit(layout(X), y, weights())
    fitted = hd.fit(estimator, cut(layout(X)), cut(y), cut(weights()))
    assert fitted.n_cells_ == local.n_cells_ > 4
    assert_same_optimum(fitted, local, X)


LANDMARKS = {"n_landmarks": 24, "tol": 1e-5}


@pytest.mark.parametrize(
    ("estimator", "classes"),
    [
        (hw.LinearSVC(loss="hinge"), 2),
        (hw.LinearSVC(class_weight="balanced", scale="standard"), 3),
        (hw.LinearSVC(loss="log", class_weight={0: 3}, scale="range"), 3),
        (hw.LinearSVC(penalized_intercept=True, intercept_scaling=2), 2),
        (hw.LinearSVR(epsilon=0.2), 0),
        (hw.LinearSVR(loss="squared_epsilon_insensitive", fit_intercept=False), 0),
        (hw.SVC(**LANDMARKS), 2),
        (hw.SVC(**LANDMARKS, scale="standard", class_weight="balanced"), 3),
        (hw.SVR(**LANDMARKS, landmark_method="sample"), 0),
    ],
    ids=str,
)
def test_svms_reach_the_optimum_of_one_machine(estimator, classes):
    X, y = problem(classes)
    local = clone(estimator).fit(X, y, weights())
    fitted = hd.fit(clone(estimator), cut(X), cut(y), cut(weights()))
    assert_same_optimum(fitted, local, X)
    assert fitted.dask_mode_ == "partitioned"
    if hasattr(local, "predict_proba"):
        assert_allclose(fitted.predict_proba(X), local.predict_proba(X), atol=0.01)
    if hasattr(local, "n_landmarks"):
        assert fitted._gamma == pytest.approx(local._gamma, rel=1e-12)
        assert_allclose(fitted.landmarks_, local.landmarks_, atol=1e-9)
    else:
        assert_allclose(
            fitted.explain(X[:3]).base_values, local.explain(X[:3]).base_values, atol=0.05
        )


@pytest.mark.parametrize("scale", ["standard", "none"])
@pytest.mark.parametrize(
    "estimator", [hw.LinearSVC(tol=1e-6), hw.SVC(gamma=0.3, **LANDMARKS)], ids=str
)
def test_a_column_of_many_categories(estimator, scale):
    X, y = problem(3)
    frame = pd.DataFrame({"year": X[:, 0] + 2000, "shop": [f"s{row % 60}" for row in range(ROWS)]})
    estimator = clone(estimator).set_params(scale=scale)
    parts = partitioned(frame.assign(y=y))
    fitted = hd.fit(clone(estimator), parts[["year", "shop"]], parts["y"])
    assert_same_optimum(fitted, estimator.fit(frame, y), frame)


@pytest.mark.parametrize(
    ("estimator", "width"),
    [(hw.LinearSVC(scale="auto", C=0.1), 2500), (hw.SVC(**LANDMARKS), 30)],
    ids=["wide", "landmarks"],
)
def test_sparse_chunks(estimator, width):
    X = 5 * sparse.random(ROWS, width, density=10 / width, format="csr", random_state=1)
    y = problem(2)[1]
    assert_same_optimum(hd.fit(clone(estimator), cut(X), cut(y)), clone(estimator).fit(X, y), X)


@pytest.mark.parametrize(
    "estimator", [hw.LinearSVR(C="auto"), hw.SVR(C="auto", epsilon="auto", n_landmarks=30)], ids=str
)
def test_a_wild_target_in_small_units(estimator):
    X = np.random.default_rng(0).normal(size=(8000, 2))
    y = (X[:, 0] + X[:, 1]) / 1000
    wild = np.where(np.arange(8000) == 7, 1e9, y)
    fitted = hd.fit(clone(estimator), da.from_array(X, (4000, 2)), da.from_array(wild, 4000))
    assert fitted.converged_
    assert fitted.score(X, y) == pytest.approx(estimator.fit(X, y).score(X, y), abs=0.005)
    assert_allclose(fitted.predict(X), estimator.fit(X, wild).predict(X), atol=2e-4)


def test_more_partitions_than_one_merge_takes_with_columns_in_chunks():
    X, y = problem(2)
    estimator = hw.LinearSVC(scale="standard")
    fitted = hd.fit(clone(estimator), da.from_array(X, (36, 2)), da.from_array(y, 100))
    assert_same_optimum(fitted, estimator.fit(X, y), X)


def test_a_frame_with_text_and_missing_values_gives_an_ordinary_estimator(tmp_path):
    frame = table()
    X, y = frame.drop(columns="kind"), frame["kind"]
    estimator = hw.SVC(**LANDMARKS, scale="standard", impute=True)
    lazy = partitioned(frame)
    fitted = hd.fit(clone(estimator), lazy.drop(columns="kind"), lazy["kind"])
    assert_same_optimum(fitted, estimator.fit(X, y), X)
    assert fitted._model.features() == estimator._model.features()
    assert_array_equal(fitted.classes_, ["high", "low", "middle"])
    assert_array_equal(fitted.feature_names_in_, X.columns)
    fitted.save(tmp_path / "model.hw")
    for copy in (hw.load(tmp_path / "model.hw"), pickle.loads(pickle.dumps(fitted))):
        assert_array_equal(copy.decision_function(X), fitted.decision_function(X))
    assert not hasattr(fitted.fit(X, y), "dask_mode_")


@pytest.mark.parametrize("form", ["parquet", "csv"])
def test_partitioned_files(form, tmp_path):
    frame = table().drop(columns="day").assign(weight=weights())
    for index, first in enumerate(range(0, ROWS, 120)):
        getattr(frame[first : first + 120], f"to_{form}")(tmp_path / f"{index}.{form}", index=False)
    if form == "csv":
        lazy = dd.read_csv(tmp_path / "*.csv", dtype={"colour": "string"})
    else:
        lazy = dd.read_parquet(tmp_path)
    X = frame.drop(columns=["kind", "weight"])
    estimator = hw.LinearSVC(scale="auto", impute=True)
    fitted = hd.fit(clone(estimator), lazy, "kind", "weight")
    assert_same_optimum(fitted, estimator.fit(X, frame["kind"], frame["weight"]), X)
    assert_array_equal(hd.predict(fitted, lazy).compute(), fitted.predict(X))


@pytest.mark.parametrize("labels", [["no", "yes"], [False, True], [3, 7]], ids=str)
def test_predictions_are_written_to_parquet(labels, tmp_path):
    X, y = problem(2)
    frame = pd.DataFrame(X).add_prefix("x").assign(tipped=np.array(labels)[y])
    frame.loc[:130, "x2"] = 0
    dd.from_pandas(frame, npartitions=3).to_parquet(tmp_path / "trips")
    trips = dd.read_parquet(tmp_path / "trips")
    svm = hd.fit(hw.SVC(n_landmarks=20, scale="auto", impute=True), trips, "tipped")
    # The first partition is left empty.
    hd.predict(svm, trips[trips["x2"] > 0]).to_frame().to_parquet(tmp_path / "predictions")
    written = pd.read_parquet(tmp_path / "predictions")["prediction"]
    assert written.tolist() == svm.predict(frame[frame["x2"] > 0]).tolist()


@pytest.mark.parametrize("mode", ["whole", "partitioned"])
def test_ordered_categories_and_numbered_columns_keep_their_meaning(mode):
    levels = pd.CategoricalDtype(["low", "mid", "high", "top"], ordered=True)
    X = pd.DataFrame({0: pd.Series(["low", "low", "mid", "high"] * 30, dtype=levels), 1: 0.0})
    lazy = dd.from_pandas(X.assign(y=X[0] > "low"), npartitions=2)
    forest = hd.fit(
        hw.RandomForestClassifier(4, random_state=0), lazy[[0, 1]], lazy["y"], mode=mode
    )
    assert forest.predict(pd.DataFrame({1: 0.0, 0: ["top", "low"]})).tolist() == [True, False]


def test_a_warm_start_saves_steps_and_a_short_fit_warns(capsys):
    X, y = problem(2)
    estimator = hw.LinearSVC(warm_start=True).fit(X, y)
    warm = hd.fit(estimator, cut(X), cut(y))
    assert warm.n_iter_ < hd.fit(hw.LinearSVC(), cut(X), cut(y)).n_iter_
    with pytest.warns(ConvergenceWarning):
        hd.fit(hw.LinearSVC(loss="hinge", max_iter=1, verbose=1), cut(X), cut(y))
    assert "Fitting LinearSVC 100%" in capsys.readouterr().err


def test_a_forest_on_the_whole_is_that_of_one_machine():
    frame = table()
    frame["grade"] = pd.Categorical(np.arange(ROWS) // 100)
    forest = hw.RandomForestClassifier(
        25, random_state=1, oob_score=balanced_accuracy_score, class_weight="balanced"
    )
    lazy = partitioned(frame.assign(weight=weights()))
    lazy["grade"] = lazy["grade"].astype(int).astype("category")  # Each with its own categories.
    fitted = hd.fit(clone(forest), lazy, "kind", "weight")
    forest.fit(frame.drop(columns="kind"), frame["kind"], weights())
    assert fitted.dask_mode_ == "whole"
    assert pickle.dumps(fitted._model) == pickle.dumps(forest._model)
    assert fitted.oob_score_ == forest.oob_score_
    assert_array_equal(fitted.oob_decision_function_, forest.oob_decision_function_)
    with pytest.raises(AttributeError, match="oob_importances_ needs the training rows in memory"):
        _ = fitted.oob_importances_


def test_a_forest_of_regressors_on_the_whole_is_that_of_one_machine():
    X, y = problem(0)
    X[:, 4] = X[:, 4].round()
    forest = hw.RandomForestRegressor(25, random_state=2, oob_score=True, categorical_features=[4])
    fitted = hd.fit(clone(forest), cut(X), cut(y), mode="whole")
    assert pickle.dumps(fitted._model) == pickle.dumps(forest.fit(X, y)._model)
    assert_array_equal(fitted.oob_prediction_, forest.oob_prediction_)


def test_a_forest_too_large_for_a_worker_grows_on_shuffled_partitions(monkeypatch, tmp_path):
    frame = table()
    frame.loc[0, "kind"] = "rare"
    X, y = frame.drop(columns="kind"), frame["kind"]
    forest = hw.RandomForestClassifier(20, random_state=1, bootstrap=False)
    forced = hd.fit(clone(forest), partitioned(frame), "kind", mode="partitioned")
    monkeypatch.setattr(Cluster, "workers", lambda _: {"small": {"memory_limit": 10_000}})
    fitted = hd.fit(clone(forest), partitioned(frame), "kind")
    assert fitted.dask_mode_ == forced.dask_mode_ == "partitioned"
    assert pickle.dumps(fitted._model) == pickle.dumps(forced._model)
    assert fitted._model.features() == forest.fit(X, y)._model.features()
    assert_array_equal(fitted.classes_, forest.classes_)
    # Each tree has a third of the rows, and of each large class, though the partitions are sorted.
    assert {tree.tree_.n_node_samples[0] for tree in fitted} == {ROWS // 3}
    shares = np.array([tree.tree_.value[0, 0] for tree in fitted])
    # Only the 10 rows of "high" in the second partition fall freely: 36 to 47 of 120 in all.
    assert_allclose(shares[:, :3], 1 / 3, atol=7.5 / 120)
    assert 0 < np.count_nonzero(shares[:, 3]) < len(fitted)
    assert fitted.score(X, y) > 0.8
    fitted.save(tmp_path / "forest.hw")
    assert_array_equal(hw.load(tmp_path / "forest.hw").predict_proba(X), fitted.predict_proba(X))


@pytest.mark.parametrize("mode", ["whole", "partitioned"])
def test_a_search_scores_as_on_one_machine(mode):
    X, y = problem(2)
    search = hw.GridSearchCV(
        hw.LinearSVC(tol=1e-7),
        {"C": [1e-4, 1]},
        scoring=["accuracy", "roc_auc"],
        refit="accuracy",
        cv=2,
        return_train_score=True,
    )
    fitted = hd.fit(clone(search), cut(X), cut(y), cut(weights()), mode=mode)
    search.fit(X, y, sample_weight=weights())
    assert fitted.dask_mode_ == mode
    assert fitted.cv_results_.keys() == search.cv_results_.keys()
    for key in search.cv_results_:
        if key.startswith("split"):
            assert_allclose(fitted.cv_results_[key], search.cv_results_[key], atol=1e-3)
    assert fitted.best_params_ == search.best_params_
    assert_same_optimum(fitted.best_estimator_, search.best_estimator_, X)
    assert_array_equal(hd.predict(fitted, cut(X)).compute(), fitted.predict(X))


def test_a_search_uses_every_worker():
    X, y = problem(0)
    search = hw.GridSearchCV(
        hw.RandomForestRegressor(3),
        {"max_depth": [1, 2]},
        scoring=lambda *_: os.getpid(),
        cv=2,
        refit=False,
    )
    results = hd.fit(search, cut(X), cut(y)).cv_results_
    assert len({*results["split0_test_score"], *results["split1_test_score"]}) == 2


def test_a_failed_fit_on_partitions_gets_the_error_score():
    X, y = problem(0)
    search = hw.GridSearchCV(
        hw.RandomForestRegressor(4, random_state=0),
        {"monotonic_cst": [None, [1]]},
        cv=KFold(2, shuffle=True, random_state=0),
        error_score=-1,
        refit=False,
    )
    with pytest.warns(FitFailedWarning, match="monotonic_cst"):
        scores = hd.fit(search, cut(X), cut(y), mode="partitioned").cv_results_["mean_test_score"]
    assert scores[0] > 0.3
    assert scores[1] == -1


@pytest.mark.parametrize(
    ("estimator", "classes", "method"),
    [
        (hw.SVC(decision_function_shape="ovo"), 4, "decision_function"),
        (hw.LinearSVC(), 2, "decision_function"),
        (hw.LinearSVC(loss="log"), 3, "predict_log_proba"),
        (hw.LinearSVR(), 0, "predict"),
        (hw.OneClassSVM(), 0, "predict"),
        (hw.OneClassSVM(), 0, "score_samples"),
        (hw.RandomForestClassifier(3), 3, "predict_proba"),
        (hw.RandomForestClassifier(3), 3, "apply"),
    ],
    ids=str,
)
def test_predictions_by_partition(estimator, classes, method):
    X, y = problem(classes)
    expected = getattr(estimator.fit(X, y), method)(X)
    lazy = getattr(hd, method)(estimator, cut(X))
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    assert_allclose(lazy.compute(), expected, rtol=1e-12)
    frame = pd.DataFrame(X, index=np.arange(ROWS) + 9)
    computed = getattr(hd, method)(estimator, partitioned(frame)).compute()
    assert_allclose(computed, expected, rtol=1e-12)
    assert_array_equal(computed.index, frame.index)


def unreadable():
    return da.from_delayed(dask.delayed(int)("unreadable"), (ROWS, 5), float)


def test_predict_is_lazy_and_keeps_the_model_that_it_was_given():
    X, y = problem(2)
    estimator = hw.LinearSVC().fit(X, y)
    expected, lazy = estimator.predict(X), hd.predict(estimator, cut(X))
    broken = hd.predict(estimator.fit(X, 1 - y), unreadable())
    assert_array_equal(lazy.compute(), expected)
    with pytest.raises(ValueError, match="unreadable"):
        broken.compute()


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        (hw.SVC(), "exact kernel fit.*n_landmarks"),
        (hw.NuSVR(), "exact kernel fit.*n_landmarks"),
        (hw.GridSearchCV(hw.SVR(), {"C": [1]}), "exact kernel fit.*n_landmarks"),
        (hw.SVC(kernel="sigmoid", n_landmarks=5), "sigmoid"),
        (hw.SVC(probability=True, n_landmarks=5), "probability"),
        (hw.LinearSVC(probability=True), "probability.*log"),
        (hw.LinearSVC(penalty="l1"), "penalty l1"),
        (hw.LinearSVC(C=np.inf), "C=inf"),
        (hw.OneClassSVM(), "outlier detection"),
        (hw.IsolationForest(), "outlier detection"),
        (hw.LinearSVC(multi_class="crammer_singer"), "crammer_singer"),
        (hw.DecisionTreeClassifier(), "single tree"),
        (hw.RandomForestClassifier(warm_start=True), "warm_start"),
        (make_pipeline(hw.LinearSVC()), "Pipeline"),
    ],
    ids=str,
)
def test_refusals_come_before_any_reading(estimator, words):
    with pytest.raises(hw.ParameterError, match=words):
        hd.fit(estimator, unreadable(), unreadable()[:, 0])


def test_bad_input_is_named_and_keeps_the_earlier_model():
    X, y = problem(2)
    estimator = hw.LinearSVC().fit(X, y)
    model = estimator._model
    holed = X.copy()
    holed[133, 1] = np.nan
    frame = partitioned(pd.DataFrame(X))
    mixed = pd.DataFrame({"a": np.array([1] * 120 + ["x"] * 240, object), "y": y})
    with dask.config.set({"dataframe.convert-string": False}):
        mixed = partitioned(mixed)
    for words, *data in [
        ("partition 3: row 2, column 1: the value is missing", cut(holed), cut(y)),
        ("only one class", cut(X), cut(0 * y)),
        ("every weight is zero", cut(X), cut(y), cut(0.0 * y)),
        ("no rows", cut(X)[:0], cut(y)[:0]),
        ("not a Dask frame", X, y),
        ("y is a ndarray", cut(X), y),
        ("not a column of X", frame, "absent"),
        ("y has 1 partitions and X has 4", frame, da.from_array(y)),
        ("rows of X and", frame, cut(y)),
        ("another index", frame, partitioned(pd.DataFrame({"y": y}, np.arange(ROWS) + 1))["y"]),
        ("holds text in one partition", mixed, "y"),
    ]:
        with pytest.raises(hw.Error, match=words):
            hd.fit(estimator, *data)
    for refused, mode, words in [
        (estimator, "whole", "mode='whole'"),
        (estimator, "all", "mode is 'all'"),
        (hw.RandomForestClassifier(oob_score=True), "partitioned", "oob_score"),
    ]:
        with pytest.raises(hw.ParameterError, match=words):
            hd.fit(refused, cut(X), cut(y), mode=mode)
    assert estimator._model is model


def test_ordinary_methods_do_not_gather_a_collection():
    X, y = problem(2)
    lazy, frame = unreadable(), partitioned(table())
    for call in [
        lambda: hw.SVC().fit(lazy, y),
        lambda: hw.SVR().fit(X, lazy[:, 0]),
        lambda: hw.LinearSVC().fit(X, y, lazy[:, 0]),
        lambda: hw.RandomForestClassifier().fit(frame, frame["kind"]),
        lambda: hw.GridSearchCV(hw.SVC(), {"C": [1]}).fit(lazy, y),
        lambda: hw.LinearSVC().fit(X, y).predict(lazy),
        lambda: hw.train(frame, target="kind"),
    ]:
        with pytest.raises(hw.Error, match=r"hingewood\.dask\.fit"):
            call()


@pytest.mark.parametrize(
    ("params", "step", "turn"),
    [({"n_landmarks": 24}, "reduce", 6), ({"cell_size": 30}, "map", 10)],
    ids=["in the fourth round", "while rows move to their cells"],
)
def test_a_killed_worker_changes_no_bit(client, monkeypatch, params, step, turn):
    """Last, since the cluster is a worker short for a moment afterwards."""
    client.wait_for_workers(2)
    X, y = problem(3)
    data = cut(X, (90,) * 4), cut(y, (90,) * 4)
    estimator = hw.SVC(scale="standard", random_state=0, **params)
    calm = hd.fit(clone(estimator), *data)
    usual, victims = getattr(Cluster, step), []

    def kill_at_the_turn(*arguments, **shared):
        victims.append(None)
        if len(victims) == turn:
            held = client.has_what()
            victims[-1] = max(held, key=lambda address: len(held[address]))
            nannies = client.cluster.workers.values()
            next(
                each for each in nannies if each.worker_address == victims[-1]
            ).process.process.kill()
        return usual(*arguments, **shared)

    monkeypatch.setattr(Cluster, step, kill_at_the_turn)
    shaken = hd.fit(clone(estimator), *data)
    assert victims[turn - 1] not in client.nthreads()
    assert pickle.dumps(shaken._model) == pickle.dumps(calm._model)
