"""The best individuals that a run has seen."""

from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from graftwood.runtime.arrays import Floats
from graftwood.search.scoring import Scored
from graftwood.selection.costs import best_first
from graftwood.trees.forest import pick_slots
from graftwood.trees.hashing import hashes_of


class Member(NamedTuple):
    """An individual is left in its generation, since most members are soon pushed out."""

    cost: float
    size: int
    generation: Scored
    slot: int

    @property
    def rank(self) -> tuple[float, int]:
        return self.cost, self.size

    @property
    def fitness(self) -> float:
        return float(self.generation.scores[self.slot, 0])


class HallOfFame:
    """Distinct individuals, by fitness and then by size. None has a fitness of NaN."""

    def __init__(self, seats: int) -> None:
        self._seats = seats
        self._members: dict[int, Member] = {}  # by hash, best first

    @property
    def best(self) -> Member | None:
        return next(iter(self._members.values()), None)

    def admit(self, scored: Scored, costs: Floats) -> None:
        """Take in whoever beats a member. A member that scores better than before moves up."""
        members, forest = dict(self._members), scored.population.forest
        is_full = len(members) == self._seats
        cost, size = next(reversed(members.values())).rank if is_full else (np.inf, 0)
        slots = ((costs < cost) | (costs == cost) & (forest.lengths < size)).nonzero()[0]
        if not len(slots):
            return
        slots, seen = slots[best_first(costs[slots], forest.lengths[slots])], set()
        for slot, key in zip(
            slots.tolist(), hashes_of(pick_slots(forest, slots)).tolist(), strict=True
        ):
            if key in seen:
                continue
            if key not in members or costs[slot] < members[key].cost:
                members[key] = Member(float(costs[slot]), int(forest.lengths[slot]), scored, slot)
            seen.add(key)
            if len(seen) == self._seats:
                break
        self._members = dict(sorted(members.items(), key=lambda item: item[1].rank)[: self._seats])

    def members(self) -> Scored:
        """Best first."""
        return reduce(add, (member.generation[member.slot] for member in self._members.values()))
