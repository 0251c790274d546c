"""Which columns are learnt from, and how they are named and shown."""

import csv
import datetime
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hingewood as hw

MODELS = ["svm", "linear", "tree", "forest"]


def write(columns, name="rows.csv", **options):
    with Path(name).open("w", newline="") as file:
        csv.writer(file, **options).writerows([columns, *zip(*columns.values(), strict=True)])


def basic(rows):
    return {
        "mass": [row % 2 + row % 7 / 10 for row in range(rows)],
        "kind": ["ab"[row % 2] for row in range(rows)],
    }


def trained_columns(command, flags=""):
    _, warnings = command.run(f"train rows.csv --target kind -o model.hw {flags}")
    return [feature["name"] for feature in command.json("show model.hw")["features"]], warnings


@pytest.mark.parametrize(
    ("name", "cells", "kept"),
    [
        ("PassengerId", range(900, 0, -30), False),
        ("customer_no", range(900, 0, -30), False),
        ("id", range(6), False),
        ("", range(900, 0, -30), False),
        ("line", range(1, 31), False),
        ("guard", [f"Guard {row}, Mr. Owen" for row in range(30)], False),
        ("remark", [f"seen by guard {row}, twice" for row in range(30)], True),
        ("nothing", [""] * 30, False),
        ("price", range(900, 0, -30), True),
        ("price index", range(900, 0, -30), True),
        ("paid", range(900, 0, -30), True),
        ("day", range(1, 31), True),
        ("year", range(1990, 2020), True),
        ("shop_id", [row % 5 for row in range(30)], True),
        ("colour", ["red", "green", "blue", "pink", "grey", "teal"], True),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_only_identifiers_are_left_out(command, name, cells, kept):
    write({name: cells} | basic(len(cells)))
    name = name or "column1"
    features, warnings = trained_columns(command)
    assert features == ([name, "mass"] if kept else ["mass"])
    assert (f"'{name}'" in warnings) != kept
    columns = command.json("inspect rows.csv --target kind")["columns"]
    assert [column["name"] for column in columns if column["left_out"]] == ([] if kept else [name])
    if not kept:
        assert name in command.run("inspect rows.csv")[0].split("Left out")[1]
        assert command.run("predict model.hw -", stdin=b"mass\n1.3\n")[0].startswith("prediction")
        assert trained_columns(command, "--holdout 0.3")[0] == ["mass"]
        assert trained_columns(command, f"--use {name}") == ([name, "mass"], "")


def test_the_only_feature_stays(command):
    write({"id": range(30), "kind": ["a"] * 15 + ["b"] * 15})
    assert trained_columns(command) == (["id"], "")


def test_only_an_svm_leaves_out_a_thousand_categories(command):
    write({"town": [f"town {row % 1100} east" for row in range(3300)]} | basic(3300))
    assert trained_columns(command, "--model linear")[0] == ["mass"]
    assert trained_columns(command, "--model tree --ccp-alpha 0")[0] == ["town", "mass"]


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("target", ["kind", "price"])
def test_an_untidy_table_trains_with_no_flags(command, kind, target):
    rows = range(60)
    columns = basic(60) | {
        "OrderId": rows,
        "name": [f'Doe, "J{row}"\nof Leeds' for row in rows],
        "sold": [datetime.date(2024, 1, 1) + datetime.timedelta(3 * row) for row in rows],
        "price": ["NA" if row == 7 else f"${1000 + 37.5 * row:,.2f}" for row in rows],
        "blank": [""] * 60,
        "shop": [["north", "south", "?"][row % 3] for row in rows],
    }
    columns["kind"][4] = ""
    write(columns, delimiter=";")
    _, warnings = command.run(f"train rows.csv --target {target} --model {kind} -o model.hw")
    assert "left out 1 row with no label" in warnings
    assert command.json("show model.hw")["columns"] == 4
    assert command.json("evaluate model.hw rows.csv")["rows"] == 59
    assert command.json("show model.hw")["rows"] == 59
    assert "59 rows x 4 columns" in command.run("show model.hw")[0]
    refusal = command.error("explain model.hw rows.csv --effect OrderId", 2)
    assert "does not learn from column 'OrderId'" in refusal
    command.run(f"train rows.csv --target {target} --model {kind} --use blank -o model.hw")


@pytest.mark.parametrize(
    "words",
    [
        "train shapes.csv -o new.hw --target colur",
        "evaluate model.hw shapes.csv --target colur",
        "evaluate model.hw shapes.csv --numeric colur",
        "predict model.hw shapes.csv --keep colur",
        "predict model.hw shapes.csv --numeric colur",
        *(f"inspect shapes.csv --{flag} colur" for flag in ("drop", "use", "numeric")),
        *(
            f"train shapes.csv -o new.hw --target shape --{flag} colur"
            for flag in ("drop", "weight", "categorical", "use", "numeric")
        ),
    ],
)
def test_a_mistyped_name_gets_the_nearest(command, model, words):
    assert "did you mean 'colour'?" in command.error(words, 1)


def test_numbers_name_the_columns_of_a_file_without_a_header(command):
    Path("rows.csv").write_text("".join(f"{row % 2}.5,1,{row % 2}\n" for row in range(12)))
    command.run("train rows.csv --target 3 --categorical column3 --weight 2 -o model.hw")
    assert command.json("show model.hw")["target"] == "column3"
    assert command.json("evaluate model.hw rows.csv")["accuracy"] == 1
    words = "train rows.csv --header no --target 3 -o model.hw"
    assert "both target and weight" in command.error(words + " --weight column3", 2)
    assert "cannot be used" in command.error(words + " --drop 1 --use column1", 2)


def test_the_limit_on_classes(command, shapes):
    words = "train shapes.csv --target shape -o model.hw --limit classes="
    assert "3 classes, is past the limit classes of 2" in command.error(words + "2", 1)
    command.run(words + "3")


@pytest.mark.parametrize(
    ("early", "late", "rule", "threshold", "unit"),
    [
        ("2024-03-15", "2024-03-16", "2024-03-15 12:00", "2024-03-15", "days since 1970-01-01"),
        ("1950-03-10", "1950-03-20", "1950-03-15", "1950-03-15", "days since 1970-01-01"),
        (
            "2024-03-15 10:00:07",
            "2024-03-15 10:00:11",
            "2024-03-15 10:00:09",
            "2024-03-15 10:00:0[89]",
            "days since 1970-01-01",
        ),
        ("09:10", "10:30", "09:50", "10:00", "hours"),
    ],
)
def test_dates_and_times_are_shown_as_such(command, early, late, rule, threshold, unit):
    write({"when": [early, late] * 5, "kind": ["a", "b"] * 5})
    trained_columns(command, "--model tree --ccp-alpha 0")
    assert re.match(f"when <=? {rule} -> a", command.json("show model.hw")["rules"])
    assert re.search(f" {threshold}\n", command.run("inspect rows.csv --target kind")[0])
    trained_columns(command, "--model linear")
    assert f"* when ({unit})\n" in command.run("show model.hw")[0]


def zipf(count):
    shares = 1 / np.arange(1, count + 1)
    return shares / shares.sum()


TARGETS = {
    "sales": ("regress", lambda r: r.poisson(22 * r.random(300))),
    "many sales": ("regress", lambda r: r.poisson(22 * r.random(5000))),
    "few sales": ("regress", lambda r: r.poisson(8 * r.random(300))),
    "large sales": ("regress", lambda r: r.poisson(100 * r.random(2000))),
    "steady sales": ("regress", lambda r: r.poisson(9, 500)),
    "often none": ("regress", lambda r: r.poisson(15, 1000) * (r.random(1000) < 0.5)),
    "visits": ("regress", lambda r: r.negative_binomial(2, 0.3, 1000)),
    "letters": ("classify", lambda r: r.integers(1, 27, 300)),
    "digits": ("classify", lambda r: r.integers(0, 10, 100)),
    "a sample of codes": ("classify", lambda r: r.integers(0, 200, 600)),
    "uneven codes": ("classify", lambda r: r.choice(40, 2000, p=r.permutation(zipf(40)))),
    "ranked codes": ("classify", lambda r: r.choice(50, 3000, p=zipf(50))),
    "grades": ("classify", lambda r: 3 + r.binomial(6, 0.45, 2000)),
}


@pytest.mark.parametrize("name", TARGETS)
@pytest.mark.parametrize("seed", range(3))
def test_counts_are_regressed_and_codes_classified(command, name, seed):
    task, draw = TARGETS[name]
    y = draw(np.random.default_rng(seed))
    write({"x": np.arange(len(y)) % 7, "y": y})
    assert command.json("inspect rows.csv --target y")["task"] == task
    tree = hw.train(pd.read_csv("rows.csv"), "y", "tree", ccp_alpha=0, max_depth=1)
    assert hasattr(tree, "classes_") == (task == "classify")


@pytest.mark.parametrize(
    ("cells", "flags"),
    [
        ([f"name {row}" for row in range(40)], ""),
        ([f"name {min(row, 37)}" for row in range(40)], ""),
        (range(100, 112), ""),
        ([row / 7 for row in range(40)], "--task classify"),
    ],
)
def test_a_class_for_each_row_is_refused(command, cells, flags):
    columns = {"x": [row % 7 for row in range(len(cells))], "y": cells}
    write(columns)
    for words in (
        *(f"train --model {kind} -o model.hw" for kind in MODELS),
        *("train --tune -o model.hw", "cv", "compare"),
    ):
        message = command.run(f"{words} rows.csv --target y {flags}", 1)[1]
        assert "--task regress" in message
        assert "another column" in message
    with pytest.raises(ValueError, match='task="regress"'):
        hw.train(pd.DataFrame(columns), "y", task="classify")


def dotted(number):
    return f"{number:,}".replace(",", ".")


def test_every_command_doubts_a_target_with_points_beside_decimal_commas(command):
    prices = [25_461 + 1013 * row for row in range(40)]
    areas = [f"{50 + row},5" for row in range(40)]
    write({"area": areas, "price": map(dotted, prices)}, delimiter=";")
    write({"area": areas, "price": prices}, "clean.csv", delimiter=";")
    train = "train --target price --model tree --ccp-alpha 0"
    command.run(f"{train} clean.csv -o clean.hw")
    for words in (
        *(f"{train} -o model.hw", f"{train} --task regress -o model.hw", "cv --target price"),
        *("inspect", "inspect --target price", "compare --target price", "evaluate clean.hw"),
        *("explain --importance clean.hw", "report -o out.html clean.hw"),
    ):
        assert "'25.461' could be 25.461 or 25461" in command.error(f"{words} rows.csv", 1)
    with pytest.raises(ValueError, match=r"could be 25\.461 or 25461"):
        hw.train("rows.csv", "price")

    command.run(f"{train} rows.csv --decimal comma -o model.hw")
    assert command.json("evaluate model.hw rows.csv")["rmse"] == 0
    assert command.json("evaluate model.hw clean.csv")["rmse"] == 0
    assert hw.load("model.hw").predict("rows.csv").tolist() == prices


def test_labels_that_look_like_quantities_keep_their_spelling(command):
    write({"x": [0, 1, 2] * 5, "dose": ["0,5 mg", "1,5 mg", "2,5 mg"] * 5}, delimiter=";")
    command.run("train rows.csv --target dose --task classify -o model.hw")
    assert command.json("evaluate model.hw rows.csv")["accuracy"] == 1


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(
    "amounts",
    [[1787, 476, -88, 0, 4789, -3313], [250, 1000, 500, 2000], [*range(25_001, 25_012), 850]],
    ids=str,
)
def test_points_that_may_part_thousands_are_in_doubt(command, amounts, quoting):
    amounts = amounts * 4
    others = {"kind": ["ab"[abs(amount) > 900] for amount in amounts]}
    write({"sum": map(dotted, amounts)} | others, delimiter=";", quoting=quoting)
    write({"sum": amounts} | others, "clean.csv")
    train = "train --model tree --ccp-alpha 0 -o model.hw --target"
    command.run(f"{train} kind clean.csv")
    expected = command.run("predict model.hw clean.csv")[0]
    for words in ("inspect", f"{train} kind", f"{train} sum --task regress", "predict model.hw"):
        message = command.error(f"{words} rows.csv", 1)
        assert re.search(r"column 'sum': '\d+\.\d{3}' could be .* give --decimal", message)
    assert command.run("predict model.hw rows.csv --decimal comma")[0] == expected

    for mark in ("comma", "point"):
        command.run(f"{train} kind rows.csv --decimal {mark}")
        assert command.run("predict model.hw rows.csv")[0] == expected
        command.run(f"{train} sum rows.csv --decimal {mark} --task regress")
        assert command.json("evaluate model.hw rows.csv")["rows"] == len(amounts)


@pytest.mark.parametrize(
    "columns",
    [
        {"x": ["1.787", "4.760", "25.461", "476.000"]},
        {"x": ["1.787", "476", "2.5", "3.125"]},
        {"x": ["1.787", "476", "0.125", "3.125"]},
        {"x": ["1.787", "476", "1200", "3.125"]},
        {"x": ["1.787", "0", "-999", "3.125"]},
        {"x": ["1.787", "100", "12", "3.125"]},
        {"x": ["233", "246.264", "564", "126"]},
        {"x": ["1.787", "476", "12", "3.125"], "z": ["0.5", "1.5", "0.5", "2"]},
    ],
    ids=str,
)
def test_three_decimals_are_not_in_doubt(command, columns):
    write(columns | {"kind": "abab"})
    tree = hw.train("rows.csv", "x", "tree", task="regress", ccp_alpha=0, min_samples_split=9)
    assert tree.predict("rows.csv")[0] == pytest.approx(np.mean([float(x) for x in columns["x"]]))
    assert command.json("train rows.csv --target kind -o model.hw")["columns"] == len(columns)
    command.run("evaluate model.hw rows.csv")


@pytest.mark.parametrize("kind", ["svm", "linear", "forest --n-estimators 20"])
def test_a_warm_start_keeps_the_columns_and_their_kinds(command, kind):
    columns = basic(60) | {
        "state": ["xyz"[row % 3] for row in range(60)],
        "count": [1 + row % 4 for row in range(60)],
        "zone": [row % 5 for row in range(60)],
        "id": range(60),
        "order_id": range(100, 160),
    }
    write(columns)
    flags = f"--model {kind} --weight count"
    trained_columns(command, f"{flags} --drop state --categorical zone --use id")
    before = command.json("show model.hw")["features"]
    assert [feature["name"] for feature in before] == ["mass", "zone", "id"]
    warm = f"--model {kind} --warm-start model.hw"
    assert "left out" not in trained_columns(command, warm)[1]
    assert command.json("show model.hw")["features"] == before

    write(columns | {"extra": [row % 9 for row in range(60)]})
    features, warnings = trained_columns(command, warm)
    assert features == ["mass", "zone", "id"]
    assert "left out 'extra'" in warnings
    if "forest" not in kind:
        assert trained_columns(command, f"{warm} --use state --drop id")[0] == [
            "mass",
            "state",
            "zone",
        ]

    del columns["zone"]
    write(columns)
    message = command.error(f"train rows.csv --target kind -o model.hw {warm}", 1)
    assert "no column 'zone', which the warm start learnt from" in message


def test_a_warm_start_reads_the_file_and_takes_the_task_as_before(command):
    zones = [["007", "07", "none"][row % 3] for row in range(30)]
    write({"zone": zones, "kind": [row % 3 for row in range(30)], "note": ["1,234"] * 30})
    forest = "--model forest --n-estimators"
    trained_columns(
        command, f"{forest} 20 --task regress --categorical zone --missing none --drop note"
    )
    assert trained_columns(command, f"{forest} 30 --warm-start model.hw") == (["zone"], "")
    assert command.json("show model.hw")["task"] == "regress"


@pytest.mark.parametrize("kind", ["svm", "linear", "forest"])
def test_a_warm_refit_in_python_keeps_the_columns_of_train(kind):
    frame = pd.DataFrame(basic(60) | {"state": ["x", "y", "z"] * 20, "zone": [1, 2, 3, 4] * 15})
    model = hw.train(frame, "kind", kind, drop="state", categorical="zone", warm_start=True)
    before = model._model.features()
    for trees in (110, 120):
        if kind == "forest":
            model.set_params(n_estimators=trees)
        model.fit(frame.drop(columns="kind"), frame.kind)
        assert model._model.features() == before


def test_a_report_in_python_reads_the_target_as_training_did(command):
    prices = [dotted(25_461 + 1013 * row) for row in range(40)]
    write({"area": [f"{50 + row},5" for row in range(40)], "price": prices}, delimiter=";")
    model = hw.train("rows.csv", "price", "tree", decimal="comma")
    expected = model.report("rows.csv", [int(price.replace(".", "")) for price in prices])
    assert model.report("rows.csv").summary == expected.summary
