"""Costs, minimums and thresholds, judged on rows that the model has not seen."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import precision_score, recall_score

import hingewood as hw

KINDS = ["svm", "linear", "tree", "forest"]


def rows(seed, count=3000, rare="yes"):
    """`chance` is the true probability of the rare class."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(count, 3)), columns=list("abc"))
    chance = 1 / (1 + np.exp(2.5 - 2 * frame.a))
    return frame.assign(y=np.where(random.random(count) < chance, rare, "no")), chance


def three_classes(seed, count=1500):
    random = np.random.default_rng(seed)
    codes = random.integers(3, size=count)
    frame = pd.DataFrame(np.eye(3)[codes] + random.normal(size=(count, 3)), columns=list("abc"))
    return frame.assign(y=codes)


def scores(model, frame):
    if hasattr(model, "predict_proba"):
        return model.predict_proba(frame)[:, list(model.classes_).index(model.positive_)]
    return model.decision_function(frame) * (1 if model.positive_ == model.classes_[1] else -1)


@pytest.mark.parametrize("rare", ["yes", "fraud"])
@pytest.mark.parametrize("kind", KINDS)
def test_costs_come_near_the_best_threshold_in_hindsight(kind, rare):
    model = hw.train(rows(0, rare=rare)[0], "y", kind, costs={rare: 10})
    new, _ = rows(1, 10_000, rare)
    is_rare, own = (new.y == rare).to_numpy(), scores(model, new)

    def cost(called):
        return 10 * (is_rare & ~called).sum() + (~is_rare & called).sum()

    assert_array_equal(model.predict(new) == rare, own >= model.threshold_)
    best = min(cost(own >= cut) for cut in np.quantile(own, np.linspace(0, 1, 300)))
    assert cost(own >= model.threshold_) < 1.1 * best
    assert model.costs_ == {rare: 10, "no": 1}


def test_a_true_probability_is_cut_where_the_costs_balance():
    model = hw.train(rows(0, 30_000)[0], "y", "linear", loss="log", costs={"yes": 9})
    assert model.threshold_ == pytest.approx(1 / (1 + 9), abs=0.02)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("name", "metric", "least"),
    [("min_recall", recall_score, 0.85), ("min_precision", precision_score, 0.6)],
)
def test_a_minimum_holds_on_new_rows(kind, name, metric, least):
    model = hw.train(rows(0)[0], "y", kind, **{name: least})
    new, _ = rows(1, 10_000)
    reached = metric(new.y, model.predict(new), pos_label="yes")
    assert reached > least - 0.05
    assert reached < least + 0.05 or kind == "tree"  # Its few leaves allow few thresholds.


def test_the_threshold_does_not_come_from_the_rows_own_fit():
    """This SVM gets every training row right, so its own scores would promise any recall."""
    frame, new = rows(0, 1000)[0], rows(1)[0]
    model = hw.train(frame, "y", C=1e4, gamma=3, min_recall=0.8)
    assert (model.predict(frame, threshold=0) == frame.y).mean() > 0.99
    assert recall_score(new.y, model.predict(new), pos_label="yes") > 0.72


def test_a_weight_counts_as_repeated_rows():
    frame, _ = rows(0, 10_000)
    weighted = frame.assign(count=np.where(frame.y == "yes", 5.0, 1.0))
    model = hw.train(weighted, "y", "linear", loss="log", weight="count", costs={"yes": 4})
    assert model.threshold_ == pytest.approx(1 / (1 + 4), abs=0.04)


@pytest.mark.parametrize("kind", KINDS)
def test_of_three_classes_the_cheapest_is_predicted(kind, tmp_path):
    model = hw.train(three_classes(0), "y", kind, costs={0: 6, 2: 0.5})
    new = three_classes(1)
    cheapest = (model.predict_proba(new) * [6, 1, 0.5]).argmax(axis=1)
    assert (cheapest != model.predict_proba(new).argmax(axis=1)).any()
    model.save(tmp_path / "model.hw")
    for each in [model, hw.load(tmp_path / "model.hw"), pickle.loads(pickle.dumps(model))]:
        assert_array_equal(each.predict(new), cheapest)


@pytest.mark.parametrize("kind", KINDS)
def test_a_given_threshold_is_kept_and_another_can_stand_in(kind):
    frame, _ = rows(0, 500)
    model = hw.train(frame, "y", kind, threshold=0.2)
    assert model.threshold_ == 0.2
    assert_array_equal(model.predict(frame) == "yes", scores(model, frame) >= 0.2)
    assert_array_equal(model.predict(frame, threshold=0.7) == "yes", scores(model, frame) >= 0.7)
    assert (model.with_threshold(0.7).threshold_, model.threshold_) == (0.7, 0.2)


@pytest.mark.parametrize("kind", KINDS)
def test_a_search_scores_the_labels_of_the_rule(kind):
    frame, chance = rows(0, 1500)
    model = hw.train(frame, "y", kind, tune=True, costs={"yes": 10})
    least = np.minimum(10 * chance, 1 - chance).mean()
    assert model.tuning_["metric"] == "mean_cost"
    assert model.tuning_["best"]["score"] == pytest.approx(least, rel=0.25)


def test_importance_follows_a_threshold_on_decision_values():
    frame, _ = rows(0, 500)
    model = hw.train(frame, "y", "linear", threshold=1e6)
    found = model.permutation_importance(frame, frame.y, metric="recall")
    assert found.importances_mean.tolist() == [0, 0, 0]


def test_a_precision_out_of_reach_is_refused_with_what_can_be_had():
    frame, _ = rows(0)
    with pytest.raises(hw.Error, match=r"with a recall of 0\.95.*the highest is 0\.\d+") as refusal:
        hw.train(frame, "y", "linear", min_recall=0.95, min_precision=0.9)
    offered = float(str(refusal.value).split("the highest is ")[1].split(",")[0])
    assert hw.train(frame, "y", "linear", min_recall=0.95, min_precision=offered).threshold_


def test_a_recall_that_takes_every_row_gets_a_warning():
    with pytest.warns(UserWarning, match="calls every row positive; the highest recall short"):
        hw.train(rows(0)[0], "y", "tree", ccp_alpha=0, min_recall=0.95)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"costs": {"maybe": 2}}, "'maybe', which is not a class; the classes are 'no', 'yes'"),
        ({"costs": {"yes": 0}}, "must be above 0"),
        ({"costs": [1, 2]}, "give a cost by class"),
        ({"min_recall": 1.5}, "above 0 and up to 1"),
        ({"min_recall": 0.5, "threshold": 0.2}, "chooses the threshold"),
        ({"threshold": 2, "model": "tree"}, "a probability, from 0 to 1"),
        ({"threshold": "high"}, "must be a number"),
        ({"costs": {"yes": 2}, "target": "a"}, "one target of classes"),
        ({"threshold": 0.5, "target": "a"}, "two classes"),
        ({"tune": True, "metric": "mean_cost"}, "needs `costs`"),
        ({"time": "a"}, "applies to a search"),
    ],
)
def test_what_cannot_apply_is_refused(options, reason):
    with pytest.raises(hw.ParameterError, match=reason):
        hw.train(rows(0, 100)[0], **{"target": "y"} | options)


def test_three_classes_take_costs_alone():
    with pytest.raises(hw.ParameterError, match="give `costs` instead"):
        hw.train(three_classes(0), "y", min_recall=0.9)
    with pytest.raises(hw.ParameterError, match="class_weight"):
        hw.train(three_classes(0), "y", costs={0: 2}, class_weight="balanced")
