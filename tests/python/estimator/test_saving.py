import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from problems import blobs, dense
from scipy import sparse
from sklearn.exceptions import NotFittedError

import hingewood
from hingewood import SVC


@pytest.fixture(params=["pickle", "deepcopy", "file"])
def revive(request, tmp_path):
    def through_file(model):
        model.save(tmp_path / "model.hw")
        return hingewood.load(tmp_path / "model.hw")

    return {
        "pickle": lambda model: pickle.loads(pickle.dumps(model)),
        "deepcopy": copy.deepcopy,
        "file": through_file,
    }[request.param]


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix], ids=["dense", "sparse"])
def test_everything_survives(revive, layout):
    X, y = blobs(classes=3, density=0.5)
    model = SVC(C=3, kernel="poly", class_weight={1: 2}, scale="range").fit(layout(X), y)
    revived = revive(model)
    assert revived.get_params() == model.get_params()
    assert_array_equal(revived.decision_function(X), model.decision_function(X))
    names = [name for name in dir(model) if name.endswith("_") and not name.startswith("_")]
    assert {"support_vectors_", "n_iter_", "objective_", "classes_"} <= set(names)
    for name in names:
        assert_array_equal(dense(getattr(revived, name)), dense(getattr(model, name)))


@pytest.mark.parametrize(
    "labels",
    [[-5, 7], [False, True], [1.0, 2.0], ["10", "9"], ["é", "NA"], [2**63, 2**63 + 1]],
    ids=str,
)
def test_labels_keep_their_values_and_types(revive, labels):
    y = np.array(labels).repeat(2)
    X = [[0], [1], [10], [11]]
    predictions = revive(SVC(C=10).fit(X, y)).predict(X).tolist()
    assert predictions == y.tolist()
    assert type(predictions[0]) is type(labels[0])


def test_a_pickle_holds_the_model_file_and_little_else(tmp_path):
    model = SVC().fit(*blobs(rows=400))
    assert model.support_vectors_.nbytes > 2000
    model.save(str(tmp_path / "model.hw"))
    file, pickled = (tmp_path / "model.hw").read_bytes(), pickle.dumps(model)
    assert file in pickled
    assert len(pickled) < len(file) + 2000


def test_a_pickle_that_lacks_a_parameter_takes_its_default():
    X, y = blobs()
    model = SVC(C=3).fit(X, y)
    state = model.__getstate__()
    del state["landmark_method"]
    revived = SVC.__new__(SVC)
    revived.__setstate__(state)
    assert revived.get_params() == model.get_params()
    state["hingewood_fit"]["version"] += 1
    with pytest.raises(hingewood.Error, match="newer Hingewood"):
        revived.__setstate__(state)


def test_a_shallow_copy_outlives_a_refit():
    X, y = blobs()
    model = SVC().fit(X, y)
    twin, before = copy.copy(model), model.decision_function(X)
    model.fit(X[:50], y[:50])
    assert_array_equal(twin.decision_function(X), before)
    assert twin.shape_fit_ == X.shape


def test_bad_files(tmp_path):
    path = tmp_path / "model.hw"
    with pytest.raises(NotFittedError):
        SVC().save(path)
    with pytest.raises(hingewood.Error, match=r"model\.hw"):
        hingewood.load(path)
    model = SVC().fit(*blobs())
    with pytest.raises(hingewood.Error, match="absent"):
        model.save(tmp_path / "absent" / "model.hw")
    model.save(path)
    whole = path.read_bytes()
    path.write_bytes(whole[:-9])
    with pytest.raises(hingewood.Error, match=r"model\.hw"):
        hingewood.load(path)
    with pytest.raises(hingewood.Error):
        pickle.loads(pickle.dumps(model).replace(whole, whole[:-1] + bytes([whole[-1] ^ 1])))


def test_train_writes_what_the_command_writes(command, tmp_path):
    X, y = blobs(classes=3)
    data = tmp_path / "data.csv"
    np.savetxt(data, np.column_stack([X, y]), "%g", ",", header="a,b,c,d,e,f,y", comments="")
    hingewood.train(data, target="y", C=10).save(tmp_path / "python.hw")
    command.run("train data.csv --target y --C 10 -o command.hw")
    assert (tmp_path / "python.hw").read_bytes() == (tmp_path / "command.hw").read_bytes()


def test_train_reads_libsvm_and_idx_files(tmp_path):
    (tmp_path / "rows").write_text("+1 1:1 3:0.5\n-1 2:1\n+1 1:0.9\n-1 2:0.8\n")
    assert hingewood.train(tmp_path / "rows").predict(tmp_path / "rows").tolist() == [1, -1, 1, -1]

    sizes = b"".join(size.to_bytes(4) for size in (4, 1, 2))
    (tmp_path / "images").write_bytes(b"\0\0\x08\x03" + sizes + bytes([0, 9, 9, 0, 0, 8, 8, 0]))
    (tmp_path / "labels").write_bytes(b"\0\0\x08\x01" + sizes[:4] + bytes([3, 5, 3, 5]))
    model = hingewood.train(tmp_path / "images", labels=tmp_path / "labels")
    assert model.predict([[0, 9], [9, 0]]).tolist() == [3, 5]
