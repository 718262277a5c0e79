"""``graftwood predict``: a saved model's value for each row of a table, as CSV."""

import math
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from graftwood.cli.messages import counted, one_line, tell
from graftwood.errors import InputError
from graftwood.models.file import read_model
from graftwood.models.model import Model
from graftwood.tables.delimited import read_table
from graftwood.tables.table import Table
from graftwood.tables.writing import inert

_NEEDS_QUOTES = frozenset(',;"')


def write_predictions(model_path: Path, table_path: Path, size: int | None) -> None:
    """Write the target's name, then one line for each row of the table."""
    model = read_model(model_path).choosing(size)
    table = read_table(table_path)
    predictions = _predictions(model, table)
    if len(undefined := predictions.index[~np.isfinite(predictions)]):
        tell(
            f"warning: the formula has no finite value in {counted(len(undefined), 'row')}, "
            f"first in row {undefined[0]}"
        )
    print(_header_cell(model.target))
    # A blank cell is quoted, because readers of CSV skip an empty line.
    sys.stdout.writelines(
        '""\n' if math.isnan(value) else f"{value!r}\n"
        for value in predictions.reindex(table.rows).tolist()
    )
    # Here Typer ends quietly on a closed pipe, which Python would report if it flushed at exit.
    sys.stdout.flush()


def _predictions(model: Model, table: Table) -> pd.Series[float]:
    used = list(model.formula.columns)
    names = [model.inputs[column] for column in used]
    if not model.named and not set(names) <= set(table.names):
        raise InputError(
            f'"{table.source}" needs the columns {", ".join(names)}: the model was fitted on '
            "unnamed columns; name them x0, x1, ... in the order of that fit"
        )
    numbers = table.numbers(names)
    # By columns, so that those the formula does not read never take up memory.
    X = np.zeros((len(numbers), len(model.inputs)), order="F")
    X[:, used] = numbers.to_numpy()
    return pd.Series(model.predict(X), index=numbers.index)


def _header_cell(name: str) -> str:
    """The name as one cell, which a spreadsheet shows and does not run as a formula."""
    cell = inert(one_line(name).strip())
    if not cell or not _NEEDS_QUOTES.isdisjoint(cell):
        return '"' + cell.replace('"', '""') + '"'
    return cell
