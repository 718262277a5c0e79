"""Many individuals in a few flat arrays: what every kernel reads and writes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graftwood.runtime.arrays import Flags, Floats, Integers
from graftwood.runtime.compiling import Entry, kernel
from graftwood.trees.symbols import CONSTANT


class Forest(NamedTuple):
    """Slot ``i`` holds ``lengths[i]`` nodes from ``starts[i]``: trees in prefix order, end to end.

    The subtree at node ``n`` is the slice of ``sizes[n]`` nodes from ``n``. A constant's value is
    the constant. Any other node's value is a coefficient on its result, most often 1.
    Fitting adjusts the values that are ``free``.

    ``outer[i]`` holds the parameters that join the trees. In a sum of terms they are the offset
    and then a weight for each tree.
    """

    symbols: Integers
    values: Floats
    free: Flags
    sizes: Integers
    starts: Integers
    lengths: Integers
    outer: Floats


def empty_forest(slots: int, room: int, most_trees: int) -> Forest:
    """A forest whose slots have space for ``room`` nodes each."""
    return Forest(
        symbols=np.zeros(slots * room, np.int64),
        values=np.zeros(slots * room),
        free=np.zeros(slots * room, np.bool_),
        sizes=np.zeros(slots * room, np.int64),
        starts=np.arange(slots) * room,
        lengths=np.zeros(slots, np.int64),
        outer=np.zeros((slots, 1 + most_trees)),
    )


def packed(
    symbols: list[int], values: list[float], sizes: list[int], lengths: list[int], trees: int
) -> Forest:
    """A forest of these nodes, with all constants free."""
    numbers, counts = np.array(symbols, np.int64), np.array(lengths, np.int64)
    return Forest(
        symbols=numbers,
        values=np.array(values, np.float64),
        free=numbers == CONSTANT,
        sizes=np.array(sizes, np.int64),
        starts=np.cumsum(counts) - counts,
        lengths=counts,
        outer=plain_sums(len(lengths), trees),
    )


def plain_sums(slots: int, trees: int) -> Floats:
    """Outer parameters that change nothing: no offset, and weights of 1."""
    outer = np.ones((slots, 1 + trees))
    outer[:, 0] = 0.0
    return outer


def pick_slots(forest: Forest, slots: Integers) -> Forest:
    """A forest of these slots, which shares its nodes with the first."""
    symbols, values, free, sizes, starts, lengths, outer = forest
    return Forest(symbols, values, free, sizes, starts[slots], lengths[slots], outer.take(slots, 0))


def join_forests(forests: Sequence[Forest]) -> Forest:
    """A copy of their slots, one after another, with no unused nodes."""
    parts = []
    for forest in forests:
        shifts = forest.starts - (np.cumsum(forest.lengths) - forest.lengths)
        nodes = np.arange(forest.lengths.sum()) + np.repeat(shifts, forest.lengths)
        parts.append([*(field[nodes] for field in forest[:4]), *forest[4:]])
    joined = Forest(*map(np.concatenate, zip(*parts, strict=True)))
    return joined._replace(starts=np.cumsum(joined.lengths) - joined.lengths)


@kernel
def copy_nodes(source: Forest, first: int, last: int, target: Forest, at: int) -> int:
    """Copy a run of nodes to ``at``, and return where the copy ends."""
    for node in range(first, last):
        target.symbols[at] = source.symbols[node]
        target.values[at] = source.values[node]
        target.free[at] = source.free[node]
        target.sizes[at] = source.sizes[node]
        at += 1
    return at


@kernel
def copy_individual(source: Forest, slot: int, target: Forest, target_slot: int) -> None:
    start, length = source.starts[slot], source.lengths[slot]
    copy_nodes(source, start, start + length, target, target.starts[target_slot])
    target.lengths[target_slot] = length
    for at in range(source.outer.shape[1]):
        target.outer[target_slot, at] = source.outer[slot, at]


@kernel
def depth_of(sizes: Integers, first: int, last: int, ends: Integers) -> int:
    """The depth of the deepest tree in a run. ``ends`` is a stack with a row for each level."""
    deepest = depth = 0
    for node in range(first, last):
        while depth and ends[depth - 1, 0] <= node:
            depth -= 1
        deepest = max(deepest, depth)
        ends[depth, 0] = node + sizes[node]
        depth += sizes[node] > 1
    return deepest


@Entry
def measure_depths(forest: Forest, ends: Integers, depths: Integers) -> None:
    for slot in range(len(depths)):
        start = forest.starts[slot]
        depths[slot] = depth_of(forest.sizes, start, start + forest.lengths[slot], ends)
