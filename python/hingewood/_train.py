"""Training as the command does it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from os import PathLike
from typing import Any

import narwhals as nw

from hingewood import _core, _limits
from hingewood._inputs import frames
from hingewood._inputs.columns import plain
from hingewood._inputs.files import READ_SETTINGS, DataFile, limit_sizes, with_settings
from hingewood._inputs.job import issue_warnings
from hingewood._inputs.labels import classes_of
from hingewood._inputs.params import library_params, number, require_switch
from hingewood._load import estimator_for, estimator_of

_DEFAULT_FOLDS = 5


def train(
    data: Any,
    target: str | Sequence[str] | None = None,
    model: str = "svm",
    *,
    task: str = "auto",
    weight: str | None = None,
    positive: object = None,
    drop: str | Sequence[str] = (),
    categorical: str | Sequence[str] = (),
    use: str | Sequence[str] = (),
    labels: str | PathLike[str] | None = None,
    limits: Mapping[str, int] | None = None,
    tune: bool = False,
    grid: Mapping[str, Iterable[Any]] | None = None,
    metric: str | None = None,
    folds: int | None = None,
    group: str | None = None,
    time: str | None = None,
    costs: Mapping[Any, float] | None = None,
    min_recall: float | None = None,
    min_precision: float | None = None,
    threshold: float | None = None,
    **params: Any,
) -> Any:
    """Learns the column `target` from the others, as `hingewood train` does.

    A tree or a forest also takes a list of several.

    `data` is a data frame, a DuckDB result, or the path of a CSV, Parquet, Feather, Excel, LIBSVM
    or IDX file. The last two need no `target`, and IDX images need the file of their `labels`.
    `weight`, `drop` and `categorical` name columns.
    Identifiers and free text are left out with a warning, unless `use` names them. A path also
    takes the reader's settings, such as `separator=";"`, and `limits` changes limits by name.
    Of two classes, `positive` is the one that precision, recall and F1 speak of.

    The model, the task and `nu` choose the estimator. `params` are its own, but with the
    command's defaults: an SVM scales and imputes, a tree is pruned, a forest is scored out of bag.

    `tune` searches for the parameters that were not given, and a `grid` tries just its values.
    Each point is scored by `metric` on `folds` folds, which keep the rows of a `group` together.
    `time_limit` then bounds the whole search, and the result's `tuning_` records it.
    With `time`, a column of dates or numbers, folds only score rows later than they learnt from.

    `costs` gives the cost of getting one row of each class wrong, and the model then predicts the
    cheapest. `min_recall` and `min_precision` choose the threshold that meets them on rows out of
    fold, and `threshold` sets it.

    Returns a fitted estimator that finds its columns by name and ignores any others.
    """
    defaults: dict[str, Any] = _core.Params(model).values()
    listed = target if isinstance(target, list | tuple) and target else [target]
    if not all(isinstance(each, str) for each in listed[1:]):
        listed = [target]  # These are labels, which `_name` refuses.
    target, *more_targets = (_name("target", each) for each in listed)
    weight = _name("weight", weight)
    drop, categorical, use = _names(drop), _names(categorical), _names(use)
    require_switch("tune", tune)
    tune = tune or grid is not None
    has_folds = tune or params.get("conformal")
    has_folds = has_folds or (threshold is None and (costs or min_recall or min_precision))
    for name, value in {"metric": metric, "folds": folds, "group": group, "time": time}.items():
        if value is not None and not (tune if name == "metric" else has_folds):
            raise _core.ParameterError(f"{name} applies to a search; set tune, or leave it out")
    time_limit = params.pop("time_limit", None) if tune else None
    group = _name("group", group)
    groups = [group] if group else []
    time = _name("time", time)
    unused = [name for name in drop if name != time]
    drop = drop + groups + ([time] if time and time not in use else [])
    label = "" if positive is None else str(positive)
    options = _core.TrainOptions(task, weight, drop, categorical, use, label)
    options.more_targets = more_targets
    sizes = limit_sizes(limits)
    reading = {name: params.pop(name) for name in READ_SETTINGS if name in params}
    with_settings(data, reading)  # Refuses them unless the data is a file.

    if isinstance(data, str | PathLike):
        read_options = _core.read_options(target, options)
        if labels is not None:
            read_options.labels = labels
        rows = DataFile(data, reading | {"limits": sizes}).read(read_options, params.get("n_jobs"))
    elif (frame := frames.as_frame(data)) is None:
        raise _core.Error(
            f"train takes a data frame or a path, not {type(data).__name__}; "
            "for arrays call an estimator, as in SVC().fit(X, y)"
        )
    elif labels is not None:
        raise _core.ParameterError("labels is for IDX files; name a frame's target column")
    else:
        rows = frame
    if isinstance(rows, _core.Table):
        table, text_targets = rows, set()
    else:
        table = frames.training_table(
            rows, as_text=[target, *more_targets, *categorical, *groups], unused=unused
        )
        text_targets = {
            name for name in rows.columns if name in listed and plain(rows[name]).dtype == nw.String
        }

    task = _core.choose_task(table, target, options)
    options = _core.TrainOptions(task, weight, drop, categorical, use, label)
    options.more_targets = more_targets
    # Other defaults follow these.
    leading = {name: params[name] for name in ("nu", "kernel", "bootstrap") if name in params}
    estimator = estimator_for(model, task, defaults | leading)
    if unknown := sorted(params.keys() - estimator.get_params().keys()):
        kind, known = type(estimator).__name__, ", ".join(estimator.get_params())
        raise _core.ParameterError(f"{unknown[0]} is not a parameter of {kind}; it has {known}")
    for name in ("kernel", "oob_score"):
        if callable(params.get(name)):
            raise _core.ParameterError(f"train does not take a callable {name}; call fit(X, y)")
    if "categorical_features" in params:
        raise _core.ParameterError("train does not take categorical_features; use categorical")
    chosen = estimator.set_params(**params)._library_params()
    if task == "outliers" and "nu" in defaults.keys() - params.keys():
        chosen.set("nu", None)

    def training(params: _core.Params, start: _core.Model | None, job: _core.Job) -> _core.Model:
        return _core.train_on_column(table, target, params, options, search, start, job)

    search = _search_options(chosen, params, grid, metric, folds, time_limit)
    search.set_folds(table, group, time)
    options.set_rule(*_rule(costs, min_recall, min_precision, threshold))

    with _limits.limits(**sizes), estimator._training_job() as job:
        if tune:
            trained = _core.tune_on_column(table, target, chosen, options, search, job)
            estimator = estimator_of(trained).set_params(**params)
        else:
            trained = training(chosen, None, job)
    options.set_rule({}, None, None, None)  # Later calls of `training` only measure importances.
    used = trained.params().values()
    resolved = estimator.get_params().keys() & {"C", "epsilon", "nu", "gamma"}
    if used.get("probability"):  # Costs may have needed them.
        resolved.add("probability")
    estimator.set_params(**{name: used[name] for name in resolved})
    estimator._set_model(trained, list(trained.features()), by_name=True)
    estimator._keep_training(training)
    if task == "classify" and text_targets:
        # Text such as "1" stays text, or predictions would not equal the frame's own labels.
        estimator.classes_ = classes_of(trained, text_targets)
    issue_warnings(job)
    return estimator


def _rule(
    costs: object, min_recall: object, min_precision: object, threshold: object
) -> tuple[dict[str, float], float | None, float | None, float | None]:
    if costs is not None and not (isinstance(costs, Mapping) and costs):
        raise _core.ParameterError(f"costs is {costs!r}; give a cost by class, as in {{'yes': 5}}")

    def optional(name: str, value: object) -> float | None:
        return None if value is None else number(name, value)

    return (
        {str(label): number("a cost", cost) for label, cost in (costs or {}).items()},
        optional("min_recall", min_recall),
        optional("min_precision", min_precision),
        optional("threshold", threshold),
    )


def _search_options(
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


def _name(role: str, column: object) -> str:
    if not isinstance(column, str | int | None):
        raise _core.ParameterError(
            f"{role} takes a column's name, not {type(column).__name__}; for arrays call fit(X, y)"
        )
    return "" if column is None else str(column)


def _names(columns: str | Sequence[str]) -> list[str]:
    return [columns] if isinstance(columns, str) else [str(name) for name in columns]
