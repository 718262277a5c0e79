"""What a fit leaves behind, as plain data that predicts with NumPy alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graftwood.errors import InputError
from graftwood.formulas.formula import Formula

type Json = bool | int | float | str | Sequence[Json] | Mapping[str, Json] | None

TASKS = ("auto", "regression", "classification")
# Each loss, and how a heading calls it.
REGRESSION_LOSSES = {"mse": "MSE", "relative": "relative MSE", "mae": "MAE", "huber": "Huber loss"}
CLASS_LOSSES = {"log_loss": "log loss", "error": "error rate"}
LOSS_LABELS = REGRESSION_LOSSES | CLASS_LOSSES


class Row(Protocol):
    """A row of a front: some formulas, and their loss on the training rows."""

    @property
    def formulas(self) -> tuple[Formula, ...]: ...

    @property
    def size(self) -> int: ...

    @property
    def loss(self) -> float: ...


@dataclass(frozen=True)
class FrontRow:
    """The best formula of one size, and its loss on the training rows."""

    formula: Formula
    loss: float

    @property
    def formulas(self) -> tuple[Formula, ...]:
        return (self.formula,)

    @property
    def size(self) -> int:
        return self.formula.size


@dataclass(frozen=True)
class Fitted[R: Row]:
    """What every fitted model has.

    ``inputs`` are the columns in the order that ``predict`` takes them. ``named`` says whether
    the data gave those names, or they are the stand-ins ``x0``, ``x1``, ... ``chosen`` is the
    row of ``front`` that predicts, and ``settings`` are the estimator's parameters. ``loss``
    names the loss in the front.
    """

    inputs: tuple[str, ...]
    named: bool
    target: str
    front: tuple[R, ...]
    chosen: int
    settings: Mapping[str, Json]
    loss: str = "mse"

    @property
    def row(self) -> R:
        return self.front[self.chosen]

    @property
    def columns(self) -> list[int]:
        """The positions of the inputs that the chosen row uses."""
        return sorted({column for formula in self.row.formulas for column in formula.columns})

    def choosing(self, size: int | None) -> Self:
        """With the front's row of this size as the chosen one. ``None`` changes nothing."""
        sizes = [row.size for row in self.front]
        if size is not None and size not in sizes:
            listed = ", ".join(map(str, sizes))
            raise InputError(f"the front has no formula of size {size!r}; its sizes are {listed}")
        return self if size is None else replace(self, chosen=sizes.index(size))


@dataclass(frozen=True)
class Model(Fitted[FrontRow]):
    """A fitted regression. ``loss_scale`` is the loss's threshold or least divisor.

    >>> row = FrontRow(Formula.parse("2*length", ["length"]), loss=0.0)
    >>> Model(("length",), True, "period", (row,), 0, {}).predict([[1.5], [4.0]])
    array([3., 8.])
    """

    loss_scale: float = 0.0

    @property
    def formula(self) -> Formula:
        """The chosen formula."""
        return self.row.formula

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        """The chosen formula's value for each row of ``X``, whose columns follow ``inputs``."""
        return self.formula.evaluate(np.asarray(X, dtype=np.float64))

    def rule(self) -> list[str]:
        return [f"{self.target} = {self.formula}"]
