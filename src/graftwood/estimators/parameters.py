"""Checking an estimator's parameters, with messages that suit the command line too."""

import math
import sys
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from graftwood.errors import InputError, one_of
from graftwood.models.model import Json
from graftwood.primitives.catalogue import primitive
from graftwood.problems.regression.criteria import LOSSES
from graftwood.problems.requests import Settings
from graftwood.runtime.threads import thread_count

DEFAULT_EVALUATIONS = 400_000


def settings_from(parameters: Mapping[str, Any], largest_size: int) -> Settings:
    seconds, evaluations = parameters["max_time"], parameters["max_evaluations"]
    if seconds is not None and not (isinstance(seconds, Real) and 0 < float(seconds) < math.inf):
        raise InputError(f"max_time is {seconds!r}; give a number of seconds above zero")
    if evaluations is None:
        evaluations = DEFAULT_EVALUATIONS if seconds is None else math.inf
    else:
        evaluations = whole("max_evaluations", evaluations, 1, math.inf)
    return Settings(
        loss=one_of("loss", parameters.get("loss", "auto"), LOSSES),
        functions=_functions(parameters["functions"]),
        max_size=whole("max_size", parameters["max_size"], 1, largest_size),
        evaluations=evaluations,
        seconds=math.inf if seconds is None else float(seconds),
        threads=thread_count(parameters["n_jobs"]),
        seed=_seed(parameters["random_state"]),
    )


def as_json(parameters: Mapping[str, Any], settings: Settings) -> dict[str, Json]:
    """The parameters as a model file keeps them. The seed that was drawn repeats the fit."""
    plain = {name: _plain(value) for name, value in parameters.items()}
    return plain | {"functions": list(settings.functions), "random_state": settings.seed}


def _plain(value: Any) -> Any:
    """JSON's keys are text, so a mapping becomes a list of pairs."""
    if isinstance(value, Mapping):
        return [[_plain(key), _plain(item)] for key, item in value.items()]
    return np.asarray(value).tolist()


def whole(name: str, value: Any, least: int, most: float) -> int:
    if isinstance(value, Real) and least <= value <= min(most, sys.maxsize) and value % 1 == 0:  # type: ignore[operator]
        return int(value)  # type: ignore[call-overload, no-any-return]
    allowed = f"from {least} to {most}" if most < math.inf else f"of {least} or more"
    raise InputError(f"{name} is {value!r}; give a whole number {allowed}")


def _functions(functions: Any) -> tuple[str, ...]:
    if isinstance(functions, str):
        functions = functions.replace(",", " ").split()
    if not isinstance(functions, Iterable):
        raise InputError(
            f'functions is {functions!r}; give a list of names, such as ["add", "mul"]'
        )
    # Sorted, so that a set of names gives the same search in every process.
    return tuple(sorted({primitive(str(name)).name for name in functions}))


def _seed(state: Any) -> int:
    if isinstance(state, Integral) and int(state) >= 0:
        return int(state)
    if isinstance(state, np.random.Generator):
        return int(state.integers(2**32))
    if state is None or isinstance(state, np.random.RandomState):
        return int(check_random_state(state).randint(2**32, dtype=np.int64))
    raise InputError(f"the seed (random_state) is {state!r}; give a whole number of 0 or more")
