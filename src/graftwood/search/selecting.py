"""Choosing champions and parents, as the settings say."""

import math

import numpy as np

from graftwood.errors import InputError
from graftwood.runtime.arrays import Floats, Integers
from graftwood.runtime.streams import Stream
from graftwood.search.problem import Problem
from graftwood.search.scoring import Scored
from graftwood.search.settings import Settings
from graftwood.selection.costs import as_costs, best_first
from graftwood.selection.lexicase import by_lexicase
from graftwood.selection.pareto import crowded_order
from graftwood.selection.roulette import by_roulette
from graftwood.selection.tournament import by_tournament

_NSGA2_ENTRANTS = 2


class Selector:
    def __init__(self, problem: Problem, settings: Settings, stream: Stream) -> None:
        self.name = settings.selection or ("nsga2" if len(problem.maximise) > 1 else "tournament")
        self._settings, self._stream = settings, stream

    def parents(self, scored: Scored, count: int) -> Integers:
        """The slots of ``count`` parents."""
        settings, stream = self._settings, self._stream
        costs, sizes = scored.costs(0, settings.parsimony), scored.population.forest.lengths
        if costs.min() == np.inf:
            costs[:] = 0  # A later generation may be all NaN, and its run must keep its best.
        if self.name == "roulette":
            return by_roulette(costs, scored.maximise[0], count, stream)
        if settings.needs_errors:
            valid = np.flatnonzero(costs < np.inf)
            errors = as_costs(scored.errors[valid])
            return valid[by_lexicase(errors, self.name == "epsilon_lexicase", count, stream)]
        if self.name == "nsga2":
            places = self.order(scored).argsort().astype(np.float64)
            return by_tournament(places, sizes, _NSGA2_ENTRANTS, count, stream)
        if self.name == "plain_tournament":
            sizes = np.zeros_like(sizes)
        smaller = float(settings.size_pressure) if self.name == "double_tournament" else 0.0
        return by_tournament(costs, sizes, int(settings.tournament_size), count, stream, smaller)

    def champions(self, scored: Scored) -> Integers:
        """The slots of the best share."""
        # Rounding first keeps 0.07 of 100, which comes to just over 7, from being 8.
        count = math.ceil(round(self._settings.champions * len(scored), 6))
        return self.order(scored)[:count] if count else np.zeros(0, np.int64)

    def order(self, scored: Scored) -> Integers:
        """All slots, from best to worst."""
        if self.name == "nsga2":
            return crowded_order(trade_offs(scored, self._settings.parsimony))
        costs = scored.costs(0, self._settings.parsimony)
        return best_first(costs, scored.population.forest.lengths)


def trade_offs(scored: Scored, parsimony: float = 0.0) -> Floats:
    """A column of costs for each objective, or for a single one and size. One NaN spoils a row."""
    others = [scored.costs(objective) for objective in range(1, len(scored.maximise))]
    others = others or [scored.population.sizes.astype(np.float64)]
    costs = np.column_stack([scored.costs(0, parsimony), *others])
    costs[np.isinf(costs).any(axis=1)] = np.inf
    return costs


def refuse_all_nan(costs: Floats) -> None:
    if not len(costs):
        raise InputError("the population is empty, so there is nobody to choose")
    if costs.min() == np.inf:
        raise InputError(
            "every individual has a fitness of NaN; check the fitness function, or use protected "
            "functions such as protected_div"
        )
