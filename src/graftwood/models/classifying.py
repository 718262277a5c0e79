"""A fitted classifier, as plain data that predicts with NumPy alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graftwood.formulas.formula import Formula
from graftwood.formulas.printing import digits
from graftwood.models.model import Fitted

type Floats = NDArray[np.float64]

# Differences of scores must stay finite.
_HIGHEST = 1e300
# The lead of the class above, for an output that is exactly at a cut.
_AT_A_CUT = 1e-9


@dataclass(frozen=True)
class Decision:
    """Formulas that name a class, and their loss on the training rows.

    There is a formula for each class, and the highest wins. Or there is one, which rising ``cuts``
    divide among the classes in ``order``. ``sharpness`` scales the outputs to log-probabilities.
    """

    formulas: tuple[Formula, ...]
    loss: float
    sharpness: float = 1.0
    cuts: tuple[float, ...] = ()
    order: tuple[int, ...] = ()

    @property
    def size(self) -> int:
        return sum(formula.size for formula in self.formulas)

    def scores(self, X: Floats) -> Floats:
        """By row and class. Where a formula has no value, it counts as the lowest."""
        outputs = np.column_stack([formula.evaluate(X) for formula in self.formulas])
        with np.errstate(over="ignore"):
            if self.cuts:
                # A class's lead over the one below is how far the output is past their cut.
                leads = _finite(outputs) - self.cuts
                leads[leads == 0] = _AT_A_CUT / self.sharpness
                outputs = np.c_[np.zeros(len(X)), leads.cumsum(axis=1)][:, np.argsort(self.order)]
            return _finite(self.sharpness * outputs)

    def log_chances(self, X: Floats) -> Floats:
        scores = self.scores(X)
        scores -= scores.max(axis=1, keepdims=True)
        return np.asarray(scores - np.log(np.exp(scores).sum(axis=1, keepdims=True)))

    def codes(self, X: Floats) -> NDArray[np.intp]:
        """The position of each row's class. A cut belongs to the class above it."""
        if self.cuts:
            outputs = self.formulas[0].evaluate(X)[:, None]
            return np.take(self.order, (outputs >= self.cuts).sum(axis=1).ravel())
        return np.asarray(self.scores(X).argmax(axis=1))


@dataclass(frozen=True)
class Classifier(Fitted[Decision]):
    """``fills`` stand in for blanks, column by column. ``saw_blanks`` is of the training rows.

    >>> scores = tuple(Formula.parse(text, ["x"]) for text in ("0", "x - 2"))
    >>> front = (Decision(scores, loss=0.1),)
    >>> model = Classifier(("x",), True, "big", front, 0, {}, "log_loss", ("no", "yes"), (3.0,))
    >>> model.predict([[1], [float("nan")]]).tolist()
    ['no', 'yes']
    """

    classes: tuple[Any, ...] = ()
    fills: tuple[float, ...] = ()
    saw_blanks: bool = False

    def filled(self, X: ArrayLike) -> Floats:
        return filled(np.asarray(X, np.float64), self.fills)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        return np.array(self.classes)[self.row.codes(self.filled(X))]

    def rule(self) -> list[str]:
        """The lines that say how to classify a row by hand."""
        lines = self._by_cuts() if self.row.cuts else self._by_scores()
        if self.saw_blanks and (columns := self.columns):
            fills = (f"{self.inputs[at]} = {digits(self.fills[at])}" for at in columns)
            lines.append(f"For a blank, take {', '.join(fills)}.")
        return lines

    def _by_scores(self) -> list[str]:
        names = [f"score({label})" for label in self.classes]
        width, sharpness = max(map(len, names)), self.row.sharpness
        power = "score" if sharpness == 1 else f"{digits(sharpness)}*score"
        return [
            *(f"{n:{width}} = {f}" for n, f in zip(names, self.row.formulas, strict=True)),
            f"{self.target} is the class with the highest score. "
            f"Probabilities are in proportion to exp({power}).",
        ]

    def _by_cuts(self) -> list[str]:
        *lower, highest = (self.classes[at] for at in self.row.order)
        pairs = zip(lower, self.row.cuts, strict=True)
        cases = "".join(f"{label} if score < {digits(cut)}, else " for label, cut in pairs)
        return [f"score = {self.row.formulas[0]}", f"{self.target} is {cases}{highest}."]


def _finite(scores: Floats) -> Floats:
    return np.nan_to_num(scores, nan=-_HIGHEST).clip(-_HIGHEST, _HIGHEST)


def filled(X: Floats, fills: ArrayLike) -> Floats:
    """The table with its blanks filled in. It is copied only if it has any."""
    blanks = np.isnan(X)
    return np.where(blanks, fills, X) if blanks.any() else X
