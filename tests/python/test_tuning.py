import numpy as np
import pandas as pd
import pytest

import hingewood


@pytest.fixture
def frame():
    table = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (150, 2)), columns=["a", "b"])
    return table.assign(y=np.where(table.a * table.b > 0, "same", "other"))


@pytest.mark.parametrize("model", ["svm", "tree", "forest"])
def test_the_estimator_takes_the_best_parameters(frame, model, tmp_path):
    fitted = hingewood.train(frame, "y", model, tune=True, n_jobs=1)
    assert fitted.tuning_["best"]["params"].items() <= fitted.get_params().items()
    assert fitted.n_jobs == 1
    assert fitted.score(frame, frame.y) > 0.9
    fitted.save(tmp_path / "m.hw")
    assert hingewood.load(tmp_path / "m.hw").tuning_ == fitted.tuning_
    assert not hasattr(hingewood.train(frame, "y", model), "tuning_")


def test_a_grid_with_a_metric_and_groups(frame):
    frame["site"] = np.arange(150) % 6
    grid = {"max_depth": [1, None], "min_samples_leaf": np.array([1, 2])}
    fitted = hingewood.train(frame, "y", "tree", grid=grid, metric="f1", folds=3, group="site")
    record = fitted.tuning_
    assert (record["metric"], record["folds"], len(record["trials"])) == ("f1", 3, 4)
    assert list(fitted.feature_names_in_) == ["a", "b"]


def test_a_given_parameter_stays(frame):
    fitted = hingewood.train(frame, "y", tune=True, C=3)
    assert (fitted.C, list(fitted.tuning_["best"]["params"])) == (3, ["gamma"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"grid": {}}, "give values by name"),
        ({"grid": {"C": []}}, "no values"),
        ({"grid": {"C": 1}}, "a list"),
        ({"grid": {"C": [0]}}, "C is '0'"),
        ({"tune": True, "metric": "r2"}, "does not fit"),
        ({"tune": True, "folds": 1}, "from 2"),
        ({"tune": True, "time_limit": -1}, "above 0"),
        ({"metric": "f1"}, "set tune"),
    ],
)
def test_refusals(frame, arguments, words):
    with pytest.raises(hingewood.ParameterError, match=words):
        hingewood.train(frame, "y", **arguments)


def test_a_regressors_search_keeps_the_points_that_lead_on_one_fold():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 1500))
    rows = pd.DataFrame({"a": a, "b": b, "y": np.sin(2 * a) * b + random.normal(0, 0.3, 1500)})
    raced = hingewood.train(rows, "y", tune=True).tuning_
    whole = hingewood.train(
        rows, "y", grid={"C": [0.5, 2, 8, 32], "gamma": [0.125, 0.5, 2]}
    ).tuning_
    assert len(raced["trials"]) < 8
    assert raced["best"]["score"] == pytest.approx(whole["best"]["score"], rel=0.02)
