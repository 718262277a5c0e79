"""Each tree's value, or its loss, on every row of a dataset."""

import threading

import numpy as np

from graftwood.backends.instructions import COPY, NOTHING, SUM
from graftwood.backends.lowering import emit, keep, latest, lower_template, lower_tree
from graftwood.backends.machine import FIRST_LOSS, SCALED, TARGET, WEIGHT, Machine, machine_for, run
from graftwood.objectives.losses import loss_number
from graftwood.runtime.arrays import Bytes, Floats
from graftwood.runtime.compiling import Entry, inlined
from graftwood.trees.dataset import Dataset
from graftwood.trees.forest import Forest

_NO_LOSS = -1
# Making a machine takes longer than running a small population, so each thread keeps one.
_KEPT, _KEPT_NODES = threading.local(), 512


def outputs(forest: Forest, data: Dataset, loss: str | None = None) -> Floats:
    """Values by slot, tree and row of a float64 dataset. With a ``loss``, each row's error."""
    machine = _machine(data, int(forest.lengths.max()))
    results = machine.results.view(np.float64).reshape(-1, data.lanes)
    values = np.empty((len(forest.starts), forest.outer.shape[1] - 1, len(data)))
    template = _NO_LOSS if loss is None else FIRST_LOSS + loss_number(loss)
    _fill(machine, results, forest, data.blocks[:, None], template, np.zeros((1, 1)), values)
    return values


def _machine(data: Dataset, nodes: int) -> Machine:
    if nodes > _KEPT_NODES:
        return machine_for(data, nodes)
    if getattr(_KEPT, "names", None) != data.names:
        _KEPT.machine, _KEPT.names = machine_for(data, _KEPT_NODES), data.names
    machine: Machine = _KEPT.machine
    return machine


@Entry
def _fill(
    machine: Machine,
    results: Floats,
    forest: Forest,
    blocks: Bytes,
    template: int,
    sums: Floats,
    values: Floats,
) -> None:
    lanes = results.shape[1]
    for slot in range(len(values)):
        root = forest.starts[slot]
        for tree in range(values.shape[1]):
            result, rows = results[_lower(machine, forest, root, template)], values[slot, tree]
            for block in range(len(blocks)):
                run(machine, blocks[block], machine.bound, 0, sums)
                for lane in range(min(lanes, len(rows) - block * lanes)):
                    rows[block * lanes + lane] = result[lane]
            root += forest.sizes[root]


@inlined
def _lower(machine: Machine, forest: Forest, root: int, template: int) -> int:
    """Write a tree's program, and return the number of the instruction that keeps its result."""
    program, own_rows = machine.program, len(machine.templates.symbols)
    at = lower_tree(program, 0, forest, root, own_rows - root, machine.columns)
    source = program.notes[own_rows, SCALED]
    if template != _NO_LOSS:
        machine.bound[0], machine.bound[1] = source, TARGET
        at, source = lower_template(machine, at, template)
    if source != latest(at):
        at = emit(program.code, at, COPY, source, NOTHING)
    keep(program.code, at, latest(at))
    # Only a sum ends a program. Its total is not used.
    emit(program.code, at, SUM, latest(at), WEIGHT)
    return at - 1
