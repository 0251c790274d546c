"""A tree so large that its subtrees grow apart, on several threads."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hingewood import DecisionTreeClassifier, DecisionTreeRegressor


def table(rows=12_000):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(rows, 3)), columns=list("abc"))
    X["kind"] = pd.Categorical(random.choice(list("pqrst"), rows))
    y = X.a + X.b * X.c + X.kind.cat.codes % 3 + random.normal(size=rows) / 2
    X.loc[::11, "c"] = np.nan
    return X, y


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"categorical_split": "multiway"},
        {"monotonic_cst": [1, 0, 0, 0]},
        {"max_depth": 5},
        {"min_impurity_decrease": 1e-4},
    ],
    ids=str,
)
def test_it_is_the_tree_that_grows_in_one_piece(params):
    X, y = table()
    for kind, target in [(DecisionTreeRegressor, y), (DecisionTreeClassifier, y > 1)]:
        apart = kind(ccp_alpha=0, **params).fit(X, target)
        best_first = kind(ccp_alpha=0, max_leaf_nodes=10**6, **params).fit(X, target)
        assert_array_equal(apart.apply(X), best_first.apply(X))
        # Monotonic bounds are means, which the two searches sum in different orders.
        assert_allclose(apart.tree_.value, best_first.tree_.value, rtol=0, atol=1e-13)


@pytest.mark.parametrize("step", [0, 1])
def test_rounding_does_not_hide_the_cut_that_sets_a_light_row_apart(step):
    X = np.arange(4097.0)[:, None]
    y = np.r_[np.full(2048, step), np.zeros(2048), 1e4]
    for seed in range(20):
        weights = np.r_[np.random.default_rng(seed).uniform(0.5, 1.5, 4096), 0.01]
        model = DecisionTreeRegressor(max_depth=1).fit(X, y, sample_weight=weights)
        assert model.tree_.threshold[0] == 4095.5


@pytest.mark.parametrize("params", [{}, {"max_features": 2}, {"splitter": "random"}], ids=str)
def test_the_thread_count_changes_no_bit(params, tmp_path):
    X, y = table()
    files = set()
    for n_jobs in [1, 2, 2]:
        model = DecisionTreeRegressor(ccp_alpha=0, random_state=0, n_jobs=n_jobs, **params)
        model.fit(X, y).save(tmp_path / "model.hw")
        files.add((tmp_path / "model.hw").read_bytes())
    assert len(files) == 1
