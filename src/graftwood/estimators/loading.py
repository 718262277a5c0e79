"""From a saved model back to a fitted estimator."""

import os
from pathlib import Path
from typing import Any

from graftwood.estimators.classifier import SymbolicClassifier
from graftwood.estimators.regressor import SymbolicRegressor
from graftwood.models.file import read_model
from graftwood.models.model import Model


def load(path: str | os.PathLike[str]) -> SymbolicRegressor | SymbolicClassifier:
    """The fitted estimator that ``save`` or ``graftwood fit --out`` wrote. No code in it runs."""
    model = read_model(Path(path))
    if isinstance(model, Model):
        return SymbolicRegressor(**_known(SymbolicRegressor(), model.settings))._adopt(model)
    return SymbolicClassifier(**_known(SymbolicClassifier(), model.settings))._adopt(model)


def _known(estimator: SymbolicRegressor | SymbolicClassifier, settings: Any) -> dict[str, Any]:
    known = {name: settings[name] for name in estimator.get_params() if name in settings}
    match known.get("class_weight"):
        case [*pairs] if all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
            known["class_weight"] = {k: v for k, v in pairs if isinstance(k, str | int | float)}
    return known
