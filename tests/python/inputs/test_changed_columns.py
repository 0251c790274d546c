"""Columns that moved or emptied since training."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import hingewood

pytestmark = pytest.mark.filterwarnings("error")

X = np.random.default_rng(0).normal(size=(80, 3))
y = X[:, 0] > 0
KINDS = [hingewood.SVC, hingewood.LinearSVC, hingewood.RandomForestClassifier]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("labels", [[0, 1, 2], [2, 0, 1], [1.5, 7, 9], [(0, 1), (0, 2), (1, 1)]])
def test_columns_without_names_are_found_by_their_labels(kind, labels):
    frame = pd.DataFrame(X, columns=labels)
    model = kind().fit(frame, y)
    expected = model.predict(X)
    for each in (model, pickle.loads(pickle.dumps(model))):
        assert_array_equal(each.predict(frame.iloc[:, ::-1]), expected)


def test_numbered_columns_may_hold_text_and_come_with_others():
    frame = pd.DataFrame({0: X[:, 1], 1: np.where(y, "a", "b"), 2: "c", 3: y})
    model = hingewood.DecisionTreeClassifier().fit(frame[[0, 1, 2]], y)
    assert_array_equal(model.predict(frame[[3, 0, 2, 1]]), y)


def test_labels_that_do_not_tell_are_positions_or_refused():
    model = hingewood.DecisionTreeClassifier().fit(pd.DataFrame(X, columns=[1, 2, 3]), y)
    assert_array_equal(model.predict(pd.DataFrame(X)), y)
    with pytest.raises(hingewood.Error, match="lacks the column 3 of training"):
        model.predict(pd.DataFrame(X, columns=[2, 1, 7]))
    assert_array_equal(model.fit(X, y).predict(pd.DataFrame(X, columns=[3, 2, 1])), y)


def test_a_model_file_refuses_numbered_columns_out_of_order(tmp_path):
    hingewood.DecisionTreeClassifier().fit(pd.DataFrame(X), y).save(tmp_path / "model.hw")
    model = hingewood.load(tmp_path / "model.hw")
    assert_array_equal(model.predict(pd.DataFrame(X)), y)
    with pytest.raises(hingewood.Error, match="out of order"):
        model.predict(pd.DataFrame(X)[[2, 1, 0]])


@pytest.mark.parametrize("kind", ["svm", "linear", "tree", "forest"])
def test_a_column_that_has_emptied_is_named(kind, tmp_path):
    frame = pd.DataFrame({"age": X[:, 0], "town": np.where(X[:, 1] > 0, "a", "b"), "y": y})
    frame["rare"] = np.where(X[:, 2] > 1, X[:, 2], np.nan)
    hingewood.train(frame, "y", kind).save(tmp_path / "model.hw")
    model = hingewood.load(tmp_path / "model.hw")
    for name in ("age", "town"):
        frame.assign(**{name: None}).to_csv(tmp_path / "rows.csv", index=False)
        for rows in (frame.assign(**{name: None}), tmp_path / "rows.csv"):
            with pytest.warns(UserWarning, match=f"column '{name}' has no value in any of the 80"):
                model.predict(rows)
    # Neither a column that was mostly empty, nor one row, nor one with a value left.
    model.predict(frame.assign(rare=None))
    model.predict(frame.assign(age=None)[:1])
    model.predict(frame.assign(age=[None] * 79 + [1.0]))


@pytest.mark.parametrize("rows", [3, 80])
def test_an_arrays_empty_columns_are_numbered(rows):
    model = hingewood.DecisionTreeClassifier().fit(X, y)
    with pytest.warns(UserWarning, match="columns 0, 2 have no value"):
        model.predict(X[:rows] * [np.nan, 1, np.nan])
