"""Fast support vector machines, trees and forests with scikit-learn's interface."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from hingewood import _core, blend, ensemble, kernel_approximation, model_selection, svm, tree
from hingewood._commands import compare, cv, evaluate, inspect
from hingewood._core import Error, ParameterError, simd_target
from hingewood._display import Figure
from hingewood._drift import Drift
from hingewood._explanations import Effect, Explanation, Importances
from hingewood._information import conditional_entropy, entropy, information_gain
from hingewood._limits import limits
from hingewood._load import load
from hingewood._report import Report
from hingewood._results import Comparison, CrossValidation, Evaluation, Inspection
from hingewood._sklearn_private import InvalidParameterError
from hingewood._to_sklearn import to_sklearn
from hingewood._train import train
from hingewood.blend import BlendClassifier, BlendRegressor
from hingewood.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    IsolationForest,
    RandomForestClassifier,
    RandomForestRegressor,
)
from hingewood.kernel_approximation import LandmarkFeatures
from hingewood.model_selection import GridSearchCV
from hingewood.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM
from hingewood.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)

# Programs catch scikit-learn's type, which the compiled module cannot name.
ParameterError.__bases__ += (InvalidParameterError,)

__version__ = _core.version()
__all__ = [
    "SVC",
    "SVR",
    "BlendClassifier",
    "BlendRegressor",
    "Comparison",
    "CrossValidation",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "Drift",
    "Effect",
    "Error",
    "Evaluation",
    "Explanation",
    "ExtraTreeClassifier",
    "ExtraTreeRegressor",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "Figure",
    "GridSearchCV",
    "Importances",
    "Inspection",
    "IsolationForest",
    "LandmarkFeatures",
    "LinearSVC",
    "LinearSVR",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "ParameterError",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "Report",
    "blend",
    "compare",
    "conditional_entropy",
    "cv",
    "ensemble",
    "entropy",
    "evaluate",
    "information_gain",
    "inspect",
    "kernel_approximation",
    "limits",
    "load",
    "model_selection",
    "simd_target",
    "svm",
    "to_sklearn",
    "train",
    "tree",
]

# Hidden from type checkers, which would otherwise accept any mistyped name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> ModuleType:
        """Dask is optional and slow to import, so `hingewood.dask` loads on first use."""
        if name == "dask":
            return importlib.import_module("hingewood.dask")
        raise AttributeError(f"module 'hingewood' has no attribute {name!r}")
