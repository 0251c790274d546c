"""Walks all rows down all trees at once, a level at a time.

TreeEnsemble would be faster, but a runtime may add its trees in any order, which changes who wins
a tie.
"""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np

from hingewood._onnx.graph import DOUBLE, INT32, INT64, ML_DOMAIN, Graph
from hingewood._onnx.inputs import Rows
from hingewood._onnx.labels import add_label, class_for
from hingewood._onnx.nodes import Nodes, leaf_shares


def add_trees(graph: Graph, rows: Rows, description: dict[str, Any]) -> None:
    trees = description["trees"]
    nodes = Nodes(len(rows.category_counts))
    for tree in trees:
        nodes.add_tree(tree, description["input"]["columns"])
    leaves = _walk(graph, rows, nodes)

    def mean(width: int, outcome: Callable[[str], str]) -> str:
        def add(iteration: str, total: str) -> str:
            return graph("Add", total, outcome(graph("Gather", leaves, iteration)))

        total = graph.repeat(len(trees), graph.zeros(rows.cells, width), DOUBLE, add)
        return graph("Div", total, float(len(trees)))

    targets, task = description["targets"], description["task"]
    if task != "classify" and not targets:
        values = np.array([[value or 0] for tree in trees for value in tree["value"]], np.float64)
        means = mean(1, lambda leaf: graph("Gather", values, leaf))
        if task == "regress":
            graph.output("value", means)
        else:
            _add_isolation(graph, means, description)
        return
    counts = [target["classes"] or 1 for target in targets] or [len(description["labels"])]
    table, places = leaf_shares(trees, counts, description["params"].get("voting") == "hard")
    means = mean(sum(counts), lambda leaf: graph("Gather", table, graph("Gather", places, leaf)))
    if task == "regress":
        graph.output("value", means, width=len(targets))
        return
    for number, (count, end) in enumerate(zip(counts, accumulate(counts), strict=True)):
        own, proba, suffix = description, means, ""
        if targets:
            labels = description["labels"][end - count : end]
            own, suffix = description | targets[number] | {"labels": labels}, f"_{number}"
            proba = graph("Slice", means, [end - count], [end], [1])
        add_label(graph, class_for(graph, proba, own), own, f"label{suffix}")
        graph.output(f"probabilities{suffix}", proba, width=count)


def _add_isolation(graph: Graph, paths: str, description: dict[str, Any]) -> None:
    usual, offset = (description["isolation"][name] for name in ("usual_path", "offset"))
    powers = graph("Div", paths, -usual) if usual > 0 else graph("Sub", paths, 1.0)
    decisions = graph("Sub", graph("Neg", graph("Pow", 2.0, powers)), offset)
    graph.output("label", graph("Where", graph("GreaterOrEqual", decisions, 0.0), 1, -1), INT64)
    graph.output("decisions", decisions)


def _walk(graph: Graph, rows: Rows, nodes: Nodes) -> str:
    """The leaf that each row reaches, with a line for each tree."""
    shape = graph("Concat", [len(nodes.roots)], graph.row_count(rows.cells), axis=0)
    roots = graph("Expand", np.array(nodes.roots, np.int32)[:, None], shape)
    if nodes.depth == 0:
        return roots
    missing = graph("IsNaN", rows.cells)
    copies = graph("Concat", rows.cells, graph("Where", missing, -np.inf, rows.cells), axis=1)
    by_column = graph("Transpose", copies)

    def step(_iteration: str, places: str) -> str:
        def of_node(table: list[Any], dtype: type, indices: str = places) -> str:
            return graph("GatherElements", np.array(table, dtype), indices)

        columns = graph("Reshape", of_node(nodes.columns, np.int32), shape, allowzero=1)
        cells = graph("Reshape", graph("GatherElements", by_column, columns), [-1])
        passes = graph("LessOrEqual", cells, of_node(nodes.thresholds, np.float64))
        if nodes.listed:
            listed = _is_listed(graph, places, cells, nodes, max(rows.category_counts))
            passes = graph("Or", passes, listed)
        sides = graph("Add", graph("Add", places, places), graph("Cast", passes, to=INT32))
        return of_node(nodes.children, np.int32, sides)

    leaves = graph.repeat(nodes.depth, graph("Reshape", roots, [-1]), INT32, step)
    return graph("Reshape", leaves, shape, allowzero=1)


def _is_listed(graph: Graph, places: str, cells: str, nodes: Nodes, most_categories: int) -> str:
    """Looks each pair of a node and a category up in a hash table."""
    # Other nodes see any number, and all see NaN. Neither may reach into another node's keys.
    limit = float(most_categories)
    known = graph("And", graph("GreaterOrEqual", cells, 0.0), graph("Less", cells, limit))
    codes = graph("Cast", graph("Where", known, cells, limit), to=INT64)
    stride = most_categories + 1
    found = graph(
        "LabelEncoder",
        graph("Add", graph("Mul", graph("Cast", places, to=INT64), stride), codes),
        domain=ML_DOMAIN,
        keys_int64s=[node * stride + code for node, code in nodes.listed],
        values_int64s=[1] * len(nodes.listed),
        default_int64=0,
    )
    return graph("Greater", found, 0)
