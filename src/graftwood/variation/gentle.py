"""Wraps that hardly change a subtree's value at first, and leave the rest to the fit.

A random wrap nearly always ruins a good formula. One that starts as the identity cannot.
"""

import numpy as np

from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.primitives.record import Primitive
from graftwood.runtime.compiling import inlined, kernel
from graftwood.runtime.streams import uniform
from graftwood.trees.forest import copy_nodes
from graftwood.trees.symbols import ADD, CONSTANT, FIRST_VARIABLE, RECORDS, SYMBOLS
from graftwood.variation.growing import write_node
from graftwood.variation.parts import Family

_POW = SYMBOLS[PRIMITIVES["pow"]]
_CURVE, _NUDGE = 0.15, 1e-4
_ANCHOR, _LEVEL, _SLOPE = range(3)


def _tangent(record: Primitive) -> tuple[float, float, float]:
    """A point at which a function of one number rises or falls smoothly, or all zeros."""
    for anchor in (0.0, 1.0) if record.arguments == (float,) else ():
        with np.errstate(all="ignore"):
            before, level, after = record.value(np, anchor + np.array([-_NUDGE, 0, _NUDGE]))
        if (after - level) * (level - before) > _NUDGE**3:
            return anchor, float(level), float(after - before) / (2 * _NUDGE)
    return 0.0, 0.0, 0.0


_TANGENTS = np.zeros((FIRST_VARIABLE, 3))
_TANGENTS[list(RECORDS)] = [_tangent(record) for record in RECORDS.values()]


@inlined
def can_curve(symbol: int) -> bool:
    return symbol == _POW or (symbol < FIRST_VARIABLE and _TANGENTS[symbol, _SLOPE] != 0)


@inlined
def curve(family: Family, symbol: int, node: int, at: int) -> int:
    """Write a subtree u as ``u**1``, or as ``(f(a + k*u) - f(a))/(k*f'(a))`` with a small k."""
    grammar, parents, children, stream, _ = family
    root, end = at, node + parents.sizes[node]
    at = write_node(grammar, children, plus(family, -_TANGENTS[symbol, _LEVEL], at), symbol, stream)
    part = plus(family, _TANGENTS[symbol, _ANCHOR], at)
    at = copy_nodes(parents, node, end, children, part)
    if symbol == _POW:
        return _constant(family, 1.0, at)
    k = _CURVE if uniform(stream) < 0.5 else -_CURVE
    children.values[part] *= k
    children.values[root] /= k * _TANGENTS[symbol, _SLOPE]
    return at


@kernel
def plus(family: Family, value: float, at: int) -> int:
    """Write the start of a sum with this constant, unless it is zero."""
    if value == 0:
        return at
    grammar, _, children, stream, _ = family
    return _constant(family, value, write_node(grammar, children, at, ADD, stream))


@inlined
def _constant(family: Family, value: float, at: int) -> int:
    end = write_node(family.grammar, family.children, at, CONSTANT, family.stream)
    family.children.values[at] = value
    return end
