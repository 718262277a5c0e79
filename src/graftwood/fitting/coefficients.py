"""Deciding which nodes of a sum of terms get a fitted coefficient.

Every part of a formula should be free to take any scale, or the result would depend on the units
of the data. But one coefficient serves a whole product, and the weight of a term serves its root.
So a node gets one only where nothing above it can stand in.
"""

import numpy as np

from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.primitives.record import Scaling
from graftwood.runtime.arrays import Integers
from graftwood.runtime.compiling import Entry, inlined
from graftwood.trees.forest import Forest
from graftwood.trees.symbols import ADD, CONSTANT, FIRST_VARIABLE, MUL, RECORDS, SUB, SYMBOLS, arity

_SHAPE, _FACTORS, _TOGETHER, _BOOLEAN = range(4)
_CODES = {Scaling.SHAPE: _SHAPE, Scaling.FACTORS: _FACTORS, Scaling.TOGETHER: _TOGETHER}
_SCALINGS = np.zeros(FIRST_VARIABLE + 1, np.int64)
_SCALINGS[list(RECORDS)] = [
    _BOOLEAN if record.result is bool else _CODES[record.scaling] for record in RECORDS.values()
]
_LOG = SYMBOLS[PRIMITIVES["log"]]
# A coefficient prints as a constant and a product sign.
_COEFFICIENT_SIZE = 2


@Entry
def free_coefficients(forest: Forest, first: int, printed: Integers, bends: Integers) -> None:
    """Mark the coefficients to fit in the slots from ``first``.

    Note each slot's size as it would be printed, and how many of its nodes are not linear.
    """
    for at in range(len(printed)):
        root = forest.starts[first + at]
        end = root + forest.lengths[first + at]
        printed[at], bends[at] = 1, 0
        while root < end:
            size, count = _free_in_term(forest, root)
            printed[at] += 1 + size
            bends[at] += count
            root += forest.sizes[root]


@inlined
def _free_in_term(forest: Forest, root: int) -> tuple[int, int]:
    """Going down the term, ``free`` first says that a node must supply its own scale."""
    symbols, free = forest.symbols, forest.free
    size, bends = forest.sizes[root], 0
    if symbols[root] != CONSTANT:
        free[root] = False
    for node in range(root, root + forest.sizes[root]):
        scaling = _SCALINGS[symbols[node] if symbols[node] < FIRST_VARIABLE else FIRST_VARIABLE]
        covered = scaling == _TOGETHER and not free[node]
        # The offset stands in for a scale inside a term that is a logarithm.
        covered |= node == root and symbols[node] == _LOG
        child, has_constant = node + 1, False
        for _ in range(arity(symbols[node])):
            if symbols[child] == CONSTANT:
                # In 1 + c*x the 1 stays put, so that c can pass smoothly through zero.
                free[child] = not (covered and forest.values[child] == 1)
                size -= 0 if free[child] else _COEFFICIENT_SIZE
                has_constant, covered = True, covered and free[child]
            else:
                free[child] = scaling != _FACTORS and not covered
                covered = False
            child += forest.sizes[child]
        own_scale = symbols[node] == CONSTANT or (scaling == _FACTORS and has_constant)
        if symbols[node] != CONSTANT:
            free[node] &= not (own_scale or scaling >= _TOGETHER)
        if (free[node] or node == root) and not own_scale:
            size += _COEFFICIENT_SIZE
        is_sum = symbols[node] == ADD or symbols[node] == SUB
        bends += child > node + 1 and not (is_sum or (symbols[node] == MUL and has_constant))
    return int(size), bends
