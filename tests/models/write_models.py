"""Writes a folder of released models: `python tests/models/write_models.py tests/models/format-N`.

Run it once for a new format, with `hingewood` and LIBSVM's `svm-train` on the path. The folders of
earlier formats stand for files that users hold, so they are never written again.
"""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import dump_svmlight_file
from sklearn.metrics.pairwise import rbf_kernel

import hingewood as hw

ROWS = 30
# A row counts only if its class would survive an error of this size in any decision value.
CLEAR = 0.005

random = np.random.default_rng(3)
three = np.arange(ROWS) % 3
X = (np.eye(3)[three] * 1.5 + random.normal(size=(ROWS, 3))).round(2)
two = np.where(three == 0, "yes", "no")
values = (X @ [1, -2, 0.5] + random.normal(size=ROWS)).round(2)
weights = random.uniform(0.5, 2, ROWS) * (np.arange(ROWS) != 4)
new = (random.normal(size=(8, 3)) * 1.2 + 0.4).round(2)


def mixed(numbers):
    """With categories, dates and missing values."""
    count = len(numbers)
    table = pd.DataFrame(numbers[:, :2], columns=["size", "mass"])
    table["colour"] = np.array(["red", "green", "blue"])[numbers.argmax(axis=1)]
    table["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 9, count), "D")
    table.loc[1::7, "size"] = np.nan
    table.loc[2::9, "colour"] = None
    return table


def write_rows():
    """Files whose names start with "training" do not stay."""
    pd.DataFrame(new, columns=list("abc")).to_csv("numbers.csv", index=False)
    mixed(new).to_csv("mixed.csv", index=False)
    mixed(X).assign(shape=np.array(["box", "cone", "disc"])[three]).to_csv(
        "training.csv", index=False
    )
    for name, rows, labels in [("sparse.txt", new, np.zeros(8)), ("training.txt", X, three)]:
        dump_svmlight_file(rows * (abs(rows) > 0.5), labels, name, zero_based=False)


def from_arrays():
    return {
        "svc": hw.SVC(class_weight={1: 2}).fit(X, three),
        "nu_svc": hw.NuSVC(kernel="poly", coef0=1).fit(X, two),
        "svr": hw.SVR(C=3).fit(X.astype(np.float32), values),
        "nu_svr": hw.NuSVR(kernel="linear", precision="double").fit(X, values),
        "one_class_svm": hw.OneClassSVM(nu=0.3).fit(X),
        "linear_svc": hw.LinearSVC(scale="range").fit(X, three).sparsify(),
        "linear_svr": hw.LinearSVR().fit(X, values),
        "tree_classifier": hw.DecisionTreeClassifier(max_depth=2).fit(X, three, weights),
        "optimal_tree": hw.DecisionTreeClassifier(search="optimal", max_depth=2).fit(X, three),
        "tree_regressor": hw.DecisionTreeRegressor(criterion="absolute_error").fit(X, values),
        "forest_classifier": hw.RandomForestClassifier(3, random_state=0).fit(X, three == 0),
        "forest_regressor": hw.RandomForestRegressor(
            12, max_depth=2, oob_score=True, random_state=0
        ).fit(X, values, weights),
        "landmarks": hw.SVC(n_landmarks=5).fit(X, three),
        "cells": hw.SVC(cell_size=8, random_state=0).fit(X, three),
        "probabilities": hw.SVC(probability=True).fit(X, three),
        "logistic": hw.LinearSVC(loss="log").fit(X, two),
        "crammer_singer": hw.LinearSVC(multi_class="crammer_singer").fit(X, three),
        "extra_tree_classifier": hw.ExtraTreeClassifier(random_state=0).fit(X, two),
        "extra_tree_regressor": hw.ExtraTreeRegressor(max_depth=2, random_state=0).fit(X, values),
        "extra_classifier": hw.ExtraTreesClassifier(3, random_state=0).fit(X, two),
        "several_targets": hw.ExtraTreesRegressor(2, max_depth=2, random_state=0).fit(
            X, np.c_[values, weights]
        ),
        "ranges": hw.RandomForestRegressor(
            3, max_depth=2, random_state=0, conformal=True, quantiles=True
        ).fit(X, values, weights),
        "ranks": hw.SVR(scale="rank").fit(X, values),
        "blend_classifier": hw.BlendClassifier("linear loss=log; tree").fit(X, two),
        "sets": hw.LinearSVC(conformal=True).fit(X, three),
        "isolation": hw.IsolationForest(n_estimators=3, random_state=1).fit(X),
    }


def from_tables():
    words = "train training.csv --target shape --model forest --n-estimators 15 --max-depth 2"
    # Only the command stores importances in a file.
    subprocess.run(
        ["hingewood", *words.split(), "--oob-importances", "-o", "training.hw"], check=True
    )
    rare = mixed(X).assign(rare=X[:, 0] > np.quantile(X[:, 0], 0.8), count=weights)
    rare = pd.concat([rare] * 3 + [rare.assign(rare=False)] * 4)
    rare["colour"] = pd.Categorical(rare["colour"], ["red", "green", "blue"], ordered=True)
    priced = pd.read_csv("training.csv", parse_dates=["day"]).assign(price=np.exp(values / 3))
    del priced["shape"]
    priced["colour"] += " no" + priced.index.astype(str)
    tree = {"categorical_split": "multiway", "ccp_alpha": 0}
    return {
        "categories": hw.train("training.csv", "shape"),
        "multiway": hw.train("training.csv", "shape", "tree", **tree),
        "tuned": hw.train("training.csv", "shape", "linear", grid={"C": [0.1, 1]}),
        "threshold": hw.train(rare, "rare", "linear", weight="count", grid={"C": [0.1, 1]}),
        "costs": hw.train("training.csv", "shape", "linear", loss="log", costs={"box": 3}),
        "recall": hw.train(rare, "rare", "linear", drop="count", loss="log", min_recall=0.9),
        "blend": hw.train(
            priced.drop(columns="colour"),
            "price",
            "blend",
            members="svm scale=rank; 2 tree",
            target_transform="log",
        ),
        "text": hw.train(priced, "price", "linear", text="colour"),
        "out_of_bag": hw.load("training.hw"),
    }


def from_sparse_rows():
    subprocess.run(["svm-train", "-q", "training.txt", "training.model"], check=True)
    return {"sparse": hw.train("training.txt"), "libsvm": hw.load("training.model")}


def record(model, rows):
    methods = ["predict", "decision_function", "predict_proba"]
    found = {name: getattr(model, name)(rows) for name in methods if hasattr(model, name)}
    if getattr(model, "conformal", False):
        name = "predict_set" if hasattr(model, "classes_") else "predict_interval"
        found[name] = getattr(model, name)(rows)
    if "predict_proba" in found:
        assert (np.diff(np.sort(found["predict_proba"]))[:, -1] > CLEAR).all()
    if getattr(model, "threshold_", None):
        assert (abs(found["predict_proba"][:, 1] - model.threshold_) > CLEAR).all()
    if "decision_function" in found:
        scores = found["decision_function"]
        if hasattr(model, "_decision_values"):
            scores = model._decision_values(rows, {}, pairwise=True)
        assert (abs(scores) > CLEAR).all()
        assert (
            scores.ndim == 1 or (np.diff(np.sort(found["decision_function"]))[:, -1] > CLEAR).all()
        )
    outputs = {name: array.tolist() for name, array in found.items()}
    return {"estimator": type(model).__name__, "rows": rows, "outputs": outputs}


def main(folder):
    folder.mkdir()
    os.chdir(folder)
    write_rows()
    groups = {
        "numbers.csv": from_arrays(),
        "mixed.csv": from_tables(),
        "sparse.txt": from_sparse_rows(),
    }
    estimators, expected = {}, {}
    for rows, models in groups.items():
        for name, model in models.items():
            model.save(f"{name}.hw")
            estimators[name], expected[name] = model, record(model, rows)
    lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in expected.items()]
    Path("expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")

    # What only a pickle can hold, with the method to call on numbers.csv and its result.
    features = hw.LandmarkFeatures(n_landmarks=4).fit(X)
    own_kernel = hw.SVR(kernel=rbf_kernel).fit(X, values)
    others = [
        (features, "transform", features.transform(new)),
        (own_kernel, "predict", own_kernel.predict(new)),
    ]
    Path("estimators.pickle").write_bytes(pickle.dumps((estimators, others), protocol=4))
    for path in Path().glob("training*"):
        path.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
