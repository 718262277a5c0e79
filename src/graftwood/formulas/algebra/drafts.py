"""Trees that know their size, so that two ways to write a value compare at once."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graftwood.formulas.nodes import Node, Tree, Variable
from graftwood.formulas.printing import digits
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.primitives.record import Primitive

ADD, SUB, MUL, DIV, NEG = (PRIMITIVES[name] for name in ("add", "sub", "mul", "div", "neg"))

# All fitted constants count as this long, so that their last digits decide nothing.
_MOST_DIGITS = 10
# An argument, by primitive and position, that leaves the other one as it is.
_NEUTRAL = {ADD: (0.0, 0.0), SUB: (None, 0.0), MUL: (1.0, 1.0), DIV: (None, 1.0)}


class Draft(NamedTuple):
    """A tree, its number of nodes and the printed length of its constants."""

    size: int
    digits: int
    tree: Tree

    @property
    def root(self) -> Node:
        return self.tree[0]


def leaf(node: Variable | float) -> Draft:
    length = 0 if isinstance(node, Variable) else min(len(digits(abs(node))), _MOST_DIGITS)
    return Draft(1, length, (node, ()))


def unary(record: Primitive, a: Draft) -> Draft:
    return Draft(a.size + 1, a.digits, (record, (a.tree,)))


def binary(record: Primitive, a: Draft, b: Draft) -> Draft:
    return Draft(a.size + b.size + 1, a.digits + b.digits, (record, (a.tree, b.tree)))


def branch(record: Primitive, arguments: Sequence[Draft]) -> Draft:
    """The primitive applied to these arguments, less any ``1*`` or ``+ 0``."""
    if neutral := _NEUTRAL.get(record):
        a, b = arguments
        if a.size == 1 and a.root == neutral[0]:
            return b
        return a if b.size == 1 and b.root == neutral[1] else binary(record, a, b)
    sizes, lengths, trees = zip(*arguments, strict=True)
    return Draft(sum(sizes) + 1, sum(lengths), (record, trees))


def folded(record: Primitive, constants: Sequence[float]) -> float | None:
    """The primitive's value for constant arguments, unless it is not finite."""
    value = float(record.value(np, *map(np.float64, constants)))
    return value if math.isfinite(value) else None


def exact_branch(record: Primitive, arguments: list[Draft]) -> Draft:
    """Like ``branch``, and with constants folded. Neither step changes a bit of the value."""
    constants = [argument.root for argument in arguments if isinstance(argument.root, float)]
    if len(constants) == record.arity and (value := folded(record, constants)) is not None:
        return leaf(value)
    if record.name == "if" and isinstance(condition := arguments[0].root, float):
        return arguments[1 if condition else 2]
    return branch(record, arguments)
