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
from graftwood.runtime.compiling import inlined, kernel, pick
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
    code[pick(source & KIND_MASK == RESULT, source >> KIND_BITS, at), KEEP] = 1


@inlined
def emit(code: Code, at: int, action: int, first: int, second: int) -> int:
    """Write one instruction. Trees are random, so this avoids branches, which would mispredict."""
    held = first == latest(at)
    keep(code, at, pick(held, NOTHING, first))
    keep(code, at, second)
    code[at, OPCODE] = opcode(action, pick(held, HELD, place_of(first)), place_of(second))
    code[at, FIRST], code[at, SECOND], code[at, KEEP] = first, second, 0
    return at + 1


@inlined
def combine(code: Code, at: int, symbol: int, left: int, right: int) -> int:
    """Apply a primitive of two operands, starting from whichever is in the accumulator."""
    flipped = right == latest(at)
    first, second = pick(flipped, right, left), pick(flipped, left, right)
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
    code, notes, sizes = program.code, program.notes, forest.sizes
    for entry in range(_note_leaves(program, forest, root, shift, variables) - 1, -1, -1):
        node = program.pending[entry]
        symbol, row = forest.symbols[node], node + shift
        if symbol < FIRST_VARIABLE:
            second = node + 1 + sizes[node + 1]
            has_second = second < node + sizes[node]
            if has_second > TAKES_SECOND[symbol]:
                at, has_second = _copy_arguments(program, at, sizes, node, shift, symbol), False
            right = pick(has_second, notes[second + shift, SCALED], NOTHING)
            at = combine(code, at, symbol, notes[row + 1, SCALED], right)
            notes[row, BARE] = notes[row, SCALED] = latest(at)
        if forest.free[node] | (forest.values[node] != 1):
            at = combine(code, at, MUL, notes[row, BARE], operand(NUMBER, row))
            notes[row, SCALED] = latest(at)
    return at


@inlined
def _note_leaves(
    program: Program, forest: Forest, root: int, shift: int, variables: Integers
) -> int:
    """Give each leaf its operand, and list the nodes that need instructions."""
    count = 0
    for node in range(root, root + forest.sizes[root]):
        symbol, value, row = forest.symbols[node], forest.values[node], node + shift
        variable = variables[pick(symbol > FIRST_VARIABLE, symbol - FIRST_VARIABLE, 0)]
        source = pick(symbol == CONSTANT, operand(NUMBER, row), variable)
        program.numbers[row] = value
        program.notes[row, BARE] = program.notes[row, SCALED] = source
        program.pending[count] = node
        count += (symbol != CONSTANT) & (
            (symbol < FIRST_VARIABLE) | forest.free[node] | (value != 1)
        )
    return count


@inlined
def _copy_arguments(
    program: Program, at: int, sizes: Integers, node: int, shift: int, symbol: int
) -> int:
    """Put all arguments but the first where a primitive with no second operand looks for them."""
    for position in range(arity(symbol) - 1, 0, -1):
        child = node + 1
        for _ in range(position):
            child += sizes[child]
        at = emit(program.code, at, COPY, program.notes[child + shift, SCALED], NOTHING)
        keep(program.code, at, latest(at))
    return at


@kernel
def lower_template(machine: Machine, at: int, template: int) -> tuple[int, int]:
    """Compute a template over the operands in ``machine.bound``; also gives its result."""
    root = machine.templates.starts[template]
    at = lower_tree(machine.program, at, machine.templates, root, 0, machine.bound)
    return at, machine.program.notes[root, SCALED]
