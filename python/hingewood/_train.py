"""Training as the command does it."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any

from hingewood import _core, _limits
from hingewood._inputs.job import issue_warnings, new_job, warn
from hingewood._inputs.labels import typed_params
from hingewood._inputs.params import library_params, require_switch
from hingewood._load import as_estimator, estimator_of
from hingewood._setup import Setup, configured, search_options


def train(
    data: Any,
    target: str | Sequence[str] | None = None,
    model: str | None = None,
    *,
    like: Any = None,
    task: str = "auto",
    weight: str | None = None,
    positive: object = None,
    drop: str | Sequence[str] = (),
    categorical: str | Sequence[str] = (),
    use: str | Sequence[str] = (),
    text: str | Sequence[str] = (),
    target_transform: str | None = None,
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
    An SVM takes a column of sentences as words, and any that `text` names. Identifiers are left out
    with a warning, unless `use` names them. `target_transform="log"` fits the logarithm.
    A path also
    takes the reader's settings, such as `separator=";"`, and `limits` changes limits by name.
    Of two classes, `positive` is the one that precision, recall and F1 speak of.

    The model ("svm" by default), the task and `nu` choose the estimator. `params` are its own, but
    with the command's defaults: an SVM scales and imputes, a tree is pruned, and a forest is scored
    out of bag.

    `tune` searches for the parameters that were not given, and a `grid` tries just its values.
    Each point is scored by `metric` on `folds` folds, which keep the rows of a `group` together.
    `time_limit` then bounds the whole search, and the result's `tuning_` records it.
    With `time`, a column of dates or numbers, folds only score rows later than they learnt from.

    `costs` gives the cost of getting one row of each class wrong, and the model then predicts the
    cheapest. `min_recall` and `min_precision` choose the threshold that meets them on rows out of
    fold, and `threshold` sets it.

    `like` is an earlier model, or its file. It gives the columns, the reader's settings, the
    parameters and the decision rule that no argument gives. A warning says what differs in the new
    data, and the result's `differences_` lists it.

    Returns a fitted estimator that finds its columns by name and ignores any others.
    """
    arguments = dict(locals()) | params
    setup = Setup.taken_from(target, arguments)
    params = {name: value for name, value in params.items() if name in arguments}
    require_switch("tune", tune)
    tune = tune or grid is not None
    time_limit = params.pop("time_limit", None) if tune else None
    earlier = None if like is None else as_estimator(like)._model
    model = model or ("svm" if earlier is None else earlier.params().model)
    defaults: dict[str, Any] = _core.Params(model).values()
    if earlier is not None:
        if model == earlier.params().model:
            defaults = typed_params(earlier, _core.params_like(earlier))
        shaping = {
            name: params.get(name, defaults[name])
            for name in defaults.keys() & {"loss", "probability"}
        }
        job = new_job()
        setup.target, setup.options = _core.like(
            earlier, setup.target, library_params(model, shaping), setup.options, tune, job
        )
        issue_warnings(job)

    table, options = setup.read(data, params.get("n_jobs"), earlier), setup.options
    options.task = _core.choose_task(table, setup.target, options)
    estimator, chosen = configured(model, options.task, defaults, params)
    has_folds = tune or _core.trains_on_folds(chosen, options)
    for name, value in {"metric": metric, "folds": folds, "group": group, "time": time}.items():
        if value is not None and not (tune if name == "metric" else has_folds):
            raise _core.ParameterError(f"{name} applies to a search; set tune, or leave it out")
    search = search_options(chosen, params, grid, metric, folds, time_limit)

    def training(params: _core.Params, start: _core.Model | None, job: _core.Job) -> _core.Model:
        return _core.train_on_column(table, setup.target, params, options, search, start, job)

    with _limits.limits(**setup.limits), estimator._training_job() as job:
        if tune:
            trained = _core.tune_on_column(table, setup.target, chosen, options, search, job)
            estimator = estimator_of(trained).set_params(**params)
        else:
            trained = training(chosen, None, job)
    # Later calls of `training` only measure importances.
    options.rule = _core.RuleOptions({}, None, None, None)
    used = trained.params().values()
    resolved = estimator.get_params().keys() & {"C", "epsilon", "nu", "gamma"}
    if used.get("probability"):  # Costs may have needed them.
        resolved.add("probability")
    estimator.set_params(**{name: used[name] for name in resolved})
    setup.adopt(estimator, trained)
    estimator._keep_training(training)
    issue_warnings(job)
    if earlier is not None:
        found = _core.differences(earlier, trained, table, new_job())
        estimator.__dict__["differences_"] = found
        if found:
            warn("the data differs from the earlier model's. " + " ".join(found), UserWarning)
    return estimator
