"""Choosing parents by tournament."""

import numpy as np
from numpy.typing import NDArray

from graftwood.runtime.arrays import Floats, Integers
from graftwood.runtime.compiling import Entry
from graftwood.runtime.streams import below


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
