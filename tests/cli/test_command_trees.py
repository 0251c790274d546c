import csv
import io
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.datasets import dump_svmlight_file
from sklearn.metrics import roc_auc_score

import hingewood


@pytest.fixture
def awards(command):
    groups = [("rap", "yes", 5), ("pop", "yes", 6), ("rap", "no", 3), ("pop", "no", 2)]
    lines = [
        f"{genre},{award},{'won' if row < wins else 'lost'}\n"
        for genre, award, wins in groups
        for row in range(10)
    ]
    Path("awards.csv").write_text("genre,award,result\n" + "".join(lines))


def write_images(pixels, labels):
    sizes = np.array([len(pixels), 2, 2], ">u4").tobytes()
    Path("images").write_bytes(b"\0\0\x08\x03" + sizes + pixels.astype(np.uint8).tobytes())
    Path("labels").write_bytes(b"\0\0\x08\x01" + sizes[:4] + labels.astype(np.uint8).tobytes())


def least_entropy(x, y):
    sides = [(x <= cut) | (np.isnan(x) & left) for cut in x for left in (False, True)]
    return min(
        sum(
            side.mean() * entropy(np.bincount(y[side]), base=2)
            for side in (left, ~left)
            if side.any()
        )
        for left in sides
    )


def test_inspect_ranks_the_awards(command, awards):
    found = command.json("inspect awards.csv --target result")
    assert (found["rows"], found["entropy"]) == (40, pytest.approx(0.970951, abs=1e-6))
    keys = ["name", "kind", "missing", "conditional_entropy", "information_gain"]
    assert [[column[key] for key in keys] for column in found["columns"]] == [
        pytest.approx(["award", "categorical", 0, 0.902026, 0.068924], abs=1e-6),
        pytest.approx(["genre", "categorical", 0, 0.970951, 0], abs=1e-6),
    ]
    assert "0.902026  0.068924" in command.run("inspect awards.csv --target result")[0]


def test_inspect_needs_no_target(command, shapes):
    found = command.json("inspect shapes.csv --drop mass")
    assert found["entropy"] is None
    assert [column["name"] for column in found["columns"]] == ["size", "colour", "shape"]
    assert found["columns"][0]["missing"] == 8
    assert "Gain" not in command.run("inspect shapes.csv")[0]
    assert "no column 'form'" in command.error("inspect shapes.csv --target form", 1)


@pytest.mark.parametrize("form", ["csv", "libsvm", "idx"])
def test_inspect_finds_the_best_threshold(command, form):
    random = np.random.default_rng(0)
    X = random.integers(0 if form == "idx" else -4, 5, (80, 4)).astype(float)
    y = np.digitize(X[:, 0] + X[:, 2] + random.integers(4, size=80), [2, 6])
    names, words = "0123", "data"
    if form == "csv":
        X[random.random(X.shape) < 0.2] = np.nan
        np.savetxt("data", np.c_[X, y], "%g", ",", header="a,b,c,d,y", comments="")
        names, words = "abcd", "data --target y"
    elif form == "libsvm":
        dump_svmlight_file(X, y, "data", zero_based=False)
        names = "1234"
    else:
        write_images(X, y)
        words = "images --labels labels"
    columns = command.json(f"inspect {words}")["columns"]
    found = {column["name"]: column["conditional_entropy"] for column in columns}
    assert found == pytest.approx(
        {name: least_entropy(x, y) for name, x in zip(names, X.T, strict=True)}
    )
    assert list(found.values()) == sorted(found.values())
    command.run(f"train {words} --model forest --n-estimators 40 -o forest.hw")
    assert command.json(f"evaluate forest.hw {words}")["accuracy"] > 0.9


def test_inspect_cuts_a_continuous_target_into_ranges(command):
    Path("line.csv").write_text("x,y\n" + "".join(f"{x},{x * x / 7}\n" for x in range(100)))
    found = command.json("inspect line.csv --target y")
    assert (found["task"], found["entropy"]) == ("regress", pytest.approx(np.log2(10)))
    assert found["columns"][0]["threshold"] == 49.5
    assert found["columns"][0]["information_gain"] == pytest.approx(1)


def test_show_prints_the_rules(command, awards):
    command.run("train awards.csv --target result --model tree --ccp-alpha 0 -o tree.hw")
    text = command.run("show tree.hw")[0]
    assert "4 leaves, depth 2" in text
    assert "award is no (20 rows)" in text
    assert "|   genre is rap -> lost (10 rows; lost: 0.7, won: 0.3)" in text
    assert text.endswith(hingewood.load("tree.hw").rules())
    assert command.json("show tree.hw")["rules"] in text


def test_the_default_tree_is_pruned(command, shapes):
    words = "train shapes.csv --target shape --model tree -o tree.hw"
    whole, pruned = command.json(words + " --ccp-alpha 0"), command.json(words)
    assert 3 <= pruned["leaves"] < whole["leaves"] / 2
    assert pruned["ccp_alpha"] > 0
    assert hingewood.load("tree.hw").tree_.impurity[0] == pytest.approx(np.log2(3))


@pytest.mark.parametrize(("target", "figure"), [("shape", "accuracy"), ("mass", "R2")])
def test_a_forest_prints_its_out_of_bag_results(command, shapes, target, figure):
    words = f"train shapes.csv --target {target} --model forest -o forest.hw"
    assert command.json(words + " --bootstrap false")["oob_score"] is None
    assert f"Out-of-bag {figure}" in command.run(words)[0]
    found = command.json(words + " --oob-importances")
    forest = hingewood.train("shapes.csv", target, "forest")
    assert found["oob_score"] == forest.oob_score_
    assert found["oob_importances"] == forest.oob_importances_.tolist()
    assert found["oob_importances"] == hingewood.load("forest.hw").oob_importances_.tolist()
    assert "Out-of-bag importance" in command.run("show forest.hw")[0]
    assert command.json("show forest.hw")["importances"] == forest.feature_importances_.tolist()


def test_probabilities_and_auroc_agree(command, shapes):
    command.run("train shapes.csv --target shape --model forest --max-depth 2 -o forest.hw")
    text = command.run("predict forest.hw shapes.csv --proba --keep shape")[0]
    rows = list(csv.reader(io.StringIO(text)))[1:]
    scores = [list(map(float, row[2:])) for row in rows]
    area = roc_auc_score([row[0] for row in rows], scores, multi_class="ovr")
    assert command.json("evaluate forest.hw shapes.csv")["auroc"] == pytest.approx(area)
    assert "no decision values" in command.error("predict forest.hw shapes.csv --decision", 2)


def test_a_warm_start_adds_trees(command, shapes):
    words = "train shapes.csv --target mass --model forest --monotonic-cst -1,0,0"
    command.run(f"{words} --n-estimators 40 -o first.hw")
    command.run(f"{words} --warm-start first.hw -o resumed.hw")
    command.run(f"{words} --threads 1 -o whole.hw")
    assert Path("resumed.hw").read_bytes() == Path("whole.hw").read_bytes()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("tree --scale standard", "--scale does not apply to --model tree"),
        ("forest --C 1", "--C does not apply to --model forest"),
        ("tree --n-estimators 5", "--n-estimators does not apply"),
        ("svm --max-depth 5", "--max-depth does not apply"),
        ("forest --voting hard", "--voting does not apply to regression"),
        ("tree --class-weight balanced", "--class-weight does not apply to regression"),
        ("tree --criterion gini", "criterion"),
        ("tree --task outliers", "does not find outliers"),
        ("forest --bootstrap false --oob-score true", "oob_score needs bootstrap"),
        ("forest --bootstrap false --oob-importances true", "oob_importances needs bootstrap"),
    ],
)
def test_a_flag_that_does_not_apply_is_an_error(command, shapes, flags, message):
    assert message in command.error(f"train shapes.csv --target mass -o x.hw --model {flags}", 2)
