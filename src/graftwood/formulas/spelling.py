"""Writing constants such as 0.3333333333333333 and 6.283185307179586 as ``1/3`` and ``2*pi``."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Nodes, Variable, fold
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.primitives.record import Primitive

_MUL, _DIV, _NEG, _SQUARE = (PRIMITIVES[name] for name in ("mul", "div", "neg", "square"))
_WHOLES = (*range(1, 11), 12, 16, 32)
_PI_POWERS = {0: (), 1: (math.pi,), 2: (_SQUARE, math.pi)}
# A decimal this short reads better than any fraction.
_SHORT_DIGITS = 6


class _Ratio(NamedTuple):
    """``above/below * pi**power``."""

    complexity: float
    above: int
    below: int
    power: int

    @property
    def value(self) -> float:
        return self.above * math.pi**self.power / self.below


_RATIOS = {
    ratio.value: ratio
    for ratio in sorted(
        _Ratio(math.log2(above * below) + abs(power) * 1.5, above, below, power)
        for above, below, power in product(_WHOLES, _WHOLES, range(-2, 3))
        if math.gcd(above, below) == 1
    )
}
# Simplest first.
SIMPLE_VALUES = np.array(list(_RATIOS))
SIMPLE_SIZES = np.array([ratio.complexity for ratio in _RATIOS.values()])


class _Part(NamedTuple):
    """A subtree, with the divisor that its constant still owes: it goes last in a product."""

    nodes: Nodes
    owed: Nodes = ()

    @property
    def whole(self) -> Nodes:
        return (_DIV, *self.nodes, *self.owed) if self.owed else self.nodes


def spelled(formula: Formula) -> Formula:
    """The formula with each constant that is one of ``SIMPLE_VALUES`` written out.

    >>> spelled(Formula.parse("0.07957747154594767*q/r", ["q", "r"]))
    Formula('q/(4*pi*r)')
    """
    return Formula(fold(formula.nodes, _leaf, _branch).whole, formula.names)


def _leaf(node: Variable | float) -> _Part:
    ratio = _RATIOS.get(abs(node)) if isinstance(node, float) else None
    if not isinstance(node, float) or not ratio or float(f"{node:.{_SHORT_DIGITS}g}") == node:
        return _Part((node,))
    above = _product((math.copysign(ratio.above, node),), _PI_POWERS[max(ratio.power, 0)])
    below = _product((float(ratio.below),), _PI_POWERS[max(-ratio.power, 0)])
    return _Part(above, () if below == (1.0,) else below)


def _branch(record: Primitive, parts: list[_Part]) -> _Part:
    left, right = parts[0], parts[-1]
    if record is _MUL and left.owed:
        return _Part(_product(left.nodes, right.whole), left.owed)
    if record is _DIV and left.owed:
        return _Part((_DIV, *left.nodes, *_product(left.owed, right.whole)))
    return _Part((record, *(node for part in parts for node in part.whole)))


def _product(left: Nodes, right: Nodes) -> Nodes:
    """With ``left`` at the head of a chain of products in ``right``, so that no brackets print."""
    if not right:
        return left
    chain = next(at for at, node in enumerate(right) if node is not _MUL)
    head: Nodes = () if left == (1.0,) else (_NEG,) if left == (-1.0,) else (_MUL, *left)
    return (*right[:chain], *head, *right[chain:])
