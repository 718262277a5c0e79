"""Random streams for kernels: SplitMix64 (Steele, Lea and Flood, 2014).

Each slot of each step has its own stream, so no result depends on which thread draws from it.
"""

import numpy as np
from numpy.typing import NDArray

from graftwood.runtime.arrays import Floats
from graftwood.runtime.compiling import kernel

# One word of state, which a draw advances in place.
Stream = NDArray[np.uint64]

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX, _SECOND_MIX = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_SHIFTS = tuple(np.uint64(bits) for bits in (30, 27, 31, 11))


def streams(seed: int, step: int, slots: int) -> NDArray[np.uint64]:
    """A row for each slot; a row is a ``Stream``."""
    return np.random.PCG64([seed, step]).random_raw((slots, 1))


@kernel
def uniform(stream: Stream) -> float:
    """A number from 0 up to, but not including, 1."""
    stream[0] += _GOLDEN
    bits = stream[0]
    bits = (bits ^ (bits >> _SHIFTS[0])) * _FIRST_MIX
    bits = (bits ^ (bits >> _SHIFTS[1])) * _SECOND_MIX
    return float((bits ^ (bits >> _SHIFTS[2])) >> _SHIFTS[3]) * 2.0**-53


@kernel
def below(stream: Stream, count: int) -> int:
    return int(uniform(stream) * count)


@kernel
def bell(stream: Stream) -> float:
    """Nearly normal, with mean 0 and variance 1, and never beyond 3."""
    return 2.0 * (uniform(stream) + uniform(stream) + uniform(stream)) - 3.0


@kernel
def weighted(stream: Stream, running_totals: Floats) -> int:
    """An index, with chances in proportion to the steps of ``running_totals``; -1 if all are 0."""
    low, high = 0, len(running_totals) - 1
    mark = uniform(stream) * running_totals[high]
    while low < high:
        middle = (low + high) >> 1
        if running_totals[middle] > mark:
            high = middle
        else:
            low = middle + 1
    return low if running_totals[low] > 0 else -1
