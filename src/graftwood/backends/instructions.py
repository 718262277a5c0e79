"""The instruction set of the SIMD interpreter.

The interpreter holds one value, the accumulator, for a block of rows in registers. An instruction
loads its first operand there, unless it is there already, and replaces it by the result. The result
can be read later only if it is marked to be kept, in the place that has the instruction's number.

An operand is an index, shifted to make room for its kind.
"""

import numpy as np

from graftwood.runtime.compiling import inlined
from graftwood.trees.symbols import FIRST_VARIABLE, RECORDS

# The fields of an instruction.
OPCODE, FIRST, SECOND, KEEP = range(FIELDS := 4)

# The kinds of operand: an earlier instruction's result, a column of the data, a number.
RESULT, COLUMN, NUMBER = range(3)
KIND_BITS = 2
KIND_MASK = (1 << KIND_BITS) - 1
# For an instruction that has no second operand.
NOTHING = COLUMN

# Where an instruction finds an operand.
IN_MEMORY, IN_NUMBERS, HELD = range(3)

# An action is a primitive's symbol, that plus REVERSED (the accumulator is its second argument),
# or one of the three after those. COPY does nothing but load. SUM and GRAM end a block, and their
# second operand is the row weight.
REVERSED = FIRST_VARIABLE
COPY, SUM, GRAM = range(2 * REVERSED, 2 * REVERSED + 3)

# Only these have a second operand. Any other primitive finds argument ``k``, beyond its first, in
# the result of the instruction ``k`` before it.
TAKES_SECOND = np.array(
    [s in RECORDS and RECORDS[s].inline and RECORDS[s].arity == 2 for s in range(FIRST_VARIABLE)]
)


@inlined
def operand(kind: int, index: int) -> int:
    return index << KIND_BITS | kind


@inlined
def place_of(source: int) -> int:
    return (source & KIND_MASK) >> 1


@inlined
def opcode(action: int, first_place: int, second_place: int) -> int:
    return (action * 2 + second_place) * 3 + first_place
