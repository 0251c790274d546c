import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import hingewood

pytestmark = pytest.mark.filterwarnings("error")

FRAME = pd.DataFrame({"x": [1.125, 2.25, None, 7.5, 8.125, 9.25], "y": list("aaabbb")})


@pytest.mark.parametrize("kind", ["svm", "linear", "tree", "forest"])
def test_train_and_predict_take_the_readers_settings(kind, tmp_path):
    path = tmp_path / "rows.txt"
    FRAME.to_csv(path, sep="~", decimal=",", na_rep="-999", index=False)
    settings = {"separator": "~", "decimal": "comma", "missing": [-999], "header": True}
    model, expected = (
        hingewood.train(path, "y", kind, **settings),
        hingewood.train(FRAME, "y", kind),
    )
    scores = "decision_function" if kind in ("svm", "linear") else "predict_proba"
    for method in ("predict", scores):
        found = getattr(model, method)(path, **settings)
        assert_array_equal(found, getattr(expected, method)(FRAME))


def test_predict_does_not_read_the_target(tmp_path):
    model = hingewood.train(FRAME.assign(y=FRAME.index / 4), "y")
    FRAME.to_csv(tmp_path / "rows.csv", index=False)
    assert_array_equal(model.predict(tmp_path / "rows.csv"), model.predict(FRAME))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"decimal": "dot"}, "give point or comma"),
        ({"seperator": ";"}, "seperator is not a"),
        ({"numeric": "knid"}, "did you mean 'kind'"),
        ({"limits": {"columns": 1}}, "limit columns of 1"),
        ({"limits": {"rows": 1}}, "no limit is named 'rows'"),
        ({"limits": {"columns": -1}}, "whole number from 1"),
        ({"limits": 5}, "give a dict"),
    ],
)
def test_bad_settings_are_named(settings, message, tmp_path):
    path = tmp_path / "rows.csv"
    FRAME.rename(columns={"y": "kind"}).to_csv(path, index=False)
    with pytest.raises(hingewood.Error, match=message):
        hingewood.train(path, "kind", **settings)
    with pytest.raises(hingewood.Error, match=message):
        hingewood.train(path, "kind").predict(path, **settings)


def test_a_frame_takes_no_settings_of_the_reader():
    with pytest.raises(hingewood.ParameterError, match="separator is for reading a file"):
        hingewood.train(FRAME, "y", separator=";")
    with pytest.raises(hingewood.ParameterError, match="header is for reading a file"):
        hingewood.train(FRAME, "y").predict(FRAME, header=False)


def test_limits_hold_for_frames_and_arrays():
    frame = FRAME.assign(colour=["red", "green", "blue"] * 2)
    with pytest.raises(hingewood.Error, match=r"'colour', with 3 categories.*limit categories"):
        hingewood.train(frame, "y", limits={"categories": 2})
    rows, labels = [[0], [1], [2]], [0, 1, 2]
    with hingewood.limits(classes=2), pytest.raises(hingewood.Error, match="limit classes of 2"):
        hingewood.SVC().fit(rows, labels)
    assert len(hingewood.SVC().fit(rows, labels).classes_) == 3
