"""From the search's shortlist to the front that users see, in float64 on their own scale."""

import math
from collections.abc import Callable, Iterable

from graftwood.fitting.pruning import cuts
from graftwood.formulas.formula import Formula
from graftwood.models.model import FrontRow
from graftwood.problems.regression.settling import Simplify, fitted, settled
from graftwood.problems.regression.shortlist import Entrant, Shortlist, undominated

_FEW_PASSES, _MANY_PASSES = 3, 15
_MEAN_ROWS = 32
# Pruning costs the square of the size, and does most for small formulas.
_LARGEST_PRUNED = 24
# Shares of the time for finishing, after which each stage gives way to the next.
_FIRST_PRUNING, _OFFERING, _PRUNING = 0.35, 0.55, 0.7

Front = tuple[FrontRow, ...]


class Finisher:
    """Simplifies, polishes, prunes and rounds. ``used()`` is the share of its time that is gone."""

    def __init__(
        self, found: Shortlist, simplify: Simplify, max_size: int, used: Callable[[], float]
    ) -> None:
        self._found, self._simplify, self._max_size, self._used = found, simplify, max_size, used
        self._samples, self._pruned = found.samples, set[Formula]()
        self._mean = Formula((found.samples.whole.centre,), found.best.formula.names)
        self.kept = Shortlist(found.criterion, found.samples, found.probes)
        self.kept.consider(self._mean, 1)

    def finish(self, polished: Iterable[Formula]) -> tuple[Front, int]:
        """The front by size, and the position of the chosen row."""
        for formula in polished:
            self.kept.consider(formula, formula.size)
        first, *others = self._found.best_first()
        self.offer(first.formula)
        self.prune_best(_FIRST_PRUNING)
        for entrant in _spread(others):
            if self._used() < _OFFERING:
                passes = _MANY_PASSES if entrant in self._found.favourites else _FEW_PASSES
                self.offer(entrant.formula, passes)
        self.prune_best(_PRUNING)
        for size in range(_LARGEST_PRUNED, 1, -1):
            if size in undominated(self.kept.by_size) and self._used() < _PRUNING:
                self._prune(self.kept.by_size[size].formula)
        self.prune_best(_PRUNING)
        return self._front()

    def offer(self, formula: Formula, passes: int = _MANY_PASSES) -> FrontRow:
        row = fitted([self._simplify(formula)], self._samples.search, passes)[0]
        self.kept.consider(row.formula, row.formula.size, row.loss)
        return row

    def prune_best(self, until: float = 1.0) -> None:
        """Go on cutting for as long as that makes the formula that would be chosen better."""
        while self.kept.best.formula not in self._pruned and self._used() < until:
            self._prune(self.kept.best.formula)

    def _prune(self, formula: Formula) -> None:
        if formula in self._pruned:
            return
        self._pruned.add(formula)
        trial, cost = self._samples.trial, self.kept.judge.cost
        if rows := fitted(cuts(formula, trial.X[:_MEAN_ROWS]), trial, _FEW_PASSES):
            self.offer(min(rows, key=lambda r: cost(r.formula, r.loss, r.formula.size)).formula)

    def _front(self) -> tuple[Front, int]:
        """The chosen row stands whatever the others are, and the losses fall from row to row."""
        entrants = [each for each in self.kept.best_first() if each.size <= self._max_size]
        # A formula can fail on a row that the search never saw. The mean cannot.
        tried = (self._settle(each.formula, is_chosen=True) for each in entrants)
        mean = self._settle(self._mean, is_chosen=False)
        chosen = next((row for row in tried if row.loss < math.inf), mean)
        size, by_size = chosen.formula.size, {}
        others = (
            self._settle(each.formula, False) for each in _spread(entrants[1:]) if self._used() < 1
        )
        for row in sorted([mean, *others], key=lambda row: -row.loss):
            if (row.formula.size - size) * (row.loss - chosen.loss) < 0:
                by_size[row.formula.size] = row
        by_size[size] = chosen
        front = tuple(by_size[at] for at in sorted({*undominated(by_size), size}))
        return front, front.index(chosen)

    def _settle(self, formula: Formula, is_chosen: bool) -> FrontRow:
        return settled(formula, self.kept, self._simplify, self._max_size, is_chosen)


def _spread(entrants: list[Entrant]) -> list[Entrant]:
    """The best and the smallest by turns, so that a hurried front still covers all sizes."""
    smallest = sorted(entrants, key=lambda each: each.size)
    return list(
        dict.fromkeys(each for pair in zip(entrants, smallest, strict=True) for each in pair)
    )
