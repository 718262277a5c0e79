"""What the symbols of a language stand for: functions, variables, literals and constants."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple, Self, TypeAliasType, TypeVar, get_args, get_origin

from graftwood.errors import InputError

T = TypeVar("T")
# An argument annotated ``Lazy[float]`` is passed as a function that computes it when called.
Lazy = Callable[[], T]

# Beyond this many steps from zero, a float cannot hold every one.
_MOST_STEPS = 2**53
_MOST_DECIMALS = 15


@dataclass(frozen=True)
class Function:
    """A function that a tree can hold. One with no arguments is a terminal, such as an action.

    ``call`` is ``None`` where the problem itself knows what the name means.

    >>> def repeat(times: int, body: Lazy[None]) -> None: ...
    >>> function = Function.of(repeat)
    >>> function.name, function.arity, function.lazy
    ('repeat', 2, (1,))
    """

    name: str
    arguments: tuple[Any, ...] = ()
    result: Any = Any
    call: Callable[..., Any] | None = None
    lazy: tuple[int, ...] = ()  # the positions of the lazy arguments

    @property
    def arity(self) -> int:
        return len(self.arguments)

    @classmethod
    def of(cls, call: Callable[..., Any], name: str = "", arity: int | None = None) -> Self:
        """Read the types from the annotations. What has none fits anywhere.

        >>> Function.of(max, "larger", arity=2).arguments
        (typing.Any, typing.Any)
        """
        name = name or getattr(call, "__name__", "")
        if not name.isidentifier():
            raise InputError(f'{call!r} needs a name; give the functions as {{"name": function}}')
        hints, result = _annotations(call, name, arity)
        lazy = tuple(at for at, hint in enumerate(hints) if _is_lazy(hint))
        kinds = (get_args(hint)[1] if at in lazy else hint for at, hint in enumerate(hints))
        return cls(name, tuple(map(as_type, kinds)), as_type(result), call, lazy)


class Input(NamedTuple):
    """A variable, whose value comes with each call of a tree."""

    name: str
    result: Any
    column: int


class Literal(NamedTuple):
    """One fixed value of any kind."""

    name: str
    result: Any
    value: Any


@dataclass(frozen=True)
class Constants:
    """Random constants, drawn evenly from ``low`` to ``high``, both included.

    >>> Constants(-5, 5, integers=True).steps, Constants(0, 0.5, decimals=2).steps
    ((-5, 5, 1), (0, 50, 100))
    """

    low: float
    high: float
    integers: bool = False
    decimals: int = 4

    def __post_init__(self) -> None:
        if not all(isinstance(end, Real) and math.isfinite(end) for end in (self.low, self.high)):
            raise InputError(f"constants range from {self.low!r} to {self.high!r}; give numbers")
        if not (isinstance(self.decimals, Integral) and 0 <= self.decimals <= _MOST_DECIMALS):
            raise InputError(
                f"decimals is {self.decimals!r}; give a whole number from 0 to {_MOST_DECIMALS}"
            )
        low, high, _ = self.steps
        if low > high:
            raise InputError(f"{self} holds no number; widen the range, with the low end first")
        if max(-low, high) > _MOST_STEPS:
            raise InputError(f"{self} has more digits than a float; give fewer decimals")

    @property
    def steps(self) -> tuple[int, int, int]:
        """The least and greatest constant as whole numbers of steps, and the steps in 1."""
        scale = 1 if self.integers else 10**self.decimals
        # Rounding first keeps an end such as 0.07, which times 100 is just over 7.
        low, high = (round(end * scale, 6) for end in (self.low, self.high))
        return math.ceil(low), math.floor(high), scale


def _annotations(call: Callable[..., Any], name: str, arity: int | None) -> tuple[list[Any], Any]:
    """Those of the arguments that a tree passes, and of the result."""
    try:
        signature = inspect.signature(call, eval_str=True)
    except NameError as error:
        raise InputError(f'the annotations of "{name}" cannot be read: {error}') from None
    except ValueError:  # Some built-in functions have no signature.
        signature = inspect.signature(lambda *_: None)
    parameters = signature.parameters.values()
    placed = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    rest = [p for p in parameters if p.kind is p.VAR_POSITIONAL]
    needed = sum(p.default is p.empty for p in placed)
    if arity is None and rest and not needed:
        raise InputError(
            f'"{name}" takes any number of arguments; give it as Function.of({name}, arity=2)'
        )
    arity = needed if arity is None else arity
    if arity < needed or (arity > len(placed) and not rest):
        raise InputError(f'"{name}" cannot be called with {arity} arguments; it needs {needed}')
    return [
        _unaliased(p.annotation) for p in (placed + rest * arity)[:arity]
    ], signature.return_annotation


def _unaliased(hint: Any) -> Any:
    """What the name from a ``type`` statement stands for."""
    while isinstance(hint, TypeAliasType):
        hint = hint.__value__
    return hint


def _is_lazy(hint: Any) -> bool:
    return get_origin(hint) is Callable and get_args(hint)[:1] == ([],)


def as_type(hint: Any) -> Any:
    hint = _unaliased(hint)
    if hint is inspect.Signature.empty or isinstance(hint, TypeVar):
        return Any
    return type(None) if hint is None else hint
