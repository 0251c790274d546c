"""Exported headers, compiled as strict C99 and called through ctypes."""

import ctypes
import subprocess

import numpy as np
import pandas as pd
import pytest
from awkward import CATEGORY, assert_predicts, probes, quietly, staircase, table, trained
from scipy import sparse
from sklearn.base import is_regressor

import hingewood

STRICT = ["-pedantic", "-Wall", "-Wextra", "-Werror"]
ROW = np.ctypeslib.ndpointer(np.float64, flags="C")
SIGNATURES = {
    "column_name": (ctypes.c_char_p, ctypes.c_size_t),
    "category": (ctypes.c_double, ctypes.c_size_t, ctypes.c_char_p),
    "label": (ctypes.c_char_p, ctypes.c_int),
    "decisions": (ctypes.c_int, ROW, ROW),
    "probabilities": (ctypes.c_int, ROW, ROW),
}


class Compiled:
    def __init__(self, model, folder):
        header = model.export("c", folder / "model.h")
        self.regresses = is_regressor(model)
        predict = (ctypes.c_double if self.regresses else ctypes.c_int, ROW)
        signatures = SIGNATURES | {"predict": predict}
        names = [name for name in signatures if f"model_{name}(" in header]
        pointers = [f"void (*{name}_)(void) = (void (*)(void))model_{name};\n" for name in names]
        (folder / "use.c").write_text('#include "model.h"\n' + "".join(pointers))
        build = ["cc", "-std=c99", *STRICT, "-shared", "-fPIC", "use.c", "-lm", "-o", "use.so"]
        subprocess.run(build, cwd=folder, check=True)
        self.library = ctypes.CDLL(str(folder / "use.so"))
        for name in names:
            address = ctypes.c_void_p.in_dll(self.library, f"{name}_").value
            setattr(self, name, ctypes.CFUNCTYPE(*signatures[name])(address))

    def cells(self, rows):
        if not isinstance(rows, pd.DataFrame):
            return np.ascontiguousarray(rows.toarray() if sparse.issparse(rows) else rows, float)
        assert [self.column_name(index).decode() for index in range(3)] == list(rows.columns)
        texts = [None if pd.isna(text) else text.encode() for text in rows[CATEGORY]]
        return self.cells(
            rows.assign(**{CATEGORY: [self.category(1, text) for text in texts]}).to_numpy()
        )

    def predictions(self, rows):
        found = [self.predict(row) for row in self.cells(rows)]
        return found if self.regresses else [self.label(index).decode() for index in found]

    def assert_writes(self, function, rows, expected, tolerance):
        found = np.empty((len(expected), expected[0].size))
        assert all(map(function, self.cells(rows), found))
        np.testing.assert_allclose(found.reshape(expected.shape), expected, atol=tolerance, rtol=0)


def assert_same(model, rows, folder, tolerance=1e-9):
    compiled = Compiled(model, folder)
    assert_predicts(model, rows, compiled.predictions(rows), tolerance)
    if hasattr(model, "predict_proba"):
        expected = quietly(model.predict_proba, rows)
        compiled.assert_writes(compiled.probabilities, rows, expected, tolerance)
    if hasattr(model, "decision_function_shape"):
        model.set_params(decision_function_shape="ovo", break_ties=False)
    if hasattr(model, "decision_function"):
        expected = quietly(model.decision_function, rows)
        compiled.assert_writes(compiled.decisions, rows, expected, tolerance)


@pytest.mark.parametrize(
    ("target", "kind", "params"),
    [
        ("classes", "tree", {"ccp_alpha": 0, "categorical_split": "multiway"}),
        ("classes", "tree", {"ccp_alpha": 100}),
        ("value", "tree", {"ccp_alpha": 0, "gaps": False}),
        ("two", "forest", {"n_estimators": 20}),
        ("classes", "forest", {"n_estimators": 20, "min_samples_leaf": 5}),
        ("classes", "forest", {"n_estimators": 20, "min_samples_leaf": 5, "voting": "hard"}),
        ("value", "forest", {"n_estimators": 20}),
    ],
)
def test_trees_give_the_same_bits(target, kind, params, tmp_path):
    model = trained(target, kind, **params)
    assert_same(model, probes(model), tmp_path, tolerance=0)


@pytest.mark.parametrize(
    ("target", "kind", "params"),
    [
        ("two", "linear", {"loss": "log"}),
        ("classes", "linear", {"gaps": False}),
        ("classes", "linear", {"probability": True}),
        ("value", "linear", {"scale": "range"}),
        ("two", "svm", {"scale": "none", "gamma": 0.5}),
        ("two", "svm", {"probability": True}),
        ("classes", "svm", {}),
        ("classes", "svm", {"break_ties": True, "kernel": "sigmoid", "coef0": -0.5}),
        ("classes", "svm", {"probability": True, "kernel": "poly", "coef0": 1}),
        ("classes", "svm", {"kernel": "linear"}),
        ("value", "svm", {"nu": 0.4}),
        ("value", "svm", {"epsilon": 100}),
        ("two", "svm", {"task": "outliers"}),
    ],
)
def test_svms_predict_the_same(target, kind, params, tmp_path):
    model = trained(target, kind, **params, **({"precision": "double"} if kind == "svm" else {}))
    assert_same(model, probes(model), tmp_path, tolerance=1e-8)


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear", "precomputed"])
def test_sparse_vectors_and_single_precision(kernel, tmp_path):
    X = sparse.random(160, 40, density=0.15, format="csr", random_state=0)
    y = np.asarray(X[:, :39].reshape(-1, 13).sum(axis=1)).reshape(-1, 3).argmax(axis=1)
    if kernel == "precomputed":
        X = (X @ X[:100].T).toarray()
    assert_same(hingewood.SVC(kernel=kernel).fit(X[:100], y[:100]), X[100:], tmp_path, 1e-5)


def test_a_very_deep_tree(tmp_path):
    assert_same(*staircase(), tmp_path)


@pytest.mark.parametrize("y", [[0, 0, 1, 1, 0, 0], [0, 0, 1, 1, 1, 1], [0, 0, 0, 0, 1, 1], [0] * 6])
def test_missing_values_take_the_route_that_was_learnt(y, tmp_path):
    X = np.array([[1], [2], [3], [4], [np.nan], [np.nan]])
    compiled = Compiled(hingewood.DecisionTreeClassifier().fit(X, y), tmp_path)
    assert compiled.predictions(X) == [str(label) for label in y]
    assert compiled.predict(np.array([np.inf])) == -1


def test_a_row_that_the_model_would_refuse_has_no_prediction(tmp_path):
    compiled = Compiled(trained("two", "svm", gaps=False, impute=False), tmp_path)
    assert [compiled.predict(np.array([bad, 0, 1e6])) for bad in (np.nan, np.inf)] == [-1, -1]
    assert compiled.label(-1) is None


def test_two_headers_share_an_optimised_cpp_program(tmp_path):
    models = {"oak": trained("two", "tree"), "Elm2": trained("classes", "svm", probability=True)}
    for name, model in models.items():
        model.export("c", tmp_path / f"{name}.h", name=name)
    (tmp_path / "main.cpp").write_text(
        '#define ELM2_SCRATCH static\n#include "oak.h"\n#include "Elm2.h"\n#include <stdio.h>\n'
        "int main() { double row[OAK_COLUMNS] = {NAN, NAN, NAN};"
        "puts(oak_label(oak_predict(row))); puts(Elm2_label(Elm2_predict(row))); }"
    )
    subprocess.run(["c++", "-O2", *STRICT, "main.cpp"], cwd=tmp_path, check=True)
    printed = subprocess.check_output(tmp_path / "a.out").decode().splitlines()
    blank = table()[:1].mask(np.ones((1, 4), dtype=bool))
    assert printed == [model.predict(blank)[0] for model in models.values()]
    fast = subprocess.run(["cc", "-ffast-math", "-E", "oak.h"], cwd=tmp_path, capture_output=True)
    assert b"Missing values are NaN" in fast.stderr


def test_a_wide_model_warns_of_its_stack():
    X = sparse.eye(4, 50_000, format="csr")
    with pytest.warns(UserWarning, match="kB of stack"):
        hingewood.LinearSVC().fit(X, [0, 1, 0, 1]).export("c")


@pytest.mark.parametrize("name", ["", "2nd", "a-b", "é"])
def test_a_name_must_be_an_identifier(name):
    with pytest.raises(hingewood.ParameterError, match="ASCII letter"):
        trained("two", "tree").export("c", name=name)


@pytest.mark.parametrize("language", ["c", "sql"])
def test_a_zero_byte_is_refused(language):
    model = hingewood.train(pd.DataFrame({"a\0b": [1, 2], "y": ["p", "q"]}), "y", "linear")
    with pytest.raises(hingewood.ParameterError, match="zero byte"):
        model.export(language)


@pytest.mark.parametrize("target", ["two", "classes", "value"])
@pytest.mark.parametrize(
    "params", [{"n_landmarks": 20}, {"cell_size": 12}, {"cell_size": 30, "kernel": "poly"}]
)
def test_approximate_models(target, params, tmp_path):
    model = trained(target, "svm", precision="double", **params)
    assert_same(model, probes(model), tmp_path)
