"""Choosing parents in proportion to their fitness."""

import numpy as np

from graftwood.runtime.arrays import Floats, Integers
from graftwood.runtime.compiling import Entry
from graftwood.runtime.streams import Stream, weighted


def by_roulette(costs: Floats, maximised: bool, count: int, stream: Stream) -> Integers:
    """A maximised fitness is its own weight, and a minimised one weighs ``1/(1 + fitness)``.

    If some fitness is negative, all are first raised until the least is zero.
    """
    is_valid = costs < np.inf
    fitness = np.where(is_valid, -costs if maximised else costs, 0.0)
    fitness -= min(fitness.min(), 0.0)
    totals = ((fitness if maximised else 1 / (1 + fitness)) * is_valid).cumsum()
    winners = np.empty(count, np.int64)
    _spin(totals if totals[-1] else is_valid.cumsum(dtype=np.float64), winners, stream)
    return winners


@Entry
def _spin(running_totals: Floats, winners: Integers, stream: Stream) -> None:
    for slot in range(len(winners)):
        winners[slot] = weighted(stream, running_totals)
