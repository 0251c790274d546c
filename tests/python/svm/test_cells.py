"""Local SVMs, against scikit-learn's machines on the cells that the export describes."""

import itertools
import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import blobs, each_layout, noise, outputs, problem_for
from scipy import sparse
from sklearn import svm as peers
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss, roc_auc_score

import hingewood
from hingewood import SVC, SVR

each_kind = pytest.mark.parametrize(("kind", "classes"), [(SVC, 2), (SVC, 5), (SVR, 3)])


def fitted(kind, classes, layout=np.asarray, weights=None, **params):
    model = kind(cell_size=40, gamma=0.1, tol=1e-7, precision="double", random_state=0)
    X, y = problem_for(model.set_params(**params), rows=400, classes=classes)
    if kind is SVC:
        model.set_params(decision_function_shape="ovo")
        X[:, 0] += 3 * y  # So that cells lack classes.
    return model.fit(layout(X), y, weights), X, y


def cell_weights(model, X):
    """Rows x cells, by the rule of docs/export-json.md."""
    nodes = json.loads(model.export("json"))["svm"]["cells"]["nodes"]

    def descend(index, distance):
        node = nodes[index]
        distance = np.where(distance < node["reach"], distance, np.inf)
        if node["right"] == 0:
            return [np.maximum(1 - distance / node["reach"], 0)]
        side = X[:, node["columns"]] @ node["normal"] - node["offset"]
        left = descend(index + 1, np.hypot(distance, np.maximum(side, 0)))
        return left + descend(node["right"], np.hypot(distance, np.minimum(side, 0)))

    return np.array(descend(0, np.zeros(len(X)))).T


def peer_values(X, y, weights, new, classes):
    """A column for each function, from one cell's rows."""
    if not classes:
        return peers.SVR(gamma=0.1, tol=1e-7).fit(X, y, weights).predict(new)[:, None]
    columns = []
    for first, second in itertools.combinations(range(classes), 2):
        rows = np.isin(y, [first, second])
        if first in y and second in y:
            peer = peers.SVC(gamma=0.1, tol=1e-7).fit(X[rows], y[rows] == first, weights[rows])
            columns.append(peer.decision_function(new))
        else:
            columns.append(np.full(len(new), 2.0 * (first in y) - 2.0 * (second in y)))
    return np.array(columns).T * (-1 if classes == 2 else 1)


@each_kind
@each_layout
def test_a_row_gets_the_weighted_mean_of_exact_machines(kind, classes, layout):
    weights = np.random.default_rng(1).uniform(0.5, 2, 400) * (np.arange(400) % 9 > 0)
    model, X, y = fitted(kind, classes, layout, weights)
    new = X[:60] + 0.1
    members, shares = cell_weights(model, X) * weights[:, None] > 0, cell_weights(model, new)
    assert 6 <= model.n_cells_ == members.shape[1] <= 20
    assert members[weights > 0].any(axis=1).all()
    assert 1.2 < members.sum() / (weights > 0).sum() < 2.5
    expected = sum(
        share[:, None] * peer_values(X[own], y[own], weights[own], new, classes * (kind is SVC))
        for own, share in zip(members.T, shares.T, strict=True)
    ) / shares.sum(axis=1, keepdims=True)
    assert_allclose(outputs(model, layout(new)), expected.squeeze(), atol=2e-4)
    assert_allclose(outputs(model, new), outputs(model, sparse.csr_matrix(new)), atol=1e-9)
    assert model.converged_
    assert 0 <= model.duality_gap_ <= 1e-7


@each_kind
def test_no_thread_count_batch_file_or_pickle_changes_a_bit(kind, classes, tmp_path):
    model, X, _ = fitted(kind, classes, n_jobs=1)
    expected = outputs(model, X)
    assert_array_equal(outputs(fitted(kind, classes, n_jobs=3)[0], X), expected)
    assert_array_equal(outputs(model, X[7:8]), expected[7:8])
    assert_array_equal(outputs(pickle.loads(pickle.dumps(model)), X), expected)
    model.save(tmp_path / "model.hw")
    loaded = hingewood.load(tmp_path / "model.hw")
    assert (loaded.cell_size, loaded.duality_gap_) == (40, model.duality_gap_)
    assert_array_equal(loaded.predict(X), model.predict(X))


def test_values_are_continuous_across_borders():
    model, X, _ = fitted(SVR, 3)
    line = np.linspace(X[0], -2 * X[0], 20_000)
    assert len(set(cell_weights(model, line).argmax(axis=1))) > 1
    assert np.abs(np.diff(model.predict(line))).max() < 0.01


def test_class_weights_act_as_row_weights():
    by_class, X, y = fitted(SVC, 2, class_weight={1: 3})
    by_row = fitted(SVC, 2, weights=1 + 2 * y)[0]
    assert_allclose(by_class.decision_function(X), by_row.decision_function(X), atol=1e-9)


def rings(rows, seed):
    """A rare class in rings, with noisy edges, beside a region that has none of it."""
    random = np.random.default_rng(seed)
    X = random.uniform(-3, 3, size=(rows, 2))
    wave = np.sin(3 * np.hypot(*X.T)) + 0.3 * random.normal(size=rows)
    return X, (wave > 0.7) & (X[:, 0] > -1)


def test_ranking_and_probabilities_hold_across_cells():
    (X, y), (new, truth) = rings(6000, 0), rings(4000, 1)
    exact = SVC(gamma=3, probability=True, random_state=0).fit(X, y)
    local = clone(exact).set_params(cell_size=300).fit(X, y)
    assert local.score(new, truth) > exact.score(new, truth) - 0.01
    areas = [roc_auc_score(truth, each.decision_function(new)) for each in (exact, local)]
    assert areas[1] > areas[0] - 0.01
    losses = [log_loss(truth, each.predict_proba(new)) for each in (exact, local)]
    assert losses[1] < 1.1 * losses[0]


def test_rows_that_no_plane_parts_are_thinned_to_the_same_optimum():
    y = np.arange(90_000) % 7 < 2
    X = np.zeros((len(y), 2))
    X[::2] = 1
    model = SVC(cell_size=50, tol=1e-6).fit(X, y)
    assert model.n_cells_ == 2
    assert model.objective_ == pytest.approx(2 * y.sum(), rel=1e-3)
    assert len(pickle.dumps(model)) < 100_000


def test_rows_that_fill_one_cell_get_the_exact_model():
    X, y = blobs()
    model = SVC(cell_size="auto").fit(X, y)
    assert model.n_cells_ == 1
    assert_array_equal(model.dual_coef_, SVC().fit(X, y).dual_coef_)


def test_a_warm_start_saves_steps_and_keeps_the_optimum():
    cold, X, y = fitted(SVC, 5, C=1.1)
    warm = fitted(SVC, 5, warm_start=True)[0].set_params(C=1.1).fit(X, y)
    assert warm.objective_ == pytest.approx(cold.objective_, rel=1e-6)
    assert warm.fit(X, y).n_iter_.sum() < cold.n_iter_.sum() / 10


@pytest.mark.parametrize("limit", [{"max_iter": 3}, {"time_limit": 1e-9}])
def test_a_limit_warns_once_with_the_worst_gap(limit):
    with pytest.warns(ConvergenceWarning, match=r"of its \d+ cells") as caught:
        model = SVC(cell_size=200, **limit).fit(*noise(2000, 4))
    assert len(caught) == 1
    assert f"worst duality gap is {model.duality_gap_:.3g}" in str(caught[0].message)
    assert not model.converged_


@each_kind
def test_explanations_add_up(kind, classes):
    model, X, _ = fitted(kind, classes)
    explained = model.explain(X[:2])
    total = explained.values.sum(axis=1) + explained.base_values
    assert_allclose(total, outputs(model, X[:2]), atol=1e-9)


@pytest.mark.parametrize("name", ["support_", "dual_coef_", "intercept_", "margin_", "coef_"])
def test_attributes_of_one_machine_say_why_they_are_absent(name):
    with pytest.raises(AttributeError, match="cell_size"):
        getattr(fitted(SVC, 2)[0], name)


@pytest.mark.parametrize("language", ["sql", "libsvm", "onnx"])
def test_formats_that_hold_one_machine_refuse(language):
    with pytest.raises(hingewood.ParameterError, match="cell_size"):
        fitted(SVC, 2, kernel="linear")[0].export(language)


@pytest.mark.parametrize(
    "params",
    [{"cell_size": 0}, {"cell_size": "big"}, {"n_landmarks": 5}, {"kernel": "precomputed"}],
)
def test_what_cells_cannot_do_is_refused(params):
    with pytest.raises(hingewood.ParameterError, match="cell_size"):
        SVC(cell_size=10).set_params(**params).fit(np.eye(40), np.arange(40) % 2)
