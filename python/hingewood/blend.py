"""Weighted means of several models."""

from typing import Any

from hingewood import _core
from hingewood._estimator.base import Estimator, fitted
from hingewood._estimator.tasks import Classifier, Regressor
from hingewood._inputs.labels import ClassWeight

__all__ = ["BlendClassifier", "BlendRegressor"]

_MEMBERS = str(_core.Params("blend").values()["members"])


class _Blend(Estimator):
    _model_name = "blend"
    _depends_on_row_order = True
    warm_start = False

    @fitted
    def members_(self) -> list[tuple[float, Any]]:
        """Each member's weight, and the member as a fitted estimator."""
        from hingewood._load import estimator_of

        members = []
        for weight, model in self._model.members():
            estimator = estimator_of(model)
            estimator._set_model(model, list(model.features()), by_name=True)
            members.append((weight, estimator))
        return members


class BlendClassifier(_Blend, Classifier):
    """The weighted mean of several models' probabilities, as `compare(..., blend=True)` gives it.

    `members` lists them, as in "3 svm C=10; 1 forest". They have the defaults of `train`.
    """

    def __init__(
        self,
        members: str = _MEMBERS,
        *,
        class_weight: ClassWeight = None,
        random_state: Any = None,
        conformal: bool = False,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep_params(locals())


class BlendRegressor(_Blend, Regressor):
    """The weighted mean of several models' values. `members` is as for `BlendClassifier`."""

    def __init__(
        self,
        members: str = _MEMBERS,
        *,
        random_state: Any = None,
        conformal: bool = False,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep_params(locals())
