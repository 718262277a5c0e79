"""Any problem whose fitness is a Python function."""

import math
from collections.abc import Callable, Iterator, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from graftwood.errors import InputError
from graftwood.problems.processes import in_processes, refuse_nonlocal
from graftwood.problems.usage import Usage
from graftwood.search.own_code import failure, name_of, parameters_of
from graftwood.search.problem import Batch, Problem
from graftwood.trees.forest import Forest
from graftwood.trees.language import Language
from graftwood.trees.population import Population
from graftwood.trees.programs import Nodes, nodes_in
from graftwood.trees.steps import StepLimitError


class Fitness(Problem):
    """``function`` gets an individual as a Python function, and returns its fitness.

    If it has a parameter ``rng``, that gets a seeded NumPy generator; ``tree`` gets the ``Tree``.
    With a ``maximise`` flag for each of several objectives, it returns a number for each. With
    ``cases``, it returns that many errors, whose sum is the fitness. ``pure`` promises that a tree
    always gets the same result, which is then cached. ``target`` ends a run. An individual that
    raises one of the errors in ``catch``, or passes the language's ``max_steps``, ranks last.

    >>> from graftwood.gp import evolve
    >>> def join(a: str, b: str) -> str: return a + b
    >>> def error(program): return abs(len(program("ab")) - 7)
    >>> problem = Fitness(Language([join], {"word": str}, ["!"]), error, target=0)
    >>> len(evolve(problem, seed=0).best("ab"))
    7
    """

    def __init__(
        self,
        language: Language,
        function: Callable[..., Any],
        *,
        maximise: bool | Sequence[bool] = False,
        cases: int = 0,
        pure: bool = False,
        target: float | None = None,
        catch: type[Exception] | Sequence[type[Exception]] = (),
    ) -> None:
        if not (isinstance(language, Language) and callable(function)):
            raise InputError("Fitness takes a Language, and then a function of one program")
        self.language, self.function = language, function
        self.maximise = tuple(maximise) if isinstance(maximise, Sequence) else (maximise,)
        self.cases, self.pure, self.target = cases, pure, target
        caught = catch if isinstance(catch, Sequence) else [catch]
        self._caught: tuple[type[Exception], ...] = (StepLimitError, *caught)
        first, *others = parameters_of(function) or [""]
        self._takes_tree_first, self._extras = first == "tree", {"rng", "tree"} & set(others)
        self._width = cases or len(self.maximise)
        self._usage = Usage(language)
        self._check()

    def prepare(self) -> None:
        nodes_in(Population.of([], self.language).forest)

    def score(self, batch: Batch) -> None:
        population, seeds = batch.population, batch.seeds.tolist()
        if batch.workers.count > 1:
            words = self.language.words.values()
            refuse_nonlocal([self.function, *(getattr(word, "call", None) for word in words)])
            tasks = ((population[at : at + 1].copy().forest, seed) for at, seed in enumerate(seeds))
            rows = in_processes(self._lone_row, tasks, batch.workers.count, batch.is_late)
        else:
            rows, nodes = [], nodes_in(population.forest)
            for slot, seed in enumerate(seeds):
                rows.append(self._row(population, nodes, slot, seed))
                if batch.is_late():
                    break
        scores = np.array(rows, np.float64).reshape(len(rows), self._width)
        with np.errstate(all="ignore"):
            batch.fitness[: len(rows)] = scores.sum(axis=1, keepdims=True) if self.cases else scores
        batch.errors[: len(rows)] = scores[:, : batch.errors.shape[1]]

    def _lone_row(self, forest: Forest, seed: int) -> list[float]:
        return self._row(Population(forest, self.language), nodes_in(forest), 0, seed)

    def _row(self, population: Population, nodes: Nodes, slot: int, seed: int) -> list[float]:
        if self._takes_tree_first:
            given = _one_or_all(population.main_trees(slot))
        else:
            given = _one_or_all(self._usage.programs(nodes, population.forest.starts.item(slot)))
        extras: dict[str, Any] = {}
        if "rng" in self._extras:
            extras["rng"] = np.random.default_rng(seed)
        if "tree" in self._extras:
            extras["tree"] = _one_or_all(population.main_trees(slot))
        try:
            result = self.function(given, **extras)
            if type(result) is float and self._width == 1:
                return [result]
            # A generator does its work only as it is read.
            result = list(result) if isinstance(result, Iterator) else result
        except self._caught:
            return [math.nan] * self._width
        except Exception as error:
            culprit = self.language.interpreter.compiler.culprit(error)
            named = f'the primitive "{culprit}"' if culprit else self._name
            raise failure(named, error, population.text(slot)) from error
        return self._numbers(result)

    def _numbers(self, result: Any) -> list[float]:
        if type(result) is int and self._width == 1:
            return [_as_float(result)]
        try:
            numbers = [_as_float(one) for one in (result if np.iterable(result) else [result])]
        except TypeError, ValueError:
            raise InputError(f"{self._name} returned {result!r}; return numbers") from None
        if len(numbers) != self._width:
            raise InputError(
                f"{self._name} returned {len(numbers)} numbers, not {self._width}; give maximise a "
                f"flag for each objective, or set cases={len(numbers)} for an error on each case"
            )
        return numbers

    @property
    def _name(self) -> str:
        return f'the fitness function "{name_of(self.function)}"'

    def _check(self) -> None:
        if not (self.maximise and all(isinstance(flag, bool) for flag in self.maximise)):
            raise InputError(f"maximise is {self.maximise}; give True or False for each objective")
        if not (isinstance(self.cases, Integral) and self.cases >= 0):
            raise InputError(f"cases is {self.cases!r}; give the number of errors, or 0")
        if not (self.target is None or isinstance(self.target, Real)):
            raise InputError(f"target is {self.target!r}; give a fitness that is good enough")
        if self.cases and self.maximise != (False,):
            raise InputError("errors on cases are summed and minimised; leave maximise out")
        if self.pure and "rng" in self._extras:
            raise InputError(f"{self._name} takes rng, so it is not pure; leave pure out")
        if not all(isinstance(e, type) and issubclass(e, Exception) for e in self._caught):
            raise InputError("catch takes classes of errors, such as ZeroDivisionError")


def _one_or_all(parts: Sequence[Any]) -> Any:
    return parts[0] if len(parts) == 1 else tuple(parts)


def _as_float(number: Any) -> float:
    if isinstance(number, str):
        raise TypeError
    try:
        return float(number)
    except OverflowError:  # Python's whole numbers have no bound.
        return math.inf if number > 0 else -math.inf
