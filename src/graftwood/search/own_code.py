"""Calling a user's function: what it asks for, and what is said when it fails."""

import inspect
from collections.abc import Callable
from typing import Any


class ProgramError(RuntimeError):
    """A user's primitive, fitness function or operator raised. Its error is the ``__cause__``.

    >>> from graftwood.gp import Fitness, Language, evolve
    >>> language = Language({"invert": lambda a: 1 / a}, ["x"])
    >>> evolve(Fitness(language, lambda program: program(0)), start=["invert(x)"])
    Traceback (most recent call last):
    graftwood.search.own_code.ProgramError: the primitive "invert" raised ZeroDivisionError...
    """


def failure(culprit: str, error: Exception, tree: object) -> ProgramError:
    return ProgramError(f"{culprit} raised {type(error).__name__}: {error}\non the tree {tree}")


def parameters_of(call: Callable[..., Any]) -> list[str]:
    try:
        return list(inspect.signature(call).parameters)
    except ValueError:  # Some built-in functions have no signature.
        return []


def name_of(call: Callable[..., Any]) -> str:
    return getattr(call, "__name__", None) or repr(call)
