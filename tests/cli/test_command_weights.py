"""A weight of 2 counts as a repeated row wherever rows are scored."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

MODELS = ["svm --probability", "linear --loss log", "tree", "forest --n-estimators 20"]


@pytest.fixture
def counts(command):
    """The arm settles the outcome of 95 in 100, yet of only half the lines."""
    lines = ["0,yes,95", "0,no,5", "1,yes,5", "1,no,95"] * 20
    Path("counts.csv").write_text("\n".join(["arm,outcome,count", *lines]) + "\n")
    return "counts.csv --target outcome --weight count"


def table(seed, classes, rows=150):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 3)).round(1), columns=list("abc"))
    signal = frame.a + frame.b / 2 + random.normal(size=rows) / 2
    frame["y"] = np.digitize(signal, np.linspace(0, 1, classes - 1)) if classes else signal
    frame["w"] = random.integers(0, 4, rows) * np.where(frame.b > 0, 5, 1)
    return frame


def write_both(frame):
    frame.to_csv("weighted.csv", index=False)
    frame.loc[frame.index.repeat(frame.w)].drop(columns="w").to_csv("repeated.csv", index=False)


@pytest.mark.parametrize("model", ["svm", "linear", "tree", "forest"])
def test_a_table_of_counts_scores_as_its_repeated_rows(command, counts, model):
    flags = f"{counts} --model {model}"
    assert command.json(f"cv {flags}")["accuracy"] == pytest.approx(0.95)
    assert command.json(f"train {flags} --holdout 0.25")["holdout"]["accuracy"] == pytest.approx(
        0.95
    )
    tuned = command.json(f"train {flags} --tune --metric accuracy -o m.hw")["tuning"]
    assert tuned["best"]["score"] == pytest.approx(0.95)
    assert command.json(f"train {flags} --tune -o m.hw")["tuning"]["verdict"] == "sound"
    for flag in ["", "--weight count"]:
        scored = command.json(f"evaluate m.hw counts.csv {flag}")
        assert scored["confusion"] == [[1900, 100], [100, 1900]]
        assert (scored["rows"], scored["weight"], scored["weight_column"]) == (80, 4000, "count")
    assert "50.000% (40 of 80 rows)" in command.shell(
        "hingewood evaluate m.hw counts.csv --weight ''"
    )
    assert "weighted by 'count'" in command.run("evaluate m.hw counts.csv")[0]


def test_compare_and_its_report_count_weights(command, counts):
    result = command.json(f"compare {counts} --report page.html")
    assert result["holdout"]["accuracy"] == pytest.approx(0.95)
    assert not result["at_chance"]
    assert "its accuracy is 95.00%" in Path("page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("model", MODELS)
def test_whole_weights_equal_repeated_rows(command, model, classes):
    table(0, classes).drop(columns="w").to_csv("train.csv", index=False)
    write_both(table(1, classes))
    flags = model if classes else re.sub(" --probability| --loss log", "", model)
    command.run(f"train train.csv --target y --model {flags} -o m.hw")

    def both(words):
        return [
            command.json(words.format(rows)) for rows in ["weighted.csv --weight w", "repeated.csv"]
        ]

    weighted, repeated = both("evaluate m.hw {}")
    assert weighted.get("confusion") == repeated.get("confusion")
    assert weighted["scores"].keys() == repeated["scores"].keys()
    for name, score in weighted["scores"].items():
        for part in ["value", "baseline"]:
            assert score[part] == pytest.approx(repeated["scores"][name][part], abs=1e-9), name

    weighted, repeated = both("explain m.hw {} --effect a")
    assert weighted["points"] == repeated["points"]
    np.testing.assert_allclose(weighted["values"], repeated["values"], atol=1e-6)

    weighted, repeated = (
        {column["name"]: column["importance"] for column in result["columns"]}
        for result in both("explain m.hw {} --importance")
    )
    assert weighted == pytest.approx(repeated, rel=0.1, abs=0.02)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_factor_on_every_weight_changes_no_interval(command, classes):
    table(0, classes).to_csv("train.csv", index=False)
    command.run("train train.csv --target y --weight w --model forest -o m.hw")
    results = []
    for factor in [1, 1000, 1e-200]:
        frame = table(1, classes)
        frame.assign(w=frame.w * factor).to_csv("test.csv", index=False)
        scores = command.json("evaluate m.hw test.csv")["scores"].values()
        results.append([[score["value"], *score["interval"]] for score in scores])
    np.testing.assert_allclose(results[1:], [results[0]] * 2, rtol=1e-9)


def test_a_report_counts_weights(command):
    table(0, 2).drop(columns="w").to_csv("train.csv", index=False)
    write_both(table(1, 2))
    command.run("train train.csv --target y --model linear -o m.hw")
    command.run("report m.hw weighted.csv --weight w --figures weighted")
    command.run("report m.hw repeated.csv --figures repeated")
    for name in ["confusion", "roc", "precision_recall"]:
        assert (
            Path(f"weighted/{name}.svg").read_bytes() == Path(f"repeated/{name}.svg").read_bytes()
        )


def test_bad_weights_are_refused_with_their_place(command, counts):
    command.run(f"train {counts} -o m.hw")
    Path("bad.csv").write_text("arm,outcome,count\n0,yes,1\n1,no,-2\n")
    assert "bad.csv, line 3: the weight is -2" in command.error("evaluate m.hw bad.csv", 1)
    assert "'count'" in command.error("evaluate m.hw counts.csv --weight cuont", 1)
    assert "--weight applies to" in command.error("explain m.hw counts.csv --weight count", 2)


@pytest.mark.parametrize("words", ["evaluate", "report -o page.html", "explain --importance"])
def test_weights_are_read_as_the_other_numbers_are(command, words):
    frame = table(0, 2).assign(w=lambda rows: rows.w + 1.125)
    frame.to_csv("points.csv", index=False)
    frame.to_csv("commas.csv", index=False, sep=";", decimal=",")
    command.run("train points.csv --target y --weight w --model linear -o m.hw")
    expected = command.run(f"{words} m.hw points.csv")[0]
    assert command.run(f"{words} m.hw commas.csv --decimal comma")[0] == expected
