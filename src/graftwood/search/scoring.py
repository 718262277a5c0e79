"""Asking a problem for scores, but not twice for the same individual."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from graftwood.errors import InputError
from graftwood.runtime.arrays import Floats, Integers
from graftwood.runtime.threads import Workers
from graftwood.search.memory import Memory
from graftwood.search.problem import Batch, Problem
from graftwood.search.settings import Settings
from graftwood.selection.costs import as_costs, best_first
from graftwood.trees.hashing import hashes_of
from graftwood.trees.population import Population


@dataclass(frozen=True, eq=False)
class Scored:
    """A population with its scores. It slices and joins as a population does.

    >>> population = Population.parse(["x", "x + 1", "x*x"], ["x"])
    >>> scored = Scored(population, np.array([[2.0], [np.nan], [5.0]]), maximise=(True,))
    >>> scored.best, scored.ranked().fitness.tolist()
    (Formula('x*x'), [5.0, 2.0, nan])
    """

    population: Population
    scores: Floats  # a row for each individual: its objectives, and then any errors
    maximise: tuple[bool, ...]

    @property
    def fitness(self) -> Floats:
        """The first objective."""
        return self.scores[:, 0]

    @property
    def objectives(self) -> Floats:
        return self.scores[:, : len(self.maximise)]

    @property
    def errors(self) -> Floats:
        """A column for each case, if the run selects by them."""
        return self.scores[:, len(self.maximise) :]

    @property
    def best(self) -> Any:
        """The fittest individual, or the smallest of several."""
        return self.ranked().population[0]

    def costs(self, objective: int = 0, parsimony: float = 0.0) -> Floats:
        """An objective turned so that lower is better, with ``parsimony`` added for each node."""
        scores = (
            -self.scores[:, objective] if self.maximise[objective] else self.scores[:, objective]
        )
        return as_costs(
            scores + parsimony * self.population.forest.lengths if parsimony else scores
        )

    def ranked(self) -> Self:
        """The same individuals from best to worst."""
        return self[best_first(self.costs(), self.population.forest.lengths)]

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, index: int | slice | list[int] | NDArray[Any]) -> Self:
        index = [int(index)] if isinstance(index, int | np.integer) else index
        return type(self)(self.population[index], self.scores[index], self.maximise)

    def __add__(self, other: Self) -> Self:
        scores = np.concatenate([self.scores, other.scores])
        return type(self)(self.population + other.population, scores, self.maximise)


class Scorer:
    """``evaluations`` counts every individual given, and ``hits`` those that needed no scoring."""

    def __init__(self, problem: Problem, settings: Settings, chance: np.random.PCG64) -> None:
        if settings.needs_errors and not problem.cases:
            raise InputError(
                f"{settings.selection} selection needs an error for each case, which this problem "
                "does not give; choose another selection"
            )
        self.evaluations = self.hits = 0
        self._problem, self._chance = problem, chance
        self._cases = problem.cases if settings.needs_errors else 0
        width, megabytes = len(problem.maximise) + self._cases, settings.cache_megabytes
        self._memory = Memory(width, megabytes) if problem.pure and megabytes else None

    def score(
        self, population: Population, workers: Workers, is_late: Callable[[], bool]
    ) -> Floats:
        """The rows of a ``Scored``."""
        if self._memory is None:
            scores, hits = self._ask(population, workers, is_late), 0
        else:

            def ask(slots: Integers) -> Floats:
                return self._ask(population[slots], workers, is_late)

            scores, hits = self._memory.recall(hashes_of(population.forest), ask)
        self.evaluations += len(population)
        self.hits += hits
        return scores

    def _ask(self, population: Population, workers: Workers, is_late: Callable[[], bool]) -> Floats:
        count = len(population)
        fitness = np.full((count, len(self._problem.maximise)), np.nan)
        errors = np.full((count, self._cases), np.nan)
        if count:
            seeds = self._chance.random_raw(count)
            self._problem.score(Batch(population, fitness, errors, seeds, workers, is_late))
        return np.hstack([fitness, errors]) if self._cases else fitness
