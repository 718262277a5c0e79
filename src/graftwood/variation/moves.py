"""Making children with any number of trees, such as sums of terms.

Every move is one splice: it cuts a run of a parent, and writes a part in the gap.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graftwood.runtime.arrays import Floats, Integers
from graftwood.runtime.compiling import Entry, inlined, kernel
from graftwood.runtime.streams import below, uniform, weighted
from graftwood.trees.forest import Forest, copy_nodes
from graftwood.trees.grammar import (
    ARITY,
    FIRST_ARGUMENT_TYPE,
    FUNCTION,
    RESULT_TYPE,
    ROOT_TYPE,
    Grammar,
)
from graftwood.trees.symbols import ADD, CONSTANT, DIV, MUL, SUB
from graftwood.variation.gentle import can_curve, curve, plus
from graftwood.variation.growing import grow, measure, write_node
from graftwood.variation.parts import (
    ANY_SIZE,
    FAILED,
    TRIES,
    Family,
    borrow,
    hoist,
    jitter,
    swap_symbol,
    tree_around,
)

# A gentle wrap starts with its new part scaled by this, and leaves the rest to the fit.
_SLIGHT = 0.02


class Move(IntEnum):
    """A new part is either grown at random or cut from the second parent."""

    REPLACE = 0  # a subtree, by a new part: subtree mutation and crossover
    WRAP = 1  # a subtree in a new function, whose other arguments are new parts
    HOIST = 2  # a subtree's descendant into its place
    POINT = 3  # swap one symbol for another that takes the same arguments
    JITTER = 4  # shake the free values of a subtree
    ADD_TREE = 5
    DROP_TREE = 6
    ADD_VARIANT = 7  # a copy of a tree, wrapped as by WRAP
    WRAP_ALL = 8  # the weighted sum of the trees, as one tree
    RESTART = 9  # one new part, and nothing of the parent


class Mix(NamedTuple):
    """How often each move is made, and the limits on what it makes."""

    chances: Floats  # running totals over the moves
    crossover: float  # the share of new parts that come from the second parent
    largest_grown: int
    most_nodes: int  # in a child, counting one more for each join between two trees
    gentle: float = 0.0  # the share of wraps that hardly change the value at first


def running_chances(chances: Mapping[Move, float]) -> Floats:
    return np.cumsum([float(chances.get(move, 0)) for move in Move])


def room_for(grammar: Grammar, mix: Mix) -> int:
    """The nodes that a child's slot needs, since a move is made before it is checked."""
    largest_part = max(mix.most_nodes, mix.largest_grown, int(grammar.least_sizes.max()))
    return 5 + largest_part * (1 + max(int(grammar.signatures[:, ARITY].max()), 2))


@Entry
def vary(
    grammar: Grammar,
    mix: Mix,
    parents: Forest,
    couples: Integers,
    children: Forest,
    first: int,
    last: int,
    streams: NDArray[np.uint64],
    todo: Integers,
) -> None:
    """Make a child for each slot from its couple. A slot whose tries all fail is left empty."""
    for slot in range(first, last):
        family = Family(grammar, parents, children, streams[slot], todo)
        start, length = children.starts[slot], 0
        for _ in range(TRIES):
            end = _splice(family, mix, couples[slot, 0], couples[slot, 1], start)
            trees = measure(grammar.signatures, children, start, end)
            if 0 < trees < children.outer.shape[1] and end - start + trees - 1 <= mix.most_nodes:
                length = end - start
                break
        children.lengths[slot] = length
        for at in range(children.outer.shape[1]):
            children.outer[slot, at] = 0.0


@inlined
def _splice(family: Family, mix: Mix, parent: int, donor: int, at: int) -> int:
    """Write the parent with one move made. Returns where the child ends, or ``FAILED``."""
    grammar, parents, children, stream, _ = family
    move, start = weighted(stream, mix.chances), parents.starts[parent]
    end = start + parents.lengths[parent]
    cut = start + below(stream, end - start)
    kind = grammar.signatures[parents.symbols[cut], RESULT_TYPE]
    is_of_tree = move == Move.DROP_TREE or move == Move.ADD_VARIANT
    kept = tree_around(parents.sizes, start, cut)[0] if is_of_tree else cut
    resume = cut + (1 if move == Move.POINT else parents.sizes[cut])
    if move == Move.DROP_TREE:
        cut, resume = kept, kept + parents.sizes[kept]
    elif move >= Move.ADD_TREE:
        cut, resume, kind = end if move < Move.WRAP_ALL else start, end, ROOT_TYPE
    at = copy_nodes(parents, start, cut, children, at)
    if move == Move.WRAP or move == Move.ADD_VARIANT or move == Move.WRAP_ALL:
        at = _wrap(family, mix, -1 - parent if move == Move.WRAP_ALL else kept, kind, donor, at)
    elif move == Move.HOIST:
        at = hoist(family, cut, kind, at)
    elif move == Move.POINT:
        at = swap_symbol(family, parents.symbols[cut], kind, at)
    elif move == Move.JITTER:
        at = jitter(family, cut, at)
    elif move != Move.DROP_TREE:
        at = _new_part(family, mix, kind, donor, at)
    return FAILED if at == FAILED else copy_nodes(parents, resume, end, children, at)


@kernel
def _new_part(family: Family, mix: Mix, kind: int, donor: int, at: int) -> int:
    grammar, parents, children, stream, todo = family
    if uniform(stream) < mix.crossover:
        start = parents.starts[donor]
        return borrow(
            family, parents, (start, start + parents.lengths[donor]), (1, ANY_SIZE), kind, at
        )
    # Squaring the draw favours small parts.
    budget = 1 + int(uniform(stream) ** 2 * mix.largest_grown)
    return grow(grammar, kind, budget, stream, children, at, todo)


@inlined
def _wrap(family: Family, mix: Mix, node: int, kind: int, donor: int, at: int) -> int:
    grammar, _, children, stream, _ = family
    symbol = weighted(stream, grammar.chances[FUNCTION, kind])
    if symbol < 0:
        return FAILED
    count = grammar.signatures[symbol, ARITY]
    kept = below(stream, count)
    can_add = grammar.signatures[ADD, ARITY] > 0
    is_gentle = uniform(stream) < mix.gentle
    if is_gentle and can_add and node >= 0 and can_curve(symbol):
        return curve(family, symbol, node, at)
    is_product = can_add & ((symbol == MUL) | (symbol == DIV))
    is_gentle &= is_product | (symbol == ADD) | (symbol == SUB)
    kept = 0 if is_gentle else kept
    at = write_node(grammar, children, at, symbol, stream)
    for position in range(count):
        place = grammar.signatures[symbol, FIRST_ARGUMENT_TYPE + position]
        if position == kept and node < 0:
            at = _sum_of(family, -1 - node, at) if place == ROOT_TYPE and can_add else FAILED
        elif position == kept:
            at = borrow(family, family.parents, (node, node + 1), (1, ANY_SIZE), place, at)
        else:
            part = plus(family, 1.0, at) if is_gentle and is_product else at
            at = _new_part(family, mix, place, donor, part)
            children.values[part] *= _SLIGHT if is_gentle else 1.0
        if at == FAILED:
            break
    return at


@inlined
def _sum_of(family: Family, parent: int, at: int) -> int:
    """The parent's offset and weighted trees, joined by additions."""
    grammar, parents, children, stream, _ = family
    root, term = parents.starts[parent], 0
    while root < parents.starts[parent] + parents.lengths[parent]:
        first, term = write_node(grammar, children, at, ADD, stream), term + 1
        at = copy_nodes(parents, root, root + parents.sizes[root], children, first)
        children.values[first] *= parents.outer[parent, term]
        root += parents.sizes[root]
    end = write_node(grammar, children, at, CONSTANT, stream)
    children.values[at] = parents.outer[parent, 0]
    return end
