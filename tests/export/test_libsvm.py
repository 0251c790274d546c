"""LIBSVM's model files in both directions, against its own svm-train and svm-predict."""

import gzip
import json
import os
import pickle
import re
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import hingewood
from hingewood.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM
from hingewood.tree import DecisionTreeClassifier

DEFAULT = Path(__file__).parents[2] / "build/release/hingewood"
COMMAND = Path(os.environ.get("HINGEWOOD_COMMAND", DEFAULT)).resolve()

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 4)).round(3) * (RANDOM.random((120, 4)) < 0.8)
ROWS = RANDOM.normal(size=(300, 4)).round(3)
VALUES = X @ [1, -2, 0.5, 0] + RANDOM.normal(size=120)
TWO = np.where(VALUES > 0, 7, -2)
# Not in order of size, and noisy enough for tied votes.
FOUR = np.array([5, -1, 9, 2])[(X[:, :4] + RANDOM.normal(size=(120, 4))).argmax(axis=1)]
KERNELS = ["linear", "poly", "rbf", "sigmoid"]
UNEVEN = np.array([1, 30, 0.01, 500])

SMALL = """svm_type c_svc
kernel_type rbf
gamma 0.5
nr_class 2
total_sv 2
rho 0.25
label 1 -1
nr_sv 1 1
SV
1 1:1 2:2
-1 1:-1
"""


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(program, words):
    done = subprocess.run([program, *words.split()], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def write_rows(name, rows, labels=None, first=1, zeros=False):
    with Path(name).open("w") as file:
        for place, row in enumerate(np.asarray(rows, float).tolist()):
            cells = [f"{index}:{cell!r}" for index, cell in enumerate(row, first) if cell or zeros]
            print(0 if labels is None else labels[place], *cells, file=file)


def svm_train(options, labels, rows=X, **layout):
    write_rows("train.txt", rows, labels, **layout)
    run("svm-train", f"-q {options} train.txt model")


def svm_predict(rows, **layout):
    write_rows("rows.txt", rows, **layout)
    run("svm-predict", "rows.txt model out.txt")
    return np.loadtxt("out.txt", ndmin=1)


def svm_probabilities(rows, classes):
    write_rows("rows.txt", rows)
    run("svm-predict", "-b 1 rows.txt model out.txt")
    table = pd.read_csv("out.txt", sep=" ")
    return table["labels"].to_numpy(), table[[str(label) for label in classes]].to_numpy()


def export(estimator):
    """Writes the file, and returns the warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        Path("model").write_text(estimator.export("libsvm"))
    return "\n".join(str(each.message) for each in caught)


def load_text(text):
    Path("model").write_text(text)
    return hingewood.load("model")


def assert_same(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("kernel", range(4))
@pytest.mark.parametrize(
    ("kind", "labels"),
    [(0, TWO), (0, -TWO), (0, FOUR), (1, FOUR), (2, TWO), (3, VALUES), (4, VALUES)],
)
def test_a_model_of_svm_train_predicts_alike_and_goes_back(kind, labels, kernel):
    svm_train(f"-s {kind} -t {kernel} -n 0.4 -d 2 -r 0.3 -g 0.2", labels)
    expected = svm_predict(ROWS)
    model = hingewood.load("model")
    model.save("model.hw")
    for each in (model, hingewood.load("model.hw"), pickle.loads(pickle.dumps(model))):
        assert_same(each.predict(ROWS), expected)
    assert_same(model.predict("rows.txt"), expected)
    assert export(model) == ""
    assert_same(svm_predict(ROWS), expected)


def test_tied_votes_go_to_the_first_class_of_the_file():
    svm_train("-g 2 -c 100", FOUR)
    model = hingewood.load("model")
    rows = np.random.default_rng(1).normal(size=(2000, 4))
    votes = np.sort(model.decision_function(rows).round())
    assert (votes[:, -1] == votes[:, -2]).sum() > 5
    assert model.classes_.tolist() == list(dict.fromkeys(FOUR)) != sorted(set(FOUR))
    assert_same(model.predict(rows), svm_predict(rows))


@pytest.mark.parametrize("rho", [0, 0.5])
@pytest.mark.parametrize(
    ("kind", "classes"),
    [("c_svc", "label 1 2\nnr_sv 1 0\n"), ("c_svc", "label 2 1\nnr_sv 1 0\n"), ("one_class", "")],
)
def test_a_row_on_the_boundary_keeps_its_side(kind, classes, rho):
    model = load_text(
        f"svm_type {kind}\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho {rho}\n{classes}"
        "SV\n1 1:1\n"
    )
    rows = np.array([[rho - 1], [rho], [rho + 1]], float)
    expected = svm_predict(rows)
    assert expected[0] == expected[1] != expected[2]
    assert_same(model.predict(rows), expected)
    export(model)
    assert_same(svm_predict(rows), expected)


def test_coefficients_need_not_add_up_to_zero():
    model = load_text(
        "svm_type nu_svr\nkernel_type linear\nnr_class 2\ntotal_sv 3\nrho 0\nSV\n"
        "1 1:10\n1 1:11\n-1 1:13\n"
    )
    assert_same(model.predict([[2.0]]), [16])


@pytest.mark.parametrize("kernel", range(4))
def test_values_outside_the_indices_of_the_support_vectors_count(kernel):
    svm_train(f"-s 3 -t {kernel}", VALUES, X[:, :2])
    model = hingewood.load("model")
    expected = svm_predict(ROWS)
    for rows in (ROWS, sparse.csr_array(ROWS), "rows.txt"):
        assert_same(model.predict(rows), expected)
    expected = svm_predict(ROWS, first=0)
    assert_same(np.array(run(COMMAND, "predict model rows.txt").split()[1:], float), expected)
    assert_same(model.predict(sparse.csr_array(ROWS[:, :1])), svm_predict(ROWS[:, :1]))
    with pytest.raises(ValueError, match="has 1 columns but the model expects 2"):
        model.predict(ROWS[:, :1])
    with pytest.raises(ValueError, match="row 0, column 2: the value is nan"):
        model.predict([[1, 2, np.nan]])


def test_index_zero_is_a_column_in_both_directions():
    svm_train("-s 3", VALUES, first=0)
    assert_same(hingewood.load("model").predict(ROWS), svm_predict(ROWS, first=0))
    model = hingewood.train("train.txt", task="regress", scale="none", precision="double")
    assert "outside the indices 0 to 3" in export(model)
    assert_same(model.predict(ROWS), svm_predict(ROWS, first=0))


def test_a_precomputed_kernel_in_both_directions():
    def numbered(rows):
        return np.column_stack([np.arange(1, len(rows) + 1), rows])

    gram, rows = X @ X.T, ROWS[:40] @ X.T
    for labels in (TWO, -TWO, FOUR):
        svm_train("-t 4", labels, numbered(gram), first=0, zeros=True)
        expected = svm_predict(numbered(rows), first=0, zeros=True)
        model = pickle.loads(pickle.dumps(hingewood.load("model")))
        assert_same(model.predict(rows), expected)
        assert_same(model.predict("rows.txt"), expected)
        own = SVC(kernel="precomputed").fit(gram, labels)
        assert "by position" in export(own)
        assert_same(own.predict(rows), svm_predict(numbered(rows), first=0, zeros=True))


@pytest.mark.parametrize(("labels", "error"), [(TWO, 1e-5), (-TWO, 1e-5), (FOUR, 0.005)])
def test_probabilities_in_both_directions(labels, error):
    def check(model):
        theirs, chances = svm_probabilities(ROWS, model.classes_)
        np.testing.assert_allclose(model.predict_proba(ROWS), chances, atol=error)
        clear = np.diff(np.sort(chances))[:, -1] > 2 * error
        assert_same(model.predict(ROWS)[clear], theirs[clear])

    svm_train("-b 1", labels)
    with pytest.warns(UserWarning, match="most probable class"):
        check(hingewood.load("model"))
    own = SVC(probability=True).fit(X, labels)
    assert ("-b 1" in export(own)) == (labels is FOUR)
    check(own)
    if labels is not FOUR:
        assert_same(own.predict(ROWS), svm_predict(ROWS))


def test_probabilities_without_a_counterpart_are_left_out_with_a_warning():
    svm_train("-s 3 -b 1", VALUES)
    with pytest.warns(UserWarning, match="line 7: probA is left out"):
        assert_same(hingewood.load("model").predict(ROWS), svm_predict(ROWS))
    with pytest.warns(UserWarning, match="against its decision"):
        model = load_text(SMALL.replace("nr_sv", "probA 0.5\nprobB 0\nnr_sv"))
    assert not hasattr(model, "predict_proba")
    assert_same(model.predict(ROWS), svm_predict(ROWS))


@pytest.mark.parametrize("kernel", range(4))
def test_no_support_vectors(kernel):
    svm_train(f"-s 3 -t {kernel} -p 100", VALUES)
    assert "total_sv 0" in Path("model").read_text()
    model = pickle.loads(pickle.dumps(hingewood.load("model")))
    assert_same(model.predict(ROWS), svm_predict(ROWS))
    export(model)
    assert_same(model.predict(ROWS), svm_predict(ROWS))


def test_one_class_is_refused():
    svm_train("", np.ones(len(X), int))
    with pytest.raises(ValueError, match="line 4: the model has one class"):
        hingewood.load("model")


def test_gzip_and_windows_line_ends():
    expected = load_text(SMALL).decision_function(ROWS)
    Path("packed").write_bytes(gzip.compress(SMALL.replace("\n", "\r\n").encode()))
    assert_same(hingewood.load("packed").decision_function(ROWS), expected)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("c_svc", "svdd", "line 1: the svm_type 'svdd' is unknown"),
        ("c_svc", "one_class", "line 7: only a classifier has label"),
        ("gamma 0.5\n", "", "line 8: the model needs a line gamma"),
        ("gamma 0.5", "gamma -1", "line 3: gamma is below 0"),
        ("gamma 0.5", "gamma 1\ngamma 2", "line 4: gamma is given twice"),
        ("gamma", "sigma", "line 3: 'sigma' is not a setting"),
        ("nr_class 2", "nr_class 3000", "line 4: a kernel SVM takes at most 2000"),
        ("rho 0.25", "rho nan", "line 6: 'nan' is not a finite number"),
        ("rho 0.25", "rho 1 2", "line 6: rho has 2 values where the model needs 1"),
        ("label 1 -1", "label 1 1", "line 7: two classes have the same label"),
        ("label 1 -1", "label 1 0.5", "line 7: '0.5' is not a whole number"),
        ("nr_sv 1 1", "nr_sv 1 2", "line 8: nr_sv adds up to 3"),
        ("nr_sv", "probA -1\nnr_sv", "line 10: the model needs a line probB"),
        ("1 1:1 2:2", "1:1 2:2", "line 10: the support vector has 0 coefficients"),
        ("2:2", "2", "line 10: '2' is not index:value"),
        ("2:2", "1:2", "line 10: index 1 is not above"),
        ("2:2", "2:inf", "line 10: 'inf' is not a finite number"),
        ("2:2", "2000000000:2", "line 10: index 2000000000 is past the limit columns"),
        ("2:2", "4294967297:2", "line 10: '4294967297' is not a whole number"),
        ("2:2", "2:2\n1 1:3", "line 12: there are more support vectors"),
        ("rbf", "precomputed", "line 10: a precomputed kernel's support vector is 0:N"),
    ],
)
def test_a_fault_is_refused_with_its_line_and_a_remedy(old, new, message):
    with pytest.raises(ValueError, match=f"^model, {re.escape(message)}.*; [a-z]"):
        load_text(SMALL.replace(old, new))


def test_a_file_cut_anywhere_is_refused():
    for length in range(len(SMALL)):
        with pytest.raises(ValueError, match=r"^model"):
            load_text(SMALL[:length])


@pytest.mark.parametrize(("kind", "labels"), [(0, TWO), (0, FOUR), (3, VALUES)])
def test_nothing_is_invented_about_training(kind, labels):
    svm_train(f"-s {kind} -c 8", labels)
    model = hingewood.load("model")
    for name in ("objective", "duality_gap", "converged", "margin", "n_iter", "support"):
        assert not hasattr(model, name + "_")
    assert not any(hasattr(model, name) for name in ("shape_fit_", "class_weight_"))
    assert model.C is None
    assert model.dual_coef_.shape[1] == model.support_vectors_.shape[0] == model.n_support_.sum()

    shown = json.loads(run(COMMAND, "show model --json"))
    assert [shown[key] for key in ("rows", "objective", "duality_gap", "converged")] == [None] * 4
    assert "C" not in shown["params"]
    assert "margins" not in shown
    exported = json.loads(model.export("json"))
    assert (exported["training_rows"], exported["params"]) == (None, shown["params"])
    run(COMMAND, "report model train.txt -o page.html")
    for text in (run(COMMAND, "show model"), Path("page.html").read_text()):
        assert "no record of training" in text
        assert not re.search(r"\bnan\b|Objective|duality|It was trained|with C |epsilon tube", text)

    with pytest.raises(ValueError, match="a LIBSVM file has none"):
        model.explain(ROWS[:2])
    assert model.explain(ROWS[:2], background=X[:10]).influential_rows is None


def test_evaluate_agrees_with_svm_predict():
    svm_train("", FOUR)
    accuracy = json.loads(run(COMMAND, "evaluate model train.txt --json"))["accuracy"]
    assert accuracy == pytest.approx(np.mean(svm_predict(X) == FOUR))


@pytest.mark.filterwarnings("ignore:.*Mercer")
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    ("kind", "labels"),
    [(SVC, TWO), (SVC, FOUR), (NuSVC, TWO), (OneClassSVM, None), (SVR, VALUES), (NuSVR, VALUES)],
)
def test_svm_predict_runs_a_kernel_svm(kind, labels, kernel):
    # Off the origin, or one class has no linear boundary.
    model = kind(kernel=kernel, gamma=0.1, precision="double").fit(X + 1, labels)
    assert export(model) == "give svm-predict the first column as index 1, not 0"
    assert_same(model.predict(ROWS + 1), svm_predict(ROWS + 1))


def test_every_digit_is_written():
    model = SVR(gamma=1 / 3).fit(X / 7, VALUES)
    export(model)
    again = hingewood.load("model")
    assert np.array_equal(again.support_vectors_.toarray(), model.support_vectors_)
    assert np.array_equal(again.dual_coef_.toarray(), model.dual_coef_)
    assert (again.gamma, again.intercept_) == (1 / 3, model.intercept_)


@pytest.mark.parametrize(
    ("model", "labels"),
    [
        (LinearSVC(), TWO),
        (LinearSVC(), FOUR),
        (LinearSVC(probability=True), TWO),
        (LinearSVC(probability=True), FOUR),
        (LinearSVR(), VALUES),
        (SVC(kernel="linear"), FOUR),
        (OneClassSVM(kernel="linear"), None),
    ],
)
def test_scaling_is_folded_into_a_linear_function(model, labels):
    # Skewed, so that the boundary of one class is not at the mean.
    model.set_params(scale="range").fit(np.abs(X) * UNEVEN + 40, labels)
    lost = labels is FOUR and model.probability is True
    assert ("most probable class alone" in export(model)) == lost
    rows = np.abs(ROWS) * UNEVEN + 40
    assert_same(model.predict(rows), svm_predict(rows))


def test_a_tie_of_linear_scores_goes_to_the_same_class():
    model = LinearSVC(fit_intercept=False).fit(X, FOUR)
    export(model)
    assert_same(model.predict(np.zeros((1, 4))), svm_predict(np.zeros((1, 4))))


@pytest.mark.filterwarnings("ignore:.*Mercer")
@pytest.mark.parametrize("kernel", KERNELS[1:])
def test_only_a_common_divisor_is_folded_into_a_kernel(kernel):
    rows = sparse.csr_array(np.vstack([X[1:], [50] * 4]))
    model = SVR(kernel=kernel, scale="auto", precision="double").fit(rows, VALUES)
    assert abs(model.support_vectors_).max() <= 1
    export(model)
    assert_same(model.predict(ROWS), svm_predict(ROWS))
    with pytest.raises(ValueError, match='scale="none"'):
        export(model.fit(X * UNEVEN, VALUES))


def test_the_rbf_kernel_also_takes_centres():
    model = SVR(scale="standard", precision="double").fit(3 * X[:, :1] + 9, VALUES)
    export(model)
    assert_same(model.predict(ROWS[:, :1] + 9), svm_predict(ROWS[:, :1] + 9))


@pytest.mark.parametrize("choices", [{"model": "linear"}, {"scale": "none"}])
def test_warnings_say_how_to_give_names_categories_and_labels(choices):
    frame = pd.DataFrame({"größe": X[:, 0], "it's": np.where(X[:, 1] > 0, "b", "a"), "z": X[:, 2]})
    model = hingewood.train(frame.assign(y=np.where(TWO > 0, "yes", "no")), "y", **choices)
    told = export(model)
    assert "index 1 for 'größe', 2 for 'it's' = 'a', 3 for 'it's' = 'b', 4 for 'z'" in told
    assert "0 for 'no', 1 for 'yes'" in told
    assert "absent value for 0" in told
    theirs = svm_predict(np.column_stack([X[:, 0], X[:, 1] <= 0, X[:, 1] > 0, X[:, 2]]))
    assert_same(model.predict(frame) == "yes", theirs)


def test_what_the_file_cannot_hold_is_named():
    assert "break_ties" in export(SVC(break_ties=True).fit(X, FOUR))
    assert "1 for '7696581394432'" in export(SVC().fit(X, TWO * 2**40))
    with pytest.raises(ValueError, match="holds an SVM, not a tree"):
        export(DecisionTreeClassifier().fit(X, TWO))


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
@pytest.mark.parametrize(("kind", "labels"), [(SVC, TWO), (SVC, FOUR), (SVR, VALUES)])
def test_svm_predict_runs_a_landmark_model(kind, labels, kernel):
    model = kind(kernel=kernel, n_landmarks=15, precision="double").fit(X, labels)
    export(model)
    assert_same(svm_predict(ROWS), model.predict(ROWS))
    assert_same(hingewood.load("model").predict(ROWS), model.predict(ROWS))
