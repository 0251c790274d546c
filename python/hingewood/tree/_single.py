"""The fitted attributes and methods of a single tree."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.utils import Bunch

from hingewood import _core
from hingewood._estimator.base import fitted
from hingewood._inputs.params import require_switch
from hingewood._tree_arrays import FittedTree, TreeArrays
from hingewood.tree._base import TreeModel


class SingleTree(TreeModel):
    _model_name = "tree"

    search: str
    time_limit: float | None
    verbose = 0
    warm_start = False

    def fit(
        self, X: Any, y: Any, sample_weight: ArrayLike | None = None, check_input: bool = True
    ) -> Self:
        """Grows the tree. `y` may have a column for each of several targets.

        `X` is an array, a sparse matrix or a data frame, which may have text columns and missing
        values. `check_input` is a hint that never changes a result: the checks cost too little.
        """
        require_switch("check_input", check_input)
        if sparse.issparse(y):
            raise TypeError("y is sparse, and a tree needs it dense; call y.toarray()")
        is_column = getattr(y, "shape", ())[1:] == (1,)
        super().fit(X, np.asarray(y).ravel() if is_column else y, sample_weight)
        return self

    def predict(self, X: Any, check_input: bool = True, **reading: Any) -> NDArray[Any]:
        """The prediction for each row, with a column for each of several targets."""
        predictions: NDArray[Any] = super().predict(X, **reading)
        return predictions

    def apply(self, X: Any, check_input: bool = True) -> NDArray[np.int64]:
        """The node of the leaf that each row reaches."""
        return self._apply(X, _core.leaf_nodes).ravel()

    def decision_path(self, X: Any, check_input: bool = True) -> Any:
        """A sparse matrix of rows by nodes, with a 1 where the row passes the node."""
        return self._paths(X)[0]

    def rules(self) -> str:
        """The tree as text, with a line for each branch."""
        self._require_fit()
        return _core.rules(self._model)

    def get_depth(self) -> int:
        """The most splits from the root to a leaf. One with many branches counts once."""
        return int(self.tree_.max_depth)

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        return int(self.tree_.n_leaves)

    def cost_complexity_pruning_path(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Any:
        """The `ccp_alphas` at which pruning cuts, and the `impurities` of the leaves at each."""
        if self.search != "greedy":
            raise _core.ParameterError(
                'the optimal search has no pruning path; try values of ccp_alpha, or give "cv"'
            )
        unpruned = clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight)
        alphas, impurities = _core.pruning_path(unpruned._model)
        return Bunch(ccp_alphas=alphas, impurities=impurities)

    @fitted
    def tree_(self) -> FittedTree:
        """The nodes, as a read-only `Tree` of scikit-learn's."""
        return TreeArrays.of(self._model).as_attribute()

    @fitted
    def max_features_(self) -> int:
        """The number of columns that `max_features` stands for."""
        return _core.columns_per_split(self._model)

    @fitted
    def ccp_alpha_(self) -> float:
        """The alpha that the tree was pruned with."""
        return _core.pruning_alpha(self._model)

    @fitted
    def objective_(self) -> float:
        """The weighted training error plus `ccp_alpha` for each leaf, as a share of the weight."""
        return self._proof.objective

    @fitted
    def lower_bound_(self) -> float:
        """The objective that no tree of `max_depth` can beat."""
        return self._proof.lower_bound

    @fitted
    def optimal_(self) -> bool:
        """Whether `objective_` meets `lower_bound_`."""
        return self._proof.is_optimal

    @fitted
    def restricted_columns_(self) -> NDArray[np.intp]:
        """The columns of which the bound covers only some subsets of the categories."""
        return self._proof.restricted_columns().astype(np.intp)

    @property
    def _proof(self) -> _core.TreeProof:
        proof = _core.tree_proof(self._model)
        if proof is None:
            raise AttributeError('only a tree that was fitted with search="optimal" has a proof')
        return proof

    def _can_share_fits(self) -> bool:
        return super()._can_share_fits() and self.time_limit is None

    def _convert_params(self, values: dict[str, Any]) -> None:
        super()._convert_params(values)
        for name in ("time_limit", "max_cuts") if self.search == "greedy" else ():
            if values.pop(name) is not None:
                raise _core.ParameterError(
                    f'{name} does not apply to the greedy search; give search="optimal"'
                )

    def _explain_rows(self, table: _core.Table, job: _core.Job) -> tuple[Any, Any]:
        return _core.path_sentences(self._model, table, job), None

    def _set_library_params(self, values: dict[str, Any]) -> None:
        super()._set_library_params(
            values | {"time_limit": None} if values["search"] == "greedy" else values
        )
        if values["max_features"] == "auto":
            self.max_features = None
        if values["criterion"] == "auto" and is_classifier(self):
            self.criterion = "entropy"
