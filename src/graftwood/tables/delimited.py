"""From a CSV file, as people really save one, to a table of named columns."""

import io
from itertools import islice
from os import PathLike
from typing import Any

import charset_normalizer
import pandas as pd

from graftwood.errors import InputError
from graftwood.tables.table import SAVED_INDEX, Table

# A tie goes to the earlier one: decimal commas put a comma on every line of the other kinds.
_SEPARATORS = ("\t", ";", ",")
_SAMPLE_LINES = 20


def read_table(path: str | PathLike[str]) -> Table:
    """Read a table whose first row names its columns, split by commas, semicolons or tabs."""
    text = _read_text(path)
    if not text.strip():
        raise _no_rows(path)
    try:
        cells = _split(text)
    except pd.errors.ParserError as error:
        raise InputError(
            f'"{path}" cannot be split into cells ({error}); look for a stray quotation mark'
        ) from error
    cells = _rows(cells)
    if len(cells) < 2:
        raise _no_rows(path)
    return Table(str(path), _named_columns(cells, path))


def _no_rows(path: str | PathLike[str]) -> InputError:
    return InputError(f'"{path}" has no rows; it needs column names, and numbers below them')


def _read_text(path: str | PathLike[str]) -> str:
    try:
        match = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"])
    except OSError as error:
        raise InputError(f'cannot read "{path}": {error.strerror}; check the path') from error
    best = match.best()
    if best is None or "\0" in str(best):
        raise InputError(
            f'"{path}" is not text in UTF-8, UTF-16 or Windows-1252; save it as "CSV UTF-8"'
        )
    return str(best)


def _separator(text: str) -> str:
    """The separator that is on most of the first lines."""
    lines = filter(None, map(str.strip, io.StringIO(text, newline=None)))
    sample = list(islice(lines, _SAMPLE_LINES))
    # A file with none of them has one column, and is split by commas like any CSV file.
    present = [mark for mark in _SEPARATORS if any(mark in line for line in sample)] or [","]
    return max(present, key=lambda mark: sum(mark in line for line in sample))


def _split(text: str) -> pd.DataFrame:
    """Stripped cells, indexed by row number, with None past the end of a row.

    There is one column more than the first row has, for whatever a longer row holds there.
    """
    blank_lines = text[: len(text) - len(text.lstrip())].count("\n")
    options: dict[str, Any] = {
        "sep": _separator(text),
        "skiprows": blank_lines,
        "header": None,
        "dtype": object,
        "na_filter": False,
        "skipinitialspace": True,
        "skip_blank_lines": False,
        # The C engine fills a short row with blanks, which hides cells that have slid left.
        "engine": "python",
    }
    width = pd.read_csv(io.StringIO(text, newline=None), nrows=1, **options).shape[1]
    cells: pd.DataFrame = pd.read_csv(
        io.StringIO(text, newline=None),
        names=range(width + 1),
        on_bad_lines=lambda row: [*row[:width], "".join(row[width:])],
        **options,
    )
    return pd.DataFrame(
        [[cell and cell.strip() for cell in row] for row in cells.to_numpy().tolist()],
        index=cells.index + blank_lines + 1,
        dtype=object,
    )


def _rows(cells: pd.DataFrame) -> pd.DataFrame:
    """From the header to the last row that holds anything, without empty lines."""
    filled = cells.astype(bool).any(axis="columns")
    # In a table of one column, an empty line is how an empty row is written.
    is_row = filled | cells[1].notna() | (cells.shape[1] == 2)
    return cells[is_row & filled.cummax() & filled[::-1].cummax()[::-1]]


def _named_columns(cells: pd.DataFrame, path: str | PathLike[str]) -> pd.DataFrame:
    """The rows below the header, without the columns that are wholly empty."""
    header_row = cells.index[0]
    filled = cells.astype(bool)
    used = filled.columns[filled.any()]
    names = cells.loc[header_row, used]
    if not names.iloc[0] and len(names) > 1:
        names.iloc[0] = SAVED_INDEX
    for column in used[~names.astype(bool)]:
        raise InputError(
            f'"{path}" has a cell in row {filled[column].idxmax()} under no column name; give '
            f"every column a name in row {header_row}, and delete any lines above the names"
        )
    for row in cells.index[filled.any(axis="columns") & cells[used[-1]].isna()]:
        raise InputError(
            f'"{path}" has fewer cells in row {row} ({cells.loc[row].count()}) than in its header '
            f"({used[-1] + 1}); add the missing cells or delete the row"
        )
    return cells.iloc[1:][used].set_axis(list(names), axis="columns")
