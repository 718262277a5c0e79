"""The best individuals that a run has seen."""

from typing import NamedTuple

import numpy as np

from graftwood.runtime.arrays import Floats, Integers
from graftwood.search.scoring import Scored
from graftwood.selection.costs import best_first
from graftwood.trees.hashing import hashes_of


class HallOfFame(NamedTuple):
    """Distinct individuals, by fitness and then by size. None has a fitness of NaN."""

    seats: int
    members: Scored | None = None
    # The cost and the size that a newcomer must beat.
    bar: tuple[float, int] = (np.inf, 0)

    def admitting(self, scored: Scored, costs: Floats) -> HallOfFame:
        """The hall with whoever beats a member. One seen twice has the better of its scores."""
        (cost, size), sizes = self.bar, scored.population.forest.lengths
        slots = ((costs < cost) | (costs == cost) & (sizes < size)).nonzero()[0]
        if not len(slots):
            return self
        pool = scored[self._best_distinct(scored, costs, slots)]
        if self.members is None or self.seats == 1:
            # A copy, or each member would keep its whole generation alive.
            members = Scored(pool.population.copy(), pool.scores, pool.maximise)
        else:
            pool = self.members + pool
            members = pool[self._best_distinct(pool, pool.costs(), np.arange(len(pool)))]
        if len(members) < self.seats:
            return self._replace(members=members)
        bar = float(members.costs()[-1]), int(members.population.forest.lengths[-1])
        return HallOfFame(self.seats, members, bar)

    def _best_distinct(self, scored: Scored, costs: Floats, slots: Integers) -> Integers:
        slots = slots[best_first(costs[slots], scored.population.forest.lengths[slots])]
        if self.seats > 1:
            _, firsts = np.unique(hashes_of(scored.population[slots].forest), return_index=True)
            slots = slots[np.sort(firsts)]
        return slots[: self.seats]
