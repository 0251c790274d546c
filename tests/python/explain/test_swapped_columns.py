"""Effects and importances redo only what a column changes, and equal whole predictions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone, is_classifier

import hingewood as hw

SVM = {"scale": "standard", "impute": True}
MODELS = [
    (hw.LinearSVC(**SVM), 3),
    (hw.LinearSVR(**SVM), 0),
    (hw.SVC(kernel="linear", **SVM), 3),
    (hw.SVC(probability=True, random_state=0, **SVM), 2),
    (hw.DecisionTreeClassifier(categorical_split="multiway", random_state=0), 3),
    (hw.RandomForestRegressor(5, random_state=0), 0),
    (hw.RandomForestClassifier(5, min_samples_leaf=4, random_state=0), 3),
    (hw.RandomForestClassifier(5, min_samples_leaf=4, voting="hard", random_state=0), 2),
]


def table(classes, width):
    random = np.random.default_rng(classes)
    X = pd.DataFrame(random.normal(size=(200, width)).round(1)).add_prefix("x")
    X.insert(1, "kind", random.choice(list("pqrs"), 200))
    y = np.sin(2 * X.x0) + X.x1 + 2 * X.kind.isin(["p", "r"])
    X.loc[random.random(200) < 0.1, "x0"] = np.nan
    X.loc[random.random(200) < 0.1, "kind"] = None
    return X, (pd.qcut(y, classes, labels=False) if classes else y).to_numpy()


def mean_output(model, X):
    if hasattr(model, "decision_function"):
        return model.decision_function(X).mean(axis=0)
    return (model.predict_proba if is_classifier(model) else model.predict)(X).mean(axis=0)


@pytest.mark.filterwarnings("ignore:column .* has no value")
@pytest.mark.parametrize("width", [3, 40])
@pytest.mark.parametrize(("model", "classes"), MODELS, ids=str)
def test_an_effect_is_the_mean_of_whole_predictions(model, classes, width):
    X, y = table(classes, width)
    model = clone(model).fit(X, y)
    for name in ["x0", "kind", X.columns[-1]]:
        effect = model.partial_dependence(X, name, 5)
        cells = effect.points[:-1] if name == "kind" else list(effect.numbers)
        cells += [None if name == "kind" else np.nan] * (effect.points[-1] == "missing")
        changed = [
            X.assign(**{name: pd.Series([cell] * 200, dtype=X[name].dtype)}) for cell in cells
        ]
        expected = [mean_output(model, rows) for rows in changed]
        assert_allclose(effect.values.squeeze(), expected, atol=1e-5)


@pytest.mark.parametrize(
    "model", [hw.LinearSVR(), hw.SVR(), hw.RandomForestRegressor(5, random_state=0)], ids=str
)
def test_sparse_rows_give_what_dense_ones_do(model):
    random = np.random.default_rng(0)
    X = random.normal(size=(150, 40)) * (random.random((150, 40)) < 0.2)
    y = X[:, 0] + X[:, 20] - X[:, 39]
    rows = sparse.csr_matrix(X)
    model = clone(model).fit(rows, y)
    for column in [0, 20, 39]:
        effect = model.partial_dependence(rows, column, 6)
        changed = [np.where(np.arange(40) == column, cell, X) for cell in effect.numbers]
        assert_allclose(
            effect.values[:, 0], [model.predict(each).mean() for each in changed], atol=1e-5
        )
    assert_allclose(
        model.permutation_importance(rows, y)[1:], model.permutation_importance(X, y)[1:], atol=1e-5
    )


@pytest.mark.parametrize("metric", ["auroc", "accuracy", "log_loss"])
def test_columns_that_a_tree_does_not_read_change_no_importance(metric):
    X, y = table(3, 3)
    wide = X.assign(**{f"flat{number}": 1.0 for number in range(40)})
    tree = hw.DecisionTreeClassifier(min_samples_leaf=4, random_state=0)
    _, means, errors = tree.fit(X, y).permutation_importance(X, y, metric=metric)
    tree.fit(wide, y)
    wide.iloc[:, 4:] = np.random.default_rng(0).normal(size=(200, 40))
    found = tree.permutation_importance(wide, y, metric=metric)
    assert means[:3].min() > 0.01
    assert_allclose(found.importances_mean, np.r_[means, np.zeros(40)], atol=1e-12)
    assert_allclose(found.importances_std, np.r_[errors, np.zeros(40)], atol=1e-12)


def test_rows_that_a_shuffle_makes_equal_still_tie():
    """A tree with a leaf for each kind of row ranks them alike, and has no sum to round."""
    random = np.random.default_rng(0)
    X = random.integers(2, size=(400, 4)) * np.array([0.1, 0.7, 1.3, 0.3])
    y = X @ [9, 3, -1, 2] + random.normal(size=400) > 1
    linear = hw.LinearSVC().fit(X, y)
    kinds = np.unique(X, axis=0)
    shares = 1 / (1 + np.exp(-linear.decision_function(kinds)))
    tree = hw.DecisionTreeClassifier().fit(
        np.r_[kinds, kinds], np.repeat([True, False], 16), np.r_[shares, 1 - shares]
    )
    found = linear.permutation_importance(X, y)
    assert found.importances_mean.max() > 0.1
    assert_allclose(found[1:], tree.permutation_importance(X, y)[1:], atol=1e-12)


@pytest.mark.parametrize(
    "model", [hw.LinearSVC(**SVM), hw.RandomForestClassifier(5, random_state=0)], ids=str
)
def test_importances_do_not_depend_on_the_threads(model):
    X, y = table(3, 40)
    model = clone(model).fit(X, y)
    one, two = (model.set_params(n_jobs=jobs).permutation_importance(X, y) for jobs in [1, 2])
    assert np.array_equal(one[1:], two[1:])
