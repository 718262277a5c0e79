"""From a CSV file, as people really save one, to a table of named columns."""

import csv
import io
import math
from itertools import islice
from os import PathLike

import charset_normalizer
import pandas as pd

from graftwood.errors import InputError
from graftwood.tables.table import SAVED_INDEX, Table

# Nearly any bytes are valid in cp1252, so it comes last.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# A tie goes to the earlier one: decimal commas put a comma on every line of the other kinds.
_SEPARATORS = ("\t", ";", ",")
_SAMPLE_LINES = 20

# Stripped cells, by the number that a spreadsheet gives their row.
_Rows = dict[int, list[str]]


def read_table(path: str | PathLike[str]) -> Table:
    """Read a table whose first row names its columns, split by commas, semicolons or tabs."""
    text = read_text(path)
    separator = _separator(text)
    rows = _without_empty_lines(_split(text, separator, path))
    if len(rows) < 2:
        raise InputError(f'"{path}" has no rows; it needs column names, and numbers below them')
    # Those who separate by semicolons mostly write decimal commas, and 1.250 for 1250.
    return Table(str(path), _named_columns(rows, path), points_may_group=separator == ";")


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


def _split(text: str, separator: str, path: str | PathLike[str]) -> _Rows:
    # Not pandas, which pads a short row or skips a badly quoted one without a word.
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows: _Rows = {}
    try:
        for number, row in enumerate(reader, 1):
            rows[number] = list(map(str.strip, row))
    except csv.Error as error:
        raise InputError(
            f'"{path}" cannot be split into cells in row {len(rows) + 1} ({error}); '
            "look for a stray quotation mark, or a space after one"
        ) from error
    return rows


def _without_empty_lines(rows: _Rows) -> _Rows:
    """From the header to the last row that holds anything."""
    if not (filled := [number for number, row in rows.items() if any(row)]):
        return {}
    # In a table of one column, an empty line is how an empty row is written.
    is_narrow = len(rows[filled[0]]) == 1
    numbers = range(filled[0], filled[-1] + 1)
    return {n: rows[n] for n in numbers if is_narrow or len(rows[n]) > 1 or any(rows[n])}


def _named_columns(rows: _Rows, path: str | PathLike[str]) -> pd.DataFrame:
    """The rows below the header, without the columns that are wholly empty."""
    header = min(rows)
    names = rows.pop(header)
    if not names[0] and any(any(row[:1]) for row in rows.values()):
        names[0] = SAVED_INDEX
    used = [at for at, name in enumerate(names) if name]
    for number, row in rows.items():
        if len(row) <= used[-1] and any(row):
            raise InputError(
                f'"{path}" has fewer cells in row {number} than names in row {header}; '
                "add the missing cells or delete the row"
            )
        rows[number] = cells = [row[at] for at in used] if any(row) else [""] * len(used)
        if len(cells) - cells.count("") < len(row) - row.count(""):
            raise InputError(
                f'"{path}" has more cells in row {number} than names in row {header}; '
                "name every column, delete any lines above the names, or remove a stray separator"
            )
    return pd.DataFrame(list(rows.values()), list(rows), [names[at] for at in used], dtype=object)
