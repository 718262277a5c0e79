"""What the regressor and the classifier share: a model with a front, which can be saved."""

import os
from pathlib import Path
from typing import Any, Self

import pandas as pd
from sklearn.utils.validation import check_is_fitted

from graftwood.estimators.base import SymbolicEstimator
from graftwood.models.classifying import Classifier
from graftwood.models.file import write_model
from graftwood.models.model import Model


class Predictor[M: (Model, Classifier)](SymbolicEstimator):
    model_: M

    def _adopt(self, model: M) -> Self:
        self.model_, self.loss_ = model, model.loss
        self._learn_names(model.inputs, model.named)
        return self

    def _front(self, column: str, cells: list[Any]) -> pd.DataFrame:
        rows: list[Any] = [
            (row.size, row.loss, cell, at == self.model_.chosen)
            for at, (row, cell) in enumerate(zip(self.model_.front, cells, strict=True))
        ]
        return pd.DataFrame(rows, columns=["size", "loss", column, "chosen"])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, which ``graftwood.load`` and ``graftwood predict`` read."""
        check_is_fitted(self)
        write_model(self.model_, Path(path))

    def __str__(self) -> str:
        """Once fitted, the rule that a person can apply."""
        return "\n".join(self.model_.rule()) if hasattr(self, "model_") else repr(self)
