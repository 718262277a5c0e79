"""Numbers as they are written in cells, with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

POINT, COMMA = ".", ","
# Where nothing says which is the decimal mark, only numbers without one are read.
NO_MARK = "\0"
_MINUS = "\N{MINUS SIGN}"

# Stricter than float(), which reads the label "1_2" as twelve.
_NUMBER = {
    mark: re.compile(
        rf"[-+{_MINUS}]?(\d+([{mark}]\d*)?|[{mark}]\d+)([eE][-+{_MINUS}]?\d+)?", re.ASCII
    )
    for mark in (POINT, COMMA, NO_MARK)
}
_THOUSANDS = re.compile(r"[-+\N{MINUS SIGN}]?[1-9]\d{0,2}([.,' \u00a0\u202f]\d{3})+([.,]\d+)?")
_ONE_GROUP = re.compile(r"[-+\N{MINUS SIGN}]?[1-9]\d{0,2}[.,]\d{3}")
_MISSING = {"nan", "na", "n/a", "#n/a", "<na>", "null", "none", "?"}
_INFINITE = {"inf", "infinity", "∞"}
_LONGEST_QUOTE = 40


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def is_blank(cell: str) -> bool:
    """Whether the cell is empty, or holds one of the usual marks for no value."""
    return not cell or cell.casefold() in _MISSING


def proves_mark(cells: Iterable[str], mark: str) -> bool:
    """Whether a cell has ``mark`` as its decimal mark, as 1,25 has and 1,250 may not."""
    return any(
        mark in cell and _NUMBER[mark].fullmatch(cell) and not _ONE_GROUP.fullmatch(cell)
        for cell in cells
    )


def to_floats(cells: Iterable[str], mark: str) -> NDArray[np.float64]:
    """The float nearest to each cell's number, or NaN where it holds none."""
    matches = _NUMBER[mark].fullmatch
    return np.array(
        [
            float(cell.replace(mark, POINT).replace(_MINUS, "-")) if matches(cell) else math.nan
            for cell in cells
        ]
    )


def complaint(cell: str, row: int, mark: str) -> str:
    """Why a cell is not a finite number and what to do, to follow the column's name."""
    quoted = cell if len(cell) <= _LONGEST_QUOTE else cell[:_LONGEST_QUOTE] + "..."
    place = f'in row {row} ("{quoted}")'
    if not cell:
        return f"is blank in row {row}; fill the cell"
    if cell.casefold() in _MISSING:
        return f"has no value {place}; fill the cell"
    if cell.casefold().lstrip("+-") in _INFINITE or _NUMBER[mark].fullmatch(cell):
        return f"is infinite {place}; fix the cell"
    if mark == COMMA and _NUMBER[POINT].fullmatch(cell):
        return f"has a point {place} while other cells have decimal commas; use one decimal mark"
    if _ONE_GROUP.fullmatch(cell):
        return (
            f"has a {'point' if POINT in cell else 'comma'} {place} that may mark decimals or "
            "thousands; write a fourth decimal, or no thousands separators"
        )
    if _THOUSANDS.fullmatch(cell):
        return f"has a thousands separator {place}; write the numbers without it"
    return f"has text {place}; fix the cell"
