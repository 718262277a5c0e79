"""Scoring a whole population."""

import math

import numpy as np

from graftwood.backends.instructions import SUM
from graftwood.backends.lowering import emit, lower_template, lower_tree
from graftwood.backends.machine import FIRST_LOSS, SCALED, TARGET, WEIGHT, Machine, machine_for, run
from graftwood.errors import InputError
from graftwood.objectives.losses import loss_number
from graftwood.runtime.arrays import Bytes, Floats
from graftwood.runtime.compiling import Entry
from graftwood.runtime.threads import Workers, thread_count
from graftwood.trees.dataset import Dataset
from graftwood.trees.forest import Forest
from graftwood.trees.population import Population

# All formulas run on one stretch of rows, which stays in the second-level cache, before the next.
_STRETCH_BYTES = 256 * 1024
_FEWEST_BLOCKS = 16
# Nodes times blocks in one compiled call, which keeps it short enough for Ctrl-C.
_WORK_PER_CALL = 1 << 20


def losses(population: Population, data: Dataset, loss: str = "mse", n_jobs: int = 1) -> Floats:
    """Each formula's weighted mean loss, computed in the dataset's dtype.

    ``loss`` is ``"mse"`` or ``"mae"``. A formula that is not finite on some row scores infinity.

    >>> data = Dataset([[1.0], [2.0]], [2.0, 4.0])
    >>> losses(Population.parse(["2*x0", "x0", "log(-x0)"], ["x0"]), data).tolist()
    [0.0, 2.5, inf]
    """
    if population.names != data.names:
        raise InputError(
            f"the population is over the columns {list(population.names)}, but the dataset has "
            f"{list(data.names)}; give both the same names, in the same order"
        )
    template, forest = FIRST_LOSS + loss_number(loss), population.forest
    totals, longest = np.zeros((len(population), 1, 1)), int(forest.lengths.max(initial=1))
    stretch = max(_STRETCH_BYTES // data.blocks.shape[1], _FEWEST_BLOCKS)
    slots = max(_WORK_PER_CALL // (longest * min(stretch, len(data.blocks))), 1)
    with Workers(thread_count(n_jobs)) as workers:
        machines = [machine_for(data, longest) for _ in range(workers.count)]

        def score(worker: int, first: int, last: int) -> None:
            for at in range(first, last, slots):
                _add_losses(
                    machines[worker], forest, at, min(at + slots, last), blocks, template, totals
                )

        for block in range(0, len(data.blocks), stretch):
            blocks = data.blocks[block : block + stretch]
            workers.share(score, 0, len(population))
    return np.where(np.isnan(totals), np.inf, totals / data.total_weight).ravel()


@Entry
def _add_losses(
    machine: Machine, forest: Forest, first: int, last: int, blocks: Bytes, loss: int, sums: Floats
) -> None:
    program, own_rows = machine.program, len(machine.templates.symbols)
    for slot in range(first, last):
        if math.isnan(sums[slot, 0, 0]):
            continue
        root = forest.starts[slot]
        at = lower_tree(program, 0, forest, root, own_rows - root, machine.columns)
        machine.bound[0], machine.bound[1] = program.notes[own_rows, SCALED], TARGET
        at, error = lower_template(machine, at, loss)
        emit(program.code, at, SUM, error, WEIGHT)
        run(machine, blocks, machine.bound, 0, sums[slot])
