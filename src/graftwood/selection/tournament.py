"""Choosing parents by tournament."""

import numpy as np
from numpy.typing import NDArray

from graftwood.runtime.arrays import Floats, Integers
from graftwood.runtime.compiling import Entry, kernel, pick
from graftwood.runtime.streams import Stream, below, uniform


@Entry
def tournaments(
    entrants: Integers,
    losses: Floats,
    rivals: int,
    reach: int,
    couples: Integers,
    first: int,
    last: int,
    streams: NDArray[np.uint64],
) -> None:
    """Fill each slot's row of ``couples`` with winners.

    A random entrant meets ``rivals`` from among the ``reach`` entrants before it. With entrants in
    order of size, a short reach spreads the winners over all sizes, and a large individual wins
    only by beating smaller ones.
    """
    for slot in range(first, last):
        stream = streams[slot]
        for partner in range(couples.shape[1]):
            place = below(stream, len(entrants))
            winner = entrants[place]
            for _ in range(rivals):
                rival = entrants[place - below(stream, min(reach, place) + 1)]
                if losses[rival] <= losses[winner]:
                    winner = rival
            couples[slot, partner] = winner


def by_tournament(
    costs: Floats, sizes: Integers, entrants: int, count: int, stream: Stream, smaller: float = 0.0
) -> Integers:
    """Each winner has the least cost, and then the least size, of ``entrants`` drawn at random.

    A chance ``smaller`` makes it a double tournament (Luke and Panait, 2002): two winners meet,
    and that is the chance that the smaller goes through.
    """
    winners = np.empty(count, np.int64)
    _hold(costs, sizes, entrants, smaller, winners, stream)
    return winners


@Entry
def _hold(
    costs: Floats, sizes: Integers, entrants: int, smaller: float, winners: Integers, stream: Stream
) -> None:
    for slot in range(len(winners)):
        winner = _winner(costs, sizes, entrants, stream)
        if smaller:
            rival = _winner(costs, sizes, entrants, stream)
            if costs[winner] == np.inf or costs[rival] == np.inf:
                winner = rival if costs[rival] < np.inf else winner
            elif (sizes[rival] < sizes[winner]) == (uniform(stream) < smaller):
                winner = rival
        winners[slot] = winner


@kernel
def _winner(costs: Floats, sizes: Integers, entrants: int, stream: Stream) -> int:
    winner = below(stream, len(costs))
    for _ in range(entrants - 1):
        rival = below(stream, len(costs))
        is_smaller_twin = (costs[rival] == costs[winner]) & (sizes[rival] < sizes[winner])
        winner = pick((costs[rival] < costs[winner]) | is_smaller_twin, rival, winner)
    return winner
