"""Files and pickles that earlier releases wrote must go on giving the same predictions."""

import io
import json
import pickle
import re
import shutil
import struct
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import hingewood

HERE = Path(__file__).parent
FOLDERS = sorted(HERE.glob("format-*"), key=lambda folder: int(folder.name[7:]))
CASES = [
    pytest.param(folder, name, entry, id=f"{folder.name}-{name}")
    for folder in FOLDERS
    for name, entry in json.loads((folder / "expected.json").read_text()).items()
]
each_model = pytest.mark.parametrize(("folder", "name", "entry"), CASES)
# Instruction sets round single-precision kernel values differently, by about 1e-7 each. No class
# is decided by less than 0.005.
TOLERANCE = 1e-4


def assert_same(found, expected):
    if np.asarray(expected).dtype.kind == "f":
        assert_allclose(found, expected, rtol=0, atol=TOLERANCE)
    else:
        assert np.asarray(found).tolist() == expected


def check(model, folder, entry):
    assert type(model) is getattr(hingewood, entry["estimator"])
    for method, expected in entry["outputs"].items():
        assert_same(getattr(model, method)(folder / entry["rows"]), expected)


def unpickled(folder):
    return pickle.loads((folder / "estimators.pickle").read_bytes())


def sections(path):
    """The tags, read as docs/model-file.md lays them out."""
    content = path.read_bytes()
    assert content[:8] == bytes.fromhex("89 48 57 4D 0D 0A 1A 0A")
    assert struct.unpack("<I", content[-4:]) == (zlib.crc32(content[:-4]),)
    place = 12
    while place != len(content) - 4:
        tag, length = struct.unpack_from("<4sQ", content, place)
        yield tag.decode()
        place += 12 + length


@each_model
def test_python_loads_the_file(folder, name, entry):
    check(hingewood.load(folder / f"{name}.hw"), folder, entry)


@each_model
def test_the_command_loads_the_file(command, folder, name, entry):
    for file in (f"{name}.hw", entry["rows"]):
        shutil.copy(folder / file, file)
    outputs = entry["outputs"]
    flags = {"predict_proba": "--proba", "decision_function": "--decision"}
    method = next((method for method in flags if method in outputs), None)
    printed = command.run(f"predict {name}.hw {entry['rows']} {flags.get(method, '')}")[0]
    table = pd.read_csv(io.StringIO(printed))
    names = [name for name in table if name.startswith("prediction")]
    predictions, table = table[names].squeeze(axis=1), table.drop(columns=names)
    if entry["estimator"] in ("OneClassSVM", "IsolationForest"):
        predictions = predictions.map({"inlier": 1, "outlier": -1})
    assert_same(predictions, outputs["predict"])
    if method:
        assert_same(table.to_numpy().squeeze(), outputs[method])


@each_model
def test_the_pickle_loads(folder, name, entry):
    model = unpickled(folder)[0][name]
    check(model, folder, entry)
    assert clone(model).get_params() == model.get_params()


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_what_only_a_pickle_holds(folder):
    estimators, others = unpickled(folder)
    rows = pd.read_csv(folder / "numbers.csv").to_numpy()
    for estimator, method, expected in others:
        assert_same(getattr(estimator, method)(rows), expected)
    assert estimators["forest_regressor"].oob_prediction_.shape == (30,)
    assert estimators["linear_svc"].coef_.format == "csr"


def test_results_searches_and_functions_that_a_release_pickled():
    """Such pickles name private modules, which therefore stay where they are."""
    found = pickle.loads((HERE / "format-1" / "others.pickle").read_bytes())
    explanation = found["explanation"]
    assert isinstance(explanation, hingewood.Explanation)
    assert_same(explanation.values.sum(axis=1) + explanation.base_values, [0.0, 0.0, 1.0, 1.0])
    assert (found["tree"].node_count, found["tree"].threshold[0]) == (3, 1.5)
    tree = found["tree"]
    assert (tree.capacity, tree.n_outputs, tree.max_n_classes, *tree.n_classes) == (3, 1, 1, 1)
    assert found["importances"].importances_std.tolist() == [0.25]
    assert found["effect"].points == ["0", "3"]
    assert found["figure"] == hingewood.Figure("Title", "Caption", "<svg/>")
    assert isinstance(found["error"], hingewood.ParameterError)
    assert found["search"].fit([[0], [1]] * 5, [0, 1] * 5).best_score_ == 1
    assert all(each is getattr(hingewood, each.__name__) for each in found["functions"])


@each_model
def test_saving_it_again_keeps_its_predictions_and_no_hashes(folder, name, entry, tmp_path):
    hingewood.load(folder / f"{name}.hw").save(tmp_path / "again.hw")
    check(hingewood.load(tmp_path / "again.hw"), folder, entry)
    assert "SEEN" not in sections(tmp_path / "again.hw")


def test_a_new_pickle_names_nothing_private():
    estimators, others = unpickled(FOLDERS[-1])
    for estimator in [*estimators.values(), *(other[0] for other in others)]:
        assert not [name for name in estimator.__getstate__() if name.startswith("_")]
        assert b"hingewood._" not in pickle.dumps(estimator)


def test_the_newest_folder_has_the_current_format_and_all_of_it(tmp_path):
    folder = FOLDERS[-1]
    hingewood.load(folder / "svc.hw").save(tmp_path / "again.hw")
    (version,) = struct.unpack_from("<I", (tmp_path / "again.hw").read_bytes(), 8)
    assert folder.name == f"format-{version}"

    root = HERE.parents[1]
    page = (root / "docs/model-file.md").read_text()
    documented = set(re.findall(r"^\| `([A-Z]{4})` \|", page, re.MULTILINE))
    code = "".join(path.read_text() for path in (root / "src/model").rglob("*.cpp"))
    written = set(re.findall(r'(?:section\(|tag = )"([A-Z]{4})"', code))
    assert {tag for path in folder.glob("*.hw") for tag in sections(path)} == documented == written
    kinds = {type(hingewood.load(path)).__name__ for path in folder.glob("*.hw")}
    modules = [hingewood.svm, hingewood.tree, hingewood.ensemble, hingewood.blend]
    assert kinds == {name for module in modules for name in module.__all__}
