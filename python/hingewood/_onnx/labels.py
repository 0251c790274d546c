"""The output that names a row's class."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import helper

from hingewood._onnx.graph import Graph


def highest(graph: Graph, scores: str) -> str:
    """Of equal scores, the first."""
    return graph("ArgMax", scores, axis=1, keepdims=0)


def class_for(graph: Graph, chances: str, description: dict[str, Any]) -> str:
    """By the model's threshold, or else the most probable."""
    positive, threshold = description["positive"], description["threshold"]
    if threshold is None:
        return highest(graph, chances)
    own = graph("Gather", chances, positive, axis=1)
    return graph("Where", graph("GreaterOrEqual", own, threshold), positive, 1 - positive)


def add_label(graph: Graph, positions: str, description: dict[str, Any]) -> None:
    labels = _typed(description["labels"], description["label_kind"])
    kind = helper.np_dtype_to_tensor_dtype(labels.dtype)
    graph.output("label", graph("Gather", labels, positions), kind)


def _typed(labels: list[str], kind: str) -> NDArray[Any]:
    if kind == "integer" and all(-(2**63) <= int(label) < 2**63 for label in labels):
        return np.array([int(label) for label in labels], np.int64)
    if kind == "real":
        return np.array([float(label) for label in labels])
    if kind == "boolean":
        return np.array([label.lower() == "true" for label in labels])
    return np.array(labels, object)
