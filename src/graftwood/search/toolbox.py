"""The steps of genetic programming, each one call on a whole population."""

import secrets
from typing import Any

import numpy as np

from graftwood.errors import InputError
from graftwood.runtime.arrays import Flags
from graftwood.runtime.threads import Workers, thread_count
from graftwood.search.own_operators import OwnOperators
from graftwood.search.plans import plans_for
from graftwood.search.problem import Problem
from graftwood.search.scoring import Scored, Scorer
from graftwood.search.selecting import Selector, refuse_all_nan
from graftwood.search.settings import Settings
from graftwood.trees.population import Population
from graftwood.variation.breeding import breed, sow
from graftwood.variation.operators import Plan

_SEED_BITS = 32


class Toolbox:
    """For a loop written by hand. It takes the settings of ``evolve``, but never stops a loop.

    >>> from graftwood.trees.language import Language
    >>> class Largest(Problem):
    ...     language, maximise = Language(["+"], ["x"]), (True,)
    ...     def score(self, batch):
    ...         batch.fitness[:, 0] = batch.population.sizes
    >>> tools = Toolbox(Largest(), population_size=100, max_size=41, seed=0)
    >>> scored = tools.evaluate(tools.create())
    >>> for generation in range(20):
    ...     children = tools.cross(tools.select(scored), tools.select(scored))
    ...     scored = tools.evaluate(tools.mutate(children))
    >>> scored.best.size
    41
    """

    def __init__(self, problem: Problem, **settings: Any) -> None:
        if not isinstance(problem, Problem):
            raise InputError(f"the problem is {problem!r}; give a gp.Problem, such as a gp.Fitness")
        self.problem, self.settings = problem, Settings.of(settings)
        seed = self.settings.seed
        self.seed = secrets.randbits(_SEED_BITS) if seed is None else int(seed)
        chance = np.random.PCG64(self.seed)
        # Breeding is quick and takes one thread, so a single stream serves for any n_jobs.
        self.stream = chance.random_raw(1)
        self.plans = plans_for(problem.language, self.settings)
        self._own = OwnOperators(self.settings, self.seed)
        self.scorer = Scorer(problem, self.settings, chance)
        self.selector = Selector(problem, self.settings, self.stream)

    def create(self, count: int | None = None) -> Population:
        """Random individuals: ``population_size`` of them, unless ``count`` says."""
        language, count = self.problem.language, self._count(count)
        return Population(sow(language.grammars, self.plans.creation, count, self.stream), language)

    def select(self, scored: Scored, count: int | None = None) -> Population:
        """Parents, chosen one by one, so that a good individual comes up many times."""
        if not isinstance(scored, Scored):
            raise InputError("select needs scores; give it what evaluate returns")
        refuse_all_nan(scored.costs())
        return scored.population[self.selector.parents(scored, self._count(count))]

    def champions(self, scored: Scored) -> Population:
        """The best ``champions`` share of the population."""
        return scored.population[self.selector.champions(scored)]

    def cross(self, mothers: Population, fathers: Population) -> Population:
        """Each mother, with the chance ``crossover_rate`` of a part from the father in her slot."""
        if len(mothers) != len(fathers):
            raise InputError(f"there are {len(mothers)} mothers, but {len(fathers)} fathers")
        return self.vary(mothers, fathers, crossover=self.plans.crossover)[0]

    def mutate(self, population: Population) -> Population:
        """Each individual, with the chance ``mutation_rate`` of a mutation."""
        return self.vary(population, population, mutation=self.plans.mutation)[0]

    def evaluate(self, population: Population) -> Scored:
        """The population with its scores."""
        self.check(population)
        with Workers(thread_count(self.settings.n_jobs)) as workers:
            scores = self.scorer.score(population, workers, is_late=lambda: False)
        return Scored(population, scores, self.problem.maximise)

    def vary(
        self, parents: Population, donors: Population, **plans: Plan
    ) -> tuple[Population, Flags]:
        """The children after the plan for each role in turn, and which of them met an operator."""
        self.check(parents)
        self.check(donors)
        if not self._own.are_mixed_in:
            return self._breed(list(plans.values()), parents, donors)
        changed = np.zeros(len(parents), np.bool_)
        for role, plan in plans.items():
            children, drawn = self._breed([plan], parents, donors)
            parents = self._own.take_over(role, plan, drawn, (parents, donors), children)
            changed |= drawn
        return parents, changed

    def _breed(
        self, plans: list[Plan], parents: Population, donors: Population
    ) -> tuple[Population, Flags]:
        language = self.problem.language
        brood = breed(language.grammars, plans, parents.forest, donors.forest, self.stream)
        return Population(brood.children, language), brood.changed

    def check(self, population: Population) -> None:
        """Refuse symbols that would mean something else here: kernels check no bounds."""
        if not isinstance(population, Population):
            raise InputError(f"a Population is needed here, not a {type(population).__name__}")
        if population.language != self.problem.language:
            raise InputError(
                f"the population is in {population.language}, but the problem is in "
                f"{self.problem.language}; use Population.parse(texts, problem.language)"
            )

    def _count(self, count: int | None) -> int:
        if count is not None and not (isinstance(count, int | np.integer) and count >= 0):
            raise InputError(f"count is {count!r}; give a whole number of 0 or more")
        return int(self.settings.population_size if count is None else count)
