"""Which symbols trees may hold, and how they fit together. Variation knows nothing else of them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from graftwood.errors import InputError
from graftwood.runtime.arrays import Flags, Floats, Integers

TERMINAL, FUNCTION = range(2)
# The columns of ``Grammar.signatures``. The types of the arguments follow the first.
ARITY, LEAST_SIZE, RESULT_TYPE, FIRST_ARGUMENT_TYPE = range(4)
ROOT_TYPE = 0

_IMPOSSIBLE = 1 << 30


class Signature(NamedTuple):
    """A symbol's types, and its chance of being drawn against others of its role."""

    name: str
    arguments: tuple[type, ...]
    result: type
    chance: float = 1.0


class Grammar(NamedTuple):
    signatures: Integers  # a row for each symbol
    accepts: Flags  # whether a place of the first type may hold a result of the second
    least_sizes: Integers  # the smallest tree for each type
    smallest: Integers  # the symbol at the root of that tree
    chances: Floats  # running totals over the symbols, for each role and type


def make_grammar(symbols: Mapping[int, Signature], root: type) -> Grammar:
    """Tables for these symbols. A type that some function needs and nothing makes is refused."""
    used = (kind for s in symbols.values() for kind in (s.result, *s.arguments))
    types = {kind: at for at, kind in enumerate(dict.fromkeys([root, *used]))}
    accepts = np.array([[_accepts(place, given) for given in types] for place in types])
    widest = max(len(signature.arguments) for signature in symbols.values())
    signatures = np.zeros((max(symbols) + 1, FIRST_ARGUMENT_TYPE + widest), np.int64)
    chances = np.zeros((2, len(types), len(signatures)))
    for symbol, (_, arguments, result, chance) in symbols.items():
        row = [len(arguments), 0, *(types[kind] for kind in (result, *arguments))]
        signatures[symbol, : len(row)] = row
        chances[FUNCTION if arguments else TERMINAL, :, symbol] = chance * accepts[:, types[result]]
    sizes = _least_sizes(signatures, chances.sum(axis=0) > 0)
    for name, arguments, *_ in (Signature("the root", (root,), root), *symbols.values()):
        for kind in arguments:
            if sizes[types[kind]].min() >= _IMPOSSIBLE:
                raise InputError(
                    f'"{name}" needs a {kind.__name__}, which no function or terminal here can '
                    f'make; add one that does, or leave "{name}" out'
                )
    return Grammar(signatures, accepts, sizes.min(1), sizes.argmin(1), chances.cumsum(axis=2))


def _accepts(place: type, given: type) -> bool:
    return issubclass(given, place) or (place is float and issubclass(given, int))


def _least_sizes(signatures: Integers, allowed: Flags) -> Integers:
    """The smallest tree for each type and root symbol. Also fills in the ``LEAST_SIZE`` column."""
    arguments = signatures[:, FIRST_ARGUMENT_TYPE:]
    present = np.arange(arguments.shape[1]) < signatures[:, [ARITY]]
    sizes = np.full(allowed.shape, _IMPOSSIBLE)
    # Each round settles at least one more type.
    for _ in range(len(allowed) + 1):
        signatures[:, LEAST_SIZE] = 1 + (sizes.min(axis=1)[arguments] * present).sum(axis=1)
        sizes = np.where(allowed, signatures[:, LEAST_SIZE].clip(max=_IMPOSSIBLE), _IMPOSSIBLE)
    return sizes
