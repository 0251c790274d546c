"""Values that follow from the definition of an SVM."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import blobs, column, dense, each_layout

from hingewood import SVC, Error, LinearSVC

LINES = {
    "kernel": lambda **params: SVC(kernel="linear", tol=1e-9, **params),
    "primal": lambda **params: LinearSVC(loss="hinge", tol=1e-9, **params),
}
each_line = pytest.mark.parametrize("line", LINES.values(), ids=LINES)
each_kernel = pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])


@each_layout
@each_kernel
def test_the_soft_margins_optimality_conditions(layout, kernel):
    X, y = blobs(rows=80, columns=3)
    model = SVC(C=2, kernel=kernel, tol=1e-9).fit(layout(X), y)
    signed = np.zeros(len(y))
    signed[model.support_] = dense(model.dual_coef_)[0]
    alpha, reach = signed * (2 * y - 1), model.decision_function(X) * (2 * y - 1)
    assert alpha.min() >= 0
    assert alpha.max() <= 2
    assert abs(signed.sum()) < 1e-9
    slack = model.slack(layout(X), y)
    assert_allclose(slack, np.maximum(0, 1 - reach), atol=1e-9)
    assert_allclose(slack[alpha < 2], 0, atol=1e-6)
    assert_array_equal(slack > 1, model.predict(X) != y)
    assert model.objective_ == pytest.approx(0.5 / model.margin_**2 + 2 * slack.sum())


@each_line
def test_the_margin_never_widens_as_c_grows(line):
    X, y = blobs(rows=60, columns=3)
    models = [line(C=C).fit(X, y) for C in np.logspace(-3, 3, 13)]
    margins = np.array([model.margin_ for model in models])
    assert_allclose(margins, [1 / np.linalg.norm(model.coef_) for model in models], rtol=1e-6)
    assert (np.diff(margins) <= 1e-4 * margins[1:]).all()


@each_layout
@pytest.mark.parametrize("C", [1e6, np.inf])
@pytest.mark.parametrize("line", [*LINES.values(), lambda C: LinearSVC(C=C, tol=1e-9)])
def test_the_hard_margin_of_three_points(layout, line, C):
    model = line(C=C).fit(layout(np.array([[0.0, 0], [2, 0], [0, 2]])), [0, 1, 1])
    assert_allclose(dense(model.coef_), [[1, 1]], atol=1e-4)
    assert_allclose(model.intercept_, [-1], atol=1e-4)
    assert model.margin_ == pytest.approx(0.707107, abs=1e-4)


@each_kernel
def test_a_large_c_gives_the_hard_margin(kernel):
    X, y = blobs(rows=40, columns=3)
    X[:, 0] += 8 * y - 4
    soft, hard = (SVC(C=C, kernel=kernel, coef0=1, tol=1e-9).fit(X, y) for C in (1e7, np.inf))
    assert_allclose(soft.decision_function(X), hard.decision_function(X), atol=1e-5)
    assert_allclose(hard.slack(X, y), 0, atol=1e-6)


@each_kernel
def test_only_support_vectors_matter(kernel):
    X, y = blobs()
    model = SVC(kernel=kernel, gamma=0.2, tol=1e-9).fit(X, y)
    assert len(model.support_) < len(y)
    again = SVC(kernel=kernel, gamma=0.2, tol=1e-9).fit(X[model.support_], y[model.support_])
    assert_allclose(again.decision_function(X), model.decision_function(X), atol=1e-6)


@each_layout
@each_line
def test_the_kernel_trick(layout, line):
    X = column(range(-4, 5))
    y = np.abs(X[:, 0]) <= 2
    with pytest.raises(Error, match="not separable"):
        line(C=np.inf).fit(layout(X), y)
    curved = SVC(C=np.inf, kernel="poly", degree=2, gamma=1, coef0=1).fit(layout(X), y)
    mapped = layout(np.hstack([X**0, np.sqrt(2) * X, X**2]))
    expected = (6.5 - X[:, 0] ** 2) / 2.5
    assert_allclose(curved.decision_function(X), expected, atol=1e-4)
    assert_allclose(line(C=np.inf).fit(mapped, y).decision_function(mapped), expected, atol=1e-4)


def test_slack_and_margin_for_several_classes():
    X, y = blobs(classes=3)
    labels = np.array(["a", "b", "c"])[y]
    pairs = SVC(kernel="linear", decision_function_shape="ovo").fit(X, labels)
    sides = np.array([[1, 1, 0], [-1, 0, 1], [0, -1, -1]])[y]
    expected = np.abs(sides) * np.maximum(0, 1 - sides * pairs.decision_function(X))
    assert_allclose(pairs.slack(X, labels), expected)
    rest = LinearSVC().fit(X, labels)
    expected = np.maximum(0, 1 - (2 * np.eye(3)[y] - 1) * rest.decision_function(X))
    assert_allclose(rest.slack(X, labels), expected)
    for model in (pairs, rest):
        assert_allclose(model.margin_, 1 / np.linalg.norm(model.coef_, axis=1), rtol=1e-4)
        with pytest.raises(Error, match="row 1: the label is not a class"):
            model.slack(X[:2], ["a", "z"])
