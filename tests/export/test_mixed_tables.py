"""Each export equals `predict`, on tables as files, frames and databases really hold them."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from awkward import assert_predicts, quietly
from runners import (
    FILE_RUNNERS,
    FRAME_RUNNERS,
    c_file,
    duckdb_frame,
    duckdb_select,
    onnx_frame,
    sqlite_frame,
    sqlite_import,
)

import hingewood

pytestmark = pytest.mark.filterwarnings("ignore:.*(unseen|differs from|read as categories)")


def mixed(seed, target, rows=150):
    """Every column moves the target."""
    random = np.random.default_rng(seed)
    signals = random.normal(size=(10, rows))

    def pick(signal, *choices):
        return np.array(choices)[(signal.argsort().argsort() * len(choices)) // rows]

    start = pd.Timestamp("2000-02-28")
    frame = pd.DataFrame(
        {
            "male": signals[0] > 0,
            "loan": pick(signals[1], "no", "yes"),
            "born": start + pd.to_timedelta((signals[2] * 20_000).round(), "D"),
            "seen": start + pd.to_timedelta((signals[3] * 1e5).round(), "s"),
            "count": (signals[4] * 1e9).astype(np.int64),
            "price": (signals[5] * 30).round(2),
            "sale": pick(signals[6], "WD ", " New", "COD", "Plzeň", "3"),
            "zone": pick(signals[7], 7, 10, 0, 250),
            "children": pick(signals[8], 0, 1, 2, 3),
        }
    )
    for name in ("loan", "born", "price", "sale", "zone"):
        frame[name] = frame[name].mask(random.random(rows) < 0.08)
    value = signals.sum(axis=0)
    return frame.assign(y=value if target is None else pick(value, *target))


LINEAR = [
    (None, "tree", {"ccp_alpha": 0, "max_leaf_nodes": 40}),
    ("abc", "tree", {"ccp_alpha": 0, "categorical_split": "multiway"}),
    (None, "linear", {}),
    ("ab", "linear", {"loss": "log"}),
    ("abc", "linear", {}),
    ("abc", "svm", {"kernel": "linear", "precision": "double"}),
]
OTHERS = [
    (None, "forest", {"n_estimators": 20}),
    ("abc", "forest", {"n_estimators": 20}),
    (None, "svm", {"precision": "double"}),
    ("abc", "svm", {"precision": "double", "probability": True}),
    ("ab", "svm", {"precision": "double", "n_landmarks": 20}),
]


@pytest.mark.parametrize("source", ["file", "frame"])
@pytest.mark.parametrize(("seed", "case"), list(enumerate(LINEAR + OTHERS)))
def test_each_export_equals_predict(seed, case, source, tmp_path):
    target, kind, params = case
    path = tmp_path / "rows.csv"
    frame = mixed(seed, target)
    frame.to_csv(path, index=False)
    data = path if source == "file" else frame
    model = hingewood.train(data, "y", kind, categorical="zone", **params)

    new = mixed(100 + seed, target, 60)
    new["sale"] = new["sale"].replace({"WD ": "wd", "Plzeň": "PLZEŇ\u00a0", "COD": "never seen"})
    rows = pd.concat([frame, new], ignore_index=True)
    rows.to_csv(path, index=False, na_rep="NA" if seed % 2 else "")
    tolerance = 0 if kind in ("tree", "forest") else 1e-7
    assert_predicts(model, path, quietly(model.predict, rows), 0)
    for run in FILE_RUNNERS if case in LINEAR else [c_file]:
        assert_predicts(model, path, run(model, path), tolerance)
    for run in FRAME_RUNNERS if case in LINEAR else [onnx_frame]:
        assert_predicts(model, path, run(model, rows), max(tolerance, 1e-12))
    assert_predicts(model, path, onnx_frame(model, rows, reference=True), max(tolerance, 1e-12))


@pytest.mark.parametrize("case", LINEAR[3:] + OTHERS[2:], ids=str)
def test_each_export_equals_predict_where_encoded_rows_are_sparse(case, tmp_path):
    target, kind, params = case
    frame = mixed(0, target)[["price", "y"]].assign(shop=[f"s{row % 40}" for row in range(150)])
    model = hingewood.train(frame, "y", kind, **params)
    frame.loc[::7, "shop"] = "never seen"
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    for run in FILE_RUNNERS if case in LINEAR else [c_file]:
        assert_predicts(model, path, run(model, path), 1e-7)
    assert_predicts(model, path, onnx_frame(model, frame), 1e-7)


def write(path, cells, **more):
    pd.DataFrame({"x": cells, "z": 0, **more}).to_csv(path, index=False)
    return path


def learn(tmp_path, cells, kind, **options):
    """A model whose prediction tells the cells apart."""
    path = write(tmp_path / "training.csv", cells * 3, y=[*range(len(cells))] * 3)
    params = {"ccp_alpha": 0} if kind == "tree" else {}
    return hingewood.train(path, "y", kind, task="regress", drop="z", **params, **options)


@pytest.mark.parametrize("kind", ["tree", "linear"])
@pytest.mark.parametrize(
    ("trained", "given", "expected"),
    [
        (["no", "yes"], ["true", "FALSE", "1", "0.0", "Yes "], [1, 0, 1, 0, 1]),
        (["no", "unknown", "yes"], ["True", "False"], [2, 0]),
        (["False", "True", ""], ["1", "0", "true", "?"], [1, 0, 1, 2]),
        (["0", "1"], ["true", "false"], [1, 0]),
        (["007", "10", "2.5", ""], ["7", "10.00", "2.50", "+7", "NA"], [0, 1, 2, 0, 3]),
        (["1", "2", "3+"], ["1.0", "2", "3+"], [0, 1, 2]),
        (["<=50K", ">50K", "U.S."], ["<=50k.", " >50K.\t", "u.s"], [0, 1, 2]),
        (["Éire", "Łódź", "Москва"], ["éire", "ŁÓDŹ", "москва", "e\u0301ire"], [0, 1, 2, 0]),
        (["a", "A", "bb"], [" a", "A ", "BB"], [0, 1, 2]),
        (["Na", "K", ""], ["Na", "NA", " NA ", "k", "na"], [0, 2, 2, 1, 0]),
        (["1/13/2024", "1/14/2024"], ["2024-01-14", "2024-01-13 00:00:00"], [1, 0]),
        (["9:30", "10:45"], ["10:45:00", "09:30:00"], [1, 0]),
        ([str(2**60), str(2**60 + 1)], [str(2**60 + 1), str(2**60)], [1, 0]),
    ],
    ids=ascii,
)
def test_one_rule_matches_categories(trained, given, expected, kind, tmp_path):
    model = learn(tmp_path, trained, kind, categorical="x")
    values = model.predict(write(tmp_path / "plain.csv", trained))
    assert len(set(values)) == len(trained)
    path, frame = write(tmp_path / "rows.csv", given), pd.DataFrame({"x": given})
    found = [model.predict(path), model.predict(frame), onnx_frame(model, frame, reference=True)]
    found += [run(model, path) for run in FILE_RUNNERS]
    found += [run(model, frame) for run in FRAME_RUNNERS]
    for each in found:
        np.testing.assert_allclose(np.array(each, float), values[expected], atol=1e-12)


def test_a_compass_point_is_no_boolean(tmp_path):
    model = learn(tmp_path, ["N", "Y", "S"], "tree")
    with pytest.warns(UserWarning, match="2 cells with a category unseen"):
        model.predict(pd.DataFrame({"x": ["false", "1"]}))


def test_a_frames_padding_and_missing_words_mean_what_its_files_do(tmp_path):
    frame = pd.DataFrame({"x": ["WD", "WD ", "NA", " ", None] * 4, "y": [1, 1, 2, 3, 3] * 4})
    model = hingewood.train(frame, "y", "tree", ccp_alpha=0)
    assert model._model.features() == {"x": ["", "NA", "WD"]}
    path = write(tmp_path / "rows.csv", frame["x"])
    assert model.predict(path).tolist() == model.predict(frame).tolist() == frame["y"].tolist()


@pytest.mark.filterwarnings("ignore:.*like an identifier")
def test_many_categories_fit_in_an_onnx_graph():
    names = [f"category number {index}" for index in range(600)]
    frame = pd.DataFrame({"x": names})
    model = hingewood.DecisionTreeRegressor().fit(frame, range(600))
    assert onnx_frame(model, pd.DataFrame({"x": frame["x"].str.upper()})) == list(range(600))


@pytest.mark.parametrize("kind", ["tree", "linear"])
@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["1900-02-28", "1900-03-01", "1969-12-31", "2000-02-29", "2100-03-01", "NA"], {}),
        (["2024/03/15", "2024/03/16", "2024/12/31", ""], {}),
        (["15.03.2024", "01.04.2024", "02.04.2024 10:30"], {}),
        (["3/15/24", "12/1/99", "11/30/2024", "1/2/2024 9:05 PM", "1/2/2024 12:05 AM"], {}),
        (["15/03/2024", "1/4/2024", "02-04-2024 10:30"], {}),
        (["2024-03-01T00:30:00+02:00", "2024-02-29T22:45:00Z", "2024-02-29T17:10:00-05:30"], {}),
        (["2024-03-15 10:00:07.125", "2024-03-15 10:00:07.126", "2024-03-15 10:01:00"], {}),
        (["09:10", "10:30:15", "23:59:59.5", "?"], {}),
        (["1:15 PM", "12:30 AM", "12:30 PM", "36:00:00", "1 days 02:30:00"], {}),
        (["7%", "12.5%", "-3 %", "n/a"], {}),
        (["$1,234.50", "$12.25", "($3.50)", "-$7.00", "-"], {}),
        (["1.234,5", "0,25", "2.500", "-7,5"], {}),
        (["1.5 kg", "2.25 kg", "10 kg"], {}),
        (["1.5", " 2 ", "1e-05", "-3", "None", "#DIV/0!", "nan"], {}),
        (["1.5", "2.5", "-999", "-999.0", "unknown"], {"missing": ["-999", "unknown"]}),
        (["1.5", "2.5", "NaN", "-7"], {}),
        ([" $1,618.50 ", " $-   ", " $(4,533.75)", "-", "$32.00"], {}),
        (["1.618,50 €", "-   €", "-4.533,75 €"], {}),
        (["1.5", "2.5", "***", "...", "4"], {}),
        (["74.5 bhp", "0", "80", "60.25 bhp", "90 bhp", "99 bhp", "bhp"], {}),
        (["22.5 m2", "2.25 m2", "122 m2"], {}),
        (["20.5 sq. ft", "30.5 sq. ft", "12 sq. ft"], {}),
        (["18.00.00", "10.05.30", "9.15.00"], {}),
    ],
    ids=str,
)
def test_numbers_and_dates_are_read_as_they_are_written(cells, options, kind, tmp_path):
    model = learn(tmp_path, cells, kind, **options)
    assert model._model.features() == {"x": None}
    path = write(tmp_path / "rows.csv", cells)
    for run in FILE_RUNNERS:
        assert_predicts(model, path, run(model, path), 0 if kind == "tree" else 1e-9)


def test_days_count_alike_through_two_centuries():
    days = pd.DataFrame({"x": pd.date_range("1895-01-01", "2105-01-01", freq="11D")})
    model = hingewood.LinearSVR(scale="auto").fit(days, np.linspace(0, 100, len(days)))
    for run in (sqlite_frame, duckdb_frame):
        assert_predicts(model, days, run(model, days))


@pytest.mark.parametrize("kind", ["tree", "linear"])
@pytest.mark.parametrize("cast", ["TINYINT", "UBIGINT", "HUGEINT", "DECIMAL(38, 10)", "FLOAT"])
def test_every_type_of_number_serves(cast, kind, tmp_path):
    frame = pd.DataFrame({"x": [0, 1, 7, 127]})
    source = f"SELECT CAST(x AS {cast}) AS x FROM frame"
    for options in ({}, {"categorical": "x"}):
        model = learn(tmp_path, frame["x"].tolist(), kind, **options)
        assert_predicts(model, frame, duckdb_select(model, source, frame))


def test_a_large_integer_does_not_overflow_a_decimal():
    frame = pd.DataFrame({"x": [1, 5, 9, 10_000_000, 2**62]})
    model = hingewood.LinearSVR().fit(frame[:3], [0.1, 0.2, 0.4])
    for run in (sqlite_frame, duckdb_frame):
        np.testing.assert_allclose(run(model, frame), model.predict(frame), rtol=1e-14)


@pytest.mark.parametrize("kind", [hingewood.DecisionTreeRegressor, hingewood.LinearSVR])
def test_booleans_that_fit_took_as_numbers(kind, tmp_path):
    frame = pd.DataFrame({"x": [True, False, True, False], "z": [0, 0, 1, 1]})
    model = kind().fit(frame, [1, 2, 4, 8])
    frame.to_csv(tmp_path / "rows.csv", index=False)
    for run in FILE_RUNNERS:
        assert_predicts(model, frame, run(model, tmp_path / "rows.csv"))
    for run in FRAME_RUNNERS:
        assert_predicts(model, frame, run(model, frame))


def test_times_zones_and_nans_of_typed_columns():
    frame = pl.DataFrame(
        {
            "at": [datetime.time(9, 30), datetime.time(23, 0, 1, 500), None, datetime.time(0)],
            "when": [datetime.datetime(2024, 3, 1, hour, tzinfo=datetime.UTC) for hour in range(4)],
            "took": [datetime.timedelta(hours=hours) for hours in (1, 24, 50.5, 480)],
            "x": [1.0, np.nan, 3.0, None],
        }
    )
    model = hingewood.LinearSVR(scale="auto", impute=True).fit(frame, [1, 2, 4, 8])
    source = "SELECT * FROM frame; SET TimeZone = 'America/St_Johns'"
    assert_predicts(model, frame, duckdb_select(model, source, frame.to_arrow()))


def test_a_mark_for_missing_holds_in_a_frame_too(tmp_path):
    model = learn(tmp_path, ["1.5", "2.5", "-999"], "tree", missing="-999")
    frame = pd.DataFrame({"x": [1.5, 2.5, -999]})
    assert model.predict(frame).tolist() == model.predict(frame.to_numpy()).tolist() == [0, 1, 2]
    for run in FRAME_RUNNERS:
        assert run(model, frame) == [0, 1, 2]


@pytest.mark.parametrize("kind", ["tree", "linear"])
@pytest.mark.parametrize(
    ("trained", "given"),
    [
        (["1.5", "7"], ["seven", "inf", "1,234", "3-", "2024-03-15"]),
        (["2024-03-15", "2024-04-15"], ["soon", "01/02/2024", "2024-03-15 noon"]),
    ],
)
def test_a_cell_that_cannot_be_read_gives_no_prediction(trained, given, kind, tmp_path):
    model = learn(tmp_path, trained, kind)
    path = write(tmp_path / "rows.csv", [*given, trained[0]])
    for run in FILE_RUNNERS:
        gaps = np.isnan(np.array(run(model, path), float))
        assert gaps.tolist() == [True] * len(given) + [False]


def test_names_of_months_are_read_in_c_and_never_misread_in_sql(tmp_path):
    cells = ["15 Mar 2024", "March 17, 2024", "1-Sep-24", "2024-3-20"]
    model = learn(tmp_path, cells, "tree")
    path = write(tmp_path / "rows.csv", cells)
    assert c_file(model, path) == ["0", "1", "2", "3"]
    assert sqlite_import(model, path) == [None] * 4


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01", "2024-02", "2024-11"],
        ["3/2024", "11/2024", "Jan-25", "2023Q4", "Mar 2021"],
        ["15.03.99", "16.03.99", "01.04.99"],
        ["2024-03-15 18.00.00", "2024-03-15 9 PM", "20240315T220000", "2024-03-15"],
        ["2h 50m", "19h", "1 day 3 hours", "18h30", "3 p.m.", "4:30 p.m."],
        ["$1.5M", "$20K", "$7"],
        ["1.5 cc", "2.5 CC", "3.5 cc"],
    ],
    ids=str,
)
def test_rarer_spellings_are_read_or_give_no_prediction(cells, tmp_path):
    model = learn(tmp_path, cells, "linear")
    path = write(tmp_path / "rows.csv", cells)
    for run in FILE_RUNNERS:
        found = np.array(run(model, path), float)
        read = ~np.isnan(found)
        np.testing.assert_allclose(found[read], model.predict(path)[read], atol=1e-9)


def test_an_export_says_that_it_does_not_coerce(tmp_path):
    model = learn(tmp_path, ["1.5", "2.5", "<1"], "tree", coerce="x")
    for kind in ("sql", "c"):
        with pytest.warns(UserWarning, match="does not apply `coerce` to column 'x'"):
            model.export(kind)


@pytest.mark.parametrize("kind", ["tree", "linear"])
def test_ordered_categories_are_exported_by_name(kind, tmp_path):
    levels = pd.CategoricalDtype(["none", "low", "mid", "high", "top"], ordered=True)
    frame = pd.DataFrame({"x": pd.Series(["none", "low", "mid", "high", None] * 8, dtype=levels)})
    model = hingewood.train(frame.assign(y=[0, 1, 2, 3, 1.5] * 8), "y", kind, task="regress")
    rows = pd.DataFrame({"x": ["top", "High ", "mid", "low", "none", "other", None]})
    assert quietly(model.predict, rows)[0] > 2.9
    for run in FILE_RUNNERS:
        assert_predicts(model, rows, run(model, write(tmp_path / "rows.csv", rows["x"])))
    for run in FRAME_RUNNERS:
        assert_predicts(model, rows, run(model, rows))
