"""Which columns are learnt from, and how they are named and shown."""

import csv
import datetime
import re
from pathlib import Path

import pytest

MODELS = ["svm", "linear", "tree", "forest"]


def write(columns, name="rows.csv", **options):
    with Path(name).open("w", newline="") as file:
        csv.writer(file, **options).writerows([columns, *zip(*columns.values(), strict=True)])


def basic(rows):
    return {
        "mass": [row % 2 + row % 7 / 10 for row in range(rows)],
        "kind": ["ab"[row % 2] for row in range(rows)],
    }


def learnt(command, flags=""):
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
        ("remark", [f"seen by guard {row}, twice" for row in range(30)], False),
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
    features, warnings = learnt(command)
    assert features == ([name, "mass"] if kept else ["mass"])
    assert (f"'{name}'" in warnings) != kept
    columns = command.json("inspect rows.csv --target kind")["columns"]
    assert [column["name"] for column in columns if column["left_out"]] == ([] if kept else [name])
    if not kept:
        assert name in command.run("inspect rows.csv")[0].split("Left out")[1]
        assert command.run("predict model.hw -", stdin=b"mass\n1.3\n")[0].startswith("prediction")
        assert learnt(command, "--holdout 0.3")[0] == ["mass"]
        assert learnt(command, f"--use {name}") == ([name, "mass"], "")


def test_the_only_feature_stays(command):
    write({"id": range(30), "kind": ["a"] * 15 + ["b"] * 15})
    assert learnt(command) == (["id"], "")


def test_only_an_svm_leaves_out_a_thousand_categories(command):
    write({"town": [f"town {row % 1100} east" for row in range(3300)]} | basic(3300))
    assert learnt(command, "--model linear")[0] == ["mass"]
    assert learnt(command, "--model tree --ccp-alpha 0")[0] == ["town", "mass"]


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
    learnt(command, "--model tree --ccp-alpha 0")
    assert re.match(f"when <=? {rule} -> a", command.json("show model.hw")["rules"])
    assert re.search(f" {threshold}\n", command.run("inspect rows.csv --target kind")[0])
    learnt(command, "--model linear")
    assert f"* when ({unit})\n" in command.run("show model.hw")[0]
