"""What is timed: a data set, an estimator and its parameters."""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bench.arrays import save_array
from bench.datasets import (
    A9A,
    A9A_SPARSE,
    ADULT,
    COVTYPE,
    COVTYPE_BINARY,
    FASHION,
    GENERATED,
    HOUSING,
    IJCNN1,
    LETTER,
    NEWS20,
    SVMGUIDE1,
    WINE,
    Dataset,
)


@dataclass(frozen=True)
class Workload:
    name: str
    dataset: Dataset
    estimator: str  # Its module and class, which have the same names in every library.
    params: dict[str, Any]
    rows: int | None = None  # Trains on the first rows only.
    row_by_row: bool = False  # Times the prediction of one row in place of the whole test set.
    explains: bool = False  # Times the Shapley values of a row in its place.
    dtype: str = "float32"
    as_frame: bool = False
    probabilities: bool = False  # Times those in place of the labels.


@dataclass(frozen=True)
class Problem:
    """A workload whose arrays are on disk, where every contender reads the same bytes."""

    workload: Workload
    files: list[Path]
    arrays: Path
    shape: tuple[int, int]
    digest: str  # Of the arrays and parameters. A kept result serves only the same digest.


def prepare(workload: Workload, data: Path, folder: Path, row_limit: int | None) -> Problem:
    files = workload.dataset.locate(data)
    folder.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256(json.dumps([workload.estimator, workload.params]).encode())
    shapes = {}
    for name, whole in workload.dataset.read(files)._asdict().items():
        array = (whole[: workload.rows] if name.endswith("train") else whole)[:row_limit]
        for part in save_array(folder, name, array, workload.dtype):
            digest.update(part.data)
        shapes[name] = array.shape
    return Problem(workload, files, folder, shapes["X_train"], digest.hexdigest()[:12])


def _svc(name: str, dataset: Dataset, C: float, gamma: float, rows: int | None = None) -> Workload:
    params = {"C": C, "gamma": gamma, "tol": 1e-3, "cache_size": 2000}
    return Workload(name, dataset, "svm.SVC", params, rows)


SVC_COVTYPE = _svc("covtype", COVTYPE, C=10, gamma=4, rows=30_000)
SVC_IJCNN1 = _svc("ijcnn1", IJCNN1, C=32, gamma=2)
SVC_WORKLOADS = [
    _svc("letter", LETTER, C=10, gamma=1 / 16),
    _svc("a9a", A9A, C=1, gamma=0.05),
    SVC_IJCNN1,
    SVC_COVTYPE,
    _svc("fashion", FASHION, C=10, gamma=0.01, rows=10_000),
]
SVC_INPUT_WORKLOADS = [
    _svc("svmguide1", SVMGUIDE1, C=2, gamma=2),
    _svc("letter-3k", LETTER, C=10, gamma=1 / 16, rows=3000),
    _svc("a9a-sparse", A9A_SPARSE, C=1, gamma=0.05, rows=10_000),
    _svc("news20-sparse", NEWS20, C=10, gamma=0.5, rows=3000),
    replace(SVC_IJCNN1, name="ijcnn1-float64", dtype="float64"),
]
SVC_WHOLE_FASHION = _svc("fashion-whole", FASHION, C=10, gamma=0.01)
SVR_HOUSING = Workload(
    "housing", HOUSING, "svm.SVR", {"C": 10, "gamma": 0.5, "tol": 1e-3, "cache_size": 2000}
)


def _landmarks(
    name: str, dataset: Dataset, C: float, gamma: float, rows: int | None = None
) -> Workload:
    params = {"C": C, "gamma": gamma, "n_landmarks": 1000, "cache_size": 1200}
    return Workload(f"{name}-landmarks", dataset, "svm.SVC", params, rows)


LANDMARK_COVTYPE = _landmarks("covtype", COVTYPE, C=10, gamma=4)
LANDMARK_MILLION = _landmarks("1000k", GENERATED, C=1, gamma=0.02, rows=1_000_000)
LANDMARK_WORKLOADS = [
    LANDMARK_COVTYPE,
    _landmarks("ijcnn1", IJCNN1, C=32, gamma=2),
    SVC_IJCNN1,
    *(_landmarks(f"{rows}k", GENERATED, 1, 0.02, rows * 1000) for rows in [100, 300]),
    LANDMARK_MILLION,
    _svc("100k", GENERATED, C=1, gamma=0.02, rows=100_000),
]

LINEAR_WORKLOADS = [
    Workload(f"{name}-{suffix}", dataset, "svm.LinearSVC", {"C": C, "loss": loss}, rows)
    for name, dataset, C, rows in [
        ("adult", ADULT, 1, None),
        ("adult-C1000", ADULT, 1000, None),
        ("ijcnn1", IJCNN1, 1, None),
        ("covtype", COVTYPE_BINARY, 1, None),
        ("fashion", FASHION, 1, 10_000),
        ("news20", NEWS20, 1, None),
    ]
    for suffix, loss in [("hinge", "hinge"), ("squared", "squared_hinge")]
]


def _forest(
    name: str, dataset: Dataset, kind: str = "Classifier", row_by_row: bool = False
) -> Workload:
    params = {"n_estimators": 100, "random_state": 0}
    return Workload(name, dataset, f"ensemble.RandomForest{kind}", params, row_by_row=row_by_row)


FOREST_COVTYPE = _forest("covtype-forest", COVTYPE)
FOREST_HOUSING = _forest("housing-forest", HOUSING, "Regressor")
FOREST_WORKLOADS = [
    _forest("letter-forest", LETTER),
    _forest("adult-forest", ADULT),
    _forest("ijcnn1-forest", IJCNN1),
    FOREST_COVTYPE,
    _forest("fashion-forest", FASHION),
    FOREST_HOUSING,
]
FOREST_INPUT_WORKLOADS = [
    _forest("svmguide1-forest", SVMGUIDE1),
    replace(_forest("letter-3k-forest", LETTER), rows=3000),
    replace(_forest("letter-float64-forest", LETTER), dtype="float64"),
    replace(FOREST_HOUSING, name="housing-float64-forest", dtype="float64"),
]
ROW_WORKLOADS = [
    _forest("letter-row", LETTER, row_by_row=True),
    _forest("adult-row", ADULT, row_by_row=True),
]
SHAPLEY_ADULT = replace(_forest("adult-shapley", ADULT), explains=True)
TREE_COVTYPE = Workload(
    "covtype-tree",
    COVTYPE,
    "tree.DecisionTreeClassifier",
    {"criterion": "entropy", "ccp_alpha": 0.0, "random_state": 0},
)


def _extra(name: str, dataset: Dataset, estimator: str) -> Workload:
    return Workload(name, dataset, estimator, {"random_state": 0})


EXTRA_WORKLOADS = [
    _extra("letter-extra-tree", LETTER, "tree.ExtraTreeClassifier"),
    _extra("covtype-extra-tree", COVTYPE, "tree.ExtraTreeClassifier"),
    _extra("housing-extra-tree", HOUSING, "tree.ExtraTreeRegressor"),
    _extra("letter-extra-trees", LETTER, "ensemble.ExtraTreesClassifier"),
    _extra("covtype-extra-trees", COVTYPE, "ensemble.ExtraTreesClassifier"),
    _extra("housing-extra-trees", HOUSING, "ensemble.ExtraTreesRegressor"),
    _extra("covtype-isolation", COVTYPE, "ensemble.IsolationForest"),
    _extra("ijcnn1-isolation", IJCNN1, "ensemble.IsolationForest"),
]


def _grid(name: str, dataset: Dataset, C: range, gamma: range, rows: int | None = None) -> Workload:
    """The ranges are of powers of two."""
    grid = {"C": [2.0**power for power in C], "gamma": [2.0**power for power in gamma]}
    return Workload(name, dataset, "svm.SVC", grid | {"tol": 1e-3, "cache_size": 2000}, rows)


GRID_WORKLOADS = [
    _grid("grid-a9a", A9A, C=range(-2, 7, 2), gamma=range(-9, -2, 2), rows=5000),
    _grid("grid-svmguide1", SVMGUIDE1, C=range(-5, 16, 2), gamma=range(-15, 4, 2)),
]

_SEEDED: dict[str, Any] = {"random_state": 0}
_SMALL_TREE = _SEEDED | {"min_samples_leaf": 10}
INTERVAL_WORKLOADS = [
    *(
        Workload(f"{name}-{kind}-intervals", dataset, estimator, params)
        for name, dataset in [("housing", HOUSING), ("wine", WINE)]
        for kind, estimator, params in [
            ("svm", "svm.SVR", _SEEDED),
            ("linear", "svm.LinearSVR", _SEEDED),
            ("tree", "tree.DecisionTreeRegressor", _SMALL_TREE),
            ("forest", "ensemble.RandomForestRegressor", _SEEDED),
        ]
    ),
    Workload("letter-svm-sets", LETTER, "svm.SVC", {"probability": True}, rows=4000),
    Workload("letter-linear-sets", LETTER, "svm.LinearSVC", {"loss": "log"}),
    Workload("letter-tree-sets", LETTER, "tree.DecisionTreeClassifier", _SMALL_TREE),
    Workload("letter-forest-sets", LETTER, "ensemble.RandomForestClassifier", _SEEDED),
]
QUANTILE_WORKLOADS = [
    Workload(
        f"{name}-leaf{leaf}-quantiles",
        dataset,
        "ensemble.RandomForestRegressor",
        {"min_samples_leaf": leaf, "random_state": 0},
    )
    for name, dataset in [("housing", HOUSING), ("wine", WINE)]
    for leaf in [1, 10]
]
