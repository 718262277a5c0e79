"""What the toolkit's compiled problems share."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from graftwood.errors import InputError, unknown_name
from graftwood.formulas.formula import Formula
from graftwood.runtime.arrays import Floats
from graftwood.search.problem import Batch, Problem
from graftwood.trees.forest import Forest, pick_slots
from graftwood.trees.population import Population
from graftwood.trees.tree import Tree
from graftwood.trees.words import Function

# One individual: a tree, a formula or its text, or a sequence of them if it has several trees.
Individual = Any

# Bounds on one call, which keep its memory small and its time short enough for Ctrl-C.
_NODES_PER_CALL = 1 << 14
_WIDTH_PER_CALL = 1 << 18


class CompiledProblem(Problem):
    """A problem that a kernel scores, a few hundred individuals to a call."""

    pure = True
    # The rows, steps or words that one individual is run for.
    _width: int

    @abstractmethod
    def _measure(self, forest: Forest, errors: Floats) -> Any:
        """Each slot's fitness. Also fills in ``errors``, which may have no columns."""

    def prepare(self) -> None:
        language = self.language
        leaf = next(s for s, word in language.words.items() if not getattr(word, "arity", 0))
        self.fitness([Tree((leaf,), (1.0,), language)] * len(language.branches))

    def score(self, batch: Batch) -> None:
        forest = batch.population.forest
        by_nodes = _NODES_PER_CALL * len(forest.lengths) // max(int(forest.lengths.sum()), 1)
        count = max(min(by_nodes, _WIDTH_PER_CALL // self._width), 1)

        def job(_: int, first: int, last: int) -> None:
            for at in range(first, last, count):
                end = min(at + count, last)
                part = pick_slots(forest, np.arange(at, end))
                batch.fitness[at:end, 0] = self._measure(part, batch.errors[at:end])
                if batch.is_late():
                    return

        batch.workers.share(job, 0, len(forest.lengths))

    def fitness(self, individual: Individual) -> float:
        """The fitness of one individual, which may be given as text.

        >>> from graftwood.problems.boolean import Parity
        >>> Parity(2).fitness("nor(d0, d1)")
        1.0
        """
        return float(self._measure(self._alone(individual).forest, np.empty((1, 0)))[0])

    def _alone(self, individual: Individual) -> Population:
        given = individual if isinstance(individual, list | tuple) else [individual]
        return Population.of([[self._tree(tree) for tree in given]], self.language)

    def _tree(self, given: Any) -> Tree:
        if isinstance(given, Tree):
            return given
        if not isinstance(given, str | Formula):
            raise InputError(f"{given!r} is not an individual; give a tree, a formula or its text")
        return Tree.parse(str(given), self.language)


def whole_number(name: str, value: int, least: int, most: int) -> int:
    """A checked setting."""
    if isinstance(value, bool) or not (isinstance(value, Integral) and least <= value <= most):
        raise InputError(f"{name} is {value!r}; give a whole number from {least} to {most:,}")
    return int(value)


def named_functions(names: Any, known: Mapping[str, Function]) -> list[Function]:
    """Those of a problem's own functions that the user names."""
    if isinstance(names, str) or not isinstance(names, Iterable) or not (names := list(names)):
        raise InputError(f"functions is {names!r}; give a list of some of: {', '.join(known)}")
    for name in names:
        if name not in known:
            raise unknown_name("function", str(name), known)
    return [known[name] for name in names]
