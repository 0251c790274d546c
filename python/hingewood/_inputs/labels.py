"""Translates between NumPy's class labels and the text that a model stores."""

from collections.abc import Container, Mapping
from itertools import islice
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from hingewood import _core
from hingewood._core import LabelKind
from hingewood._inputs.arrays import refuse_dask

ClassWeight = Mapping[Any, float] | str | None

_KINDS = {
    "b": LabelKind.boolean,
    "i": LabelKind.integer,
    "u": LabelKind.integer,
    "f": LabelKind.real,
}


def target_column(y: ArrayLike) -> NDArray[Any]:
    if type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "biuf":
        return y
    refuse_dask(y)
    shape = y.shape if hasattr(y, "shape") else np.asarray(y).shape
    if len(shape) == 2 and shape[1] > 1:
        raise _core.Error(
            f"multi-output targets are not supported here: y should be a 1d array, but has shape "
            f"{shape}; use a tree or a forest, or fit one model for each column"
        )
    column: NDArray[Any] = column_or_1d(y, warn=True)
    return column


def target_columns(y: Any) -> dict[str, Any]:
    """Each of several targets under its name, and else `y` itself under none."""
    if sparse.issparse(y):
        raise _core.Error("sparse multilabel-indicator for y is not supported; call y.toarray()")
    refuse_dask(y)
    frame = nw.from_native(y, pass_through=True) if not isinstance(y, np.ndarray) else None
    if isinstance(frame, nw.DataFrame) and len(frame.columns) > 1:
        return {str(series.name): series.to_numpy() for series in frame.iter_columns()}
    array = y if hasattr(y, "shape") else np.asarray(y)
    if len(array.shape) != 2 or array.shape[1] < 2:
        return {"": y}
    return {f"y[{index}]": column for index, column in enumerate(np.asarray(array).T)}


def target_values(y: ArrayLike) -> NDArray[np.float64]:
    """A regressor's target, as the library reads it."""
    return np.require(target_column(y), np.float64, ["C", "A"])


def class_codes(y: ArrayLike, classes: NDArray[Any]) -> NDArray[np.int32]:
    """Each label's position in `classes`, or -1."""
    positions = {label: position for position, label in enumerate(classes.tolist())}
    return np.array([positions.get(label, -1) for label in target_column(y).tolist()], np.int32)


def find_classes(y: ArrayLike) -> tuple[NDArray[Any], _core.Classes]:
    """The sorted distinct labels, and the same with each row's class for the library."""
    labels = target_column(y)
    if labels.dtype == object:
        classes, codes = _number_objects(labels)
    else:
        classes, codes = _number_values(labels)
    kind_code = classes.dtype.kind
    if kind_code not in "biuU" and not (kind_code == "f" and (classes % 1 == 0).all()):
        # Thrice, or it would warn that there are about as many classes as rows.
        check_classification_targets(np.tile(classes, 3))
    kind = _KINDS.get(kind_code, LabelKind.text)
    return classes, _core.Classes(list(map(str, classes.tolist())), kind, codes.astype(np.int32))


def library_target(task: str, y: ArrayLike) -> tuple[Any, _core.Classes | None, NDArray[Any]]:
    """What `find_classes` gives or else None for both, and a regressor's values or else none."""
    if task == "classify":
        return *find_classes(y), np.empty(0)
    return None, None, target_values(y) if task == "regress" else np.empty(0)


def _number_values(labels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Avoids sorting where it can, which would be a good part of a linear fit."""
    if labels.dtype.kind in "biuf" and labels.size > 0:
        ends = np.array([labels.min(), labels.max()])
        if not np.isfinite(ends).all():
            assert_all_finite(ends, input_name="y")
        is_second = labels == ends[1]
        if ends[0] != ends[1] and (is_second | (labels == ends[0])).all():
            return ends, is_second
    classes = np.unique(labels)
    return classes, np.searchsorted(classes, labels)


def _number_objects(labels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Hashes, because `np.unique` would sort every row through Python's comparisons."""
    try:
        classes = sorted(set(labels))
    except TypeError:
        row = next((row for row, label in enumerate(labels) if not isinstance(label, str)), 0)
        raise _core.Error(
            f"y holds {labels[row]!r} at row {row}; give every row a label, all of one type"
        ) from None
    positions = {label: position for position, label in enumerate(classes)}
    codes = np.fromiter(map(positions.__getitem__, labels), np.int32, len(labels))
    return np.array(classes, dtype=object), codes


def number_outcomes(name: str, values: Any) -> tuple[NDArray[np.int32], list[Any]]:
    """Each value's place among the distinct ones, or -1 if it is missing, and those."""
    series = nw.from_native(values, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        cells = zip(series.to_list(), series.is_null().to_list(), strict=True)
        values = [None if missing else cell for cell, missing in cells]
    # As objects, since NumPy would turn a NaN among texts into the text "nan".
    array = np.asarray(values, dtype=object)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise _core.Error(f"{name} has shape {array.shape}; give one value for each row")
    known: dict[Any, int] = {}
    codes = [
        -1 if cell is None or cell != cell else known.setdefault(cell, len(known))
        for cell in array.tolist()
    ]
    return np.array(codes, np.int32), list(known)


def typed_labels(labels: list[str], kind: LabelKind) -> NDArray[Any]:
    """A model's labels as values of the type that they spell."""
    match kind:
        case LabelKind.integer:
            numbers = [int(label) for label in labels]
            # NumPy would round a mix of small and huge integers to floats.
            wide = np.uint64 if min(numbers) >= 0 and max(numbers) < 2**64 else object
            fits = min(numbers) >= -(2**63) and max(numbers) < 2**63
            return np.array(numbers, dtype=np.int64 if fits else wide)
        case LabelKind.real:
            return np.array([float(label) for label in labels])
        case LabelKind.boolean:
            return np.array([label.lower() == "true" for label in labels])
        case LabelKind.text:
            return np.array(labels, dtype=object)


def classes_of(model: _core.Model, as_text: Container[str] = ()) -> Any:
    """Its typed labels, or a list of them for each of several targets."""
    labels = iter(model.labels())
    targets = model.targets() or [(model.target, model.label_kind, len(model.labels()))]
    each = [
        typed_labels(list(islice(labels, count)), LabelKind.text if name in as_text else kind)
        for name, kind, count in targets
    ]
    return each if model.targets() else each[0]


def class_weight_by_text(class_weight: Any, classes: NDArray[Any]) -> Any:
    """Keys a mapping by the classes' own spelling, since 1, 1.0 and True are one key to Python."""
    if not isinstance(class_weight, Mapping):
        return class_weight
    labels = classes.tolist()
    if all(label in class_weight for label in labels):
        # As in scikit-learn, spare keys are then no mistake: a fold may lack a rare class.
        return {str(label): class_weight[label] for label in labels}
    spellings = {label: str(label) for label in labels}
    return {spellings.get(label, label): weight for label, weight in class_weight.items()}


def typed_params(model: _core.Model, params: _core.Params | None = None) -> dict[str, Any]:
    """A model's parameters, or others for its classes, with `class_weight_by_text` undone."""
    values: dict[str, Any] = (params or model.params()).values()
    if isinstance(weights := values["class_weight"], Mapping):
        labels = model.labels()
        typed = dict(zip(labels, typed_labels(labels, model.label_kind).tolist(), strict=True))
        values["class_weight"] = {typed.get(label, label): each for label, each in weights.items()}
    return values


def truth_column(model: _core.Model, y: ArrayLike) -> _core.Column:
    """The labels or values that a model is scored by."""
    if model.task != "regress":
        codes, labels = number_outcomes("y", y)
        return _core.Column.categorical("y", codes, list(map(str, labels)))
    return _core.Column.numeric("y", target_values(y), _core.Meaning.number)
