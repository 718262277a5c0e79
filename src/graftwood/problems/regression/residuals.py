"""Telling noise from misfit. Neighbouring rows share a misfit, but each has noise of its own."""

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import rankdata

from graftwood.formulas.formula import Formula
from graftwood.problems.regression.rows import Rows
from graftwood.runtime.arrays import Integers

_ASKED, _MOST_COLUMNS = 800, 12
# In the mean product of two neighbours' signs. Chance gives about 0.035 either way.
_MOST_AGREEMENT = 0.15


class Residuals:
    def __init__(self, rows: Rows) -> None:
        self._rows, self._neighbours = rows, dict[tuple[int, ...], tuple[Integers, Integers]]()

    def are_noise(self, formula: Formula) -> bool:
        if not 0 < len(columns := formula.columns) <= _MOST_COLUMNS:
            return True
        if columns not in self._neighbours:
            ranks = rankdata(self._rows.X[:, columns], axis=0)
            asked = np.arange(0, len(ranks), 1 + len(ranks) // _ASKED)
            nearest, next_nearest = KDTree(ranks).query(ranks[asked], k=2)[1].T
            self._neighbours[columns] = asked, np.where(nearest == asked, next_nearest, nearest)
        signs = np.sign(formula.evaluate(self._rows.X) - self._rows.y)
        asked, others = self._neighbours[columns]
        return bool(np.mean(signs[asked] * signs[others]) < _MOST_AGREEMENT)
