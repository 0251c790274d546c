"""A saved SVM holds no training row but its support vectors."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import hingewood as hw

RELEASED = Path(__file__).parents[2] / "models" / "format-1"


def kept(model, name="background"):
    described = json.loads(model.export("json"))["svm"][name]
    values = np.array(described["values"], dtype=float)
    shape = described["rows"], described["columns"]
    if "indices" not in described:
        return values.reshape(shape)
    return sparse.csr_array(
        (values, described["indices"], described["row_starts"]), shape
    ).toarray()


# In a mean of rows of the identity matrix, each cell is one row's share.
@pytest.mark.parametrize("model", [hw.SVC(), hw.LinearSVC(), hw.OneClassSVM()], ids=str)
@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
@pytest.mark.parametrize("rows", [4, 10, 25, 389, 700])
@pytest.mark.parametrize("heavy", [1, 1e6])
def test_no_row_is_more_than_a_tenth_of_a_mean(model, layout, rows, heavy):
    weights = np.where(np.arange(rows) == 2, heavy, np.arange(rows) % 3 + 1.0)
    shares = kept(model.fit(layout(np.eye(rows)), np.arange(rows) % 2, sample_weight=weights))
    assert shares.max() <= 0.1 + 1e-12
    assert shares.sum(1) == pytest.approx(float(rows >= 10))


def test_copies_of_a_row_count_once():
    X = np.eye(30).repeat(12, axis=0)
    assert kept(hw.SVC().fit(X, X[:, ::2].sum(1))).max() <= 0.1 + 1e-12


def test_means_are_of_similar_rows_and_follow_the_weights():
    random = np.random.default_rng(0)
    X = random.normal(size=(3000, 2))
    means = kept(hw.SVR().fit(X, X[:, 0]))
    assert len(means) == 32
    assert means.std(0) == pytest.approx(1, abs=0.15)
    weights = 1 + 9 * (X[:, 0] > 0)
    for model in hw.SVR(), hw.LinearSVR():
        means = kept(model.fit(X, X[:, 0], sample_weight=weights))
        assert means.mean(0) == pytest.approx(np.average(X, axis=0, weights=weights), abs=0.15)


def test_means_of_wide_sparse_rows_stay_small():
    X = sparse.random_array((400, 50_000), density=0.004, format="csr", rng=0)
    assert np.count_nonzero(kept(hw.SVC().fit(X, np.arange(400) % 2)), axis=1).max() <= 400


@pytest.mark.parametrize("landmarks", [5, 100, 299])
def test_a_landmark_is_a_mean_of_ten_rows(landmarks):
    model = hw.SVC(n_landmarks=landmarks).fit(np.eye(300), np.arange(300) % 2)
    assert len(model.landmarks_) == landmarks
    assert model.landmarks_.max() <= 0.1 + 1e-12


def test_with_landmarks_for_every_row_only_support_vectors_are_kept():
    X = np.random.default_rng(0).normal(size=(80, 2))
    vectors = hw.SVC().fit(X, X[:, 0] > 0).support_vectors_
    landmarks = hw.SVC(n_landmarks=100).fit(X, X[:, 0] > 0).landmarks_
    assert cdist(landmarks, vectors).min(1).max() == 0


def test_a_pickle_holds_only_the_rows_that_are_support_vectors():
    X = np.random.default_rng(0).normal(size=(200, 3))
    model = hw.SVC().fit(X, X[:, 0] > 0)
    saved = pickle.dumps(model)
    assert {row for row in range(200) if X[row].tobytes() in saved} == set(model.support_)


def test_a_released_file_is_saved_again_with_means(tmp_path):
    hw.load(RELEASED / "svc.hw").save(tmp_path / "again.hw")
    old = (RELEASED / "svc.hw").read_bytes()
    means = kept(hw.load(tmp_path / "again.hw"))
    assert 1 <= len(means) <= 3
    assert not any(mean.tobytes() in old for mean in means)
