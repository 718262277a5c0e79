"""Turning trees into instructions.

Each function takes ``at``, the number of instructions so far, and returns the new number.
"""

import numpy as np
from numpy.typing import NDArray

from graftwood.backends.instructions import (
    KEEP,
    KIND_BITS,
    KIND_MASK,
    LOAD,
    NOTHING,
    NUMBER,
    OPCODE,
    OPERAND,
    RESULT,
    REVERSED,
    TAKES_OPERAND,
    opcode,
    operand,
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
def emit(code: Code, at: int, action: int, source: int) -> int:
    """Write one instruction, and have the one that makes its operand keep it."""
    kind = source & KIND_MASK
    code[source >> KIND_BITS if kind == RESULT else at, KEEP] = 1
    code[at, OPCODE] = opcode(action, kind)
    code[at, OPERAND] = source
    code[at, KEEP] = 0
    return at + 1


@inlined
def hold(code: Code, at: int, source: int) -> int:
    """Bring an operand into the accumulator, unless it is there."""
    if source == latest(at):
        return at
    return emit(code, at, LOAD, source)


@inlined
def combine(code: Code, at: int, symbol: int, left: int, right: int) -> int:
    """Apply a primitive that takes an operand, to whichever side is in the accumulator."""
    flipped = right == latest(at)
    at = hold(code, at, right if flipped else left)
    return emit(code, at, symbol + REVERSED * flipped, left if flipped else right)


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
        elif TAKES_OPERAND[symbol]:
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
    """Apply a primitive that takes no operand: load its arguments, last to first."""
    code, notes = program.code, program.notes
    count = arity(symbol)
    for position in range(count - 1, 0, -1):
        child = node + 1
        for _ in range(position):
            child += sizes[child]
        at = emit(code, at, LOAD, notes[child + shift, SCALED])
        code[at - 1, KEEP] = 1
    first = notes[node + 1 + shift, SCALED]
    at = hold(code, at, first) if count == 1 else emit(code, at, LOAD, first)
    return emit(code, at, symbol, NOTHING)


@kernel
def lower_template(machine: Machine, at: int, template: int) -> tuple[int, int]:
    """Compute a template over the operands in ``machine.bound``; also gives its result."""
    root = machine.templates.starts[template]
    at = lower_tree(machine.program, at, machine.templates, root, 0, machine.bound)
    return at, machine.program.notes[root, SCALED]
