"""A fitted estimator in words and pictures."""

from collections.abc import Sequence
from numbers import Integral
from os import PathLike
from typing import Any

from numpy.typing import ArrayLike

from hingewood import _core
from hingewood._display import Figure
from hingewood._explain import Explainer, column_name
from hingewood._inputs.arrays import as_weights
from hingewood._inputs.files import DataFile, with_settings
from hingewood._inputs.job import new_job
from hingewood._inputs.labels import truth_column


class Report:
    """A summary, warnings and figures by name. A notebook shows it whole."""

    def __init__(self, report: _core.Report) -> None:
        self._report = report
        self.summary = report.summary()
        self.warnings = report.warnings()
        self.figures = {name: Figure(*parts) for name, *parts in report.figures()}

    def html(self) -> str:
        """A page that needs no other file."""
        return self._report.html()

    def save(self, path: str | PathLike[str]) -> None:
        """Writes `html()`."""
        self._report.save(path, new_job())

    def save_figures(self, folder: str | PathLike[str]) -> None:
        """Writes NAME.svg for each figure."""
        self._report.save_figures(folder, new_job())

    def _repr_html_(self) -> str:
        return self._report.element()

    def __repr__(self) -> str:
        warnings = [f"Warning. {warning}" for warning in self.warnings]
        return "\n".join([*self.summary, *warnings, f"Figures: {', '.join(self.figures)}"])


class Reporter(Explainer):
    """A part of `Estimator`."""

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

        def run(model: _core.Model, table: _core.Table, job: _core.Job) -> Report:
            if y is None and model.task != "outliers" and not is_file:
                raise _core.Error("y is None; give each row's true label or value")
            truth = None if y is None else truth_column(model, y)
            names = [
                column_name(model, each, f"columns holds {each!r}; give names, or")
                for each in columns
            ]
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
