"""What a generational run asks of a problem."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graftwood.runtime.arrays import Floats
from graftwood.runtime.threads import Workers
from graftwood.trees.language import Language
from graftwood.trees.population import Population


class Batch(NamedTuple):
    """Individuals to score, and a row for each in which to put its scores.

    The slots of ``population.forest`` lie anywhere in its arrays and have any length. An
    individual is one tree for each of the language's branches, end to end.
    """

    population: Population
    fitness: Floats  # a column for each objective; NaN until it is filled in
    errors: Floats  # a column for each case, or none if the run has no use for them
    seeds: NDArray[np.uint64]  # for a problem that draws random numbers
    workers: Workers  # ``workers.share(job, 0, len(population))`` spreads a kernel over threads
    is_late: Callable[[], bool]  # once true, a slow problem may leave all rows but the first


class Problem(ABC):
    """A language, and a way to score its individuals. A fitness of NaN ranks last.

    >>> class Smallest(Problem):
    ...     language = Language(["+"], ["x"])
    ...     def score(self, batch):
    ...         batch.fitness[:, 0] = batch.population.sizes
    """

    language: Language
    # For each objective, whether higher is better. The first decides which individual is best.
    maximise: tuple[bool, ...] = (False,)
    # How many errors it can give for an individual, for lexicase selection. Lower is better.
    cases: int = 0
    # Whether a tree always gets the same scores, which are then remembered.
    pure: bool = False
    # A fitness that solves the problem. A run stops there, unless its settings give another.
    target: float | None = None

    def prepare(self) -> None:  # noqa: B027
        """Do what should not count as search time, such as compiling. It runs before each run."""

    @abstractmethod
    def score(self, batch: Batch) -> None:
        """Fill in the batch's scores. Those of one individual must not depend on the others."""
