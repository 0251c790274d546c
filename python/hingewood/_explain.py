"""What every estimator says about its decisions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hingewood import _core
from hingewood._inputs.arrays import as_weights
from hingewood._inputs.labels import truth_column

Floats = NDArray[np.float64]
Value = TypeVar("Value")


@dataclass(frozen=True)
class Explanation:
    """Shapley values. `values.sum(axis=1) + base_values` is the model's output."""

    values: Floats  # Rows x columns, and x outputs where there are several.
    base_values: Floats  # One for each row, and output where there are several.
    feature_names: list[str]
    output_names: list[str]
    method: str
    errors: Floats | None  # The standard errors of `values`, if those are estimates.
    paths: list[str] | None  # A single tree's, as a sentence for each row.
    # An exact kernel SVM's, for each row: the heaviest training rows, each with its weight.
    influential_rows: list[list[tuple[int, float]]] | None


class Importances(NamedTuple):
    feature_names: list[str]
    importances_mean: Floats
    importances_std: Floats  # Standard errors, for the luck of the rows and of the shuffles.


class Effect(NamedTuple):
    points: list[str]  # Numbers, dates or categories in words, and last "missing".
    numbers: Floats  # The first points of a numeric column, as numbers.
    values: Floats  # Points x outputs.
    output_names: list[str]


class Explainer:
    """A part of `Estimator`."""

    _model: _core.Model
    _apply: Callable[[Any, Callable[[_core.Table, _core.Job], Value]], Value]
    _prediction_table: Callable[[Any], _core.Table]

    def explain(self, X: Any, background: Any = None) -> Explanation:
        """Each column's part in `decision_function`, a tree's `predict_proba`, or `predict`.

        For an SVM, `background` holds rows to compare with, in place of those that it stored.
        """

        def run(table: _core.Table, job: _core.Job) -> Explanation:
            model = self._model
            others = None if background is None else self._prediction_table(background)
            pairwise = getattr(self, "decision_function_shape", None) == "ovo"
            values, errors, base, names, outputs, method = _core.shapley_values(
                model, table, others, pairwise, job
            )
            tail = (len(outputs),) if len(outputs) > 1 else ()
            shape = (table.rows, len(names), *tail)
            svm = model.kernel_svm
            has_vectors = svm is not None and not svm.has_landmarks and model.training_rows > 0
            return Explanation(
                values.reshape(shape),
                np.tile(base, table.rows).reshape(table.rows, *tail),
                names,
                outputs,
                method,
                errors.reshape(shape) if errors.size else None,
                _core.path_sentences(model, table, job) if hasattr(self, "rules") else None,
                _core.influential_rows(model, table, 5, job) if has_vectors else None,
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

        By default that is AUROC or R^2, or the share of an outlier detector's verdicts that change.
        """

        def run(table: _core.Table, job: _core.Job) -> Importances:
            model = self._model
            truth = None if y is None else truth_column(model, y)
            weights = as_weights(sample_weight, table.rows)
            found = _core.permutation_importance(
                model, table, truth, n_repeats, random_state, metric, weights, job
            )
            names, means, spreads = zip(*found, strict=True)
            return Importances(list(names), np.array(means), np.array(spreads))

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

        def run(table: _core.Table, job: _core.Job) -> Effect:
            model = self._model
            if not isinstance(column, str) and not 0 <= column < model.width:
                raise _core.ParameterError(f"column is {column}; give 0 to {model.width - 1}")
            name = column if isinstance(column, str) else _core.column_name(model, column)
            weights = as_weights(sample_weight, table.rows)
            return Effect(*_core.partial_dependence(model, table, name, n_points, weights, job))

        return self._apply(X, run)
