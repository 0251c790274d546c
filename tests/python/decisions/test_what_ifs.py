"""Counterfactuals against exhaustive search, and in the row's own types."""

import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.optimize import linprog

import hingewood as hw

VALUES = {"a": range(6), "b": range(-3, 5), "c": range(2), "colour": ["red", "green", "blue"]}
EVERY_ROW = pd.DataFrame(itertools.product(*VALUES.values()), columns=list(VALUES))


def small_table(seed, classes):
    random = np.random.default_rng(seed)
    frame = EVERY_ROW.sample(300, replace=True, random_state=seed).reset_index(drop=True)
    cells = pd.get_dummies(frame).to_numpy(float)
    scores = (cells - cells.mean(axis=0)) / cells.std(axis=0) @ random.normal(size=(6, classes))
    return frame.assign(y=(scores + random.normal(size=scores.shape)).argmax(axis=1))


def sizes(rows, start):
    """The count of changed columns, plus a tenth of Gower's distance."""
    differs = rows != start.iloc[0]
    distance = sum(abs(rows[name] - start[name].item()) / np.ptp(VALUES[name]) for name in "abc")
    return differs.sum(axis=1) + (distance + differs.colour) / 10


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("kind", "classes", "params"),
    [
        ("tree", 2, {"ccp_alpha": 0, "max_depth": 5}),
        ("tree", 4, {"ccp_alpha": 0, "categorical_split": "multiway"}),
        ("tree", 3, {"ccp_alpha": 0, "splitter": "random", "max_depth": 6, "costs": {0: 4}}),
        ("linear", 2, {}),
        ("linear", 2, {"threshold": 0.8, "positive": 0}),
        ("linear", 2, {"loss": "log", "threshold": 0.9}),
        ("linear", 4, {}),
        ("linear", 3, {"probability": True}),
        ("svm", 2, {"kernel": "linear"}),
    ],
)
def test_the_exact_methods_equal_exhaustive_search(kind, classes, params, seed):
    model = hw.train(small_table(seed, classes), "y", kind, **params)
    labels, random = model.predict(EVERY_ROW), np.random.default_rng(seed)
    for place in random.integers(len(EVERY_ROW), size=15):
        start = EVERY_ROW.iloc[[place]]
        fixed = [name for name in VALUES if random.random() < 0.2]
        to = random.choice([None, *(each for each in model.classes_ if each != labels[place])])
        wanted = labels != labels[place] if to is None else labels == to
        allowed = EVERY_ROW[wanted & (EVERY_ROW[fixed] == start[fixed].iloc[0]).all(axis=1)]
        found = model.counterfactual(start, to=to, fixed=fixed)
        assert (found is None) == allowed.empty
        if found is not None:
            assert found.attrs["exact"]
            assert len(found.merge(allowed)) == 1
            assert sizes(found, start).item() == pytest.approx(sizes(allowed, start).min())


@pytest.mark.parametrize("classes", [2, 4])
def test_a_linear_model_of_fractions_equals_a_linear_programme_on_each_set_of_columns(classes):
    random = np.random.default_rng(classes)
    X = random.integers(0, 11, size=(600, 6)) / 10
    y = ((X - 0.5) @ random.normal(size=(6, classes))).argmax(axis=1)
    model = hw.LinearSVC().fit(X, y)
    weights, intercepts = model.coef_, model.intercept_
    if classes == 2:
        weights, intercepts = np.r_[0 * weights, weights], np.r_[0, intercepts]

    def least(row, to, columns):
        lead = np.delete(weights[to] - weights, to, axis=0)
        needs = np.delete(intercepts - intercepts[to], to) - lead @ row
        bounds = [(0, room) for room in np.r_[1 - row[columns], row[columns]]]
        moves = np.c_[lead[:, columns], -lead[:, columns]]
        found = linprog(np.ones(2 * len(columns)), -moves, -needs, bounds=bounds)
        return (len(columns), found.fun) if found.success else (np.inf, 0)

    for row in X[:12]:
        to = (model.predict([row])[0] + 1) % classes
        subsets = (
            list(each) for size in range(1, 7) for each in itertools.combinations(range(6), size)
        )
        count, distance = min(least(row, to, columns) for columns in subsets)
        change = model.counterfactual(row, to=to)[0] - row
        assert (np.count_nonzero(change), abs(change).sum()) == (
            count,
            pytest.approx(distance, abs=1e-3),
        )


@pytest.mark.parametrize("kind", ["svm", "forest"])
def test_a_search_says_so_and_finds_as_few_columns_on_a_small_table(kind):
    model = hw.train(small_table(0, 3), "y", kind)
    labels = model.predict(EVERY_ROW)
    for place in range(0, len(EVERY_ROW), 17):
        start = EVERY_ROW.iloc[[place]]
        found = model.counterfactual(start)
        assert not found.attrs["exact"]
        assert "search" in found.attrs["method"]
        others = EVERY_ROW[labels != labels[place]]
        assert len(found.merge(others)) == 1
        assert int(sizes(found, start).item()) == int(sizes(others, start).min())
    with pytest.warns(UserWarning, match="one may exist"):
        assert model.counterfactual(start, fixed=list(VALUES)) is None


def typed_table():
    random = np.random.default_rng(0)
    days = pd.to_timedelta(random.integers(0, 400, 300), "D")
    return pd.DataFrame(
        {
            "count": random.integers(0, 50, 300),
            "share": random.random(300).astype(np.float32),
            "flag": random.random(300) < 0.5,
            "day": pd.Timestamp("2024-01-01") + days,
            "moment": pd.Timestamp("2024-01-01", tz="Europe/Oslo")
            + pd.to_timedelta(random.integers(10**7, size=300), "s"),
            "wait": pd.to_timedelta(random.integers(0, 9000, 300), "s"),
            "size": pd.Categorical.from_codes(
                random.integers(3, size=300), list("SML"), ordered=True
            ),
            "town": pd.Categorical(random.choice(["Oslo", "Bern"], 300)),
        },
        index=range(1000, 1300),
    )


@pytest.mark.parametrize("kind", ["tree", "linear", "forest"])
@pytest.mark.parametrize("name", typed_table().columns)
def test_the_answer_is_a_row_like_the_input(name, kind):
    frame = typed_table()
    model = hw.train(frame.assign(y=frame[name].rank(method="min") > 100), "y", kind)
    for place in range(4):
        row = frame.iloc[[place]].assign(note="kept")
        found = model.counterfactual(row)
        assert model.predict(found) != model.predict(row)
        pd.testing.assert_frame_equal(found.drop(columns=name), row.drop(columns=name))
        assert found[name].dtype == row[name].dtype or name == "share"
        assert name == "town" or found[name].between(frame[name].min(), frame[name].max()).item()


def test_other_kinds_of_row():
    frame = small_table(0, 2)
    model = hw.train(frame, "y", "tree")
    expected = model.counterfactual(frame.iloc[[0]]).iloc[0].tolist()
    assert model.counterfactual(frame.iloc[0]).iloc[0].tolist() == expected
    assert list(model.counterfactual(pl.from_pandas(frame.iloc[[0]])).row(0)) == expected
    assert model.counterfactual(frame.iloc[0, :4].tolist()).tolist() == [expected[:4]]


@pytest.mark.parametrize("kind", ["tree", "linear", "svm", "forest"])
@pytest.mark.parametrize("start", [np.nan, -500])
def test_a_cell_that_is_missing_or_far_out_gets_a_value_in_the_range(kind, start):
    frame = pd.DataFrame({"x": np.arange(100) / 4, "y": np.arange(100) > 70})
    model, row = hw.train(frame, "y", kind), pd.DataFrame({"x": [start]})
    found = model.counterfactual(row)
    assert 0 <= found.x.item() < 25
    assert model.predict(found) != model.predict(row)


def test_an_outlier_is_brought_back():
    X = np.random.default_rng(0).normal(size=(300, 2))
    for model in [hw.OneClassSVM(nu=0.05), hw.IsolationForest(random_state=0)]:
        found = model.fit(X).counterfactual([0.1, 9], to=1)
        assert (found[0, 0], model.predict(found)[0]) == (0.1, 1)


def test_what_cannot_be_asked_is_refused():
    frame = small_table(0, 2)
    model, row = hw.train(frame, "y", "tree"), frame.iloc[[0]]
    for call, reason in [
        (lambda: model.counterfactual(row, to=7), "one of the classes, '0', '1'"),
        (lambda: model.counterfactual(row, to=model.predict(row)[0]), "already"),
        (lambda: model.counterfactual(row, fixed="color"), "colour"),
        (lambda: model.counterfactual(frame), "one row, and there are 300"),
        (lambda: hw.train(frame, "b", task="regress").counterfactual(row), "predicts numbers"),
    ]:
        with pytest.raises(hw.Error, match=reason):
            call()
