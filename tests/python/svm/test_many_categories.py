"""Columns of many categories, whose encoded rows are held sparse."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import hingewood as hw

pytestmark = pytest.mark.filterwarnings("ignore:.*unseen")

TIGHT = {"tol": 1e-8}
DOUBLE = TIGHT | {"precision": "double"}
ESTIMATORS = [
    hw.LinearSVC(**TIGHT),
    hw.LinearSVC(loss="hinge", probability=True, **TIGHT),
    hw.LinearSVC(loss="log", penalty="l1", **TIGHT),
    hw.LinearSVR(**TIGHT),
    hw.SVC(probability=True, **DOUBLE),
    hw.SVC(kernel="linear", **DOUBLE),
    hw.SVC(n_landmarks=15, **DOUBLE),
    hw.SVR(kernel="poly", **DOUBLE),
]


def table(rows=400):
    random = np.random.default_rng(0)
    shop, town = random.permutation(rows) % 60, random.permutation(rows) % 25
    frame = pd.DataFrame(
        {
            "price": random.normal(500, 10, rows),
            "shop": [f"s{code:02}" for code in shop],
            "size": random.exponential(size=rows),
            "town": [f"t{code:02}" for code in town],
        }
    )
    frame.loc[::13, "town"] = None
    value = frame["price"] / 10 + random.normal(size=60)[shop] + random.normal(size=rows)
    return frame, value.to_numpy()


def by_hand(frame, training):
    """Standardised numbers and 0/1 columns, as a dense array."""
    parts = []
    for name in frame:
        if name in ("price", "size"):
            parts.append((frame[[name]] - training[name].mean()) / training[name].std(ddof=0))
        else:
            known = np.array(sorted(set(training[name].fillna(""))))
            parts.append(frame[name].fillna("").to_numpy(str)[:, None] == known)
    return np.hstack(parts).astype(float)


def outputs(model, X):
    return getattr(model, "decision_function", model.predict)(X)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
def test_the_model_is_that_of_the_dense_encoding(estimator, tmp_path):
    frame, value = table()
    is_regressor = isinstance(estimator, hw.SVR | hw.LinearSVR)
    y = value if is_regressor else np.digitize(value, np.quantile(value, [0.3, 0.7]))
    model = clone(estimator).set_params(scale="standard", impute=True).fit(frame, y)
    dense = clone(estimator).fit(by_hand(frame, frame), y)
    new = frame[:50].copy()
    new.loc[::4, "shop"] = "new"
    assert model.objective_ == pytest.approx(dense.objective_, rel=1e-7)
    assert_allclose(outputs(model, new), outputs(dense, by_hand(new, frame)), atol=5e-3)
    # Calibration draws its folds from the raw cells, so only a loss's own probabilities compare.
    if getattr(model, "loss", None) == "log":
        expected = dense.predict_proba(by_hand(new, frame))
        assert_allclose(model.predict_proba(new), expected, atol=5e-3)
    for name in ("coef_", "dual_coef_", "support_vectors_", "landmarks_"):
        if hasattr(dense, name):
            assert type(getattr(model, name)) is np.ndarray
            assert_allclose(getattr(model, name), getattr(dense, name), atol=5e-3)

    model.save(tmp_path / "model.hw")
    for copy in (hw.load(tmp_path / "model.hw"), pickle.loads(pickle.dumps(model))):
        assert_array_equal(outputs(copy, new), outputs(model, new))
    alone = [outputs(model, new[row : row + 1])[0] for row in range(8)]
    assert_array_equal(alone, outputs(model, new)[:8])


@pytest.mark.parametrize("estimator", [hw.LinearSVR(), hw.SVR(precision="double")], ids=str)
def test_shapley_values_are_those_of_the_definition(estimator):
    frame, value = table()
    frame = frame[["price", "shop"]]
    model = clone(estimator).set_params(scale="standard").fit(frame, value)
    row, other = frame[:1], frame[1:2].reset_index(drop=True)
    neither, price, shop, both = (
        model.predict(each)[0]
        for each in (other, other.assign(price=row["price"]), other.assign(shop=row["shop"]), row)
    )
    expected = [(price - neither + both - shop) / 2, (shop - neither + both - price) / 2]
    assert_allclose(model.explain(row, background=other).values.ravel(), expected, atol=1e-9)


def test_the_background_of_many_wide_columns_keeps_small_numbers():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(40, size=(400, 40))).add_prefix("c").astype("category")
    frame["x"] = random.uniform(0.04, 0.05, 400)
    model = hw.SVR(kernel="linear", epsilon=0).fit(frame, 1000 * frame["x"])
    values = model.explain(frame[:20]).values[:, -1]
    expected = model.coef_[0, -1] * (frame["x"][:20] - frame["x"].mean())
    assert_allclose(values, expected, rtol=0, atol=1e-3 * abs(model.coef_[0, -1]))
