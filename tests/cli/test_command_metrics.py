"""The metrics against scikit-learn's, and the folds of cv."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics


def write(name, rows, classes, seed):
    """Coarse columns, so that many rows tie. Without classes the target is a number."""
    random = np.random.default_rng(seed)
    signal = random.normal(size=rows)
    frame = pd.DataFrame(
        np.round(signal[:, None] + random.normal(size=(rows, 2))), columns=["a", "b"]
    )
    cuts = np.linspace(-0.2, 1.0, max(classes - 1, 1))
    frame["y"] = np.digitize(signal, cuts) if classes else 100 + 7 * signal
    frame.to_csv(name, index=False)
    return frame


def predictions(command, flags=""):
    text = command.run(f"predict m.hw test.csv {flags}")[0]
    return pd.read_csv(io.StringIO(text))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("model", ["tree --ccp-alpha 0", "linear --loss log"])
def test_class_metrics_equal_scikit_learns(command, model, classes, seed):
    write("train.csv", 120, classes, seed)
    truth = write("test.csv", 150, classes, seed + 10).y
    command.run(f"train train.csv --target y --model {model} -o m.hw")
    out = predictions(command, "--proba" if "tree" in model else "--proba --decision")
    shares = out.filter(like="probability").to_numpy()
    ranks = shares if "tree" in model else out.filter(like="decision").to_numpy()
    members = np.eye(classes)[truth]
    if classes == 2:
        members, ranks = members[:, -1], ranks[:, -1]
    averaging = {"average": "binary" if classes == 2 else "macro", "zero_division": 0}
    expected = {
        "accuracy": metrics.accuracy_score(truth, out.prediction),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, out.prediction),
        "precision": metrics.precision_score(truth, out.prediction, **averaging),
        "recall": metrics.recall_score(truth, out.prediction, **averaging),
        "f1": metrics.f1_score(truth, out.prediction, **averaging),
        "auroc": metrics.roc_auc_score(members, ranks),
        "average_precision": metrics.average_precision_score(members, ranks),
        "log_loss": metrics.log_loss(truth, shares),
    }
    result = command.json("evaluate m.hw test.csv")
    assert {name: result[name] for name in expected} == pytest.approx(expected, abs=1e-12)
    assert result["confusion"] == metrics.confusion_matrix(truth, out.prediction).tolist()
    scores = result["scores"]
    assert all(
        each["interval"][0] < each["value"] < each["interval"][1] for each in scores.values()
    )
    priors = np.bincount(truth) / len(truth)
    assert scores["accuracy"]["baseline"] == pytest.approx(priors.max())
    assert scores["balanced_accuracy"]["baseline"] == pytest.approx(1 / classes)
    blind = metrics.log_loss(truth, np.tile(priors, (len(truth), 1)))
    assert scores["log_loss"]["baseline"] == pytest.approx(blind)


@pytest.mark.parametrize("seed", range(3))
def test_regression_metrics_equal_scikit_learns(command, seed):
    write("train.csv", 100, 0, seed)
    truth = write("test.csv", 80 + seed, 0, seed + 10).y
    command.run("train train.csv --target y --model tree -o m.hw")
    predicted = predictions(command).prediction
    scores = command.json("evaluate m.hw test.csv")["scores"]
    for name, metric, constant in [
        ("rmse", metrics.root_mean_squared_error, truth.mean()),
        ("mae", metrics.mean_absolute_error, truth.median()),
        ("r2", metrics.r2_score, truth.mean()),
    ]:
        score = scores[name]
        assert score["value"] == pytest.approx(metric(truth, predicted), rel=1e-12)
        assert score["baseline"] == pytest.approx(metric(truth, np.full(len(truth), constant)))
        assert score["interval"][0] < score["value"] < score["interval"][1]


def test_accuracy_has_wilsons_interval(command):
    write("test.csv", 60, 2, 0)
    command.run("train test.csv --target y -o m.hw")
    score = command.json("evaluate m.hw test.csv")["scores"]["accuracy"]
    expected = binomtest(round(60 * score["value"]), 60).proportion_ci(method="wilson")
    assert score["interval"] == pytest.approx([expected.low, expected.high])


def test_cv_stratifies_a_sorted_file_and_follows_its_seed(command):
    write("data.csv", 200, 3, 0).sort_values("y").to_csv("data.csv", index=False)
    result = command.json("cv data.csv --target y")
    accuracy = result["scores"]["accuracy"]
    assert result["rows"] == np.sum(result["confusion"]) == 200
    assert len(accuracy["folds"]) == result["folds"] == 5
    assert result["accuracy"] == pytest.approx(np.mean(accuracy["folds"]))
    assert accuracy["spread"] == pytest.approx(np.std(accuracy["folds"], ddof=1))
    assert result["accuracy"] > accuracy["baseline"] + 0.1
    assert result == command.json("cv data.csv --target y --threads 1")
    assert result != command.json("cv data.csv --target y --seed 1")


@pytest.mark.parametrize("model", ["svm", "linear", "tree", "forest"])
def test_cv_takes_tiny_classes_and_rows_without_a_label(command, model):
    frame = write("data.csv", 60, 2, 0).astype({"y": object})
    frame.loc[:3, "y"] = ["only", "pair", "pair", None]
    frame.to_csv("data.csv", index=False)
    warnings = command.run(f"cv data.csv --target y --model {model}")[1]
    assert "never scored: 'only'" in warnings
    assert "absent from some folds: 'pair'" in warnings
    assert command.json(f"cv data.csv --target y --model {model}")["rows"] == 58


def test_groups_stop_a_leak(command):
    random = np.random.default_rng(0)
    people = pd.DataFrame({"a": random.normal(size=60), "y": random.integers(2, size=60)})
    people.loc[people.index.repeat(5)].to_csv("data.csv", index_label="person")
    words = "cv data.csv --target y --model tree --ccp-alpha 0"
    assert command.json(words + " --drop person")["accuracy"] > 0.95
    assert command.json(words + " --group person")["accuracy"] < 0.7
    assert "60 groups" in command.error(words + " --group person --folds 61", 1)


def test_cv_of_a_regression(command):
    write("data.csv", 100, 0, 0)
    result = command.json("cv data.csv --target y --model linear --C 10 --folds 4")
    assert 0.4 < result["r2"] < 0.8
    assert result["mae"] < result["rmse"] < result["scores"]["rmse"]["baseline"]
