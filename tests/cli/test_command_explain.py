import csv
import io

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
