"""A whole classification: search by one of the strategies, and write its front."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from graftwood.problems.classification.classic import Classic
from graftwood.problems.classification.fronts import Front
from graftwood.problems.classification.labelled import Labelled
from graftwood.problems.classification.softmax import Softmax
from graftwood.problems.requests import Callback, Settings, reporter
from graftwood.runtime.threads import Workers
from graftwood.search.running import Budget, StopReason, run

STRATEGIES = ("softmax", "threshold", "one_vs_all")

# Time kept back for writing the front: a part for each class and cell, and no more than a share.
_SECONDS, _SECONDS_PER_CLASS, _SECONDS_PER_CELL, _MOST_RESERVED = 0.05, 0.02, 1e-6, 0.3
_WARMING_STEPS = 5


class Outcome(NamedTuple):
    front: Front
    loss: str
    evaluations: int
    stop_reason: StopReason


def classify(
    rows: Labelled,
    names: tuple[str, ...],
    settings: Settings,
    budget: Budget,
    callback: Callback | None,
    strategy: str = "softmax",
    cuts: Sequence[float] = (),
) -> Outcome:
    """``cuts`` are for the threshold strategy, which learns them if there are none."""
    with budget.catching_interrupts(), Workers(settings.threads) as workers:
        search = _search(rows, names, settings, budget, workers, strategy, cuts)
        wanted = _SECONDS + rows.classes * (
            _SECONDS_PER_CLASS + _SECONDS_PER_CELL * len(rows.codes)
        )
        report = reporter(callback, budget, lambda: search.evaluations, search.leader)
        reason = run(search, budget, min(wanted, _MOST_RESERVED * budget.seconds), report)
        front = search.finish(has_time=lambda: not budget.is_late())
    return Outcome(front, search.LOSS, search.evaluations, reason)


def _search(
    rows: Labelled,
    names: tuple[str, ...],
    settings: Settings,
    budget: Budget,
    workers: Workers,
    strategy: str,
    cuts: Sequence[float],
) -> Softmax | Classic:
    if strategy == "softmax" or rows.classes == 1:
        return Softmax(rows, names, settings, workers)
    own_cuts = cuts if strategy == "threshold" else None
    return Classic(rows, names, own_cuts, settings, budget, workers)


@cache
def compile_kernels(strategy: str) -> None:
    """Compile or load all that a strategy needs, so that no budget is spent on it."""
    rows = Labelled(np.arange(6.0)[:, None], np.arange(6) % 2, np.ones(6), 2)
    settings = Settings(("add",), "", 9, evaluations=1, seconds=np.inf, threads=1, seed=0)
    with Workers(1) as workers:
        search = _search(rows, ("x",), settings, Budget(), workers, strategy, ())
        for _ in range(_WARMING_STEPS):
            search.step(8)
