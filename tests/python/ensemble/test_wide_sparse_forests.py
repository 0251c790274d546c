"""A wide sparse forest skips columns by their counts, and must still grow the dense rows' trees."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from hingewood import RandomForestClassifier


@pytest.mark.parametrize("lowest", [1, -3])
@pytest.mark.parametrize("seed", range(3))
def test_sparse_rows_grow_the_trees_of_dense_ones(seed, lowest):
    random = np.random.default_rng(seed)
    is_filled = random.random((400, 900)) < 2 / np.arange(2, 902)
    X = np.where(is_filled, random.integers(lowest, 4, is_filled.shape), 0.0)
    X[is_filled & (random.random(X.shape) < 0.02)] = np.nan
    y = random.integers(4, size=len(X))
    dense, wide = (
        RandomForestClassifier(5, random_state=seed).fit(rows, y)
        for rows in (X, sparse.csr_array(X))
    )
    for ours, expected in zip(wide.estimators_, dense.estimators_, strict=True):
        assert_array_equal(ours.tree_.feature, expected.tree_.feature)
        assert_array_equal(ours.tree_.threshold, expected.tree_.threshold)
