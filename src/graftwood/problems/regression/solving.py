"""A whole regression: sample and rescale the rows, search, and finish the front."""

import math
import time
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.problems.regression.choosing import exact_loss
from graftwood.problems.regression.criteria import ROBUST, Criterion, criteria_for
from graftwood.problems.regression.finishing import Finisher, Front
from graftwood.problems.regression.portfolio import Portfolio
from graftwood.problems.regression.refitting import reweighted
from graftwood.problems.regression.rows import Rows, samples_of
from graftwood.problems.regression.safety import Box, Probes
from graftwood.problems.regression.shortlist import Shortlist
from graftwood.problems.regression.spaces import Setting
from graftwood.problems.requests import Callback, Settings, reporter
from graftwood.runtime.threads import Workers
from graftwood.search.evolution import BATCH
from graftwood.search.running import Budget, StopReason, run

# Time kept back for finishing: a fixed part, a share of a short budget, and no more than a share.
_FINISHING_SECONDS, _RESERVED, _SHORT_SECONDS, _MOST_RESERVED = 0.15, 0.05, 10.0, 0.4
# Finishing takes about as long as this many operations on a whole column.
_COLUMN_OPERATIONS = 100
# Finishing has at least the first of these, and after Ctrl-C at most the second.
_LEAST_FINISHING_SECONDS, _HURRIED_SECONDS = 0.02, 0.3
# A robust loss is reweighted after this many evaluations, and after each multiple of that by this.
_FIRST_REWEIGHTING, _REWEIGHTING_GROWTH = 4000, 3
# The search starts again under new weights only if the threshold falls to this share.
_SAME_THRESHOLD, _RETUNINGS = 0.8, 40
# Of the time for finishing.
_REWEIGHTING_SHARE = 0.2
_LEAST_USEFUL = 0.3
# A larger formula that is not exact is taken for an approximation.
_LARGEST_LAW = 45
# Pruning can take a loss this many times too large down to an exact fit.
_NEARLY = 1e6


class Outcome(NamedTuple):
    front: Front
    chosen: int
    criterion: Criterion
    evaluations: int
    stop_reason: StopReason


def regress(
    rows: Rows,
    names: tuple[str, ...],
    settings: Settings,
    budget: Budget,
    callback: Callback | None,
) -> Outcome:
    with budget.catching_interrupts(), Workers(settings.threads) as workers:
        search = Search(rows, names, settings, workers)
        reason: StopReason = "solved"
        report = reporter(callback, budget, lambda: search.evaluations, search.leader)
        if not search.is_solved:
            reason = run(search, budget, _reserve(rows, budget.seconds), report)
        search.close()
        front, chosen, criterion = search.finish(_share_of_what_is_left(budget))
    reason = "interrupted" if budget.interrupted else "solved" if search.is_solved else reason
    return Outcome(front, chosen, criterion, search.evaluations, reason)


@cache
def compile_kernels() -> None:
    """Compile or load all that a regression needs, so that no budget is spent on it."""
    X = np.array([[1.0], [2.0], [4.0]])
    settings = Settings(("add",), "mse", 5, evaluations=1, seconds=math.inf, threads=1, seed=0)
    with Workers(1) as workers:
        search = Search(Rows(X, X[:, 0], np.ones(3)), ("x",), settings, workers)
        search.step(8)
        search.step(1)
        search.close()
        search.finish(used=lambda: 1.0)


class Search:
    """The islands and their shortlists, as the run loop sees them."""

    def __init__(
        self, rows: Rows, names: tuple[str, ...], settings: Settings, workers: Workers
    ) -> None:
        random = settings.random()
        self._samples, self._settings, self.evaluations = samples_of(rows, random), settings, 0
        search = self._samples.search
        box = Box(rows.X, random) if settings.spans_the_box else None
        self._probes = Probes(search, random, box)
        self._simplify = settings.simplifier(rows.X)
        middle = Formula((float(np.median(search.y)),), names)
        self._shortlists = [
            self._shortlist(criterion.tuned(search, middle), middle)
            for criterion in criteria_for(settings.loss, search)
        ]
        self._checked: list[Formula] = []
        self._portfolio: Portfolio | None = None
        if np.ptp(search.X, axis=0).any() and search.variance > 0:
            self._setting = Setting(
                names,
                settings.functions,
                settings.max_size,
                self._simplify,
                workers,
                lambda: int(random.integers(2**63)),
            )
            self._portfolio = self._new_portfolio()
        self._next_reweighting = _FIRST_REWEIGHTING if settings.loss in ROBUST else math.inf

    @property
    def is_solved(self) -> bool:
        return self._portfolio is None or self._portfolio.has_law

    def stop_reason(self) -> StopReason | None:
        return "solved" if self._portfolio is None or self._portfolio.is_done else None

    def step(self, most: float) -> None:
        count = int(min(most, BATCH))
        assert self._portfolio is not None
        self._portfolio.step(count)
        self.evaluations += count
        if self.evaluations >= self._next_reweighting and not self.is_solved:
            self._next_reweighting *= _REWEIGHTING_GROWTH
            self.close()
            if self._reweight(_SAME_THRESHOLD, has_time=lambda: True):
                self._portfolio = self._new_portfolio()

    def leader(self) -> tuple[Formula, float, str]:
        shortlist = self._likeliest()
        formula, criterion = self._simplify(shortlist.best.formula), shortlist.criterion
        return formula, criterion.loss(shortlist.samples.search, formula), criterion.name

    def close(self) -> None:
        if self._portfolio:
            self._portfolio.close()

    def finish(self, used: Callable[[], float]) -> tuple[Front, int, Criterion]:
        if self._settings.loss in ROBUST:
            self._reweight(math.inf, has_time=lambda: used() < _REWEIGHTING_SHARE)
        shortlist = self._likeliest()
        is_frugal = not self.is_solved and shortlist.best.size > _LARGEST_LAW
        finisher = Finisher(shortlist, self._simplify, self._settings.max_size, used, is_frugal)
        return *finisher.finish(self._checked, self._settings.functions), shortlist.criterion

    def _shortlist(self, criterion: Criterion, formula: Formula) -> Shortlist:
        samples = self._samples.emphasised(lambda rows: criterion.emphasis(rows, formula))
        shortlist = Shortlist(criterion, samples, self._probes)
        shortlist.consider(Formula((samples.search.centre,), formula.names), 1)
        return shortlist

    def _likeliest(self) -> Shortlist:
        """Predicting zero has a relative error of 1 on any data, so that loss must do better."""
        first, *others = self._shortlists
        rivals = (s for s in others if s.samples.search.share(s.best.loss) < _LEAST_USEFUL)
        return min([first, *rivals], key=lambda s: s.best.cost + s.judge.baseline)

    def _new_portfolio(self) -> Portfolio:
        return Portfolio(self._shortlists, self._setting, self._as_law)

    def _reweight(self, tolerance: float, has_time: Callable[[], bool]) -> bool:
        """Weight the rows by the best formula's errors, unless its threshold would hardly fall."""
        (old,), rows = self._shortlists, self._samples.search
        best = self._simplify(old.best.formula)
        tuned = old.criterion.tuned(rows, best)
        best, tuned = reweighted(best, tuned, rows, _RETUNINGS, has_time, retune=True)
        if tuned.scale > tolerance * old.criterion.scale:
            return False
        self._shortlists = [new := self._shortlist(tuned, best)]
        new.consider(best, best.size)
        for entrant in old.best_first():
            new.consider(entrant.formula, entrant.size)
        return True

    def _as_law(self, formula: Formula) -> Formula | None:
        """The formula refitted in float64 and pruned, if it then leaves nothing but rounding."""
        shortlist = self._shortlists[-1]
        finisher = Finisher(shortlist, self._simplify, self._settings.max_size, lambda: 0.0, False)
        rows = shortlist.samples.settling
        if finisher.offer(formula) > _NEARLY * exact_loss(rows):
            return None
        finisher.prune_best()
        best = finisher.kept.best
        self._checked.append(best.formula)
        return best.formula if rows.loss(best.formula) <= exact_loss(rows) else None


def _share_of_what_is_left(budget: Budget) -> Callable[[], float]:
    """A clock from 0 now to 1 at the end of the budget, which Ctrl-C brings near."""
    start = budget.elapsed
    left = max(budget.seconds - start, _LEAST_FINISHING_SECONDS)
    return lambda: (
        (budget.elapsed - start) / min(left, _HURRIED_SECONDS if budget.interrupted else left)
    )


def _reserve(rows: Rows, seconds: float) -> float:
    start = time.perf_counter()
    np.sin(rows.y)
    for_rows = _COLUMN_OPERATIONS * (time.perf_counter() - start)
    wanted = _FINISHING_SECONDS + _RESERVED * min(seconds, _SHORT_SECONDS) + for_rows
    return min(wanted, _MOST_RESERVED * seconds)
