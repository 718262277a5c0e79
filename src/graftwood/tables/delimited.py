"""From a CSV file, as people really save one, to a table of named columns."""

import io
import math
from itertools import islice
from os import PathLike
from typing import Any

import charset_normalizer
import pandas as pd

from graftwood.errors import InputError
from graftwood.tables.table import SAVED_INDEX, Table

# Nearly any bytes are valid in cp1252, so it comes last.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# A tie goes to the earlier one: decimal commas put a comma on every line of the other kinds.
_SEPARATORS = ("\t", ";", ",")
_SAMPLE_LINES = 20


def read_table(path: str | PathLike[str]) -> Table:
    """Read a table whose first row names its columns, split by commas, semicolons or tabs."""
    text = read_text(path)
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


def read_text(path: str | PathLike[str]) -> str:
    """The file's text, with one kind of line end."""
    try:
        # Its measure of likely text is made for prose, and rejects some tables and garbles others.
        matches = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=math.inf)
    except OSError as error:
        raise InputError(f'cannot read "{path}": {error.strerror}; check the path') from error
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in str(match):
        raise InputError(
            f'"{path}" is not text in UTF-8, UTF-16 or Windows-1252; save it as "CSV UTF-8"'
        )
    return io.StringIO(str(match).lstrip("\N{BYTE ORDER MARK}"), newline=None).read()


def _separator(text: str) -> str:
    """The separator that is on most of the first lines."""
    lines = filter(None, map(str.strip, io.StringIO(text)))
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
    width = pd.read_csv(io.StringIO(text), nrows=1, **options).shape[1]
    cells: pd.DataFrame = pd.read_csv(
        io.StringIO(text),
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
    used = cells.loc[:, cells.astype(bool).any()]
    names = used.iloc[0].tolist()
    if not names[0]:
        names[0] = SAVED_INDEX
    filled = used.astype(bool)
    if (stray := filled.loc[:, [not name for name in names]].any(axis="columns")).any():
        raise InputError(
            f'"{path}" has more cells in row {stray.idxmax()} than names in row {used.index[0]}; '
            "name every column, delete any lines above the names, or remove a stray separator"
        )
    if (short := filled.any(axis="columns") & used.iloc[:, -1].isna()).any():
        raise InputError(
            f'"{path}" has fewer cells in row {short.idxmax()} than names in row {used.index[0]}; '
            "add the missing cells or delete the row"
        )
    return used.iloc[1:].set_axis(names, axis="columns")
