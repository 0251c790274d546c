"""Exported descriptions, scored by the rules of docs/export-json.md."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from awkward import assert_predicts, probes, trained
from sklearn.exceptions import NotFittedError

import hingewood


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def leaf_value(tree, columns, row):
    node = 0
    while (column := tree["column"][node]) >= 0:
        cell, left = row[column], tree["missing_left"][node]
        if tree["categories"][node] is not None:
            left ^= cell in [columns[column]["categories"][at] for at in tree["categories"][node]]
        elif not pd.isna(cell):
            left = tree["threshold"][node] is None or cell <= tree["threshold"][node]
        node = tree["left" if left else "right"][node]
    return tree["value"][node]


def forest_prediction(model, row):
    values = [leaf_value(tree, model["input"]["columns"], row) for tree in model["trees"]]
    if model["task"] == "regress":
        return sum(values) / len(values)
    shares = [sum(dict(value).get(at, 0) for value in values) for at in range(len(model["labels"]))]
    return model["labels"][np.argmax(shares)]


def cell_weights(nodes, row, index=0, distance=0.0):
    node = nodes[index]
    distance = distance if distance < node["reach"] else np.inf
    if node["right"] == 0:
        return [max(1 - distance / node["reach"], 0)]
    side = row[node["columns"]] @ node["normal"] - node["offset"]
    left = cell_weights(nodes, row, index + 1, np.hypot(distance, max(side, 0)))
    return left + cell_weights(nodes, row, node["right"], np.hypot(distance, min(side, 0)))


def svm_prediction(model, row):
    cells, steps, svm = [], model["preparation"], model["svm"]
    for at, (column, cell) in enumerate(zip(model["input"]["columns"], row, strict=True)):
        if column["kind"] == "categorical":
            cells += [name == ("" if pd.isna(cell) else cell) for name in column["categories"]]
        else:
            filled = steps["fills"][at] if pd.isna(cell) else cell
            cells.append((filled - steps["centers"][at]) / steps["divisors"][at])
    vectors = np.reshape(svm["vectors"]["values"], (svm["vectors"]["rows"], -1))
    kernel = vectors @ cells
    if svm["kernel"]:
        kernel = np.exp(-svm["kernel"]["gamma"] * ((vectors - cells) ** 2).sum(axis=1))
    functions = svm["functions"]
    intercepts = [own["intercept"] for own in functions]
    if svm["cells"]:
        weights = np.array(cell_weights(svm["cells"]["nodes"], np.array(cells)))
        weights /= weights.sum()
        kernel *= np.repeat(weights, np.diff(svm["cells"]["vector_starts"]))
        intercepts = weights @ np.reshape(svm["cells"]["intercepts"], (len(weights), -1))
    values = np.add(intercepts, [kernel[own["vectors"]] @ own["coefficients"] for own in functions])
    if svm["rule"] == "value":
        return values[0]
    if svm["rule"] == "highest":
        return model["labels"][np.argmax(values)]
    sides = zip(functions, values, strict=True)
    votes = [own["positive" if value > 0 else "negative"] for own, value in sides]
    return model["labels"][np.bincount(votes).argmax()]


@pytest.mark.parametrize("target", ["two", "classes", "value"])
@pytest.mark.parametrize(
    ("kind", "params"),
    [
        ("tree", {"max_depth": 5, "ccp_alpha": 0}),
        ("forest", {"n_estimators": 3, "max_depth": 4, "oob_score": False}),
        ("linear", {}),
        ("svm", {"precision": "double"}),
    ],
)
def test_the_description_is_enough_to_predict(target, kind, params):
    model = trained(target, kind, **params)
    described, rows = strict(model.export("json")), probes(model)
    predict = forest_prediction if described["trees"] else svm_prediction
    assert_predicts(model, rows, [predict(described, row) for row in rows.to_numpy()])


@pytest.mark.parametrize("target", ["two", "classes", "value"])
@pytest.mark.parametrize("params", [{"n_landmarks": 20}, {"cell_size": 12}])
def test_an_approximate_model_says_so(target, params):
    model = trained(target, "svm", precision="double", **params)
    described, rows = strict(model.export("json")), probes(model)
    assert_predicts(model, rows, [svm_prediction(described, row) for row in rows.to_numpy()])
    assert described["svm"]["approximate"] is True
    assert strict(trained(target, "svm").export("json"))["svm"]["approximate"] is False


def keys_of(value):
    if isinstance(value, list):
        return set().union(*map(keys_of, value[:3]))
    if not isinstance(value, dict):
        return set()
    return set(value).union(*(keys_of(value[key]) for key in value.keys() - {"params"}))


def test_every_key_is_documented():
    page = (Path(__file__).parents[2] / "docs/export-json.md").read_text()
    for model in (trained("two", "tree"), trained("two", "svm", probability=True, cell_size=20)):
        assert keys_of(strict(model.export("json"))) <= set(re.findall(r"`(\w+)`", page))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"format": "pmml"}, "must be json, dot"),
        ({"format": None}, "must be text"),
        ({"format": "json", "name": "a"}, "name applies to the format c"),
        ({"format": "json", "tree": 0}, "tree applies to a forest"),
        ({"format": "json", "tree": -1}, "whole number"),
        ({"format": "dot"}, "for an SVM use report"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(arguments, reason, tmp_path):
    with pytest.raises(hingewood.ParameterError, match=reason):
        trained("two", "linear").export(path=tmp_path / "out", **arguments)
    assert list(tmp_path.iterdir()) == []


def test_only_a_fitted_model_without_code_is_exported():
    model = hingewood.SVC(kernel=lambda left, right: left @ right.T)
    with pytest.raises(NotFittedError):
        model.export("json")
    with pytest.raises(hingewood.ParameterError, match="callable kernel"):
        model.fit(np.eye(2), [0, 1]).export("json")
