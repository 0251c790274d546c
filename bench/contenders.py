"""Who is timed, and the environment that each runs in."""

import os
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).parents[1]
WORK_FOLDER = ROOT / "build" / "bench"


@dataclass(frozen=True)
class Contender:
    name: str
    package: str
    distribution: str
    # A peer's environment holds requirements-<environment>.txt. Ours has none of its own.
    environment: str | None = None
    timer: str = "bench.time_estimator"
    own_defaults: bool = False  # In place of the workload's parameters.

    @property
    def is_peer(self) -> bool:
        return self.environment is not None


HINGEWOOD = Contender("hingewood", "hingewood", "hingewood")
COMMAND = Contender("command", "hingewood", "hingewood", timer="bench.time_command")
DASK = Contender("dask", "hingewood", "hingewood", timer="bench.time_dask")
SKLEARN = Contender("scikit-learn", "sklearn", "scikit-learn", "peers")
ONEDAL = Contender("oneDAL", "sklearnex", "scikit-learn-intelex", "peers")
LIBLINEAR = Contender(
    "LIBLINEAR", "liblinear", "liblinear-official", "peers", "bench.time_liblinear"
)
YDF = Contender("YDF", "ydf", "ydf", "peers", "bench.time_ydf")
FASTFOREST = Contender("fastforest", "fastforest", "fastforest", "peers", "bench.time_fastforest")
FASTFOREST_DEFAULTS = replace(FASTFOREST, name="fastforest-defaults", own_defaults=True)
# These two take a forest that scikit-learn grew.
ONNX = Contender("onnxruntime", "sklearn", "onnxruntime", "peers")
SHAP = Contender("shap", "sklearn", "shap", "peers")
PYARROW = Contender("pyarrow", "pyarrow", "pyarrow", "peers", "bench.time_read")
MAPIE = Contender("MAPIE", "mapie", "mapie", "ranges", "bench.time_intervals")
QUANTILE_FOREST = Contender(
    "quantile-forest", "quantile_forest", "quantile-forest", "ranges", "bench.time_quantiles"
)
CONTREE = Contender("ConTree", "pycontree", "pycontree", "optimal", "bench.time_optimal")
LIGHTGBM = Contender("LightGBM", "lightgbm", "lightgbm", "accuracy")
CATBOOST = Contender("CatBoost", "catboost", "catboost", "accuracy")
FOREST_PEERS = [ONEDAL, SKLEARN, YDF, FASTFOREST, FASTFOREST_DEFAULTS]
CONTENDERS = [
    HINGEWOOD,
    COMMAND,
    DASK,
    *FOREST_PEERS,
    LIBLINEAR,
    ONNX,
    SHAP,
    PYARROW,
    MAPIE,
    QUANTILE_FOREST,
    CONTREE,
    LIGHTGBM,
    CATBOOST,
]


def interpreter(contender: Contender) -> Path:
    """The contender's Python. A peer's environment is made on first use."""
    if contender.environment is None:
        return Path(sys.executable)
    folder = WORK_FOLDER / contender.environment
    wanted = ROOT / "bench" / f"requirements-{contender.environment}.txt"
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        print(f"Installing {wanted.name} in {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", wanted], check=True)
        installed.write_text(wanted.read_text())
    return python


def variables(threads: int) -> dict[str, str]:
    """The environment variables of a timed process."""
    # These two pin OpenBLAS to an older processor's kernels, which would handicap the peers.
    unset = {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"}
    limits = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"]
    paths = [str(ROOT), str(ROOT / "python"), os.environ.get("PYTHONPATH")]
    kept = {name: value for name, value in os.environ.items() if name not in unset}
    return (
        kept
        | dict.fromkeys(limits, str(threads))
        | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
    )
