"""The commands that score and describe, for data frames and files."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from os import PathLike
from typing import Any, overload

from numpy.typing import ArrayLike

from hingewood import _core, _limits
from hingewood._display import Figure, figure_of
from hingewood._drift import Drift
from hingewood._estimator.base import Estimator
from hingewood._inputs import frames
from hingewood._inputs.arrays import as_weights
from hingewood._inputs.files import DataFile, with_settings
from hingewood._inputs.job import issue_warnings, new_job
from hingewood._inputs.labels import truth_column
from hingewood._inputs.params import library_params, number, require_switch, seed_of
from hingewood._load import as_estimator, estimator_of
from hingewood._report import Report
from hingewood._results import Comparison, CrossValidation, Evaluation, Inspection
from hingewood._setup import (
    Setup,
    column,
    columns,
    configured,
    costs_by_text,
    label,
    search_options,
)

_FOR_FITS = (
    "weight",
    "positive",
    "text",
    "target_transform",
    "group",
    "time",
    "costs",
    "min_recall",
    "min_precision",
    "threshold",
)


def _refuse(command: str, names: Any) -> None:
    if names:
        raise _core.ParameterError(f"{command} does not take {min(names)}; leave it out")


@overload
def inspect(
    data: Any, target: str | None = None, *, against: None = None, **options: Any
) -> Inspection: ...
@overload
def inspect(data: Any, *, against: Estimator | str | PathLike[str], **options: Any) -> Drift: ...
def inspect(
    data: Any, target: str | None = None, *, against: Any = None, **options: Any
) -> Inspection | Drift:
    """Lists the columns and what each tells of the target, as `hingewood inspect` does.

    `options` are `task`, `drop`, `categorical`, `use` and the reader's settings, as for `train`.
    `against` is a model or its file, and gives `model.drift(data)` instead.
    """
    if against is not None:
        _refuse("inspect with against", ["target"] * (target is not None))
        return as_estimator(against).drift(data, **options)
    _refuse("inspect", options.keys() & _FOR_FITS)
    setup, n_jobs = Setup.taken_from(column("target", target), options), options.pop("n_jobs", None)
    _refuse("inspect", options)
    table = setup.read(data, n_jobs)
    with _limits.limits(**setup.limits):
        job = new_job(n_jobs)
    printed = _core.inspect(table, setup.target, setup.options, job)
    issue_warnings(job)
    return Inspection(*printed)


def evaluate(
    model: Any,
    data: Any,
    y: ArrayLike | None = None,
    *,
    target: str | None = None,
    weight: str | None = None,
    sample_weight: ArrayLike | None = None,
    positive: object = None,
    threshold: float | None = None,
    costs: Mapping[Any, float] | None = None,
    interval: float | None = None,
    by: str | None = None,
    worst: int = 0,
    keep: str | Sequence[str] = (),
    **reading: Any,
) -> Evaluation:
    """Scores a model, or the one in a file, on labelled rows, as `hingewood evaluate` does.

    `data` is a frame or a file that holds the target, or any rows beside their `y`. `worst` lists
    so many rows with the largest loss, with their cells in the columns to `keep`. `by` also scores
    each value of a column, and `interval` the intervals or sets of that coverage.
    """
    estimator = as_estimator(model)
    if isinstance(y, str):
        y, target = None, y
    fitted, name = estimator._model, column("target", target)
    if fitted.targets() and name:
        fitted = fitted.for_target(name)
    if threshold is not None:
        fitted = fitted.with_threshold(number("threshold", threshold))
    if not isinstance(worst, Integral) or not 0 <= worst < 2**63:
        raise _core.ParameterError(f"worst is {worst!r}; give a number of rows")
    options = _core.ScoreOptions()
    options.positive, options.costs = label(positive), costs_by_text(costs)
    options.by, options.worst, options.keep = column("by", by), int(worst), columns(keep)
    if interval is not None:
        options.coverage = number("interval", interval)
    weight_name = fitted.weight_column if weight is None else column("weight", weight)
    labelled = "" if y is not None else name or fitted.target
    shown = list(dict.fromkeys(filter(None, [*options.keep, options.by])))
    table = _scored_table(
        estimator, fitted, with_settings(data, reading), labelled, weight_name, shown
    )
    if (
        y is None
        and not labelled
        and fitted.task != "outliers"
        and not isinstance(data, str | PathLike)
    ):
        raise _core.Error("the model does not know its target's name; give y, or name the target")
    options.set_weights(
        None if weight is None else weight_name, as_weights(sample_weight, table.rows)
    )
    truth = None if y is None else truth_column(fitted, y)

    def draw() -> dict[str, Figure]:
        drawn = _core.score_figures(fitted, table, name, truth, options, new_job(estimator.n_jobs))
        return {parts[0]: figure_of(parts) for parts in drawn}

    job = new_job(estimator.n_jobs)
    printed = _core.evaluate(fitted, table, name, truth, options, job)
    issue_warnings(job)
    return Evaluation(*printed, draw)


def _scored_table(
    estimator: Estimator, model: _core.Model, data: Any, target: str, weight: str, shown: list[str]
) -> _core.Table:
    """The model's columns, and those that it is scored with. The last two may be empty."""
    features = model.features()
    if isinstance(data, str | PathLike | DataFile):
        options = model.read_options(False)
        options.numeric = list(filter(None, [weight, target * (model.task == "regress")]))
        options.categorical = list(filter(None, [target * (model.task != "regress")]))
        options.verbatim = shown
        data = (data if isinstance(data, DataFile) else DataFile(data, {})).read(
            options, estimator.n_jobs
        )
        if isinstance(data, _core.Table):
            return data
    frame = frames.as_frame(data)
    if frame is None or not (target or shown or weight in frame.columns):
        return estimator._prediction_table(data)
    others: dict[str, list[str] | None] = {name: [] for name in shown}
    others |= {weight: None, target: None if model.task == "regress" else []}
    others.pop("", None)
    return frames.named_table(
        frame, others | (features or dict.fromkeys(set(map(str, frame.columns)) - set(others)))
    )


def cv(
    data: Any,
    target: str | None = None,
    model: str = "svm",
    *,
    folds: int | None = None,
    **options: Any,
) -> CrossValidation:
    """Scores parameters by cross-validation, as `hingewood cv` does.

    `options` are as for `train`: the columns' roles, `group` or `time`, the reader's settings and
    the model's parameters, of which `random_state` also seeds the folds.
    """
    setup = Setup.taken_from(target, options)
    table = setup.read(data, options.get("n_jobs"))
    task = _core.choose_task(table, setup.target, setup.options)
    estimator, params = configured(model, task, _core.Params(model).values(), options)
    search = search_options(params, (), None, None, folds, None)
    with _limits.limits(**setup.limits), estimator._training_job() as job:
        printed = _core.cross_validate(table, setup.target, params, setup.options, search, job)
    issue_warnings(job)
    return CrossValidation(*printed)


def compare(
    data: Any,
    target: str | None = None,
    *,
    metric: str | None = None,
    folds: int | None = None,
    holdout: float = 0.25,
    time_limit: float | None = None,
    conformal: bool = False,
    blend: bool = False,
    random_state: Any = None,
    n_jobs: int | None = None,
    **options: Any,
) -> Comparison:
    """Tunes each kind of model and scores it on held-out rows, as `hingewood compare` does.

    `options` are as for `train`: the columns' roles, `group` or `time`, the decision rule and the
    reader's settings. The result's `best` is the winner, fitted again on all the rows.
    `blend` adds a weighted mean of the models and of extra trees.
    """
    setup = Setup.taken_from(target, options)
    _refuse("compare", options)
    require_switch("conformal", conformal)
    require_switch("blend", blend)
    seeded = library_params("svm", {"random_state": seed_of(random_state)})
    search = search_options(seeded, (), None, metric, folds, time_limit)
    table = setup.read(data, n_jobs)
    with _limits.limits(**setup.limits):
        job, refitting = new_job(n_jobs, trains=True), new_job(n_jobs)
    compared = _core.compare(
        table,
        setup.target,
        setup.options,
        search,
        number("holdout", holdout),
        bool(conformal),
        bool(blend),
        job,
    )
    issue_warnings(job)
    winner = compared.refit(refitting)
    issue_warnings(refitting)
    best = estimator_of(winner).set_params(n_jobs=n_jobs)
    setup.adopt(best, winner)
    return Comparison(compared, best, lambda: Report(compared.report(new_job(n_jobs))))
