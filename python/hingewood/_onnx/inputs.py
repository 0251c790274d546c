"""The graph's inputs, and the preparation that an SVM gives them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingewood._onnx.categories import MISSING, category_codes
from hingewood._onnx.graph import DOUBLE, STRING, Graph

_ABOUT = {
    "number": "a number",
    "date": "days since 1970-01-01 in UTC",
    "time": "hours",
}


@dataclass(frozen=True)
class Rows:
    """A matrix of doubles. A category is its position, or NaN if the model does not know it."""

    cells: str
    category_counts: list[int]  # For each column; 0 for one of numbers.


def read_rows(graph: Graph, schema: dict[str, Any]) -> Rows:
    columns = schema["columns"]
    if columns:
        cells = graph(
            "Concat", *(_read_column(graph, column, schema) for column in columns), axis=1
        )
        counts = [len(column["categories"]) for column in columns]
    else:
        cells = graph.input("X", DOUBLE, schema["width"], "a row of numbers")
        counts = [0] * schema["width"]
    infinite = graph("Equal", graph("Abs", cells), np.inf)
    cells = graph.refuse(cells, infinite, "a number is infinite; correct it")
    if not schema["accepts_missing"]:
        missing = graph("And", graph("IsNaN", cells), np.equal(counts, 0))
        cells = graph.refuse(cells, missing, "a number is missing; fill it in or train with impute")
    return Rows(cells, counts)


def prepare(graph: Graph, rows: Rows, steps: dict[str, Any]) -> str:
    """Fills and scales the numbers, and gives each category a column."""
    counts = np.array(rows.category_counts)
    numeric = counts == 0

    def for_numbers(step: str, otherwise: float) -> NDArray[np.float64]:
        return np.where(numeric, np.array(steps[step], np.float64), otherwise)

    cells = rows.cells
    if steps["fills"]:
        cells = graph("Where", graph("IsNaN", cells), for_numbers("fills", np.nan), cells)
    if steps["ranks"]:
        cells = graph("Where", numeric, _rank_scores(graph, cells, steps["ranks"]), cells)
    if steps["centers"]:
        cells = graph("Sub", cells, for_numbers("centers", 0))
    if steps["divisors"]:
        cells = graph("Div", cells, for_numbers("divisors", 1))
    if not numeric.all():
        sources = np.repeat(np.arange(len(counts)), np.maximum(counts, 1))
        positions = np.concatenate([np.arange(max(count, 1), dtype=np.float64) for count in counts])
        cells = graph("Gather", cells, sources, axis=1)
        flags = graph("Cast", graph("Equal", cells, positions), to=DOUBLE)
        cells = graph("Where", numeric[sources], cells, flags)
    if steps["centers"] or steps["divisors"]:
        cells = graph.require_finite(cells, "a number is too large to be scaled; correct it")
    return cells


def _rank_scores(graph: Graph, cells: str, maps: list[dict[str, list[float]]]) -> str:
    """The first score, plus the part of each later step that the cell has passed."""
    knots = max(2, *(len(each["values"]) for each in maps))
    values, scores = (
        np.array([np.pad(each[name], (0, knots - len(each[name])), "edge") for each in maps])
        for name in ("values", "scores")
    )
    widths = np.diff(values / 2)
    halves = graph("Unsqueeze", graph("Mul", cells, 0.5), [2])
    passed = graph("Div", graph("Sub", halves, values[:, :-1] / 2), np.where(widths, widths, 1))
    steps = graph("Mul", graph("Clip", passed, 0.0, 1.0), np.diff(scores))
    return graph("Add", graph("ReduceSum", steps, [2], keepdims=0), scores[:, 0])


def counted_in(column: dict[str, Any]) -> str:
    unit = f" without {column['unit']!r}" if column["unit"] else ""
    return _ABOUT[column["meaning"]] + unit


def _read_column(graph: Graph, column: dict[str, Any], schema: dict[str, Any]) -> str:
    if column["matching"] is None:
        numbers = graph.input(column["name"], DOUBLE, 1, counted_in(column))
        for mark in schema["missing_numbers"]:
            numbers = graph("Where", graph("Equal", numbers, mark), np.nan, numbers)
        return numbers
    texts = graph.input(column["name"], STRING, 1, "a category")
    codes = category_codes(graph, texts, column["matching"], schema["folds"])
    if column["categories"][:1] == [""]:
        codes = graph("Where", graph("Equal", codes, MISSING), 0, codes)
    return graph("Where", graph("Less", codes, 0), np.nan, graph("Cast", codes, to=DOUBLE))
