"""Writing CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from graftwood.tables.numerals import is_number

_FORMULA_STARTS = ("=", "+", "-", "@")


def inert(text: str) -> str:
    """The text as a cell that a spreadsheet shows, and does not run as a formula.

    >>> inert("-x + 1"), inert("x - 1")
    ("'-x + 1", 'x - 1')
    """
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def csv_bytes(rows: Sequence[Mapping[str, Any]]) -> bytes:
    r"""A column for every key in any row, in UTF-8. A row that lacks one has a blank there.

    >>> csv_bytes([{"a": -1}, {"a": "-2", "b": "=c"}])
    b"a,b\r\n-1,\r\n-2,'=c\r\n"
    """
    names = list(dict.fromkeys(name for row in rows for name in row))
    text = io.StringIO()
    cells = ([_cell(row.get(name)) for name in names] for row in rows)
    csv.writer(text).writerows([names, *cells])
    return text.getvalue().encode()


def _cell(value: Any) -> Any:
    return inert(value) if isinstance(value, str) and not is_number(value) else value
