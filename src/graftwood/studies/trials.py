"""One problem with one set of settings, run for one seed after another."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from graftwood.errors import InputError
from graftwood.gp.evolving import Callback, evolve
from graftwood.gp.results import Result
from graftwood.problems.tables import Classification
from graftwood.search.settings import Settings
from graftwood.search.toolbox import Toolbox
from graftwood.studies.recipes import PROBLEM_KEYS, Reader, Recipe, Setup

SETTING_KEYS = tuple(field.name for field in fields(Settings))
# The numbers in a record, which a sweep can plot. The first that its runs have is the default.
MEASURES = (
    "test_accuracy",
    "test_error",
    "fitness",
    "solved",
    "size",
    "mean_size",
    "generation",
    "evaluations",
    "cache_hits",
    "seconds",
)
# TOML has no null, so this word lifts a limit such as max_depth.
_NONE = "none"
# An exact formula's mean squared error is seldom 0 in floating point.
_ROUNDING_ERROR = 1e-24

Record = dict[str, Any]


class Run(NamedTuple):
    """A finished run. Its ``record`` is what a line of JSON or a row of a CSV file holds."""

    setup: Setup
    result: Result
    record: Record


class Trial:
    """The keys of ``[problem]`` and ``[settings]`` together, checked against each other.

    >>> from graftwood.studies.rows import read_rows
    >>> trial = Trial({"kind": "multiplexer", "address_bits": 1}, Path(), read_rows)
    >>> trial.run(seed=0).record["solved"]
    True
    """

    def __init__(self, keys: Mapping[str, Any], folder: Path, read: Reader) -> None:
        self._keys = keys
        self.recipe = Recipe({k: v for k, v in keys.items() if k in PROBLEM_KEYS}, folder, read)
        self.settings = {k: None if v == _NONE else v for k, v in keys.items() if k in SETTING_KEYS}
        problem = self.recipe.setup(seed=0).problem
        Toolbox(problem, **self.settings)  # It refuses settings that do not suit the problem.
        self._first_seed: int = self.settings.pop("seed", None) or 0
        self._test = "test_accuracy" if isinstance(problem, Classification) else "test_error"

    @property
    def measures(self) -> list[str]:
        """Those of ``MEASURES`` that its records have."""
        tests = [self._test] if self.recipe.test_share else []
        return [*tests, *(name for name in MEASURES if not name.startswith("test_"))]

    @cached_property
    def fingerprint(self) -> str:
        """The same for two trials only if their keys and the content of their files are."""
        files = {key: _digest(path.read_bytes()) for key, path in self.recipe.files.items()}
        return _digest(json.dumps(sorted({**self._keys, **files}.items())).encode())

    def seeds(self, runs: int) -> range:
        """Counted up from the ``seed`` setting, so that any one run can be repeated alone."""
        return range(self._first_seed, self._first_seed + runs)

    def run(self, seed: int, callback: Callback | Sequence[Callback] = ()) -> Run:
        setup = self.recipe.setup(seed)
        try:
            result = evolve(setup.problem, seed=seed, callback=callback, **self.settings)
        except MemoryError as error:
            raise InputError(
                "the run needs more memory than there is; lower population_size or max_size"
            ) from error
        best = result.hall_of_fame.population
        record = {
            "seed": seed,
            "fitness": result.fitness,
            **self._tested(setup, result),
            "solved": _is_solved(result),
            "size": int(best.sizes[0]),
            "mean_size": float(result.population.sizes.mean()),
            "generation": result.generation,
            "evaluations": int(result.evaluations),
            "cache_hits": int(result.cache_hits),
            "seconds": result.seconds,
            "stop_reason": result.stop_reason,
            "best": best.text(0),
        }
        return Run(setup, result, record)

    def _tested(self, setup: Setup, result: Result) -> dict[str, float]:
        if setup.test is None:
            return {}
        best = result.hall_of_fame.population.trees(0)
        if isinstance(setup.problem, Classification):
            return {self._test: setup.problem.accuracy(best, setup.test.X, setup.test.y)}
        return {self._test: self.recipe.on(setup.test).fitness(best)}


def _is_solved(result: Result) -> bool:
    """A study may put its target out of reach so as to run on, and still solve the problem."""
    target = result.problem.target
    is_exact = target is not None and abs(result.fitness - target) <= _ROUNDING_ERROR
    return is_exact or result.stop_reason == "solved"


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=8).hexdigest()
