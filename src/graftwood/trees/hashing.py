"""A number for each individual, equal for equal ones. Others collide once in about 2**64 pairs."""

import numpy as np
from numpy.typing import NDArray

from graftwood.runtime.arrays import Integers
from graftwood.runtime.compiling import Entry
from graftwood.trees.forest import Forest

Hashes = NDArray[np.uint64]

# Any odd numbers with well-mixed bits will do.
_SPREAD, _STIR = np.uint64(0xD6E8FEB86659FD93), np.uint64(0x9FB21C651E98DF25)
_HALF = np.uint64(32)


def hashes_of(forest: Forest) -> Hashes:
    hashes = np.empty(len(forest.starts), np.uint64)
    _hash(forest.symbols, forest.values.view(np.uint64), forest.starts, forest.lengths, hashes)
    return hashes


@Entry
def _hash(
    symbols: Integers, values: Hashes, starts: Integers, lengths: Integers, hashes: Hashes
) -> None:
    for slot in range(len(hashes)):
        state = _SPREAD
        for node in range(starts[slot], starts[slot] + lengths[slot]):
            # Folded, since a round number differs from another only in its highest bits.
            word = values[node] ^ (values[node] >> _HALF) ^ (np.uint64(symbols[node]) * _SPREAD)
            state = (state ^ word) * _STIR
            state ^= state >> _HALF
        hashes[slot] = state
