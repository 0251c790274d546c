"""Runs ONNX exports in ONNX Runtime, and compares them with the estimators they came from."""

import json
import sys

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument
from scipy import sparse
from sklearn.base import clone, is_classifier, is_regressor

import hingewood as hw
from hingewood._onnx import graph, matrices

NAN = np.nan


def run(model, X):
    """The export's outputs by name."""
    data = model.export("onnx")
    onnx.checker.check_model(data, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(data, options)
    feed = {}
    for position, given in enumerate(session.get_inputs()):
        if isinstance(X, pd.DataFrame):
            cells = X[[given.name]]
        else:
            cells = X if given.name == "X" else X[:, [position]]
        if given.type == "tensor(string)":
            feed[given.name] = cells.fillna("").to_numpy(object)
        else:
            feed[given.name] = np.array(cells, float)
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, feed), strict=True))


def check(model, X):
    """Trees must agree to the bit, and SVMs but for rounding."""
    expected = {"value" if is_regressor(model) else "label": model.predict(X)}
    if hasattr(model, "predict_proba"):
        expected["probabilities"] = model.predict_proba(X)
    if hasattr(model, "decision_function"):
        expected["decisions"] = model.decision_function(X)
    if isinstance(model, hw.SVC | hw.NuSVC) and len(model.classes_) > 2:
        model.set_params(decision_function_shape="ovo")
        expected["pair_decisions"] = model.decision_function(X)
        model.set_params(decision_function_shape="ovr")
    outputs = run(model, X)
    assert list(outputs) == list(expected)
    for name, values in expected.items():
        assert outputs[name].shape == values.shape
        if name == "label" or "SV" not in type(model).__name__:
            assert outputs[name].tolist() == values.tolist()
        else:
            np.testing.assert_allclose(outputs[name], values, rtol=1e-11, atol=1e-11)
    return outputs


def problem(model, classes=3, rows=90, columns=4, seed=0):
    """Training rows, their targets, and new rows."""
    random = np.random.default_rng(seed)
    y = np.arange(2 * rows) % classes
    X = random.normal(size=(classes, columns))[y] + random.normal(size=(2 * rows, columns))
    if is_regressor(model):
        y = y + np.sin(X[:, 0])
    return X[:rows], y[:rows], X[rows:]


def column(values):
    return np.array(values, float).reshape(-1, 1)


def svm(kind, **params):
    return kind(precision="double", **params)


def each(*models):
    return pytest.mark.parametrize("model", models, ids=lambda model: "".join(repr(model).split()))


each_tree = each(
    hw.DecisionTreeClassifier(random_state=0),
    hw.DecisionTreeClassifier(categorical_split="multiway", random_state=0),
    hw.DecisionTreeRegressor(random_state=0),
    hw.RandomForestClassifier(12, min_samples_leaf=3, random_state=0),
    hw.RandomForestClassifier(4, min_samples_leaf=2, voting="hard", random_state=0),
    hw.RandomForestRegressor(7, random_state=0),
)


@each_tree
@pytest.mark.parametrize("classes", [2, 4])
def test_trees_at_each_threshold_and_its_neighbours(model, classes):
    X, y, new = problem(model, classes)
    X[::7, 0] = X[::5, 1] = new[::3, 1] = new[::4, 2] = NAN
    model = clone(model).fit(X, y)
    probes = [new]
    for tree in json.loads(model.export("json"))["trees"][:3]:
        for place, threshold in zip(tree["column"], tree["threshold"], strict=True):
            if threshold is not None:
                for value in np.nextafter(threshold, [-np.inf, threshold, np.inf]):
                    probes.append(X[:30].copy())
                    probes[-1][:, place] = value
    check(model, np.vstack(probes))


def test_a_threshold_between_neighbouring_doubles():
    X = column([1, np.nextafter(1, 2)])
    assert run(hw.DecisionTreeClassifier().fit(X, [0, 1]), X)["label"].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("values", "y", "labels"),
    [
        ([1, 2, 3, 4, NAN], [0, 0, 1, 1, 0], [0, 0, 1, 0]),
        ([1, 2, 3, 4, NAN], [0, 0, 1, 1, 1], [0, 0, 1, 1]),
        ([1, 2, NAN, NAN], [0, 0, 1, 1], [0, 0, 0, 1]),
    ],
)
def test_missing_values_keep_their_route(values, y, labels):
    model = hw.DecisionTreeClassifier().fit(column(values), y)
    assert check(model, column([-1e308, 2.5, 1e308, NAN]))["label"].tolist() == labels


@pytest.mark.filterwarnings("ignore:the data has only one class")
@each_tree
def test_one_leaf_and_one_class(model):
    model = clone(model).fit(column([1, 2, 3]), [7, 7, 7])
    assert next(iter(check(model, column([0, NAN])).values())).tolist() == [7, 7]


def test_a_forest_with_trees_of_one_leaf():
    model = hw.RandomForestClassifier(20, random_state=0).fit(column([1, 2, 3]), [0, 0, 1])
    assert {tree.get_depth() for tree in model.estimators_} == {0, 1}
    check(model, column([1, 2, 3]))


@pytest.mark.parametrize("voting", ["soft", "hard"])
def test_the_first_of_tied_classes_wins(voting):
    model = hw.RandomForestClassifier(3, bootstrap=False, voting=voting)
    model.fit(column([0, 0, 1, 1]), ["b", "c", "c", "a"])
    assert check(model, column([0, 1]))["label"].tolist() == ["b", "a"]


def test_a_tree_3000_deep():
    X, y = column(range(3000)), np.arange(3000) % 2
    model = hw.DecisionTreeClassifier().fit(X, y)
    assert model.get_depth() == 2999
    assert run(model, X)["label"].tolist() == y.tolist()


@pytest.mark.filterwarnings("ignore:the kernel is not symmetric")
@pytest.mark.filterwarnings("ignore:no margin exists")
@pytest.mark.filterwarnings("error:the fit did not converge")
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
@each(svm(hw.SVC), svm(hw.NuSVC), svm(hw.SVR), svm(hw.NuSVR), svm(hw.OneClassSVM))
def test_each_kernel(model, kernel):
    X, y, new = problem(model)
    check(clone(model).set_params(kernel=kernel, gamma=0.07, coef0=0.3).fit(X, y), new)


@pytest.mark.parametrize("classes", [2, 3, 6])
@each(
    svm(hw.SVC),
    svm(hw.SVC, break_ties=True),
    svm(hw.SVC, probability=True, random_state=0),
    hw.LinearSVC(),
    hw.LinearSVC(probability=True, random_state=0),
    hw.LinearSVC(loss="log"),
    hw.LinearSVR(loss="squared_epsilon_insensitive"),
)
def test_each_rule(model, classes):
    X, y, new = problem(model, classes)
    check(clone(model).fit(X, y), new)


def test_single_precision_differs_by_its_own_rounding():
    X, y, new = problem(hw.SVC())
    model = hw.SVC(precision="single").fit(X, y)
    outputs = run(model, new)
    assert outputs["label"].tolist() == model.predict(new).tolist()
    np.testing.assert_allclose(outputs["decisions"], model.decision_function(new), atol=1e-5)


def test_tied_votes():
    X, y, _ = problem(hw.SVC(), classes=7, columns=2)
    new = np.random.default_rng(1).normal(size=(500, 2))
    plain, broken = (
        check(svm(hw.SVC, break_ties=choice).fit(X, y), new)["label"] for choice in (False, True)
    )
    assert (plain != broken).any()


def test_a_decision_value_of_zero_is_the_first_class():
    model = hw.SVC(kernel="linear").fit(column([-1, 1]), [0, 1])
    outputs = check(model, column([0]))
    assert (outputs["decisions"].tolist(), outputs["label"].tolist()) == ([0], [0])


@each(
    svm(hw.SVC, kernel="linear", probability=True, random_state=0),
    hw.LinearSVC(probability=True, random_state=0),
)
def test_probabilities_far_from_the_data(model):
    X, y, new = problem(model, classes=4)
    new = new * np.geomspace(1, 1e4, len(new))[:, None]
    model = clone(model).fit(X, y)
    chances = run(model, new)["probabilities"]
    assert (chances == 0).any()
    np.testing.assert_allclose(chances, model.predict_proba(new), atol=1e-10)


@each(
    svm(hw.SVC),
    svm(hw.SVC, probability=True, random_state=0),
    hw.LinearSVC(probability=True, random_state=0),
)
def test_a_class_without_weight(model):
    X, y, new = problem(model, classes=4)
    check(clone(model).fit(X, y, sample_weight=1.0 * (y != 1)), new)


def test_a_precomputed_kernel():
    X, y, new = problem(hw.SVC())
    check(svm(hw.SVC, kernel="precomputed").fit(X @ X.T, y), new @ X.T)


def test_no_support_vectors():
    X, y, new = problem(hw.SVR())
    model = svm(hw.SVR, epsilon=100).fit(X, y)
    assert len(model.support_) == 0
    check(model, new)


@pytest.mark.parametrize("shifts", [[1e9], [-1e7, 1e7]], ids=["one cluster", "two clusters"])
def test_rbf_far_from_the_origin(shifts):
    X, y, new = problem(hw.SVC(), classes=2)
    shift = np.resize(np.repeat(shifts, 2), len(X))[:, None]
    X, new = X + shift, new + shift
    model = svm(hw.SVC, gamma=0.5).fit(X, y)
    distances = ((new[:, None] - model.support_vectors_) ** 2).sum(axis=2)
    expected = np.exp(-0.5 * distances) @ model.dual_coef_[0] + model.intercept_
    outputs = run(model, new)
    np.testing.assert_allclose(outputs["decisions"], expected, atol=1e-12)
    assert outputs["label"].tolist() == model.predict(new).tolist()


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("written", ["dense", "sparse"])
def test_sparse_vectors(kernel, written, monkeypatch):
    if written == "sparse":
        monkeypatch.setattr(matrices, "DENSE_CELLS", 0)
        monkeypatch.setattr(matrices, "DENSE_RATIO", 0)
    X, y, new = problem(hw.SVC(), columns=12)
    X[np.abs(X) < 1.2] = X[:3] = 0
    check(svm(hw.SVC, kernel=kernel, scale="auto").fit(sparse.csr_array(X), y), new)


def test_wide_sparse_vectors_stay_small():
    X = sparse.random_array((200, 20_000), density=1e-3, format="csr", rng=0)
    model = svm(hw.SVC).fit(X, np.arange(200) % 2)
    assert len(model.export("onnx")) < 8 * 200 * 20_000 / 50
    check(model, X[:5].toarray())


@each(
    svm(hw.SVR, scale="range"),
    svm(hw.SVR, kernel="poly", gamma=1 + 1e-9),
    hw.LinearSVR(scale="range", loss="squared_epsilon_insensitive"),
)
def test_factors_that_a_float_would_round_to_one(model):
    X = column(np.linspace(-1, 1, 20) * (1 + 1e-8))
    check(clone(model).fit(X, 3 * X[:, 0]), X)


def test_terms_that_a_float_would_round_to_zero():
    X = column([1e-60, 2e-60, 3e-60, 4e-60])
    check(svm(hw.SVC, scale="standard").fit(X, [0, 0, 1, 1]), X)


def table(seed, colours):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            'size "m"': np.where(random.random(150) < 0.1, NAN, random.normal(50, 9, 150)),
            "färg's": random.choice(np.array(colours, object), 150),
            "重さ": random.normal(size=150),
            "shape": random.choice(["round", "flat", "a\\b\n"], 150),
        }
    )
    score = frame["färg's"].isin(["röd", None]) + (frame["shape"] == "flat") + frame["重さ"]
    return frame, score


@pytest.mark.parametrize("gaps", [[], [None]], ids=["complete", "with missing categories"])
@each(
    svm(hw.SVC, scale="standard", impute=True),
    svm(hw.SVR, scale="range", impute=True),
    hw.LinearSVC(scale="auto", impute=True),
    hw.DecisionTreeClassifier(random_state=0),
    hw.DecisionTreeClassifier(categorical_split="multiway", random_state=0),
    hw.RandomForestClassifier(10, random_state=0),
    hw.RandomForestRegressor(10, random_state=0),
)
def test_raw_columns(model, gaps):
    colours = ["röd", 'so "blue"', "緑", "it's", *gaps]
    X, y = table(0, colours)
    if is_classifier(model):
        y = np.array(["låg", 'm"id', "高"])[np.digitize(y, [0, 1])]
    new, _ = table(1, [*colours, "unseen", None, ""])
    new.loc[::9, "重さ"] = NAN
    model = clone(model).fit(X, y)
    with pytest.warns(UserWarning, match="unseen"):
        check(model, new)


@each(svm(hw.SVC, probability=True), hw.RandomForestClassifier(3))
def test_columns_named_like_the_graphs_own_tensors(model):
    def fitted(names):
        X, y, _ = problem(model, columns=len(names))
        X = pd.DataFrame(X, columns=names)
        return clone(model).fit(X, y), X

    first = onnx.load_from_string(fitted(["a"])[0].export("onnx")).graph
    names = [name for node in first.node for name in node.output]
    model, X = fitted([*names, *(entry.name for entry in first.initializer), "label_"])
    outputs = run(model, X)
    assert outputs["label__"].tolist() == model.predict(X).tolist()
    np.testing.assert_allclose(outputs["probabilities_"], model.predict_proba(X), atol=1e-11)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([-(2**63), 2**63 - 1], np.array([-(2**63), 2**63 - 1])),
        ([1.0, 2.0], np.array([1.0, 2.0])),
        ([False, True], np.array([False, True])),
        (["1", "é"], np.array(["1", "é"], object)),
        (np.array([1, 2**64 - 1], np.uint64), np.array(["1", str(2**64 - 1)], object)),
    ],
)
def test_labels_keep_their_type(labels, expected):
    X = column([0, 1])
    label = run(hw.DecisionTreeClassifier().fit(X, labels), X)["label"]
    np.testing.assert_array_equal(label, expected, strict=True)


@each(svm(hw.SVC, probability=True), hw.RandomForestClassifier(3))
@pytest.mark.parametrize("rows", [0, 1])
def test_tiny_batches(model, rows):
    X, y, new = problem(model)
    outputs = run(clone(model).fit(X, y), new[:rows])
    assert outputs["label"].shape == (rows,)
    assert outputs["probabilities"].shape == (rows, 3)


@pytest.mark.parametrize(
    ("model", "value", "reason"),
    [
        (hw.SVC(), NAN, "a number is missing"),
        (hw.SVC(impute=True), np.inf, "a number is infinite"),
        (hw.DecisionTreeClassifier(), -np.inf, "a number is infinite"),
        (hw.SVC(scale="standard"), 1.7e308, "too large to be scaled"),
        (hw.SVC(kernel="poly"), 1e200, "a decision value overflows"),
    ],
)
def test_rows_that_the_model_refuses_fail_the_run(model, value, reason):
    model.fit(column([0.1, 0.2, 0.3, 0.4]), [0, 0, 1, 1])
    with pytest.raises(hw.Error):
        model.predict(column([0.1, value]))
    with pytest.raises(InvalidArgument, match=reason):
        run(model, column([0.1, value]))


def test_a_column_without_a_name_is_refused():
    model = hw.DecisionTreeClassifier().fit(pd.DataFrame({"": [1, 2], "x": [1, 2]}), [0, 1])
    with pytest.raises(hw.ParameterError, match="column 0 has no name"):
        model.export("onnx")


def test_dates_go_in_as_days_and_export_says_so():
    X = pd.DataFrame({"day": pd.to_datetime(["1970-01-02", "1970-01-04"])})
    model = hw.DecisionTreeClassifier().fit(X, [0, 1])
    with pytest.warns(UserWarning, match="'day' as days since 1970"):
        assert run(model, pd.DataFrame({"day": [2, 2.01]}))["label"].tolist() == [0, 1]


@pytest.mark.parametrize("share", [0.1, 0.99])
def test_a_model_beyond_the_size_limit_is_refused(share, monkeypatch):
    model = hw.SVC().fit(*problem(hw.SVC())[:2])
    monkeypatch.setattr(graph, "MOST_BYTES", share * len(model.export("onnx")))
    with pytest.raises(hw.ParameterError, match="2 GB"):
        model.export("onnx")


def test_without_the_package_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(ImportError, match=r"pip install 'hingewood\[onnx\]'"):
        hw.SVC().fit(column([0, 1]), [0, 1]).export("onnx")


@pytest.mark.parametrize(("kind", "classes"), [(hw.SVC, 2), (hw.SVC, 4), (hw.SVR, 3)])
def test_landmark_models(kind, classes):
    model = kind(n_landmarks=15, precision="double")
    X, y, rows = problem(model, classes)
    check(model.fit(X, y), rows)
