"""From the arguments of `train`, `cv`, `compare` and `inspect` to what the library takes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike
from typing import Any

import narwhals as nw

from hingewood import _core
from hingewood._estimator.base import Estimator
from hingewood._inputs import frames
from hingewood._inputs.columns import plain
from hingewood._inputs.files import READ_SETTINGS, DataFile, limit_sizes, with_settings
from hingewood._inputs.labels import classes_of
from hingewood._inputs.params import library_params, number
from hingewood._load import estimator_for

_DEFAULT_FOLDS = 5


@dataclass
class Setup:
    """The columns' roles, and how the data is read."""

    target: str
    options: _core.TrainOptions
    reading: dict[str, Any]
    labels: str | PathLike[str] | None
    limits: Mapping[str, int]
    text_targets: frozenset[str] = frozenset()  # Those that a frame holds as text.

    @classmethod
    def taken_from(cls, target: Any, arguments: dict[str, Any]) -> "Setup":
        """Takes what it needs out of `arguments`."""
        listed = target if isinstance(target, list | tuple) and target else [target]
        if not all(isinstance(each, str) for each in listed[1:]):
            listed = [target]  # These are labels, which `column` refuses.
        options = _core.TrainOptions()
        first, *options.more_targets = (column("target", each) for each in listed)
        options.task = arguments.pop("task", "auto")
        for role in ("weight", "group", "time"):
            setattr(options, role, column(role, arguments.pop(role, None)))
        for role in ("drop", "categorical", "use", "text"):
            setattr(options, role, columns(arguments.pop(role, ())))
        if (transform := arguments.pop("target_transform", None)) is not None:
            options.set_target_transform(str(transform))
        options.positive = label(arguments.pop("positive", None))
        shares = {
            name: arguments.pop(name, None) for name in ("min_recall", "min_precision", "threshold")
        }
        options.rule = _core.RuleOptions(
            costs_by_text(arguments.pop("costs", None)),
            *(None if value is None else number(name, value) for name, value in shares.items()),
        )
        reading = {name: arguments.pop(name) for name in READ_SETTINGS if name in arguments}
        labels, limits = arguments.pop("labels", None), limit_sizes(arguments.pop("limits", None))
        return cls(first, options, reading, labels, limits)

    def read(self, data: Any, n_jobs: int | None, like: _core.Model | None = None) -> _core.Table:
        with_settings(data, self.reading)  # Refuses them unless the data is a file.
        rows: _core.Table | frames.Frame | None
        if isinstance(data, str | PathLike):
            read_options = _core.read_options(self.target, self.options)
            if self.labels is not None:
                read_options.labels = self.labels
            rows = DataFile(data, self.reading | {"limits": self.limits}).read(read_options, n_jobs)
        elif (rows := frames.as_frame(data)) is None:
            raise _core.Error(
                f"the data must be a data frame or a path, not {type(data).__name__}; "
                "for arrays call an estimator, as in SVC().fit(X, y)"
            )
        elif self.labels is not None:
            raise _core.ParameterError("labels is for IDX files; name a frame's target column")
        return rows if isinstance(rows, _core.Table) else self._table_of(rows, like)

    def _table_of(self, frame: frames.Frame, like: _core.Model | None) -> _core.Table:
        options, targets = self.options, [self.target, *self.options.more_targets]
        self.text_targets = frozenset(
            name
            for name in frame.columns
            if name in targets and plain(frame[name]).dtype == nw.String
        )
        unused = set(options.drop)
        if like is not None and (known := {name.casefold() for name in like.features()}):
            unused |= {
                name for name in map(str, frame.columns) if name.strip().casefold() not in known
            }
        unused -= {options.weight, options.time, *options.use, *options.text}
        return frames.training_table(
            frame, [*targets, *options.categorical, *options.text, options.group], list(unused)
        )

    def adopt(self, estimator: Estimator, model: _core.Model) -> None:
        """Makes it the fitted estimator of a model that learnt from this data."""
        estimator._set_model(model, list(model.features()), by_name=True)
        if model.task == "classify" and self.text_targets:
            # Text such as "1" stays text, or predictions would not equal the frame's own labels.
            estimator.__dict__["classes_"] = classes_of(model, self.text_targets)


def configured(
    model: str, task: str, defaults: dict[str, Any], params: Mapping[str, Any]
) -> tuple[Estimator, _core.Params]:
    """The estimator for the library's `defaults` and the user's `params`, and what it will fit."""
    # Other defaults follow these.
    leading = {
        name: params[name] for name in ("nu", "kernel", "bootstrap", "search") if name in params
    }
    estimator = estimator_for(model, task, defaults | leading)
    if "holdout" in params:
        raise _core.ParameterError("holdout is for compare; split the rows, and call evaluate")
    if unknown := sorted(params.keys() - estimator.get_params().keys()):
        kind, known = type(estimator).__name__, ", ".join(estimator.get_params())
        raise _core.ParameterError(f"{unknown[0]} is not a parameter of {kind}; it has {known}")
    for name in ("kernel", "oob_score"):
        if callable(params.get(name)):
            raise _core.ParameterError(f"a callable {name} needs an estimator; call fit(X, y)")
    if "categorical_features" in params:
        raise _core.ParameterError("categorical_features is for fit; use categorical")
    chosen = estimator.set_params(**params)._library_params()
    if task == "outliers" and "nu" in defaults.keys() - params.keys():
        chosen.set("nu", defaults["nu"])
    return estimator, chosen


def costs_by_text(costs: object) -> dict[str, float]:
    if costs is not None and not (isinstance(costs, Mapping) and costs):
        raise _core.ParameterError(f"costs is {costs!r}; give a cost by class, as in {{'yes': 5}}")
    return {str(name): number("a cost", cost) for name, cost in (costs or {}).items()}


def label(value: object) -> str:
    return "" if value is None else str(value)


def search_options(
    params: _core.Params,
    fixed: Iterable[str],
    grid: Mapping[str, Iterable[Any]] | None,
    metric: str | None,
    folds: int | None,
    time_limit: float | None,
) -> _core.TuneOptions:
    folds = _DEFAULT_FOLDS if folds is None else folds
    time_limit = math.inf if time_limit is None else time_limit
    if not isinstance(folds, Integral) or not 2 <= folds < 2**63:
        raise _core.ParameterError(f"folds is {folds!r}; it must be a whole number from 2")
    if not isinstance(time_limit, Real):
        raise _core.ParameterError(f"time_limit is {time_limit!r}; it must be a number of seconds")
    if grid is not None and not (isinstance(grid, Mapping) and grid):
        raise _core.ParameterError(f"grid is {grid!r}; give values by name, as in {{'C': [1, 10]}}")
    seed: Any = params.values()["random_state"]
    options = _core.TuneOptions(
        list(fixed), "" if metric is None else str(metric), int(folds), seed, float(time_limit)
    )
    for name, values in (grid or {}).items():
        options.add_axis(str(name), _library_values(params.model, str(name), values))
    return options


def _library_values(model: str, name: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise _core.ParameterError(f"the grid has {values!r} for {name}; give a list of values")
    return [library_params(model, {name: value}).values()[name] for value in values]


def column(role: str, name: object) -> str:
    if not isinstance(name, str | int | None):
        raise _core.ParameterError(
            f"{role} takes a column's name, not {type(name).__name__}; for arrays call fit(X, y)"
        )
    return "" if name is None else str(name)


def columns(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]
