"""The kinds of array that kernels take."""

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]

_CACHE_LINE = 64


def aligned_bytes(count: int) -> Bytes:
    """Zeroed memory in which no vector straddles two cache lines."""
    memory = np.zeros(count + _CACHE_LINE, np.uint8)
    skip = -memory.ctypes.data % _CACHE_LINE
    return memory[skip : skip + count]
