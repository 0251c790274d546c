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
from hingewood import SVC, _core


def defaults(estimator):
    return {name: each.default for name, each in inspect.signature(estimator).parameters.items()}


# The checks of weights compare decision values to seven digits.
@estimator_checks.parametrize_with_checks([SVC(tol=1e-10)])
def test_scikit_learn_check(estimator, check):
    check(estimator)


def test_column_names_follow_scikit_learns_rule():
    estimator_checks.check_dataframe_column_names_consistency("SVC", SVC())


def test_signature_extends_scikit_learns():
    assert defaults(SVC).items() >= defaults(svm.SVC).items()


def test_signature_agrees_with_the_librarys_table():
    table, signature = _core.Params("svm").values(), defaults(SVC)
    differing = {name: signature[name] for name in table if signature[name] != table[name]}
    assert differing == {"scale": "none", "impute": False}
    assert signature.keys() - table.keys() == {
        "decision_function_shape",
        "n_jobs",
        "probability",
        "random_state",
        "verbose",
        "warm_start",
    }


def test_package_and_library_have_one_version():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())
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
