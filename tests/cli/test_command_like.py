from pathlib import Path

import numpy as np
import pandas as pd
import pytest


def month(seed, rows=300):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "spend": random.normal(50, 10, rows).round(2),
            "age": random.integers(18, 80, rows),
            "zone": random.integers(1, 4, rows),
            "noise": random.normal(size=rows).round(3),
            "shop": random.integers(0, 12, rows),
        }
    )
    left = table["spend"] + random.normal(0, 6, rows) > 60
    return table.assign(left=np.where(left, "yes", "no"))


@pytest.fixture
def months(command):
    for seed, name in enumerate(["may.csv", "june.csv"]):
        month(seed).to_csv(name, index=False)


@pytest.mark.parametrize(
    "flags",
    [
        "--target left --drop noise --categorical zone --C 4 --gamma 0.1",
        "--target left --model linear --loss log --costs yes=5",
        "--target left --positive no --min-precision 0.95",
        "--target left --min-recall 0.9 --group shop",
        "--target left --model forest --n-estimators 9 --threshold 0.3 --weight age",
        "--target spend --model tree --monotonic-cst age=1 --max-depth 3",
        "--target spend --C 9 --epsilon 1 --conformal",
        "--target spend --target age --model forest --n-estimators 3",
        "--task outliers --drop left --nu 0.2",
    ],
)
def test_it_equals_typing_the_flags_again(command, months, flags):
    command.run(f"train may.csv {flags} -o may.hw")
    out = command.run("train june.csv --like may.hw -o like.hw")[0]
    assert "No difference" in out
    command.run(f"train june.csv {flags} -o typed.hw")
    assert command.run("predict like.hw may.csv") == command.run("predict typed.hw may.csv")


def test_it_reads_the_file_as_before(command):
    for seed, name in enumerate(["may.csv", "june.csv"]):
        table = month(seed)
        table.loc[::9, "spend"] = None
        table.to_csv(name, index=False, sep="|", na_rep="-999")
    flags = "--target left --model linear --separator | --missing -999"
    command.run(f"train may.csv {flags} -o may.hw")
    command.run("train june.csv --like may.hw -o like.hw")
    command.run(f"train june.csv {flags} -o typed.hw")
    assert Path("like.hw").read_bytes() == Path("typed.hw").read_bytes()


def test_flags_override_it_and_tuned_values_carry_over(command, months):
    command.run("train may.csv --target left --grid C=8,32 --gamma 0.05 -o may.hw")
    command.run("train june.csv --like may.hw --gamma 0.5 -o june.hw")
    before, after = (command.json(f"show {name}.hw")["params"] for name in ("may", "june"))
    assert after == before | {"gamma": 0.5}


def test_it_says_what_differs(command, months):
    command.run("train may.csv --target left --categorical zone -o may.hw")
    july = month(2).assign(note=1)
    july.loc[:20, ["zone", "left"]] = [9, "paused"]
    july.assign(age=july["age"] + 30).to_csv("july.csv", index=False)
    found = command.json("train july.csv --like may.hw -o july.hw")["differences"]
    assert found[:3] == [
        "The data has new columns: 'note'.",
        "The target has new classes: 'paused'.",
        "Column 'zone' has new categories: '9'.",
    ]
    assert any(line.startswith("Column 'age' has moved") for line in found)
    assert not any("'spend'" in line for line in found)
    assert "note" not in command.run("show july.hw")[0]


def test_a_column_that_is_gone_must_be_dropped_by_name(command, months):
    command.run("train may.csv --target left -o may.hw")
    month(1).drop(columns="age").to_csv("july.csv", index=False)
    assert "--drop 'age'" in command.error("train july.csv --like may.hw -o july.hw", 1)
    assert "'age'" in command.run("train july.csv --like may.hw --drop age -o july.hw")[0]


def test_a_constraint_follows_its_column_by_name(command, months):
    flags = "--target spend --model tree --ccp-alpha 0 --monotonic-cst"
    command.run(f"train may.csv {flags} noise=-1,age=1 -o named.hw")
    command.run(f"train may.csv {flags} 1,0,-1,0,0 -o placed.hw")
    assert command.run("predict named.hw june.csv") == command.run("predict placed.hw june.csv")
    assert "'noise'" in command.error(f"train may.csv {flags} nois=1 -o m.hw", 2)


def test_the_other_columns_are_compared_when_one_is_gone(command, months):
    command.run("train may.csv --target left --categorical zone -o may.hw")
    month(1).drop(columns=["noise", "zone"]).eval("age = age + 30").to_csv("july.csv", index=False)
    found = command.json("train july.csv --like may.hw --drop noise,zone -o m.hw")["differences"]
    assert [line.split(":")[0] for line in found] == [
        "The data no longer has these columns",
        "Column 'age' has moved",
    ]


def test_lines_that_were_skipped_among_the_rows_are_not_skipped_again(command, months):
    for name in ["may.csv", "june.csv"]:
        Path(name).write_text("1,2,3,4,5,6\n" + Path(name).read_text())
    assert command.json("train may.csv --target left --skip-lines 1,9,20 -o may.hw")["rows"] == 298
    assert command.json("train june.csv --like may.hw -o june.hw")["rows"] == 300


def test_one_typing_error_does_not_rename_a_class(command, months):
    command.run("train may.csv --target left -o may.hw")
    june = month(1)
    june.loc[0, "left"] = "Yes"
    june.to_csv("june.csv", index=False)
    merged = command.json("train june.csv --like may.hw --case merge -o june.hw")
    assert merged["labels"] == ["no", "yes"]
    kept = command.json("train june.csv --like may.hw --case keep -o june.hw")
    assert kept["differences"] == ["The target has new classes: 'Yes'."]
