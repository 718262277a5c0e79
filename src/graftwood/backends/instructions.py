"""The instruction set of the SIMD interpreter.

The interpreter holds one value, the accumulator, for a block of rows in registers. An instruction
replaces it, using at most one operand. Its result is written to memory only if it is marked to be
kept, in the place that has the instruction's own number.

An operand is an index, shifted to make room for its kind.
"""

import numpy as np

from graftwood.runtime.compiling import inlined
from graftwood.trees.symbols import FIRST_VARIABLE, RECORDS

# The fields of an instruction.
OPCODE, OPERAND, KEEP = range(3)
FIELDS = 4

# The kinds of operand: an earlier instruction's result, a column of the data, a number.
RESULT, COLUMN, NUMBER = range(3)
KIND_BITS = 2
KIND_MASK = (1 << KIND_BITS) - 1
# For an instruction that reads no operand.
NOTHING = COLUMN

# An action is a primitive's symbol, that plus REVERSED (the accumulator is its second argument),
# or one of the three after those. SUM and GRAM end a block, and their operand is the row weight.
REVERSED = FIRST_VARIABLE
LOAD, SUM, GRAM = range(2 * REVERSED, 2 * REVERSED + 3)

# Only these take an operand. Any other primitive finds its first argument in the accumulator, and
# argument ``k`` in the result of the instruction ``k + 1`` before it.
TAKES_OPERAND = np.array(
    [s in RECORDS and RECORDS[s].inline and RECORDS[s].arity == 2 for s in range(FIRST_VARIABLE)]
)


@inlined
def operand(kind: int, index: int) -> int:
    return index << KIND_BITS | kind


@inlined
def opcode(action: int, kind: int) -> int:
    """Each action has a version for an operand in memory, and one for a number."""
    return action << 1 | kind >> 1
