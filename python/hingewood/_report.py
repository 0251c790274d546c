"""A fitted estimator in words and pictures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from os import PathLike
from typing import Any, TypeVar

from numpy.typing import ArrayLike

from hingewood import _core
from hingewood._inputs.arrays import as_weights
from hingewood._inputs.files import DataFile, with_settings
from hingewood._inputs.job import new_job
from hingewood._inputs.labels import truth_column

Value = TypeVar("Value")


@dataclass(frozen=True)
class Figure:
    """One picture of a report. A notebook shows it."""

    title: str
    caption: str
    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg


class Report:
    """A summary, warnings and figures by name. A notebook shows it whole."""

    def __init__(self, made: _core.Report) -> None:
        self._made = made
        self.summary = made.summary()
        self.warnings = made.warnings()
        self.figures = {name: Figure(*parts) for name, *parts in made.figures()}

    def html(self) -> str:
        """A page that needs no other file."""
        return self._made.html()

    def save(self, path: str | PathLike[str]) -> None:
        """Writes `html()`."""
        self._made.save(path, new_job())

    def save_figures(self, folder: str | PathLike[str]) -> None:
        """Writes NAME.svg for each figure."""
        self._made.save_figures(folder, new_job())

    def _repr_html_(self) -> str:
        return self._made.element()

    def __repr__(self) -> str:
        warnings = [f"Warning. {warning}" for warning in self.warnings]
        return "\n".join([*self.summary, *warnings, f"Figures: {', '.join(self.figures)}"])


class Reporter:
    """A part of `Estimator`."""

    _model: _core.Model
    _apply: Callable[[Any, Callable[[_core.Table, _core.Job], Value]], Value]

    def report(
        self,
        X: Any,
        y: ArrayLike | None = None,
        *,
        columns: Sequence[str | int] = (),
        row: int = 0,
        random_state: int = 0,
        sample_weight: ArrayLike | None = None,
        positive: object = None,
        **reading: Any,
    ) -> Report:
        """Scores and explains the model on `X` and `y`, which it should not have been fitted on.

        A data file that holds the target needs no `y`, nor does an outlier detector. `columns`
        are the two of the boundary, by name or place, and `row` is that of the waterfall.
        `random_state` chooses the samples of large data. `positive` takes the place of the model's
        positive class, or is the label of an outlier.
        """
        for name, value in {"row": row, "random_state": random_state}.items():
            if not isinstance(value, Integral) or not 0 <= value < 2**63:
                raise _core.ParameterError(f"{name} is {value!r}; give a whole number from 0")
        if isinstance(columns, str):
            raise _core.ParameterError(f"columns is {columns!r}; give a list of two")

        def run(table: _core.Table, job: _core.Job) -> Report:
            model = self._model
            if y is None and model.task != "outliers" and not is_file:
                raise _core.Error("y is None; give each row's true label or value")
            truth = None if y is None else truth_column(model, y)
            names = [_column_name(model, column) for column in columns]
            weights = as_weights(sample_weight, table.rows)
            label = "" if positive is None else str(positive)
            return Report(
                _core.report(model, table, truth, names, row, random_state, weights, label, job)
            )

        is_file = isinstance(X, str | PathLike | DataFile)
        rows = with_settings(X, reading)
        if y is None and isinstance(X, str | PathLike):
            rows = DataFile(X, reading, labelled=True)
        return self._apply(rows, run)


def _column_name(model: _core.Model, column: str | int) -> str:
    if isinstance(column, str):
        return column
    if not isinstance(column, Integral) or not 0 <= column < model.width:
        raise _core.ParameterError(
            f"columns holds {column!r}; give names, or 0 to {model.width - 1}"
        )
    return _core.column_name(model, column)
