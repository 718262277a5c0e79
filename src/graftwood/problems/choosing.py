"""Weighing a formula's error against its size."""

import math

import numpy as np

from graftwood.models.model import FrontRow
from graftwood.problems.rows import Rows

# Evaluating a formula rounds at every node, so errors below this share of the target are noise.
_PRECISION = 16 * float(np.finfo(np.float64).eps)
# What a node must gain, in twice the log-likelihood: a fixed part for choosing its symbol, and a
# part that grows with the rows, for the digits of the constants.
_NODE_COST, _NODE_COST_PER_LOG_ROW = 2.0, 0.7
_ROUNDING_ALLOWANCE = 20


class Judge:
    """Description length: the cost of stating a formula, and then its errors on the rows."""

    def __init__(self, rows: Rows) -> None:
        self._count = rows.effective_count
        self._floor = max(_PRECISION**2 * rows.mean(np.square(rows.y)), math.ulp(0))
        self._variance = max(rows.variance, self._floor)
        self._node_cost = _NODE_COST + _NODE_COST_PER_LOG_ROW * math.log(self._count)

    def cost(self, row: FrontRow) -> float:
        """Lower is better. Each constant can fit one row for nothing, so that row earns nothing."""
        if row.loss == math.inf:
            return math.inf
        free_rows = self._count - sum(isinstance(node, float) for node in row.formula.nodes)
        misfit = math.log(max(row.loss, self._floor)) - math.log(self._variance)
        return max(free_rows, 1e-3) * misfit + self._node_cost * row.formula.size

    def standard_error(self, loss: float) -> float:
        """The root mean square change in a formula's output that the rows can just tell."""
        return math.sqrt(max(loss / self._count, self._floor))

    def is_as_good(self, loss: float, other: float) -> bool:
        allowance = min(_ROUNDING_ALLOWANCE / self._count, 0.1)
        return loss <= max(other * (1 + allowance), self._floor)
