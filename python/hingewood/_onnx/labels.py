"""The output that names a row's class."""

from typing import Any

import numpy as np
from onnx import helper

from hingewood._core import LabelKind
from hingewood._inputs.labels import typed_labels
from hingewood._onnx.graph import Graph


def highest(graph: Graph, scores: str) -> str:
    """Of equal scores, the first."""
    return graph("ArgMax", scores, axis=1, keepdims=0)


def class_for(graph: Graph, proba: str, description: dict[str, Any]) -> str:
    """By the model's threshold, or else the cheapest by its costs, or else the most probable."""
    if description["threshold"] is not None:
        own = graph("Gather", proba, description["positive"], axis=1)
        return by_threshold(graph, own, description)
    costs = np.array(description["costs"], np.float64)
    return highest(graph, graph("Mul", proba, costs) if costs.size else proba)


def by_threshold(graph: Graph, scores: str, description: dict[str, Any]) -> str:
    """`scores` are those of the positive class."""
    positive, threshold = description["positive"], float(description["threshold"])
    return graph("Where", graph("GreaterOrEqual", scores, threshold), positive, 1 - positive)


def add_label(
    graph: Graph, positions: str, description: dict[str, Any], name: str = "label"
) -> None:
    labels = typed_labels(description["labels"], LabelKind[description["label_kind"]])
    if labels.dtype.kind not in "ifb":  # Integers beyond int64 are text too.
        labels = np.array(description["labels"], object)
    kind = helper.np_dtype_to_tensor_dtype(labels.dtype)
    graph.output(name, graph("Gather", labels, positions), kind)
