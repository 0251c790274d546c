import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import blobs, dense, each_layout
from scipy import sparse
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.utils import estimator_checks

import hingewood
from hingewood import SVC, LinearSVC
from hingewood.kernel_approximation import LandmarkFeatures

KERNEL = {"gamma": 0.05, "degree": 3, "coef0": 1.0}


@estimator_checks.parametrize_with_checks(
    [LandmarkFeatures(), LandmarkFeatures(kernel="poly", whiten=False)]
)
def test_scikit_learn_check(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
    ],
)
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_scikit_learn_check_of_names(check):
    check("LandmarkFeatures", LandmarkFeatures(n_landmarks=4))


@each_layout
@pytest.mark.parametrize("kernel", ["rbf", "poly"])
@pytest.mark.parametrize("count", [1, 30, 401])
def test_equal_landmarks_give_the_gram_matrix_of_nystroem(layout, kernel, count):
    X, _ = blobs(rows=500, columns=30, density=0.6)
    theirs = Nystroem(kernel, n_components=count, random_state=0, **KERNEL).fit(X)
    ours = LandmarkFeatures(kernel=kernel, landmarks=theirs.components_, **KERNEL)
    found, expected = ours.fit_transform(layout(X)), theirs.transform(X)
    gram = expected @ expected.T
    assert_allclose(found @ found.T, gram, atol=2e-5 * gram.max())


@each_layout
@pytest.mark.parametrize("kernel", ["rbf", "poly", "sigmoid"])
def test_unwhitened_features_are_kernel_values(layout, kernel):
    X, _ = blobs(density=0.5)
    model = LandmarkFeatures(kernel=kernel, landmarks=layout(X[:7]), whiten=False, **KERNEL)
    expected = pairwise_kernels(X, X[:7], kernel, filter_params=True, **KERNEL)
    assert_allclose(model.fit_transform(X), expected, atol=1e-12)


@each_layout
@pytest.mark.parametrize("method", ["kmeans", "sample"])
def test_a_linear_svm_on_the_features_is_the_landmark_svm(layout, method):
    X, y = blobs(rows=400, density=0.7)
    X, weights = layout(X), np.arange(400) % 3
    choice = {"n_landmarks": 25, "landmark_method": method, "random_state": 5}
    whole = SVC(C=2, tol=1e-6, **choice).fit(X, y, weights)
    mapping = LandmarkFeatures(**choice).fit(X, sample_weight=weights)
    linear = LinearSVC(C=2, loss="hinge", tol=1e-6).fit(mapping.transform(X), y, weights)
    assert_array_equal(dense(mapping.landmarks_), dense(whole.landmarks_))
    assert linear.objective_ == pytest.approx(whole.objective_, rel=3e-6)


def test_threads_types_and_pickling_keep_the_features():
    X = blobs(rows=700, columns=12)[0].astype(np.float32)
    one, two = (LandmarkFeatures(n_landmarks=200, n_jobs=count).fit(X) for count in (1, 2))
    features = one.transform(X)
    assert features.dtype == one.transform(sparse.csr_array(X)).dtype == np.float32
    assert_array_equal(two.transform(X), features)
    assert_array_equal(pickle.loads(pickle.dumps(one)).transform(X), features)
    assert_array_equal(one.transform(X.astype(float)).astype(np.float32), features)


def test_a_frame_comes_out_with_names():
    frame = pd.DataFrame(blobs()[0], index=np.arange(120) + 5).add_prefix("x")
    model = hingewood.LandmarkFeatures(n_landmarks=2).set_output(transform="pandas")
    features = model.fit_transform(frame)
    assert list(features) == ["landmarkfeatures0", "landmarkfeatures1"]
    assert_array_equal(features.index, frame.index)


@pytest.mark.parametrize(
    ("params", "reason"),
    [
        ({"n_landmarks": 0}, "n_landmarks"),
        ({"n_landmarks": None}, "n_landmarks"),
        ({"landmark_method": "best"}, "landmark_method"),
        ({"whiten": "yes"}, "whiten"),
        ({"kernel": "linear"}, "linear"),
        ({"kernel": "sigmoid"}, "turn whiten off"),
        ({"kernel": "poly", "coef0": -5}, "positive semi-definite"),
        ({"landmarks": np.eye(2)}, "landmarks has 2 columns"),
        ({"landmarks": np.full((1, 6), np.nan)}, "landmarks contains NaN"),
        ({"landmarks": np.eye(6), "n_landmarks": 3}, "n_landmarks does not apply"),
    ],
)
def test_a_refused_fit_keeps_the_earlier_map(params, reason):
    X, _ = blobs()
    model = LandmarkFeatures().fit(X)
    before = model.transform(X)
    with pytest.raises(ValueError, match=reason):
        model.set_params(**params).fit(X)
    assert_array_equal(model.transform(X), before)
