"""Shapley values, importances and effects, as results that show themselves."""

import sys
from dataclasses import dataclass, fields
from importlib import import_module
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hingewood import _core
from hingewood._display import Figure, figure_of, frame_of, listing, notebook_view

Floats = NDArray[np.float64]
_MOST_ROWS_LISTED = 5


@dataclass(frozen=True, repr=False)
class Explanation:
    """Shapley values. `values.sum(axis=1) + base_values` is the model's output.

    For sparse rows of over 1,000 columns, `values` and `errors` are each a `csr_array` of rows x
    columns, or a list with one for each of several outputs.

    shap's plots take it as it is, and an index such as `[0]` gives shap's own object.
    """

    values: Any  # Rows x columns, and x outputs where there are several.
    base_values: Floats  # One for each row, and output where there are several.
    feature_names: list[str]
    output_names: list[str]
    method: str
    errors: Any  # The standard errors of `values` if those are estimates, and else None.
    paths: list[str] | None  # A single tree's, as a sentence for each row.
    # An exact kernel SVM's, for each row: the heaviest training rows, each with its weight.
    influential_rows: list[list[tuple[int, float]]] | None
    data: Any = None  # The rows, with categories and dates in words. None for sparse values.
    output_titles: list[str] | None = None  # Such as "Probability of yes".
    # For each of up to 100 rows with text: the words that matter most, each with its column and
    # with how much lower each output is without it.
    words: list[list[tuple[str, str, list[float]]]] | None = None

    def to_frame(self, output: str | int | None = None) -> Any:
        """A pandas frame of the values, with a row for each row. `output` is as for `plot`.

        Of over two outputs it holds all by default, under the index (row, output).
        """
        if output is None and len(self.output_names) > 2:
            parts = {name: self.to_frame(place) for place, name in enumerate(self.output_names)}
            stacked = import_module("pandas").concat(parts, names=["output", "row"])
            return stacked.swaplevel().sort_index(level="row", sort_remaining=False)
        values = self._of_output(self._place(output, 0))
        return frame_of(
            values.toarray() if sparse.issparse(values) else values, columns=self.feature_names
        )

    def plot(self, row: int | None = None, output: str | int | None = None) -> Figure:
        """A row's waterfall or, for several rows by default, each column's mean absolute value.

        `output` is one of `output_names`, or its place. By default it is the second of two, or
        else the row's highest. The mean is over all the outputs unless one is named.
        """
        count = len(self.base_values)
        if row is None and count > 1:
            title, names, sizes = self._mean_sizes(output)
            caption = (
                f"How far each column moves the output, on average over {count:,} rows. {title}."
            )
            measure = "Mean absolute Shapley value"
            return figure_of(
                _core.bar_figure("What drives the output", caption, measure, names, sizes, [])
            )
        if row is not None and not (isinstance(row, Integral) and 0 <= row < count):
            raise _core.ParameterError(f"row is {row!r}; give 0 to {count - 1}")
        title, base, values, names, cells = self._steps(row or 0, output)
        heading = f"Why row {row or 0} gets its output"
        return figure_of(
            _core.waterfall_figure(heading, title, self.method, base, values, names, cells)
        )

    def to_shap(self) -> Any:
        """The same as a `shap.Explanation`. Sparse values become dense."""
        values = self.values
        if not isinstance(values, np.ndarray):
            parts = [self._of_output(place).toarray() for place in range(len(self.output_names))]
            values = np.stack(parts, axis=2) if len(parts) > 1 else parts[0]
        names = self.output_names if values.ndim > 2 else None
        return import_module("shap").Explanation(
            values,
            self.base_values,
            self.data,
            feature_names=self.feature_names,
            output_names=names,
        )

    def __repr__(self) -> str:
        count = len(self.base_values)
        heading = f"Shapley values of {count:,} row{'s' * (count != 1)}: {self.method}\n"
        if not 0 < count <= _MOST_ROWS_LISTED:
            title, names, sizes = self._mean_sizes(None)
            means = [[name, f"{size:.6g}"] for name, size in zip(names, sizes, strict=True)]
            return f"{heading}{title}\n{listing(['Column', 'Mean absolute value'], means)}"
        return heading + "\n\n".join(map(self._row_text, range(count)))

    def _row_text(self, row: int) -> str:
        title, base, values, names, cells = self._steps(row, None)
        rows = [
            [names[place], cells[place] if cells else "", f"{values[place]:+.6g}"]
            for place in np.argsort(-np.abs(values), kind="stable")
        ]
        heading = f"{self.paths[row]}\n" if self.paths else ""
        heading += f"{title}: {base + sum(values):.6g}, from a base of {base:.6g}\n"
        text = heading + listing(["Column", "Value", "Adds"], rows, left=2)
        if not self.words or not self.words[row]:
            return text
        place = self._place(None, row)
        words = [[name, word, f"{own[place]:+.6g}"] for name, word, own in self.words[row]]
        return f"{text}\n{listing(['Column', 'Word', 'Less without it'], words, left=2)}"

    def _repr_html_(self) -> str:
        return notebook_view(self)

    def _place(self, output: str | int | None, row: int) -> int:
        names = self.output_names
        if output is None and len(names) <= 2:
            return len(names) - 1
        if output is None:
            sums = [self._of_output(place)[[row]].sum() for place in range(len(names))]
            return int(np.argmax(self.base_values[row] + sums))
        if isinstance(output, int) and 0 <= output < len(names):
            return output
        if str(output) not in names:
            raise _core.ParameterError(f"output is {output!r}; give one of {names}, or its place")
        return names.index(str(output))

    def _of_output(self, place: int) -> Any:
        if len(self.output_names) == 1:
            return self.values
        return self.values[place] if isinstance(self.values, list) else self.values[..., place]

    def _title(self, place: int) -> str:
        return (self.output_titles or self.output_names)[place]

    def _mean_sizes(self, output: str | int | None) -> tuple[str, list[str], list[float]]:
        """From the largest."""
        is_one = output is not None or len(self.output_names) <= 2
        places = [self._place(output, 0)] if is_one else range(len(self.output_names))
        sizes = np.mean([abs(self._of_output(place)).mean(axis=0) for place in places], axis=0)
        order = np.argsort(-sizes, kind="stable")
        title = self._title(places[0]) if is_one else f"The mean of {len(places)} outputs"
        return title, [self.feature_names[column] for column in order], sizes[order].tolist()

    def _steps(
        self, row: int, output: str | int | None
    ) -> tuple[str, float, list[float], list[str], list[str]]:
        """The output's title and base, and the row's values with their columns' names and cells."""
        place = self._place(output, row)
        base, values = float(np.ravel(self.base_values[row])[place]), self._of_output(place)[[row]]
        if sparse.issparse(values):
            names = [self.feature_names[column] for column in values.indices]
            return self._title(place), base, values.data.tolist(), names, []
        cells = [] if self.data is None else list(map(_spelled, self.data[row]))
        return self._title(place), base, values[0].tolist(), self.feature_names, cells

    # shap's plots ask for its own class, and then for its attributes.

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return getattr(sys.modules.get("shap"), "Explanation", Explanation)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or "shap" not in sys.modules:
            raise AttributeError(f"'Explanation' object has no attribute {name!r}")
        return getattr(self.to_shap(), name)

    def __getitem__(self, key: Any) -> Any:
        return self.to_shap()[key]

    def __len__(self) -> int:
        return len(self.base_values)

    def __reduce__(self) -> tuple[Any, ...]:
        return Explanation, tuple(getattr(self, each.name) for each in fields(Explanation))


def _spelled(cell: str | float) -> str:
    if isinstance(cell, str):
        return cell
    return "missing" if np.isnan(cell) else f"{cell:.6g}"


class _ImportanceFields(NamedTuple):
    feature_names: list[str]
    importances_mean: Floats
    importances_std: Floats  # Standard errors, over both the rows and the shuffles.


class Importances(_ImportanceFields):
    """How much worse a model gets when each column is shuffled."""

    measure = "Importance"  # Such as "Fall in AUROC".

    def to_frame(self) -> Any:
        """A pandas frame, from the most important column."""
        return frame_of(self._ranked(), columns=["name", "importance", "spread"])

    def plot(self) -> Figure:
        """The most important columns, with their standard errors."""
        names, means, spreads = zip(*self._ranked(), strict=True)
        caption = "The mean over the shuffles of one column, and its standard error."
        measure = f"{self.measure} when shuffled"
        return figure_of(
            _core.bar_figure("What drives the model", caption, measure, names, means, spreads)
        )

    def __repr__(self) -> str:
        rows = [[name, f"{mean:.4f}", f"{spread:.4f}"] for name, mean, spread in self._ranked()]
        return listing(["Column", f"{self.measure} when shuffled", "Standard error"], rows)

    def _repr_html_(self) -> str:
        return notebook_view(self)

    def _ranked(self) -> list[Any]:
        return sorted(zip(*self, strict=True), key=lambda row: -row[1])


class _EffectFields(NamedTuple):
    points: list[str]  # Numbers, dates or categories in words, and last "missing".
    numbers: Floats  # The first points of a numeric column, as numbers.
    values: Floats  # Points x outputs.
    output_names: list[str]


class Effect(_EffectFields):
    """The mean output with one column set to each of some values."""

    name = "value"  # The column's.
    output_titles: list[str] | None = None  # Such as "Probability of yes".
    _figure: Figure | None = None

    def to_frame(self) -> Any:
        """A pandas frame with a row for each point, and a column for each output."""
        return frame_of(self.values, self.points, self.output_names).rename_axis(self.name)

    def plot(self) -> Figure:
        """The outputs against the column."""
        if self._figure is None:
            raise _core.Error("this effect has no figure; call partial_dependence again")
        return self._figure

    def __repr__(self) -> str:
        rows = [
            [point, *(f"{value:.6g}" for value in values)]
            for point, values in zip(self.points, self.values, strict=True)
        ]
        titles = self.output_titles or self.output_names
        return "The mean output if every row had this value:\n" + listing(
            [self.name, *titles], rows
        )

    def _repr_html_(self) -> str:
        return notebook_view(self)
