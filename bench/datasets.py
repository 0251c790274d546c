"""The public data sets: where they come from and how they become arrays."""

import gzip
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import load_svmlight_files

Array = NDArray[Any]
DEBIAN_FASHION = Path("/usr/share/datasets/fashion-mnist")
LIBSVM_DATA = "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/"


class Split(NamedTuple):
    X_train: Any  # An array, or a SciPy sparse matrix.
    y_train: Array
    X_test: Any
    y_test: Array


@dataclass(frozen=True)
class Dataset:
    files: tuple[str, ...]
    source: str
    read: Callable[[list[Path]], Split]

    def locate(self, folder: Path) -> list[Path]:
        for place in [folder, folder / "fashion-mnist", DEBIAN_FASHION]:
            paths = [place / file for file in self.files]
            if all(path.exists() for path in paths):
                return paths
        raise SystemExit(f"{folder} lacks {', '.join(self.files)}.\nSource: {self.source}")


def split_rows(X: Array, y: Array) -> Split:
    """Shuffles the rows with a fixed seed and keeps a fifth for testing."""
    train, test = np.split(np.random.default_rng(0).permutation(len(y)), [len(y) * 4 // 5])
    return Split(X[train], y[train], X[test], y[test])


def split_table(path: Path, target: str) -> Split:
    table = pd.read_csv(path)
    y = np.unique(table.pop(target).to_numpy(), return_inverse=True)[1]
    return split_rows(pd.get_dummies(table).to_numpy(dtype=np.float64), y)


def standardise(split: Split) -> Split:
    X_train, y_train, X_test, y_test = split
    mean, deviation = X_train.mean(axis=0), X_train.std(axis=0)
    deviation[deviation == 0] = 1
    return Split((X_train - mean) / deviation, y_train, (X_test - mean) / deviation, y_test)


def _read_adult(paths: list[Path]) -> Split:
    split = split_table(paths[0], "income")
    is_numeric = ~np.isin(split.X_train, [0, 1]).all(axis=0)
    scaled = standardise(split)
    return split._replace(
        X_train=np.where(is_numeric, scaled.X_train, split.X_train),
        X_test=np.where(is_numeric, scaled.X_test, split.X_test),
    )


def _read_housing(paths: list[Path]) -> Split:
    table = pd.read_csv(paths[0]).drop(columns="ocean_proximity").dropna()
    y = table.pop("median_house_value").to_numpy() / 1e5
    return standardise(split_rows(table.to_numpy(dtype=np.float64), y))


def _read_wine(paths: list[Path]) -> Split:
    table = pd.read_csv(paths[0], sep=None, engine="python")
    y = table.pop("quality").to_numpy(dtype=np.float64)
    return standardise(split_rows(table.to_numpy(dtype=np.float64), y))


def _read_covtype_as_binary(paths: list[Path]) -> Split:
    X_train, y_train, X_test, y_test = split_table(paths[0], "Cover_Type")
    return Split(X_train, (y_train == 1).astype(int), X_test, (y_test == 1).astype(int))


def _read_libsvm(paths: list[Path]) -> Split:
    X_train, y_train, X_test, y_test = load_svmlight_files([str(path) for path in paths])
    return Split(X_train, y_train.astype(int), X_test, y_test.astype(int))


def _read_libsvm_as_dense(paths: list[Path]) -> Split:
    X_train, y_train, X_test, y_test = _read_libsvm(paths)
    return Split(X_train.toarray(), y_train, X_test.toarray(), y_test)


def _read_libsvm_in_range(paths: list[Path]) -> Split:
    X_train, y_train, X_test, y_test = _read_libsvm_as_dense(paths)
    low, width = X_train.min(axis=0), np.ptp(X_train, axis=0)
    return Split(2 * (X_train - low) / width - 1, y_train, 2 * (X_test - low) / width - 1, y_test)


def _read_fashion(paths: list[Path]) -> Split:
    def after_header(index: int, header_size: int) -> Array:
        return np.frombuffer(gzip.decompress(paths[index].read_bytes()), np.uint8)[header_size:]

    def images(index: int) -> Array:
        return after_header(index, 16).reshape(-1, 28 * 28) / np.float32(255)

    return Split(images(0), after_header(1, 8), images(2), after_header(3, 8))


def _generate(_paths: list[Path]) -> Split:
    """A million rows and a test set, from overlapping clusters that belong to two classes."""
    random = np.random.default_rng(0)
    rows, columns, clusters = 1_000_000, 50, 100
    centres = random.normal(scale=0.6, size=(clusters, columns)).astype(np.float32)
    cluster = random.integers(clusters, size=rows + 50_000)
    X = centres[cluster] + random.standard_normal((len(cluster), columns), dtype=np.float32)
    return Split(X[:rows], cluster[:rows] % 2, X[rows:], cluster[rows:] % 2)


GENERATED = Dataset(
    (), "Generated: 100 overlapping normal clusters in 50 columns, half of each class.", _generate
)
LETTER = Dataset(
    ("letter.csv.gz",),
    "Letter Recognition, by D. Slate and P. Frey (1991), from the UCI Machine Learning Repository;"
    " `LetterRecognition` of the R package mlbench written as CSV, with the target `lettr`.",
    lambda paths: standardise(split_table(paths[0], "lettr")),
)
A9A = Dataset(
    ("a9a-train.svm.gz", "a9a-test.svm.gz"),
    "Adult, by B. Becker and R. Kohavi (1996), binarised by J. Platt (1998);"
    f" `a9a` and `a9a.t` at {LIBSVM_DATA}",
    _read_libsvm_as_dense,
)
A9A_SPARSE = Dataset(A9A.files, f"{A9A.source}, kept sparse.", _read_libsvm)
IJCNN1 = Dataset(
    ("ijcnn1-train.svm.gz", "ijcnn1-test.svm.gz"),
    "The IJCNN 2001 challenge, by D. Prokhorov, with features by C.-C. Chang and C.-J. Lin;"
    f" `ijcnn1` and `ijcnn1.t` at {LIBSVM_DATA}",
    _read_libsvm_as_dense,
)
SVMGUIDE1 = Dataset(
    ("svmguide1.gz", "svmguide1.t.gz"),
    "Astroparticle data, by J. Conrad, from the guide of C.-W. Hsu, C.-C. Chang and C.-J. Lin;"
    f" `svmguide1` and `svmguide1.t` at {LIBSVM_DATA}, scaled to [-1, 1].",
    _read_libsvm_in_range,
)
COVTYPE = Dataset(
    ("covtype-sample.csv.gz",),
    "Covertype, by J. Blackard, D. Dean and C. Anderson, from the UCI Machine Learning Repository;"
    " the 92,962 scaled rows in `data/test.csv.gz` of https://github.com/ramp-kits/covertype",
    lambda paths: split_table(paths[0], "Cover_Type"),
)
COVTYPE_BINARY = Dataset(
    COVTYPE.files, f"{COVTYPE.source}; class 2 against the rest.", _read_covtype_as_binary
)
FASHION = Dataset(
    tuple(
        f"{part}-{content}-ubyte.gz"
        for part in ["train", "t10k"]
        for content in ["images-idx3", "labels-idx1"]
    ),
    "Fashion-MNIST, by H. Xiao, K. Rasul and R. Vollgraf (2017);"
    " `sudo apt-get install dataset-fashion-mnist` puts it where the benchmark finds it.",
    _read_fashion,
)
ADULT = Dataset(
    ("adult-train.csv.gz",),
    "Adult, by B. Becker and R. Kohavi (1996), from the UCI Machine Learning Repository;"
    " `adult.data` with a header and the target `income`, text one-hot, numbers standardised.",
    _read_adult,
)
NEWS20 = Dataset(
    ("news20-train.svm.gz", "news20-test.svm.gz"),
    "20 Newsgroups, by K. Lang (1995), in J. Rennie's split by date; whole messages through"
    " `TfidfVectorizer(min_df=2, stop_words='english', sublinear_tf=True)`, as LIBSVM text.",
    _read_libsvm,
)
HOUSING = Dataset(
    ("housing.csv.gz",),
    "California housing, by R. K. Pace and R. Barry (1997), in A. Géron's version at"
    " https://github.com/ageron/data; complete rows, numeric columns standardised, target / 1e5.",
    _read_housing,
)
WINE = Dataset(
    ("winequality-white.csv.gz",),
    "Wine Quality (white), by P. Cortez, A. Cerdeira, F. Almeida, T. Matos and J. Reis (2009), from"
    " the UCI Machine Learning Repository; standardised, with the target `quality`.",
    _read_wine,
)
