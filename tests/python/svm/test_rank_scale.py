import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import hingewood as hw


def skewed(rows=640, seed=0):
    random = np.random.default_rng(seed)
    hidden = random.normal(size=(rows, 3))
    return np.exp(3 * hidden), hidden[:, 0] * hidden[:, 1] > 0


def ranks_of(model):
    return json.loads(model.export("json"))["preparation"]["ranks"]


def test_knots_are_the_means_of_equal_bins_with_their_normal_scores():
    X, y = skewed()
    model = hw.SVC(scale="rank").fit(X, y)
    scores = norm.ppf((np.arange(32) + 0.5) / 32)
    means = np.sort(X, axis=0).reshape(32, 20, 3).mean(axis=1).T
    for own, expected in zip(ranks_of(model), means, strict=True):
        assert own["values"] == pytest.approx(expected)
        assert own["scores"] == pytest.approx(scores / scores.std())
    by_hand = np.column_stack(
        [np.interp(x, m, scores / scores.std()) for x, m in zip(X.T, means, strict=True)]
    )
    assert model.decision_function(X) == pytest.approx(
        hw.SVC().fit(by_hand, y).decision_function(by_hand), abs=0.01
    )


def test_a_weight_is_a_repeated_row_and_ties_are_one_knot():
    X, y = skewed()
    X[:, 1], X[:, 2] = np.where(X[:, 1] > 1, X[:, 1], 0.1), 7
    times = np.arange(len(y)) % 3 + 1
    weighted = ranks_of(hw.SVC(scale="rank").fit(X, y, times))
    repeated = ranks_of(hw.SVC(scale="rank").fit(X.repeat(times, axis=0), y.repeat(times)))
    for one, other in zip(weighted, repeated, strict=True):
        assert one["values"] == pytest.approx(other["values"])
    assert weighted[1]["values"][0] == 0.1 < 0.11 < weighted[1]["values"][1]
    assert weighted[2] == {"values": [7], "scores": [0]}


def test_a_search_takes_ranks_for_skewed_columns_unless_the_scale_is_given():
    X, y = skewed()
    rows = pd.DataFrame(X, columns=list("abc")).assign(y=y)
    chosen, given = (hw.train(rows, "y", tune=True, **own) for own in ({}, {"scale": "standard"}))
    assert (chosen.scale, given.scale) == ("rank", "standard")
    assert chosen.tuning_["best"]["score"] > given.tuning_["best"]["score"] + 0.05
    plain = hw.train(rows.assign(**np.log(rows[list("abc")])), "y", tune=True)
    assert "scale" not in plain.tuning_["best"]["params"]


@pytest.mark.parametrize(
    "model", [hw.LinearSVC(scale="rank"), hw.SVC(kernel="linear", scale="rank")]
)
def test_a_linear_model_refuses_it(model):
    with pytest.raises(hw.ParameterError, match="rank"):
        model.fit(*skewed())
