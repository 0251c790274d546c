import pickle
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest

import hingewood as hw


def fruit(seed, rows=150):
    random = np.random.default_rng(seed)
    kind = np.arange(rows) % 3
    return pd.DataFrame(
        {
            "size": random.normal(kind, 0.6).round(3),
            "<b>farm</b>": random.choice(["north", "south"], rows),
            "price": (5 + kind + random.normal(size=rows)).round(2),
            "kind": np.array(["fig", "lime", "pear"])[kind],
        }
    )


@pytest.fixture
def table(command):
    fruit(0).to_csv("fruit.csv", index=False)
    fruit(1).to_csv("new.csv", index=False)
    return fruit(0)


def check_views(result):
    assert "array(" not in repr(result)
    assert len(result.to_frame()) > 0
    assert ElementTree.fromstring(result.plot()._repr_svg_()).tag.endswith("svg")
    assert "<b>farm" not in result._repr_html_()
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


@pytest.mark.parametrize("target", ["kind", "price"])
def test_each_equals_its_command(command, table, target):
    command.run(f"train fruit.csv --target {target} -o m.hw")
    pairs = {
        f"inspect fruit.csv --target {target}": hw.inspect("fruit.csv", target),
        "evaluate m.hw new.csv --worst 3 --keep size": hw.evaluate(
            "m.hw", "new.csv", worst=3, keep="size"
        ),
        f"cv fruit.csv --target {target} --model tree --folds 3": hw.cv(
            "fruit.csv", target, "tree", folds=3
        ),
    }
    for words, result in pairs.items():
        assert result.to_dict() == command.json(words)
        check_views(result)


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas])
def test_a_frame_scores_as_its_file_does(table, convert):
    model = hw.train(table, "kind")
    of_file = hw.evaluate(model, "new.csv", worst=4, by="<b>farm</b>")
    of_frame = hw.evaluate(model, convert(fruit(1)), worst=4, by="<b>farm</b>")
    for part in ["scores", "classes", "confusion", "worst", "groups"]:
        frames = (each.to_frame(part) for each in (of_file, of_frame))
        pd.testing.assert_frame_equal(*(f.drop(columns="line", errors="ignore") for f in frames))
    assert "--row" not in repr(of_frame)


def test_an_estimator_of_arrays_is_scored_beside_y(table):
    X, y = table[["size", "price"]].to_numpy(), np.arange(150) % 3
    model = hw.LinearSVC().fit(X, y)
    assert hw.evaluate(model, X, y).accuracy == pytest.approx(model.score(X, y))
    with pytest.raises(hw.Error, match="give y"):
        hw.evaluate(model, X)


def test_compare_gives_the_commands_winner(command, table):
    result = hw.compare(table, "kind", folds=3)
    printed = command.json("compare fruit.csv --target kind --folds 3 -o best.hw")
    assert result.winner == printed["winner"]
    assert list(result.to_frame()["held_out"]) == [
        m["held_out"]["value"] for m in printed["models"]
    ]
    assert list(result.best.predict(fruit(1))) == list(hw.load("best.hw").predict(fruit(1)))
    assert "comparison" in result.report().figures
    check_views(result)


@pytest.mark.parametrize("target", ["kind", "price"])
@pytest.mark.parametrize("kind", ["linear", "forest"])
def test_explanations_show_themselves(table, target, kind):
    model, new = hw.train(table, target, kind), fruit(1)
    for result in [
        model.explain(new[:1]),
        model.explain(new[:9]),
        model.permutation_importance(new, new[target]),
        model.partial_dependence(new, "<b>farm</b>"),
        hw.inspect(new, against=model),
    ]:
        check_views(result)


def test_shaps_plots_take_an_explanation(table):
    pytest.importorskip("matplotlib").use("Agg")
    plots = pytest.importorskip("shap").plots
    model = hw.train(table, "price", "forest")
    explanation = model.explain(table[:20])
    axes = plots.bar(explanation, show=False)
    sizes = explanation.to_frame().abs().mean().sort_values(ascending=False)
    assert [bar.get_width() for bar in axes.patches] == pytest.approx(list(sizes))
    plots.beeswarm(explanation, show=False)
    plots.scatter(explanation[:, "size"], show=False)
    plots.waterfall(explanation[0], show=False)
    total = explanation[0].base_values + explanation[0].values.sum()
    assert total == pytest.approx(model.predict(table[:1])[0])


def test_like_equals_the_same_arguments(table):
    arguments = {"drop": "<b>farm</b>", "monotonic_cst": {"size": 1}, "n_estimators": 5}
    earlier = hw.train(table, "price", "forest", **arguments)
    again = hw.train(fruit(1), like=earlier, max_depth=2)
    typed = hw.train(fruit(1), "price", "forest", max_depth=2, **arguments)
    assert list(again.predict(table)) == list(typed.predict(table))
    assert again.differences_ == []
    with pytest.warns(UserWarning, match="'size' has moved"):
        hw.train(fruit(1).eval("size = size + 2"), like=earlier)


def test_fit_takes_constraints_by_name(table):
    X, y = table[["size", "price"]], table["price"] - table["size"]
    named = hw.DecisionTreeRegressor(monotonic_cst={"size": 1}, random_state=0).fit(X, y)
    placed = hw.DecisionTreeRegressor(monotonic_cst=[1, 0], random_state=0).fit(X, y)
    assert list(named.predict(X)) == list(placed.predict(X))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rows: hw.inspect(rows, "kind", weight="size"), "weight"),
        (lambda rows: hw.compare(rows, "kind", C=1), "C"),
        (lambda rows: hw.cv(rows, "kind", depth=1), "depth"),
        (lambda rows: hw.cv(rows, "kind", costs={"fig": 2}), "costs"),
        (lambda rows: hw.evaluate(hw.train(rows, "kind"), rows, worst=-1), "worst"),
        (lambda rows: hw.evaluate(hw.train(rows, "kind"), rows, keep="size"), "worst"),
        (lambda rows: hw.evaluate(hw.train(rows, "kind"), rows).to_frame("worst"), "classes"),
    ],
)
def test_refusals(table, call, message):
    with pytest.raises(hw.ParameterError, match=message):
        call(table)
