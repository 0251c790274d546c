"""One tree or forest for several targets."""

import json
import pickle
import sqlite3
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import tree
from sklearn.metrics import accuracy_score, r2_score

import hingewood

random = np.random.default_rng(0)
X = random.normal(size=(300, 4)).astype(np.float32)
WEIGHTS = random.uniform(0.5, 2, 300)
VALUES = np.exp(X[:, :3] / 2 + X[:, 1:] / 3 + random.normal(size=(300, 3)) / 5).astype(float)
LABELS = np.column_stack([VALUES[:, 0] > 1, np.digitize(VALUES[:, 2], [0.7, 1, 1.5]) + 10])
CRITERIA = [("Regressor", name, VALUES) for name in ("squared_error", "absolute_error", "poisson")]
CRITERIA += [("Classifier", name, LABELS) for name in ("gini", "entropy")]
KINDS = [
    (hingewood.DecisionTreeRegressor(max_depth=4), VALUES),
    (hingewood.DecisionTreeRegressor(max_depth=4, criterion="absolute_error"), VALUES),
    (hingewood.DecisionTreeClassifier(ccp_alpha="cv"), LABELS),
    (hingewood.ExtraTreesRegressor(5), VALUES),
    (hingewood.RandomForestClassifier(5, min_samples_leaf=3), LABELS),
    (hingewood.RandomForestClassifier(5, min_samples_leaf=3, voting="hard"), LABELS),
]


def outputs(model, rows):
    return (
        np.hstack(model.predict_proba(rows)) if hasattr(model, "classes_") else model.predict(rows)
    )


@pytest.mark.parametrize("limits", [{"max_depth": 3}, {"ccp_alpha": 0.01}, {"max_leaf_nodes": 7}])
@pytest.mark.parametrize(("kind", "criterion", "y"), CRITERIA, ids=[each[1] for each in CRITERIA])
def test_it_grows_scikit_learns_tree(kind, criterion, y, limits):
    ours, theirs = (
        getattr(module, f"DecisionTree{kind}")(criterion=criterion, min_samples_leaf=9, **limits)
        for module in (hingewood, tree)
    )
    for model in (ours, theirs):
        model.fit(X, y, WEIGHTS)
    assert_allclose(outputs(ours, X), outputs(theirs, X), rtol=1e-9)
    assert_allclose(ours.predict(X), theirs.predict(X), rtol=1e-9)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-9)
    assert_allclose(np.sort(ours.tree_.impurity), np.sort(theirs.tree_.impurity), atol=1e-9)
    assert_allclose(ours.tree_.value[0], theirs.tree_.value[0])


def test_a_split_on_categories_is_the_best_subset():
    codes = random.integers(6, size=300)
    y = VALUES + random.normal(size=(6, 3))[codes]
    model = hingewood.DecisionTreeRegressor(max_depth=1, categorical_features=[0]).fit(
        codes[:, None], y
    )
    sides = [(subset >> codes) & 1 == 1 for subset in range(1, 32)]
    best = min(
        sum(((part - part.mean(0)) ** 2).sum() for part in (y[left], y[~left])) for left in sides
    )
    assert ((model.predict(codes[:, None]) - y) ** 2).sum() == pytest.approx(best)


def test_sparse_rows_give_the_dense_tree():
    rows = np.where(X > 1, X, 0)
    model = hingewood.DecisionTreeRegressor(min_samples_leaf=4)
    assert_allclose(
        model.fit(sparse.csr_array(rows), VALUES).predict(rows),
        model.fit(rows, VALUES).predict(rows),
    )


@pytest.mark.parametrize(("model", "y"), KINDS, ids=str)
def test_it_saves_explains_and_exports(model, y, tmp_path):
    expected = outputs(model.fit(X, y), X)
    model.save(tmp_path / "model.hw")
    for copy in (hingewood.load(tmp_path / "model.hw"), pickle.loads(pickle.dumps(model))):
        assert_array_equal(outputs(copy, X), expected)
        assert_array_equal(copy.predict(X), model.predict(X))
    assert_array_equal(model.predict(X[:1]), model.predict(X)[:1])

    explanation = model.explain(X[:9])
    assert_allclose(
        explanation.values.sum(axis=1) + explanation.base_values, expected[:9], atol=1e-9
    )
    last = model.for_target(-1)
    assert_array_equal(last.predict(X), model.predict(X)[:, -1])
    own = last.explain(X[:9]).values.reshape(9, 4, -1)
    assert_allclose(explanation.values[:, :, -own.shape[2] :], own, atol=1e-12)

    session = onnxruntime.InferenceSession(model.export("onnx"))
    found = session.run(None, {session.get_inputs()[0].name: X.astype(float)})
    assert_allclose(np.hstack(found[1::2] or found), expected, atol=1e-12)
    if hasattr(model, "classes_"):
        assert_array_equal(np.column_stack(found[::2]), model.predict(X))
    assert [each["name"] for each in json.loads(model.export("json"))["targets"]][1] == "y[1]"


def test_out_of_bag_results_follow_from_the_trees():
    forest = hingewood.RandomForestRegressor(40, oob_score=True, random_state=0).fit(X, VALUES)
    is_out = np.array([~np.isin(range(300), rows) for rows in forest.estimators_samples_])[
        ..., None
    ]
    means = (np.array([each.predict(X) for each in forest]) * is_out).sum(0) / is_out.sum(0)
    assert_allclose(forest.oob_prediction_, means)
    assert forest.oob_score_ == pytest.approx(r2_score(VALUES, means))
    assert forest.oob_importances_.argmin() == 3

    y = (VALUES > 1).astype(int)
    forest = hingewood.RandomForestClassifier(40, oob_score=True, random_state=0).fit(X, y)
    assert forest.oob_score_ == accuracy_score(y, forest.oob_decision_function_.argmax(axis=1))


@pytest.mark.parametrize("weight", ["balanced", [{0: 1, 1: 3}, {10: 2, 11: 1, 12: 1, 13: 5}]])
def test_class_weights_multiply(weight):
    ours, theirs = (
        module.DecisionTreeClassifier(class_weight=weight, max_depth=2).fit(X, LABELS)
        for module in (hingewood, tree)
    )
    assert_allclose(outputs(ours, X), outputs(theirs, X))


def test_what_needs_one_target_says_so():
    model = hingewood.DecisionTreeRegressor().fit(X, VALUES)
    with pytest.raises(hingewood.ParameterError, match=r"takes one target.*for_target"):
        model.permutation_importance(X, VALUES[:, 0])
    with pytest.raises(hingewood.ParameterError, match="monotonic_cst"):
        hingewood.DecisionTreeRegressor(monotonic_cst=[1, 0, 0, 0]).fit(X, VALUES)
    with pytest.raises(hingewood.Error, match="use a tree or a forest"):
        hingewood.SVR().fit(X, VALUES)
    search = hingewood.GridSearchCV(model, {"max_depth": [1, 4]}).fit(X, VALUES)
    assert search.best_params_ == {"max_depth": 4}


@pytest.fixture
def table(command):
    frame = pd.DataFrame(X.astype(float).round(3), columns=list("pqrs"))
    frame = frame.assign(
        a=np.where(LABELS[:, 0], "yes", "no"), b=LABELS[:, 1], v=VALUES[:, 0].round(3)
    )
    frame.to_csv("rows.csv", index=False)
    return frame


def test_the_command_takes_several_targets(command, table):
    words = "train rows.csv --target a --target b --drop v --model tree -o model.hw"
    trained = command.json(f"{words} --holdout 0.2")
    for held in map(trained["holdout"]["targets"].get, "ab"):
        assert np.sum(held["confusion"]) == 60
        assert held["accuracy"] == pytest.approx(np.trace(held["confusion"]) / 60)
        assert held["accuracy"] > held["scores"]["accuracy"]["baseline"]
    command.run(words)
    expected = hingewood.train("rows.csv", ["a", "b"], "tree", drop="v").predict(table)
    command.run("predict model.hw rows.csv --proba -o out.csv")
    found = pd.read_csv("out.csv")
    assert found.columns[:3].tolist() == ["prediction_a", "prediction_b", "probability_a_no"]
    assert found.iloc[:, :2].to_numpy().tolist() == expected.tolist()

    scores = command.json("evaluate model.hw rows.csv")["targets"]
    assert scores["b"]["accuracy"] == pytest.approx(np.mean(expected[:, 1] == table["b"]))
    assert command.json("evaluate model.hw rows.csv --target b") == scores["b"]
    assert "-> a = no, b = 10 (" in command.run("show model.hw")[0]
    assert (
        f"Probability of b = {expected[0, 1]}"
        in command.run("explain model.hw rows.csv --row 0")[0]
    )
    assert "choose one with --target" in command.error("report model.hw rows.csv -o page.html", 2)
    command.run("report model.hw rows.csv --target a -o page.html")
    assert "b = 10" in command.run("export model.hw --format dot")[0]

    with sqlite3.connect(":memory:") as database:
        table.to_sql("t", database)
        query = command.run("export model.hw --format sql")[0]
        assert database.execute(f"SELECT {query} FROM t").fetchall() == [
            (a, str(b)) for a, b in expected
        ]
    command.run("export model.hw --format c -o model.h")
    row = ", ".join(map(str, table.iloc[0, :4]))
    Path("main.c").write_text(
        f'#include <stdio.h>\n#include "model.h"\nint main(void) {{ double row[] = {{{row}}};'
        'printf("%s %s", model_0_label(model_0_predict(row)),'
        "model_1_label(model_1_predict(row))); }"
    )
    printed = subprocess.check_output("cc main.c -lm && ./a.out", shell=True, text=True)
    assert printed.split() == list(map(str, expected[0]))


@pytest.mark.parametrize(
    ("flags", "code", "named"),
    [
        ("--target a --target b", 2, "use a tree or a forest"),
        ("--target a --target v --model tree", 1, "'v' holds quantities and 'a' classes"),
        ("--target a --target a --model tree", 2, "name each once"),
        ("--target a --target b --model tree --tune", 2, "take one target"),
        ("--target a --target b --model tree --positive yes", 2, "positive does not apply"),
    ],
)
def test_the_command_refuses_by_name(command, table, flags, code, named):
    assert named in command.error(f"train rows.csv {flags} -o model.hw", code)


@pytest.mark.parametrize("name", ["cv", "compare", "inspect"])
def test_other_commands_take_one_target(command, table, name):
    assert "takes one --target" in command.error(f"{name} rows.csv --target a --target b", 2)
