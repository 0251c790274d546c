"""What every estimator says about its decisions."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from hingewood import _core
from hingewood._changed_row import Change, changed_row, one_row
from hingewood._display import figure_of
from hingewood._drift import ColumnDrift, Drift
from hingewood._explanations import Effect, Explanation, Floats, Importances
from hingewood._inputs.arrays import as_weights
from hingewood._inputs.files import with_settings
from hingewood._inputs.job import warn
from hingewood._inputs.labels import truth_column

Value = TypeVar("Value")


class Explainer:
    """A part of `Estimator`."""

    _model: _core.Model
    _apply: Callable[[Any, Callable[[_core.Model, _core.Table, _core.Job], Value]], Value]
    _prediction_table: Callable[[Any], _core.Table]
    _column_labels: Sequence[Any]

    def _is_pairwise(self) -> bool:
        """Whether `decision_function` has a column for each pair of classes."""
        return False

    def _explain_rows(self, table: _core.Table, job: _core.Job) -> tuple[Any, Any]:
        """The `paths` and the `influential_rows` of an `Explanation`."""
        return None, None

    def explain(self, X: Any, background: Any = None) -> Explanation:
        """Each column's part in `decision_function`, a tree's `predict_proba`, or `predict`.

        For an SVM, `background` holds rows to compare with, in place of those that it stored.
        Sparse rows of over 1,000 columns are compared with the empty row, and get sparse values.
        """

        def run(model: _core.Model, table: _core.Table, job: _core.Job) -> Explanation:
            others = None if background is None else self._prediction_table(background)
            values, errors, base, names, outputs, method, columns, starts = _core.shapley_values(
                model, table, others, self._is_pairwise(), job
            )
            tail = (len(outputs),) if len(outputs) > 1 else ()
            shape = (table.rows, len(names))
            words = _core.word_effects(model, table, job) if table.rows <= 100 else []

            def shaped(numbers: Floats) -> Any:
                if starts.size == 0:
                    return numbers.reshape(*shape, *tail)
                by_output = numbers.reshape(-1, len(outputs)).T
                arrays = [_sparse_array(each, columns, starts, shape) for each in by_output]
                return arrays if tail else arrays[0]

            return Explanation(
                shaped(values),
                np.tile(base, table.rows).reshape(table.rows, *tail),
                names,
                outputs,
                method,
                shaped(errors) if errors.size else None,
                *self._explain_rows(table, job),
                data=None if starts.size else _cells(model, table, job),
                output_titles=_core.output_titles(model, self._is_pairwise()),
                words=words if any(words) else None,
            )

        return self._apply(X, run)

    def permutation_importance(
        self,
        X: Any,
        y: ArrayLike | None = None,
        n_repeats: int = 5,
        random_state: int = 0,
        *,
        metric: str | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Importances:
        """How much worse `metric` gets when each column is shuffled. Give held-out rows.

        By default that is AUROC or R^2, or the share of an outlier detector's labels that change.
        """

        def run(model: _core.Model, table: _core.Table, job: _core.Job) -> Importances:
            truth = None if y is None else truth_column(model, y)
            weights = as_weights(sample_weight, table.rows)
            found = _core.permutation_importance(
                model, table, truth, n_repeats, random_state, metric, weights, job
            )
            names, means, spreads, measures = zip(*found, strict=True)
            importances = Importances(list(names), np.array(means), np.array(spreads))
            importances.measure = measures[0]
            return importances

        return self._apply(X, run)

    def partial_dependence(
        self,
        X: Any,
        column: str | int,
        n_points: int = 20,
        *,
        sample_weight: ArrayLike | None = None,
    ) -> Effect:
        """The mean output over `X` with a column, by name or place, set to each of some values."""

        def run(model: _core.Model, table: _core.Table, job: _core.Job) -> Effect:
            name = column_name(model, column, f"column is {column}; give")
            weights = as_weights(sample_weight, table.rows)
            found = _core.partial_dependence(model, table, name, n_points, weights, job)
            effect = Effect(*found[:4])
            effect.name, effect.output_titles = name, _core.output_titles(model, False)
            effect._figure = figure_of(found[4])
            return effect

        return self._apply(X, run)

    def counterfactual(
        self, row: Any, to: Any = None, fixed: str | Sequence[str | int] = ()
    ) -> Any:
        """The row with the least change that gives the label `to`, or any other. Else None.

        It changes the fewest columns, none of them `fixed`, within their training range. That is
        exact for a tree and a linear model, and else a search; a pandas frame's `attrs` say which.
        """
        row = one_row(row)

        def run(model: _core.Model, table: _core.Table, job: _core.Job) -> Any:
            listed = [fixed] if isinstance(fixed, str | int) else fixed
            names = [column_name(model, each, f"fixed lists {each}; give") for each in listed]
            goal = "" if to is None else str(to)
            if model.task == "outliers":
                goal = {"1": "inlier", "-1": "outlier"}.get(goal, goal)
            changes, label, is_exact, method = _core.counterfactual(model, table, goal, names, job)
            if not changes:
                if not is_exact:
                    warn("the search found no counterfactual, but one may exist", UserWarning)
                return None
            changed = changed_row(row, [Change(*each) for each in changes], self._column_labels)
            if isinstance(getattr(changed, "attrs", None), dict):
                changed.attrs = {"to": label, "exact": is_exact, "method": method}
            return changed

        return self._apply(row, run)

    def drift(self, X: Any, **reading: Any) -> Drift:
        """Which columns of `X` have moved since training."""
        rows, columns = self._apply(with_settings(X, reading), _core.drift)
        return Drift(rows, [ColumnDrift(*column) for column in columns])


def _cells(model: _core.Model, table: _core.Table, job: _core.Job) -> NDArray[Any]:
    numbers, worded = _core.model_cells(model, table, job), _core.worded_columns(model)
    cells = numbers.astype(object) if worded else numbers
    for column in worded:
        distinct, places = np.unique(numbers[:, column], return_inverse=True)
        cells[:, column] = np.array(_core.cell_texts(model, column, distinct), object)[places]
    return cells


def _sparse_array(
    values: Floats, columns: NDArray[np.uint64], starts: NDArray[np.uint64], shape: tuple[int, int]
) -> Any:
    """Not a `csr_matrix`, whose sums would not line up with the base values."""
    array = sparse.csr_array((values, columns, starts), shape=shape, copy=True)
    array.eliminate_zeros()
    return array


def column_name(model: _core.Model, column: str | int, complaint: str) -> str:
    """`complaint` starts the message for a position that is out of range."""
    if isinstance(column, str):
        return column
    if not isinstance(column, Integral) or not 0 <= column < model.width:
        raise _core.ParameterError(f"{complaint} 0 to {model.width - 1}")
    return _core.column_name(model, column)
