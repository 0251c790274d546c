"""A fitted tree's `tree_`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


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
    n_outputs: int = 1

    def __post_init__(self) -> None:
        for member in vars(self).values():
            if isinstance(member, np.ndarray):
                member.flags.writeable = False

    @property
    def node_count(self) -> int:
        return len(self.feature)

    @property
    def capacity(self) -> int:
        return self.node_count

    @property
    def max_n_classes(self) -> int:
        return int(self.value.shape[2])

    @property
    def n_classes(self) -> NDArray[np.intp]:
        return np.array([self.max_n_classes], np.intp)
