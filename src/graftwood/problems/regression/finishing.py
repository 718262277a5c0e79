"""From the search's shortlist to the front that users see, in float64 on their own scale."""

import math
from collections.abc import Callable, Collection, Iterable

from graftwood.fitting.pruning import cuts, repowered
from graftwood.formulas.formula import Formula
from graftwood.formulas.simplifying import Simplify
from graftwood.models.model import FrontRow
from graftwood.problems.regression.consensus import by_consensus
from graftwood.problems.regression.refitting import fitted, refitted
from graftwood.problems.regression.settling import Settler
from graftwood.problems.regression.shortlist import Entrant, Shortlist, undominated

_FEW_PASSES, _MANY_PASSES = 3, 15
_WELL_POLISHED, _MEAN_ROWS = 10, 32
# Pruning costs the square of the size, and does most for small formulas.
_LARGEST_PRUNED = 24
# Shares of the time for finishing, after which each stage gives way to the next.
_FIRST_PRUNING, _OFFERING, _PRUNING = 0.35, 0.55, 0.7
# Chance seldom makes the loss on all rows this many times that on the search's.
_SURPRISE = 1.15

Front = tuple[FrontRow, ...]


class Finisher:
    """Simplifies, polishes, prunes and rounds. ``used()`` is the share of its time that is gone."""

    def __init__(
        self,
        found: Shortlist,
        simplify: Simplify,
        max_size: int,
        used: Callable[[], float],
        is_frugal: bool,
    ) -> None:
        self._found, self._simplify, self._max_size, self._used = found, simplify, max_size, used
        self._samples, self._pruned = found.samples, set[Formula]()
        self._mean = Formula((found.samples.whole.centre,), found.best.formula.names)
        self.kept = Shortlist(found.criterion, found.samples, found.probes, is_frugal, True)
        self._settler = Settler(self.kept, simplify, max_size, used)
        self.kept.consider(self._mean, 1)

    def finish(self, polished: Iterable[Formula], functions: Collection[str]) -> tuple[Front, int]:
        """The front by size, and the position of the chosen row."""
        for formula in polished:
            self.kept.consider(formula, formula.size)
        cost = self.kept.judge.cost
        others = sorted(self._found.best_first(), key=lambda e: cost(e.formula, e.loss, e.size))
        favourites = others[:_WELL_POLISHED]
        # However late it is, something has to be tried against the mean.
        while others and others[0].formula.columns and not self.kept.best.formula.columns:
            self.offer(others.pop(0).formula)
        self.prune_best(_FIRST_PRUNING)
        # Under noise, 1/(2 - x) can pass for 1/sqrt(1 - x), whose constants are simpler.
        if self.kept.best.size <= _LARGEST_PRUNED:
            for formula in repowered(self.kept.best.formula, functions):
                if self._used() < _OFFERING:
                    self.offer(formula)
        for entrant in _spread(others):
            if self._used() < _OFFERING:
                passes = _MANY_PASSES if entrant in favourites else _FEW_PASSES
                self.offer(entrant.formula, passes)
        self.prune_best(_PRUNING)
        for size in range(_LARGEST_PRUNED, 1, -1):
            if size in undominated(self.kept.by_size) and self._used() < _PRUNING:
                self._prune(self.kept.by_size[size].formula)
        self.prune_best(_PRUNING)
        return self._front()

    def offer(self, formula: Formula, passes: int = _MANY_PASSES) -> float:
        """Polish the formula, cut it down to size if there is time, and give its loss."""
        row = refitted(self._simplify(formula), self._samples.search, passes, self._simplify)
        while row.formula.size > self._max_size:
            if self._used() > _OFFERING or not (smaller := self._best_cut(row.formula)):
                return math.inf
            row = refitted(self._simplify(smaller), self._samples.search, passes, self._simplify)
        self.kept.consider(row.formula, row.formula.size, row.loss)
        return row.loss

    def prune_best(self, until: float = 1.0) -> None:
        """Go on cutting for as long as that makes the formula that would be chosen better."""
        while self.kept.best.formula not in self._pruned and self._used() < until:
            self._prune(self.kept.best.formula)

    def _prune(self, formula: Formula) -> None:
        if formula in self._pruned:
            return
        self._pruned.add(formula)
        if smaller := self._best_cut(formula):
            self.offer(smaller)

    def _best_cut(self, formula: Formula) -> Formula | None:
        trial, cost = self._samples.trial, self.kept.judge.cost
        rows = fitted(cuts(formula, trial.X[:_MEAN_ROWS]), trial, _FEW_PASSES)
        best = min(
            rows, key=lambda row: cost(row.formula, row.loss, row.formula.size), default=None
        )
        return best.formula if best else None

    def _front(self) -> tuple[Front, int]:
        """The chosen row stands whatever the others are, and the losses fall from row to row."""
        entrants = by_consensus(self.kept)
        mean = self._settler.other(self._mean)
        chosen = self._choose(entrants) or mean
        size, by_size = chosen.formula.size, {}
        others = (
            self._settler.other(each.formula) for each in _spread(entrants[1:]) if self._used() < 1
        )
        for row in sorted([mean, *others], key=lambda row: -row.loss):
            if (row.formula.size - size) * (row.loss - chosen.loss) < 0:
                by_size[row.formula.size] = row
        by_size[size] = chosen
        front = tuple(by_size[at] for at in sorted({*undominated(by_size), size}))
        return front, front.index(chosen)

    def _choose(self, entrants: list[Entrant]) -> FrontRow | None:
        """The best, once those that do badly on rows that the search never saw are set back."""
        chosen, least = None, math.inf
        for entrant in entrants:
            if entrant.cost >= least:
                break
            row, cost = self._settler.chosen(entrant.formula), entrant.cost
            seen = self.kept.criterion.loss(self._samples.search, row.formula)
            if not row.loss <= _SURPRISE * seen:
                loss = entrant.loss * row.loss / seen if seen else row.loss
                cost = self.kept.judge.cost(row.formula, loss, entrant.size)
            if cost < least:
                chosen, least = row, cost
        return chosen


def _spread(entrants: list[Entrant]) -> list[Entrant]:
    """The best and the smallest by turns, so that a hurried front still covers all sizes."""
    smallest = sorted(entrants, key=lambda each: each.size)
    return list(
        dict.fromkeys(each for pair in zip(entrants, smallest, strict=True) for each in pair)
    )
