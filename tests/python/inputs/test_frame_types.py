"""Every type of column gives what the same table's file gives."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import hingewood
from hingewood import SVR, DecisionTreeRegressor, LinearSVC

pytestmark = pytest.mark.filterwarnings("error")

ROWS = range(23)
Y = [row * 0.37 for row in range(24)]
DAYS = [dt.date(1965, 1, 1) + dt.timedelta(977 * row) for row in ROWS]
INSTANTS = [dt.datetime(1965, 1, 1) + dt.timedelta(977 * row, 3571.125 * row) for row in ROWS]
ZONED = [instant.replace(tzinfo=dt.timezone(dt.timedelta(hours=-5))) for instant in INSTANTS]
TIMES = [instant.time() for instant in INSTANTS]
SPANS = [dt.timedelta(minutes=97 * row) for row in ROWS]
DECIMALS = [Decimal(317 * row) / 100 for row in ROWS]
WHOLE = [row * row % 11 for row in ROWS]
FLAGS = [row % 3 == 0 for row in ROWS]
WORDS = [["red", "blé", "grey"][row % 3] for row in ROWS]
COLUMNS = {
    "pandas-dates": (pd, DAYS, object),
    "pandas-seconds": (pd, DAYS, "datetime64[s]"),
    "pandas-nanoseconds": (pd, INSTANTS, "datetime64[ns]"),
    "pandas-zone": (pd, ZONED, "datetime64[ms, Asia/Tokyo]"),
    "pandas-zoned-objects": (pd, ZONED, object),
    "pandas-times": (pd, TIMES, object),
    "pandas-durations": (pd, SPANS, "timedelta64[s]"),
    "pandas-decimals": (pd, DECIMALS, object),
    "pandas-nullable": (pd, WHOLE, "Int32"),
    "pandas-boolean": (pd, FLAGS, "boolean"),
    "pandas-boolean-objects": (pd, FLAGS, object),
    "pandas-category": (pd, WORDS, "category"),
    "polars-dates": (pl, DAYS, pl.Date),
    "polars-milliseconds": (pl, INSTANTS, pl.Datetime("ms")),
    "polars-zone": (pl, ZONED, pl.Datetime("ns", "Asia/Tokyo")),
    "polars-times": (pl, TIMES, pl.Time),
    "polars-durations": (pl, SPANS, pl.Duration("ms")),
    "polars-decimals": (pl, DECIMALS, pl.Decimal(9, 2)),
    "polars-nullable": (pl, WHOLE, pl.UInt8),
    "polars-boolean": (pl, FLAGS, pl.Boolean),
    "polars-category": (pl, WORDS, pl.Categorical),
}


def spelled(value):
    if isinstance(value, dt.timedelta):
        return "{}:{:02}".format(*divmod(value // dt.timedelta(minutes=1), 60))
    return "" if value is None else str(value)


@pytest.mark.parametrize("case", COLUMNS)
def test_a_column_equals_its_text_in_a_file(case, tmp_path):
    library, values, dtype = COLUMNS[case]
    values = [*values, None]
    frame = library.DataFrame({"x": library.Series(values, dtype=dtype), "y": Y})
    path = tmp_path / "rows.csv"
    lines = [f"{spelled(value)},{y}\n" for value, y in zip(values, Y, strict=True)]
    path.write_text("x,y\n" + "".join(lines), encoding="utf-8")
    expected = hingewood.train(path, "y").predict(path)
    assert len(set(expected)) > 2
    for source in (frame, path):
        model = hingewood.train(source, "y")
        assert_array_equal(model.predict(frame), expected)
        assert_array_equal(model.predict(path), expected)
    settings = {"C": model.C, "epsilon": model.epsilon, "scale": "auto", "impute": True}
    fitted = SVR(**settings).fit(frame[["x"]], Y)
    assert_array_equal(fitted.predict(frame), fitted.predict(frame[["x"]]))
    if "boolean" in case:  # These are numbers to fit, as in scikit-learn.
        numbers = np.array(values, dtype=float)[:, None]
        expected = SVR(**settings).fit(numbers, Y).predict(numbers)
    assert_array_equal(fitted.predict(frame[["x"]]), expected)


def test_dates_keep_their_meaning():
    frame = pl.DataFrame({"day": DAYS})
    tree = DecisionTreeRegressor(max_depth=1).fit(frame, [0] * 2 + [1] * 21)
    assert tree.rules().startswith("day <= 1969-01-05 12:00")
    with pytest.raises(hingewood.Error, match="is a time, and training's column held dates"):
        tree.predict(pl.DataFrame({"day": TIMES}))


def test_a_type_without_a_meaning_is_refused_unless_it_is_unused():
    frame = pl.DataFrame({"x": Y, "parts": [[1, 2]] * 24, "y": Y})
    with pytest.raises(hingewood.Error, match="'parts' has the type"):
        hingewood.train(frame, "y")
    assert len(hingewood.train(frame, "y", drop="parts").predict(frame)) == 24


@pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])
def test_columns_are_found_by_name(library):
    frame = library.DataFrame({"Size": WHOLE, "colour": WORDS})
    wider = library.DataFrame({"colour": WORDS, "day": DAYS, "Size": WHOLE})
    fitted = LinearSVC().fit(frame, FLAGS)
    assert_array_equal(fitted.decision_function(wider), fitted.decision_function(frame))
    trained = hingewood.train(wider, "colour", drop="day")
    assert_array_equal(trained.predict(wider), trained.predict(frame))
    trained = hingewood.train(wider, "colour")
    renamed = library.DataFrame({"day": DAYS, "size": WHOLE})
    assert_array_equal(trained.decision_function(renamed), trained.decision_function(wider))


def test_train_leaves_out_an_identifier_and_fit_keeps_it():
    frame = pd.DataFrame({"user_id": range(24), "x": Y, "y": Y})
    with pytest.warns(UserWarning, match="left out column 'user_id'"):
        assert hingewood.train(frame, "y").feature_names_in_.tolist() == ["x"]
    assert hingewood.train(frame, "y", use="user_id").n_features_in_ == 2
    assert SVR().fit(frame[["user_id", "x"]], Y).n_features_in_ == 2
