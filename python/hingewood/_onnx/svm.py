"""From an SVM's decision values to its outputs, as in src/model/svm/svm_model.cpp."""

from typing import Any

import numpy as np
from scipy import sparse

from hingewood._core import ParameterError
from hingewood._onnx.graph import DOUBLE, INT64, Graph
from hingewood._onnx.inputs import Rows, prepare
from hingewood._onnx.kernels import decision_values
from hingewood._onnx.labels import add_label, by_threshold, class_for, highest
from hingewood._onnx.matrices import products
from hingewood._onnx.probabilities import probabilities


def add_svm(graph: Graph, rows: Rows, description: dict[str, Any]) -> None:
    svm = description["svm"]
    if svm["cells"] is not None:
        raise ParameterError("onnx holds no SVM with a cell_size; export it as c or json")
    rule = svm["rule"]
    values = decision_values(graph, prepare(graph, rows, description["preparation"]), svm)
    if rule == "value":
        graph.output("value", values)
        return
    if rule == "inlier":
        graph.output("label", graph("Where", graph("GreaterOrEqual", values, 0.0), 1, -1), INT64)
        graph.output("decisions", values)
        return

    classes = len(description["labels"])
    by_votes = classes > 2 and svm["scheme"] == "pairs"
    votes, scores = _votes(graph, values, svm["functions"], classes) if by_votes else (values,) * 2
    if rule == "probability":
        proba = probabilities(graph, values, svm, classes)
        add_label(graph, class_for(graph, proba, description), description)
        graph.output("probabilities", proba, width=classes)
    elif description["threshold"] is not None:
        own = values if description["positive"] == 1 else graph("Neg", values)
        add_label(graph, by_threshold(graph, own, description), description)
    elif rule == "sign":
        add_label(graph, graph("Cast", graph("Greater", values, 0.0), to=INT64), description)
    else:
        add_label(graph, highest(graph, votes if rule == "votes" else scores), description)
    graph.output("decisions", scores, width=classes if classes > 2 else None)
    if by_votes:
        graph.output("pair_decisions", values, width=len(svm["functions"]))


def _votes(
    graph: Graph, values: str, functions: list[dict[str, Any]], classes: int
) -> tuple[str, str]:
    """Each class's votes, and the same plus less than a third of a vote for its values."""
    positives = [entry["positive"] for entry in functions]
    negatives = [entry["negative"] for entry in functions]
    pairs = len(functions)
    signs = sparse.csr_array(
        (np.repeat([1.0, -1.0], pairs), (positives + negatives, np.tile(np.arange(pairs), 2))),
        shape=(classes, pairs),
    )
    # Each pair votes for its negative class, and a positive value moves that vote.
    moved = products(graph, graph("Cast", graph("Greater", values, 0.0), to=DOUBLE), signs)
    votes = graph("Add", moved, np.bincount(negatives, minlength=classes).astype(np.float64))
    sums = products(graph, values, signs)
    fractions = graph("Div", sums, graph("Mul", graph("Add", graph("Abs", sums), 1.0), 3.0))
    return votes, graph("Add", votes, fractions)
