import numpy as np
import pandas as pd
import pytest


def write(name, seed, wild=()):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(400, 4)), columns=list("abcd"))
    frame["y"] = frame.a + frame.b + random.normal(size=400) / 10
    frame.loc[list(wild), "y"] = 9999
    frame.to_csv(name, index=False)


@pytest.mark.parametrize("wild", [[17], [17, 90, 300]])
@pytest.mark.parametrize("model", ["svm", "linear", "tree"])
def test_a_wild_target_is_named_and_does_not_decide_a_search(command, model, wild):
    write("train.csv", 0, wild)
    write("test.csv", 1)
    _, err = command.run(f"train train.csv --target y --model {model} --tune -o m.hw")
    assert "the target is 9999, far from all the rest" in err
    assert any(f"train.csv, line {row + 2}:" in err for row in wild)
    assert command.json("show m.hw")["tuning"]["metric"] == "mae"
    errors = command.json("evaluate m.hw test.csv")
    assert errors["mae"] < 0.5


@pytest.mark.parametrize("kind", ["normal", "lognormal", "mostly zero"])
def test_a_skewed_target_is_not_wild(command, kind):
    random = np.random.default_rng(2)
    y = random.normal(size=2000) if kind == "normal" else random.lognormal(0, 2, 2000)
    y *= random.random(2000) < (0.005 if kind == "mostly zero" else 1)
    pd.DataFrame({"x": random.normal(size=2000), "y": y}).to_csv("rows.csv", index=False)
    assert "far from" not in command.run("train rows.csv --target y --model linear -o m.hw")[1]
