"""Costs, ranges, groups, time, drift and what-ifs through the command."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hingewood


def calls(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": [f"00{row}" for row in range(600)],
            "age": random.integers(18, 80, 600),
            "region": random.choice(["north", "south", None], 600),
            "spend": random.normal(100, 20, 600).round(2),
        }
    )
    return frame.assign(y=np.where(frame.age + random.normal(0, 12, 600) > 70, "yes", "no"))


@pytest.fixture(autouse=True)
def files(command):
    calls(0).to_csv("old.csv", index=False)
    calls(1).to_csv("new.csv", index=False)


def printed(command, words, **options):
    return pd.read_csv(io.StringIO(command.run(words)[0]), **options)


def test_the_cost_is_that_of_the_printed_labels(command):
    trained = command.json("train old.csv --target y --model forest --costs yes=5,no=2 -o m.hw")
    assert trained["costs"] == {"no": 2, "yes": 5}
    for flag, threshold in [("", trained["threshold"]), ("--threshold 0.8", 0.8)]:
        found = printed(command, f"predict m.hw new.csv --proba --keep y {flag}")
        assert ((found.prediction == "yes") == (found.probability_yes >= threshold)).all()
        wrong = found.y[found.y != found.prediction]
        scores = command.json(f"evaluate m.hw new.csv {flag}")
        assert scores["cost"] == wrong.map({"yes": 5, "no": 2}).sum()
        assert scores["mean_cost"] == pytest.approx(scores["cost"] / 600)
        assert command.json(f"evaluate m.hw new.csv {flag} --costs no=1")["cost"] == len(wrong)
    missed = (found.y == "yes").mean()
    assert scores["scores"]["mean_cost"]["baseline"] == pytest.approx(
        min(5 * missed, 2 * (1 - missed))
    )
    assert "5 for a wrong row of yes" in command.run("show m.hw")[0]


def test_compare_ranks_by_cost_and_saves_the_rule(command):
    result = command.json("compare old.csv --target y --costs yes=5 --conformal -o m.hw")
    winner = next(each for each in result["models"] if each["model"] == result["winner"])
    assert result["metric"] == "mean_cost"
    assert winner["held_out"]["value"] == pytest.approx(result["holdout"]["cost"] / 150)
    shown = command.json("show m.hw")
    assert (shown["costs"], shown["most_coverage"]) == ({"no": 1, "yes": 5}, 0.998)
    assert command.json("compare old.csv --target y --min-recall 0.9")["holdout"]["recall"] > 0.8


def test_intervals_and_quantiles_are_printed_and_scored(command):
    command.run("train old.csv --target spend --model forest --conformal --quantiles -o m.hw")
    found = printed(command, "predict m.hw new.csv --interval 0.8 --quantiles 0.05,0.95")
    assert list(found) == ["prediction", "lower", "upper", "quantile_0.05", "quantile_0.95"]
    expected = hingewood.load("m.hw").predict_quantiles("new.csv", [0.05, 0.95])
    np.testing.assert_allclose(found.iloc[:, 3:], expected)
    scores = command.json("evaluate m.hw new.csv --interval 0.8")
    assert scores["coverage"] == pytest.approx(
        calls(1).spend.between(found.lower, found.upper).mean()
    )
    assert scores["width"] == pytest.approx((found.upper - found.lower).mean())


def test_sets_are_printed_and_scored(command):
    for name in ["old.csv", "new.csv"]:
        Path(name).write_text(Path(name).read_text().replace(",no\n", ",n|o\n"))
    command.run("train old.csv --target y --conformal -o m.hw")
    found = printed(command, "predict m.hw new.csv --interval 0.95 --keep y")
    assert set(found.prediction_set) == {r"n\|o", "yes", r"n\|o|yes"}
    both = found.prediction_set == r"n\|o|yes"
    scores = command.json("evaluate m.hw new.csv --interval 0.95")
    assert scores["coverage"] == pytest.approx((both | (found.prediction == found.y)).mean())
    assert scores["width"] == pytest.approx(1 + both.mean())


@pytest.mark.parametrize("dropped", ["", "--drop region"])
def test_each_group_is_scored_as_a_file_of_its_own(command, dropped):
    command.run(f"train old.csv --target y --model linear --costs yes=5 {dropped} -o m.hw")
    result = command.json("evaluate m.hw new.csv --by region")
    assert list(result["groups"]) == ["north", "south", ""]
    for name, rows in calls(1).groupby(calls(1).region.fillna("")):
        rows.to_csv("part.csv", index=False)
        assert result["groups"][name] == command.json("evaluate m.hw part.csv")
    assert "(missing)" in command.run("evaluate m.hw new.csv --by region")[0]
    assert "'region'" in command.error("evaluate m.hw new.csv --by regoin", 1)


def test_time_only_scores_later_rows(command):
    """The target is the day's number, which a tree of earlier days can only repeat."""
    days = np.random.default_rng(0).permutation(np.arange(120) // 2)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")
    pd.DataFrame({"day": dates, "x": days, "y": days + 0.5}).to_csv("days.csv", index=False)
    tree = "days.csv --target y --model tree --ccp-alpha 0 --time day"
    result = command.json(f"cv {tree}")
    assert (result["rows"], result["scores"]["mae"]["folds"]) == (100, pytest.approx([5.5] * 5))
    trained = command.json(f"train {tree} --holdout 0.25")
    assert (
        trained["columns"],
        trained["holdout"]["rows"],
        round(trained["holdout"]["mae"], 9),
    ) == (1, 30, 8)
    assert command.json(f"train {tree} --holdout 0.25 --use day")["columns"] == 2
    assert command.json("compare days.csv --target y --time day")["winner"] == "linear"
    command.run(f"train {tree} --conformal -o m.hw")
    assert command.json("evaluate m.hw days.csv --interval 0.85")["width"] == pytest.approx(18)
    tuned = hingewood.train(
        "days.csv", "y", "tree", grid={"ccp_alpha": [0]}, metric="mae", time="day"
    )
    assert tuned.tuning_["best"]["score"] == pytest.approx(5.5)


def test_inspect_names_the_columns_that_moved(command):
    command.run("train old.csv --target y -o m.hw")
    assert command.json("inspect new.csv --against m.hw")["moved"] == []
    calls(1).assign(spend=lambda own: own.spend * 1.3).drop(columns="y").to_csv(
        "new.csv", index=False
    )
    assert command.json("inspect new.csv --against m.hw")["moved"] == ["spend"]
    assert "Moved  spend" in command.run("inspect new.csv --against m.hw")[0]


def test_a_counterfactual_gives_its_label_when_predicted(command):
    command.run("train old.csv --target y --model tree -o m.hw")
    found = command.json("explain m.hw new.csv --row 3 --counterfactual --keep id")
    (change,) = found["changes"]
    assert (change["column"], change["from"]) == ("age", str(calls(1).age[3]))
    assert (found["exact"], found["kept"]) == (True, {"id": ["003"]})
    calls(1).assign(age=change["to"]).to_csv("changed.csv", index=False)
    assert (
        printed(command, "predict m.hw changed.csv").prediction[3]
        == found["to"]
        != found["prediction"]
    )
    text = command.run("explain m.hw new.csv --row 3 --counterfactual --fixed age,id")[0]
    assert "none: no change" in text


def test_explain_keeps_columns(command):
    command.run("train old.csv --target y --model tree -o m.hw")
    found = printed(command, "explain m.hw new.csv --keep id,age", dtype={"id": str})
    plain = printed(command, "explain m.hw new.csv")
    assert found.iloc[:, 2:].equals(plain)
    assert (found.id == calls(1).id[found.row].to_numpy()).all()
    assert (found.kept_age == calls(1).age[found.row].to_numpy()).all()
    assert "007" in command.run("explain m.hw new.csv --row 7 --keep id")[0]


@pytest.mark.parametrize(
    ("words", "figures", "sentence"),
    [
        ("--target y --costs yes=5", {"cost", "threshold"}, "Its mistakes cost"),
        ("--target y --min-recall 0.9 --conformal", {"threshold"}, "90% prediction sets hold"),
        ("--target spend --conformal", {"intervals"}, "90% prediction intervals hold"),
    ],
)
def test_the_report_shows_the_rule_and_the_ranges(command, words, figures, sentence):
    command.run(f"train old.csv {words} -o m.hw")
    assert sentence in command.run("report m.hw new.csv --figures out")[0]
    drawn = {path.stem for path in Path("out").iterdir()}
    assert drawn & {"cost", "threshold", "intervals"} == figures


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("train old.csv --target y -o x.hw --costs yes", "as in yes=5,no=1"),
        ("train old.csv --target y -o x.hw --min-recall 90", "--min-recall is 90"),
        ("train old.csv --target y -o x.hw --time age", "add --holdout or --tune"),
        ("train old.csv --target y -o x.hw --folds 3", "--folds applies to"),
        ("train old.csv --target y -o x.hw --model forest --quantiles", "classification"),
        ("train old.csv --task outliers -o x.hw --conformal", "outlier detection"),
        ("cv old.csv --target y --conformal", "held-out rows"),
        ("cv old.csv --target y --time age --group age", "leave --group or --time out"),
        ("compare old.csv --target y --threshold 0.3", "does not take"),
        ("predict m.hw new.csv --interval 0.9", "train it with --conformal"),
        ("predict m.hw new.csv --threshold 2", "from 0 to 1"),
        ("explain m.hw new.csv --counterfactual", "requires --row"),
        ("inspect new.csv --against m.hw --target y", "excludes"),
    ],
)
def test_what_does_not_apply_is_refused(command, words, reason):
    calls(0).drop(columns="id").to_csv("old.csv", index=False)
    command.run("train old.csv --target y --model tree -o m.hw")
    assert reason in command.error(words, 2)
