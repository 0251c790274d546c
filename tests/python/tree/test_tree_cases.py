"""Cases with known answers, each for trees and forests, both tasks, and dense and sparse rows."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse, stats
from sklearn.base import is_classifier
from sklearn.metrics import mutual_info_score

import hingewood
from hingewood import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)

TREES = [DecisionTreeClassifier, DecisionTreeRegressor]
FORESTS = [RandomForestClassifier, RandomForestRegressor]
every_kind = pytest.mark.parametrize("kind", TREES + FORESTS)
every_forest = pytest.mark.parametrize("kind", FORESTS)
every_layout = pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])


def column(values):
    return np.array(values, dtype=float)[:, None]


def exact(kind, **params):
    """A tree, or a forest whose trees all see every row."""
    return kind(2, bootstrap=False, **params) if kind in FORESTS else kind(**params)


def first_tree(model):
    return model.estimators_[0] if type(model) in FORESTS else model


def conditions(model):
    lines = first_tree(model).rules().split("\n\n")[0].splitlines()
    return [re.split(r" ->| \(", line)[0] for line in lines]


def awards():
    groups = [("rap", "yes", 5), ("pop", "yes", 6), ("rap", "no", 3), ("pop", "no", 2)]
    rows = [(genre, award, row < wins) for genre, award, wins in groups for row in range(10)]
    return pd.DataFrame(rows, columns=["genre", "award", "win"])


def test_entropy_of_coins():
    assert hingewood.entropy(["heads", "tails"]) == 1
    assert hingewood.entropy([1] * 7 + [0] * 3) == pytest.approx(0.881291, abs=1e-6)
    assert hingewood.entropy([3.5, 3.5, np.nan, None]) == 0


def test_awards():
    data = awards()
    assert hingewood.entropy(data.win) == pytest.approx(0.970951, abs=1e-6)
    for name, left, gain in [("genre", 0.970951, 0), ("award", 0.902026, 0.068924)]:
        assert hingewood.conditional_entropy(data[name], data.win) == pytest.approx(left, abs=1e-6)
        assert hingewood.information_gain(data[name], data.win) == pytest.approx(gain, abs=1e-6)
    X = data[["genre", "award"]]
    tree = DecisionTreeClassifier(criterion="entropy").fit(X, data.win)
    assert_array_equal(tree.tree_.feature, [1, 0, -2, -2, 0, -2, -2])
    assert not tree.predict(X[20:21])[0]
    assert tree.predict_proba(X[20:21])[0] == pytest.approx([0.7, 0.3])
    assert "|   genre is rap -> False (10 rows; False: 0.7, True: 0.3)" in tree.rules()


def test_information_agrees_with_scipy_and_scikit_learn():
    random = np.random.default_rng(0)
    x = random.integers(7, size=300)
    y = (x + random.integers(3, size=300)) % 5
    assert hingewood.entropy(y) == pytest.approx(stats.entropy(np.bincount(y), base=2))
    gain = mutual_info_score(x, y) / np.log(2)
    assert hingewood.information_gain(x + 2**60, y) == pytest.approx(gain)
    assert hingewood.information_gain(np.where(x == 3, np.nan, x), y) == pytest.approx(gain)
    with pytest.raises(hingewood.Error, match="299 values for 300 targets"):
        hingewood.information_gain(x[1:], y)
    with pytest.raises(hingewood.Error, match="has no value"):
        hingewood.entropy([])


@every_kind
@every_layout
@pytest.mark.parametrize(
    ("values", "threshold"),
    [(1700000000 + np.arange(4), 1700000001.5), ([1e-9, 2e-9, 3e-9, 4e-9], 2.5e-9)],
)
def test_close_values_are_split(kind, layout, values, threshold):
    X = layout(column(values))
    model = exact(kind).fit(X, [0, 0, 1, 1])
    assert first_tree(model).tree_.threshold[0] == pytest.approx(threshold, rel=1e-15, abs=0)
    assert_array_equal(model.predict(X), [0, 0, 1, 1])


@pytest.mark.parametrize("kind", [DecisionTreeRegressor, RandomForestRegressor])
@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error"])
@every_layout
def test_targets_far_from_zero_are_split(kind, criterion, layout):
    X, y = layout(column(range(1, 9))), 1e9 + np.array([0, 0, 0, 1, 1, 1, 1, 1])
    model = exact(kind, criterion=criterion).fit(X, y)
    assert_array_equal(model.predict(X), y)
    assert first_tree(model).rules().splitlines()[:2] == [
        "x[0] <= 3.5 -> 1000000000 (3 rows)",
        "x[0] > 3.5 -> 1000000001 (5 rows) *",
    ]


@every_kind
@every_layout
@pytest.mark.parametrize("unit", [0.001, 1 / 3, 1e-200, -7e22])
def test_a_printed_threshold_keeps_every_decision(kind, layout, unit):
    model = exact(kind).fit(layout(np.sort(column([1, 2, 3, 4]) * unit, axis=0)), [0, 0, 1, 1])
    printed = conditions(model)[0].removeprefix("x[0] <= ")
    threshold = float(printed)
    assert len(printed) <= len(repr(threshold))
    near = column([np.nextafter(threshold, -np.inf), threshold, np.nextafter(threshold, np.inf)])
    assert_array_equal(model.predict(layout(near)), [0, 0, 1])


@every_kind
@every_layout
@pytest.mark.parametrize(
    ("values", "y", "wording"),
    [
        ([1, 2, 3, 4, np.nan], [0, 0, 1, 1, 0], ["x[0] <= 2.5 or missing", "x[0] > 2.5"]),
        ([1, 2, 3, 4, np.nan], [0, 0, 1, 1, 1], ["x[0] <= 2.5", "x[0] > 2.5 or missing"]),
        ([1, 2, np.nan, np.nan], [0, 0, 1, 1], ["x[0] is not missing", "x[0] is missing"]),
    ],
)
def test_missing_values_take_a_learnt_route(kind, layout, values, y, wording):
    X = layout(column(values))
    model = exact(kind).fit(X, y)
    assert conditions(model) == wording
    assert_array_equal(model.predict(X), y)


@every_kind
@pytest.mark.parametrize("heavier", [0, 1])
def test_an_unseen_category_takes_the_heavier_side_in_any_batch(kind, heavier):
    X, y = pd.DataFrame({"x": list("abcd")}), np.array([0, 1, 0, 1])
    model = exact(kind, max_depth=1).fit(X, y, sample_weight=1 + (y == heavier))
    assert sorted(conditions(model)) == ["x in {a, c}", "x in {b, d}"]
    assert_array_equal(model.predict(X), y)
    for batch in (["e"], ["e", "a"], ["e", "d", "0", None]):
        with pytest.warns(UserWarning, match="unseen"):
            assert model.predict(pd.DataFrame({"x": batch}))[0] == heavier


@every_kind
def test_an_unseen_category_goes_with_missing_values(kind):
    X = pd.DataFrame({"x": ["a", "a", "a", "a", "b", None]})
    model = exact(kind).fit(X, [0, 0, 0, 0, 1, 1])
    assert sorted(conditions(model)) == ["x is a", "x is b or missing"]
    with pytest.warns(UserWarning, match="unseen"):
        assert_array_equal(model.predict(pd.DataFrame({"x": ["e", None, "a"]})), [1, 1, 0])


@every_kind
@pytest.mark.parametrize("count", [4, 100])
def test_a_multiway_split_prints_a_branch_for_each_value(kind, count):
    names = [f"c{index}" for index in range(count)]
    X, y = pd.DataFrame({"x": names * 3}), np.arange(3 * count) % count
    model = exact(kind, categorical_split="multiway", max_depth=1).fit(X, y)
    assert_array_equal(model.predict(X), y)
    assert first_tree(model).get_depth() == 1
    printed = conditions(model)
    assert len(printed) == count
    # Among very many, the branch that takes all others lists what it does not take.
    assert len({f"x is {name}" for name in names} & set(printed)) == count - (count > 64)


@every_forest
def test_an_identifier_does_not_leak_out_of_bag(kind):
    X = pd.DataFrame({"id": [f"row {row}" for row in range(200)]})
    y = np.random.default_rng(0).integers(2, size=200)
    with pytest.warns(UserWarning, match="identifier"):
        forest = kind(oob_score=True, random_state=0).fit(X, y)
    if is_classifier(forest):
        assert 0.35 < forest.oob_score_ < 0.65
    else:
        assert forest.oob_score_ < 0.1


@every_layout
@pytest.mark.parametrize("weight", ["balanced", "balanced_subsample"])
def test_a_rare_class_is_recalled_out_of_bag(layout, weight):
    y = np.arange(1000) >= 990
    forest = RandomForestClassifier(class_weight=weight, oob_score=True, random_state=0)
    forest.fit(layout(column(range(1000))), y)
    assert forest.oob_decision_function_[y].argmax(axis=1).mean() >= 0.8


@every_forest
@every_layout
def test_out_of_bag_importance_sees_through_noise(kind, layout):
    random = np.random.default_rng(0)
    signal = random.integers(2, size=1000)
    y = signal ^ (random.random(1000) < 0.3)
    forest = kind(random_state=0).fit(layout(np.c_[signal, random.random(1000)]), y)
    of_signal, of_noise = forest.oob_importances_
    assert of_signal > 0.05
    assert abs(of_noise) < of_signal / 3


@every_kind
@every_layout
def test_a_very_deep_tree_is_saved_and_printed(kind, layout, tmp_path):
    X, y = layout(column(range(3000))), np.arange(3000) % 2
    model = exact(kind).fit(X, y)
    tree = first_tree(model)
    assert tree.get_n_leaves() == 3000
    text = tree.rules()
    assert text.count("->") == 3000
    assert max(map(len, text.splitlines())) < 130
    assert tree.decision_path(X).sum(axis=1).max() == tree.get_depth() + 1
    model.save(tmp_path / "deep.hw")
    for copy in (hingewood.load(tmp_path / "deep.hw"), pickle.loads(pickle.dumps(model))):
        assert_array_equal(copy.predict(X), y)
