"""The positive class, and what tuning makes of a rare one."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import hingewood

MODELS = ["svm", "linear", "tree", "forest"]


def write(name, seed, labels=("ok", "fraud"), rows=1200, share=0.08, noise=1.0):
    """The second label is the rare one, and the second column drives it."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 3)).round(3), columns=list("abc"))
    risk = frame.b + noise * random.normal(size=rows)
    frame["y"] = np.where(risk > np.quantile(risk, 1 - share), labels[1], labels[0])
    frame.to_csv(name, index=False)
    return frame


@pytest.mark.parametrize("model", ["svm", "linear --loss log", "tree", "forest"])
def test_renaming_the_classes_changes_no_metric_of_the_positive_one(command, model):
    found = []
    for labels in [("no", "yes"), ("ok", "fraud"), ("a", "b"), ("2", "1"), ("5", "3")]:
        write("train.csv", 0, labels, rows=400, noise=0.5)
        write("test.csv", 1, labels, rows=400, noise=0.5)
        # An odd count of trees leaves no tie, which would go to the first class.
        flags = f"--target y --model {model} " + ("--n-estimators 31" if model == "forest" else "")
        assert command.json(f"train train.csv {flags} -o m.hw")["positive"] == labels[1]
        results = [command.json("evaluate m.hw test.csv"), command.json(f"cv train.csv {flags}")]
        assert [result["positive"] for result in results] == [labels[1]] * 2
        found.append([[score["value"] for score in each["scores"].values()] for each in results])
    np.testing.assert_allclose(found[1:], [found[0]] * 4, atol=2e-3)


def test_the_positive_class_can_be_named(command):
    truth = write("rows.csv", 0, noise=0.5).y
    command.run("train rows.csv --target y --positive ok -o m.hw")
    assert "Positive" in command.run("show m.hw")[0]
    out = pd.read_csv(io.StringIO(command.run("predict m.hw rows.csv --decision")[0]))
    assert ((out.decision > 0) == (out.prediction == "ok")).all()
    for flag, label, sign in [("", "ok", 1), ("--positive fraud", "fraud", -1)]:
        result = command.json(f"evaluate m.hw rows.csv {flag}")
        assert result["f1"] == pytest.approx(
            metrics.f1_score(truth, out.prediction, pos_label=label)
        )
        area = metrics.average_precision_score(truth == label, sign * out.decision)
        assert result["average_precision"] == pytest.approx(area)
    assert hingewood.load("m.hw").positive_ == "ok"
    assert hingewood.train("rows.csv", "y", "tree", positive="ok").positive_ == "ok"
    assert "'fraud', 'ok'" in command.error("train rows.csv --target y --positive no -o m.hw", 2)
    assert "two classes" in command.error("train rows.csv --target a --positive 1 -o m.hw", 2)


def test_a_class_that_says_yes_is_positive_even_if_it_is_common(command):
    write("rows.csv", 0, ("Yes", "No"), rows=100)
    assert command.json("train rows.csv --target y -o m.hw")["positive"] == "Yes"


@pytest.mark.parametrize("labels", [("ok", "fraud"), ("yes", "no")])
@pytest.mark.parametrize("model", MODELS)
def test_a_tuned_model_finds_the_rare_class(command, model, labels):
    write("train.csv", 0, labels)
    truth = write("test.csv", 1, labels, rows=4000).y
    trained = command.json(f"train train.csv --target y --model {model} --tune -o m.hw")
    assert trained["tuning"]["metric"] == "auroc"
    out = pd.read_csv(io.StringIO(command.run("predict m.hw test.csv --proba")[0]))
    called = out[f"probability_{trained['positive']}"] >= trained["threshold"]
    assert (called == (out.prediction == trained["positive"])).all()
    for score in [metrics.recall_score, metrics.precision_score]:
        assert score(truth, out.prediction, pos_label=labels[1]) > 3 * 0.08
    assert out[f"probability_{labels[1]}"].mean() == pytest.approx(0.08, abs=0.02)
    loaded = hingewood.load("m.hw")
    assert loaded.threshold_ == trained["threshold"]
    assert (loaded.predict("test.csv") == out.prediction).all()
    rows = pd.read_csv("test.csv")[list("abc")].to_numpy()
    assert [loaded.predict(row[None])[0] for row in rows[:200]] == list(out.prediction[:200])


def test_labels_that_find_both_classes_need_no_threshold(command):
    write("rows.csv", 0, rows=300, share=0.4, noise=0.3)
    assert command.json("train rows.csv --target y --tune -o m.hw")["threshold"] is None
    assert hingewood.load("m.hw").predict_proba("rows.csv").shape == (300, 2)


def test_compare_saves_a_model_that_does_as_it_says(command):
    write("train.csv", 0, rows=1600)
    write("test.csv", 1, rows=4000)
    result = command.json("compare train.csv --target y -o m.hw")
    assert (result["metric"], result["at_chance"]) == ("auroc", False)
    assert "chance" not in " ".join(result["remarks"])
    assert f"finds {result['holdout']['recall']:.0%} of the class 'fraud'" in result["remarks"][0]
    later = command.json("evaluate m.hw test.csv")
    assert later["recall"] > 0.3
    for name in ["recall", "precision", "auroc", "log_loss"]:
        low, high = result["holdout"]["scores"][name]["interval"]
        assert low < later[name] < high


def test_accuracy_at_the_baseline_is_not_chance_if_the_rows_are_ranked_well(command):
    write("rows.csv", 0, share=0.04)
    tuning = command.json("train rows.csv --target y --tune --metric accuracy -o m.hw")["tuning"]
    assert "ranks the rows well" in tuning["advice"]
    result = command.json("compare rows.csv --target y --metric accuracy --folds 2")
    assert not result["at_chance"]
    assert "ranks the rows well" in result["remarks"][0]


def test_a_tiny_table_has_too_few_rows_to_tell(command):
    Path("middle.csv").write_text("x,y\n-4,out\n-3,out\n-1,in\n0,in\n1,in\n3,out\n4,out\n")
    tuning = command.json("train middle.csv --target y --tune -o m.hw")["tuning"]
    assert tuning["verdict"] == "too_few_rows"
    assert tuning["advice"].startswith("Too few rows to tell")
    scores = command.json("evaluate m.hw middle.csv")["scores"]
    assert tuning["baseline"] == scores[tuning["metric"]]["baseline"]
    assert scores["accuracy"]["value"] == 1
    assert command.json("cv middle.csv --target y")["scores"]["accuracy"]["baseline"] == 4 / 7


@pytest.mark.parametrize("model", ["svm", "linear", "forest"])
def test_importance_sees_a_rare_class(command, model):
    write("train.csv", 0, rows=3000, share=0.02, noise=1.5)
    write("test.csv", 1, rows=3000, share=0.02, noise=1.5)
    flags = "--gamma 0.01 --class-weight fraud=10" if model == "svm" else ""
    command.run(f"train train.csv --target y --model {model} {flags} -o m.hw")
    result = command.json("explain m.hw test.csv --importance")
    first = result["columns"][0]
    assert (result["metric"], first["name"]) == ("auroc", "b")
    assert first["importance"] > 2 * first["spread"] > 0
    assert command.json("explain m.hw test.csv --importance --metric f1")["metric"] == "f1"
    assert "no rmse" in command.error("explain m.hw test.csv --importance --metric rmse", 2)


@pytest.mark.parametrize(
    "labels", [(1, -1), ("inlier", "outlier"), (0, 1), ("normal", "attack"), ("a", "z")]
)
def test_an_outlier_model_is_scored_on_the_outliers(command, labels):
    random = np.random.default_rng(0)
    pd.DataFrame(random.normal(size=(300, 2)), columns=["a", "b"]).to_csv("clean.csv", index=False)
    is_odd = np.arange(500) < 40
    rows = pd.DataFrame(random.normal(size=(500, 2)) + 1.5 * is_odd[:, None], columns=["a", "b"])
    rows.assign(y=np.where(is_odd, labels[1], labels[0])).to_csv("test.csv", index=False)
    command.run("train clean.csv --task outliers --nu 0.05 -o m.hw")
    out = pd.read_csv(io.StringIO(command.run("predict m.hw test.csv --decision")[0]))
    flagged = out.prediction == "outlier"
    result = command.json("evaluate m.hw test.csv --target y")
    assert result["outlier_label"] == str(labels[1])
    assert result["recall"] == pytest.approx(flagged[is_odd].mean())
    assert result["precision"] == pytest.approx(is_odd[flagged].mean())
    area = metrics.average_precision_score(is_odd, -out.decision)
    assert result["average_precision"] == pytest.approx(area)
    summary = command.run("report m.hw test.csv --target y -o page.html")[0]
    assert f"It finds {100 * result['recall']:.3g}% of the class outlier" in summary
    other = command.json(f"evaluate m.hw test.csv --target y --positive={labels[0]}")
    assert other["recall"] == pytest.approx(flagged[~is_odd].mean())
