"""The isolation forest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import ensemble

from hingewood import _core
from hingewood._estimator.base import fitted
from hingewood._estimator.tasks import OutlierDetector
from hingewood._inputs.files import with_settings
from hingewood.ensemble._ensemble import Ensemble
from hingewood.tree import ExtraTreeRegressor
from hingewood.tree._single import SingleTree


class IsolationForest(Ensemble, OutlierDetector, ensemble.IsolationForest):  # type: ignore[misc]
    """Finds outliers as the rows that few random cuts set apart (Liu, Ting and Zhou, 2008).

    It is `sklearn.ensemble.IsolationForest`, with `n_jobs` and `categorical_features` as in
    `DecisionTreeClassifier`. The trees in `estimators_` predict path lengths.
    """

    _tree_class = ExtraTreeRegressor

    def __init__(
        self,
        *,
        n_estimators: int = 100,
        max_samples: float | str = "auto",
        contamination: float | str = "auto",
        max_features: float = 1.0,
        bootstrap: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        warm_start: bool = False,
        categorical_features: Any = "from_dtype",
    ) -> None:
        self._keep_params(locals())

    def decision_function(self, X: Any, **reading: Any) -> NDArray[np.float64]:
        """`score_samples` less `offset_`, which is below zero for an outlier."""
        return self._apply(with_settings(X, reading), _core.Model.decision_values, False).ravel()

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """The anomaly score, negated: the lower, the stranger."""
        return self.decision_function(X) + self.offset_

    @fitted
    def offset_(self) -> float:
        """The score below which a row is an outlier."""
        return _core.isolation(self._model)[1]

    @fitted
    def max_samples_(self) -> int:
        """The rows that each tree drew."""
        return _core.isolation(self._model)[0]

    @fitted
    def estimators_features_(self) -> list[NDArray[np.intp]]:
        """The columns that each of `estimators_` takes: all, whichever it drew."""
        return [np.arange(self.n_features_in_)] * len(self)

    @property
    def estimators_samples_(self) -> Any:
        raise AttributeError("an isolation forest does not keep its samples")

    def _member(self, index: int) -> SingleTree:
        tree = super()._member(index)
        tree.max_depth = tree.max_depth or (max(self.max_samples_, 2) - 1).bit_length()
        return tree

    def _can_share_fits(self) -> bool:
        return False

    def _convert_params(self, values: dict[str, Any]) -> None:
        super()._convert_params(values)
        values["max_features_per_tree"] = values.pop("max_features")
        if self.max_samples == "auto":
            values["max_samples"] = None

    def _set_library_params(self, values: dict[str, Any]) -> None:
        share, rows = values["max_features_per_tree"] or 1.0, values["max_samples"] or "auto"
        super()._set_library_params(values | {"max_features": share, "max_samples": rows})
