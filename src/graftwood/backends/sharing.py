"""Finding the distinct subtrees of a forest, so that each is computed once.

Subtrees are numbered from the leaves up, so two are equal if their symbols and the numbers of their
children are. A leaf's number is its symbol, and the other numbers follow the last symbol.
"""

from typing import NamedTuple

import numpy as np

from graftwood.runtime.arrays import Integers
from graftwood.runtime.compiling import Entry, inlined, pick
from graftwood.trees.forest import Forest

# The fields of a subtree. With fewer than three children, the last fills the fields that are left.
SYMBOL, FIRST_CHILD, SECOND_CHILD, LAST_CHILD = range(_FIELDS := 4)

# A key is all four fields in one word. Once the numbers outgrow it, nothing more is shared.
_NUMBER_BITS = 18
# The table holds one subtree for each hash. A collision only costs a chance to share.
_HASH_BITS = 13
_MIXER = 0x2545F4914F6CDD1D


class Subtrees(NamedTuple):
    """Children come before their parents. Row ``i`` of ``parts`` has the number ``first + i``."""

    parts: Integers
    roots: Integers  # the number of each slot's tree
    first: int


class _Notes(NamedTuple):
    arities: Integers
    numbers: Integers  # for each node, in the order of the slots
    pending: Integers  # for each function, its place in the forest and in ``numbers``
    keys: Integers  # for each hash, the latest subtree
    known: Integers  # and its number


def distinct_subtrees(forest: Forest, arities: Integers) -> Subtrees:
    """For one tree to a slot, with no constants, and at most three children to a node."""
    nodes = int(forest.lengths.sum())
    parts, roots = np.empty((nodes, _FIELDS), np.int64), np.empty_like(forest.starts)
    keys, known = np.zeros((2, 1 << _HASH_BITS), np.int64)
    notes = _Notes(arities, np.empty(nodes, np.int64), np.empty((nodes, 2), np.int64), keys, known)
    count = _number_all(forest, notes, Subtrees(parts, roots, len(arities)))
    return Subtrees(parts[:count], roots, len(arities))


@Entry
def _number_all(forest: Forest, notes: _Notes, subtrees: Subtrees) -> int:
    count = place = 0
    for entry in range(_note_leaves(forest, notes)):
        count = _number(forest, notes, subtrees, entry, count)
    for slot in range(len(forest.starts)):
        subtrees.roots[slot] = notes.numbers[place]
        place += forest.lengths[slot]
    return count


@inlined
def _note_leaves(forest: Forest, notes: _Notes) -> int:
    """Number the leaves, and list the other nodes, children first."""
    count = place = 0
    for slot in range(len(forest.starts)):
        start, length = forest.starts[slot], forest.lengths[slot]
        for at in range(length - 1, -1, -1):
            notes.numbers[place + at] = forest.symbols[start + at]
            notes.pending[count, 0], notes.pending[count, 1] = start + at, place + at
            count += forest.sizes[start + at] > 1
        place += length
    return count


@inlined
def _number(forest: Forest, notes: _Notes, subtrees: Subtrees, entry: int, count: int) -> int:
    """Number one node, without a branch to mispredict. Returns the new count of subtrees."""
    node, place = notes.pending[entry, 0], notes.pending[entry, 1]
    symbol, part, fresh = forest.symbols[node], subtrees.parts[count], subtrees.first + count
    to_second, to_last = later_children(forest, notes.arities, node)
    key = part[SYMBOL] = symbol
    for field, offset in ((FIRST_CHILD, 1), (SECOND_CHILD, to_second), (LAST_CHILD, to_last)):
        part[field] = child = notes.numbers[place + offset]
        key = key << _NUMBER_BITS | child
    bucket = key * _MIXER >> (64 - _HASH_BITS) & (1 << _HASH_BITS) - 1
    is_new = (notes.keys[bucket] != key) | (fresh >= 1 << _NUMBER_BITS)
    number = pick(is_new, fresh, notes.known[bucket])
    notes.keys[bucket], notes.known[bucket], notes.numbers[place] = key, number, number
    return count + int(is_new)


@inlined
def later_children(forest: Forest, arities: Integers, node: int) -> tuple[int, int]:
    """How far it is to a function's second child and to its third, or else to its last."""
    arity = arities[forest.symbols[node]]
    # With masks in place of conditions, which LLVM would turn into branches around the loads.
    second = 1 + (forest.sizes[node + 1] & (1 - arity) >> 63)
    return second, second + (forest.sizes[node + second] & (2 - arity) >> 63)
