"""``graftwood predict``: a saved model's value for each row of a table, as CSV."""

import math
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graftwood.cli.messages import counted, one_line, tell
from graftwood.errors import InputError
from graftwood.models.classifying import Classifier
from graftwood.models.file import read_model
from graftwood.models.model import Model
from graftwood.tables.delimited import read_table
from graftwood.tables.table import Table
from graftwood.tables.writing import inert

_NEEDS_QUOTES = frozenset(',;"')


def write_predictions(
    model_path: Path, table_path: Path, size: int | None, probabilities: bool = False
) -> None:
    """Write the target's name, then one line for each row of the table."""
    model = read_model(model_path).choosing(size)
    if probabilities and isinstance(model, Model):
        raise InputError(f'"{model_path}" predicts numbers, so it has no --probabilities')
    table = read_table(table_path)
    X, rows = _inputs(model, table)
    names = [model.target]
    if isinstance(model, Model):
        lines = _number_lines(model, X, rows)
    else:
        names += [f"p({label})" for label in model.classes] * probabilities
        lines = _class_lines(model, X, probabilities)
    print(",".join(map(_text_cell, names)))
    # A blank cell is quoted, because readers of CSV skip an empty line.
    by_row, blank = dict(zip(rows, lines, strict=True)), '""' + "," * (len(names) - 1)
    sys.stdout.writelines(f"{by_row.get(row) or blank}\n" for row in table.rows)
    # Here Typer ends quietly on a closed pipe, which Python would report if it flushed at exit.
    sys.stdout.flush()


def _number_lines(model: Model, X: NDArray[np.float64], rows: pd.Index[int]) -> list[str]:
    values = model.predict(X)
    if len(undefined := rows[~np.isfinite(values)]):
        tell(
            f"warning: the formula has no finite value in {counted(len(undefined), 'row')}, "
            f"first in row {undefined[0]}"
        )
    return ["" if math.isnan(value) else repr(value) for value in values.tolist()]


def _class_lines(model: Classifier, X: NDArray[np.float64], probabilities: bool) -> list[str]:
    cells = [_text_cell(c) if isinstance(c, str) else str(c) for c in model.classes]
    X = model.filled(X)
    labels = [cells[code] for code in model.row.codes(X).tolist()]
    if not probabilities:
        return labels
    pairs = zip(labels, np.exp(model.row.log_chances(X)).tolist(), strict=True)
    return [",".join([label, *map(repr, chances)]) for label, chances in pairs]


def _inputs(model: Model | Classifier, table: Table) -> tuple[NDArray[np.float64], pd.Index[int]]:
    """The rows that are not empty, and their numbers."""
    used = model.columns
    names = [model.inputs[column] for column in used]
    if not model.named and not set(names) <= set(table.names):
        raise InputError(
            f'"{table.source}" needs the columns {", ".join(names)}: the model was fitted on '
            "unnamed columns; name them x0, x1, ... in the order of that fit"
        )
    numbers = table.numbers(names, names if isinstance(model, Classifier) else ())
    # By columns, so that those the formula does not read never take up memory.
    X = np.zeros((len(numbers), len(model.inputs)), order="F")
    X[:, used] = numbers.to_numpy()
    return X, numbers.index


def _text_cell(name: str) -> str:
    """The name as one cell, which a spreadsheet shows and does not run as a formula."""
    cell = inert(one_line(name).strip())
    if not cell or not _NEEDS_QUOTES.isdisjoint(cell):
        return '"' + cell.replace('"', '""') + '"'
    return cell
