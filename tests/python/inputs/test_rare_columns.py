"""Columns that only pandas has, arrays of objects, and quantities that a frame holds as text."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

import hingewood

DAYS = pd.Series(pd.to_datetime(["2024-01-01", "2024-04-01", None, "2023-10-01"]))
NUMBERS = pd.Series([0.1, 0, np.nan, 2.35])
DECIMALS = [Decimal("0.10"), Decimal(0), None, Decimal("2.35")]
COLUMNS = {
    "sparse": (NUMBERS.astype(pd.SparseDtype(float, 0)), NUMBERS),
    "sparse with gaps": (NUMBERS.astype(pd.SparseDtype(float)), NUMBERS),
    "sparse flags": ((NUMBERS > 0).astype(pd.SparseDtype(bool)), NUMBERS > 0),
    "decimal": (pd.Series(DECIMALS, dtype=pd.ArrowDtype(pa.decimal128(9, 2))), NUMBERS),
    "decimal objects": (pd.Series(DECIMALS), NUMBERS),
    "dateutil": (DAYS.dt.tz_localize("UTC").dt.tz_convert("dateutil/Asia/Tokyo"), DAYS),
    "offset": (DAYS.dt.tz_localize("UTC").dt.tz_convert("+05:30"), DAYS),
    "months": (DAYS.dt.to_period("M"), DAYS),
    "quarters": (DAYS.dt.to_period("Q"), DAYS),
    "arrow dates": (DAYS.astype(pd.ArrowDtype(pa.date32())), DAYS),
    "arrow instants": (DAYS.astype(pd.ArrowDtype(pa.timestamp("ms", "UTC"))), DAYS),
    "half": (pd.Series([1, 0, np.nan, 2.5], dtype="float16"), pd.Series([1, 0, np.nan, 2.5])),
}


@pytest.mark.parametrize("others", [{}, {"z": list("abab")}], ids=["alone", "with text"])
@pytest.mark.parametrize(("given", "usual"), COLUMNS.values(), ids=COLUMNS)
def test_a_rare_type_equals_the_usual_one(given, usual, others):
    y = [1.0, 2.5, 4, 8]
    rare, plain = (pd.DataFrame({"x": column, **others}) for column in (given, usual))
    svm = hingewood.SVR(scale="auto", impute=True)
    assert_array_equal(svm.fit(rare, y).predict(rare), clone(svm).fit(plain, y).predict(plain))
    rare_model, plain_model = (hingewood.train(each.assign(y=y), "y") for each in (rare, plain))
    assert_array_equal(rare_model.predict(rare), plain_model.predict(plain))


@pytest.fixture
def mixed():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "town": random.choice(["Oslo", "007", "Rome", None], 60),
            "size": random.choice([1.5, 2, 7, np.nan], 60),
            "day": DAYS.sample(60, replace=True, random_state=0).to_numpy(),
            "flag": random.random(60) < 0.5,
        }
    )
    return frame, random.normal(size=60)


@pytest.mark.parametrize("kind", ["tree", "forest", "svm", "linear"])
def test_an_array_of_objects_predicts_as_its_frame(kind, mixed):
    frame, y = mixed
    trained = hingewood.train(frame.assign(y=y), "y", kind)
    for model in (trained, clone(trained).fit(frame, y)):
        for rows in (
            frame.to_numpy(),
            frame.to_numpy().tolist(),
            frame.convert_dtypes().to_numpy(),
        ):
            assert_array_equal(model.predict(rows), model.predict(frame))
    assert_array_equal(trained.predict([list(frame.iloc[0])]), trained.predict(frame[:1]))
    with pytest.raises(hingewood.Error, match="X has 2 features, but"):
        trained.predict(frame.to_numpy()[:, :2])


@pytest.mark.parametrize("kind", [hingewood.DecisionTreeRegressor, hingewood.RandomForestRegressor])
def test_categorical_features_marks_the_text_of_an_array(kind, mixed):
    frame, y = mixed
    cells, model = frame.to_numpy(), kind(categorical_features=[0], random_state=0)
    assert_array_equal(
        model.fit(cells, y).predict(cells), clone(model).fit(frame, y).predict(frame)
    )
    texts = np.array([["red", "1.5"], ["blue", "1.5"], ["red", "3"]])
    tree = hingewood.DecisionTreeRegressor(categorical_features=[0]).fit(texts, [1, 2, 3])
    assert tree.predict(texts).tolist() == [1, 2, 3]
    with pytest.raises(hingewood.Error, match=r"'x\[0\]' holds text"):
        kind(categorical_features=[1]).fit(cells, y)


def test_train_names_quantities_that_a_frame_holds_as_text():
    cells = [f"{row % 40}.5" for row in range(200)]
    frame = pd.DataFrame({"x": [*cells[:-1], "n/k"], "y": range(200)})
    with pytest.warns(UserWarning, match="row 199, column 'x': 'n/k' is text.* 41 categories"):
        hingewood.train(frame, "y", "tree")
