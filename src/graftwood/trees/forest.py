"""Many individuals in a few flat arrays: what every kernel reads and writes."""

from typing import NamedTuple

import numpy as np

from graftwood.runtime.arrays import Flags, Floats, Integers
from graftwood.runtime.compiling import kernel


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
