"""What an estimator asks of a search, and what the search tells it on the way."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.formulas.simplifying import Simplify, simplify
from graftwood.runtime.arrays import Floats
from graftwood.search.running import Budget

# Users make up data with the same seed, and rows sampled by those very numbers would be biased.
_OWN_STREAM = 0x6772616674


class Settings(NamedTuple):
    """With ``spans_the_box``, formulas must be finite on any mix of the columns' values."""

    functions: tuple[str, ...]
    loss: str
    max_size: int
    evaluations: float
    seconds: float
    threads: int
    seed: int
    spans_the_box: bool = False

    def random(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, _OWN_STREAM])

    def simplifier(self, X: Floats) -> Simplify:
        powers = ("square", "cube") if "pow" in self.functions else ()
        positive = set(np.flatnonzero(X.min(axis=0) > 0).tolist())
        return partial(simplify, functions={*self.functions, *powers}, positive=positive)


class Progress(NamedTuple):
    """A search so far. The formula is one that leads, before pruning and rounding."""

    evaluations: int
    seconds: float
    fraction: float  # of the budget
    formula: Formula
    loss: float
    loss_name: str


Callback = Callable[[Progress], object]


def reporter(
    callback: Callback | None,
    budget: Budget,
    count: Callable[[], int],
    leader: Callable[[], tuple[Formula, float, str]],
) -> Callable[[object], None]:
    """The callback as the run loop calls it."""

    def report(_: object) -> None:
        if callback:
            callback(Progress(count(), budget.elapsed, budget.share_used(count()), *leader()))

    return report
