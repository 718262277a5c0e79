"""What goes in the gap when a parent is cut. Writers return where they end, or ``FAILED``."""

from typing import NamedTuple

from graftwood.runtime.arrays import Floats, Integers
from graftwood.runtime.compiling import inlined, kernel
from graftwood.runtime.streams import Stream, bell, below, weighted
from graftwood.trees.forest import Forest, copy_nodes
from graftwood.trees.grammar import (
    ARITY,
    FIRST_ARGUMENT_TYPE,
    FUNCTION,
    HIGH,
    LOW,
    RESULT_TYPE,
    STEPS_IN_ONE,
    TERMINAL,
    Grammar,
)
from graftwood.variation.growing import write_node

TRIES = 16
FAILED = -1
ANY_SIZE = 1 << 60

# The standard deviation of a jitter, as a share of the range of the constants.
_JITTER = 0.05


class Family(NamedTuple):
    """What a move works with."""

    grammar: Grammar
    parents: Forest
    children: Forest
    stream: Stream
    todo: Integers


@inlined
def tree_around(sizes: Integers, root: int, node: int) -> tuple[int, int]:
    """The root of the tree that holds a node, and the number of trees before it."""
    before = 0
    while root + sizes[root] <= node:
        root += sizes[root]
        before += 1
    return root, before


@kernel
def borrow(
    family: Family,
    source: Forest,
    nodes: tuple[int, int],
    sizes: tuple[int, int],
    kind: int,
    at: int,
) -> int:
    """Copy a subtree of this type, with its root in a run of ``nodes`` and its size in a range."""
    grammar, (first, last) = family.grammar, nodes
    for _try in range(TRIES if first < last else 0):
        node = first + below(family.stream, last - first)
        size, result = source.sizes[node], grammar.signatures[source.symbols[node], RESULT_TYPE]
        if sizes[0] <= size <= sizes[1] and grammar.accepts[kind, result]:
            return copy_nodes(source, node, node + size, family.children, at)
    return FAILED


@inlined
def hoist(family: Family, node: int, kind: int, at: int) -> int:
    """Copy one of a node's descendants."""
    descendants = node + 1, node + family.parents.sizes[node]
    return borrow(family, family.parents, descendants, (1, ANY_SIZE), kind, at)


@inlined
def swap_symbol(family: Family, old: int, kind: int, at: int) -> int:
    """Write another symbol that takes the same arguments."""
    grammar, _, children, stream, _ = family
    signatures = grammar.signatures
    chances = grammar.chances[FUNCTION if signatures[old, ARITY] else TERMINAL, kind]
    for _try in range(TRIES):
        new = weighted(stream, chances)
        if new < 0:
            return FAILED
        fits = new != old and signatures[new, ARITY] == signatures[old, ARITY]
        for column in range(FIRST_ARGUMENT_TYPE, signatures.shape[1]):
            fits &= signatures[new, column] == signatures[old, column]
        if fits:
            return write_node(grammar, children, at, new, stream)
    return FAILED


@inlined
def jitter(family: Family, node: int, at: int) -> int:
    """Copy a subtree, and shake its free values."""
    grammar, parents, children, stream, _ = family
    end, shaken = copy_nodes(parents, node, node + parents.sizes[node], children, at), False
    for copy in range(at, end):
        if children.free[copy]:
            children.values[copy] = _shaken(children.values[copy], grammar.constants, bell(stream))
            shaken = True
    return end if shaken else FAILED


@inlined
def _shaken(value: float, constants: Floats, noise: float) -> float:
    if not len(constants):
        return value * (1.0 + noise)
    low, high, scale = constants[LOW], constants[HIGH], constants[STEPS_IN_ONE]
    # At least one step, or small whole numbers would never move.
    steps = (abs(noise) * _JITTER * (high - low)) // 1 + 1
    moved = (value * scale + 0.5) // 1 + (steps if noise > 0 else -steps)
    return float(min(max(moved, low), high) / scale)
