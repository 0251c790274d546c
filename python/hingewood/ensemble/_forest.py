"""The fitted attributes and methods of forests."""

from collections.abc import Callable, Iterator
from functools import partial
from inspect import signature
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import is_classifier, is_regressor

from hingewood import _core
from hingewood._estimator.base import Features, Training, fitted
from hingewood._inputs.arrays import as_weights
from hingewood._inputs.job import unchanged_on_failure, warn
from hingewood._inputs.labels import class_codes, target_column, target_values, typed_params
from hingewood._inputs.params import require_switch
from hingewood.tree._base import TreeModel
from hingewood.tree._single import SingleTree

Metric = Callable[..., float]


class Forest(TreeModel):
    _model_name = "forest"
    _tree_class: ClassVar[type[SingleTree]]

    oob_score: bool | Metric
    _training: Training | None
    _oob_predictions: NDArray[np.float64]
    _oob_importances: NDArray[np.float64]
    _row_rates: NDArray[np.float64]

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grows the trees.

        `X` is an array, a sparse matrix or a data frame, which may have text columns and missing
        values. Rows are drawn in proportion to their sample weights times their class weights.
        """
        if is_regressor(self) and y is not None:
            y = target_values(y).copy()  # `oob_importances_` reads it later.
        with unchanged_on_failure(self):
            super().fit(X, y, sample_weight)
            if callable(self.oob_score):
                self.oob_score_ = self._own_score(y, sample_weight)
        return self

    def apply(self, X: Any) -> NDArray[np.int64]:
        """The node of the leaf that each row reaches, with a column for each tree."""
        return self._apply(X, _core.leaf_nodes)

    def decision_path(self, X: Any) -> tuple[Any, NDArray[np.int64]]:
        """The trees' `decision_path` side by side, and the column at which each starts."""
        return self._paths(X)

    @fitted
    def estimators_(self) -> list[SingleTree]:
        """A copy of each tree as an estimator. A classifier's predict positions in `classes_`."""
        return [self._member(index) for index in range(len(self))]

    @fitted
    def estimator_(self) -> SingleTree:
        """An unfitted tree of the kind that the forest holds."""
        return self._tree_class()

    @property
    def estimators_samples_(self) -> list[NDArray[np.int32]]:
        """The rows that each tree drew, in rising order. They are made anew on each access."""
        self._require_fit()
        rows = np.arange(self._model.training_rows, dtype=np.int32)
        samples = (
            _core.tree_sample(self._model, index, self._row_rates) for index in range(len(self))
        )
        return [rows.repeat(counts) for counts in samples]

    @fitted
    def oob_importances_(self) -> NDArray[np.float64]:
        """How far the trees' out-of-bag score falls when each column is shuffled.

        It is computed on first access, from a copy of the training data that is kept until then.
        """
        if self._oob_importances.size == 0:
            params = self._model.params()
            if not params.values()["bootstrap"]:
                raise AttributeError("oob_importances_ needs bootstrap=True; fit again with it")
            if self._training is None:
                raise AttributeError(
                    "oob_importances_ needs the training data, which a pickle or a model file "
                    "does not hold; read it before pickling, or fit again"
                )
            params.set("oob_score", False)
            params.set("oob_importances", True)
            # A warm start that adds no tree only measures.
            with self._training_job() as job:
                measured = self._training(params, self._model, job)
            self._oob_importances = _core.out_of_bag_results(measured)[2]
            self._training = None
        return self._oob_importances

    def __len__(self) -> int:
        self._require_fit()
        return _core.tree_count(self._model)

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, index: int) -> SingleTree:
        return self.estimators_[index]

    def __iter__(self) -> Iterator[SingleTree]:
        return iter(self.estimators_)

    def __dir__(self) -> list[str]:
        """A notebook reads each attribute in this list, and one of them costs a fit."""
        is_pending = self.__sklearn_is_fitted__() and self._oob_importances.size == 0
        return [name for name in super().__dir__() if name != "oob_importances_" or not is_pending]

    def _member(self, index: int) -> SingleTree:
        model = _core.single_tree(self._model, index)
        tree = self._tree_class(n_jobs=self.n_jobs)
        tree._set_library_params(typed_params(model))
        tree._set_model(model, list(vars(self).get("feature_names_in_", [])), by_name=True)
        if is_classifier(self):
            tree.classes_ = np.arange(len(self.classes_), dtype=np.float64)
        return tree

    def _own_score(self, y: ArrayLike, sample_weight: ArrayLike | None) -> float:
        """A callable `oob_score` on the rows that were ever out of bag."""
        assert callable(self.oob_score)
        truth, predicted = target_column(y), self._require_oob_predictions()
        scores = predicted.reshape(len(truth), -1)
        if is_classifier(self):  # As in scikit-learn, the metric sees positions in `classes_`.
            truth, predicted = class_codes(truth, self.classes_), scores.argmax(axis=1)
        scored = ~np.isnan(scores[:, 0])
        weights = as_weights(sample_weight, len(truth))
        if weights.size and "sample_weight" in signature(self.oob_score).parameters:
            return self.oob_score(truth[scored], predicted[scored], sample_weight=weights[scored])
        if weights.size and np.ptp(weights[weights > 0]) > 0:
            message = "oob_score has no parameter sample_weight, so it counts each row once"
            warn(f"{message}; give it one", UserWarning)
        return self.oob_score(truth[scored], predicted[scored])

    def _require_oob_predictions(self) -> NDArray[np.float64]:
        if self._oob_predictions.size == 0:
            raise AttributeError(
                "there are no out-of-bag predictions; fit with oob_score=True, and keep the "
                "estimator or its pickle, since a model file does not hold them"
            )
        return self._oob_predictions

    def _set_model(self, model: _core.Model, names: list[str], by_name: bool) -> None:
        super()._set_model(model, names, by_name)
        self._training = None
        score, self._oob_predictions, self._oob_importances, self._row_rates = (
            _core.out_of_bag_results(model)
        )
        self.__dict__.pop("oob_score_", None)
        if score is not None:
            self.oob_score_ = score

    def _after_fit(self, features: Features, examples: _core.Examples) -> None:
        if self._model.params().values()["bootstrap"]:
            # Copied only now, when the fit's own working memory is free again.
            self._training = partial(_core.train, _core.own_rows(examples))

    def _keep_training(self, training: Training) -> None:
        if self._model.params().values()["bootstrap"]:
            self._training = training

    def _can_share_fits(self) -> bool:
        return super()._can_share_fits() and not callable(self.oob_score)

    def _seed(self) -> int:
        is_warm = self.warm_start and self.__sklearn_is_fitted__()
        if is_warm and not isinstance(self.random_state, Integral):
            # The seed decides which rows the earlier trees drew.
            earlier = self._model.params().values()["random_state"]
            assert isinstance(earlier, int)
            return earlier
        return super()._seed()

    def _convert_params(self, values: dict[str, Any]) -> None:
        super()._convert_params(values)
        if not callable(self.oob_score):
            require_switch("oob_score", self.oob_score)
        values["oob_score"] = bool(self.oob_score)

    def _set_library_params(self, values: dict[str, Any]) -> None:
        super()._set_library_params(values)
        if values["oob_score"] == "auto":
            self.oob_score = values["bootstrap"]
