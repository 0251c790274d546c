"""An ordered category is its rank, and keeps its names."""

import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import hingewood

pytestmark = pytest.mark.filterwarnings("error")

LEVELS = ["none", "low", "mid", "high", "top"]


def frame(cells, levels=LEVELS):
    return pd.DataFrame({"risk": pd.Categorical(cells, levels, ordered=True), "town": "Ely"})


# No row is "top", and most are low, where an unseen category would go.
X = frame(["none", "none", "low", "low", "mid", "high"] * 10)
y = (X["risk"] >= "mid").astype(int)
RIGHT = [0, 0, 1, 1, 1]


@pytest.mark.parametrize("kind", ["tree", "forest", "linear", "svm"])
def test_a_level_that_training_lacked_takes_its_place(kind, tmp_path):
    model = hingewood.train(X.assign(y=y), "y", kind)
    model.save(tmp_path / "model.hw")
    plain = pd.DataFrame({"risk": LEVELS, "town": "Ely"})
    for each in (model, hingewood.load(tmp_path / "model.hw"), pickle.loads(pickle.dumps(model))):
        for rows in (frame(LEVELS), frame(LEVELS, LEVELS[::-1]), plain):
            assert each.predict(rows).tolist() == RIGHT


def test_arrow_has_ordered_categories_too():
    model = hingewood.DecisionTreeClassifier().fit(pa.Table.from_pandas(X), y)
    assert model.predict(pa.Table.from_pandas(frame(LEVELS))).tolist() == RIGHT


@pytest.mark.parametrize("levels", [[100, 5, 20, 1, 7], pd.interval_range(0, 5)], ids=str)
def test_levels_need_not_be_text(levels):
    rows = pd.DataFrame({"risk": X["risk"].cat.rename_categories(levels)})
    model = hingewood.DecisionTreeClassifier().fit(rows, y)
    assert model.predict(frame(levels, levels)[["risk"]]).tolist() == RIGHT
    assert model.predict(pd.DataFrame({"risk": [str(each) for each in levels]})).tolist() == RIGHT


def test_a_column_of_numbers_takes_the_value_of_a_level():
    model = hingewood.DecisionTreeRegressor().fit(pd.DataFrame({"risk": [5, 20]}), [5, 20])
    assert model.predict(frame([20, 5], [20, 5])[["risk"]]).tolist() == [20, 5]


def test_a_constraint_follows_the_order():
    noisy = X["risk"].map({"none": 1, "low": 0, "mid": 3, "high": 2}).astype(float)
    model = hingewood.DecisionTreeRegressor(monotonic_cst=[1, 0]).fit(X, noisy)
    predicted = model.predict(frame(LEVELS))
    assert (np.diff(predicted) >= 0).all() and predicted[0] < predicted[-1]


def test_the_order_can_be_declined():
    for model in (
        hingewood.train(X.assign(y=y), "y", "tree", categorical="risk"),
        hingewood.DecisionTreeClassifier(categorical_features=["risk", "town"]).fit(X, y),
    ):
        with pytest.warns(UserWarning, match="unseen in training, such as 'top'"):
            model.predict(frame(LEVELS))


def test_explanations_name_the_levels():
    model = hingewood.DecisionTreeClassifier().fit(X, y)
    assert model.rules().startswith("risk <= low -> 0")
    assert model.explain(frame(["top"])).paths[0].startswith("Because risk > low,")
    effect = model.partial_dependence(frame(LEVELS), "risk")
    assert (effect.points, effect.values[:, -1].tolist()) == (LEVELS, RIGHT)


def test_a_stranger_among_the_levels_is_named():
    model = hingewood.DecisionTreeClassifier().fit(X, y)
    with pytest.warns(UserWarning, match="unseen in training, such as 'vast'"):
        model.predict(pd.DataFrame({"risk": ["vast", "low"], "town": "Ely"}))


def test_the_command_reads_levels_from_a_file(command):
    model = hingewood.train(X.assign(y=y), "y", "tree")
    model.save("model.hw")
    frame(LEVELS).assign(y=RIGHT).to_csv("rows.csv", index=False)
    assert model.predict("rows.csv").tolist() == RIGHT
    assert command.run("predict model.hw rows.csv")[0].split()[-5:] == list("00111")
    assert "levels none < low < mid < high < top" in command.run("show model.hw")[0]
    assert "top" in command.run("explain model.hw rows.csv --row 4")[0]
