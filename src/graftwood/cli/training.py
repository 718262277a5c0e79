"""Which columns of a table ``graftwood fit`` learns from."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from numpy.typing import NDArray

from graftwood.cli.messages import counted, tell
from graftwood.errors import InputError, one_of
from graftwood.models.model import TASKS
from graftwood.tables.delimited import read_table
from graftwood.tables.numerals import is_blank
from graftwood.tables.table import SAVED_INDEX, ColumnError, Table

_MOST_LISTED = 8


class TrainingData(NamedTuple):
    """The arguments of the estimator's ``fit``, and whether that is to be a classifier."""

    X: pd.DataFrame
    y: pd.Series[Any]
    weights: pd.Series[float] | None
    has_classes: bool

    def where(self, kept: NDArray[Any]) -> TrainingData:
        weights = None if self.weights is None else self.weights[kept]
        return self._replace(X=self.X[kept], y=self.y[kept], weights=weights)


def read_training_data(
    path: Path, target: str, weights: str | None, ignore: Sequence[str], task: str = "auto"
) -> TrainingData:
    """Take every column that has no other role as an input, and say what was read."""
    one_of("task", task, TASKS)
    table = read_table(path)
    target = table.find(target)
    weights = None if weights is None else table.find(weights)
    needed = [target] if weights is None else [target, weights]
    ignored = {table.find(name) for name in ignore}
    _check_roles(needed, ignored)
    others = [name for name in table.names if name not in needed and name not in ignored]
    named = [name for name in others if not name.startswith(SAVED_INDEX)]
    identifiers = [name for name in named if table.is_identifier(name)]
    inputs = [name for name in named if name not in identifiers]
    if not inputs:
        raise InputError(f'"{path}" has no column left to predict "{target}" from; keep an input')
    has_classes = task == "classification" or (task == "auto" and table.is_text(target))
    try:
        numbers = table.numbers([*needed[has_classes:], *inputs], inputs if has_classes else ())
    except ColumnError as error:
        if error.column == target and "has text" in str(error):
            raise InputError(f"{error}, or pass --task classification") from error
        if error.column in needed:
            raise
        raise InputError(f"{error} or pass --ignore {shlex.quote(error.column)}") from error
    if weights is not None:
        _check_weights(numbers[weights])
    amounts = f"{counted(len(numbers), 'row')} and {counted(len(inputs), 'input')}"
    tell(f"Read {amounts}: {_listed(inputs)}")
    for name in identifiers:
        tell(f'Left out "{name}", which only names the rows; rename it to make it an input.')
    if named != others:
        tell("Left out the unnamed first column, as row labels; name it to make it an input.")
    y = _classes(table, target, numbers.index, task) if has_classes else numbers[target]
    return TrainingData(
        numbers[inputs], y, None if weights is None else numbers[weights], has_classes
    )


def _classes(table: Table, target: str, rows: pd.Index[int], task: str) -> pd.Series[Any]:
    y, is_asked = pd.Series(table.labels(target), rows, name=target), task == "classification"
    if y.dtype.kind not in "fi" and y.str.upper().isin(["TRUE", "FALSE"]).all():
        y = y.groupby(y.str.upper()).transform("first")
    for row, label in () if is_asked else y.drop_duplicates().items():
        if is_blank(label) and label.casefold() != "none":
            raise InputError(
                f'column "{target}" has "{label}" in row {row}, which may mean that the class is '
                "unknown; remove such rows, or pass --task classification to make it a class"
            )
    counts = [f"{label} ({count:,})" for label, count in y.value_counts().items()]
    tell(f'Classifying "{target}"{"" if is_asked else ", since it is text"}: {_listed(counts)}')
    return y.astype("category")


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")


def _check_roles(needed: list[str], ignored: set[str]) -> None:
    for name in needed:
        if needed.count(name) > 1 or name in ignored:
            raise InputError(
                f'column "{name}" has two roles; give it to one of --target, --weights and --ignore'
            )


def _check_weights(weights: pd.Series[float]) -> None:
    """The estimator would refuse these too, but knows neither the column nor the row."""
    if len(rows := weights.index[weights < 0]):
        raise InputError(
            f'column "{weights.name}" is negative in row {rows[0]}; a weight is zero or more'
        )
    if not weights.any():
        raise InputError(f'column "{weights.name}" is zero in every row; give some row a weight')
