import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

import hingewood as hw


def houses(rows=200, seed=0):
    random = np.random.default_rng(seed)
    area, age = random.uniform(0, 3, (2, rows))
    price = 1e5 * np.exp(area - age / 2 + random.normal(0, 0.1, rows))
    return pd.DataFrame({"area": area, "age": age, "price": price})


@pytest.mark.parametrize("kind", ["svm", "linear", "tree", "forest", "blend"])
def test_it_is_a_fit_to_the_logarithm_undone(kind, tmp_path):
    rows, new = houses(), houses(seed=1)
    hw.train(rows, "price", kind, target_transform="log").save(tmp_path / "m.hw")
    model = hw.load(tmp_path / "m.hw")
    by_hand = hw.train(rows.assign(price=np.log(rows["price"])), "price", kind)
    predicted = model.predict(new)
    assert predicted == pytest.approx(np.exp(by_hand.predict(new)), rel=1e-4)
    explanation = model.explain(new)
    assert explanation.values.sum(axis=1) + explanation.base_values == pytest.approx(
        predicted, 1e-4
    )
    effect = model.partial_dependence(new, "age", 2)
    means = [model.predict(new.assign(age=age)).mean() for age in effect.numbers]
    assert effect.values.ravel() == pytest.approx(means, rel=1e-4)
    assert hw.train(new, like=model).predict(new).min() > 1e4
    assert "waterfall" in model.report(new, new["price"]).figures


def test_scores_quantiles_and_intervals_are_in_the_targets_unit():
    rows, new = houses(600), houses(2000, seed=1)
    forest = hw.train(rows, "price", "forest", target_transform="log", quantiles=True)
    assert forest.oob_score_ == pytest.approx(r2_score(rows["price"], forest.oob_prediction_))
    assert np.median(forest.predict_quantiles(new, [0.5]).ravel() / new["price"]) == pytest.approx(
        1, 0.05
    )
    linear = hw.train(rows, "price", "linear", target_transform="log", conformal=True)
    low, high = linear.predict_interval(new, 0.9).T
    covered = (low <= new["price"]) & (new["price"] <= high)
    assert all(0.8 < share < 0.98 for share in covered.groupby(new["area"] > 1.5).mean())
    tuned = hw.train(rows, "price", target_transform="log", tune=True)
    assert tuned.tuning_["best"]["score"] == pytest.approx(hw.evaluate(tuned, new).rmse, rel=0.3)


def test_rules_and_equations_say_their_unit(command):
    pd.DataFrame({"x": [0, 0, 1, 1], "y": [10, 1000, 4, 16]}).to_csv("a.csv", index=False)
    train = "train a.csv --target y --task regress --target-transform log -o m.hw"
    command.run(f"{train} --model tree --ccp-alpha 0")
    assert "-> 100 (" in command.run("show m.hw")[0]
    command.run(f"{train} --model linear")
    assert "natural logarithm =" in command.run("show m.hw")[0]


def test_refusals():
    rows = houses()
    with pytest.raises(hw.Error, match="row 3: the target is 0"):
        hw.train(
            rows.assign(price=rows["price"] * (rows.index != 3)), "price", target_transform="log"
        )
    with pytest.raises(hw.ParameterError, match="one target of numbers"):
        hw.train(rows.assign(price=rows["price"] > 1e5), "price", target_transform="log")
    with pytest.raises(hw.ParameterError, match="none or log"):
        hw.train(rows, "price", target_transform="sqrt")
