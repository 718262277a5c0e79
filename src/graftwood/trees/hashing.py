"""A number for each individual, equal for equal ones. Others collide once in about 2**64 pairs."""

import numpy as np
from numpy.typing import NDArray

from graftwood.runtime.arrays import Integers
from graftwood.runtime.compiling import Entry, inlined
from graftwood.trees.forest import Forest

Hashes = NDArray[np.uint64]

# Any odd numbers with well-mixed bits will do.
_FIRST_MIX, _SECOND_MIX = np.uint64(0xD6E8FEB86659FD93), np.uint64(0x9FB21C651E98DF25)
_HALF = np.uint64(32)
_POSITION_SHIFT = 32


def hashes_of(forest: Forest) -> Hashes:
    hashes = np.empty(len(forest.starts), np.uint64)
    _hash(forest.symbols, forest.values.view(np.uint64), forest.starts, forest.lengths, hashes)
    return hashes


@Entry
def _hash(
    symbols: Integers, values: Hashes, starts: Integers, lengths: Integers, hashes: Hashes
) -> None:
    """A sum of scrambled nodes, so that no node waits for the one before it."""
    for slot in range(len(hashes)):
        total, start = np.uint64(0), starts[slot]
        for at in range(lengths[slot]):
            placed = np.uint64(symbols[start + at] + (at << _POSITION_SHIFT))
            total += _scrambled(_scrambled(values[start + at]) + placed)
        hashes[slot] = total


def subtree_hashes(forest: Forest) -> tuple[Hashes, Integers]:
    """The hash and the depth of the subtree at each node that some slot holds."""
    count = len(forest.symbols)
    hashes, depths = np.empty(count, np.uint64), np.empty(count, np.int64)
    _hash_subtrees(forest, forest.values.view(np.uint64), hashes, depths)
    return hashes, depths


@Entry
def _hash_subtrees(forest: Forest, values: Hashes, hashes: Hashes, depths: Integers) -> None:
    for slot in range(len(forest.starts)):
        start = forest.starts[slot]
        for node in range(start + forest.lengths[slot] - 1, start - 1, -1):
            total = _scrambled(_scrambled(values[node]) + np.uint64(forest.symbols[node]))
            child, depth = node + 1, 0
            while child < node + forest.sizes[node]:
                total = _scrambled(total * _FIRST_MIX + hashes[child])
                child, depth = child + forest.sizes[child], max(depth, depths[child] + 1)
            hashes[node], depths[node] = total, depth


@inlined
def _scrambled(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> _HALF)) * _FIRST_MIX
    word = (word ^ (word >> _HALF)) * _SECOND_MIX
    return word ^ (word >> _HALF)
