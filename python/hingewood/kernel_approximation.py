"""The feature map behind `n_landmarks`, as a transformer."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from hingewood import _core
from hingewood._estimator.state import Picklable
from hingewood._inputs.arrays import as_matrix, as_weights, from_copy
from hingewood._inputs.job import new_job
from hingewood._inputs.params import library_params, require_switch, seed_of

__all__ = ["LandmarkFeatures"]

_ACCEPTED: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}
_CHOICE_DEFAULTS = {"n_landmarks": 100, "landmark_method": "kmeans"}


class LandmarkFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Picklable):  # type: ignore[misc]
    """Turns each row into one feature for each landmark (the Nystrom method).

    A linear SVM on these features is the kernel SVM with the same `n_landmarks`.

    Parameters
    ----------
    kernel : {"rbf", "poly", "sigmoid"}, default="rbf"
        With `degree`, `gamma` and `coef0`, as for `SVC`. "sigmoid" needs `whiten=False`.
    n_landmarks : int, default=100
        There are fewer if there are fewer distinct rows.
    landmark_method : {"kmeans", "sample"}, default="kmeans"
        Whether the landmarks are the centres of clusters, or rows. `random_state` seeds both.
    landmarks : array or sparse matrix, default=None
        Your own, in place of `n_landmarks` and `landmark_method`.
    whiten : bool, default=True
        Whether the features' dot products approximate the kernel. If not, the features are the
        kernel's values against the landmarks.
    n_jobs : int or None, default=None
        The number of threads; None means all usable cores. It never changes a result.

    Attributes
    ----------
    landmarks_ : ndarray or sparse matrix
        One to a row.
    gamma_ : float
        `gamma` as a number.
    """

    def __init__(
        self,
        *,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        n_landmarks: int = 100,
        landmark_method: str = "kmeans",
        landmarks: Any = None,
        whiten: bool = True,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_params(locals())

    def fit(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Settles gamma and chooses the landmarks. `sample_weight` counts towards both."""
        require_switch("whiten", self.whiten)
        kernel = {name: getattr(self, name) for name in ("kernel", "degree", "gamma", "coef0")}
        choice = {name: getattr(self, name) for name in _CHOICE_DEFAULTS}
        params = library_params(
            "svm", kernel | choice | {"random_state": seed_of(self.random_state)}
        )
        checked = check_array(X, input_name="X", estimator=self, **_ACCEPTED)
        rows, weights = as_matrix(checked), as_weights(sample_weight, checked.shape[0])
        job = new_job(self.n_jobs)
        gamma = _core.settle_gamma(rows, weights, params, job)
        if self.landmarks is None:
            landmarks = from_copy(_core.find_landmarks(rows, weights, params, job))
        else:
            landmarks = self._own_landmarks(checked.shape[1])
        spec = {
            "kernel": kernel | {"gamma": gamma},
            "landmarks": landmarks.copy(),
            "whiten": bool(self.whiten),
        }
        made = _library_map(spec, job)
        # Nothing changes before this, so a failed fit keeps the earlier map.
        validate_data(self, X, skip_check_array=True)
        self._map, self._spec, self.landmarks_, self.gamma_ = made, spec, landmarks, gamma
        return self

    def transform(self, X: Any) -> NDArray[np.floating[Any]]:
        """A dense column for each landmark: float32 for float32 rows, and else float64."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **_ACCEPTED)
        features = np.empty((X.shape[0], self._n_features_out), X.dtype)
        self._map.transform(as_matrix(X), features, new_job(self.n_jobs))
        return features

    @property
    def _n_features_out(self) -> int:
        return int(self._spec["landmarks"].shape[0])

    def _own_landmarks(self, width: int) -> Any:
        for name, default in _CHOICE_DEFAULTS.items():
            if getattr(self, name) != default:
                raise _core.ParameterError(
                    f"{name} does not apply to your own landmarks; leave it out"
                )
        landmarks = check_array(self.landmarks, input_name="landmarks", copy=True, **_ACCEPTED)
        if landmarks.shape[1] != width:
            raise _core.ParameterError(
                f"landmarks has {landmarks.shape[1]} columns; give it the {width} of X"
            )
        return landmarks

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "_map" in vars(self)

    def _pop_fit(self, state: dict[str, Any]) -> dict[str, Any]:
        del state["_map"]
        return {"map": state.pop("_spec")}

    def _restore_fit(self, fit: dict[str, Any]) -> None:
        self._map, self._spec = _library_map(fit["map"], new_job()), fit["map"]


def _library_map(spec: dict[str, Any], job: _core.Job) -> _core.LandmarkMap:
    params = library_params("svm", spec["kernel"])
    return _core.LandmarkMap(params, as_matrix(spec["landmarks"]), spec["whiten"], job)
