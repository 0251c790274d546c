"""What every estimator shares. A subclass adds a signature and its fitted attributes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from os import PathLike
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.utils.validation import assert_all_finite, check_is_fitted, validate_data

from hingewood import _core
from hingewood._estimator.export import Exporter
from hingewood._estimator.state import Picklable
from hingewood._inputs import frames
from hingewood._inputs.arrays import as_matrix, as_weights, few_as_floats
from hingewood._inputs.files import DataFile, with_settings
from hingewood._inputs.job import Progress, issue_warnings, new_job, reporting
from hingewood._inputs.labels import class_weight_by_text, library_target
from hingewood._inputs.params import library_params, require_switch, seed_of
from hingewood._report import Reporter

Value = TypeVar("Value")
# One of the library's training functions, with the target bound.
# Trains on rows that it holds, with the given parameters and warm start.
Training = Callable[[_core.Params, _core.Model | None, _core.Job], _core.Model]

# Keys in a pickle, which never change. Each holds the attribute of that name with "_" before it.
_PICKLED = (
    "by_name",
    "column_labels",
    "kernel_and_rows",
    "sparse_coef",
    "oob_predictions",
    "oob_importances",
    "row_rates",
)
# `_set_model` remakes these.
_NOT_PICKLED = ("_model", "_attributes", "_training", "_fitted_break_ties")


class fitted(Generic[Value]):
    """A fitted attribute that is made on first use. Read-only, as the model behind it is."""

    def __init__(self, make: Callable[[Any], Value]) -> None:
        self._make = make
        self.__doc__ = make.__doc__

    @overload
    def __get__(self, estimator: None, owner: type) -> Self: ...
    @overload
    def __get__(self, estimator: "Estimator", owner: type) -> Value: ...
    def __get__(self, estimator: "Estimator | None", owner: type) -> Self | Value:
        if estimator is None:
            return self
        estimator._require_fit()
        name = self._make.__name__
        if name not in estimator._attributes:
            value = estimator._attributes[name] = self._make(estimator)
            array = cast(Any, value).data if sparse.issparse(value) else value
            if isinstance(array, np.ndarray):
                array.flags.writeable = False
        return cast(Value, estimator._attributes[name])

    def __set__(self, estimator: "Estimator", value: Value) -> None:
        raise AttributeError(f"{self._make.__name__} is read-only; fit again to change it")


class Features(NamedTuple):
    table: _core.Table
    names: list[str]
    # What later rows are compared with, if the table was computed from the caller's rows.
    source: Any = None
    # Columns of numbers to take as categories.
    categorical: tuple[str, ...] = ()
    # Those of a frame's columns, if they are not names.
    labels: Sequence[Any] = ()


class Estimator(Exporter, Reporter, Picklable):
    _model_name: ClassVar[str]
    _task: ClassVar[str]
    # Whether a seed draws rows by their position, so that their order changes the model.
    _depends_on_row_order = False

    _column_labels: Sequence[Any] = ()
    n_jobs: int | None
    verbose: int
    warm_start: bool

    @property
    def tuning_(self) -> dict[str, Any]:
        """The search that chose the parameters, if `train` tuned them."""
        self._require_fit()
        record = _core.tuning_record(self._model)
        if record is None:
            raise AttributeError("tuning_ exists only for a model from train(..., tune=True)")
        return record

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self._allows_nan()
        return tags

    def _allows_nan(self) -> bool:
        return True

    def _pop_fit(self, state: dict[str, Any]) -> dict[str, Any]:
        for name in _NOT_PICKLED:
            state.pop(name, None)
        fit = {key: state.pop(f"_{key}") for key in _PICKLED if f"_{key}" in state}
        return {"model": self._model.to_bytes()} | fit

    def _restore_fit(self, fit: dict[str, Any]) -> None:
        self._set_model(_core.Model.from_bytes(fit["model"]), [], fit["by_name"])
        del self.n_features_in_  # With a callable kernel there may be none.
        self.__dict__.update({f"_{key}": fit[key] for key in _PICKLED if key in fit})

    def __copy__(self) -> Self:
        """Shares the immutable model, which the way through a pickle's state would read anew."""
        copied = object.__new__(type(self))
        copied.__dict__ = dict(vars(self))
        if self.__sklearn_is_fitted__():
            copied._attributes = {}
        return copied

    @property
    def _trained_model(self) -> _core.Model:
        """The model, for an attribute that tells of its training."""
        if self._model.training_rows == 0:
            raise AttributeError("the model is from a LIBSVM file, which has no record of training")
        return self._model

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)

    def _convert_params(self, values: dict[str, Any]) -> None:
        """Checks the parameters that the library lacks, and puts `values` in the library's form."""
        require_switch("warm_start", self.warm_start)

    def _seed(self) -> int:
        return seed_of(vars(self)["random_state"])

    def _library_params(self, classes: Any = None) -> _core.Params:
        """With a classifier's `classes`, `class_weight` is keyed as the library spells them."""
        # By the library's names, so that a user's subclass may add parameters of its own.
        names = _core.Params(self._model_name).values()
        values = {name: getattr(self, name) for name in names if hasattr(self, name)}
        self._convert_params(values)
        if "random_state" in values:
            values["random_state"] = self._seed()
        if classes is not None:
            values["class_weight"] = class_weight_by_text(values["class_weight"], classes)
        return library_params(self._model_name, values)

    def _can_share_fits(self) -> bool:
        """Whether the library's cross-validation gives what `fit` and `predict` would."""
        return not self.verbose

    def _progress(self) -> AbstractContextManager[Progress | None]:
        return reporting(self.verbose, f"Fitting {type(self).__name__}")

    @contextmanager
    def _training_job(self) -> Iterator[_core.Job]:
        with self._progress() as progress:
            yield new_job(self.n_jobs, progress, trains=True)

    def _warm_start_model(self) -> _core.Model | None:
        return vars(self).get("_model") if self.warm_start else None

    def _fit(self, X: Any, y: Any, sample_weight: ArrayLike | None) -> Any:
        """Returns a classifier's classes."""
        features = self._training_features(frames.collected(X))
        if self._task != "outliers":
            self._require_target(y)
        (name, first), *others = self._target_columns(y).items()
        classes, target, values = library_target(self._task, first)
        params = self._library_params(classes)
        table = features.table
        weights = self._row_weights(as_weights(sample_weight, table.rows), y)
        examples = _core.Examples(table, self._task, target, values, weights, features.categorical)
        examples.target, classes = name, [classes]
        for name, column in others:
            own, target, values = library_target(self._task, column)
            examples.add_target(name, target, values)
            classes.append(own)
        start = self._warm_start_model()
        with self._training_job() as job:
            model = _core.train(examples, params, start, job)
        issue_warnings(job)  # A filter may make one an error.
        by_name = bool(features.names) and features.names == list(self._kept_columns())
        self._set_model(model, features.names, by_name)
        self._column_labels = features.labels
        self._after_fit(features, examples)
        return classes if others else classes[0]

    def _target_columns(self, y: Any) -> dict[str, Any]:
        """As `target_columns`, for a model that takes several."""
        return {"": y}

    def _row_weights(self, weights: NDArray[np.float64], y: Any) -> NDArray[np.float64]:
        return weights

    def _after_fit(self, features: Features, examples: _core.Examples) -> None:
        """Keeps what this kind of model needs of the training data."""

    def _keep_training(self, training: Training) -> None:
        """Called after `_set_model` with what made the model."""

    def _set_library_params(self, values: dict[str, Any]) -> None:
        """Sets the parameters that stand for the library's `values`."""
        # These are the library's words for what the estimator's own default does.
        implied = {"nu": None, "loss": "auto", "random_state": 0, "probability": False}
        for name in self.get_params().keys() & values.keys():
            if name not in implied or values[name] != implied[name]:
                setattr(self, name, values[name])

    def _require_target(self, y: object) -> None:
        if y is None:
            name = type(self).__name__
            raise _core.Error(f"{name} requires y to be passed, but the target y is None")

    def _set_model(self, model: _core.Model, names: list[str], by_name: bool) -> None:
        """Becomes fitted. Nothing changes before this, so a failed fit keeps the earlier model.

        With `by_name`, columns are found as the command finds them. Otherwise they must be those
        of training, in order, as scikit-learn requires, unless a frame has further ones.
        """
        for name in (
            "feature_names_in_",
            "dask_mode_",
            "differences_",
            *(f"_{key}" for key in _PICKLED),
        ):
            self.__dict__.pop(name, None)
        self._model = model
        self._by_name = by_name
        self._attributes: dict[str, Any] = {}
        self.n_features_in_ = model.width
        if names:
            self.feature_names_in_ = np.array(names, dtype=object)

    def _kept_columns(self) -> dict[str, list[str] | None]:
        """A model from `train` or `load` keeps its columns in a warm start, as in the command."""
        return self._model.features() if self.warm_start and vars(self).get("_by_name") else {}

    def _training_features(self, X: Any) -> Features:
        frame = frames.as_frame(X)
        columns = self._kept_columns()
        if frame is not None and columns and columns.keys() <= set(frame.columns):
            kept = tuple(name for name, categories in columns.items() if categories)
            return Features(frames.named_table(frame, columns), list(columns), categorical=kept)
        names = frames.feature_names(frame)
        if frame is None:
            return Features(_core.Table(as_matrix(X), names), names)
        table = frames.positional_table(frame, names)
        return Features(table, names, labels=frames.other_labels(frame))

    def _apply(self, X: Any, call: Callable[..., Value], *arguments: Any) -> Value:
        """Returns `call(model, table, *arguments, job)` for `X`, and issues the job's warnings."""
        self._require_fit()
        job = new_job(self.n_jobs)
        result = call(self._model, self._prediction_table(X), *arguments, job)
        issue_warnings(job)
        return result

    def _predict(
        self, X: Any, reading: Mapping[str, Any], probabilities: bool = False
    ) -> NDArray[Any]:
        """The probabilities, or else each row's value or the index of its class."""
        X, state = with_settings(X, reading), self.__dict__
        if "_model" not in state:
            self._require_fit()
        model = self._model
        if (self._by_name or "feature_names_in_" not in state) and self._model_takes_rows():
            rows = few_as_floats(X)
            few = None if rows is None else _core.predict_few(model, rows, probabilities)
            if few is not None:
                return few
        if probabilities:
            return self._apply(X, _core.Model.probabilities)
        if model.task == "regress":
            return self._apply(X, _core.Model.predict_values)
        return self._apply(X, _core.Model.predict_classes)

    def _model_takes_rows(self) -> bool:
        """Whether an array of numbers goes to the library's model as it is."""
        return True

    def _file_table(self, file: DataFile) -> _core.Table:
        model = self._model
        found = file.read(model.read_options(file.labelled), self.n_jobs)
        if isinstance(found, _core.Table):
            return found
        wanted = model.features()
        if wanted.keys().isdisjoint(map(str, found.columns)):
            return frames.positional_table(found, frames.feature_names(found))
        if file.labelled:
            wanted[model.weight_column] = None
            wanted[model.target] = None if model.task == "regress" else []
        return frames.named_table(found, wanted)

    def _prediction_table(self, X: Any) -> _core.Table:
        if isinstance(X, str | PathLike):
            X = DataFile(X, {})
        if isinstance(X, DataFile):
            return self._file_table(X)
        frame = frames.as_frame(X)
        if (cells := frames.mixed_array(X)) is not None and (features := self._model.features()):
            as_text = {name for name, categories in features.items() if categories}
            return frames.array_table(cells, list(features), as_text)
        if frame is None:
            table = _core.Table(as_matrix(X), [])
            plain = table.width == self.n_features_in_ and "feature_names_in_" not in vars(self)
            if not (plain or self._by_name):
                if not self._allows_nan() and table.width != self.n_features_in_:
                    assert_all_finite(X, input_name="X")  # scikit-learn names this fault first.
                validate_data(self, X, reset=False, skip_check_array=True)
            return table
        features = self._model.features()
        if not self._by_name:
            frame = frames.in_training_order(frame, self._column_labels)
            # scikit-learn's checks want an error for the columns of training in another order.
            if "feature_names_in_" in vars(self) and features.keys() < set(frame.columns):
                return frames.named_table(frame, features)
            if "feature_names_in_" not in vars(self) or frame.columns != list(features):
                validate_data(self, frame.to_native(), reset=False, skip_check_array=True)
            return frames.positional_table(frame, list(features))
        if features and not features.keys().isdisjoint(map(str, frame.columns)):
            return frames.named_table(frame, features)
        frames.refuse_shuffled(frame)
        return frames.positional_table(frame, frames.feature_names(frame))
