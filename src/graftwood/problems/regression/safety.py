"""Finding poles and blow-ups that the rows miss, by trying a formula on rows that are made up."""

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.problems.regression.choosing import bends
from graftwood.problems.regression.rows import Rows
from graftwood.runtime.arrays import Floats

_PROBES = 2048
# A new row falls outside the range of n others with chance 2/n, and by about this many ranges/n.
_OVERSHOOT, _MOST_OVERSHOOT = 8.0, 0.4
_MOST_LEVELS, _ROWS_PER_LEVEL = 8, 3
# An output is wild if it leaves the target's range by a share of that range. The share grows with
# the rows, which by then have shown most of what a smooth formula does.
_WILD, _ROWS_TO_DOUBLE, _MOST_WILD = 0.5, 200, 3.0
# An unsafe formula is judged as if its loss were this much larger. A law that fits down to the
# noise is far better than that, and so keeps a pole or a domain edge of its own.
_LEAST_PENALTY, _PENALTY_COST = 1.3, 40.0


class Probes:
    """Rows between the real ones and a little beyond them, with the same correlations."""

    def __init__(self, rows: Rows, random: np.random.Generator, count: int = _PROBES) -> None:
        X, n = rows.X, len(rows.y)
        start, towards, away = random.integers(n, size=(3, count))
        moved = X[start] + random.random((count, 1)) * 0.6 * (X[towards] - X[away])
        low, high = X.min(axis=0), X.max(axis=0)
        overshoot = min(_OVERSHOOT / n, _MOST_OVERSHOOT)
        margin = overshoot * (high - low)
        # A column keeps its sign, and comes no nearer to zero than in proportion.
        low = np.where(low >= 0, np.maximum(low - margin, low * (1 - overshoot)), low - margin)
        high = np.where(high <= 0, np.minimum(high + margin, high * (1 - overshoot)), high + margin)
        # Reflecting, unlike clipping, does not pile rows into the corners.
        moved = np.where(moved < low, 2 * low - moved, np.minimum(moved, 2 * high - moved))
        self.X: Floats = np.where(_has_levels(X), X[start], moved.clip(low, high))
        spread = min(_WILD * (1 + n / _ROWS_TO_DOUBLE), _MOST_WILD) * np.ptp(rows.y)
        self._lowest, self._highest = rows.y.min() - spread, rows.y.max() + spread
        self.penalty = max(_LEAST_PENALTY, float(np.exp(_PENALTY_COST / max(n, 10))))

    def factor(self, formula: Formula) -> float:
        """What to multiply this formula's loss by."""
        outputs = formula.evaluate(self.X)
        is_safe = self._lowest <= outputs.min() and outputs.max() <= self._highest
        return 1.0 if is_safe or not bends(formula) else self.penalty


def _has_levels(X: Floats) -> Floats:
    """Whether each column takes a few values again and again, and so has nothing between them."""
    some = np.sort(X[:: max(len(X) // 256, 1)], axis=0)
    levels = 1 + np.count_nonzero(np.diff(some, axis=0), axis=0)
    return levels <= min(_MOST_LEVELS, len(some) // _ROWS_PER_LEVEL)  # type: ignore[no-any-return]
