"""The error that bad input raises, and the hint that goes with an unknown name."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

_MOST_LISTED = 40


class InputError(ValueError):
    """Bad input from the user. The message names the thing, the cause and the way out."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """An error that offers the nearest known name or, if none is close, lists them."""
    names = list(known)
    by_folded = {candidate.casefold(): candidate for candidate in names}
    if close := get_close_matches(name.casefold(), by_folded, n=1):
        return InputError(f'unknown {kind} "{name}"; did you mean "{by_folded[close[0]]}"?')
    listed = ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")
    return InputError(f'unknown {kind} "{name}"; choose from: {listed}')


def one_of(kind: str, value: object, choices: Collection[str]) -> str:
    """The value, if it is one of the choices."""
    if not (isinstance(value, str) and value in choices):
        raise unknown_name(kind, str(value), choices)
    return value
