"""Fast support vector machines with scikit-learn's interface."""

from hingewood import _core, svm
from hingewood._core import Error, ParameterError, simd_target
from hingewood._functions import load, train
from hingewood.svm import SVC

__version__ = _core.version()
__all__ = ["SVC", "Error", "ParameterError", "load", "simd_target", "svm", "train"]
