"""`fit`, for an estimator or a search."""

from typing import Any, Literal, TypeVar

import sklearn
from distributed import get_client

from hingewood import _core
from hingewood import _sklearn_private as private
from hingewood._estimator.base import Estimator
from hingewood._inputs.job import unchanged_on_failure
from hingewood.dask._blocks import delayed_blocks
from hingewood.dask._cluster import Cluster
from hingewood.dask._learner import check_mode, fit_parts, fit_spec
from hingewood.dask._search import fit_search
from hingewood.model_selection import GridSearchCV
from hingewood.model_selection._grid import candidates_of

Fitted = TypeVar("Fitted", bound=Estimator | GridSearchCV)


def fit(
    estimator: Fitted,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    mode: Literal["auto", "whole", "partitioned"] = "auto",
    client: Any = None,
) -> Fitted:
    """Fits a linear SVM, one with cells or landmarks, a forest or a search, and returns it.

    Parameters
    ----------
    X : Dask array or frame
        An array's chunks may be sparse, and a frame may have text columns.
    y, sample_weight : Dask array or series, or str
        With the partitions of `X`. A name takes that column out of `X`.
    mode : {"auto", "whole", "partitioned"}, default="auto"
        Whether a forest or a search copies the whole of the data to each worker. "auto" does if it
        takes at most a fifth of each worker's memory. `dask_mode_` tells which was used.
    client : distributed.Client or None, default=None
        None means the current one.
    """
    check_mode(estimator, mode)
    if isinstance(estimator, GridSearchCV):
        if not private.AVAILABLE:
            raise _core.Error(
                f"a search on Dask does not work with scikit-learn {sklearn.__version__}; install "
                "scikit-learn 1.9, or upgrade Hingewood"
            )
        estimator._validate_params()
        candidates = candidates_of(estimator.estimator, estimator.param_grid)
        specs = [fit_spec(candidate.estimator) for candidate in candidates]
    else:
        specs = [fit_spec(estimator)]
    specs[0].estimator._require_target(y)
    blocks = delayed_blocks(X, y, sample_weight)
    cluster = Cluster(client or _current_client())
    parts = cluster.parts(cluster.client.compute(blocks))
    whole = cluster.fits_each_worker(parts) if mode == "auto" else mode == "whole"
    with unchanged_on_failure(estimator):
        if isinstance(estimator, GridSearchCV):
            fit_search(cluster, estimator, candidates, parts, whole)
        else:
            fit_parts(cluster, estimator, specs[0], parts, whole)
    return estimator


def _current_client() -> Any:
    try:
        return get_client()
    except ValueError:
        raise _core.Error(
            "there is no Dask client; make one with distributed.Client(address), or with "
            "distributed.Client() for this machine"
        ) from None
