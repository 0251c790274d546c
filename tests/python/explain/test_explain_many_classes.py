"""Shapley values of the votes among many classes, whose work is rationed."""

import numpy as np
from numpy.testing import assert_allclose

from hingewood import SVC


def test_many_rows_get_fewer_orders_which_add_up_and_are_unbiased():
    random = np.random.default_rng(0)
    y = np.arange(600) % 40
    X = np.c_[random.normal(size=(40, 7))[y] + 0.5 * random.normal(size=(600, 7)), np.ones(600)]
    model = SVC().fit(X, y)
    exact = model.explain(X[:1])
    assert exact.errors is None
    rows = np.r_[X[:1].repeat(300, axis=0), X[:100]]
    estimate = model.explain(rows)
    assert estimate.method.startswith("estimated from")
    totals = estimate.values.sum(axis=1) + estimate.base_values
    assert_allclose(totals, model.decision_function(rows), atol=1e-4)
    assert not estimate.values[:, 7].any()
    same = estimate.values[:300, :7]
    assert (np.abs(same.mean(axis=0) - exact.values[0, :7]) < 5 * same.std(axis=0) / 300**0.5).all()
    assert 0.7 < estimate.errors[:300, :7].mean() / same.std(axis=0).mean() < 2
