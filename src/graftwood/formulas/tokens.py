"""Cutting a formula's text into numbers, names and signs."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from graftwood.errors import InputError
from graftwood.primitives.catalogue import OPERATORS

_QUOTED_AROUND = 30


class Kind(StrEnum):
    NUMBER = "number"
    CALL = "call"
    NAME = "name"
    QUOTED = "quoted"
    SIGN = "sign"
    STRAY = "stray"
    END = "end"


class Token(NamedTuple):
    kind: Kind
    text: str
    start: int


# Wider than \w, which leaves out the combining marks of scripts such as Devanagari.
_LETTER = r"[A-Za-z_]|[^\x00-\x7f\s]"
_NAME = rf"(?:{_LETTER})(?:{_LETTER}|[0-9])*"
_SIGNS = "|".join(map(re.escape, sorted([*OPERATORS, "(", ")", ","], key=len, reverse=True)))
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"|(?P<name>{_NAME})(?P<call>\s*\()?"
    r"|`(?P<quoted>(?:[^`]|``)*)`(?!`)"
    rf"|(?P<sign>{_SIGNS})"
    r"|(?P<stray>\S)"
)
_KINDS: dict[str | None, Kind] = {kind.value: kind for kind in Kind}
_HINTS = {"`": "this backtick is never closed", "=": 'unexpected "="; to compare, write =='}


def tokens(text: str) -> Iterator[Token]:
    """The tokens of the text, then one of kind ``END``. A call includes its opening bracket."""
    for match in _TOKEN.finditer(text):
        kind, word = _KINDS[match.lastgroup], match["name"] or match[0]
        if kind is Kind.STRAY:
            fallback = f'unexpected "{word}"; a column name that holds it goes in backticks'
            raise located(_HINTS.get(word, fallback), text, match.start())
        if kind is Kind.QUOTED:
            word = match["quoted"].replace("``", "`")
        yield Token(kind, word, match.start())
    yield Token(Kind.END, "", len(text))


def spelled(name: str) -> str:
    """A column's name as a formula's text has it."""
    return name if name.isidentifier() else "`" + name.replace("`", "``") + "`"


def located(problem: str, text: str, start: int) -> InputError:
    """An error that says where in the text the problem is."""
    first, last = max(start - _QUOTED_AROUND, 0), start + _QUOTED_AROUND
    excerpt = ("..." if first else "") + text[first:last] + ("..." if last < len(text) else "")
    return InputError(f'{problem} (at character {start + 1} of "{excerpt}")')
