"""The optimal search, against trying every tree."""

import itertools
import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.exceptions import ConvergenceWarning

import hingewood
from hingewood import DecisionTreeClassifier, DecisionTreeRegressor


def every_split(frame):
    """Each as the set of the rows that go left."""
    for column in (frame[name] for name in frame):
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes = column.cat.codes.to_numpy()
            kinds = np.unique(codes)
            for size in range(1, len(kinds)):
                for chosen in itertools.combinations(kinds[1:], size):
                    yield frozenset(np.flatnonzero(np.isin(codes, chosen)))
            continue
        for value in column.dropna().unique():
            yield frozenset(np.flatnonzero(column <= value))
            yield frozenset(np.flatnonzero(~(column > value)))


def exhaustive(frame, y, weights, depth, alpha=0.0, least=1):
    """The lowest objective, and the fewest leaves that reach it."""
    splits, shares = set(every_split(frame)), weights / weights.sum()

    @cache
    def leaf(members):
        rows = list(members)
        if y.dtype.kind == "f":
            return shares[rows] @ (y[rows] - np.average(y[rows], weights=shares[rows])) ** 2
        return shares[rows].sum() - np.bincount(y[rows], shares[rows]).max()

    @cache
    def best(rows, levels):
        options = [(leaf(rows) + alpha, 1)]
        for left in {rows & split for split in splits} if levels else ():
            if least <= len(left) <= len(rows) - least:
                low, high = best(left, levels - 1), best(rows - left, levels - 1)
                options.append((low[0] + high[0], low[1] + high[1]))
        return min(options, key=lambda option: option[0] + 1e-11 * option[1])

    return best(frozenset(np.flatnonzero(weights)), depth)


def random_table(random, rows, values):
    frame = pd.DataFrame(random.integers(values, size=(rows, 2)) / 2, columns=["a", "b"])
    if random.random() < 0.5:
        frame["c"] = pd.Categorical(random.choice(list("pqrst")[: random.integers(2, 6)], rows))
    return frame.mask(random.random(frame.shape) < random.choice([0, 0.15]))


def objective_of(model, X, y, weights):
    errors = model.predict(X) != y if y.dtype.kind != "f" else (model.predict(X) - y) ** 2
    return np.average(errors, weights=weights) + model.ccp_alpha_ * model.get_n_leaves()


@pytest.mark.filterwarnings("ignore:.*unseen in training")
@pytest.mark.parametrize("seed", range(120))
def test_random_tables_equal_exhaustive_search(seed):
    random = np.random.default_rng(seed)
    depth = 1 + seed % 4
    rows, values = [(300, 200), (150, 30), (70, 6), (16, 5)][depth - 1]
    X = random_table(random, rows, values)
    signal = X["a"].fillna(1).to_numpy() * 4 / values + random.normal(scale=0.7, size=rows)
    classes = random.choice([0, 2, 3, 5])
    y = (signal * classes / 2).astype(int) % classes if classes else signal.round(seed % 3)
    by_class = random.uniform(0.2, 3, 5)[y] if classes else np.ones(rows)
    weights = [np.ones(rows), by_class, random.integers(3, size=rows), random.random(rows)][
        random.choice(4, p=[0.4, 0.2, 0.2, 0.2])
    ]
    alpha, least = random.choice([0, 0, 0.01, 0.04]), int(random.choice([1, 1, 2, 5]))
    kind = DecisionTreeClassifier if classes else DecisionTreeRegressor
    model = kind(search="optimal", max_depth=depth, ccp_alpha=alpha, min_samples_leaf=least)
    model.fit(X, y, weights)

    objective, leaves = exhaustive(X, y, weights, depth, alpha, least)
    assert model.optimal_
    assert model.lower_bound_ == model.objective_ == pytest.approx(objective, abs=1e-9)
    assert objective_of(model, X, y, weights) == pytest.approx(objective, abs=1e-9)
    assert model.get_n_leaves() == leaves
    assert model.get_depth() <= depth
    assert model.tree_.n_node_samples.min() >= least


@pytest.mark.parametrize("count", [6, 8])
def test_every_subset_of_up_to_eight_categories_is_tried(count):
    X = pd.DataFrame({"c": pd.Categorical(np.repeat(np.arange(count), 2)), "x": [0, 1] * count})
    for subset in range(1, 2 ** (count - 1)):
        y = (subset >> X["c"].cat.codes.to_numpy().astype(int) & 1) ^ X["x"].to_numpy()
        model = DecisionTreeClassifier(search="optimal", max_depth=2).fit(X, y)
        assert (model.objective_, model.get_n_leaves()) == (0, 4)
    assert model.restricted_columns_.size == 0


def test_many_categories_are_named_and_never_worse_than_greedy():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"x": random.random(600), "c": pd.Categorical(random.integers(30, size=600))})
    y = random.integers(3, size=(30, 2))[X["c"].to_numpy(), (X["x"] > 0.5).to_numpy(int)]
    model = DecisionTreeClassifier(search="optimal", max_depth=3).fit(X, y)
    assert list(model.restricted_columns_) == [1]
    assert model.score(X, y) >= DecisionTreeClassifier(max_depth=3).fit(X, y).score(X, y)


def test_it_finds_what_no_single_split_hints_at():
    X = np.random.default_rng(0).normal(size=(500, 5))
    y = (X[:, :3] > 0).sum(axis=1) % 2
    model = DecisionTreeClassifier(search="optimal", max_depth=3).fit(X, y)
    assert (model.score(X, y), model.get_n_leaves()) == (1, 8)
    assert clone(model).set_params(search="greedy").fit(X, y).score(X, y) < 0.8


def test_a_deep_search_ends_once_no_error_is_left():
    model = DecisionTreeClassifier(search="optimal", max_depth=20).fit(*load_iris(return_X_y=True))
    assert (model.objective_, model.get_n_leaves()) == (0, 8)


def test_one_wild_target_costs_the_others_no_digits():
    random = np.random.default_rng(1)
    X = pd.DataFrame({"a": np.arange(40.0), "b": random.integers(5, size=40)})
    y = np.append(random.normal(size=39), 1e9)
    model = DecisionTreeRegressor(search="optimal", max_depth=3).fit(X, y)
    assert model.objective_ == pytest.approx(exhaustive(X, y, np.ones(40), 3)[0], rel=1e-9)


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
@pytest.mark.parametrize("alpha", [0, "cv"])
def test_threads_and_layout_change_nothing(kind, alpha):
    X, y = load_wine(return_X_y=True)
    X = X[:, :4]
    first, *others = (
        kind(search="optimal", max_depth=3, ccp_alpha=alpha, random_state=0, n_jobs=jobs).fit(
            layout(X), y
        )
        for jobs, layout in [(1, np.asarray), (3, np.asarray), (2, sparse.csr_matrix)]
    )
    assert {other.rules() for other in others} == {first.rules()}


@pytest.mark.parametrize("seconds", [1e-9, 0.05])
def test_a_stopped_search_is_no_worse_than_greedy_and_bounds_the_optimum(seconds):
    X, y = load_digits(return_X_y=True)
    with pytest.warns(ConvergenceWarning, match="lower bound.*raise time_limit"):
        model = DecisionTreeClassifier(search="optimal", max_depth=5, time_limit=seconds).fit(X, y)
    assert not model.optimal_
    assert model.objective_ == pytest.approx(1 - model.score(X, y))
    assert model.score(X, y) >= DecisionTreeClassifier(max_depth=5).fit(X, y).score(X, y)


@pytest.mark.filterwarnings("ignore:the search stopped")
@pytest.mark.parametrize("least", [1, 6])
def test_the_bound_holds_wherever_the_search_stops(least):
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.normal(size=(150, 3)), columns=list("abc"))
    frame["y"] = frame["a"] * frame["b"] + random.normal(size=150) > 0
    settings = {"search": "optimal", "max_depth": 3, "ccp_alpha": 0, "min_samples_leaf": least}
    optimum = hingewood.train(frame, "y", "tree", **settings).objective_
    models = [hingewood.train(frame, "y", "tree", max_cuts=3**k, **settings) for k in range(14)]
    assert all(each.lower_bound_ <= optimum <= each.objective_ for each in models)
    assert any(0 < each.lower_bound_ < optimum for each in models)


def test_train_has_a_time_limit_and_the_estimator_has_none():
    frame = pd.DataFrame({"x": [1.5, 2.5, 3.5, 4.5], "y": list("aabb")})
    assert hingewood.train(frame, "y", "tree", search="optimal", max_depth=1).time_limit == 60
    assert DecisionTreeClassifier(search="optimal").time_limit is None


def test_cross_validation_prices_noise_out():
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 3))
    y = (X[:, 0] > 0) ^ (random.random(400) < 0.1)
    model = DecisionTreeClassifier(
        search="optimal", max_depth=3, ccp_alpha="cv", random_state=0
    ).fit(X, y)
    assert model.get_n_leaves() == 2
    assert model.ccp_alpha_ > 0


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
@pytest.mark.parametrize(
    ("X", "y", "alpha"),
    [
        ([[1]], [1], "cv"),
        ([[1], [1]], [0, 1], 0),
        ([[1], [2]], [1, 1], 0),
        ([[1], [2]], [0, 1], 1e30),
    ],
)
def test_a_single_leaf_is_an_answer(kind, X, y, alpha):
    model = kind(search="optimal", max_depth=2, ccp_alpha=alpha).fit(X, y)
    assert (model.get_n_leaves(), model.optimal_) == (1, True)


def test_it_is_an_ordinary_tree(tmp_path):
    X, y = load_iris(return_X_y=True)
    model = DecisionTreeClassifier(search="optimal", max_depth=3).fit(X, y)
    assert model.objective_ == pytest.approx(1 / 150)
    explained = model.explain(X[:3])
    assert_allclose(
        explained.values.sum(axis=1) + explained.base_values, model.predict_proba(X[:3]), atol=1e-12
    )
    assert_array_equal(hingewood.to_sklearn(model).predict(X), model.predict(X))
    model.save(tmp_path / "tree.hw")
    for again in hingewood.load(tmp_path / "tree.hw"), pickle.loads(pickle.dumps(model)):
        assert (again.search, again.lower_bound_, again.optimal_) == (
            "optimal",
            model.objective_,
            True,
        )
    assert not hasattr(DecisionTreeClassifier().fit(X, y), "optimal_")


@pytest.mark.parametrize(
    "params",
    [
        {"max_depth": None},
        {"max_depth": 21},
        {"criterion": "absolute_error"},
        {"splitter": "random"},
        {"min_samples_split": 5},
        {"min_weight_fraction_leaf": 0.1},
        {"max_features": 1},
        {"max_leaf_nodes": 3},
        {"min_impurity_decrease": 0.1},
        {"monotonic_cst": [1, 0]},
        {"categorical_split": "multiway"},
        {"time_limit": 5, "search": "greedy"},
        {"max_cuts": 5, "search": "greedy"},
    ],
    ids=str,
)
def test_what_the_search_cannot_honour_is_refused_by_name(params):
    model = DecisionTreeRegressor(search="optimal", max_depth=2).set_params(**params)
    with pytest.raises(hingewood.ParameterError, match=next(iter(params))):
        model.fit(np.eye(2), [0, 1])
