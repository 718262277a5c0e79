"""Making random trees. Writers take ``at``, where the next node goes, and return it moved on."""

from graftwood.runtime.arrays import Integers
from graftwood.runtime.compiling import kernel
from graftwood.runtime.streams import Stream, bell, below, weighted
from graftwood.trees.forest import Forest
from graftwood.trees.grammar import (
    ARITY,
    FIRST_ARGUMENT_TYPE,
    FUNCTION,
    HIGH,
    LEAST_SIZE,
    LOW,
    STEPS_IN_ONE,
    TERMINAL,
    Grammar,
)
from graftwood.trees.symbols import CONSTANT

_DRAWS = 4


@kernel
def write_node(grammar: Grammar, forest: Forest, at: int, symbol: int, stream: Stream) -> int:
    value, constants = grammar.numbers[symbol], grammar.constants
    forest.free[at] = symbol == CONSTANT
    if symbol == CONSTANT and len(constants):
        steps = constants[LOW] + below(stream, int(constants[HIGH] - constants[LOW]) + 1)
        value = steps / constants[STEPS_IN_ONE]
    elif symbol == CONSTANT:
        value = 1.0 + bell(stream)
    is_number = value == value
    forest.symbols[at] = CONSTANT if is_number else symbol
    forest.values[at] = value if is_number else 1.0
    return at + 1


@kernel
def draw_symbol(grammar: Grammar, kind: int, need: int, budget: int, stream: Stream) -> int:
    """A root for a tree of this type: a function if one fits the budget, or else a terminal.

    ``need`` is ``LEAST_SIZE`` for a budget of nodes, or ``LEAST_LEVELS`` for one of levels.
    """
    for _ in range(_DRAWS if budget > 1 else 0):
        symbol = weighted(stream, grammar.chances[FUNCTION, kind])
        if symbol >= 0 and grammar.signatures[symbol, need] <= budget:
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
        symbol = draw_symbol(grammar, todo[waiting, 0], LEAST_SIZE, budget, stream)
        at = write_node(grammar, forest, at, symbol, stream)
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
