"""Turning trees into instructions.

Each function takes ``at``, the number of instructions so far, and returns the new number.
"""

import numpy as np
from numpy.typing import NDArray

from graftwood.backends.instructions import (
    COPY,
    FIRST,
    HELD,
    KEEP,
    KIND_BITS,
    KIND_MASK,
    NOTHING,
    NUMBER,
    OPCODE,
    RESULT,
    REVERSED,
    SECOND,
    TAKES_SECOND,
    opcode,
    operand,
    place_of,
)
from graftwood.backends.machine import BARE, ONE, SCALED, Machine, Program
from graftwood.runtime.arrays import Integers
from graftwood.runtime.compiling import inlined, kernel
from graftwood.trees.forest import Forest
from graftwood.trees.symbols import CONSTANT, FIRST_VARIABLE, MUL, arity

Code = NDArray[np.int32]


@inlined
def latest(at: int) -> int:
    """The operand for the last instruction's result, which is in the accumulator."""
    return operand(RESULT, at - 1)


@inlined
def keep(code: Code, at: int, source: int) -> None:
    """Have the instruction that makes this operand keep it. A stray mark at ``at`` is harmless."""
    code[source >> KIND_BITS if source & KIND_MASK == RESULT else at, KEEP] = 1


@inlined
def emit(code: Code, at: int, action: int, first: int, second: int) -> int:
    """Write one instruction. Trees are random, so this avoids branches, which would mispredict."""
    held = first == latest(at)
    keep(code, at, NOTHING if held else first)
    keep(code, at, second)
    code[at, OPCODE] = opcode(action, HELD if held else place_of(first), place_of(second))
    code[at, FIRST], code[at, SECOND], code[at, KEEP] = first, second, 0
    return at + 1


@inlined
def combine(code: Code, at: int, symbol: int, left: int, right: int) -> int:
    """Apply a primitive of two operands, starting from whichever is in the accumulator."""
    flipped = right == latest(at)
    first, second = right if flipped else left, left if flipped else right
    return emit(code, at, symbol + REVERSED * flipped, first, second)


@kernel
def product(code: Code, at: int, left: int, right: int) -> tuple[int, int]:
    """Also gives the operand that holds the product, since a factor of 1 needs no instruction."""
    if left == ONE:
        return at, right
    at = combine(code, at, MUL, left, right)
    return at, latest(at)


@kernel
def lower_tree(
    program: Program, at: int, forest: Forest, root: int, shift: int, variables: Integers
) -> int:
    """Compute a tree from its last node to its first. Node ``n`` has the row ``n + shift``."""
    code, numbers, notes = program.code, program.numbers, program.notes
    for node in range(root + forest.sizes[root] - 1, root - 1, -1):
        symbol, row = forest.symbols[node], node + shift
        numbers[row] = forest.values[node]
        if symbol >= FIRST_VARIABLE:
            result = variables[symbol - FIRST_VARIABLE]
        elif symbol == CONSTANT:
            result = operand(NUMBER, row)
        elif TAKES_SECOND[symbol]:
            right = notes[row + 1 + forest.sizes[node + 1], SCALED]
            at = combine(code, at, symbol, notes[row + 1, SCALED], right)
            result = latest(at)
        else:
            at = _call(program, at, forest.sizes, node, shift, symbol)
            result = latest(at)
        notes[row, BARE] = result
        if (symbol != CONSTANT) & (forest.free[node] | (numbers[row] != 1)):
            at, result = product(code, at, result, operand(NUMBER, row))
        notes[row, SCALED] = result
    return at


@inlined
def _call(program: Program, at: int, sizes: Integers, node: int, shift: int, symbol: int) -> int:
    """Apply a primitive that has no second operand, after copying any further arguments."""
    code, notes = program.code, program.notes
    for position in range(arity(symbol) - 1, 0, -1):
        child = node + 1
        for _ in range(position):
            child += sizes[child]
        at = emit(code, at, COPY, notes[child + shift, SCALED], NOTHING)
        keep(code, at, latest(at))
    return emit(code, at, symbol, notes[node + 1 + shift, SCALED], NOTHING)


@kernel
def lower_template(machine: Machine, at: int, template: int) -> tuple[int, int]:
    """Compute a template over the operands in ``machine.bound``; also gives its result."""
    root = machine.templates.starts[template]
    at = lower_tree(machine.program, at, machine.templates, root, 0, machine.bound)
    return at, machine.program.notes[root, SCALED]
