"""A whole run in one call."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from graftwood.errors import InputError
from graftwood.gp.results import Result
from graftwood.runtime.threads import Workers, thread_count
from graftwood.search.generations import Generations, compile_kernels
from graftwood.search.problem import Problem
from graftwood.search.running import Budget, run
from graftwood.search.toolbox import Toolbox
from graftwood.trees.population import Population

Callback = Callable[[Result], object]


def evolve(
    problem: Problem,
    *,
    start: Population | Iterable[str | Sequence[str]] | None = None,
    callback: Callback | Sequence[Callback] = (),
    **settings: Any,
) -> Result:
    """Evolve a solution. ``Settings`` lists the settings and their defaults.

    ``start`` is a population, or texts to parse, which random individuals fill up to size. Each
    ``callback`` gets the result so far after each generation, and ends the run by returning
    ``True``. Ctrl-C ends it too, and the best so far is returned.

    >>> from graftwood.gp import Language
    >>> class Largest(Problem):
    ...     language, maximise = Language(["+"], ["x"]), (True,)
    ...     def score(self, batch):
    ...         batch.fitness[:, 0] = batch.population.sizes
    >>> evolve(Largest(), generations=20, max_size=41, mutation=["point", "hoist"], seed=0).fitness
    41.0
    """
    tools, callbacks = Toolbox(problem, **settings), _callbacks(callback)
    if not (start is None or isinstance(start, Population)):
        start = Population.parse(start, problem.language)
    compile_kernels(tools.selector.name)
    problem.prepare()
    evaluations, seconds = tools.settings.max_evaluations, tools.settings.max_time
    budget = Budget(evaluations or math.inf, math.inf if seconds is None else seconds)

    def report(generations: Generations) -> bool:
        so_far = Result(generations)
        # In a list, so that every callback hears of the last generation.
        answers = [call(so_far) for call in callbacks]
        return any(isinstance(answer, bool | np.bool_) and answer for answer in answers)

    with Workers(thread_count(tools.settings.n_jobs)) as workers, budget.catching_interrupts():
        generations = Generations(tools, budget, workers, start)
        reason = run(generations, budget, 0.0, report if callbacks else lambda _: False, pause=0.0)
    if not generations.history:
        raise KeyboardInterrupt  # It came before there was anything to keep.
    return Result(generations, reason)


def _callbacks(given: Any) -> list[Callback]:
    listed = list(given) if isinstance(given, list | tuple) else [] if given is None else [given]
    if not all(map(callable, listed)):
        raise InputError(f"callback is {given!r}; give a function of one argument, or a list")
    return listed
