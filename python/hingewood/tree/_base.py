"""What trees and forests share."""

from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_sample_weight

from hingewood import _core
from hingewood._estimator.base import Estimator, Features, fitted
from hingewood._estimator.tasks import Classifier, Regressor
from hingewood._inputs.arrays import csr
from hingewood._inputs.job import warn
from hingewood._inputs.labels import target_columns
from hingewood._inputs.params import seed_of
from hingewood.tree._categories import features_of_mixed_array, with_categories

MaxFeatures = float | str | None


class TreeModel(Estimator):
    _depends_on_row_order = True

    categorical_features: Any
    monotonic_cst: Any
    random_state: Any

    @fitted
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of the impurity that the splits remove."""
        return _core.feature_importances(self._model)

    @fitted
    def n_outputs_(self) -> int:
        """The number of targets."""
        return max(len(self._model.targets()), 1)

    def for_target(self, target: str | int) -> Self:
        """The same trees as a model of one of several targets, given by name or position."""
        self._require_fit()
        names = [name for name, _, _ in self._model.targets()]
        position = target if isinstance(target, int) else None
        name = names[position] if position is not None and names else str(target)
        one = copy(self)
        columns = list(vars(self).get("feature_names_in_", []))
        one._set_model(self._model.for_target(name), columns, self._by_name)
        one._column_labels = self._column_labels
        if hasattr(self, "classes_"):
            one.classes_ = self.classes_[names.index(name)]
        return one

    def _target_columns(self, y: Any) -> dict[str, Any]:
        return {"": y} if self._task == "outliers" else target_columns(y)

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
        if isinstance(criterion := values.get("criterion"), str) and criterion == "friedman_mse":
            message = 'criterion="friedman_mse" is deprecated; it is the same as "squared_error"'
            warn(message, FutureWarning)
        values["monotonic_cst"] = _comma_separated(values.get("monotonic_cst"))

    def _set_library_params(self, values: dict[str, Any]) -> None:
        # "auto" is the library's word for what the estimator's own default does.
        values = {name: value for name, value in values.items() if value != "auto"}
        super()._set_library_params(values)
        self.random_state = values["random_state"]
        if isinstance(directions := values["monotonic_cst"], str):
            self.monotonic_cst = [int(each) for each in directions.split(",")]
        elif directions is not None:
            self.monotonic_cst = {name: int(each) for name, each in directions.items()}


def _comma_separated(directions: Any) -> Any:
    """A list as the library's table takes it, which also says what is wrong with anything else."""
    if np.ndim(directions) != 1:
        return directions
    return ",".join(str(int(each) if each in (-1, 0, 1) else each) for each in directions)


class TreeClassifier(Classifier, TreeModel):
    def predict(self, X: Any, *, threshold: float | None = None, **reading: Any) -> NDArray[Any]:
        """The class of each row, with a column for each of several targets.

        A `threshold` stands in for `threshold_`.
        """
        indices, classes = self._class_indices(X, threshold, reading), self.classes_
        if type(classes) is list:
            is_alike = len({each.dtype.kind for each in classes}) == 1
            indices = indices.reshape(-1, len(classes))
            classes = np.concatenate(classes, dtype=None if is_alike else object)
        labels: NDArray[Any] = classes.take(indices)
        return labels

    # Unlike the inherited methods these are always there, which saves time on a single row.
    def predict_proba(self, X: Any, **reading: Any) -> Any:
        """The probability of each of `classes_`, or a list of those for several targets."""
        return self._by_target(self._predict(X, reading, probabilities=True))

    def predict_log_proba(self, X: Any, **reading: Any) -> Any:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return self._by_target(np.log(self._predict(X, reading, probabilities=True)))

    @fitted
    def n_classes_(self) -> Any:
        """The number of classes, or an array of them for several targets."""
        classes = self.classes_
        return np.array(list(map(len, classes))) if type(classes) is list else len(classes)

    def _by_target(self, columns: NDArray[np.float64]) -> Any:
        if type(self.classes_) is not list:
            return columns
        return np.split(columns, np.cumsum(self.n_classes_)[:-1], axis=1)

    def _convert_params(self, values: dict[str, Any]) -> None:
        super()._convert_params(values)
        if isinstance(self.class_weight, list):
            values["class_weight"] = None

    def _row_weights(self, weights: NDArray[np.float64], y: Any) -> NDArray[np.float64]:
        """A dictionary for each target is a factor on each row."""
        if not isinstance(self.class_weight, list):
            return weights
        count = len(target_columns(y))
        if len(self.class_weight) != count:
            raise _core.ParameterError(
                f"class_weight is a list of {len(self.class_weight)}; give a dictionary for each "
                f"column of y, which has {count}"
            )
        choice = self.class_weight[0] if count == 1 else self.class_weight
        factors: NDArray[np.float64] = compute_sample_weight(choice, np.asarray(y))
        return factors * weights if weights.size else factors


class TreeRegressor(Regressor, TreeModel):
    def predict(self, X: Any, **reading: Any) -> NDArray[np.float64]:
        """The value for each row, with a column for each of several targets."""
        values = self._predict(X, reading)
        return values if self.n_outputs_ == 1 else values.reshape(-1, self.n_outputs_)
