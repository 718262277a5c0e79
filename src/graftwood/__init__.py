"""Fast genetic programming: readable formulas from data.

Public names load on first use, so that ``import graftwood`` does not wait for Numba,
scikit-learn or SymPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graftwood.backends.losses import losses
    from graftwood.errors import InputError
    from graftwood.estimators.classifier import SymbolicClassifier
    from graftwood.estimators.loading import load
    from graftwood.estimators.regressor import SymbolicRegressor
    from graftwood.estimators.transformer import SymbolicTransformer
    from graftwood.formulas.formula import Formula
    from graftwood.trees.dataset import Dataset
    from graftwood.trees.population import Population

__all__ = [
    "Dataset",
    "Formula",
    "InputError",
    "Population",
    "SymbolicClassifier",
    "SymbolicRegressor",
    "SymbolicTransformer",
    "load",
    "losses",
]

_HOMES = {
    "Dataset": "trees.dataset",
    "Formula": "formulas.formula",
    "InputError": "errors",
    "Population": "trees.population",
    "SymbolicClassifier": "estimators.classifier",
    "SymbolicRegressor": "estimators.regressor",
    "SymbolicTransformer": "estimators.transformer",
    "load": "estimators.loading",
    "losses": "backends.losses",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
