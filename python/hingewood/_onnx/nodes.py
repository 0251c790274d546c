"""Lays the trees out as tables, in which one kind of step serves every node."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from hingewood._onnx.graph import require_room


@dataclass
class Nodes:
    """The nodes of all trees, numbered in one run.

    A row passes a node's test if its cell is at most the threshold, or a listed category. Columns
    from `width` on are copies in which a missing value is minus infinity, and so passes. A leaf
    leads to itself.
    """

    width: int
    roots: list[int] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)
    thresholds: list[float] = field(default_factory=list)
    children: list[int] = field(default_factory=list)  # Two a node: on failing, on passing.
    listed: list[tuple[int, int]] = field(default_factory=list)  # Of a node and a category.
    depth: int = 0

    def add_tree(self, tree: dict[str, list[Any]], columns: list[dict[str, Any]]) -> None:
        root = len(self.columns)
        self.roots.append(root)
        self.depth = max(self.depth, _depth(tree))
        parts = ("column", "threshold", "left", "right", "missing_left", "categories")
        entries = zip(*(tree[part] for part in parts), strict=True)
        for node, entry in enumerate(entries, root):
            column, threshold, left, right, missing_left, categories = entry
            if column < 0:
                self._add(0, 0, node, node)
            elif categories is None:
                limit = np.inf if threshold is None else threshold
                copy = column + self.width if missing_left else column
                self._add(copy, limit, root + right, root + left)
            else:
                names = columns[column]["categories"]
                self.listed += [(node, code) for code in categories if names[code] != ""]
                usual, other = (left, right) if missing_left else (right, left)
                self._add(column, -np.inf, root + usual, root + other)

    def _add(self, column: int, threshold: float, failing: int, passing: int) -> None:
        self.columns.append(column)
        self.thresholds.append(threshold)
        self.children += (failing, passing)


def _depth(tree: dict[str, list[Any]]) -> int:
    depth, level = -1, [0]
    while level:
        splits = [node for node in level if tree["column"][node] >= 0]
        level = [tree[side][node] for node in splits for side in ("left", "right")]
        depth += 1
    return depth


def leaf_shares(
    trees: list[dict[str, list[Any]]], counts: list[int], hard: bool
) -> tuple[Any, Any]:
    """A table with each distinct row of outputs, and each node's row in it.

    `counts` has the outputs of each target.
    """
    classes, owners = sum(counts), np.repeat(np.arange(len(counts)), counts)
    positions: dict[tuple[tuple[int, float], ...], int] = {}
    places = []
    for value in (value for tree in trees for value in tree["value"]):
        shares = tuple(map(tuple, value or ()))
        if hard:
            by_target = groupby(shares, key=lambda entry: owners[entry[0]])
            shares = tuple((max(own, key=lambda entry: entry[1])[0], 1.0) for _, own in by_target)
        places.append(positions.setdefault(shares, len(positions)))
    require_room(8 * len(positions) * classes)
    table = np.zeros((len(positions), classes))
    for shares, position in positions.items():
        for label, share in shares:
            table[position, label] = share
    return table, np.array(places, np.int32)
