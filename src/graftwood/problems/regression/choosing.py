"""Weighing a formula's error against its complexity."""

import math

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Variable, subtree_sizes
from graftwood.primitives.record import Primitive
from graftwood.problems.regression.rows import Rows
from graftwood.runtime.arrays import Floats

# Evaluating a formula rounds at every node, so errors below this share of the target are noise.
_PRECISION = 16 * float(np.finfo(np.float64).eps)
_ROUNDING_ALLOWANCE = 20

# What each part of a formula must gain, in twice the log-likelihood. A bend is a function or a
# product of two variable parts. The search picks the best of very many bends, and on few rows the
# best is mostly luck, so there a bend costs more.
_CONSTANT_COST, _CONSTANT_COST_PER_LOG_ROW = 2.0, 0.6
_REPEATED_COLUMN_COST = 3.0
_BEND_COST, _BEND_COST_ON_FEW_ROWS, _FEW_ROWS = 4.0, 10.0, 400
_STRAIGHT = {"add", "sub", "neg"}
# Breaks ties between spellings.
_NODE_COST = 0.1

_WELL_CONDITIONED, _NEAR_EXACT = 1e-11, 1e-9
_INSPECTED_ROWS = 24
# A target with fewer digits than these was measured or counted, not computed and then rounded.
_SAVED_DIGITS = range(6, 12)


class Judge:
    """Description length: the cost of stating a formula, and then its errors on the rows."""

    def __init__(self, rows: Rows, count: float) -> None:
        """The losses will be like those of ``rows``, but stand for ``count`` rows."""
        self.count = count
        self._floor = max(_PRECISION**2 * rows.mean_square(rows.y), math.ulp(0))
        self._variance = max(rows.variance, self._floor)
        self._constant_cost = _CONSTANT_COST + _CONSTANT_COST_PER_LOG_ROW * math.log(count)
        self._column_cost = math.log(1 + rows.X.shape[1])
        self.bend_cost = _BEND_COST + _BEND_COST_ON_FEW_ROWS / (1 + count / _FEW_ROWS)
        # With this added, costs under different emphases can be compared.
        self.baseline = count * (math.log(self._variance) - rows.mean(np.log(rows.emphasis)))

    def cost(self, formula: Formula, loss: float, size: int) -> float:
        """Lower is better. ``size`` is what the formula has once its constants are gathered."""
        nodes, columns = formula.nodes, len(formula.columns)
        variables = sum(isinstance(node, Variable) for node in nodes)
        arities = [node.arity for node in nodes if isinstance(node, Primitive)]
        constants = max((size + 1 - arities.count(1) + arities.count(3)) / 2 - variables, 0)
        statement = (
            self._constant_cost * constants
            + self._column_cost * columns
            + _REPEATED_COLUMN_COST * (variables - columns)
            + self.bend_cost * bends(formula)
            + _NODE_COST * size
        )
        share = max(loss, self._floor) / self._variance
        return float(self._misfit(share, constants)) + statement

    def costs_by_size(self, shares: Floats) -> Floats:
        """A rough cost, from losses as shares of the variance with the bends priced in."""
        terms = np.arange(len(shares)) / 4
        return self._misfit(shares, terms) + (self._constant_cost + self._column_cost) * terms

    def _misfit(self, share: Floats | float, constants: Floats | float) -> Floats:
        # Each constant can fit one row for nothing, so that row earns nothing.
        return np.asarray(np.maximum(self.count - constants, 1e-3) * np.log(share))

    def standard_error(self, loss: float) -> float:
        """The root mean square change in a formula's output that the rows can just tell."""
        return math.sqrt(max(loss / self.count, self._floor))

    def is_as_good(self, loss: float, other: float) -> bool:
        allowance = min(_ROUNDING_ALLOWANCE / self.count, 0.3)
        return loss <= max(other * (1 + allowance), self._floor)


def bends(formula: Formula) -> int:
    nodes, sizes, count = formula.nodes, subtree_sizes(formula.nodes), 0
    for at, node in enumerate(nodes):
        if isinstance(node, Primitive) and node.name not in _STRAIGHT:
            last = at + 1 + sizes[at + 1]
            scales = {"mul": (at + 1, last), "div": (last,)}.get(node.name, ())
            count += not any(isinstance(nodes[place], float) for place in scales)
    return count


def exact_loss(rows: Rows) -> float:
    """The loss below which a formula is taken for the law: what rounding the target explains."""
    some = rows.y[:: -(-len(rows.y) // _INSPECTED_ROWS)].tolist()
    digits = next(d for d in range(1, 18) if all(float(f"{v:.{d}g}") == v for v in some))
    precision = 10.0 ** (1 - digits) if digits in _SAVED_DIGITS else _WELL_CONDITIONED
    with np.errstate(over="ignore"):
        if digits >= _SAVED_DIGITS.stop and np.array(some, np.float32).tolist() == some:
            precision = float(np.finfo(np.float32).eps)
    return min(precision**2 * rows.mean_square(rows.y), _NEAR_EXACT * rows.variance)
