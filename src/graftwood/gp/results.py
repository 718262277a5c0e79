"""What a run has found."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from graftwood.search.generations import Generations, Record
from graftwood.search.running import StopReason
from graftwood.search.scoring import Scored
from graftwood.search.selecting import trade_offs
from graftwood.selection.pareto import fronts_of
from graftwood.trees.population import Population

if TYPE_CHECKING:
    import pandas as pd


class Result:
    """A run, finished or so far: ``evolve`` returns one, and gives one to each callback.

    >>> from graftwood.gp import Language, Problem, evolve
    >>> class Smallest(Problem):
    ...     language, target = Language(["+"], ["x"]), 1
    ...     def score(self, batch):
    ...         batch.fitness[:, 0] = batch.population.sizes
    >>> result = evolve(Smallest(), seed=0)
    >>> result.best, result.fitness, result.stop_reason
    (Formula('x'), 1.0, 'solved')
    """

    def __init__(self, run: Generations, stop_reason: StopReason | None = None) -> None:
        assert run.scored is not None
        assert run.hall.members is not None
        self.problem, self.settings = run.tools.problem, run.tools.settings
        self.seed = run.tools.seed  # repeats the run, even if none was given
        self.stop_reason = stop_reason  # None while the run goes on
        self.scored: Scored = run.scored  # the latest generation
        self.hall_of_fame: Scored = run.hall.members  # the best distinct ever seen, best first
        self._records, last = run.history, run.history[-1]
        self.fitness, self.generation, self.seconds = last.best_ever, last.generation, last.seconds
        self.evaluations, self.cache_hits = last.evaluations, last.cache_hits

    @property
    def best(self) -> Any:
        """The fittest individual ever seen, or the smallest of several."""
        return self.hall_of_fame.population[0]

    @property
    def population(self) -> Population:
        """The latest generation, which can be the ``start`` of another run."""
        return self.scored.population

    @cached_property
    def front(self) -> Scored:
        """The best trade-offs among the objectives, or between a single one and size.

        They come from the latest generation and the hall of fame, one for each point, best first.
        """
        pool = self.hall_of_fame + self.scored.ranked()
        points, slots = np.unique(trade_offs(pool), axis=0, return_index=True)
        return pool[slots[fronts_of(points) == 0]]

    @cached_property
    def history(self) -> pd.DataFrame:
        """A row for each generation, with the fields of ``Record`` as its columns."""
        import pandas as pd  # It takes longer to import than most runs take.

        return pd.DataFrame(self._records[: self.generation + 1], columns=list(Record._fields))

    def __str__(self) -> str:
        return (
            f"{self.hall_of_fame.population.text(0)}\n"
            f"fitness {self.fitness:.6g} after {self.generation} generations, "
            f"{self.evaluations:,} evaluations and {self.seconds:.3g} s"
        )

    def __repr__(self) -> str:
        return f"<Result with fitness {self.fitness:.6g} at generation {self.generation}>"
