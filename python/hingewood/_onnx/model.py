"""Puts the graph together, and refuses text that ONNX cannot hold."""

from typing import Any

from hingewood._core import ParameterError
from hingewood._onnx.graph import Graph
from hingewood._onnx.inputs import read_rows
from hingewood._onnx.svm import add_svm
from hingewood._onnx.trees import add_trees


def build_model(description: dict[str, Any]) -> bytes:
    _check_text(description)
    graph = Graph(column["name"] for column in description["input"]["columns"])
    rows = read_rows(graph, description["input"])
    add_outputs = add_trees if description["model"] in ("tree", "forest") else add_svm
    add_outputs(graph, rows, description)
    return graph.serialize()


def _check_text(description: dict[str, Any]) -> None:
    for label in description["labels"] or ():
        _require_utf8(label, "the label")
    for position, column in enumerate(description["input"]["columns"]):
        if not column["name"]:
            raise ParameterError(
                f"column {position} has no name, which an ONNX input needs; name it and train again"
            )
        _require_utf8(column["name"], "the column")
        for category in column["categories"] or ():
            _require_utf8(category, f"in column {column['name']!r}, the category")


def _require_utf8(text: str, what: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ParameterError(
            f"{what} {text!r} is not UTF-8, which ONNX needs; convert the data and train again"
        ) from None
