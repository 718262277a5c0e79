"""Weighing a formula's error against its complexity."""

import math

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Node, Variable, subtree_sizes
from graftwood.primitives.record import Primitive
from graftwood.problems.regression.rows import Rows
from graftwood.runtime.arrays import Floats

# Evaluating a formula rounds at every node, so errors below this share of the target are noise.
_PRECISION = 16 * float(np.finfo(np.float64).eps)
_ROUNDING_ALLOWANCE, _OFFSET_SHARE, _FLOOR_SHARE = 20, 0.02, 0.1

# What each part of a formula must gain, in twice the log-likelihood. A bend is a function or a
# product of two variable parts. The search picks the best of very many bends, and on few rows the
# best is mostly luck. So there a bend costs more, and the more so with many columns to pick from.
_CONSTANT_COST, _CONSTANT_COST_PER_LOG_ROW = 2.0, 0.6
_REPEATED_COLUMN_COST = 3.0
_BEND_COST, _BEND_COST_ON_FEW_ROWS, _FEW_ROWS, _MANY_COLUMNS = 4.0, 7.0, 400, 6
_STRAIGHT = {"add", "sub", "neg"}
# Powers are commonest in laws, and can mimic least.
_BEND_SHARES, _OTHER_BEND_SHARE = dict.fromkeys(("mul", "div", "inv", "square", "sqrt"), 0.85), 1.3
# A constant that is 1 or 2 to within this share is most of the way to needing no digits.
_NEARLY, _WHOLE_DISCOUNT = 0.03, 0.8
# A line costs this to begin with. Each slope costs a share of the logarithm of the signal in it.
_LINE_COST, _SLOPE_SHARE, _LEAST_SIGNAL = 2.0, 0.8, 20.0
# Beyond a crowd of columns, the luckiest gains twice the logarithm of their number.
_CROWD, _CROWD_SHARE = 12, 1.3
# Breaks ties between spellings.
_NODE_COST = 0.1
# For a frugal judge, each node beyond so many must explain this share of the variance.
_READABLE, _LEAST_GAIN = 30, 5e-5

_WELL_CONDITIONED, _NEAR_EXACT = 1e-11, 1e-9
_INSPECTED_ROWS = 24
# A target with fewer digits than these was measured or counted, not computed and then rounded.
_SAVED_DIGITS = range(6, 12)


class Judge:
    """Description length: the cost of stating a formula, and then its errors on the rows."""

    def __init__(self, rows: Rows, is_frugal: bool) -> None:
        """Given enough rows, any gain pays for a node. A frugal judge wants one that matters."""
        self.count = count = rows.effective_count
        self._least_gain, self._columns = _LEAST_GAIN * is_frugal, rows.X.shape[1]
        self._floor = _rounding_loss(rows)
        self._variance = max(rows.variance, self._floor)
        self._constant_cost = _CONSTANT_COST + _CONSTANT_COST_PER_LOG_ROW * math.log(count)
        self._whole_discount = _WHOLE_DISCOUNT / (1 + _FEW_ROWS / count)
        self._column_cost = math.log(1 + rows.X.shape[1])
        luck = min(self._column_cost / math.log(1 + _MANY_COLUMNS), 1) / (1 + count / _FEW_ROWS)
        self._crowd_cost = _CROWD_SHARE * max(math.log(self._columns / _CROWD), 0)
        self.bend_cost = _BEND_COST + _BEND_COST_ON_FEW_ROWS * luck
        # With this added, costs under different emphases can be compared.
        self.baseline = count * (
            math.log(self._variance) - rows.mean(np.log(np.maximum(rows.emphasis, math.ulp(0))))
        )

    def cost(self, formula: Formula, loss: float, size: int) -> float:
        """Lower is better. ``size`` is what the formula has once its constants are gathered."""
        nodes, columns = formula.nodes, len(formula.columns)
        variables = sum(isinstance(node, Variable) for node in nodes)
        arities = [node.arity for node in nodes if isinstance(node, Primitive)]
        constants = max((size + 1 - arities.count(1) + arities.count(3)) / 2 - variables, 0)
        whole = sum(map(_is_nearly_whole, nodes)) if size == len(nodes) else 0
        share, bent = max(loss, self._floor) / self._variance, bends(formula)
        statement = (
            self._constant_cost * (constants - whole * self._whole_discount)
            + self._column_cost * columns
            + _REPEATED_COLUMN_COST * (variables - columns)
            + self.bend_cost * bent
        )
        if columns and not bent:
            statement = min(statement, self._linear_cost(columns, share))
        statement += self._crowd_cost * columns
        share += self._least_gain * max(size - _READABLE, 0)
        return float(self._misfit(share, constants)) + statement + _NODE_COST * size

    def _linear_cost(self, columns: int, share: float) -> float:
        """Lines are few, so luck does little for them. And a weak slope needs few digits."""
        signal = self.count * (1 - share) / (share * columns)
        choice = math.log(math.comb(self._columns, columns))
        slope = _SLOPE_SHARE * math.log(max(signal, _LEAST_SIGNAL))
        return _LINE_COST + self._constant_cost + choice + columns * slope

    def costs_by_size(self, shares: Floats) -> Floats:
        """A rough cost, from losses as shares of the variance with the bends priced in."""
        terms = np.arange(len(shares)) / 4
        return self._misfit(shares, terms) + (self._constant_cost + self._column_cost) * terms

    def _misfit(self, share: Floats | float, constants: Floats | float) -> Floats:
        # Each constant can fit one row for nothing, so that row earns nothing.
        return np.asarray(np.maximum(self.count - constants, 1e-3) * np.log(share))

    def standard_error(self, loss: float, count: float) -> float:
        """The root mean square change in a formula's output that so many rows can just tell."""
        return math.sqrt(max(loss / count, _FLOOR_SHARE * self._floor, math.ulp(0)))

    def is_as_good(self, loss: float, other: float, count: float) -> bool:
        allowance = min(_ROUNDING_ALLOWANCE / count, 0.3)
        return loss <= max(other * (1 + allowance), self._floor)


def _rounding_loss(rows: Rows) -> float:
    """A column far from zero, such as a timestamp, loses digits in any formula that uses it."""
    spreads, peaks = np.ptp(rows.X, axis=0), np.abs(rows.X).max(axis=0)
    offset = float((peaks[spreads > 0] / spreads[spreads > 0]).max(initial=0))
    by_inputs = min((_PRECISION * offset) ** 2, _NEAR_EXACT) * rows.variance
    return max(_PRECISION**2 * _magnitude(rows), by_inputs, math.ulp(0))


def _magnitude(rows: Rows) -> float:
    """The target's mean square, but for most of a large offset, which is rounded only once."""
    return max(rows.variance, _OFFSET_SHARE * rows.mean_square(rows.y))


def _is_nearly_whole(node: Node) -> bool:
    return isinstance(node, float) and any(abs(abs(node) / w - 1) < _NEARLY for w in (1, 2))


def bends(formula: Formula) -> float:
    nodes, sizes, count = formula.nodes, subtree_sizes(formula.nodes), 0.0
    for at, node in enumerate(nodes):
        if isinstance(node, Primitive) and node.name not in _STRAIGHT:
            last = at + 1 + sizes[at + 1]
            scales = {"mul": (at + 1, last), "div": (last,)}.get(node.name, ())
            if not any(isinstance(nodes[place], float) for place in scales):
                count += _BEND_SHARES.get(node.name, _OTHER_BEND_SHARE)
    return count


def exact_loss(rows: Rows) -> float:
    """The loss below which a formula is taken for the law: what rounding the target explains."""
    some = rows.y[:: -(-len(rows.y) // _INSPECTED_ROWS)].tolist()
    digits = next(d for d in range(1, 18) if all(float(f"{v:.{d}g}") == v for v in some))
    precision = 10.0 ** (1 - digits) if digits in _SAVED_DIGITS else 0.0
    with np.errstate(over="ignore"):
        if digits >= _SAVED_DIGITS.stop and np.array(some, np.float32).tolist() == some:
            precision = float(np.finfo(np.float32).eps)
    by_target = min(precision**2 * rows.mean_square(rows.y), _NEAR_EXACT * rows.variance)
    return max(by_target, _WELL_CONDITIONED**2 * rows.variance, _rounding_loss(rows))
