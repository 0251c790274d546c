"""An SVM's probabilities, as in src/svm/predict/calibration.cpp."""

from typing import Any

import numpy as np

from hingewood._onnx.graph import DOUBLE, Graph

# Below these log odds, exp overflows and the library's probability is exactly 0.
_LEAST_ODDS = -float(np.log(np.finfo(np.float64).max))


def probabilities(graph: Graph, values: str, svm: dict[str, Any], classes: int) -> str:
    slopes, offsets = (
        np.array([entry["calibration"][part] for entry in svm["functions"]], np.float64)
        for part in ("slope", "offset")
    )
    odds = graph("Clip", graph("Add", graph("Mul", values, slopes), offsets), -1e300, 1e300)
    if classes == 2:
        return _logistic(graph, graph("Concat", graph("Neg", odds), odds, axis=1))
    if svm["scheme"] == "pairs":
        return _couple_pairs(graph, odds, svm["functions"], classes)
    # In logarithms, since far from the data every class's probability may underflow.
    tail = graph("Log", graph("Add", graph("Exp", graph("Neg", graph("Abs", odds))), 1.0))
    logarithms = graph("Sub", graph("Min", odds, 0.0), tail)
    largest = graph("ReduceMax", logarithms, [1])
    return _normalize(graph, graph("Exp", graph("Sub", logarithms, largest)))


def _logistic(graph: Graph, odds: str) -> str:
    """The Sigmoid operator may round small probabilities to 0."""
    return graph("Reciprocal", graph("Add", graph("Exp", graph("Neg", odds)), 1.0))


def _normalize(graph: Graph, shares: str) -> str:
    return graph("Div", shares, graph("ReduceSum", shares, [1]))


def _couple_pairs(graph: Graph, odds: str, functions: list[dict[str, Any]], classes: int) -> str:
    places = np.full((classes, classes), 2 * len(functions))
    for number, entry in enumerate(functions):
        places[entry["positive"], entry["negative"]] = number
        places[entry["negative"], entry["positive"]] = len(functions) + number
    listed = graph("Concat", odds, graph("Neg", odds), graph.zeros(odds, 1), axis=1)
    table = graph("Gather", listed, places, axis=1)  # For each row, of one class over another.

    # A class that is sure to lose to some other gets 0, unless all are.
    worst = graph("ReduceMin", table, [2])
    possible = graph("Cast", graph("GreaterOrEqual", worst, _LEAST_ODDS), to=DOUBLE)
    kept = graph("Cast", graph("Equal", possible, graph("ReduceMax", possible, [1])), to=DOUBLE)
    both_kept = graph("Mul", kept, _transposed(graph, kept))

    identity = np.eye(classes)
    winning = graph("Mul", _logistic(graph, table), graph("Mul", both_kept, 1 - identity))
    losing = _transposed(graph, winning)
    losses = graph("ReduceSum", graph("Mul", losing, losing), [2])
    # The equation of a class that is left out is share = 0.
    diagonal = graph("Mul", graph("Add", losses, graph("Sub", 1.0, kept)), identity)
    system = graph("Add", graph("Sub", both_kept, graph("Mul", winning, losing)), diagonal)
    shares = graph("Mul", graph("Max", _solve(graph, system, kept, classes), 1e-16), kept)
    return _normalize(graph, graph("Squeeze", shares, [2]))


def _transposed(graph: Graph, matrices: str) -> str:
    return graph("Transpose", matrices, perm=[0, 2, 1])


def _solve(graph: Graph, systems: str, sides: str, size: int) -> str:
    """Gauss-Jordan elimination for all rows at once. A definite system needs no pivoting."""

    def eliminate(iteration: str, state: str) -> str:
        place = graph("Unsqueeze", iteration, [0])
        equation = graph("Gather", state, place, axis=1)
        equation = graph("Div", equation, graph("Gather", equation, place, axis=2))
        rest = graph("Sub", state, graph("Mul", graph("Gather", state, place, axis=2), equation))
        return graph("Where", graph("Equal", np.arange(size)[:, None], iteration), equation, rest)

    solved = graph.repeat(size, graph("Concat", systems, sides, axis=2), DOUBLE, eliminate)
    return graph("Gather", solved, [size], axis=2)
