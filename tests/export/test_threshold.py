"""Every export, and the rules, follow a threshold or costs."""

import json
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from runners import FRAME_RUNNERS, c_file, onnx_frame
from sklearn.datasets import dump_svmlight_file

import hingewood


def rows(seed, rare):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(600, 2)).round(3), columns=["a", "b"])
    is_rare = frame.b + 1.5 * random.normal(size=600) > 2.3
    return frame.assign(y=np.where(is_rare, rare, "5"))


def tuned(kind, rare, **params):
    model = hingewood.train(rows(0, rare), "y", kind, tune=True, **params)
    frame = rows(1, rare).drop(columns="y")
    expected = model.predict(frame).tolist()
    likelier = model.classes_[model.predict_proba(frame).argmax(axis=1)]
    assert (likelier != expected).sum() > 10
    return model, frame, expected


@pytest.mark.parametrize("rare", ["3", "7"])
@pytest.mark.parametrize("kind", ["svm", "linear", "tree", "forest"])
def test_exports_equal_predict(kind, rare, tmp_path):
    model, frame, expected = tuned(kind, rare, **({"precision": "double"} if kind == "svm" else {}))
    frame.to_csv(tmp_path / "rows.csv", index=False)
    assert c_file(model, tmp_path / "rows.csv") == expected
    for run in FRAME_RUNNERS if kind in {"linear", "tree"} else [onnx_frame]:
        assert list(map(str, run(model, frame))) == expected
    described = json.loads(model.export("json"))
    assert described["labels"][described["positive"]] == rare
    assert described["threshold"] == model.threshold_


@pytest.mark.filterwarnings("ignore:.*svm-predict")
@pytest.mark.parametrize("rare", ["3", "7"])
def test_svm_predict_gives_the_labels_and_the_probabilities(rare, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, frame, expected = tuned("linear", rare)
    with pytest.warns(UserWarning, match="without -b 1"):
        model.export("libsvm", "model")
    dump_svmlight_file(frame, np.zeros(len(frame)), "rows", zero_based=False)
    subprocess.run(["svm-predict", "-q", "rows", "model", "out"], check=True)
    assert (tmp_path / "out").read_text().split() == expected
    subprocess.run(["svm-predict", "-q", "-b", "1", "rows", "model", "out"], check=True)
    found = pd.read_csv("out", sep=" ")[list(model.classes_)]
    np.testing.assert_allclose(found, model.predict_proba(frame), atol=0.005)


@pytest.mark.filterwarnings("ignore:.*svm-predict")
@pytest.mark.parametrize("rare", ["3", "7"])
def test_exports_follow_a_threshold_on_decision_values(rare, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = hingewood.train(rows(0, rare), "y", "linear", costs={rare: 8})
    frame = rows(1, rare).drop(columns="y")
    expected = model.predict(frame).tolist()
    assert (model.predict(frame, threshold=0) != expected).sum() > 10
    frame.to_csv("rows.csv", index=False)
    assert c_file(model, tmp_path / "rows.csv") == expected
    for run in FRAME_RUNNERS:
        assert list(map(str, run(model, frame))) == expected
    model.export("libsvm", "model")
    dump_svmlight_file(frame, np.zeros(len(frame)), "rows", zero_based=False)
    subprocess.run(["svm-predict", "-q", "rows", "model", "out"], check=True)
    assert (tmp_path / "out").read_text().split() == expected


@pytest.mark.parametrize("threshold", [0, 1])
def test_the_ends_of_a_probability_are_thresholds_too(threshold):
    model = hingewood.train(rows(0, "7"), "y", "linear", loss="log", threshold=threshold)
    frame = rows(1, "7").drop(columns="y")
    for run in FRAME_RUNNERS:
        assert set(map(str, run(model, frame))) == {"5" if threshold else "7"}


@pytest.mark.parametrize("kind", ["svm", "linear", "tree", "forest"])
def test_exports_follow_the_costs_of_three_classes(kind, tmp_path):
    table = rows(0, "7").assign(y=lambda own: own.y.mask(own.a > 0.8, "9"))
    params = {"svm": {"precision": "double"}, "forest": {"n_estimators": 5, "oob_score": False}}
    model = hingewood.train(table, "y", kind, costs={7: 9}, **params.get(kind, {}))
    frame = rows(1, "7").drop(columns="y")
    expected = model.predict(frame).tolist()
    assert (model.classes_[model.predict_proba(frame).argmax(axis=1)] != expected).sum() > 10
    frame.to_csv(tmp_path / "rows.csv", index=False)
    assert c_file(model, tmp_path / "rows.csv") == expected
    for run in [onnx_frame] if kind == "svm" else FRAME_RUNNERS:
        assert list(map(str, run(model, frame))) == expected
    with pytest.raises(hingewood.Error, match="costs"):
        hingewood.to_sklearn(model)
    if kind == "linear":
        with pytest.raises(hingewood.ParameterError, match="costs"):
            model.export("libsvm")


def test_an_export_says_that_it_has_no_ranges():
    with pytest.warns(UserWarning, match="no intervals, prediction sets or quantiles"):
        hingewood.train(rows(0, "7"), "y", "tree", conformal=True).export("c")


def test_rules_and_pictures_name_the_predicted_class():
    model, _, _ = tuned("tree", "3")
    leaves = re.findall(r"-> (\d) \(\d+ rows?; (?:3: ([\d.]+))?", model.rules())
    assert all((label == "3") == (float(share or 0) >= model.threshold_) for label, share in leaves)
    drawn = re.findall(r'label="(\d)\\n[\d.]+% of', model.export("dot"))
    assert sorted(drawn) == sorted(label for label, _ in leaves)
    assert "3" in drawn
