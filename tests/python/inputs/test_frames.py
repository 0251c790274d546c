import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.preprocessing import StandardScaler

import hingewood
from hingewood import SVC

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=[pd.DataFrame, pl.DataFrame], ids=["pandas", "polars"])
def make_frame(request):
    return request.param


@pytest.fixture
def cells():
    random = np.random.default_rng(0)
    size, colour = random.normal(50, 10, 90), random.choice(["red", "green", "blé"], 90)
    kind = np.where(colour == "red", "apple", np.where(size > 50, "melon", "lime"))
    return {"size": size.tolist(), "colour": colour.tolist(), "kind": kind.tolist()}


def one_hot(values):
    return np.array(values)[:, None] == np.unique(values)


def write_csv(frame, path):
    if isinstance(frame, pd.DataFrame):
        frame.to_csv(path, index=False)
    else:
        frame.write_csv(path)
    return path


def test_text_columns_are_one_hot(make_frame, cells):
    y = cells.pop("kind")
    frame, X = make_frame(cells), np.column_stack([cells["size"], one_hot(cells["colour"])])
    ours, theirs = (kind(gamma=0.1, tol=1e-7) for kind in (SVC, svm.SVC))
    expected = theirs.fit(X, y).decision_function(X)
    assert_allclose(ours.fit(frame, y).decision_function(frame), expected, atol=1e-4)
    assert ours.feature_names_in_.tolist() == ["size", "colour"]
    assert ours.n_features_in_ == 2


def test_train_imputes_and_standardises(make_frame, cells):
    size = StandardScaler().fit_transform(np.array(cells["size"])[:, None])
    X = np.column_stack([size, one_hot(cells["colour"])])
    expected = svm.SVC(gamma=0.5, tol=1e-7).fit(X, cells["kind"]).decision_function(X)
    model = hingewood.train(make_frame(cells), "kind", gamma=0.5, tol=1e-7)
    assert_allclose(model.decision_function(make_frame(cells)), expected, atol=1e-4)
    assert model.predict(make_frame({"colour": ["red"], "size": [None]})).tolist() == ["apple"]


def test_a_frame_and_its_file_give_one_model(make_frame, cells, tmp_path):
    cells["size"][3] = cells["colour"][5] = None
    cells["ripe"] = [row % 3 == 0 for row in range(90)]
    cells["shelf"] = [row % 4 for row in range(90)]
    cells["count"] = [1 + row % 2 for row in range(90)]
    frame = make_frame(cells)
    path = write_csv(frame, tmp_path / "fruit.csv")
    options = {"target": "kind", "categorical": ["shelf"], "weight": "count"}
    from_frame, from_file = hingewood.train(frame, **options), hingewood.train(path, **options)
    expected = from_file.decision_function(path)
    for model in (from_frame, from_file):
        for rows in (frame, path, pl.DataFrame(cells), pd.DataFrame(cells)):
            assert_array_equal(model.decision_function(rows), expected)


def test_train_finds_columns_by_name(make_frame, cells):
    dated = cells | {"day": [datetime.datetime(2020, 1, 1)] * 90}
    model = hingewood.train(make_frame(dated), "kind", drop="day", C=100)
    shuffled = make_frame(dict(reversed(dated.items())))
    assert model.score(shuffled, cells["kind"]) > 0.95
    with pytest.raises(hingewood.Error, match="colour"):
        model.predict(make_frame({"size": [1.0]}))
    with pytest.warns(UserWarning, match="mauve"):
        model.predict(make_frame({"size": [1.0], "colour": ["mauve"]}))


@pytest.mark.parametrize(
    "labels", [[-1, 1], [False, True], ["1", "2"], [0.5, 1.5], [2**62, 2**62 + 1]], ids=str
)
def test_train_keeps_the_targets_type(make_frame, labels):
    y = [labels[0]] * 10 + [labels[1]] * 10
    frame = make_frame({"x": [*range(10), *range(20, 30)], "y": y})
    predictions = hingewood.train(frame, "y", task="classify").predict(frame).tolist()
    assert predictions == y
    assert type(predictions[0]) is type(y[0])


def test_every_column_type_of_one_meaning_gives_one_model(cells):
    cells["size"] = [None, *map(round, cells["size"][1:])]
    cells["colour"][1] = None
    pandas, polars = pd.DataFrame(cells), pl.DataFrame(cells)
    frames = [
        pandas.astype({"size": "Int64", "colour": "category"}),
        pandas.astype({"size": "Float32", "colour": "string"}),
        pandas.astype(object),
        pandas.set_axis(range(90, 0, -1)),
        polars.cast({"size": pl.Int16, "colour": pl.Categorical}),
        polars.cast(
            {"size": pl.Decimal(9, 2), "colour": pl.Enum(["red", "green", "blé", "spare"])}
        ),
    ]
    expected = hingewood.train(pandas, "kind").decision_function(pandas)
    for frame in frames:
        assert_array_equal(hingewood.train(frame, "kind").decision_function(frame), expected)


def test_numeric_frames_equal_their_arrays(make_frame, cells):
    frame = make_frame({"size": cells["size"], "red": [c == "red" for c in cells["colour"]]})
    X = frame.to_numpy().astype(float)
    expected = SVC().fit(X, cells["kind"]).decision_function(X)
    model = SVC().fit(frame, cells["kind"])
    assert_array_equal(model.decision_function(frame), expected)
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        assert_array_equal(model.decision_function(X), expected)


def test_columns_without_names(cells):
    y = cells.pop("kind")
    named = pd.DataFrame(cells)
    unnamed = named.set_axis([0, 1], axis=1)
    model = SVC().fit(unnamed, y)
    assert not hasattr(model, "feature_names_in_")
    assert_array_equal(model.predict(unnamed), SVC().fit(named, y).predict(named))
