"""From the search's best trees to the front that users see, in float64 on their own scale."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from graftwood.fitting.polishing import polish
from graftwood.fitting.pruning import cuts
from graftwood.fitting.rounding import rounded
from graftwood.formulas.formula import Formula
from graftwood.formulas.simplifying import simplify
from graftwood.models.model import FrontRow
from graftwood.problems.choosing import Judge
from graftwood.problems.rows import Rows, Samples
from graftwood.trees.dataset import Dataset

_CUT_PASSES, _POLISH_PASSES, _LAST_PASSES = 4, 20, 6
_MEAN_ROWS = 32
# A larger formula has a row in the front only if its loss is lower by this share.
_LEAST_GAIN = 1e-3


class Finisher:
    """Simplifies, polishes, prunes and rounds. When ``late()`` says so, it skips what it can."""

    def __init__(
        self, samples: Samples, names: tuple[str, ...], functions: Sequence[str], max_size: int
    ) -> None:
        self._samples, self._functions, self._max_size = samples, functions, max_size
        self._judge = Judge(samples.whole)
        self._positive = set(np.flatnonzero(samples.whole.X.min(axis=0) > 0).tolist())
        self._trial, self._search = (_dataset(rows) for rows in (samples.trial, samples.search))
        mean = Formula((samples.whole.centre,), names)
        self._kept = {1: FrontRow(mean, samples.search.loss(mean))}
        self._pruned: set[Formula] = set()

    def finish(
        self, found: Sequence[FrontRow], late: Callable[[], bool]
    ) -> tuple[tuple[FrontRow, ...], int]:
        """The front by size, and the position of the chosen row."""
        for at, row in enumerate(sorted(found, key=self._judge.cost)):
            if at and late():
                break
            self._offer(row.formula)
            if at == 0:
                self._prune_best()
        self._prune_best()
        for size in range(max(self._kept), 1, -1):
            if (kept := self._kept.get(size)) in _undominated(self._kept) and not late():
                self._prune(kept.formula)
        self._prune_best()
        front = _undominated(self._settle_all(late))
        return tuple(front), front.index(min(front, key=self._judge.cost))

    def _offer(self, formula: Formula) -> None:
        row = FrontRow(*polish([self.simplified(formula)], self._search, _POLISH_PASSES)[0])
        if row.loss < math.inf:
            _keep_better(self._kept, row)

    def simplified(self, formula: Formula) -> Formula:
        return simplify(formula, self._functions, self._positive)

    def _prune_best(self) -> None:
        """Go on cutting for as long as that makes the formula that would be chosen better."""
        while (best := min(self._kept.values(), key=self._judge.cost).formula) not in self._pruned:
            self._prune(best)

    def _prune(self, formula: Formula) -> None:
        if formula in self._pruned:
            return
        self._pruned.add(formula)
        if smaller := cuts(formula, self._samples.trial.X[:_MEAN_ROWS]):
            rows = [FrontRow(*fitted) for fitted in polish(smaller, self._trial, _CUT_PASSES)]
            self._offer(min(rows, key=self._judge.cost).formula)

    def _settle_all(self, late: Callable[[], bool]) -> dict[int, FrontRow]:
        rows = [row for row in _undominated(self._kept) if row.formula.size <= self._max_size]
        samples, settled = self._samples, dict[int, FrontRow]()
        data = None if samples.settling is samples.search else _dataset(samples.settling)
        for at, row in enumerate(sorted(rows, key=self._judge.cost)):
            # The constant stays in any case: it is the one formula that cannot fail on some row.
            if at == 0 or row.formula.size == 1 or not late():
                fitted = FrontRow(*polish([row.formula], data, _LAST_PASSES)[0]) if data else row
                _keep_better(settled, self._settle(fitted))
        if settled[1].loss == math.inf:
            mean = Formula((samples.whole.centre,), settled[1].formula.names)
            settled[1] = FrontRow(mean, samples.whole.loss(mean))
        return settled

    def _settle(self, row: FrontRow) -> FrontRow:
        """Round the constants, and measure the loss as ``predict`` would give it."""
        trial, whole = self._samples.trial, self._samples.whole
        noise = self._judge.standard_error(row.loss)
        short = rounded(row.formula, trial.X, trial.weights, noise)
        if 1.0 in short.nodes or -1.0 in short.nodes:
            short = min(short, self.simplified(short), key=lambda formula: formula.size)
        if self._judge.is_as_good(loss := whole.loss(short), row.loss):
            return FrontRow(short, loss)
        if self._judge.is_as_good(loss, full := whole.loss(row.formula)):
            return FrontRow(short, loss)
        return FrontRow(row.formula, full)


def _dataset(rows: Rows) -> Dataset:
    return Dataset(rows.X, rows.y, sample_weight=rows.weights)


def _keep_better(by_size: dict[int, FrontRow], row: FrontRow) -> None:
    size = row.formula.size
    if size not in by_size or row.loss < by_size[size].loss:
        by_size[size] = row


def _undominated(by_size: dict[int, FrontRow]) -> list[FrontRow]:
    front: list[FrontRow] = []
    for _, row in sorted(by_size.items()):
        if row.loss < (front[-1].loss * (1 - _LEAST_GAIN) if front else math.inf):
            front.append(row)
    return front
