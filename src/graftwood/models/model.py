"""What a fit leaves behind, as plain data that predicts with NumPy alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graftwood.formulas.formula import Formula

Json: TypeAlias = "bool | int | float | str | Sequence[Json] | Mapping[str, Json] | None"


@dataclass(frozen=True)
class FrontRow:
    """The best formula of one size, and its mean squared error on the training rows."""

    formula: Formula
    loss: float


@dataclass(frozen=True)
class Model:
    """A fitted model.

    ``inputs`` are the columns in the order that ``predict`` takes them. ``named`` says whether
    the data gave those names, or they are the stand-ins ``x0``, ``x1``, ... ``chosen`` is the
    row of ``front`` that predicts, and ``settings`` are the estimator's parameters.

    >>> row = FrontRow(Formula.parse("2*length", ["length"]), loss=0.0)
    >>> Model(("length",), True, "period", (row,), 0, {}).predict([[1.5], [4.0]])
    array([3., 8.])
    """

    inputs: tuple[str, ...]
    named: bool
    target: str
    front: tuple[FrontRow, ...]
    chosen: int
    settings: Mapping[str, Json]

    @property
    def formula(self) -> Formula:
        """The chosen formula."""
        return self.front[self.chosen].formula

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        """The chosen formula's value for each row of ``X``, whose columns follow ``inputs``."""
        return self.formula.evaluate(np.asarray(X, dtype=np.float64))
