"""A user's table, which stays text until a column is asked for as numbers."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graftwood.errors import InputError, unknown_name
from graftwood.tables.numerals import (
    COMMA,
    NO_MARK,
    POINT,
    complaint,
    is_blank,
    is_number,
    proves_mark,
    to_floats,
)

# pandas and R save row labels as a first column with no name, which pandas reads back as this.
SAVED_INDEX = "Unnamed: 0"
_LARGEST_WHOLE = 2**53
_IDENTIFIER = re.compile(r"(^|[\W_])(id|Id|ID)$|[a-z](Id|ID)$")


class ColumnError(InputError):
    """A fault that leaving one column out would avoid."""

    def __init__(self, column: str, fault: str) -> None:
        super().__init__(f'column "{column}" {fault}')
        self.column = column


class Table:
    """Named columns of text.

    ``rows`` numbers the rows as a spreadsheet does, and includes the empty ones between others.
    If ``points_may_group``, 1.250 is refused unless another cell shows what the point means.
    """

    def __init__(self, source: str, cells: pd.DataFrame, points_may_group: bool = False) -> None:
        self.source = source
        self._points_may_group = points_may_group
        self.names: tuple[str, ...] = tuple(cells.columns)
        self.rows = cells.index
        self._cells = cells[cells.astype(bool).any(axis="columns")]
        self._positions = defaultdict[str, list[int]](list)
        for position, name in enumerate(self.names):
            self._positions[_key(name)].append(position)

    def find(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        if _key(name) in self._positions:
            return self.names[self._positions[_key(name)][0]]
        missing = f'"{self.source}" has no column "{name}"'
        if all(map(is_number, self.names)):
            raise InputError(f"{missing}: its first row holds numbers; add a row of names above it")
        if len(self.names) == 1 and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self.names[0]):
            raise InputError(
                f'{missing}, only "{self.names[0]}"; separate columns by commas, semicolons or tabs'
            )
        raise unknown_name("column", name, self.names)

    def numbers(self, names: Sequence[str], may_be_blank: Container[str] = ()) -> pd.DataFrame:
        """These columns as finite floats, indexed by row number, without the empty rows.

        In those that ``may_be_blank``, a cell with no value is NaN.
        """
        columns = {name: self._column(name) for name in names}
        mark = self._decimal_mark([cell for cells in columns.values() for cell in cells])
        values = {name: to_floats(cells, mark) for name, cells in columns.items()}
        for name, column in values.items():
            finite = np.isfinite(column)
            if name in may_be_blank and not finite.all():
                finite |= [is_blank(cell) for cell in columns[name]]
            if not finite.all():
                first = int(finite.argmin())
                fault = complaint(columns[name][first], self._cells.index[first], mark)
                raise ColumnError(name, fault)
        return pd.DataFrame(values, index=self._cells.index)

    def is_text(self, name: str) -> bool:
        """Whether a column has words and no numbers, and so is no column of numbers with a slip."""
        cells = self._column(name)
        return not any(map(is_number, cells)) and not all(map(is_blank, cells))

    def is_identifier(self, name: str) -> bool:
        """Whether the name is like Id or sample_id, and no two cells are the same."""
        if not _IDENTIFIER.search(name):
            return False
        cells = self._column(name)
        # A fraction is a measurement, such as a drain current or an inner diameter.
        is_measured = any(is_number(cell) and not cell.isdigit() for cell in cells)
        return len(set(cells)) == len(cells) and not is_measured

    def labels(self, name: str) -> NDArray[Any]:
        """A column of classes, without the empty rows: numbers if all are, and otherwise text."""
        cells = self._column(name)
        if "" in cells:
            raise ColumnError(name, complaint("", self._cells.index[cells.index("")], POINT))
        if not all(map(is_number, cells)):
            return np.array([_key(cell) for cell in cells])
        numbers = self.numbers([name])[name].to_numpy()
        is_whole = (numbers == numbers.round()) & (abs(numbers) < _LARGEST_WHOLE)
        return numbers.astype(np.int64) if is_whole.all() else numbers

    def _column(self, name: str) -> list[str]:
        position, *repeats = self._positions[_key(self.find(name))]
        if repeats:
            raise ColumnError(name, "is in the header more than once; rename the repeats")
        return self._cells.iloc[:, position].tolist()

    def _decimal_mark(self, wanted: list[str]) -> str:
        # The other columns have a say only when the wanted ones leave it open, as 1.250 does.
        for cells in (wanted, self._cells.to_numpy().ravel()):
            for mark in (COMMA, POINT):
                if proves_mark(cells, mark):
                    return mark
        return NO_MARK if self._points_may_group else POINT


def _key(name: str) -> str:
    # An accented letter has two encodings, which look the same.
    return unicodedata.normalize("NFC", name.strip())
