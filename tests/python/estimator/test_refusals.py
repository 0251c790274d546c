import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from problems import blobs
from scipy import sparse

import hingewood
from hingewood import SVC

X, y = blobs(rows=20, columns=3)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("C", 0),
        ("C", np.nan),
        ("C", None),
        ("C", [1]),
        ("kernel", "cubic"),
        ("gamma", np.dot),
        ("degree", 2.5),
        ("degree", 10**30),
        ("gamma", -1),
        ("tol", 0),
        ("cache_size", -1),
        ("class_weight", "even"),
        ("class_weight", {7: 1}),
        ("class_weight", {0: -1}),
        ("class_weight", {0: "heavy"}),
        ("max_iter", -2),
        ("decision_function_shape", "all"),
        ("probability", "yes"),
        ("warm_start", "yes"),
        ("random_state", "seed"),
        ("random_state", -1),
        ("verbose", "yes"),
        ("n_jobs", 0),
        ("n_jobs", 1.5),
        ("scale", "robust"),
        ("precision", "half"),
        ("time_limit", -1),
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(hingewood.ParameterError, match=name):
        SVC(**{name: value}).fit(X, y)


@pytest.mark.parametrize(
    ("kind", "params", "named"),
    [
        ("NuSVC", {"nu": None}, "nu"),
        ("NuSVR", {"nu": 1.5}, "nu"),
        ("OneClassSVM", {"nu": 0}, "nu"),
        ("SVR", {"epsilon": -1}, "epsilon"),
        ("SVR", {"C": np.inf}, "C"),
        ("SVC", {"kernel": "precomputed", "scale": "standard"}, "scale"),
        ("SVC", {"kernel": "precomputed", "impute": True}, "impute"),
        ("SVR", {"kernel": np.inner, "impute": True}, "impute"),
        ("LinearSVR", {"intercept_scaling": 2}, "intercept_scaling"),
        ("LinearSVC", {"multi_class": "pairs"}, "multi_class"),
        ("LinearSVC", {"dual": "yes"}, "dual"),
        ("LinearSVC", {"dual": False, "loss": "hinge"}, "dual=False"),
        ("LinearSVC", {"dual": True, "penalty": "l1"}, "dual=True"),
        ("LinearSVC", {"loss": "hinge", "penalty": "l1"}, "l1"),
        ("LinearSVC", {"loss": "epsilon_insensitive"}, "loss"),
        ("LinearSVR", {"loss": "hinge"}, "loss"),
        ("LinearSVR", {"dual": False}, "dual=False"),
    ],
    # Without the address of a function, which differs between test processes.
    ids=lambda value: re.sub(" at 0x\\w+", "", str(getattr(value, "__name__", value))),
)
def test_the_rest_of_the_family_names_bad_parameters(kind, params, named):
    with pytest.raises(hingewood.ParameterError, match=named):
        getattr(hingewood, kind)(**params).fit(X, y)


@pytest.mark.parametrize("kind", [SVC, hingewood.SVR, hingewood.LinearSVC, hingewood.LinearSVR])
def test_several_outputs_are_refused_by_name(kind):
    with pytest.raises(hingewood.Error, match="multi-output"):
        kind().fit(X, np.column_stack([y, y]))


def test_numpy_scalars_are_good_parameters():
    model = SVC(C=np.float32(2), degree=np.int8(2), shrinking=np.True_, kernel=np.str_("poly"))
    plain = SVC(C=2, degree=2, kernel="poly")
    assert_array_equal(model.fit(X, y).dual_coef_, plain.fit(X, y).dual_coef_)


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix], ids=["dense", "sparse"])
def test_a_bad_cell_is_placed(value, layout):
    bad = X.copy()
    bad[13, 2] = value
    model = SVC().fit(X, y)
    for call in (lambda: model.fit(layout(bad), y), lambda: model.predict(layout(bad))):
        with pytest.raises(hingewood.Error, match="row 13"):
            call()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X, np.zeros(20)), "class"),
        ((X, y[:-1]), "19"),
        ((X, y + 0.5), "continuous"),
        ((X, np.where(y, np.nan, 1)), "NaN"),
        ((X, np.array(["a", "b", None, "a"] * 5)), "row 2"),
        ((X, np.column_stack([y, y])), "1d array"),
        ((X[0], y[:3]), "2D array"),
        ((X[:0], y[:0]), "0 sample"),
        ((X, y, np.ones(19)), "sample_weight"),
        ((X, y, -np.ones(20)), "weight"),
        ((X, y, np.full(20, np.nan)), "weight"),
        ((pl.DataFrame(X).lazy(), y), "collect"),
    ],
)
def test_a_failed_fit_says_why_and_keeps_the_earlier_model(arguments, message):
    model = SVC().fit(X[:, :2], y)
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match=message):
        model.fit(*arguments)
    assert pickle.dumps(model) == before


@pytest.mark.parametrize(
    ("part", "position", "value"),
    [("indices", 4, 3), ("indices", 4, -1), ("indptr", -1, 10**6), ("indptr", 3, 10**6)],
)
def test_a_damaged_sparse_matrix(part, position, value):
    matrix = sparse.csr_matrix(X)
    getattr(matrix, part)[position] = value
    with pytest.raises(ValueError, match="ind"):
        SVC().fit(matrix, y)


def test_bad_calls_of_train(tmp_path):
    frame = pd.DataFrame({"x": X[:, 0], "y": y})
    for arguments, message in [
        ({"target": "z"}, "'z'"),
        ({"target": "y", "drop": ["z"]}, "'z'"),
        ({"target": "y", "model": "net"}, "net"),
        ({"target": "y", "max_depth": 3}, "max_depth"),
        ({"target": "y", "labels": "file"}, "labels"),
        ({"target": y}, "column's name"),
        ({}, "target"),
    ]:
        with pytest.raises(hingewood.Error, match=message):
            hingewood.train(frame, **arguments)
    with pytest.raises(hingewood.Error, match=r"SVC\(\).fit"):
        hingewood.train(X, "y")
    (tmp_path / "latin.csv").write_bytes(b"caf\xe9,y\n1,a\n2,b\n")
    with pytest.warns(UserWarning, match="1252"), pytest.raises(hingewood.Error, match="café"):
        hingewood.train(tmp_path / "latin.csv", "z")


def test_errors_are_value_errors_that_cross_processes():
    error = pickle.loads(pickle.dumps(hingewood.ParameterError("C is 0")))
    assert isinstance(error, hingewood.Error)
    assert isinstance(error, ValueError)
    assert str(error) == "C is 0"
