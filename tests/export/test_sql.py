"""Exported expressions, run by SQLite."""

import sqlite3

import numpy as np
import pandas as pd
import pytest
from awkward import NUMBER, assert_predicts, probes, staircase, table, trained

import hingewood


def select(model, rows, **options):
    if not isinstance(rows, pd.DataFrame):
        rows = pd.DataFrame(rows).add_prefix("x")
    database = sqlite3.connect(":memory:")
    rows.to_sql("rows", database, index=False)
    query = f"SELECT {model.export('sql', **options)} FROM rows ORDER BY rowid"
    found = [value for (value,) in database.execute(query)]
    database.close()
    return found


@pytest.mark.parametrize("gaps", [True, False])
@pytest.mark.parametrize("target", ["two", "classes", "value"])
@pytest.mark.parametrize("split", ["subset", "multiway"])
def test_a_tree_predicts_the_same(target, split, gaps):
    model = trained(target, "tree", gaps, ccp_alpha=0, categorical_split=split)
    rows = probes(model)
    assert_predicts(model, rows, select(model, rows), tolerance=0)


@pytest.mark.parametrize(
    ("target", "kind", "params"),
    [
        ("two", "linear", {}),
        ("two", "linear", {"probability": True, "scale": "range"}),
        ("classes", "linear", {}),
        ("classes", "linear", {"probability": True}),
        ("classes", "linear", {"penalty": "l1", "C": 0.02}),
        ("value", "linear", {}),
        ("classes", "svm", {"kernel": "linear"}),
        ("value", "svm", {"kernel": "linear"}),
    ],
)
def test_a_linear_model_predicts_the_same(target, kind, params):
    model = trained(target, kind, **params)
    rows = probes(model)
    assert_predicts(model, rows, select(model, rows))


def test_a_linear_boundary_finds_the_same_outliers():
    X = np.random.default_rng(0).normal(3, size=(200, 3))
    model = hingewood.OneClassSVM(kernel="linear").fit(X[:100])
    assert_predicts(model, X[100:], select(model, X[100:]))


@pytest.mark.parametrize("y", [[0, 0, 1, 1, 0, 0], [0, 0, 1, 1, 1, 1], [0, 0, 0, 0, 1, 1]])
def test_missing_values_take_the_route_that_was_learnt(y):
    X = np.array([[1], [2], [3], [4], [np.nan], [np.nan]])
    assert select(hingewood.DecisionTreeClassifier().fit(X, y), X) == [str(label) for label in y]


@pytest.mark.parametrize("target", ["two", "classes", "value"])
def test_a_row_that_the_model_would_refuse_is_null(target):
    model = trained(target, "linear", gaps=False, impute=False)
    rows = table(gaps=False)[:2].assign(**{NUMBER: [np.nan, 1]})
    assert [value is None for value in select(model, rows)] == [True, False]


def test_a_very_deep_tree_needs_no_nesting():
    model, X = staircase()
    assert model.export("sql").count("CASE") == 1
    assert_predicts(model, X[::7], select(model, X[::7]))


def test_a_tree_beyond_ten_levels_gets_a_warning():
    X = np.arange(2048.0).reshape(-1, 1)
    model = hingewood.DecisionTreeRegressor().fit(X, X[:, 0])
    with pytest.warns(UserWarning, match="11 levels of CASE"):
        assert select(model, X) == list(X[:, 0])


def test_numbers_are_read_back_exactly():
    values = np.random.default_rng(0).normal(size=20_000)
    X = np.arange(len(values), dtype=float).reshape(-1, 1)
    model = hingewood.DecisionTreeRegressor().fit(X, values)
    assert select(model, X) == list(values)


def test_a_sum_is_longer_than_sqlite_chains():
    X = np.random.default_rng(0).normal(size=(30, 1500))
    model = hingewood.LinearSVR().fit(X, X[:, 0])
    assert_predicts(model, X, select(model, X))


def test_numbers_as_categories_match_a_column_of_integers():
    frame = pd.DataFrame({"code": [1, 2, 3, 4] * 5, "y": ["a", "b", "a", "b"] * 5})
    for kind in ("tree", "linear"):
        model = hingewood.train(frame, "y", kind, categorical="code")
        assert select(model, frame) == list(frame["y"])


def test_one_tree_of_a_forest():
    model = trained("classes", "forest", n_estimators=20)
    rows = table(seed=1).drop(columns="y")
    chosen = model.estimators_[3].predict_proba(rows).argmax(axis=1)
    assert select(model, rows, tree=3) == list(model.classes_[chosen])


def test_a_date_column_may_hold_days():
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=20), "y": [0] * 9 + [1] * 11})
    model = hingewood.train(frame, "y", "tree")
    days = pd.DataFrame({"day": (frame["day"] - pd.Timestamp(0)).dt.days})
    assert_predicts(model, frame, select(model, days))


def test_a_bushy_tree_on_dates_fits_sqlites_parser():
    X = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=256)})
    model = hingewood.DecisionTreeRegressor().fit(X, range(256))
    assert select(model, X) == list(range(256))


@pytest.mark.parametrize(
    ("kind", "params", "reason"),
    [
        ("svm", {}, "not linear"),
        ("svm", {"kernel": "linear", "break_ties": True}, "break_ties"),
        ("svm", {"kernel": "linear", "probability": True}, "probability"),
    ],
)
def test_what_sql_cannot_hold_is_refused(kind, params, reason):
    with pytest.raises(hingewood.ParameterError, match=reason):
        trained("classes", kind, **params).export("sql")
