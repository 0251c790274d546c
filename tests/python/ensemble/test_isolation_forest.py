"""Isolation forests, against scikit-learn's scoring of the same trees and its own forests."""

import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble

import hingewood

random = np.random.default_rng(0)
X = np.vstack([random.normal(size=(980, 4)), random.uniform(-7, 7, (20, 4))]).astype(np.float32)


@pytest.mark.parametrize(
    "params", [{}, {"bootstrap": True, "max_features": 2}, {"max_samples": 0.05}]
)
def test_scores_are_those_of_scikit_learn(params):
    ours = hingewood.IsolationForest(n_estimators=400, random_state=0, **params).fit(X)
    assert_allclose(ours.score_samples(X), hingewood.to_sklearn(ours).score_samples(X), rtol=1e-12)
    theirs = ensemble.IsolationForest(n_estimators=400, random_state=0, **params).fit(X)
    assert np.abs(ours.score_samples(X) - theirs.score_samples(X)).mean() < 0.012
    assert ours.max_samples_ == theirs.max_samples_


def test_contamination_is_a_percentile_of_the_training_scores():
    model = hingewood.IsolationForest(contamination=0.02, random_state=0).fit(X)
    assert model.offset_ == pytest.approx(np.percentile(model.score_samples(X), 2))
    assert np.mean(model.predict(X[-20:]) == -1) >= 0.85
    with pytest.raises(hingewood.ParameterError, match=r"contamination is '0\.7'.*up to 0\.5"):
        hingewood.IsolationForest(contamination=0.7).fit(X)


@pytest.mark.parametrize("bootstrap", [False, True])
def test_rows_are_drawn_by_weight(bootstrap):
    rows = np.repeat([[0.0], [10]], 500, axis=0) + random.normal(size=(1000, 1))
    model = hingewood.IsolationForest(bootstrap=bootstrap, max_samples=64, random_state=0)
    near, far = model.fit(rows, sample_weight=np.repeat([1, 0.02], 500)).score_samples([[0], [10]])
    assert far < near - 0.2


def test_threads_sparse_rows_and_a_warm_start_change_nothing():
    rows = np.where(X > 0.5, X, 0)
    expected = hingewood.IsolationForest(random_state=1, n_jobs=2).fit(rows).score_samples(rows)
    model = hingewood.IsolationForest(n_estimators=30, random_state=1, n_jobs=1, warm_start=True)
    model.fit(sparse.csr_array(rows)).set_params(n_estimators=100).fit(rows)
    assert_array_equal(model.score_samples(rows), expected)


def test_it_saves_explains_and_exports(tmp_path):
    model = hingewood.IsolationForest(n_estimators=20, random_state=0).fit(X)
    decisions = model.decision_function(X)
    model.save(tmp_path / "model.hw")
    loaded = hingewood.load(tmp_path / "model.hw")
    assert loaded.get_params() == model.get_params()
    assert_array_equal(loaded.decision_function(X), decisions)

    odd = np.array([[0, 0, 9, 0]], np.float32)
    explanation = model.explain(odd)
    assert explanation.values.argmin() == 2
    assert_allclose(
        explanation.values.sum(1) + explanation.base_values, model.decision_function(odd)
    )
    session = onnxruntime.InferenceSession(model.export("onnx"))
    labels, found = session.run(None, {session.get_inputs()[0].name: X.astype(float)})
    assert_allclose(found, decisions, atol=1e-12)
    assert_array_equal(labels, model.predict(X))


def test_the_command_flags_one_row_in_twenty(command):
    frame = pd.DataFrame(X, columns=list("abcd")).assign(shop=random.choice(list("xyz"), 1000))
    frame.assign(odd=np.arange(1000) >= 980).to_csv("rows.csv", index=False)
    words = "train rows.csv --task outliers --model forest --target odd -o model.hw"
    command.run(words)
    scores = command.json("evaluate model.hw rows.csv")
    assert scores["outliers"] == 50
    assert scores["recall"] >= 0.9
    command.run("predict model.hw rows.csv --decision -o out.csv")
    expected = hingewood.load("model.hw").decision_function("rows.csv")
    assert_allclose(pd.read_csv("out.csv")["decision"], expected, atol=1e-15)
    command.run("export model.hw --format c -o model.h")
    shop = f'model_category(4, "{frame["shop"].iloc[-1]}")'
    Path("main.c").write_text(
        '#include <stdio.h>\n#include "model.h"\nint main(void) { double row[] = {'
        f"{', '.join(map(str, X[-1]))}, {shop}}}; puts(model_label(model_predict(row))); }}"
    )
    printed = subprocess.check_output("cc main.c -lm && ./a.out", shell=True, text=True)
    assert printed.strip() == pd.read_csv("out.csv")["prediction"].iloc[-1] == "outlier"
    assert command.json("explain model.hw rows.csv --importance")["columns"][0]["importance"] > 0
    assert "Isolation forest" in command.run("report model.hw rows.csv -o -")[0]
    assert "does not apply to an isolation forest" in command.error(f"{words} --voting hard", 2)
