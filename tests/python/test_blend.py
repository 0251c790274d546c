import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import parametrize_with_checks

import hingewood as hw

MEMBERS = "2 svm scale=rank; 1 linear; 1 forest n_estimators=5; tree max_depth=2"


def table(rows=240, seed=0):
    """The price is smooth in two columns, which suits a kernel, and steps in a third."""
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, rows))
    price = 20 + 2 * np.sin(a + b) + 3 * (c > 0.3) + random.normal(0, 0.3, rows)
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "shop": random.choice(["x", "y", "z"], rows)})
    frame.loc[::11, "a"] = np.nan
    kind = np.array(["low", "mid", "top"])[np.digitize(price, [20, 22.5])]
    return frame, {"price": price, "kind": kind, "dear": price > 21}


def fitted(target, members=MEMBERS, **options):
    X, y = table()
    return hw.train(X.assign(y=y[target]), "y", "blend", members=members, **options), X, y[target]


def outputs(model, X):
    return model.predict_proba(X) if hasattr(model, "classes_") else model.predict(X)


@pytest.mark.parametrize("target", ["price", "kind", "dear"])
def test_it_is_the_weighted_mean_of_separate_fits(target, tmp_path):
    model, X, y = fitted(target)
    rows, calibrated = X.assign(y=y), {} if target == "price" else {"probability": True}
    alone = [
        hw.train(rows, "y", scale="rank", **calibrated),
        hw.train(rows, "y", "linear", **calibrated),
        hw.train(rows, "y", "forest", n_estimators=5, oob_score=False),
        hw.train(rows, "y", "tree", max_depth=2),
    ]
    expected = np.average([outputs(each, X) for each in alone], axis=0, weights=[2, 1, 1, 1])
    assert outputs(model, X) == pytest.approx(expected, abs=1e-9)
    assert [weight for weight, _ in model.members_] == [0.4, 0.2, 0.2, 0.2]
    model.save(tmp_path / "m.hw")
    for again in [hw.load(tmp_path / "m.hw"), pickle.loads(pickle.dumps(model))]:
        assert (outputs(again, X) == outputs(model, X)).all()


@pytest.mark.parametrize("target", ["price", "kind", "dear"])
def test_it_explains_itself(target):
    model, X, _ = fitted(target)
    explanation = model.explain(X[:7])
    total = explanation.values.sum(axis=1) + explanation.base_values
    assert total == pytest.approx(outputs(model, X[:7]), abs=1e-4)
    assert ("approximate" in explanation.method) == (target != "price")
    effect = model.partial_dependence(X, "shop")
    means = [outputs(model, X.assign(shop=shop)).mean(axis=0) for shop in effect.points]
    assert effect.values.ravel() == pytest.approx(np.ravel(means), abs=1e-5)
    new, truth = table(seed=1)
    assert model.permutation_importance(new, truth[target]).to_frame()["name"].iloc[-1] == "shop"
    assert {"boundary", "waterfall"} <= set(model.report(new, truth[target]).figures)


def test_sparse_values_add_up_too():
    X, y = sparse.random_array((90, 1500), density=0.01, rng=0, format="csr"), np.arange(90) % 3
    model = hw.BlendClassifier("svm; linear; forest n_estimators=3").fit(X, y)
    explanation = model.explain(X[:4])
    sums = np.column_stack([values.sum(axis=1) for values in explanation.values])
    assert sums + explanation.base_values == pytest.approx(model.predict_proba(X[:4]), abs=1e-4)


def test_it_gives_ranges_and_what_ifs():
    new, truth = table(2000, seed=1)
    low, high = fitted("price", conformal=True)[0].predict_interval(new, 0.9).T
    assert 0.85 < np.mean((low <= truth["price"]) & (truth["price"] <= high)) < 0.96
    model = fitted("dear")[0]
    assert model.predict(model.counterfactual(new[1:2])) != model.predict(new[1:2])


@pytest.mark.parametrize("target", ["price", "kind"])
def test_compare_blends_what_errs_on_different_rows(target):
    X, y = table(600)
    result = hw.compare(X.assign(y=y[target]), "y", blend=True)
    assert result.winner == "blend"
    assert sum(weight for weight, _ in result.best.members_) == pytest.approx(1)
    if target == "price":
        assert result.to_frame()["held_out"].idxmin() == "blend"
    assert "comparison" in result.report().figures


def test_without_the_option_compare_says_that_it_would_help():
    X, y = table(600)
    X = X.fillna(0)
    y["price"] = y["price"] + 2 * X["a"] * X["b"]
    remarks = hw.compare(X.assign(y=y["price"]), "y").remarks
    assert any("blend may help" in remark for remark in remarks)


def test_held_out_rows_shape_nothing():
    X, y = table(300)
    rows = X.assign(y=y["price"], day=np.arange(300))
    spoilt = rows.assign(y=rows["y"].where(rows["day"] < 225, 20 + rows["c"]))
    spoilt.loc[225:, "b"] = np.exp(spoilt["b"])
    one, other = (hw.compare(each, "y", blend=True, time="day").models for each in (rows, spoilt))
    for key in ["params", "cross_validated"]:
        assert [model[key] for model in one] == [model[key] for model in other]


@pytest.mark.parametrize("target", ["price", "dear"])
def test_shuffled_labels_are_at_chance(target):
    X, y = table(400)
    result = hw.compare(
        X.assign(y=np.random.default_rng(1).permutation(y[target])), "y", blend=True
    )
    assert result.at_chance
    assert "no better than chance" in result.remarks[0]


def test_costs_and_a_time_limit():
    X, y = table(300)
    rows = X.assign(y=y["dear"])
    assert hw.compare(rows, "y", blend=True, costs={True: 9}).best.threshold_ < 0.4
    with pytest.warns(UserWarning, match="time_limit"):
        assert "time_limit" in hw.compare(rows, "y", blend=True, time_limit=1e-6).models[4]["error"]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ("", "members"),
        ("svm; boost", "'boost'"),
        ("blend", "cannot be a blend"),
        ("-1 svm", "'-1'"),
        ("svm depth=2", "'depth'"),
        ("forest conformal=true", "conformal"),
        ("svm epsilon=2", "epsilon"),
    ],
)
def test_refusals(members, message):
    with pytest.raises(hw.ParameterError, match=message):
        fitted("kind", members)


LEAVES = "min_weight_fraction_leaf=0.01"  # The check of class weights sets it for a tree too.
SMALL = f"tree ccp_alpha=0 {LEAVES}; forest n_estimators=3 {LEAVES}"


@parametrize_with_checks(
    [hw.BlendClassifier(SMALL), hw.BlendRegressor(SMALL)],
    expected_failed_checks=lambda _: dict.fromkeys(
        [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")],
        "the folds of a calibration and a forest's draws depend on the rows' order",
    ),
)
def test_scikit_learns_checks(estimator, check):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        check(estimator)
