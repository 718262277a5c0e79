"""Making random trees. Writers take ``at``, where the next node goes, and return it moved on."""

from graftwood.runtime.arrays import Integers
from graftwood.runtime.compiling import inlined, kernel
from graftwood.runtime.streams import Stream, bell, below, weighted
from graftwood.trees.forest import Forest
from graftwood.trees.grammar import (
    ARITY,
    FIRST_ARGUMENT_TYPE,
    FUNCTION,
    LEAST_SIZE,
    TERMINAL,
    Grammar,
)
from graftwood.trees.symbols import CONSTANT

_DRAWS = 4


@inlined
def write_node(forest: Forest, at: int, symbol: int, stream: Stream) -> int:
    forest.symbols[at] = symbol
    forest.values[at] = 1.0 + bell(stream) if symbol == CONSTANT else 1.0
    forest.free[at] = symbol == CONSTANT
    return at + 1


@kernel
def draw_symbol(grammar: Grammar, kind: int, budget: int, stream: Stream) -> int:
    """A root for a tree of this type: a function if one fits the budget, or else a terminal."""
    for _ in range(_DRAWS if budget > 1 else 0):
        symbol = weighted(stream, grammar.chances[FUNCTION, kind])
        if symbol >= 0 and grammar.signatures[symbol, LEAST_SIZE] <= budget:
            return symbol
    symbol = weighted(stream, grammar.chances[TERMINAL, kind])
    return symbol if symbol >= 0 else int(grammar.smallest[kind])


@kernel
def grow(
    grammar: Grammar,
    kind: int,
    budget: int,
    stream: Stream,
    forest: Forest,
    at: int,
    todo: Integers,
) -> int:
    """Write a tree of at most ``budget`` nodes, or the smallest of its type if that is larger.

    ``todo`` is a stack of the places still open, each a type and a budget.
    """
    todo[0, 0], todo[0, 1] = kind, budget
    waiting = 1
    while waiting:
        waiting -= 1
        budget = todo[waiting, 1]
        symbol = draw_symbol(grammar, todo[waiting, 0], budget, stream)
        at = write_node(forest, at, symbol, stream)
        spare = budget - grammar.signatures[symbol, LEAST_SIZE]
        for position in range(grammar.signatures[symbol, ARITY] - 1, -1, -1):
            kind = grammar.signatures[symbol, FIRST_ARGUMENT_TYPE + position]
            share = below(stream, spare + 1) if position and spare > 0 else spare
            todo[waiting, 0], todo[waiting, 1] = kind, grammar.least_sizes[kind] + share
            spare -= share
            waiting += 1
    return at


@kernel
def measure(signatures: Integers, forest: Forest, start: int, end: int) -> int:
    """Set the subtree sizes of a run of whole trees, and count the trees."""
    trees = 0
    for node in range(end - 1, start - 1, -1):
        size, count = 1, signatures[forest.symbols[node], ARITY]
        for _ in range(count):
            size += forest.sizes[node + size]
        forest.sizes[node] = size
        trees += 1 - count
    return trees
