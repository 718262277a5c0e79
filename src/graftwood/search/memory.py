"""The scores of individuals seen before, in a table of fixed size."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from graftwood.runtime.arrays import Floats, Integers
from graftwood.runtime.compiling import Entry
from graftwood.trees.hashing import Hashes

# Most repeats are of recent individuals, and a table that fits the processor's cache is faster.
_BATCHES_KEPT = 64
_MEGABYTE, _FIELD_BYTES = 2**20, 8


class _Table(NamedTuple):
    hashes: Hashes
    stamps: Integers  # the last batch that used each place, or 0 if it is empty
    scores: Floats


class Memory:
    """A newcomer takes the place that its hash points to, so old scores are forgotten in time.

    Whatever the limit, there are two places for each individual of the largest batch.
    """

    def __init__(self, width: int, megabytes: float) -> None:
        self._width, self._batches = width, 0
        self._most_places = int(megabytes * _MEGABYTE) // (_FIELD_BYTES * (width + 2))
        self._table = self._empty(0)

    def recall(self, hashes: Hashes, score: Callable[[Integers], Floats]) -> tuple[Floats, int]:
        """A row of scores for each hash, and the number that ``score`` was not asked for."""
        if (least := 2 * len(hashes)) > len(self._table.hashes):
            self._table = self._empty(
                max(min(_BATCHES_KEPT * len(hashes), self._most_places), least)
            )
        table, self._batches = self._table, self._batches + 1
        places, unknown = np.empty(len(hashes), np.int64), np.empty(len(hashes), np.int64)
        unknown = unknown[: _look_up(table, self._batches, hashes, places, unknown)]
        try:
            table.scores[places[unknown]] = score(unknown)
        except BaseException:
            self.forget()
            raise
        return table.scores.take(places, axis=0), len(hashes) - len(unknown)

    def forget(self) -> None:
        self._table.stamps[:] = 0

    def _empty(self, places: int) -> _Table:
        scores = np.empty((places, self._width))
        return _Table(np.empty(places, np.uint64), np.zeros(places, np.int64), scores)


@Entry
def _look_up(table: _Table, batch: int, hashes: Hashes, places: Integers, unknown: Integers) -> int:
    """Give each hash a place that no other in its batch has, and list those that are new there."""
    count = 0
    for slot in range(len(hashes)):
        place = int(np.int64(hashes[slot] % np.uint64(len(table.hashes))))
        while table.stamps[place] == batch and table.hashes[place] != hashes[slot]:
            place = place + 1 if place + 1 < len(table.hashes) else 0
        unknown[count] = slot
        count += table.stamps[place] == 0 or table.hashes[place] != hashes[slot]
        table.hashes[place], table.stamps[place], places[slot] = hashes[slot], batch, place
    return count
