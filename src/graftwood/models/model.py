"""What a fit leaves behind, as plain data that predicts with NumPy alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graftwood.errors import InputError
from graftwood.formulas.formula import Formula

type Json = bool | int | float | str | Sequence[Json] | Mapping[str, Json] | None

# Each loss, and how a heading calls it.
LOSS_LABELS = {"mse": "MSE", "relative": "relative MSE", "mae": "MAE", "huber": "Huber loss"}


@dataclass(frozen=True)
class FrontRow:
    """The best formula of one size, and its loss on the training rows."""

    formula: Formula
    loss: float


@dataclass(frozen=True)
class Model:
    """A fitted model.

    ``inputs`` are the columns in the order that ``predict`` takes them. ``named`` says whether
    the data gave those names, or they are the stand-ins ``x0``, ``x1``, ... ``chosen`` is the
    row of ``front`` that predicts, and ``settings`` are the estimator's parameters. ``loss``
    names the loss in the front, and ``loss_scale`` is its threshold or least divisor.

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
    loss: str = "mse"
    loss_scale: float = 0.0

    @property
    def formula(self) -> Formula:
        """The chosen formula."""
        return self.front[self.chosen].formula

    def choosing(self, size: int | None) -> Self:
        """With the front's formula of this size as the chosen one. ``None`` changes nothing."""
        sizes = [row.formula.size for row in self.front]
        if size is not None and size not in sizes:
            listed = ", ".join(map(str, sizes))
            raise InputError(f"the front has no formula of size {size!r}; its sizes are {listed}")
        return self if size is None else replace(self, chosen=sizes.index(size))

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        """The chosen formula's value for each row of ``X``, whose columns follow ``inputs``."""
        return self.formula.evaluate(np.asarray(X, dtype=np.float64))
