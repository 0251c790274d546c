"""Few rows of very many columns, as genes and spectra are."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import svm

from hingewood import SVC


@pytest.mark.parametrize("offset", [0, 1000])
@pytest.mark.parametrize("order", ["C", "F"])
def test_wide_rows_give_libsvm_s_model(order, offset):
    random = np.random.default_rng(0)
    y = np.arange(160) % 2
    X = np.asarray(random.normal(size=(160, 12_000)) + 0.05 * y[:, None] + offset, order=order)
    ours, expected = (model.fit(X[:120], y[:120]) for model in (SVC(tol=1e-4), svm.SVC(tol=1e-6)))
    assert_allclose(ours.decision_function(X), expected.decision_function(X), atol=3e-4)
    alone = SVC(tol=1e-4, n_jobs=1).fit(X[:120], y[:120])
    assert alone.dual_coef_.tobytes() == ours.dual_coef_.tobytes()


def test_a_fit_where_most_rows_are_support_vectors_needs_no_cache():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(900, 150)), np.arange(900) % 2
    ours, expected = (model.fit(X, y) for model in (SVC(tol=1e-4), svm.SVC(tol=1e-6)))
    assert len(ours.support_) > 800
    assert_allclose(ours.decision_function(X), expected.decision_function(X), atol=3e-4)
    for settings in [{"cache_size": 0.1}, {"n_jobs": 1}]:
        assert SVC(tol=1e-4, **settings).fit(X, y).dual_coef_.tobytes() == ours.dual_coef_.tobytes()


def test_a_wild_cell_in_wide_rows_is_named():
    X = np.random.default_rng(0).normal(1000, size=(60, 5000))
    X[7, 4321] = 9999
    with pytest.warns(UserWarning, match="row 7, column 4321: the value lies far beyond"):
        SVC().fit(X, np.arange(60) % 2)


@pytest.mark.filterwarnings("error")
def test_a_wide_table_s_column_with_many_gaps_may_be_empty_later():
    X = np.random.default_rng(0).normal(size=(200, 30_000)).astype(np.float32)
    X[1::2, 5] = np.nan
    assert SVC(impute=True).fit(X, np.arange(200) % 2).predict(X[[1, 3]]).tolist() == [1, 1]
