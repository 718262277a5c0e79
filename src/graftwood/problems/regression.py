"""A whole regression: sample and rescale the rows, search, and finish the front."""

import math
import time
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.models.model import FrontRow
from graftwood.primitives.catalogue import primitive
from graftwood.problems.finishing import Finisher
from graftwood.problems.rescaling import Rescaling
from graftwood.problems.rows import Rows, Samples, samples_of
from graftwood.problems.terms import SumsOfTerms, regression_grammar
from graftwood.runtime.threads import Workers
from graftwood.search.archive import Archive, front
from graftwood.search.evolution import Evolution
from graftwood.search.running import Budget, StopReason, run
from graftwood.trees.population import nodes_of

# The time kept back for finishing is at most this share of the whole.
_MOST_RESERVED = 0.3
_FINISHING_SECONDS = 0.12
# After Ctrl-C, finishing skips what it can once it has run for this long.
_HURRIED_SECONDS = 0.3


class Settings(NamedTuple):
    functions: tuple[str, ...]
    max_size: int
    evaluations: float
    seconds: float
    threads: int
    seed: int


class Progress(NamedTuple):
    """A search so far. The formula is the most accurate yet, before pruning and rounding."""

    evaluations: int
    seconds: float
    fraction: float  # of the budget
    loss: float
    formula: Formula


class Outcome(NamedTuple):
    front: tuple[FrontRow, ...]
    chosen: int
    evaluations: int
    stop_reason: StopReason


Callback = Callable[[Progress], object]


@cache
def compile_kernels() -> None:
    """Compile or load all that a regression needs, so that no budget is spent on it."""
    X = np.array([[1.0], [2.0], [4.0]])
    settings = Settings(("add",), max_size=5, evaluations=1, seconds=math.inf, threads=1, seed=0)
    regression = Regression(Rows(X, X[:, 0], np.ones(3)), ("x",), settings)
    with Workers(1) as workers:
        evolution = regression.evolution(workers)
        evolution.step()
        evolution.step(1)
    regression.finisher.finish(regression.found(evolution.archive)[:1], late=lambda: True)


class Regression:
    def __init__(self, rows: Rows, names: tuple[str, ...], settings: Settings) -> None:
        self._names, self._settings = names, settings
        self._samples = samples_of(rows, np.random.default_rng(settings.seed))
        self._rescaling = Rescaling(self._samples.search)
        self.finisher = Finisher(self._samples, names, settings.functions, settings.max_size)

    def solve(self, budget: Budget, callback: Callback | None) -> Outcome:
        reason: StopReason = "solved"
        found, evaluations = [], 0
        with budget.catching_interrupts():
            if len(self._rescaling.sources) and self._samples.search.variance > 0:
                with Workers(self._settings.threads) as workers:
                    evolution = self.evolution(workers)
                    reserve = min(_reserve(self._samples), _MOST_RESERVED * budget.seconds)
                    reason = run(evolution, budget, reserve, self._reporter(budget, callback))
                found, evaluations = self.found(evolution.archive), evolution.evaluations
            hurried = budget.elapsed + _HURRIED_SECONDS
            front, chosen = self.finisher.finish(
                found,
                late=lambda: (
                    budget.elapsed
                    > min(budget.seconds, hurried if budget.interrupted else math.inf)
                ),
            )
        return Outcome(front, chosen, evaluations, "interrupted" if budget.interrupted else reason)

    def evolution(self, workers: Workers) -> Evolution:
        settings, rescaling = self._settings, self._rescaling
        records = [primitive(name) for name in settings.functions]
        problem = SumsOfTerms(
            rescaling.dataset(self._samples.search),
            rescaling.dataset(self._samples.trial),
            regression_grammar(records, len(rescaling.sources)),
            settings.max_size,
            workers.count,
        )
        return Evolution(problem, settings.seed, workers)

    def found(self, archive: Archive, last: int = 0) -> list[FrontRow]:
        """The archive's front, or its ``last`` rows, over the user's columns."""
        return [
            FrontRow(
                Formula(self._rescaling.undo(nodes_of(archive.forest, slot)), self._names),
                float(archive.losses.flat[slot]) * self._samples.search.variance,
            )
            for slot in front(archive)[-last:]
        ]

    def _reporter(self, budget: Budget, callback: Callback | None) -> Callable[[Evolution], None]:
        def report(evolution: Evolution) -> None:
            for row in self.found(evolution.archive, last=1) if callback else ():
                count, formula = evolution.evaluations, self.finisher.simplified(row.formula)
                assert callback is not None
                callback(
                    Progress(count, budget.elapsed, budget.share_used(count), row.loss, formula)
                )

        return report


def _reserve(samples: Samples) -> float:
    """About how long finishing takes, judged by the time for one operation on a whole column."""
    start = time.perf_counter()
    np.sin(samples.whole.y)
    return _FINISHING_SECONDS + 100 * (time.perf_counter() - start)
