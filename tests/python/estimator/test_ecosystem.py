"""Each estimator inside the tools that people put around one."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from problems import every_estimator, outputs, problem_for, run_script
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import hingewood


def each(wanted=lambda _: True):
    chosen = list(filter(wanted, every_estimator()))
    return pytest.mark.parametrize("estimator", chosen, ids=lambda one: type(one).__name__)


def fitted(estimator, X, y):
    return clone(estimator).fit(X, y)


@each()
def test_a_pipeline_in_other_processes_scores_as_its_steps_do_here(estimator):
    X, y = problem_for(estimator)

    def score(model, rows, _):
        return outputs(model, rows).mean()

    expected = []
    for training, held_out in KFold(2).split(X):
        scaler = StandardScaler().fit(X[training])
        model = fitted(estimator, scaler.transform(X[training]), y[training])
        expected.append(score(model, scaler.transform(X[held_out]), None))
    pipeline = make_pipeline(StandardScaler(), estimator)
    scores = cross_val_score(pipeline, X, y, scoring=score, cv=KFold(2), n_jobs=2)
    assert_array_equal(scores, expected)


@each(is_classifier)
def test_calibration(estimator):
    X, y = problem_for(estimator)
    probabilities = CalibratedClassifierCV(estimator, cv=2).fit(X, y).predict_proba(X)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert (probabilities.argmax(axis=1) == y).mean() > 0.6  # Chance is a third.


@each(lambda one: is_classifier(one) or is_regressor(one))
def test_bagging(estimator):
    X, y = problem_for(estimator)
    kind = BaggingClassifier if is_classifier(estimator) else BaggingRegressor
    bagged = kind(estimator, n_estimators=3, random_state=0).fit(X, y)
    assert len({outputs(member, X).tobytes() for member in bagged.estimators_}) == 3
    assert bagged.score(X, y) > 0.6


@each()
def test_a_decision_boundary_display_draws_the_predictions(estimator):
    X, y = problem_for(estimator, classes=2)
    model = fitted(estimator, X[:, :2], y)
    options = {"grid_resolution": 12, "ax": Figure().subplots()}
    display = DecisionBoundaryDisplay.from_estimator(model, X[:, :2], **options)
    grid = np.c_[display.xx0.ravel(), display.xx1.ravel()]
    shows_probability = hasattr(model, "predict_proba")
    expected = model.predict_proba(grid)[:, 1] if shows_probability else outputs(model, grid)
    assert_array_equal(display.response.ravel(), expected)


@each()
def test_every_pickle_protocol(estimator):
    X, y = problem_for(estimator)
    model = fitted(estimator, X, y)
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        revived = pickle.loads(pickle.dumps(model, protocol))
        assert vars(revived).keys() == vars(model).keys()
        assert_array_equal(outputs(revived, X), outputs(model, X))


@each()
def test_a_notebook_shows_the_fitted_attributes(estimator):
    model = fitted(estimator, *problem_for(estimator))
    assert "n_features_in_" in model._repr_html_()


def test_a_notebook_does_not_measure_importances():
    forest = hingewood.RandomForestClassifier(5)
    forest.fit(*problem_for(forest))
    assert "oob_importances_" not in forest._repr_html_()
    assert forest.oob_importances_.shape == (6,)
    assert "oob_importances_" in forest._repr_html_()


def test_threads_fit_and_predict_with_every_kind_at_once():
    jobs = [(one, *problem_for(one, rows=400)) for one in every_estimator()]
    models = [fitted(*job) for job in jobs]

    def work(index):
        estimator, X, y = jobs[index]
        return outputs(fitted(estimator, X, y), X), outputs(models[index], X)

    order = np.arange(len(jobs)).repeat(3)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(work, order))
    for index, both in zip(order, results, strict=True):
        assert_array_equal(both, [outputs(models[index], jobs[index][1])] * 2)


def test_a_forked_child_predicts_with_its_parents_model_and_fits_its_own():
    statuses = run_script("""
        import os, signal
        for model in every_estimator():
            X, y = problem_for(model, rows=1000)
            expected = outputs(model.set_params(n_jobs=2).fit(X, y), X)
            if (child := os.fork()) == 0:
                signal.alarm(30)
                found = [outputs(model, X), outputs(model.fit(X, y), X)]
                os._exit(int((found != expected).any()))
            print(os.waitpid(child, 0)[1])
    """)
    assert statuses == ["0"] * len(every_estimator())


def test_dask_is_imported_on_first_use():
    script = (
        "import sys, hingewood; assert 'distributed' not in sys.modules; "
        "print(hingewood.dask.fit.__name__, hasattr(hingewood, 'task'))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "fit False\n"
