"""Finding poles and blow-ups that the rows miss, by trying a formula on rows that are made up."""

import math

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.problems.regression.choosing import bends
from graftwood.problems.regression.cliffs import clear_of_cliffs
from graftwood.problems.regression.rows import Rows
from graftwood.runtime.arrays import Floats, Integers

_INNER, _OUTER, _GUARDING, _BOX = 1792, 256, 128, 1024
# An inner row is a real one, moved by up to this share of the difference between two others.
_REACH = 0.6
# A new row falls outside the range of n others with chance 2/n, and by about this many ranges/n.
_OVERSHOOT, _MOST_OVERSHOOT = 8.0, 0.4
# An outer row is one of the few most extreme in some column, moved away from the middle. It goes
# a few times as far as those few lie apart, so a long tail is followed and a sharp edge is not.
_EXTREMES, _TAIL_REACH, _MOST_OUTWARD = 6, 2.0, 0.6
# A column with a few levels has nothing between them. One with two stays as its row has it.
_FLAG, _MOST_LEVELS, _ROWS_PER_LEVEL, _INSPECTED = 2, 8, 3, 384
# An output is wild if it leaves the target's range by a share of that range. The share grows with
# the rows, which by then have shown most of what a smooth formula does.
_WILD, _ROWS_TO_DOUBLE, _MOST_WILD, _WILDER_TERMS = 0.3, 120, 2.0, 3.0
# An unsafe formula is judged as if its loss were this much larger. A law that fits down to the
# noise is far better than that, and so keeps a pole or a domain edge of its own.
_LEAST_PENALTY, _PENALTY_COST, _FEWEST_ROWS = 1.3, 40.0, 20
# A formula that leaves this much of the variance is no law, and must keep clear of its edges.
_NO_LAW, _MARGIN = 0.03, 0.1
# Under heavy noise a safe approximation fits as closely as the law. So a small formula that many
# rows bear out keeps its edge, and pays only this much if a probe goes over it.
_LAW_SIZE, _LAW_SHARE, _LAW_ROWS, _LAW_PENALTY_COST = 30, 0.3, 500, 15.0


class Box:
    """Rows in which each cell is its column's least value, its greatest, or any one of them."""

    def __init__(self, X: Floats, random: np.random.Generator) -> None:
        picks = random.integers(len(X), size=(_BOX, X.shape[1]))
        choices = X.min(axis=0), X.max(axis=0), np.take_along_axis(X, picks, axis=0)
        self._X = np.asfortranarray(np.choose(random.integers(3, size=picks.shape), choices))

    def holds(self, formula: Formula) -> bool:
        """Whether the formula has a value on any mix of the columns' values, and between them."""
        outputs = clear_of_cliffs(formula, self._X, np.zeros(self._X.shape[1], np.bool_), 0.0)
        return bool(np.isfinite(outputs).all())


class Probes:
    """Rows between the real ones and a little beyond them, with the same correlations.

    ``guard`` holds a few of them, each with the target of the real row that it was made from.
    A safe formula must also be finite throughout the ``box``, if there is one.
    """

    def __init__(self, rows: Rows, random: np.random.Generator, box: Box | None) -> None:
        X, n = rows.X, len(rows.y)
        (outer, far), (inner, near) = _outward(X, random), _inward(X, random)
        sources, moved = np.r_[outer, inner], np.r_[far, near]
        # A column keeps its sign, and comes no nearer to zero than in proportion.
        low, high, kept = X.min(axis=0), X.max(axis=0), 1 - _overshoot(n)
        moved = moved.clip(
            np.where(low >= 0, low * kept, -np.inf), np.where(high <= 0, high * kept, np.inf)
        )
        levels = _count_levels(X, random)
        self._has_levels = levels > 0
        self._X: Floats = np.asfortranarray(np.where(self._has_levels, X[sources], moved))
        for column in np.flatnonzero(levels > _FLAG):
            values = np.unique(X[:, column])
            nearest = np.searchsorted((values[1:] + values[:-1]) / 2, moved[:, column])
            self._X[:, column] = values[nearest]
        few = slice(_OUTER - _GUARDING, _OUTER + _GUARDING)
        self.guard = Rows(self._X[few], rows.y[sources[few]], np.ones(2 * _GUARDING))
        self._box = box
        self._wild = min(_WILD * (1 + n / _ROWS_TO_DOUBLE), _MOST_WILD)
        self._bounds = self._widened(rows.y)
        self._count = n

    def factor(self, formula: Formula, size: int, share: float) -> float:
        """What to multiply the loss by, of a formula that leaves this share of the variance."""
        may_be_a_law = size <= _LAW_SIZE and share < _LAW_SHARE and self._count >= _LAW_ROWS
        if self._is_safe(formula, self._bounds, _MARGIN * (share > _NO_LAW and not may_be_a_law)):
            return 1.0
        if may_be_a_law and (self._box is None or self._box.holds(formula)):
            return math.exp(_LAW_PENALTY_COST / self._count)
        return max(_LEAST_PENALTY, math.exp(_PENALTY_COST / max(self._count, _FEWEST_ROWS)))

    def admits(self, term: Formula, outputs: Floats) -> bool:
        """Whether a part of a model is safe, given its outputs on the real rows."""
        return self._is_safe(term, self._widened(outputs, _WILDER_TERMS), _MARGIN)

    def bounded(self, formula: Formula) -> Floats:
        """The formula's outputs, with each wild one at the bound."""
        lowest, highest = self._bounds
        return np.asarray(np.fmax(np.fmin(formula.evaluate(self._X), highest), lowest))

    def _widened(self, outputs: Floats, factor: float = 1.0) -> tuple[float, float]:
        spread = factor * self._wild * np.ptp(outputs)
        return outputs.min() - spread, outputs.max() + spread

    def _is_safe(self, formula: Formula, bounds: tuple[float, float], margin: float) -> bool:
        if not bends(formula):
            return True
        outputs = clear_of_cliffs(formula, self._X, self._has_levels, margin)
        is_tame = bounds[0] <= outputs.min() and outputs.max() <= bounds[1]
        return bool(is_tame) and (self._box is None or self._box.holds(formula))


def _overshoot(count: int) -> float:
    return min(_OVERSHOOT / count, _MOST_OVERSHOOT)


def _inward(X: Floats, random: np.random.Generator) -> tuple[Integers, Floats]:
    start, towards, away = random.integers(len(X), size=(3, _INNER))
    moved = X[start] + random.random((_INNER, 1)) * _REACH * (X[towards] - X[away])
    margin = _overshoot(len(X)) * np.ptp(X, axis=0)
    low, high = X.min(axis=0) - margin, X.max(axis=0) + margin
    # Reflecting, unlike clipping, does not pile rows into the corners.
    moved = np.where(moved < low, 2 * low - moved, np.minimum(moved, 2 * high - moved))
    return start, moved.clip(low, high)


def _outward(X: Floats, random: np.random.Generator) -> tuple[Integers, Floats]:
    middle, few = X.mean(axis=0), min(_EXTREMES, len(X) - 1)
    columns = random.permutation(X.shape[1])[: _OUTER // 2]
    sides = np.c_[middle[columns] - X[:, columns], X[:, columns] - middle[columns]].T
    extremes = np.argpartition(-sides, (0, few), axis=1)[:, : few + 1]
    furthest, nearest = np.take_along_axis(sides, extremes[:, [0, -1]], axis=1).T
    tails = 1 - nearest / np.where(furthest > 0, furthest, np.inf)
    side = np.arange(_OUTER) % len(sides)
    start = extremes[side, (few * random.random(_OUTER) ** 3).astype(int)]
    shares = np.minimum(_TAIL_REACH * tails * (furthest > 0), _MOST_OUTWARD)[side]
    return start, X[start] + (shares * np.sqrt(random.random(_OUTER)))[:, None] * (
        X[start] - middle
    )


def _count_levels(X: Floats, random: np.random.Generator) -> Integers:
    """For each column, how many values it takes again and again, or 0 if they are many."""
    some = np.sort(X[random.permutation(len(X))[:_INSPECTED]], axis=0)
    levels = 1 + np.count_nonzero(np.diff(some, axis=0), axis=0)
    return np.where(levels <= min(_MOST_LEVELS, len(some) // _ROWS_PER_LEVEL), levels, 0)
