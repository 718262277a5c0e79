"""The generational strategy: select, cross, mutate, evaluate, repeat."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from graftwood.errors import InputError
from graftwood.runtime.arrays import Floats
from graftwood.runtime.threads import Workers
from graftwood.search.fame import HallOfFame
from graftwood.search.problem import Batch, Problem
from graftwood.search.running import Budget, StopReason
from graftwood.search.scoring import Scored
from graftwood.search.selecting import refuse_all_nan
from graftwood.search.toolbox import Toolbox
from graftwood.trees.language import Language
from graftwood.trees.population import Population


class Record(NamedTuple):
    """One generation, as a row of the history. The counts and the time run from the start."""

    generation: int
    evaluations: int
    cache_hits: int
    seconds: float
    best_ever: float
    best_fitness: float
    median_fitness: float
    mean_fitness: float  # of the finite ones
    best_size: int  # of the best ever
    mean_size: float
    max_size: int


class Generations:
    """A run in progress. Its first step scores the first population, as generation 0."""

    def __init__(
        self, tools: Toolbox, budget: Budget, workers: Workers, start: Population | None = None
    ) -> None:
        self.tools, self._budget, self._workers, self._start = tools, budget, workers, start
        self.hall = HallOfFame(tools.settings.hall_of_fame)
        self.history: list[Record] = []
        self.scored: Scored | None = None
        self._improved = 0  # the last generation that raised the best fitness
        if start is not None:
            tools.check(start)
        _refuse_endless(tools)

    @property
    def evaluations(self) -> int:
        return self.tools.scorer.evaluations

    def step(self, most: float = math.inf) -> None:
        """Make the next generation, with at most this many evaluations."""
        most = int(min(most, self.tools.settings.population_size + len(self._start or ())))
        scored = self._first(most) if self.scored is None else self._next(self.scored, most)
        costs = scored.costs()
        self.hall = self.hall.admitting(scored, costs)
        if self.hall.members is None:
            if self._budget.interrupted:
                raise KeyboardInterrupt  # It came before there was anything to keep.
            refuse_all_nan(costs)
        self.scored = scored
        self.history.append(self._record(scored, costs))

    def stop_reason(self) -> StopReason | None:
        settings, problem, last = self.tools.settings, self.tools.problem, self.history[-1]
        target = problem.target if settings.target is None else settings.target
        sign = -1 if problem.maximise[0] else 1
        if target is not None and sign * last.best_ever <= sign * target:
            return "solved"
        if last.generation >= settings.last_generation:
            return "generations"
        if last.generation - self._improved >= (settings.stagnation or math.inf):
            return "stagnation"
        return None

    def _first(self, most: int) -> Scored:
        size, start = min(self.tools.settings.population_size, most), self._start
        if start is None:
            population = self.tools.create(size)
        else:
            population = start[:most] + self.tools.create(max(size - len(start), 0))
        return Scored(population, self._score(population), self.tools.problem.maximise)

    def _next(self, old: Scored, most: int) -> Scored:
        tools, selector, settings = self.tools, self.tools.selector, self.tools.settings
        size = settings.population_size
        # NSGA-II has no champions, since all its parents compete with their children.
        is_nsga2 = selector.name == "nsga2"
        champions = np.zeros(0, np.int64) if is_nsga2 else selector.champions(old)[:size]
        spared = len(champions)
        chosen = selector.parents(old, 2 * size)
        chosen[:spared] = champions
        mothers, fathers = old.population[chosen[:size]], old.population[chosen[size:]]
        crossover = tools.plans.crossover._replace(spared=spared)
        mutation = tools.plans.mutation._replace(spared=0 if settings.mutate_champions else spared)
        children, is_changed = tools.vary(mothers, fathers, crossover=crossover, mutation=mutation)
        changed = is_changed.nonzero()[0]
        if len(changed) > most:
            children, changed = children[: changed[most]] + mothers[changed[most] :], changed[:most]
        scores = old.scores.take(chosen[:size], axis=0)
        scores[changed] = self._score(children[changed])
        new = Scored(children, scores, old.maximise)
        if is_nsga2:
            both = old + new[changed]
            return both[selector.order(both)[:size]]
        return new

    def _score(self, population: Population) -> Floats:
        return self.tools.scorer.score(population, self._workers, self._budget.is_late)

    def _record(self, scored: Scored, costs: Floats) -> Record:
        famous, generation = self.hall.members, len(self.history)
        assert famous is not None
        best_ever = float(famous.scores[0, 0])
        if generation and best_ever != self.history[-1].best_ever:
            self._improved = generation
        fitness, sizes = scored.fitness, scored.population.forest.lengths
        finite = np.sort(fitness[np.isfinite(fitness)])
        middle = finite[(len(finite) - 1) // 2 : len(finite) // 2 + 1].tolist()
        return Record(
            generation,
            self.evaluations,
            self.tools.scorer.hits,
            self._budget.elapsed,
            best_ever,
            float(fitness[costs.argmin()]),
            middle[0] / 2 + middle[-1] / 2 if middle else math.nan,
            float((finite / len(finite)).sum()) if middle else math.nan,
            int(famous.population.forest.lengths[0]),
            int(sizes.sum()) / len(sizes),
            int(sizes.max()),
        )


def _refuse_endless(tools: Toolbox) -> None:
    settings = tools.settings
    keeps_all = settings.champions * settings.population_size > settings.population_size - 1
    may_mutate = settings.mutation_rate and (settings.mutate_champions or not keeps_all)
    may_change = may_mutate or (settings.crossover_rate and not keeps_all)
    ends = settings.last_generation < math.inf or settings.max_time or settings.stagnation
    if not (may_change or ends):
        raise InputError(
            "with these rates and champions no individual ever changes, so max_evaluations would "
            "never be reached; set generations too"
        )


class _Rehearsal(Problem):
    cases, pure = 1, True

    def __init__(self) -> None:
        self.language = Language(["add"], ["x"])

    def score(self, batch: Batch) -> None:
        batch.fitness[:], batch.errors[:] = 0.0, 0.0


@cache
def compile_kernels(selection: str) -> None:
    """Compile or load what a run with this selection needs, so that no budget is spent on it."""
    tools = Toolbox(_Rehearsal(), selection=selection, population_size=2, seed=0)
    generations = Generations(tools, Budget(), Workers(1))
    generations.step()
    generations.step()
