import csv
import io
import re
from pathlib import Path

import numpy as np
import pytest


@pytest.mark.parametrize("kind", ["svm", "linear", "tree", "forest"])
def test_values_add_up_to_what_predict_gives(command, shapes, kind):
    command.run(f"train shapes.csv --target shape --model {kind} -o model.hw")
    flag = "--proba" if kind in ("tree", "forest") else "--decision"
    predicted = list(csv.reader(io.StringIO(command.run(f"predict model.hw shapes.csv {flag}")[0])))
    expected = np.array([row[1:] for row in predicted[1:]], float)
    found = command.json("explain model.hw shapes.csv")
    assert found["feature_names"] == ["size", "mass", "colour"]
    assert np.allclose(np.sum(found["values"], 1) + found["base_values"], expected)
    lines = list(csv.reader(io.StringIO(command.run("explain model.hw shapes.csv")[0])))
    assert np.allclose(np.array([line[2:] for line in lines[1:]], float).sum(1), expected.ravel())

    text = command.run("explain model.hw shapes.csv --row 17")[0]
    assert "line 19" in text
    assert "missing" in text
    assert f"{expected[17].max():.6g}" in text


def test_importance_and_effect(command, model):
    columns = command.json("explain model.hw shapes.csv --importance")["columns"]
    assert [column["name"] for column in columns] == ["size", "mass", "colour"]
    points = command.json("explain model.hw shapes.csv --effect colour")["points"]
    assert sorted(points) == ["green", "missing", "red"]


def test_refusals(command, model):
    assert "0 to 119" in command.error("explain model.hw shapes.csv --row 120", 2)
    assert "did you mean 'colour'" in command.error("explain model.hw shapes.csv --effect color", 2)
    assert "excludes" in command.error("explain model.hw shapes.csv --row 1 --importance", 2)


@pytest.mark.parametrize("kind", ["svm", "linear", "tree", "forest"])
def test_wide_sparse_rows_get_values_for_their_own_cells(command, kind):
    random = np.random.default_rng(0)
    cells = [{row % 3 + 1, *map(int, random.integers(1, 9, 3) * 700)} for row in range(60)]
    lines = [
        f"{row % 3} " + " ".join(f"{index}:1" for index in sorted(own))
        for row, own in enumerate(cells)
    ]
    Path("words.svm").write_text("\n".join(lines) + "\n")
    command.run(f"train words.svm --model {kind} -o model.hw")
    flag = "--proba" if kind in ("tree", "forest") else "--decision"
    predicted = list(csv.reader(io.StringIO(command.run(f"predict model.hw words.svm {flag}")[0])))
    expected = np.array([row[1:] for row in predicted[1:]], float)

    found = command.json("explain model.hw words.svm")
    for row, own in enumerate(cells):
        assert {found["feature_names"][column] for column in found["columns"][row]} <= {
            f"x[{index}]" for index in own
        }
        assert len(found["values"][row]) == len(found["columns"][row])
        total = np.sum([found["base_values"], *found["values"][row]], axis=0)
        assert np.allclose(total, expected[row], atol=1e-5)

    totals = np.zeros_like(expected)
    for line in csv.DictReader(io.StringIO(command.run("explain model.hw words.svm")[0])):
        row = int(line["row"])
        assert line["column"] in {"(base)", *(f"x[{index}]" for index in cells[row])}
        totals[row, int(line["output"])] += float(line["value"])
    assert np.allclose(totals, expected, atol=1e-5)

    # A tree tells one class by the others' words alone, and so as it tells the empty row.
    row = next(row for row, own in enumerate(found["columns"]) if row % 3 in own)
    text = command.run(f"explain model.hw words.svm --row {row}")[0]
    assert re.search(rf"\(base\).*\n\s*x\[{row % 3 + 1}\] +1 +\+", text)
    total = float(text.partition("(sum)")[2].split()[0])
    assert total == pytest.approx(expected[row, row % 3], abs=1e-4)
    command.run(f"report model.hw words.svm --row {row} -o page.html")
    assert f"x[{row % 3 + 1}] = 1" in Path("page.html").read_text()
