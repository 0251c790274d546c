"""The fitted attributes and methods of forests."""

from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hingewood import _core
from hingewood._base import Training, fitted
from hingewood._labels import typed_params
from hingewood._params import require_switch
from hingewood._single_tree import SingleTree
from hingewood._trees import TreeModel

Metric = Callable[[Any, Any], float]


class Forest(TreeModel):
    _model_name = "forest"
    _tree_kind: ClassVar[type[SingleTree]]

    oob_score: bool | Metric
    _training: Training | None
    _predictions: NDArray[np.float64]
    _importances: NDArray[np.float64]

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grows the trees.

        `X` is an array, a sparse matrix or a data frame, which may have text columns and missing
        values. Rows are drawn uniformly, and take their sample weights into the trees.
        """
        super().fit(X, y, sample_weight)
        if callable(self.oob_score):
            self.oob_score_ = self.oob_score(*self._out_of_bag_pair(y))
        return self

    def apply(self, X: Any) -> NDArray[np.int64]:
        """The node of the leaf that each row reaches, with a column for each tree."""
        return self._leaves(X)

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
        return self._tree_kind()

    @property
    def estimators_samples_(self) -> list[NDArray[np.int32]]:
        """The rows that each tree drew, in rising order. They are made anew on each access."""
        self._require_fit()
        rows = np.arange(self._model.training_rows, dtype=np.int32)
        return [rows.repeat(_core.tree_sample(self._model, index)) for index in range(len(self))]

    @fitted
    def oob_importances_(self) -> NDArray[np.float64]:
        """How far a tree's out-of-bag score falls on average when each column is shuffled.

        It is computed on first access, from training data that must not have changed since.
        """
        if self._importances.size == 0:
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
            self._importances = _core.out_of_bag_results(measured)[2]
            self._training = None
        return self._importances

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
        is_pending = self.__sklearn_is_fitted__() and self._importances.size == 0
        return [name for name in super().__dir__() if name != "oob_importances_" or not is_pending]

    def _member(self, index: int) -> SingleTree:
        model = _core.single_tree(self._model, index)
        tree = self._tree_kind(n_jobs=self.n_jobs)
        tree._take_library_params(typed_params(model))
        tree._adopt(model, list(vars(self).get("feature_names_in_", [])), by_name=True)
        return tree

    def _out_of_bag_pair(self, y: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
        """The truth and the prediction for each row that was ever out of bag."""
        raise NotImplementedError

    def _kept_predictions(self) -> NDArray[np.float64]:
        if self._predictions.size == 0:
            raise AttributeError(
                "there are no out-of-bag predictions; fit with oob_score=True, and keep the "
                "estimator or its pickle, since a model file does not hold them"
            )
        return self._predictions

    def _adopt(self, model: _core.Model, names: list[str], by_name: bool) -> None:
        super()._adopt(model, names, by_name)
        self._training = None
        score, self._predictions, self._importances = _core.out_of_bag_results(model)
        self.__dict__.pop("oob_score_", None)
        if score is not None:
            self.oob_score_ = score

    def _keep_training(self, training: Training) -> None:
        if self._model.params().values()["bootstrap"]:
            self._training = training

    def _seed(self) -> int:
        goes_on = self.warm_start and self.__sklearn_is_fitted__()
        if goes_on and not isinstance(self.random_state, Integral):
            # The seed decides which rows the earlier trees drew.
            earlier = self._model.params().values()["random_state"]
            assert isinstance(earlier, int)
            return earlier
        return super()._seed()

    def _library_params(self, **replaced: Any) -> _core.Params:
        if not callable(self.oob_score):
            require_switch("oob_score", self.oob_score)
        return super()._library_params(oob_score=bool(self.oob_score), **replaced)

    def _take_library_params(self, values: dict[str, Any]) -> None:
        super()._take_library_params(values)
        if values["oob_score"] == "auto":
            self.oob_score = values["bootstrap"]
