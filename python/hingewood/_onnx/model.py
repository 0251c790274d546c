"""Puts the graph together."""

from typing import Any

from hingewood._core import ParameterError
from hingewood._inputs.job import warn
from hingewood._onnx.graph import Graph
from hingewood._onnx.inputs import Rows, counted_in, read_rows
from hingewood._onnx.labels import add_label, class_for
from hingewood._onnx.svm import add_svm
from hingewood._onnx.trees import add_trees


def build_model(description: dict[str, Any]) -> bytes:
    """The serialised ModelProto."""
    _check_columns(description["input"]["columns"])
    graph = Graph(column["name"] for column in description["input"]["columns"])
    rows = read_rows(graph, description["input"])
    add = _ADD_OUTPUTS[description["model"]]
    if description["target_transform"] == "log":
        with graph.catching_outputs() as logarithms:
            add(graph, rows, description)
        graph.output("value", graph("Exp", logarithms["value"]))
    else:
        add(graph, rows, description)
    return graph.serialize()


def _add_blend(graph: Graph, rows: Rows, description: dict[str, Any]) -> None:
    name = "value" if description["task"] == "regress" else "probabilities"
    width = len(description["labels"])
    parts = []
    for member in description["members"]:
        with graph.catching_outputs() as own:
            _ADD_OUTPUTS[member["model"]["model"]](graph, rows, member["model"])
        shaped = graph("Reshape", own[name], [-1, width or 1])
        parts.append(graph("Mul", shaped, float(member["weight"])))
    mean = graph("Sum", *parts)
    if width:
        add_label(graph, class_for(graph, mean, description), description)
    graph.output(name, mean, width=width or None)


_ADD_OUTPUTS = {
    "svm": add_svm,
    "linear": add_svm,
    "tree": add_trees,
    "forest": add_trees,
    "blend": _add_blend,
}


def _check_columns(columns: list[dict[str, Any]]) -> None:
    for position, column in enumerate(columns):
        if not column["name"]:
            raise ParameterError(
                f"column {position} has no name, which an ONNX input needs; name it and train again"
            )
        if column["meaning"] != "number" or column["unit"]:
            message = f"the export reads numbers only; give it the column {column['name']!r} as "
            warn(message + counted_in(column), UserWarning)
