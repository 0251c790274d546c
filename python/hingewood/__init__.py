"""Fast support vector machines with scikit-learn's interface."""

from hingewood import _core, svm
from hingewood._core import Error, ParameterError, simd_target
from hingewood._functions import load, train
from hingewood.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM

__version__ = _core.version()
__all__ = [
    "SVC",
    "SVR",
    "Error",
    "LinearSVC",
    "LinearSVR",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "ParameterError",
    "load",
    "simd_target",
    "svm",
    "train",
]
