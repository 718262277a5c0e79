"""Checking the type of a value from a study file."""

from typing import Any, NamedTuple

from graftwood.errors import InputError


class Shape(NamedTuple):
    """One of ``kinds``, inside ``nesting`` levels of lists. ``wanted`` words it for an error."""

    wanted: str
    kinds: tuple[type, ...]
    nesting: int = 0

    def check(self, key: str, value: Any) -> None:
        """Refuse a value of another type. True and false are not numbers.

        >>> NUMBERS.check("literals", 1)
        Traceback (most recent call last):
        graftwood.errors.InputError: literals is 1; give a list of numbers
        """
        if not self._fits(value, self.nesting):
            raise InputError(f"{key} is {value!r}; give {self.wanted}")

    def _fits(self, value: Any, nesting: int) -> bool:
        if not nesting:
            return type(value) in self.kinds
        return isinstance(value, list) and all(self._fits(one, nesting - 1) for one in value)


FLAG = Shape("true or false", (bool,))
WHOLE = Shape("a whole number", (int,))
NUMBER = Shape("a number", (int, float))
NUMBERS = Shape("a list of numbers", (int, float), 1)
TEXT = Shape("text in quotation marks", (str,))
TEXTS = Shape('a list of names, such as ["a", "b"]', (str,), 1)
LABELS = Shape("a list of the classes", (str, int, float), 1)
BITS = Shape("a list of 0s and 1s", (int, bool), 1)
BIT_ROWS = Shape("a list of rows, each a list of 0s and 1s", (int, bool), 2)
TABLE = Shape("a table, with its name in square brackets and its keys below", (dict,))
