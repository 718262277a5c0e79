"""The program that fitting runs: an individual's residual, and its derivatives in reverse mode.

It ends in GRAM, over these columns: the residual; for a sum of terms, ones and each term; and the
derivative of its term by each free value.
"""

from typing import NamedTuple

from graftwood.backends.instructions import (
    COPY,
    GRAM,
    KIND_MASK,
    NOTHING,
    NUMBER,
    operand,
)
from graftwood.backends.lowering import (
    combine,
    emit,
    keep,
    latest,
    lower_template,
    lower_tree,
    product,
)
from graftwood.backends.machine import (
    ADJOINT,
    BARE,
    FIRST_PARTIAL,
    ONE,
    PARENT,
    POSITION,
    SCALED,
    TARGET,
    WEIGHT,
    Machine,
)
from graftwood.runtime.arrays import Integers
from graftwood.runtime.compiling import inlined, kernel
from graftwood.trees.forest import Forest
from graftwood.trees.symbols import CONSTANT, SUB, arity

# The rows of the table of columns: the operand that holds a column, the number that it is the
# derivative by, and the column of the term that this number belongs to.
SOURCE, PARAMETER, TERM = range(3)


class Layout(NamedTuple):
    linear: int  # the columns before the first free value's
    columns: int
    shift: int  # from a node to its row of numbers
    halfway: int  # the instructions before the first for a derivative


@kernel
def lower_residual(
    machine: Machine, forest: Forest, slot: int, as_sum: bool, table: Integers
) -> Layout:
    """Write the program. Unless ``as_sum``, the individual is one tree, taken as it stands."""
    program, start = machine.program, forest.starts[slot]
    end, shift = start + forest.lengths[slot], len(machine.templates.symbols) - start
    at, residual, count = 0, TARGET, 1
    root = start - 1 if as_sum else start
    while root < end:
        # The offset comes first, as the weight of a term that is always 1.
        term = ONE
        if root >= start:
            at = lower_tree(program, at, forest, root, shift, machine.columns)
            term = program.notes[root + shift, SCALED]
        if as_sum:
            row = end + shift + count
            program.numbers[row] = forest.outer[slot, count - 1]
            at = _add_column(machine, at, table, count, term, row)
            at, term = product(program.code, at, term, operand(NUMBER, row))
            count += 1
        at = combine(program.code, at, SUB, residual, term)
        residual = latest(at)
        root += forest.sizes[root] if root >= start else 1
    halfway = _add_column(machine, at, table, 0, residual, 0)
    at, columns = _lower_derivatives(machine, halfway, forest, start, end, table, count)
    emit(program.code, at, GRAM, NOTHING, WEIGHT)
    return Layout(count, columns, shift, halfway)


@kernel
def _add_column(
    machine: Machine, at: int, table: Integers, column: int, source: int, parameter: int
) -> int:
    """GRAM reads its columns from memory."""
    code = machine.program.code
    if source & KIND_MASK == NUMBER:
        at = emit(code, at, COPY, source, NOTHING)
        source = latest(at)
    keep(code, at, source)
    table[SOURCE, column], table[PARAMETER, column] = source, parameter
    return at


@inlined
def _lower_derivatives(
    machine: Machine, at: int, forest: Forest, node: int, end: int, table: Integers, count: int
) -> tuple[int, int]:
    """Go down from each root, past the subtrees that hold no free value."""
    code, notes = machine.program.code, machine.program.notes
    shift = len(machine.templates.symbols) - node
    next_root, next_free, term = node, node, 1
    while node < end:
        row, is_root = node + shift, node == next_root
        if is_root:
            next_root, term = node + forest.sizes[node], term + 1
        while next_free < end and (next_free < node or not forest.free[next_free]):
            next_free += 1
        if next_free >= node + forest.sizes[node]:
            node += forest.sizes[node]
            continue
        adjoint = ONE
        if not is_root:
            at, adjoint = _from_parent(machine, at, forest, node, shift)
        if forest.free[node]:
            column = adjoint
            if forest.symbols[node] != CONSTANT:
                at, column = product(code, at, adjoint, notes[row, BARE])
            at = _add_column(machine, at, table, count, column, row)
            table[TERM, count] = term
            count += 1
        if forest.sizes[node] > 1 and notes[row, SCALED] != notes[row, BARE]:
            at, adjoint = product(code, at, adjoint, operand(NUMBER, row))
        notes[row, ADJOINT] = adjoint
        child = node + 1
        for position in range(arity(forest.symbols[node])):
            notes[child + shift, PARENT], notes[child + shift, POSITION] = node, position
            child += forest.sizes[child]
        node += 1
    return at, count


@inlined
def _from_parent(
    machine: Machine, at: int, forest: Forest, node: int, shift: int
) -> tuple[int, int]:
    """The chain rule for one edge, from the partial derivative in the parent's record."""
    notes, bound = machine.program.notes, machine.bound
    parent = notes[node + shift, PARENT]
    symbol, child = forest.symbols[parent], parent + 1
    bound[0], bound[1] = notes[parent + shift, ADJOINT], notes[parent + shift, BARE]
    for position in range(arity(symbol)):
        bound[2 + position] = notes[child + shift, SCALED]
        child += forest.sizes[child]
    return lower_template(machine, at, FIRST_PARTIAL[symbol] + notes[node + shift, POSITION])
