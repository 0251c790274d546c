"""A fitted tree's nodes, and the `tree_` that is made of them."""

from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from hingewood import _core
from hingewood._sklearn_private import Tree, new_tree


@dataclass(frozen=True, eq=False, repr=False)
class TreeArrays:
    """The nodes in depth-first order, with the names and meanings of scikit-learn's `Tree`.

    A split on categories has the threshold NaN. `listed_categories` maps its node to the categories
    that go opposite to missing values; all others go with them.
    """

    children_left: NDArray[np.int64]
    children_right: NDArray[np.int64]
    feature: NDArray[np.int64]
    threshold: NDArray[np.float64]
    missing_go_to_left: NDArray[np.uint8]
    listed_categories: dict[int, tuple[str, ...]]
    n_node_samples: NDArray[np.int64]
    weighted_n_node_samples: NDArray[np.float64]
    impurity: NDArray[np.float64]
    value: NDArray[np.float64]
    max_depth: int
    n_leaves: int
    n_features: int
    classes_by_target: tuple[int, ...] = ()  # Empty unless there are several.

    @classmethod
    def of(cls, model: _core.Model) -> "TreeArrays":
        arrays = _core.tree_arrays(model)
        flat = arrays.pop("value")
        counts = tuple(max(count, 1) for _, _, count in model.targets())
        widths = np.array(counts or [flat.shape[1]])
        value = np.zeros((len(flat), len(widths), widths.max()))
        value[:, np.arange(widths.max()) < widths[:, None]] = flat
        return cls(**arrays, value=value, classes_by_target=counts)

    @property
    def n_classes(self) -> NDArray[np.intp]:
        return np.array(self.classes_by_target or [self.max_n_classes], np.intp)

    @property
    def max_n_classes(self) -> int:
        return int(self.value.shape[2])

    @property
    def n_outputs(self) -> int:
        return int(self.value.shape[1])

    @property
    def node_count(self) -> int:
        return len(self.feature)

    @property
    def capacity(self) -> int:
        return self.node_count

    def for_floats(self) -> Any:
        """scikit-learn's own class. Each threshold is the highest float32 that goes left, so that
        a tool which stores floats sends float32 rows the same way."""
        with np.errstate(over="ignore"):
            nearest = self.threshold.astype(np.float32)
        below = np.nextafter(nearest, np.float32(-np.inf))
        return new_tree(Tree, self, np.where(nearest > self.threshold, below, nearest))

    def as_attribute(self) -> "FittedTree":
        tree: FittedTree = new_tree(
            CategoricalTree if self.listed_categories else FittedTree, self, self.threshold
        )
        tree.listed_categories = self.listed_categories
        return tree


def _read_only(name: str) -> Any:
    def view(tree: Any) -> Any:
        array = getattr(Tree, name).__get__(tree)
        array.flags.writeable = False
        return array

    return property(view)


class FittedTree(Tree):  # type: ignore[misc]
    """Read-only, since the estimator does not predict by it."""

    listed_categories: dict[int, tuple[str, ...]]

    children_left: NDArray[np.int64] = _read_only("children_left")
    children_right: NDArray[np.int64] = _read_only("children_right")
    feature: NDArray[np.int64] = _read_only("feature")
    threshold: NDArray[np.float64] = _read_only("threshold")
    numeric_threshold: NDArray[np.float64] = _read_only("threshold")
    missing_go_to_left: NDArray[np.uint8] = _read_only("missing_go_to_left")
    n_node_samples: NDArray[np.int64] = _read_only("n_node_samples")
    weighted_n_node_samples: NDArray[np.float64] = _read_only("weighted_n_node_samples")
    impurity: NDArray[np.float64] = _read_only("impurity")
    value: NDArray[np.float64] = _read_only("value")

    def __reduce__(self) -> tuple[Any, ...]:
        _, arguments, state = super().__reduce__()
        return type(self), arguments, state | {"listed_categories": self.listed_categories}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self.listed_categories = state.get("listed_categories", {})


def _refuse(*_: object) -> NoReturn:
    raise _core.Error(
        "the tree splits on categories, which scikit-learn's trees cannot hold; one-hot encode "
        "such columns and fit again, or use rules(), explain(), effect() and "
        "tree_.numeric_threshold"
    )


class CategoricalTree(FittedTree):
    """Refuses whatever would send a row down a split on categories as if it were on a number."""

    threshold: Any = property(_refuse)
    apply = predict = decision_path = compute_partial_dependence = _refuse
