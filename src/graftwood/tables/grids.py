"""From a trail or a maze, drawn with a character for each cell, to an array of characters."""

from collections import Counter
from collections.abc import Sequence
from os import PathLike
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graftwood.errors import InputError
from graftwood.tables.delimited import read_text

EMPTY, FILLED, START, GOAL = ".#SG"

# A file's path, or the rows themselves.
Drawing = str | PathLike[str] | Sequence[str]


class Grid(NamedTuple):
    label: str  # how messages name it
    cells: NDArray[np.str_]

    def only(self, mark: str, meaning: str) -> tuple[int, int]:
        """The row and column of the one cell with this mark."""
        if len(places := np.argwhere(self.cells == mark).tolist()) != 1:
            raise InputError(
                f'{self.label} has {len(places)} cells marked "{mark}"; mark one, as the {meaning}'
            )
        return places[0][0], places[0][1]


def read_grid(drawing: Drawing, meanings: dict[str, str]) -> Grid:
    """Rows of the characters in ``meanings``, in either case. Blank lines do not count.

    >>> read_grid(["s.#", "..#"], {"S": "the start", ".": "empty", "#": "food"}).cells.tolist()
    [['S', '.', '#'], ['.', '.', '#']]
    """
    if isinstance(drawing, str | PathLike):
        label, lines = f'"{drawing}"', read_text(drawing).split("\n")
    elif isinstance(drawing, Sequence) and all(isinstance(line, str) for line in drawing):
        label, lines = "the grid", list(drawing)
    else:
        raise InputError(f"the grid is {drawing!r}; give a file's path, or a list of rows of text")
    rows = {number: line.strip() for number, line in enumerate(lines, 1) if line.strip()}
    legend = ", ".join(f'"{mark}" for {meaning}' for mark, meaning in meanings.items())
    if not rows:
        raise InputError(f"{label} is empty; draw a line for each row, with {legend}")
    for number, row in rows.items():
        if stray := [mark for mark in row if mark.upper() not in meanings]:
            raise InputError(f"{label} has {stray[0]!r} in line {number}; use only {legend}")
    _refuse_ragged(label, rows)
    return Grid(label, np.array([list(row.upper()) for row in rows.values()]))


def _refuse_ragged(label: str, rows: dict[int, str]) -> None:
    [(width, _)] = Counter(map(len, rows.values())).most_common(1)
    for number, row in rows.items():
        if len(row) != width:
            raise InputError(
                f"{label} has {len(row)} cells in line {number}, but {width} in others; "
                f'make the rows equally long, with "{EMPTY}" for an empty cell'
            )
