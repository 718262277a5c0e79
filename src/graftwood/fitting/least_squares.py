"""Fitting constants by Levenberg-Marquardt, with one pass over the rows for each iteration.

The offset and the weights of a sum of terms are solved exactly from each pass, so a step is judged
by the best that its terms can do (variable projection).
"""

import math
from typing import NamedTuple

import numpy as np

from graftwood.backends.instructions import GRAM, HELD, IN_MEMORY, OPCODE, SECOND, opcode
from graftwood.backends.machine import WEIGHT, Machine, machine_for, run
from graftwood.fitting.derivatives import PARAMETER, SOURCE, TERM, Layout, lower_residual
from graftwood.fitting.normal_equations import eliminate, solve
from graftwood.runtime.arrays import Bytes, Floats, Integers
from graftwood.runtime.compiling import Entry, inlined, kernel
from graftwood.trees.dataset import Dataset
from graftwood.trees.forest import Forest

_FIRST_DAMPING, _LEAST_DAMPING, _MOST_DAMPING = 1e-4, 1e-9, 10.0
_AFTER_SUCCESS, _AFTER_FAILURE, _LEAST_AFTER_FAILURE = 0.1, 30.0, 0.03
# How many roundings of the dataset's dtype a Gram entry may be out by.
_ROUNDINGS = 10


class Effort(NamedTuple):
    passes: int
    least_gain: float  # stop when a step promises less than this share of the loss
    as_sum: bool  # fit the offset and the weights too


class Fitter(NamedTuple):
    """One thread's memory for fitting."""

    machine: Machine
    table: Integers
    grams: Floats  # the pass in hand, and the best so far
    factor: Floats
    step: Floats
    origin: Floats  # the parameters of the best pass, by column
    best: Floats  # those, with the weights that suit them best
    tolerance: float


def fitter_for(data: Dataset, nodes: int, most_trees: int = 1) -> Fitter:
    """A fitter for data with these columns and dtype, and individuals within these limits."""
    columns = nodes + most_trees + 2
    return Fitter(
        machine_for(data, columns, derivatives=True),
        table=np.zeros((3, columns), np.int64),
        grams=np.zeros((2, columns, columns)),
        factor=np.zeros((columns, columns)),
        step=np.zeros(columns),
        origin=np.zeros(columns),
        best=np.zeros(columns),
        tolerance=_ROUNDINGS * float(np.finfo(data.dtype).eps),
    )


@Entry
def fit_constants(
    fitter: Fitter, forest: Forest, first: int, blocks: Bytes, effort: Effort, errors: Floats
) -> None:
    """Fit the slots from ``first`` in place, and put their weighted sums of squares in ``errors``.

    On entry ``errors`` holds the bar that each must get under. One that does not, or that is not
    finite on some row, is given infinity; one whose bar is zero is not tried. An effort of no
    passes only measures.
    """
    for at in range(len(errors)):
        slot, bar, errors[at] = first + at, errors[at], math.inf
        if bar == 0 or forest.lengths[slot] == 0:
            continue
        layout = lower_residual(fitter.machine, forest, slot, effort.as_sum, fitter.table)
        if effort.passes:
            if not _descend(fitter, blocks, layout, effort, bar) < bar:
                continue
            if not _store(fitter, layout, forest, slot):
                continue
        # The normal equations lose half the digits, so the error that counts is measured.
        _pass(fitter, blocks, layout, fitter.grams[0], 1)
        if fitter.grams[0, 0, 0] < bar:
            errors[at] = fitter.grams[0, 0, 0]


@inlined
def _store(fitter: Fitter, layout: Layout, forest: Forest, slot: int) -> bool:
    """Whether all are finite. One that overflows can leave the error finite, as in tanh(inf)."""
    numbers, is_finite = fitter.machine.program.numbers, True
    for column in range(1, layout.columns):
        row = fitter.table[PARAMETER, column]
        value = numbers[row] = fitter.best[column]
        is_finite &= abs(numbers[row]) < math.inf
        if column < layout.linear:
            forest.outer[slot, column - 1] = value
        else:
            forest.values[row - layout.shift] = value
    return is_finite


@inlined
def _descend(fitter: Fitter, blocks: Bytes, layout: Layout, effort: Effort, bar: float) -> float:
    """Leave the best parameters found in ``fitter.best``, and return their expected error."""
    grams, factor, tolerance = fitter.grams, fitter.factor, fitter.tolerance
    linear, columns = layout.linear, layout.columns
    least, damping, spare, base = math.inf, _FIRST_DAMPING, 0, 0.0
    for turn in range(effort.passes):
        last_turn = turn == effort.passes - 1
        gram = grams[spare]
        _pass(fitter, blocks, layout, gram, linear if last_turn else columns)
        error = gram[0, 0] - eliminate(gram, factor, 1, linear, 0.0, tolerance)
        if max(error, tolerance * gram[0, 0]) < least:
            least, base = max(error, tolerance * gram[0, 0]), error
            _accept(fitter, layout)
            spare, damping = 1 - spare, max(damping * _AFTER_SUCCESS, _LEAST_DAMPING)
        else:
            damping = max(damping * _AFTER_FAILURE, _LEAST_AFTER_FAILURE)
            if turn == 0 or damping > _MOST_DAMPING:
                break
            gram = grams[1 - spare]
            eliminate(gram, factor, 1, linear, 0.0, tolerance)
        if last_turn:
            break
        hoped = base - eliminate(gram, factor, linear, columns, damping, tolerance)
        if not hoped < min(least * (1 - effort.least_gain), bar):
            break
        _take_step(fitter, layout)
    return least


@kernel
def _pass(fitter: Fitter, blocks: Bytes, layout: Layout, gram: Floats, columns: int) -> None:
    """The Gram matrix of the first columns. Without derivatives, the program stops halfway."""
    code = fitter.machine.program.code
    for row in range(columns):
        for column in range(row + 1):
            gram[row, column] = 0.0
    at = layout.halfway
    saved = code[at, OPCODE], code[at, SECOND]
    if columns <= layout.linear:
        code[at, OPCODE], code[at, SECOND] = opcode(GRAM, HELD, IN_MEMORY), WEIGHT
    run(fitter.machine, blocks, fitter.table[SOURCE], columns, gram)
    code[at, OPCODE], code[at, SECOND] = saved


@inlined
def _accept(fitter: Fitter, layout: Layout) -> None:
    machine, table, step = fitter.machine, fitter.table, fitter.step
    solve(fitter.factor, layout.linear, step)
    for column in range(1, layout.columns):
        value = fitter.origin[column] = machine.program.numbers[table[PARAMETER, column]]
        fitter.best[column] = value + step[column] if column < layout.linear else value


@inlined
def _take_step(fitter: Fitter, layout: Layout) -> None:
    """A derivative column is of an unweighted term, so its step is divided by the new weight."""
    numbers, table, step = fitter.machine.program.numbers, fitter.table, fitter.step
    solve(fitter.factor, layout.columns, step)
    for column in range(1, layout.columns):
        change = step[column]
        if column >= layout.linear > 1 and change != 0:
            change /= numbers[table[PARAMETER, table[TERM, column]]]
        numbers[table[PARAMETER, column]] = fitter.origin[column] + change
