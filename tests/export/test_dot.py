"""Exported trees, laid out by Graphviz and then followed by the words that it drew."""

import json
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from awkward import assert_predicts, probes, staircase, trained

import hingewood


def lay_out(text):
    done = subprocess.run(["dot", "-Tjson"], input=text.encode(), capture_output=True, check=True)
    assert done.stderr == b""
    return json.loads(done.stdout)


def drawn(item):
    return [step["text"] for step in item["_ldraw_"] if step["op"] == "T"]


def holds(edge, row):
    """Whether the edge names the row's value, and whether it takes what no edge names."""
    words = "".join(drawn(edge)).strip()
    name = next(name for name in row if words.startswith(f"{name} "))
    value, test = row[name], words.removeprefix(f"{name} ")
    is_default = edge.get("style") == "bold" or test.endswith(("or missing", "is missing"))
    verb, _, operand = test.removesuffix(" or missing").partition(" ")
    if pd.isna(value) or operand == "missing":
        return False, is_default
    if verb in ("<=", ">"):
        return (value <= float(operand)) == (verb == "<="), is_default
    return operand == "not missing" or value in operand.strip("{}").split(", "), is_default


def follow(graph, row):
    node = 0
    while edges := [edge for edge in graph["edges"] if edge["tail"] == node]:
        node = max(edges, key=lambda edge: holds(edge, row))["head"]
    return drawn(graph["objects"][node])[0]


@pytest.mark.parametrize("gaps", [True, False])
@pytest.mark.parametrize(("target", "split"), [("classes", "multiway"), ("value", "subset")])
def test_the_drawing_predicts_the_same(target, split, gaps):
    model = trained(target, "tree", gaps, ccp_alpha=0, max_depth=4, categorical_split=split)
    graph, rows = lay_out(model.export("dot")), probes(model)
    assert_predicts(model, rows, [follow(graph, row) for row in rows.to_dict("records")], 0)


def test_a_very_long_name_is_wrapped():
    name = "é" * 20_000
    model = hingewood.train(pd.DataFrame({name: [1, 2], "y": ["p", "q"]}), "y", "tree", ccp_alpha=0)
    assert follow(lay_out(model.export("dot")), {name: 2}) == "q"


def test_a_very_deep_tree_is_written():
    text = staircase()[0].export("dot")
    counted = subprocess.check_output(["gc", "-n", "-e"], input=text.encode())
    assert counted.split()[:2] == [b"5999", b"5998"]


def test_a_forest_is_drawn_one_tree_at_a_time():
    X = np.arange(20.0).reshape(-1, 1)
    forest = hingewood.RandomForestRegressor(3, random_state=0).fit(X, X[:, 0])
    assert forest.export("dot", tree=2) == forest.estimators_[2].export("dot")
    with pytest.raises(hingewood.ParameterError, match="one of the forest's"):
        forest.export("dot")
    with pytest.raises(hingewood.Error, match="3"):
        forest.export("dot", tree=3)


@pytest.mark.parametrize("odd", ["\uffff", "\ufffe", "\x01", "\x1b", "&#1;", "&#xFFFF;"], ids=ascii)
def test_text_that_xml_cannot_hold_is_drawn_as_valid_svg(odd):
    X = pd.DataFrame({f"name{odd}": [f"a{odd}", "b"]})
    text = hingewood.DecisionTreeClassifier().fit(X, [f"label{odd}", "c"]).export("dot")
    done = subprocess.run(["dot", "-Tsvg"], input=text.encode(), capture_output=True, check=True)
    words = "".join(ElementTree.fromstring(done.stdout).itertext())
    assert "name" in words and "label" in words
