"""Forests and probabilities as SQL, run by SQLite and DuckDB."""

import contextlib
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest
from awkward import LABELS, assert_predicts, probes, quietly, table, trained
from runners import duckdb_frame, sqlite_frame

import hingewood


def probabilities(model, frame):
    query = f"SELECT {model.export('sql', proba=True)} FROM t"
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database, index=False)
        yield pd.read_sql(query, database)
    with duckdb.connect() as database:
        database.register("t", frame)
        yield database.execute(query).df()


@pytest.mark.parametrize("run", [sqlite_frame, duckdb_frame])
@pytest.mark.parametrize(
    ("target", "params"),
    [
        ("two", {}),
        ("two", {"max_depth": 3}),
        ("two", {"max_depth": 3, "voting": "hard"}),
        ("two", {"threshold": 0.25}),
        ("classes", {"max_depth": 4}),
        ("classes", {"max_depth": 4, "costs": {LABELS[0]: 5}}),
        ("value", {"max_depth": 5}),
    ],
)
def test_a_forest_gives_the_same_bits(target, params, run):
    model = trained(target, "forest", n_estimators=4, oob_score=False, **params)
    rows = probes(model)
    assert_predicts(model, rows, run(model, rows), tolerance=0)


@pytest.mark.parametrize("run", [sqlite_frame, duckdb_frame])
def test_an_isolation_forest_gives_its_verdicts(run):
    frame = table().drop(columns="y")
    model = hingewood.train(frame, None, "forest", task="outliers", n_estimators=5)
    assert run(model, frame) == np.where(model.predict(frame) > 0, "inlier", "outlier").tolist()


@pytest.mark.parametrize("target", ["two", "classes"])
@pytest.mark.parametrize(
    ("kind", "params"),
    [
        ("tree", {}),
        ("forest", {"n_estimators": 3, "max_depth": 4, "oob_score": False}),
        ("linear", {"loss": "log"}),
        ("linear", {"probability": True}),
    ],
)
def test_probabilities_are_named_columns(target, kind, params):
    model = trained(target, kind, **params)
    rows = probes(model)
    for found in probabilities(model, rows):
        assert list(found) == [f"probability_{label}" for label in model.classes_]
        np.testing.assert_allclose(found, quietly(model.predict_proba, rows), atol=1e-9)


@pytest.mark.filterwarnings("ignore:the SQL takes")
@pytest.mark.parametrize("run", [sqlite_frame, duckdb_frame])
def test_more_trees_than_an_expression_can_be_deep(run):
    frame = table("value", gaps=False)
    model = hingewood.train(frame, "y", "forest", n_estimators=1100, max_depth=1)
    assert_predicts(model, frame, run(model, frame))


@pytest.mark.filterwarnings("ignore:the SQL takes")
@pytest.mark.parametrize(
    ("count", "column"),
    [(4096, np.arange(4096)), (256, pd.date_range("2024", periods=256))],
    ids=["numbers", "dates"],
)
def test_deep_trees_stay_within_the_parser_of_sqlite(count, column):
    frame = pd.DataFrame({"x": column})
    model = hingewood.RandomForestRegressor(2, bootstrap=False).fit(frame, range(count))
    assert sqlite_frame(model, frame) == list(range(count))


def test_a_long_query_gets_a_warning_and_one_past_the_limit_is_refused():
    frame = table("value", rows=2000)
    with pytest.warns(UserWarning, match=r"takes \d\.\d MB"):
        hingewood.train(frame, "y", "forest", n_estimators=10, oob_score=False).export("sql")
    with pytest.raises(hingewood.ParameterError, match=r"limit of 10 MB.*DuckDB.*max_leaf_nodes"):
        hingewood.train(frame, "y", "forest").export("sql")


def test_proba_needs_probabilities_and_sql():
    with pytest.raises(hingewood.ParameterError, match="no probabilities"):
        trained("two", "linear").export("sql", proba=True)
    with pytest.raises(hingewood.ParameterError, match="sql alone"):
        trained("two", "tree").export("c", proba=True)
