"""train --tune and compare."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


def write(rule, rows=240, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.uniform(-1, 1, (rows, 2)), columns=["a", "b"])
    frame["y"] = rule(frame.a, frame.b, random)
    frame.to_csv("data.csv", index=False)


def ring(a, b, random):
    return a**2 + b**2 < 0.6


def tuned(command, flags=""):
    return command.json(f"train data.csv --target y -o m.hw --tune {flags}")


def tried(result, name):
    return {trial["params"][name] for trial in result["tuning"]["trials"]}


def test_a_range_is_extended_at_its_edge(command):
    write(lambda a, b, random: np.sin(14 * a) > 0, rows=400)
    result = tuned(command)
    # Standardised, the two columns put gamma's coarse range at 1/32 to 2.
    assert result["params"]["gamma"] > 2
    assert (
        result["tuning"]["best"]["score"] > command.json("cv data.csv --target y")["accuracy"] + 0.2
    )


def test_the_record_is_stored_and_repeatable(command):
    write(ring)
    record = tuned(command)["tuning"]
    first = Path("m.hw").read_bytes()
    assert record["verdict"] == "sound"
    assert record["best"]["score"] == pytest.approx(max(each["score"] for each in record["trials"]))
    assert command.json("show m.hw")["tuning"] == record
    assert "Tried" in command.run("show m.hw")[0]
    tuned(command, "--threads 1")
    assert Path("m.hw").read_bytes() == first


def test_a_damaged_record_is_refused(command):
    write(ring)
    tuned(command, "--grid C=1,2")
    content = bytearray(Path("m.hw").read_bytes()[:-4])
    content[content.rindex(b"TUNE") + 12] = 8  # RMSE, in a classifier.
    Path("m.hw").write_bytes(content + struct.pack("<I", zlib.crc32(content)))
    assert "metric does not fit" in command.error("show m.hw", 1)


def test_a_grid_scores_as_cv_does(command):
    write(ring)
    record = tuned(command, "--grid C=0.3,30 --grid gamma=0.1,1 --metric auroc --folds 3")["tuning"]
    assert len(record["trials"]) == 4
    for trial in record["trials"]:
        flags = "--C {C} --gamma {gamma} --folds 3".format(**trial["params"])
        alone = command.json(f"cv data.csv --target y {flags}")
        assert trial["score"] == pytest.approx(alone["auroc"], abs=0.002)


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ("--C 3", ["gamma"]),
        ("--kernel poly", ["C", "gamma", "degree", "coef0"]),
        ("--model tree", ["ccp_alpha"]),
        ("--model forest --n-estimators 30", ["max_features", "min_samples_leaf"]),
    ],
)
def test_what_is_searched(command, flags, names):
    write(ring)
    result = tuned(command, flags)
    best = result["tuning"]["best"]
    assert list(best["params"]) == names
    assert all(len(tried(result, name)) > 1 for name in names)
    assert best["params"].items() <= result["params"].items()
    assert best["score"] > 0.8
    assert (result["tuning"]["folds"] is None) == ("forest" in flags)


@pytest.mark.parametrize("model", ["svm", "linear"])
def test_ranges_follow_the_targets_unit(command, model):
    write(lambda a, b, random: 1e6 * (a + b + random.normal(0, 0.1, len(a))), rows=120)
    record = tuned(command, f"--model {model}")["tuning"]
    assert record["best"]["score"] < 1.3e5
    assert "epsilon" in record["best"]["params"]


def test_a_tie_goes_to_the_simpler_model(command):
    write(lambda a, b, random: a > 0)
    assert tuned(command, "--model tree --grid max-depth=9,1,4")["params"]["max_depth"] == 1


def test_a_failing_point_is_reported_and_passed_over(command):
    write(lambda a, b, random: a > 0.5)
    warnings = command.run("train data.csv --target y -o m.hw --grid nu=0.95,0.2")[1]
    assert "went on without nu 0.95" in warnings
    assert command.json("show m.hw")["params"]["nu"] == 0.2
    assert "every point" in command.error("train data.csv --target y -o m.hw --grid nu=0.95", 1)


@pytest.mark.parametrize("model", ["svm", "forest"])
def test_a_time_limit_keeps_the_first_point(command, model):
    write(ring)
    record = tuned(command, f"--model {model} --time-limit 1e-9")["tuning"]
    assert record["timed_out"]
    assert [trial["converged"] for trial in record["trials"]] == [True]


@pytest.mark.parametrize(
    ("noise", "flags", "verdict", "advice"),
    [
        (0.5, "--grid C=1000 --gamma 30", "overfits", "lower C or gamma"),
        (0.5, "--model tree --grid max-depth=1", "underfits", "lower ccp_alpha"),
        (1e9, "", "chance", "no better than chance"),
    ],
)
def test_verdicts(command, noise, flags, verdict, advice):
    write(lambda a, b, random: a + b + random.normal(0, noise, len(a)) > 0, rows=400)
    record = tuned(command, flags)["tuning"]
    assert record["verdict"] == verdict
    assert advice in record["advice"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--grid C=", "C=1,10,100"),
        ("--grid C=1,-1", "C is '-1'"),
        ("--grid depth=1", "no parameter 'depth'"),
        ("--grid degree=2,3", "does not apply to the rbf kernel"),
        ("--grid epsilon=1", "does not apply to classification"),
        ("--grid C=1 --grid C=2", "twice"),
        ("--grid C=1 --C 2", "both a value"),
        ("--tune --C 1 --gamma 1", "nothing is left"),
        ("--tune --metric rmse", "does not fit the task classify"),
        ("--tune --metric best", "balanced_accuracy"),
        ("--tune --metric log_loss", "needs probabilities"),
        ("--tune --task outliers", "no target"),
        ("--tune --folds 1", "2 or more"),
        ("--metric f1", "add --tune"),
    ],
)
def test_refusals(command, flags, words):
    write(ring, rows=30)
    assert words in command.error(f"train data.csv --target y -o m.hw {flags}", 2)


def test_compare_saves_the_winner_fitted_on_all_rows(command):
    write(ring)
    result = command.json("compare data.csv --target y -o best.hw")
    models = {each["model"]: each for each in result["models"]}
    assert list(models) == ["linear", "svm", "tree", "forest"]
    assert (result["winner"], result["held_out_rows"], result["at_chance"]) == ("svm", 60, False)
    assert not models["linear"]["within_noise"]
    saved = command.json("show best.hw")
    assert (saved["rows"], saved["params"]) == (240, models["svm"]["params"])


def test_compare_points_out_a_simple_model_within_noise(command):
    write(lambda a, b, random: 3 * (a > 0) + random.normal(0, 1, len(a)))
    result = command.json("compare data.csv --target y")
    assert result["metric"] == "rmse"
    assert result["winner"] == "tree" or "The tree, with" in " ".join(result["remarks"])
    assert next(each for each in result["models"] if each["model"] == "tree")["within_noise"]


@pytest.mark.parametrize("seed", range(3))
def test_compare_reports_chance_on_shuffled_labels(command, seed):
    write(lambda a, b, random: random.permutation(ring(a, b, random)), seed=seed)
    assert "no better than chance" in command.run("compare data.csv --target y")[0]


def test_compare_holds_out_whole_groups(command):
    write(lambda a, b, random: random.random(len(a)) < 0.5, rows=60)
    people = pd.read_csv("data.csv")
    people.loc[people.index.repeat(4)].to_csv("data.csv", index_label="person")
    assert not command.json("compare data.csv --target y --drop person")["at_chance"]
    assert command.json("compare data.csv --target y --group person")["at_chance"]
