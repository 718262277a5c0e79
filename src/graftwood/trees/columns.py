"""Reusing subtrees' values, where a program of pure functions always gets the same inputs.

A subtree's column is its value on each row of inputs. A child needs new columns only above the
place where it changed, and calling its program is then a look-up.
"""

import marshal
from collections import OrderedDict
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from graftwood.primitives.record import Primitive
from graftwood.trees.language import Language
from graftwood.trees.programs import Nodes
from graftwood.trees.purity import PLAIN_NUMBERS, is_pure
from graftwood.trees.scalars import as_function
from graftwood.trees.steps import Program
from graftwood.trees.symbols import CONSTANT
from graftwood.trees.words import Function, Input, Literal

Row = tuple[Any, ...]

_MOST_COLUMNS, _MOST_VALUES = 1 << 13, 1 << 20
# As a key, a row itself would confuse 1 with 1.0 and 0.0 with -0.0. This version of marshal's
# format is the last in which equal rows always give equal bytes.
_KEY_FORMAT = 2


def has_columns(language: Language) -> bool:
    """Whether nobody could tell when, or how often, one of its subtrees is computed."""

    def is_plain(word: Any) -> bool:
        if isinstance(word, Function):
            return word.arity > 0 and not word.lazy and is_pure(word.call)
        return not isinstance(word, Literal) or type(word.value) in PLAIN_NUMBERS

    is_one_formula = len(language.branches) == 1 and bool(language.names)
    return is_one_formula and all(map(is_plain, language.words.values()))


def keyed(rows: Sequence[Row], language: Language) -> dict[bytes, Row]:
    """The distinct rows, or none unless each has a plain number for each variable."""
    if {len(language.names)} != set(map(len, rows)):
        return {}
    if not PLAIN_NUMBERS.issuperset(map(type, chain.from_iterable(rows))):
        return {}
    return {marshal.dumps(row, _KEY_FORMAT): row for row in rows}


class Columns:
    """Those of recent subtrees, by hash, on rows from ``keyed``."""

    def __init__(self, language: Language, rows: dict[bytes, Row]) -> None:
        self._places = {key: at for at, key in enumerate(rows)}
        self._constant_type = language.constant_type
        self._known: OrderedDict[int, list[Any]] = OrderedDict()
        self._most = min(_MOST_COLUMNS, _MOST_VALUES // len(rows))
        self._leaves: dict[int, list[Any]] = {}
        self._calls: dict[int, Any] = {}
        for symbol, word in language.words.items():
            if isinstance(word, Input):
                self._leaves[symbol] = [row[word.column] for row in rows.values()]
            elif isinstance(word, Literal):
                self._leaves[symbol] = [word.value] * len(rows)
            else:
                function = as_function(word) if isinstance(word, Primitive) else word
                self._calls[symbol] = function.call

    def program(self, nodes: Nodes, root: int, plain: Callable[[int], Program]) -> Program:
        """``plain(root)`` makes the program that computes what cannot be looked up."""
        try:
            column, places = self._column(nodes, root), self._places
        except Exception:
            # Only the plain program knows if the error is ever reached, and can name its cause.
            return plain(root)

        def looked_up(*inputs: Any) -> Any:
            try:
                return column[places[marshal.dumps(inputs, _KEY_FORMAT)]]
            except KeyError, ValueError:
                pass
            return plain(root)(*inputs)

        return looked_up

    def _column(self, nodes: Nodes, node: int) -> list[Any]:
        symbols, values, sizes, hashes, _ = nodes
        if (size := sizes[node]) == 1:
            if symbols[node] == CONSTANT:
                return [self._constant_type(values[node])] * len(self._places)
            return self._leaves[symbols[node]]
        known = self._known
        if column := known.get(hashes[node]):
            known.move_to_end(hashes[node])
            return column
        arguments, child = [], node + 1
        while child < node + size:
            arguments.append(self._column(nodes, child))
            child += sizes[child]
        column = list(map(self._calls[symbols[node]], *arguments, strict=True))
        if len(known) == self._most:
            known.popitem(last=False)
        known[hashes[node]] = column
        return column
