"""A workload's arrays on disk: dense as .npy, sparse as .npz."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse


def save_array(folder: Path, name: str, array: Any, dtype: str) -> list[Any]:
    """Writes columns as `dtype`, and returns the dense arrays that make up what was written."""
    if sparse.issparse(array):
        # scikit-learn's linear models refuse 64-bit indices.
        parts = [
            array.data.astype(dtype),
            array.indices.astype(np.int32),
            array.indptr.astype(np.int32),
        ]
        sparse.save_npz(
            folder / f"{name}.npz",
            sparse.csr_matrix(tuple(parts), shape=array.shape),
            compressed=False,
        )
        return parts
    array = np.ascontiguousarray(array, dtype=dtype if name.startswith("X") else None)
    np.save(folder / f"{name}.npy", array)
    return [array]


def load_arrays(folder: str) -> list[Any]:
    """X_train, y_train, X_test and y_test."""
    paths = [Path(folder, f"{name}.npy") for name in ["X_train", "y_train", "X_test", "y_test"]]
    return [
        np.load(path) if path.exists() else sparse.load_npz(path.with_suffix(".npz"))
        for path in paths
    ]
