import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics


def predictions(command, words):
    return pd.read_csv(io.StringIO(command.run(f"predict {words}")[0]))


@pytest.fixture
def houses(command):
    """Writes houses.csv, in which rows 7 and 31 have a price that the area does not explain."""
    random = np.random.default_rng(0)
    area = random.integers(40, 200, 60)
    price = area * 1000 + random.integers(-5000, 5000, 60)
    price[[7, 31]] += [90000, -70000]
    table = pd.DataFrame({"name": [f"house {row}" for row in range(60)], "area": area})
    table = table.assign(price=price)
    table.to_csv("houses.csv", index=False)
    command.run("train houses.csv --target price --drop name --model linear -o houses.hw")
    return table


def test_the_worst_rows_have_the_largest_squared_errors(command, houses):
    errors = (predictions(command, "houses.hw houses.csv")["prediction"] - houses["price"]) ** 2
    worst = command.json("evaluate houses.hw houses.csv --worst 4 --keep name")["worst"]
    assert [each["row"] for each in worst] == list(errors.nlargest(4).index)
    assert [each["share"] for each in worst] == pytest.approx(errors.nlargest(4) / errors.sum())
    assert (worst[0]["line"], worst[0]["kept"]) == (9, {"name": "house 7"})
    assert worst[0]["truth"] == houses["price"][7]


def test_evaluate_gives_the_command_that_says_why(command, houses):
    flag = command.run("evaluate houses.hw houses.csv --worst 2")[0].split()[-2:]
    assert flag == ["--row", "7,31"]
    out = command.run(f"explain houses.hw houses.csv {' '.join(flag)}")[0]
    assert [line.split()[-1] for line in out.splitlines() if line.startswith("True value")] == [
        str(houses["price"][row]) for row in (7, 31)
    ]
    both = command.json("explain houses.hw houses.csv --row 31,7")
    assert both["row_numbers"] == [31, 7]


def test_a_row_without_a_target_keeps_the_others_in_their_places(command, houses):
    houses.astype({"price": "Int64"}).assign(price=lambda t: t["price"].mask(t.index < 3)).to_csv(
        "gaps.csv", index=False
    )
    worst = command.json("evaluate houses.hw gaps.csv --worst 99 --keep name")["worst"]
    assert len(worst) == 57
    assert all(each["kept"]["name"] == f"house {each['row']}" for each in worst)


def test_classes_are_listed_from_the_weakest(command, model):
    truth = pd.read_csv("shapes.csv")["shape"]
    guessed = predictions(command, "model.hw shapes.csv")["prediction"]
    expected = metrics.classification_report(truth, guessed, output_dict=True)
    classes = command.json("evaluate model.hw shapes.csv")["classes"]
    assert [each["f1"] for each in classes] == sorted(each["f1"] for each in classes)
    for each in classes:
        own = [each[name] for name in ("precision", "recall", "f1", "rows")]
        assert own == pytest.approx(list(expected[each["label"]].values()))


def test_a_classifier_lists_its_surest_mistakes_first(command, shapes):
    command.run("train shapes.csv --target shape --model linear --loss log -o m.hw")
    rows = list(csv.reader(io.StringIO(command.run("predict m.hw shapes.csv --proba")[0])))
    truth = pd.read_csv("shapes.csv")["shape"]
    places = {label: rows[0].index(f"probability_{label}") for label in set(truth)}
    losses = {
        row: -np.log(float(cells[places[label]]))
        for row, (label, cells) in enumerate(zip(truth, rows[1:], strict=True))
        if cells[0] != label
    }
    worst = command.json("evaluate m.hw shapes.csv --worst 5")["worst"]
    assert [each["row"] for each in worst] == sorted(losses, key=losses.get, reverse=True)[:5]
    assert worst[0]["loss"] == pytest.approx(max(losses.values()))


def test_a_class_that_training_lacked_is_wrong_by_the_whole_decision_value(command):
    Path("two.csv").write_text("x,y\n-1,no\n1,yes\n")
    Path("new.csv").write_text("x,y\n-1,no\n3,maybe\n-2,yes\n")
    command.run("train two.csv --target y --kernel linear --C inf --scale none -o m.hw")
    worst = command.json("evaluate m.hw new.csv --worst 3")["worst"]
    assert [each["loss"] for each in worst] == pytest.approx([4, 3, 0], abs=1e-6)


def test_a_detector_lists_its_strongest_anomalies(command, houses):
    command.run("train houses.csv --task outliers --drop name -o m.hw")
    scores = predictions(command, "m.hw houses.csv --decision")["decision"]
    worst = command.json("evaluate m.hw houses.csv --worst 3")["worst"]
    assert [each["row"] for each in worst] == list(scores.nsmallest(3).index)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("evaluate houses.hw houses.csv --keep name", "--worst"),
        ("evaluate houses.hw houses.csv --worst 2 --keep nmae", "'name'"),
        ("evaluate houses.hw houses.csv --worst -1", "--worst"),
        ("explain houses.hw houses.csv --row 3,60", "0 to 59"),
    ],
)
def test_refusals(command, houses, words, message):
    with command.start(words) as process:
        assert message in process.communicate()[1].decode()
        assert process.returncode in {1, 2}
