"""The formulas that the islands have handed in, judged under one criterion."""

import math
from bisect import insort
from collections.abc import Mapping
from typing import NamedTuple

from graftwood.formulas.formula import Formula
from graftwood.models.model import FrontRow
from graftwood.problems.regression.choosing import Judge
from graftwood.problems.regression.criteria import Criterion
from graftwood.problems.regression.refitting import loss_without_memory
from graftwood.problems.regression.rows import Samples
from graftwood.problems.regression.safety import Probes

# A larger formula has a place in a front only if its loss is lower by this share.
_LEAST_GAIN = 1e-3
_FAVOURITES, _SAME_COST = 10, 0.05


class Entrant(NamedTuple):
    """The loss is on the search's rows, and is raised for a formula that is unsafe."""

    cost: float
    formula: Formula
    size: int
    loss: float


class Shortlist:
    """The most accurate formula at each size, and the few of least cost, best first.

    A pole can pay for itself by fitting one outlier. So on the final list, an unsafe formula is
    judged by how it predicts such rows from the others.
    """

    def __init__(
        self,
        criterion: Criterion,
        samples: Samples,
        probes: Probes,
        is_frugal: bool = False,
        is_final: bool = False,
    ) -> None:
        self._is_final = is_final
        self.criterion, self.samples, self.probes = criterion, samples, probes
        self.judge = Judge(samples.search, is_frugal)
        self.by_size: dict[int, Entrant] = {}
        self.favourites: list[Entrant] = []

    @property
    def best(self) -> Entrant:
        return self.favourites[0]

    def consider(self, formula: Formula, size: int, loss: float | None = None) -> float:
        """Keep the formula if it earns a place, and give its cost."""
        loss = self.samples.search.loss(formula) if loss is None else loss
        held = self.by_size[size].loss if size in self.by_size else math.inf
        bar = self.favourites[-1].cost if len(self.favourites) == _FAVOURITES else math.inf
        cost = self.judge.cost(formula, loss, size)
        if loss >= held and cost >= bar and self.favourites:
            return cost
        if (factor := self.probes.factor(formula, size, self.samples.search.share(loss))) > 1:
            if self._is_final:
                loss = max(loss, loss_without_memory(formula, self.samples.search))
            cost = self.judge.cost(formula, loss * factor, size)
        entrant = Entrant(cost, formula, size, loss * factor)
        if entrant.loss < held:
            self.by_size[size] = entrant
        is_new = all(not 0 <= cost - other.cost < _SAME_COST for other in self.favourites)
        if (cost < bar and is_new) or not self.favourites:
            insort(self.favourites, entrant, key=lambda each: each.cost)
            del self.favourites[_FAVOURITES:]
        return cost

    def best_first(self) -> list[Entrant]:
        """The favourites and the front, from the one that would be chosen to the least likely."""
        front = (self.by_size[size] for size in undominated(self.by_size))
        return sorted(dict.fromkeys([*self.favourites, *front]), key=lambda each: each.cost)


def undominated(by_size: Mapping[int, Entrant | FrontRow]) -> list[int]:
    """In order, the sizes whose formula beats all smaller ones."""
    sizes, bar = [], math.inf
    for size in sorted(by_size):
        if by_size[size].loss < bar:
            sizes.append(size)
            bar = by_size[size].loss * (1 - _LEAST_GAIN)
    return sizes
