"""Sparse Shapley values of wide, sparse rows."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone, is_classifier

import hingewood as hw


def words(classes, filled=6, width=1200, rows=150):
    """Each row has some of 30 columns, which lie all over the width."""
    random = np.random.default_rng(classes)
    cells = random.normal(size=(rows, 30)) * (random.random((rows, 30)).argsort() < filled)
    cells[-1] = 0
    X = np.zeros((rows, width))
    X[:, np.linspace(0, width - 1, 30).astype(int)] = cells
    y = cells @ random.normal(size=30) + cells[:, 0] * cells[:, 1]
    return sparse.csr_matrix(X), y.argsort().argsort() * classes // rows if classes else y


def output_of(model):
    if hasattr(model, "decision_function"):
        return model.decision_function
    return model.predict_proba if is_classifier(model) else model.predict


def dense(values):
    if isinstance(values, list):
        return np.stack([each.toarray() for each in values], axis=-1)
    return values.toarray()


def enumerated(output, row, other):
    """Shapley's formula, where an unknown column has the other row's cell."""
    players = np.flatnonzero(row != other)
    known = (np.arange(2 ** len(players))[:, None] >> np.arange(len(players))) & 1
    rows = np.tile(other, (len(known), 1))
    rows[:, players] = np.where(known, row[players], other[players])
    worth = output(sparse.csr_matrix(rows))
    values = np.zeros((len(row), *worth.shape[1:]))
    for subset, place in np.argwhere(known == 0):
        orders = len(players) * math.comb(len(players) - 1, known[subset].sum())
        values[players[place]] += (worth[subset | 1 << place] - worth[subset]) / orders
    return values


MODELS = [
    (hw.LinearSVC(), 2),
    (hw.LinearSVC(), 3),
    (hw.LinearSVR(scale="standard"), 0),
    (hw.SVC(kernel="linear", decision_function_shape="ovo"), 3),
    (hw.SVC(gamma=0.1), 2),
    (hw.SVC(gamma=0.1), 3),
    (hw.SVC(gamma=0.1, n_landmarks=20, random_state=0), 2),
    (hw.SVR(gamma=0.01, scale="standard"), 0),
    (hw.SVR(kernel="poly", gamma=0.1, coef0=1), 0),
    (hw.OneClassSVM(gamma=0.1), 0),
    (hw.DecisionTreeRegressor(random_state=0), 0),
    (hw.RandomForestClassifier(8, max_features=0.5, random_state=0), 3),
    (hw.RandomForestClassifier(8, min_samples_leaf=3, voting="hard", random_state=0), 2),
]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(("model", "classes"), MODELS, ids=str)
def test_the_values_are_those_of_every_subset_against_the_empty_row(model, classes, dtype):
    X, y = words(classes)
    X = X.astype(dtype)
    model = clone(model).fit(X, y)
    output = output_of(model)
    rows = X[-5:]
    found = model.explain(rows)
    assert found.method.startswith("exact")
    assert found.method.endswith("against the empty row")
    assert found.errors is None
    cells = rows.toarray()
    expected = [enumerated(output, row, 0 * row) for row in cells]
    assert np.abs(expected).max() > 0.05
    assert_allclose(dense(found.values), expected, atol=2e-5)
    assert not dense(found.values)[cells == 0].any()
    assert_allclose(found.base_values, output(0 * rows), atol=2e-5)


@pytest.mark.parametrize(
    "model", [hw.LinearSVR(), hw.SVR(gamma=0.1), hw.SVR(gamma=0.01, scale="standard")], ids=str
)
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix])
def test_a_background_adds_its_own_columns(model, layout):
    X, y = words(0, filled=3)
    model = clone(model).fit(X, y)
    row, *others = X[:4].toarray()
    found = model.explain(X[:1], layout(np.array(others)))
    expected = np.mean([enumerated(model.predict, row, other) for other in others], axis=0)
    assert_allclose(found.values.toarray()[0], expected, atol=2e-5)
    assert found.values.nnz <= X[:4].nnz


def test_a_missing_cell_has_a_value():
    X, y = words(0)
    X.data[::7] = np.nan
    tree = hw.DecisionTreeRegressor(random_state=0).fit(X, y)
    values = tree.explain(X[:20]).values.toarray()
    cells = X[:20].toarray()
    assert_allclose(
        values, [enumerated(tree.predict, row, np.zeros(1200)) for row in cells], atol=1e-12
    )
    assert values[np.isnan(cells)].any()


def assert_misses_match_errors(found, expected):
    values, errors = dense(found.values)[0], dense(found.errors)[0]
    assert 0.3 < np.linalg.norm(values - expected) / np.linalg.norm(errors) < 2


@pytest.mark.parametrize("classes", [0, 3])
def test_estimates_add_up_and_lie_within_their_errors(classes):
    X, y = words(classes, filled=11)
    model = (hw.SVC(gamma=0.05) if classes else hw.SVR(kernel="poly", gamma=0.1)).fit(X, y)
    output = output_of(model)
    found = model.explain(X[:3])
    assert found.method.startswith("estimated from 256 orders")
    assert_allclose(dense(found.values).sum(axis=1) + found.base_values, output(X[:3]), atol=1e-4)
    assert_misses_match_errors(found, enumerated(output, X[0].toarray()[0], np.zeros(1200)))


def test_the_votes_of_many_classes_are_rationed_and_add_up():
    random = np.random.default_rng(0)
    y = np.arange(400) % 40
    X = np.zeros((400, 1001))
    X[:, 1::100] = random.normal(size=(40, 10))[y] + random.normal(size=(400, 10))
    rows = sparse.csr_matrix(X)
    model = hw.SVC(gamma=0.1).fit(rows, y)
    found = model.explain(rows[:50], rows[300:])
    assert found.method.startswith("estimated")
    sums = np.transpose([each.sum(axis=1) for each in found.values])
    assert_allclose(sums + found.base_values, model.decision_function(rows[:50]), atol=1e-4)
    exact = model.explain(rows[:1], rows[300:])
    assert exact.errors is None
    assert_misses_match_errors(found, dense(exact.values)[0])


@pytest.mark.parametrize(
    "model", [hw.LinearSVC(), hw.RandomForestClassifier(5, random_state=0)], ids=str
)
def test_memory_follows_the_cells_and_not_the_width(model):
    """Dense values would take 32 GB."""
    X, y = words(20, rows=2000)
    X.resize(2000, 100_000)
    found = clone(model).fit(X, y).explain(X)
    assert len(found.values) == 20
    assert all(each.shape == X.shape and 0 < each.nnz <= X.nnz for each in found.values)


def test_narrow_or_dense_rows_get_a_value_for_every_column():
    X, y = words(0, width=1000)
    model = hw.LinearSVR().fit(X, y)
    assert_array_equal(model.explain(X[:3]).values, model.explain(X[:3].toarray()).values)
    X, y = words(0)
    found = model.fit(X, y).explain(X[-1].toarray())
    assert_allclose(found.values[0], -model.coef_.ravel() * X.toarray().mean(axis=0), atol=1e-12)


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_the_heaviest_training_rows(kernel):
    X, y = words(0)
    svm = hw.SVR(kernel=kernel, gamma=0.1, degree=2, coef0=1).fit(X, y)
    vectors, row = svm.support_vectors_.toarray(), X[0].toarray()[0]
    kernels = {
        "rbf": np.exp(-0.1 * ((vectors - row) ** 2).sum(1)),
        "poly": (0.1 * vectors @ row + 1) ** 2,
    }
    terms = sparse.csr_array(svm.dual_coef_).toarray()[0] * kernels[kernel]
    weights = [weight for _, weight in svm.explain(X[:1]).influential_rows[0]]
    assert_allclose(weights, terms[np.argsort(-abs(terms), kind="stable")[:5]])
