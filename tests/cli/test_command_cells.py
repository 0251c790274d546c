from pathlib import Path

import numpy as np
import pytest

TRAIN = "train shapes.csv --target shape -o model.hw"


def test_every_summary_says_that_the_model_is_approximate(command, shapes):
    for words in (f"{TRAIN} --cell-size 20", "show model.hw"):
        found = command.json(words)
        assert found["approximate"] is True
        assert found["cells"] > 2
        assert found["duality_gap"] <= 1e-3
        assert f"{found['cells']}; the model is approximate" in command.run(words)[0]
    assert command.json(f"{TRAIN} --cell-size auto")["approximate"] is False


def test_the_training_rows_that_weigh_most_are_near(command):
    x = np.random.default_rng(0).uniform(0, 10, 300)
    Path("wave.csv").write_text("x,y\n" + "".join(f"{each},{np.sin(each)}\n" for each in x))
    Path("one.csv").write_text("x\n5\n")
    command.run("train wave.csv --target y --cell-size 30 --epsilon 0 -o model.hw")
    (found,) = command.json("explain model.hw one.csv")["influential_rows"]
    rows = [each["row"] for each in found]
    assert len(set(rows)) == 5
    assert np.abs(x[rows] - 5).max() < 2


@pytest.mark.parametrize("target", ["shape", "mass"])
def test_the_report_says_so_too(command, shapes, target):
    command.run(f"train shapes.csv --target {target} --cell-size 20 -o model.hw")
    command.run("report model.hw shapes.csv -o page.html")
    page = Path("page.html").read_text()
    assert "is approximate: it has a machine in each of" in page
    assert "The gap is that of the worst cell" in page


def test_tuning_keeps_cells(command, shapes):
    assert command.json(f"{TRAIN} --cell-size 20 --tune --folds 2")["cells"] > 2
    assert command.json(f"{TRAIN} --grid cell_size=20,30")["params"]["cell_size"] in (20, 30)


@pytest.mark.parametrize("flags", ["--target shape --nu 0.3", "--task outliers"])
def test_other_formulations_refuse_cells(command, shapes, flags):
    error = command.run(f"train shapes.csv {flags} --cell-size 20 -o model.hw", code=2)[1]
    assert "cell_size does not go" in error


def test_compare_approximates_a_large_table_and_says_so(command):
    X = np.random.default_rng(0).integers(0, 99, size=(68_000, 2))
    rows = np.c_[X, (X[:, 0] > 40) & (X[:, 1] > 40)]
    np.savetxt("large.csv", rows, "%d", ",", header="a,b,y", comments="")
    text = command.run("compare large.csv --target y --folds 2 --time-limit 2")[0]
    assert "the SVM is approximate" in " ".join(text.split())
