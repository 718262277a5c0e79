"""Which symbols trees may hold, and how they fit together. Variation knows nothing else of them."""

import math
from collections.abc import Callable, Mapping, Sequence
from types import UnionType
from typing import Any, NamedTuple, get_args, get_origin

import numpy as np

from graftwood.errors import InputError
from graftwood.runtime.arrays import Flags, Floats, Integers
from graftwood.runtime.compiling import inlined

TERMINAL, FUNCTION = range(2)
# The columns of ``Grammar.signatures``. The types of the arguments follow the first.
ARITY, LEAST_SIZE, LEAST_LEVELS, RESULT_TYPE, FIRST_ARGUMENT_TYPE = range(5)
# The entries of ``Grammar.constants``. A constant is a whole number of steps, from LOW to HIGH.
LOW, HIGH, STEPS_IN_ONE = range(3)
ROOT_TYPE = 0

_IMPOSSIBLE = 1 << 30


class Signature(NamedTuple):
    """A symbol's types, and its chance of being drawn against others of its role."""

    name: str
    arguments: tuple[Any, ...]
    result: Any
    chance: float = 1.0
    number: float = math.nan  # if given, the symbol is written as a fixed constant


class Grammar(NamedTuple):
    signatures: Integers  # a row for each symbol
    accepts: Flags  # whether a place of the first type may hold a result of the second
    least_sizes: Integers  # the smallest tree for each type
    smallest: Integers  # the symbol at the root of that tree
    chances: Floats  # running totals over the symbols, for each role and type
    numbers: Floats  # for each symbol, as in its ``Signature``
    constants: Floats  # left empty, random constants scatter around 1


def make_grammar(
    symbols: Mapping[int, Signature], root: Any, constants: Sequence[float] = ()
) -> Grammar:
    """Tables for these symbols. A type that some function needs and nothing makes is refused."""
    used = (kind for s in symbols.values() for kind in (s.result, *s.arguments))
    types = {kind: at for at, kind in enumerate(dict.fromkeys([root, *used]))}
    accepts = np.array([[fits(given, place) for given in types] for place in types])
    widest = max(len(signature.arguments) for signature in symbols.values())
    signatures = np.zeros((max(symbols) + 1, FIRST_ARGUMENT_TYPE + widest), np.int64)
    chances, numbers = np.zeros((2, len(types), len(signatures))), np.full(len(signatures), np.nan)
    for symbol, (_, arguments, result, chance, number) in symbols.items():
        row = [len(arguments), 0, 0, *(types[kind] for kind in (result, *arguments))]
        signatures[symbol, : len(row)], numbers[symbol] = row, number
        chances[FUNCTION if arguments else TERMINAL, :, symbol] = chance * accepts[:, types[result]]
    allowed = chances.sum(axis=0) > 0
    sizes = _least(signatures, allowed, LEAST_SIZE, np.add.reduce)
    _least(signatures, allowed, LEAST_LEVELS, np.maximum.reduce)
    _refuse_dead_ends(symbols, root, dict(zip(types, sizes.min(1) < _IMPOSSIBLE, strict=True)))
    drawn = chances.cumsum(axis=2), numbers, np.array(constants, np.float64)
    return Grammar(signatures, accepts, sizes.min(1), sizes.argmin(1), *drawn)


def stack_grammars(grammars: Sequence[Grammar]) -> Grammar:
    """One grammar for each tree of an individual, along a new first axis of every table."""
    tables = []
    for layers in zip(*grammars, strict=True):
        shape = map(max, zip(*(layer.shape for layer in layers), strict=True))
        table = np.zeros((len(layers), *shape), layers[0].dtype)
        for at, layer in enumerate(layers):
            table[at][tuple(slice(length) for length in layer.shape)] = layer
        tables.append(table)
    stacked = Grammar(*tables)
    # Running totals stay level over the symbols that a tree lacks.
    return stacked._replace(chances=np.maximum.accumulate(stacked.chances, axis=-1))


@inlined
def grammar_at(stacked: Grammar, tree: int) -> Grammar:
    return Grammar(
        stacked.signatures[tree],
        stacked.accepts[tree],
        stacked.least_sizes[tree],
        stacked.smallest[tree],
        stacked.chances[tree],
        stacked.numbers[tree],
        stacked.constants[tree],
    )


def fits(given: Any, place: Any) -> bool:
    """Whether a result of one type may stand where another is asked for, as annotations mean it.

    >>> fits(int, float), fits(float, int), fits(list[int], list | None), fits(Any, str)
    (True, False, True, True)
    """
    if given == place or Any in (given, place):
        return True
    if get_origin(given) is UnionType:
        return all(fits(member, place) for member in get_args(given))
    if get_origin(place) is UnionType:
        return any(fits(given, member) for member in get_args(place))
    if get_args(given) and get_args(place) and get_args(given) != get_args(place):
        return False
    given, place = get_origin(given) or given, get_origin(place) or place
    if not (isinstance(given, type) and isinstance(place, type)):
        return False
    return issubclass(given, (float, int) if place is float else place)


def type_name(kind: Any) -> str:
    return kind.__name__ if isinstance(kind, type) else str(kind)


def _refuse_dead_ends(symbols: Mapping[int, Signature], root: Any, made: Mapping[Any, Any]) -> None:
    for name, arguments, *_ in symbols.values():
        for kind in arguments:
            if not made[kind]:
                raise InputError(
                    f'"{name}" needs a {type_name(kind)}, which no function or terminal here can '
                    f'make; add one that does, or leave "{name}" out'
                )
    if not made[root]:
        raise InputError(
            f"a tree must give a {type_name(root)}, which no function or terminal here can make; "
            "add one that does"
        )


def _least(
    signatures: Integers, allowed: Flags, column: int, combine: Callable[..., Integers]
) -> Integers:
    """The least size or levels for each type and root symbol. Also fills in that column."""
    arguments = signatures[:, FIRST_ARGUMENT_TYPE:]
    present = np.arange(arguments.shape[1]) < signatures[:, [ARITY]]
    least = np.full(allowed.shape, _IMPOSSIBLE)
    # Each round settles at least one more type.
    for _ in range(len(allowed) + 1):
        below = least.min(axis=1)[arguments] * present
        signatures[:, column] = 1 + combine(below, axis=1, initial=0)
        least = np.where(allowed, np.minimum(signatures[:, column], _IMPOSSIBLE), _IMPOSSIBLE)
    return least
