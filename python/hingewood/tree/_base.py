"""What trees and forests share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from hingewood import _core
from hingewood._estimator.base import Estimator, Features, fitted
from hingewood._estimator.tasks import Classifier
from hingewood._inputs.arrays import csr
from hingewood._inputs.job import warn
from hingewood._inputs.params import seed_of
from hingewood.tree._categories import features_of_mixed_array, with_categories

MaxFeatures = float | str | None


class TreeModel(Estimator):
    _depends_on_row_order = True

    categorical_features: Any
    criterion: str
    monotonic_cst: Any
    random_state: Any

    @fitted
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of the impurity that the splits remove."""
        return _core.feature_importances(self._model)

    @fitted
    def n_outputs_(self) -> int:
        """Always 1."""
        return 1

    def _paths(self, X: Any) -> tuple[Any, NDArray[np.int64]]:
        nodes, row_starts, tree_starts = self._apply(X, _core.decision_paths)
        shape = (len(row_starts) - 1, int(tree_starts[-1]))
        return csr((np.ones_like(nodes), nodes, row_starts), shape), tree_starts

    def _training_features(self, X: Any) -> Features:
        choice = self.categorical_features
        mixed = features_of_mixed_array(X, choice)
        return mixed or with_categories(super()._training_features(X), X, choice)

    def _seed(self) -> int:
        fresh = self.random_state is None
        return seed_of(check_random_state(None) if fresh else self.random_state)

    def _convert_params(self, values: dict[str, Any]) -> None:
        super()._convert_params(values)
        if isinstance(self.criterion, str) and self.criterion == "friedman_mse":
            message = 'criterion="friedman_mse" is deprecated; it is the same as "squared_error"'
            warn(message, FutureWarning)
        values["monotonic_cst"] = _comma_separated(self.monotonic_cst)

    def _set_library_params(self, values: dict[str, Any]) -> None:
        # "auto" is the library's word for what the estimator's own default does.
        values = {name: value for name, value in values.items() if value != "auto"}
        super()._set_library_params(values)
        self.random_state = values["random_state"]
        if self.monotonic_cst is not None:
            self.monotonic_cst = [int(each) for each in self.monotonic_cst.split(",")]


def _comma_separated(directions: Any) -> Any:
    """A list as the library's table takes it, which also says what is wrong with anything else."""
    if np.ndim(directions) != 1:
        return directions
    return ",".join(str(int(each) if each in (-1, 0, 1) else each) for each in directions)


class TreeClassifier(Classifier):
    # Unlike the inherited method it is always there, which saves time on a single row.
    def predict_proba(self, X: Any, **reading: Any) -> NDArray[np.float64]:
        """The probability of each of `classes_`. The highest is the class that `predict` gives."""
        return self._predict(X, reading, probabilities=True)

    @fitted
    def n_classes_(self) -> int:
        """The number of classes."""
        return len(self.classes_)
