"""Reading a tree that is written as nested calls."""

import re
from collections.abc import Iterator

from graftwood.errors import unknown_name
from graftwood.formulas.tokens import located
from graftwood.primitives.record import Primitive
from graftwood.trees.language import Language
from graftwood.trees.symbols import CONSTANT
from graftwood.trees.words import Function

_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


def brackets(arity: int) -> list[str | None]:
    """What follows a function's name, with ``None`` for each argument."""
    return ["(", *([None, ","] * arity)[:-1], ")"]


def read_calls(text: str, language: Language) -> Iterator[tuple[int, float]]:
    callers = {w.name: s for s, w in language.words.items() if isinstance(w, Primitive | Function)}
    leaves = {w.name: s for s, w in language.words.items() if callers.get(w.name) != s}
    # The longest first, since a literal such as (0, 1) may hold any mark.
    spelled = [rf"{re.escape(name)}(?![\w.])" for name in sorted(leaves, key=len, reverse=True)]
    tokens = re.finditer(
        "|".join([r"(?P<call>\w+)(?=\s*\()", *spelled, _NUMBER, r"\w+|\S|$"]), text
    )
    due: list[tuple[str | None, str]] = [("", "the tree"), (None, "the tree")]
    while due:
        (mark, owner), token = due.pop(), next(tokens)
        name = token[0]
        if mark is not None:
            if name != mark:
                raise located(_unexpected(name, owner), text, token.start())
        elif token["call"] and name in callers:
            arity = getattr(language.words[callers[name]], "arity", 0)
            due += [(mark, name) for mark in reversed(brackets(arity))]
            yield callers[name], 1.0
        elif name in leaves:
            yield leaves[name], 1.0
        elif re.fullmatch(_NUMBER, name):
            yield CONSTANT, float(name)
        elif name in callers:
            raise located(f"{name} is a function; write {name}(...)", text, token.start())
        elif name.isidentifier():
            raise unknown_name("symbol", name, [*callers, *leaves])
        else:
            raise located(_unexpected(name, owner), text, token.start())


def _unexpected(found: str, owner: str) -> str:
    if found == ")" and owner != "the tree":
        return f"an argument of {owner} is missing"
    if found == ",":
        return f"{owner} has too many arguments"
    return f'unexpected "{found}"' if found else f"{owner} is not finished"
