"""The fitted attributes and methods of forests."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import is_classifier

from hingewood import _core
from hingewood._estimator.base import Features, Training, fitted
from hingewood._inputs.arrays import as_weights, flat_if_single
from hingewood._inputs.files import with_settings
from hingewood._inputs.job import unchanged_on_failure, warn
from hingewood._inputs.labels import class_codes, target_column, target_columns
from hingewood._inputs.params import number, require_switch
from hingewood.ensemble._ensemble import Ensemble
from hingewood.tree._base import TreeClassifier, TreeRegressor

Metric = Callable[..., float]


class Forest(Ensemble):
    oob_score: bool | Metric
    _training: Training | None
    _oob_predictions: NDArray[np.float64]
    _oob_importances: NDArray[np.float64]
    _row_rates: NDArray[np.float64]

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grows the trees. `y` may have a column for each of several targets.

        `X` is an array, a sparse matrix or a data frame, which may have text columns and missing
        values. Rows are drawn in proportion to their sample weights times their class weights.
        """
        with unchanged_on_failure(self):
            super().fit(X, y, sample_weight)
            if callable(self.oob_score):
                self.oob_score_ = self._own_score(y, sample_weight)
        return self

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
            for name in ("oob_score", "conformal", "quantiles"):
                params.set(name, False)
            params.set("oob_importances", True)
            # A warm start that adds no tree only measures.
            with self._training_job() as job:
                measured = self._training(params, self._model, job)
            self._oob_importances = _core.out_of_bag_results(measured)[2]
            self._training = None
        return self._oob_importances

    def __dir__(self) -> list[str]:
        """A notebook reads each attribute in this list, and one of them costs a fit."""
        is_pending = self.__sklearn_is_fitted__() and self._oob_importances.size == 0
        return [name for name in super().__dir__() if name != "oob_importances_" or not is_pending]

    def _own_score(self, y: ArrayLike, sample_weight: ArrayLike | None) -> float:
        """A callable `oob_score` on the rows that were ever out of bag."""
        assert callable(self.oob_score)
        columns = [target_column(column) for column in target_columns(y).values()]
        predicted = self._require_oob_predictions().reshape(len(columns[0]), -1)
        scored = ~np.isnan(predicted[:, 0])
        if is_classifier(self):  # As in scikit-learn, the metric sees positions in `classes_`.
            classes = self.classes_ if self.n_outputs_ > 1 else [self.classes_]
            columns = list(map(class_codes, columns, classes))
            shares = np.split(predicted, np.cumsum(self.n_classes_)[:-1], axis=1)
            predicted = np.column_stack([each.argmax(axis=1) for each in shares])
        truth, predicted = flat_if_single(np.column_stack(columns)), flat_if_single(predicted)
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

    def _convert_params(self, values: dict[str, Any]) -> None:
        super()._convert_params(values)
        if not callable(self.oob_score):
            require_switch("oob_score", self.oob_score)
        values["oob_score"] = bool(self.oob_score)

    def _set_library_params(self, values: dict[str, Any]) -> None:
        super()._set_library_params(values)
        if values["oob_score"] == "auto":
            self.oob_score = values["bootstrap"]


class ForestClassifier(Forest, TreeClassifier):
    @fitted
    def oob_decision_function_(self) -> NDArray[np.float64]:
        """Each training row's probabilities by the trees that did not draw it, or NaN.

        Several targets are a third axis, on which those with fewer classes are padded with zeros.
        """
        columns = self._require_oob_predictions().reshape(-1, np.sum(self.n_classes_))
        if self.n_outputs_ == 1:
            return columns
        most = max(self.n_classes_)
        padded = [
            np.pad(each, [(0, 0), (0, most - each.shape[1])]) for each in self._by_target(columns)
        ]
        return np.stack(padded, axis=2)


class ForestRegressor(Forest, TreeRegressor):
    def predict_quantiles(
        self, X: Any, quantiles: ArrayLike, **reading: Any
    ) -> NDArray[np.float64]:
        """Rows x levels: the quantiles at levels from 0 to 1. It needs `quantiles=True`."""
        levels = [number("quantiles", level) for level in np.ravel(np.asarray(quantiles, object))]
        if not levels:
            raise _core.ParameterError("quantiles is empty; give levels, as in [0.05, 0.95]")
        return self._apply(with_settings(X, reading), _core.Model.quantiles, levels)

    @fitted
    def oob_prediction_(self) -> NDArray[np.float64]:
        """Each training row's prediction by the trees that did not draw it, or NaN."""
        return flat_if_single(self._require_oob_predictions().reshape(-1, self.n_outputs_))
