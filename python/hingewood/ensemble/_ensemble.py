"""What forests and isolation forests share: a sequence of trees."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier

from hingewood import _core
from hingewood._estimator.base import fitted
from hingewood._inputs.labels import typed_params
from hingewood.tree._base import TreeModel
from hingewood.tree._single import SingleTree


class Ensemble(TreeModel):
    _model_name = "forest"
    _tree_class: ClassVar[type[SingleTree]]

    estimator_params = ()

    @property
    def estimator(self) -> SingleTree:
        """As `estimator_`, before a fit too."""
        return self._tree_class()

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

    def __len__(self) -> int:
        self._require_fit()
        return _core.tree_count(self._model)

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, index: int) -> SingleTree:
        return self.estimators_[index]

    def __iter__(self) -> Iterator[SingleTree]:
        return iter(self.estimators_)

    def _member(self, index: int) -> SingleTree:
        model = _core.single_tree(self._model, index)
        tree = self._tree_class(n_jobs=self.n_jobs)
        tree._set_library_params(typed_params(model))
        tree._set_model(model, list(vars(self).get("feature_names_in_", [])), by_name=True)
        if is_classifier(self):
            positions = [np.arange(count, dtype=np.float64) for count in np.ravel(self.n_classes_)]
            tree.classes_ = positions if self.n_outputs_ > 1 else positions[0]
        return tree

    def _seed(self) -> int:
        is_warm = self.warm_start and self.__sklearn_is_fitted__()
        if is_warm and not isinstance(self.random_state, Integral):
            # The seed decides which rows the earlier trees drew.
            earlier = self._model.params().values()["random_state"]
            assert isinstance(earlier, int)
            return earlier
        return super()._seed()
