"""A formula's values in float64, computed by NumPy from the primitives' definitions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graftwood.errors import InputError
from graftwood.formulas.nodes import Node, Variable, fold

# Intermediate results of 64 kB stay in the cache, and below the size at which malloc maps pages.
_BLOCK_ROWS = 8192


def as_table(X: ArrayLike, width: int) -> NDArray[Any]:
    """``X`` as an array of rows by ``width`` columns, in its own dtype."""
    table = np.asarray(X)
    if table.ndim != 2 or table.shape[1] != width:
        raise InputError(
            f"X has shape {table.shape}, but the formula needs (rows, {width}): "
            "a column for each of its names"
        )
    if table.dtype.kind == "c":
        raise InputError("X holds complex numbers, and formulas take real ones; pass X.real")
    return table


def evaluate(nodes: Sequence[Node], table: NDArray[Any]) -> NDArray[np.float64]:
    """The value on each row, which is NaN or infinite where the formula is undefined."""
    values = np.empty(len(table))
    with np.errstate(all="ignore"):
        for start in range(0, len(table), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            values[rows] = _evaluate_block(nodes, table[rows])
    return values


def _evaluate_block(nodes: Sequence[Node], block: NDArray[Any]) -> Any:
    columns: dict[int, NDArray[np.float64]] = {}

    def leaf(node: Variable | float) -> Any:
        if not isinstance(node, Variable):
            return np.float64(node)  # Python's own floats raise on division by zero.
        if node.column not in columns:
            columns[node.column] = _column(block, node.column)
        return columns[node.column]

    return fold(nodes, leaf, lambda record, arguments: record.value(np, *arguments))


def _column(block: NDArray[Any], column: int) -> NDArray[np.float64]:
    try:
        return np.ascontiguousarray(block[:, column], dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"column {column} of X must hold numbers only: {error}") from None
