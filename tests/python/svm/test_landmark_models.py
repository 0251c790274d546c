"""A model with landmarks, everywhere that an exact one goes."""

import itertools
import math
import pickle
import struct
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import blobs, dense, each_layout, noise, outputs, problem_for
from sklearn import model_selection
from sklearn.metrics.pairwise import rbf_kernel

import hingewood
from hingewood import SVC, SVR

each_kind = pytest.mark.parametrize(("kind", "classes"), [(SVC, 2), (SVC, 4), (SVR, 3)])


def fitted(kind, classes, layout=np.asarray, **params):
    model = kind(n_landmarks=12, gamma=0.1, precision="double", **params)
    X, y = problem_for(model, classes=classes)
    if kind is SVC:
        model.set_params(decision_function_shape="ovo")
    return model.fit(layout(X), y), X, y


@each_kind
@each_layout
def test_the_attributes_give_the_decisions(kind, classes, layout):
    model, X, _ = fitted(kind, classes, layout)
    assert dense(model.landmarks_).shape == (12, 6)
    values = rbf_kernel(X, model.landmarks_, gamma=0.1) @ model.landmark_coef_.T + model.intercept_
    assert_allclose(values.squeeze(), outputs(model, X), atol=1e-9)


@pytest.mark.parametrize("name", ["support_", "support_vectors_", "n_support_", "dual_coef_"])
def test_support_vectors_are_refused_with_the_reason(name):
    with pytest.raises(AttributeError, match="approximate and has no support vectors"):
        getattr(fitted(SVC, 2)[0], name)


@pytest.mark.parametrize("name", ["landmarks_", "landmark_coef_"])
def test_an_exact_model_has_no_landmarks(name):
    with pytest.raises(AttributeError, match="n_landmarks"):
        getattr(SVC().fit(*blobs()), name)


@each_kind
@each_layout
def test_saves_and_pickles(kind, classes, layout, tmp_path):
    model, X, _ = fitted(kind, classes, layout, landmark_method="sample", random_state=3)
    model.save(tmp_path / "model.hw")
    for copy in (hingewood.load(tmp_path / "model.hw"), pickle.loads(pickle.dumps(model))):
        assert (copy.n_landmarks, copy.landmark_method, copy.random_state) == (12, "sample", 3)
        assert_array_equal(copy.predict(X), model.predict(X))
        assert_array_equal(copy.landmark_coef_, model.landmark_coef_)
        assert copy.duality_gap_ == model.duality_gap_


def stored(name, value):
    """A parameter as the model file spells it."""
    if value is None:
        return name.encode() + b"\0"
    return name.encode() + (
        struct.pack("<Bq", 2, value) if isinstance(value, int) else struct.pack("<Bd", 3, value)
    )


@pytest.mark.parametrize(
    ("n_landmarks", "name", "old", "new"),
    [
        (12, "n_landmarks", 12, 11),
        (12, "n_landmarks", 12, None),
        (None, "n_landmarks", None, 500),
        (12, "nu", None, 0.5),
    ],
)
def test_a_file_whose_parameters_and_vectors_disagree_is_refused(
    n_landmarks, name, old, new, tmp_path
):
    path = tmp_path / "model.hw"
    SVC(n_landmarks=n_landmarks).fit(*blobs()).save(path)
    content, old, new = path.read_bytes()[:-4], stored(name, old), stored(name, new)
    (length,) = struct.unpack_from("<Q", content, 16)
    assert content.index(old) < 24 + length
    length = struct.pack("<Q", length + len(new) - len(old))
    content = content[:16] + length + content[24:].replace(old, new, 1)
    path.write_bytes(content + struct.pack("<I", zlib.crc32(content)))
    with pytest.raises(hingewood.Error, match="disagree"):
        hingewood.load(path)


@each_kind
@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_shapley_values_are_those_of_the_definition(kind, classes, kernel):
    model, X, _ = fitted(kind, classes, kernel=kernel)
    row, other, width = X[0], X[1], X.shape[1]
    masks = np.array(list(itertools.product([False, True], repeat=width)))
    worth = outputs(model, np.where(masks, row, other))
    expected = [
        sum(
            (1 if mask[column] else -1) * value / math.comb(width - 1, mask.sum() - mask[column])
            for mask, value in zip(masks, worth, strict=True)
        )
        / width
        for column in range(width)
    ]
    explanation = model.explain([row], background=[other])
    assert_allclose(explanation.values[0], expected, atol=1e-9)
    assert explanation.influential_rows is None


def test_a_search_scores_as_scikit_learns_does():
    X, y = blobs(classes=3)
    grid = {"C": [0.3, 3], "n_landmarks": [4, 10, None]}
    ours, theirs = (
        search(SVC(tol=1e-6), grid, cv=3).fit(X, y).cv_results_["mean_test_score"]
        for search in (hingewood.GridSearchCV, model_selection.GridSearchCV)
    )
    assert_allclose(ours, theirs)
    assert len(set(ours[:3])) > 1


def test_a_warm_start_crosses_between_exact_and_approximate():
    X, y = blobs(classes=3)
    model = SVC(warm_start=True, tol=1e-5)
    for count in (None, 10, 20, None):
        cold = SVC(n_landmarks=count, tol=1e-5).fit(X, y)
        warm = model.set_params(n_landmarks=count).fit(X, y)
        assert warm.objective_ == pytest.approx(cold.objective_, rel=1e-4)


def test_probabilities_and_slack():
    X, y = blobs(classes=2)
    model = SVC(n_landmarks=12, probability=True).fit(X, y)
    assert_array_equal(model.predict_proba(X).argmax(axis=1), model.predict(X))
    assert_allclose(model.slack(X, y), np.maximum(0, 1 - (2 * y - 1) * model.decision_function(X)))


def test_idle_parameters_change_nothing_so_that_one_grid_may_hold_both_kinds():
    X, y = blobs()
    assert SVC(landmark_method="sample").fit(X, y).objective_ == SVC().fit(X, y).objective_
    one, other = (SVC(n_landmarks=9, shrinking=each).fit(X, y) for each in (True, False))
    assert one.objective_ == other.objective_


@pytest.mark.parametrize("where", ["main", "thread", "search"])
def test_a_long_exact_fit_names_a_route_while_it_runs(where):
    # The fit would take an hour, so only a warning that comes in time, as an error, can end it.
    X, y = noise(1_500_000, 1)
    model = SVC(n_jobs=1)
    if where == "search":
        model = hingewood.GridSearchCV(model, {"C": [1]}, cv=[(np.arange(9, len(y)), np.arange(9))])
    with warnings.catch_warnings(), ThreadPoolExecutor(1) as pool:
        warnings.simplefilter("error")
        with pytest.raises(UserWarning, match=r"many minutes; (n_landmarks|cell_size)="):
            pool.submit(model.fit, X, y).result() if where == "thread" else model.fit(X, y)
