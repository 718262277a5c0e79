"""A user's own crossovers and mutations, which are Python functions on trees."""

from collections.abc import Sequence

import numpy as np

from graftwood.errors import InputError
from graftwood.runtime.arrays import Flags
from graftwood.search.own_code import failure, name_of, parameters_of
from graftwood.search.settings import OwnOperator, Settings
from graftwood.trees.population import Population
from graftwood.trees.tree import Tree
from graftwood.variation.operators import Plan
from graftwood.variation.parts import TRIES

_PARENTS = {"crossover": 2, "mutation": 1}
# Keeps the operators' numbers apart from the others that come from the run's seed.
_STREAM = 1


class OwnOperators:
    """An operator takes its parents' trees, and ``rng`` if it has that parameter."""

    def __init__(self, settings: Settings, seed: int) -> None:
        self._weights = {role: settings.weights(role) for role in _PARENTS}
        own = [one for weights in self._weights.values() for one in weights if callable(one)]
        self.are_mixed_in = bool(own)
        if own:
            self._rng = np.random.default_rng([seed, _STREAM])
            self._extras = {o: {"rng": self._rng} if "rng" in parameters_of(o) else {} for o in own}

    def take_over(
        self, role: str, plan: Plan, drawn: Flags, kin: Sequence[Population], children: Population
    ) -> Population:
        """The children, with the own operators' share of the drawn slots made by them instead."""
        operators, weights = list(self._weights[role]), np.array([*self._weights[role].values()])
        slots, places = drawn.nonzero()[0].tolist(), np.arange(len(children))
        picks = self._rng.choice(len(operators), len(slots), p=weights / weights.sum())
        made: list[list[Tree]] = []
        for slot, pick in zip(slots, picks, strict=True):
            if callable(operator := operators[pick]):
                places[slot] = len(children) + len(made)
                parents = [population.trees(slot) for population in kin[: _PARENTS[role]]]
                made.append(self._child(operator, plan, parents))
        return (children + Population.of(made, children.language))[places]

    def _child(
        self, operator: OwnOperator, plan: Plan, parents: Sequence[Sequence[Tree]]
    ) -> list[Tree]:
        """As the compiled operators do, it works on one tree, chosen in proportion to its size."""
        trees = list(parents[0])
        ends = np.cumsum([tree.size for tree in trees])
        for _ in range(TRIES if plan.rejects else 1):
            at = int(ends.searchsorted(self._rng.integers(ends[-1]), side="right"))
            new = self._apply(operator, [parent[at] for parent in parents])
            if ends[-1] - trees[at].size + new.size <= plan.most_nodes and (
                new.depth <= plan.most_depth
            ):
                return [*trees[:at], new, *trees[at + 1 :]]
        return trees

    def _apply(self, operator: OwnOperator, trees: Sequence[Tree]) -> Tree:
        culprit = f'the operator "{name_of(operator)}"'
        try:
            new = operator(*trees, **self._extras[operator])
        except Exception as error:
            raise failure(culprit, error, trees[0]) from error
        if not isinstance(new, Tree):
            raise InputError(f"{culprit} returned {new!r}; return one tree, changed or not")
        try:
            new.check(trees[0].branch)
        except InputError as error:
            raise InputError(f"{culprit} made a wrong tree (ask tree.accepts): {error}") from None
        return new
