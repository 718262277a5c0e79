"""Which columns of a table ``graftwood fit`` learns from."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from graftwood.cli.messages import counted, tell
from graftwood.errors import InputError
from graftwood.tables.delimited import read_table
from graftwood.tables.table import SAVED_INDEX, ColumnError

_MOST_LISTED = 8


class TrainingData(NamedTuple):
    """The arguments of the estimator's ``fit``."""

    X: pd.DataFrame
    y: pd.Series[float]
    weights: pd.Series[float] | None


def read_training_data(
    path: Path, target: str, weights: str | None, ignore: Sequence[str]
) -> TrainingData:
    """Take every column that has no other role as an input, and say what was read."""
    table = read_table(path)
    target = table.find(target)
    weights = None if weights is None else table.find(weights)
    needed = [target] if weights is None else [target, weights]
    ignored = {table.find(name) for name in ignore}
    _check_roles(needed, ignored)
    others = [name for name in table.names if name not in needed and name not in ignored]
    inputs = [name for name in others if not name.startswith(SAVED_INDEX)]
    if not inputs:
        raise InputError(f'"{path}" has no column left to predict "{target}" from; keep an input')
    try:
        numbers = table.numbers([*needed, *inputs])
    except ColumnError as error:
        if error.column in needed:
            raise
        raise InputError(f"{error} or pass --ignore {shlex.quote(error.column)}") from error
    if weights is not None:
        _check_weights(numbers[weights])
    listed = ", ".join(inputs[:_MOST_LISTED]) + (", ..." if len(inputs) > _MOST_LISTED else "")
    tell(f"Read {counted(len(numbers), 'row')} and {counted(len(inputs), 'input')}: {listed}")
    if inputs != others:
        tell("Left out the unnamed first column, as row labels; name it to make it an input.")
    return TrainingData(
        numbers[inputs], numbers[target], None if weights is None else numbers[weights]
    )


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
