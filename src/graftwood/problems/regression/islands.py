"""One search through one view, which starts afresh when it stalls."""

import math
from collections.abc import Sequence
from functools import cached_property

from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Node
from graftwood.problems.regression.choosing import Judge
from graftwood.problems.regression.rows import Rows
from graftwood.problems.regression.spaces import Space
from graftwood.problems.regression.terms import SumsOfTerms
from graftwood.problems.regression.views import View
from graftwood.search.archive import front
from graftwood.search.evolution import Evolution
from graftwood.trees.population import nodes_of, plant_sums

# An island has stalled after this many steps without progress, or a share of its age if longer.
_PATIENCE, _PATIENCE_SHARE = 25, 0.5
# Progress is a fall in cost of this much, and in loss of this share.
_PROGRESS_COST, _PROGRESS_SHARE = 5.0, 0.002
# Effort goes to the sizes that could be chosen: up to this far beyond the best so far.
_LEAD, _LEAST_LIMIT = 14, 22
# A narrow archive climbs fastest. It is widened after this many steps without progress.
_STEPS_TO_WIDEN = 12
_BAND = 0.06

Found = list[tuple[int, Formula]]


class Island:
    """``rows`` are the search's and the trial's, as the space shows them. Formulas that run wild
    on the rows of ``guard`` are held back."""

    def __init__(
        self,
        space: Space,
        view: View,
        rows: tuple[Rows, Rows],
        judge: Judge,
        width: int,
        guard: Rows | None = None,
    ) -> None:
        self.space, self._view, self._judge, self._guard = space, view, judge, guard
        self._width = width
        self._search, self._trial = rows
        self.lives = -1
        self.restart()

    def restart(self) -> None:
        self._evolution: Evolution | None = None
        self.lives += 1
        self.age = self._progressed = self._best_size = 0
        self._cost = math.inf
        # The loss of the formula that this island would choose, over its view's variance.
        self.share = math.inf

    @cached_property
    def _problem(self) -> SumsOfTerms:
        data, guard = self._view.dataset(self._search), None
        trial = data if self._trial is self._search else self._view.dataset(self._trial)
        if self._guard is not None:
            guard = self._view.dataset(self.space.rows(self._guard))
        bend_cost = self._judge.bend_cost / self._judge.count
        return SumsOfTerms(data, trial, guard, self.space.shared, bend_cost)

    def _running(self, size_limit: int) -> Evolution:
        """The limit at the start of a life sets how much memory that life has."""
        if self._evolution is None:
            setting = self.space.setting
            self._problem.make_room(size_limit)
            seed = setting.next_seed()
            self._evolution = Evolution(self._problem, seed, setting.workers, self._width)
        self._problem.size_limit = min(size_limit, self._problem.largest)
        return self._evolution

    def adopt(self, sums: Sequence[Sequence[Sequence[Node]]], size_limit: int) -> None:
        """Take in sums of terms over the space's inputs, if they are within the limits."""
        evolution = self._running(size_limit)
        most = self._problem.mix.most_nodes
        small = [terms for terms in sums if sum(map(len, terms)) + len(terms) - 1 <= most]
        evolution.adopt(plant_sums(small, self._problem.most_trees))
        self._take_stock(evolution)

    def step(self, count: int, size_limit: int) -> None:
        evolution, lead = self._running(size_limit), max(self._best_size + _LEAD, _LEAST_LIMIT)
        self._problem.size_limit = min(self._problem.size_limit, lead)
        evolution.step(count)
        self.age += 1
        self._take_stock(evolution)
        if self.idle_steps % _STEPS_TO_WIDEN == 0 < self.idle_steps:
            evolution.widen()

    def _take_stock(self, evolution: Evolution) -> None:
        best = evolution.archive.losses.min(axis=1)
        costs = self._judge.costs_by_size(best)
        self._best_size = int(costs.argmin())
        self.share, cost = float(best[self._best_size]), float(costs[self._best_size])
        if cost < self._cost - max(_PROGRESS_COST, _PROGRESS_SHARE * self._judge.count):
            self._cost, self._progressed = cost, self.age

    @property
    def idle_steps(self) -> int:
        return self.age - self._progressed

    @property
    def is_stalled(self) -> bool:
        return self.idle_steps > max(_PATIENCE, _PATIENCE_SHARE * self._progressed)

    def best(self) -> Found:
        """The formula that this island would choose, if it has any."""
        return self.front(largest=0)

    def front(self, largest: float = math.inf) -> Found:
        """The formulas that beat all smaller ones, with their sizes, over the user's columns."""
        if self._evolution is None:
            return []
        archive = self._evolution.archive
        slots = {int(slot // archive.losses.shape[1]): slot for slot in front(archive)}
        bands = {_band(size): size for size in slots if size <= largest}
        sizes = sorted({*bands.values(), self._best_size}.intersection(slots))
        return [self._for_users(size, nodes_of(archive.forest, slots[size])) for size in sizes]

    def _for_users(self, size: int, nodes: tuple[Node, ...]) -> tuple[int, Formula]:
        formula = self.space.undo(self._view.undo(nodes))
        if self.space.frame is None:
            return size + len(self._view.link.nodes) - 1, formula
        formula = self.space.setting.simplify(formula)
        return formula.size, formula


def _band(size: int) -> float:
    """Judging a formula takes time, so large ones of nearly one size are taken as one."""
    return math.log(size) // _BAND
