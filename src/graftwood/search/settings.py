"""The settings of a generational run: names and numbers, so that a TOML file can hold them."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, Self

from graftwood.errors import InputError, unknown_name
from graftwood.runtime.threads import thread_count
from graftwood.variation.operators import Operator
from graftwood.variation.shapes import METHODS

# One operator, several that are equally likely, or a weight for each.
OwnOperator = Callable[..., Any]
Mixture = str | OwnOperator | Sequence[str | OwnOperator] | Mapping[Any, float]

DEFAULT_GENERATIONS = 50
SELECTIONS = (
    "tournament",
    "plain_tournament",
    "double_tournament",
    "roulette",
    "lexicase",
    "epsilon_lexicase",
    "nsga2",
)
OVER_LIMIT = ("keep_parent", "reject")

_INF = math.inf
# Kernels hold counts in 64 bits, and multiply them by the bytes in a node.
_LARGEST_COUNT = 10**15
_WHOLE = {
    "population_size": 1,
    "tournament_size": 1,
    "hall_of_fame": 1,
}
_WHOLE_OR_NONE = {
    "generations": 0,
    "max_evaluations": 1,
    "stagnation": 1,
    "max_size": 1,
    "max_depth": 0,
    "seed": 0,
}
_NUMBERS = {
    "crossover_rate": (0, 1),
    "mutation_rate": (0, 1),
    "champions": (0, 1),
    "size_pressure": (0.5, 1),
    "parsimony": (0, _INF),
    "cache_megabytes": (0, _INF),
}
_NUMBERS_OR_NONE = {
    "max_time": (0, _INF),
    "target": (-_INF, _INF),
    "terminal_probability": (0, 1),
    "node_rate": (0, 1),
}
_RANGES = {"init_depth": 0, "init_size": 1, "mutation_depth": 0, "mutation_size": 1}


@dataclass(frozen=True)
class Settings:
    """Everything about a run but its problem. A lone terminal has depth 0 and size 1.

    >>> Settings.of({"populaton_size": 50})
    Traceback (most recent call last):
    graftwood.errors.InputError: unknown setting "populaton_size"; did you mean "population_size"?
    """

    population_size: int = 500

    # The first of these to be met ends the run. Without the first three, it has 50 generations.
    generations: int | None = None  # after the first population
    max_evaluations: int | None = None
    max_time: float | None = None  # in seconds, checked as individuals are scored
    target: float | None = None  # a fitness that is good enough; by default the problem's own
    stagnation: int | None = None  # generations in a row with no better fitness

    # A method is full, grow, half_and_half, ramped, ramped_full, ramped_grow or ptc2. The first
    # three reach for the greater depth, the ramped ones for any in the range, and ptc2 for a size.
    init: str = "ramped"
    init_depth: int | Sequence[int] = (2, 6)
    init_size: int | Sequence[int] = (3, 31)
    terminal_probability: float | None = None  # by default, the terminals' share of the symbols

    # One of SELECTIONS; by default nsga2 for several objectives, and otherwise tournament, in which
    # the smaller tree wins a tie. For a single objective, nsga2 takes size as its second.
    selection: str | None = None
    tournament_size: int = 3
    size_pressure: float = 0.7  # the chance that the smaller tree wins a double tournament
    parsimony: float = 0.0  # the fitness that each node costs, in selection only
    champions: float = 0.01  # the share of the population that survives as it is, rounded up
    mutate_champions: bool = False

    crossover: Mixture = "subtree"  # subtree, subtree_90, size_fair, one_point
    crossover_rate: float = 0.9
    mutation: Mixture = "subtree"  # subtree, size_fair, shrink, hoist, jitter, point, permutation
    mutation_rate: float = 0.1
    mutation_init: str = "ramped_grow"  # how subtree mutation makes its trees
    mutation_depth: int | Sequence[int] = (0, 2)
    mutation_size: int | Sequence[int] = (1, 7)
    node_rate: float | None = None  # each node's chance in point and permutation; by default, one

    max_size: int | None = None  # of all an individual's trees together
    max_depth: int | None = 17
    over_limit: str = "keep_parent"  # or reject, which tries the operator again

    hall_of_fame: int = 1  # how many of the best individuals ever seen are kept
    cache_megabytes: float = 64  # 0 turns the cache off
    seed: int | None = None
    n_jobs: int | None = 1

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Settings from a mapping, whose names are checked too."""
        known = [field.name for field in fields(cls)]
        for name in given:
            _check_name("setting", name, known)
        return cls(**given)

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None or not (name in _WHOLE_OR_NONE or name in _NUMBERS_OR_NONE):
                _check_value(name, value)
        for method in (self.init, self.mutation_init):
            _check_name("way to make trees", method, METHODS)
        _check_name("selection", self.selection or SELECTIONS[0], SELECTIONS)
        _check_name("over_limit rule", self.over_limit, OVER_LIMIT)
        self.weights("crossover"), self.weights("mutation"), thread_count(self.n_jobs)
        if not isinstance(self.mutate_champions, bool):
            raise InputError(f"mutate_champions is {self.mutate_champions!r}; give true or false")
        if self.parsimony and self.needs_errors:
            raise InputError(
                f"{self.selection} takes no account of parsimony; set max_size instead"
            )

    @property
    def needs_errors(self) -> bool:
        return self.selection in ("lexicase", "epsilon_lexicase")

    @property
    def last_generation(self) -> float:
        if self.generations is not None:
            return self.generations
        return DEFAULT_GENERATIONS if self.max_evaluations is None is self.max_time else math.inf

    def weights(self, role: str) -> dict[Operator | OwnOperator, float]:
        """The mixture of operators for ``"crossover"`` or ``"mutation"``, a user's own included."""
        given, ending = getattr(self, role), f"_{role}"
        every = {operator.name.lower(): operator for operator in Operator}
        known = {name.removesuffix(ending): every[name] for name in every if name.endswith(ending)}
        if not isinstance(given, Mapping):
            names = list(given) if isinstance(given, list | tuple) else [given]
            given = {name if callable(name) else str(name): names.count(name) for name in names}
        for name, weight in given.items():
            if not callable(name):
                _check_name(role, name, known)
            _check_number(f"the weight of {name}", weight, 0, _INF)
        if not any(given.values()):
            raise InputError(
                f"{role} has no operator with a weight; for none, set {role}_rate to 0"
            )
        return {known.get(name, name): weight for name, weight in given.items()}


def ends_of(given: int | Sequence[int]) -> tuple[int, int]:
    """A range as its two ends. One number stands for the range from 0 up to it."""
    return (int(given[0]), int(given[1])) if isinstance(given, Sequence) else (0, int(given))


def _check_value(name: str, value: Any) -> None:
    if (least := _WHOLE.get(name, _WHOLE_OR_NONE.get(name))) is not None:
        if not _is_whole(value, least):
            raise InputError(f"{name} is {value!r}; give a whole number of {least} or more")
        if value > _LARGEST_COUNT and name != "seed":
            raise InputError(f"{name} is {value}; give at most {_LARGEST_COUNT:,}")
    elif bounds := _NUMBERS.get(name) or _NUMBERS_OR_NONE.get(name):
        _check_number(name, value, *bounds)
    elif (least := _RANGES.get(name)) is not None:
        ends = value if isinstance(value, list | tuple) else (least, value)
        if not (len(ends) == 2 and _is_whole(ends[0], least) and _is_whole(ends[1], ends[0])):
            raise InputError(
                f"{name} is {value!r}; give a whole number of {least} or more, or the least and "
                "the most, such as [2, 6]"
            )


def _is_whole(value: Any, least: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least


def _check_number(name: str, value: Any, least: float, most: float) -> None:
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not (is_number and least <= value <= most):
        start = f" of {least} or more" if least > -_INF else ""
        bounds = f" from {least} to {most}" if most < _INF else start
        raise InputError(f"{name} is {value!r}; give a number{bounds}")


def _check_name(kind: str, name: Any, known: Collection[str]) -> None:
    if not (isinstance(name, str) and name in known):
        raise unknown_name(kind, str(name), known)
