"""One thread's memory for turning trees into instructions, and running them on a dataset."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graftwood.backends.instructions import COLUMN, FIELDS, NUMBER, operand
from graftwood.backends.interpreter import call_interpreter, interpreter
from graftwood.formulas.parsing import parse_nodes
from graftwood.objectives.losses import LOSS_ARGUMENTS, LOSSES
from graftwood.runtime.arrays import Bytes, Floats, Integers, aligned_bytes
from graftwood.runtime.compiling import inlined
from graftwood.runtime.processor import processor
from graftwood.runtime.references import address
from graftwood.trees.dataset import FIRST_INPUT_COLUMN, TARGET_COLUMN, WEIGHT_COLUMN, Dataset
from graftwood.trees.forest import Forest
from graftwood.trees.population import plant
from graftwood.trees.symbols import FIRST_VARIABLE, RECORDS

TARGET, WEIGHT = operand(COLUMN, TARGET_COLUMN), operand(COLUMN, WEIGHT_COLUMN)

# Templates are trees whose variables stand for operands. The first is the number 1, the losses
# follow, and then each primitive's partial derivatives.
ONE = operand(NUMBER, 0)
FIRST_LOSS = 1
PARTIAL_ARGUMENTS = ("g", "y", "a", "b", "c")
_ARITIES = np.array([RECORDS[s].arity if s in RECORDS else 0 for s in range(FIRST_VARIABLE)])
FIRST_PARTIAL = FIRST_LOSS + len(LOSSES) + np.cumsum(_ARITIES) - _ARITIES

# What is noted of each node: the operands that hold its result before and after its coefficient,
# the operand that holds the derivative by that result, and its place under its parent.
BARE, SCALED, ADJOINT, PARENT, POSITION = range(5)

# Bounds on the instructions that one node needs, for its value and for its derivatives.
_VALUE_INSTRUCTIONS, _DERIVATIVE_INSTRUCTIONS = 4, 24


class Program(NamedTuple):
    """Instructions being written. ``numbers`` and ``notes`` have a row for each node: those of
    the templates, then those of the individual in hand."""

    code: NDArray[np.int32]
    numbers: Floats
    notes: Integers
    pending: Integers  # the nodes of the tree in hand that need instructions


class Machine(NamedTuple):
    program: Program
    templates: Forest
    columns: Integers  # the operand for each input
    bound: Integers  # the operand for each variable of the template in hand
    results: Bytes
    routine: int


@cache
def _templates() -> Forest:
    texts = [("1", ()), *((text, LOSS_ARGUMENTS) for text in LOSSES.values())]
    texts += [(text, PARTIAL_ARGUMENTS) for record in RECORDS.values() for text in record.partials]
    places = [{name: at for at, name in enumerate(names)} for _, names in texts]
    return plant([parse_nodes(text, at) for (text, _), at in zip(texts, places, strict=True)])


def machine_for(data: Dataset, nodes: int, derivatives: bool = False) -> Machine:
    """A machine for individuals with up to ``nodes`` nodes and outer parameters."""
    templates = _templates()
    rows = len(templates.symbols) + nodes + 1
    length = (nodes + 4) * (_VALUE_INSTRUCTIONS + derivatives * _DERIVATIVE_INSTRUCTIONS)
    program = Program(
        np.zeros((length, FIELDS), np.int32),
        np.ones(rows),
        np.zeros((rows, 5), np.int64),
        np.zeros(rows, np.int64),
    )
    columns = np.arange(len(data.names) + 1) + FIRST_INPUT_COLUMN
    return Machine(
        program,
        templates,
        columns=operand(COLUMN, columns),  # type: ignore[arg-type]
        bound=np.zeros(len(PARTIAL_ARGUMENTS), np.int64),
        results=aligned_bytes(length * processor().block_bytes),
        routine=interpreter(data.dtype).address,
    )


@inlined
def run(machine: Machine, blocks: Bytes, operands: Integers, count: int, sums: Floats) -> None:
    """Run the program on each block. ``count`` of the ``operands`` are for a GRAM at its end."""
    program = machine.program
    arguments = (
        address(program.code),
        address(program.numbers),
        address(machine.results),
        address(blocks),
        blocks.shape[1],
        blocks.shape[0],
        address(operands),
        count,
        address(sums),
        sums.shape[1],
    )
    call_interpreter(machine.routine, arguments)
