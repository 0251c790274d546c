"""Other libraries' tools, given our estimators or what `to_sklearn` makes of them."""

import pickle

import numpy as np
import onnxruntime
import pandas as pd
import pytest
import shap
import skl2onnx
import sklearn
import skops.io
import treelite
from imblearn.ensemble import BalancedBaggingClassifier
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble, tree
from sklearn.base import clone
from sklearn.inspection import partial_dependence

import hingewood as hw

random = np.random.default_rng(0)
X = random.normal(size=(200, 4)).round(1).astype(np.float32)
VALUES = (X[:, 0] + X[:, 1] * X[:, 2]).astype(float)
CLASSES = np.digitize(VALUES, [-0.5, 1])
TREES = [getattr(hw, name)(random_state=0) for name in hw.tree.__all__]
FORESTS = [getattr(hw, name)(n_estimators=7, random_state=0) for name in hw.ensemble.__all__]
SVMS = [getattr(hw, name)() for name in hw.svm.__all__]
SUPERVISED = [model for model in TREES + FORESTS if not isinstance(model, hw.IsolationForest)]


def fitted(model, rows=X, classes=CLASSES):
    return clone(model).fit(rows, classes if sklearn.base.is_classifier(model) else VALUES)


def outputs(model, rows):
    methods = ("decision_function", "predict_proba", "predict")
    return next(getattr(model, name) for name in methods if hasattr(model, name))(rows)


def on_thresholds(model):
    """Rows of the floats on either side of each threshold."""
    members = getattr(model, "estimators_", [model])
    edges = np.concatenate([each.tree_.threshold for each in members]).astype(np.float32)
    cells = np.concatenate(
        [edges, np.nextafter(edges, np.float32(9)), np.nextafter(edges, np.float32(-9))]
    )
    return random.choice(cells, (3000, 4))


@pytest.mark.parametrize("model", TREES + FORESTS, ids=repr)
def test_trees_are_scikit_learns_and_send_floats_the_same_way(model):
    name = type(model).__name__
    base = getattr(tree, name, None) or getattr(ensemble, name)
    model = fitted(model, np.where(X > 1.5, np.nan, X))
    rows = np.where(random.random((3000, 4)) < 0.1, np.nan, on_thresholds(model))
    rows = rows[~np.isinf(rows).any(axis=1) & ~(np.abs(rows) > 1e30).any(axis=1)]
    converted = hw.to_sklearn(model)
    assert isinstance(model, base) and type(converted) is base
    assert_allclose(outputs(converted, rows), outputs(model, rows), atol=1e-12)
    member = getattr(model, "estimators_", [model])[0]
    assert_array_equal(pickle.loads(pickle.dumps(member.tree_)).apply(rows), member.apply(rows))
    with pytest.raises(ValueError, match="read-only"):
        member.tree_.value[0] = 0


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("model", SVMS, ids=repr)
def test_an_svm_keeps_its_decisions(model, classes, convert):
    model = fitted(model, convert(X), CLASSES % classes)
    converted = hw.to_sklearn(model)
    assert type(converted) is getattr(sklearn.svm, type(model).__name__)
    assert_allclose(outputs(converted, convert(X)), outputs(model, convert(X)), atol=1e-4)


@pytest.mark.parametrize("kind", ["svm", "linear"])
def test_scaling_and_imputation_become_steps_of_a_pipeline(kind):
    frame = pd.DataFrame(np.where(X > 1.5, np.nan, X * [1, 10, 100, 1]), columns=list("abcd"))
    model = hw.train(frame.assign(y=VALUES), "y", kind)
    assert_allclose(hw.to_sklearn(model).predict(frame), model.predict(frame), atol=1e-4)


@pytest.mark.parametrize("model", SUPERVISED, ids=repr)
def test_shap_agrees_with_our_shapley_values(model):
    model = fitted(model)
    assert_allclose(
        shap.TreeExplainer(model).shap_values(X[:9]), model.explain(X[:9]).values, atol=1e-9
    )


def test_shap_explains_an_isolation_forests_paths():
    model = fitted(FORESTS[hw.ensemble.__all__.index("IsolationForest")])
    explainer = shap.TreeExplainer(model)
    paths = np.mean([each.predict(X[:9]) for each in model], axis=0)
    assert_allclose(explainer.shap_values(X[:9]).sum(axis=1) + explainer.expected_value, paths)


@pytest.mark.parametrize("model", [*SUPERVISED, hw.SVC(), hw.SVR(), hw.LinearSVC()], ids=repr)
def test_skl2onnx_predicts_the_same(model):
    model = fitted(model)
    rows = X if isinstance(model, hw.SVC | hw.SVR | hw.LinearSVC) else on_thresholds(model)
    rows = np.where(np.abs(rows) < 1e-30, 0, rows)  # The runtime may flush the tiniest floats.
    graph = skl2onnx.to_onnx(hw.to_sklearn(model), X[:1]).SerializeToString()
    found = onnxruntime.InferenceSession(graph).run(None, {"X": rows})[0]
    assert_allclose(found.ravel(), model.predict(rows), atol=1e-4)


@pytest.mark.parametrize("model", FORESTS, ids=repr)
def test_treelite_predicts_the_same(model):
    model = fitted(model)
    rows = on_thresholds(model)
    found = treelite.gtil.predict(treelite.sklearn.import_model(hw.to_sklearn(model)), rows)
    is_isolation = isinstance(model, hw.IsolationForest)
    assert_allclose(
        found.squeeze(),
        -model.score_samples(rows) if is_isolation else outputs(model, rows),
        atol=1e-5,
    )


@pytest.mark.parametrize("model", TREES + FORESTS + SVMS, ids=repr)
def test_skops_keeps_it_without_trusting_us(model):
    model = fitted(model)
    data = skops.io.dumps(hw.to_sklearn(model))
    trusted = skops.io.get_untrusted_types(data=data)
    assert all(name.startswith("sklearn.") for name in trusted)
    assert_allclose(outputs(skops.io.loads(data, trusted=trusted), X), outputs(model, X), atol=1e-4)


def test_imbalanced_learn_gets_the_same_from_either_tree():
    rows, rare = random.normal(size=(300, 3)).astype(np.float32), random.random(300) < 0.2
    for wrap in (
        lambda model: make_pipeline(RandomUnderSampler(random_state=0), model),
        lambda model: BalancedBaggingClassifier(model, n_estimators=3, random_state=0),
    ):
        ours, theirs = (
            wrap(module.DecisionTreeClassifier(max_depth=2, min_samples_leaf=15)).fit(rows, rare)
            for module in (hw, tree)
        )
        assert_allclose(ours.predict_proba(rows), theirs.predict_proba(rows))


def test_a_tree_is_drawn_and_written_as_scikit_learns_own():
    ours, theirs = (
        module.DecisionTreeClassifier(max_depth=2).fit(X, CLASSES) for module in (hw, tree)
    )
    assert tree.export_text(ours) == tree.export_text(theirs)
    axes = FigureCanvasAgg(Figure()).figure.subplots(2)
    texts = [
        [box.get_text() for box in tree.plot_tree(model, ax=ax)]
        for model, ax in zip((ours, theirs), axes, strict=True)
    ]
    assert texts[0] == texts[1]


def test_partial_dependence_by_either_method():
    ours, theirs = (
        module.DecisionTreeRegressor(max_depth=3, min_samples_leaf=9).fit(X, VALUES)
        for module in (hw, tree)
    )
    for method in ("recursion", "brute"):
        found, expected = (
            partial_dependence(
                model, X, [0], method=method, custom_values={0: np.arange(-2, 2, 0.31)}
            )
            for model in (ours, theirs)
        )
        assert_allclose(found.average, expected.average)


def test_categories_are_refused_by_name_where_they_would_be_misread():
    frame = pd.DataFrame({"shop": random.choice(list("abc"), 200), "size": X[:, 0].astype(float)})
    model = hw.DecisionTreeRegressor(max_depth=3).fit(frame, VALUES + 9 * (frame["shop"] == "b"))
    for tool in (tree.export_text, tree.export_graphviz, shap.TreeExplainer, hw.to_sklearn):
        with pytest.raises(hw.Error, match=r"categories.*one-hot encode"):
            tool(model)
    assert model.tree_.listed_categories == {0: ("b",)}
    means = partial_dependence(
        model, frame, ["size"], custom_values={"size": [0.0]}, method="brute"
    )
    assert means.average[0, 0] == pytest.approx(model.predict(frame.assign(size=0.0)).mean())


@pytest.mark.parametrize(
    ("model", "named"),
    [
        (hw.SVC(probability=True), "probability"),
        (hw.SVC(n_landmarks=9), "n_landmarks"),
        (hw.LinearSVC(loss="log"), "log"),
        (hw.RandomForestClassifier(3, voting="hard"), "voting"),
    ],
)
def test_what_scikit_learn_lacks_is_refused_by_name(model, named):
    with pytest.raises(hw.Error, match=named):
        hw.to_sklearn(fitted(model))
