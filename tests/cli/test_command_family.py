import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

MODELS = ["--kernel linear", "--model linear"]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def numbers(rows, name):
    return np.array([float(row[name]) for row in rows])


@pytest.fixture
def prices(command):
    """Writes prices.csv, where price = 7 + 0.002 area - 3 age + 5 if in town, and returns them."""
    random = np.random.default_rng(0)
    area, age, town = random.uniform(500, 9000, 80), random.random(80), random.random(80) < 0.5
    price = 7 + 0.002 * area - 3 * age + 5 * town
    cells = zip(area, age, np.where(town, "town", "farm"), price, strict=True)
    lines = ["area,age,place,price", *(",".join(map(str, row)) for row in cells), "900,0.5,farm,"]
    Path("prices.csv").write_text("\n".join(lines) + "\n")
    return price


@pytest.mark.parametrize("flags", ["", "--nu 0.4", "--model linear --C 0.01"])
def test_regression_is_inferred_and_scored(command, prices, flags):
    out, err = command.run(f"train prices.csv --target price -o m.hw {flags}")
    assert "regress price (inferred)" in out
    assert "left out 1 row" in err
    predicted = numbers(rows_of(command.run("predict m.hw prices.csv")[0]), "prediction")[:-1]
    result = command.json("evaluate m.hw prices.csv")
    assert list(result.pop("scores")) == ["rmse", "mae", "r2", "median_ae", "mape"]
    assert result == pytest.approx(
        {
            "rows": 80,
            "rmse": metrics.root_mean_squared_error(prices, predicted),
            "median_ae": metrics.median_absolute_error(prices, predicted),
            "mape": metrics.mean_absolute_percentage_error(prices, predicted),
            "mae": metrics.mean_absolute_error(prices, predicted),
            "r2": metrics.r2_score(prices, predicted),
        }
    )
    assert "RMSE" in command.run("evaluate m.hw prices.csv")[0]
    assert "no decision values" in command.error("predict m.hw prices.csv --decision", 2)


def test_a_regressor_is_scored_on_held_out_rows(command, prices):
    result = command.json("train prices.csv --target price --model linear --holdout 0.25")
    assert result["rows"] == 60
    assert result["holdout"]["r2"] > 0.999


@pytest.mark.parametrize("flags", MODELS)
def test_the_equation_is_in_the_users_units(command, prices, flags):
    command.run(f"train prices.csv --target price -o m.hw --C 100 --epsilon 0 --tol 1e-8 {flags}")
    (equation,) = command.json("show m.hw")["equations"]
    weights = {term.get("category", term["column"]): term["weight"] for term in equation["terms"]}
    assert weights == pytest.approx({"area": 0.002, "age": -3, "farm": -2.5, "town": 2.5}, rel=1e-4)
    assert equation["intercept"] == pytest.approx(9.5, rel=1e-4)
    text = command.run("show m.hw")[0]
    assert "+ 0.002 * area\n  - 3 * age\n" in text
    assert "* [place is town]" in text


@pytest.mark.parametrize("flags", MODELS)
def test_a_hard_margin_is_shown(command, flags):
    Path("three.csv").write_text("a,b,y\n0,0,no\n2,0,yes\n0,2,yes\n5,5,yes\n")
    words = f"train three.csv --target y --C inf --scale none --tol 1e-9 -o m.hw {flags}"
    assert command.json(words)["params"]["C"] == "inf"
    text = command.run("show m.hw")[0]
    assert "0.707107" in text
    assert "3 on the margin, 0 inside it, 0 on the wrong side" in text
    assert "Decision value for yes against no =\n  -1\n  + 1 * a\n  + 1 * b\n" in text


@pytest.mark.parametrize("flags", ["", "--nu 0.85", "--model linear --loss hinge"])
def test_the_counts_at_the_margin_match_the_decision_values(command, prices, flags):
    train = "train prices.csv --target place --drop price --tol 1e-9 -o m.hw"
    command.run(f"{train} {flags}")
    rows = rows_of(command.run("predict m.hw prices.csv --decision --keep place")[0])
    reach = numbers(rows, "decision") * [1 if row["place"] == "town" else -1 for row in rows]
    (margin,) = command.json("show m.hw")["margins"]
    on_margin = np.abs(reach - 1) < 1e-5
    assert margin["on_margin"] == on_margin.sum()
    assert margin["inside"] == ((reach >= 0) & (reach < 1) & ~on_margin).sum()
    assert margin["wrong_side"] == (reach < 0).sum()


def test_outliers_need_no_target(command):
    points = np.random.default_rng(0).normal(size=(200, 2))
    np.savetxt("cloud.csv", points, delimiter=",", header="a,b", comments="")
    assert command.json("train cloud.csv --task outliers --nu 0.1 -o m.hw")["task"] == "outliers"
    assert 10 <= command.json("evaluate m.hw cloud.csv")["outliers"] <= 20
    Path("new.csv").write_text("a,b,truth\n1,1,1\n9,9,-1\n-9,0,1\n")
    rows = rows_of(command.run("predict m.hw new.csv --decision")[0])
    assert [row["prediction"] for row in rows] == ["inlier", "outlier", "outlier"]
    assert list(numbers(rows, "decision") >= 0) == [True, False, False]
    assert command.json("evaluate m.hw new.csv --target truth")["confusion"] == [[1, 0], [1, 1]]
    assert "0 or more means inlier" in command.run("show m.hw")[0]


@pytest.mark.parametrize("flags", ["--probability true", "--model linear --loss log"])
def test_probabilities_have_a_column_for_each_class(command, shapes, flags):
    result = command.json(f"train shapes.csv --target shape -o m.hw --seed 7 {flags}")
    assert result["params"]["random_state"] == 7
    rows = rows_of(command.run("predict m.hw shapes.csv --proba --decision")[0])
    chances = np.column_stack([numbers(rows, f"probability_{name}") for name in result["labels"]])
    assert_allclose(chances.sum(axis=1), 1)
    assert [row["prediction"] for row in rows] == [result["labels"][i] for i in chances.argmax(1)]


def test_a_precomputed_kernel_is_not_scaled(command):
    Path("kernel.csv").write_text("k0,k1,y\n1,-1,a\n-1,1,b\n")
    command.run("train kernel.csv --target y --kernel precomputed --C 10 -o m.hw")
    rows = rows_of(command.run("predict m.hw - --decision", stdin=b"k0,k1\n-5,5\n")[0])
    assert_allclose(numbers(rows, "decision"), [5], rtol=1e-6)


@pytest.mark.parametrize("flags", ["", "--model linear"])
def test_a_warm_start_may_replace_its_own_file(command, shapes, flags):
    words = f"train shapes.csv --target shape -o m.hw {flags}"
    cold, warm = command.json(words), command.json(words + " --warm-start m.hw")
    assert warm["iterations"] < cold["iterations"]
    assert warm["objective"] == pytest.approx(cold["objective"], rel=1e-3)


@pytest.mark.parametrize("rows", [90, 3000])
@pytest.mark.parametrize(("precision", "noise"), [("auto", 1e-6), ("single", 0.1)])
def test_a_linear_boundary_around_the_origin_is_reported_as_absent(command, rows, precision, noise):
    """Some half of the rows has a mean of zero, so the optimum is w = 0."""
    cloud = np.random.default_rng(0).normal(size=(rows, 4))
    np.savetxt("cloud.csv", cloud, delimiter=",", header="a,b,c,d", comments="")
    flags = f"--kernel linear --precision {precision}"
    out, err = command.run(f"train cloud.csv --task outliers {flags} --json -o m.hw")
    fit = json.loads(out)
    assert (fit["converged"], fit["objective"], fit["duality_gap"]) == (True, 0, 0)
    assert "no margin exists" in err
    assert "did not converge" not in err
    lines = command.run("predict m.hw cloud.csv --decision")[0].splitlines()[1:]
    assert max(abs(float(line.split(",")[1])) for line in lines) < noise


def test_a_model_takes_a_libsvm_label_that_is_not_finite_as_missing(command):
    Path("train.txt").write_text("a 1:-1\na 1:-0.8\nb 1:0.8\nb 1:1\n")
    Path("new.txt").write_text("nan 1:1\n-inf 1:-1\na 1:-1\n")
    command.run("train train.txt -o m.hw")
    assert command.run("predict m.hw new.txt") == ("prediction\nb\na\na\n", "")
    out, err = command.run("evaluate m.hw new.txt --json")
    assert json.loads(out)["rows"] == 1
    assert "2 rows" in err
    assert "line 1: 'nan' is not a finite label" in command.error("train new.txt -o n.hw", 1)


def test_a_switch_without_a_value_is_on(command, shapes):
    trained = command.json("train shapes.csv --probability --target shape -o model.hw")
    assert trained["params"]["probability"] is True


def test_every_count_of_rows_leaves_out_those_without_a_target(command, prices):
    flags = "prices.csv --target price"
    assert command.json(f"cv {flags}")["rows"] == 80
    assert command.json(f"compare {flags}")["rows"] == 80
    trained = command.json(f"train {flags} --holdout 0.25")
    assert trained["rows"] + trained["holdout"]["rows"] == 80


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--probability shapes.csv", True),
        ("--probability -", True),
        ("--probability false shapes.csv", False),
        ("shapes.csv --probability", True),
    ],
)
def test_a_switch_may_stand_before_the_data(command, shapes, words, expected):
    command.run(f"train --target shape {words} -o model.hw", stdin=Path("shapes.csv").read_bytes())
    assert command.json("show model.hw")["params"]["probability"] is expected
