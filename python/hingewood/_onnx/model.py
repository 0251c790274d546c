"""Puts the graph together."""

from typing import Any

from hingewood._core import ParameterError
from hingewood._inputs.job import warn
from hingewood._onnx.graph import Graph
from hingewood._onnx.inputs import counted_in, read_rows
from hingewood._onnx.svm import add_svm
from hingewood._onnx.trees import add_trees

_ADD_OUTPUTS = {"svm": add_svm, "linear": add_svm, "tree": add_trees, "forest": add_trees}


def build_model(description: dict[str, Any]) -> bytes:
    """The serialised ModelProto."""
    _check_columns(description["input"]["columns"])
    graph = Graph(column["name"] for column in description["input"]["columns"])
    rows = read_rows(graph, description["input"])
    _ADD_OUTPUTS[description["model"]](graph, rows, description)
    return graph.serialize()


def _check_columns(columns: list[dict[str, Any]]) -> None:
    for position, column in enumerate(columns):
        if not column["name"]:
            raise ParameterError(
                f"column {position} has no name, which an ONNX input needs; name it and train again"
            )
        if column["meaning"] != "number" or column["unit"]:
            message = f"the export reads numbers only; give it the column {column['name']!r} as "
            warn(message + counted_in(column), UserWarning)
