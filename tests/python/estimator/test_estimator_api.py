import inspect
import tomllib
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from problems import blobs, noise
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import hingewood
from hingewood import SVC, NuSVC, _core


def defaults(estimator):
    return {name: each.default for name, each in inspect.signature(estimator).parameters.items()}


FAMILY = [getattr(hingewood, name) for name in hingewood.svm.__all__]


# The checks of weights compare decision values to seven digits.
@estimator_checks.parametrize_with_checks(
    [kind(tol=1e-10) for kind in FAMILY if kind is not NuSVC]
    + [NuSVC(tol=1e-10, nu=0.3)]  # The checks' uneven classes allow no more.
    + [SVC(tol=1e-10, probability=True), SVC(tol=1e-10, kernel="precomputed")]
    + [hingewood.LinearSVC(tol=1e-10, loss="log")]
)
def test_scikit_learn_check(estimator, check):
    if isinstance(estimator, NuSVC) and check.func.__name__ == "check_class_weight_classifiers":
        # Class weights count here, and this check's differ by a factor of ten million.
        with pytest.raises(hingewood.ParameterError, match="infeasible"):
            check(estimator)
    else:
        check(estimator)


@pytest.mark.parametrize("kind", FAMILY)
def test_column_names_follow_scikit_learns_rule(kind):
    estimator_checks.check_dataframe_column_names_consistency(kind.__name__, kind())


@pytest.mark.parametrize("kind", FAMILY)
def test_signature_extends_scikit_learns(kind):
    theirs = list(inspect.signature(getattr(svm, kind.__name__)).parameters.values())
    ours = list(inspect.signature(kind).parameters.values())[: len(theirs)]
    assert [each.replace(annotation=each.empty) for each in ours] == theirs


@pytest.mark.parametrize("kind", FAMILY)
def test_signature_agrees_with_the_librarys_table(kind):
    table, signature = _core.Params(kind._model_name).values(), defaults(kind)
    # The table has one default for every task, and its own words for "not given".
    spelled_apart = {"nu", "loss", "probability", "random_state"}
    shared = (table.keys() & signature.keys()) - spelled_apart
    differing = {name: signature[name] for name in shared if signature[name] != table[name]}
    usual = {"C": 1.0, "epsilon": 0.1}
    automatic = {name: usual[name] for name in shared & usual.keys() if table[name] == "auto"}
    assert differing == {"scale": "none", "impute": False} | automatic
    own = {"decision_function_shape", "dual", "multi_class", "n_jobs", "verbose", "warm_start"}
    assert signature.keys() - table.keys() <= own


@pytest.mark.parametrize("model", ["svm", "linear"])
def test_every_parameter_of_the_library_has_an_estimator(model):
    offered = {name for kind in FAMILY if kind._model_name == model for name in defaults(kind)}
    assert _core.Params(model).values().keys() <= offered


def test_package_and_library_have_one_version():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())
    assert hingewood.__version__ == project["project"]["version"]


def test_works_inside_scikit_learns_tools():
    X, y = blobs(classes=3)
    ours, theirs = (
        cross_val_score(make_pipeline(StandardScaler(), kind(tol=1e-6)), X, y, n_jobs=2)
        for kind in (SVC, svm.SVC)
    )
    assert_array_equal(ours, theirs)
    ours, theirs = (
        CalibratedClassifierCV(kind(tol=1e-6)).fit(X, y).predict_proba(X) for kind in (SVC, svm.SVC)
    )
    assert ours == pytest.approx(theirs, abs=1e-3)


def test_fitted_attributes_are_read_only_and_follow_a_refit():
    X, y = blobs()
    model = SVC()
    with pytest.raises(NotFittedError):
        _ = model.support_
    assert model.fit(X, y).support_vectors_.shape[1] == 6
    assert model.fit(X[:, :2], y).support_vectors_.shape[1] == 2
    with pytest.raises(ValueError, match="read-only"):
        model.dual_coef_[0, 0] = 0
    with pytest.raises(AttributeError, match="read-only"):
        model.intercept_ = np.zeros(1)


@pytest.mark.parametrize("limit", [{"max_iter": 3}, {"time_limit": 1e-9}])
def test_an_early_stop_warns_and_leaves_a_usable_model(limit):
    X, y = noise(3000, 5)
    with pytest.warns(ConvergenceWarning) as caught:
        model = SVC(C=100, **limit).fit(X, y)
    assert caught[0].filename == __file__
    assert (model.converged_, model.fit_status_) == (False, 1)
    assert model.duality_gap_ > 0.01
    assert np.isfinite(model.decision_function(X)).all()


def test_only_verbose_prints(capfd):
    X, y = blobs()
    SVC().fit(X, y).predict(X)
    assert capfd.readouterr() == ("", "")
    SVC(verbose=True).fit(X, y)
    printed = capfd.readouterr()
    assert printed.out == ""
    assert printed.err.endswith("Fitting SVC 100%\n")


def test_class_weight_may_name_a_class_that_a_fold_lacks():
    X, y = blobs()
    model = SVC(class_weight={0: 1, True: 2, 2: 5}).fit(X, y)
    assert_array_equal(model.class_weight_, [1, 2])
