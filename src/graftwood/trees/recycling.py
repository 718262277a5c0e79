"""Memory for the nodes of a generation, taken from one that nobody refers to any more.

The allocator hands large blocks back to the system, and faulting them in again takes longer than
making the children that go in them.
"""

import weakref
from collections import deque
from contextlib import suppress

import numpy as np

from graftwood.runtime.arrays import Bytes, Flags, Floats, Integers

_WORD_BYTES = 8
_NODE_BYTES = 3 * _WORD_BYTES + 1
_SMALLEST_KEPT, _LARGEST_KEPT = 1 << 16, 1 << 26
# A step has parents, crossed children and mutated ones.
_SPARE: deque[Bytes] = deque(maxlen=3)


def blank_nodes(count: int) -> tuple[Integers, Floats, Flags, Integers]:
    """The first four fields of a forest, with any contents."""
    size, field = count * _NODE_BYTES, count * _WORD_BYTES
    memory = _lend(size) if _SMALLEST_KEPT <= size <= _LARGEST_KEPT else np.empty(size, np.uint8)
    return (
        memory[:field].view(np.int64),
        memory[field : 2 * field].view(np.float64),
        memory[3 * field : size].view(np.bool_),
        memory[2 * field : 3 * field].view(np.int64),
    )


def _lend(size: int) -> Bytes:
    block = np.empty(0, np.uint8)
    with suppress(IndexError):
        block = _SPARE.pop()
    if len(block) < size:
        # Trees tend to grow, and pages that are never touched cost nothing.
        block = np.empty(min(4 * size, _LARGEST_KEPT), np.uint8)
    # Through a buffer, so that every view keeps this array alive, rather than the block.
    lent = np.frombuffer(block.data, np.uint8)
    weakref.finalize(lent, _SPARE.append, block)
    return lent
