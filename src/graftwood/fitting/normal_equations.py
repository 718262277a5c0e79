"""Least squares from a Gram matrix whose first column is the residual."""

from graftwood.runtime.arrays import Floats
from graftwood.runtime.compiling import kernel


@kernel
def eliminate(
    gram: Floats, factor: Floats, first: int, last: int, damping: float, tolerance: float
) -> float:
    """Extend the factors ``L D L'`` by some columns, and give the sum of squares they explain.

    ``factor`` holds ``L`` below its diagonal, ``L D`` transposed above, ``1/D`` on it, and the
    reduced residual in its first row. A column that adds less than ``tolerance`` of itself to
    those before it, or is not finite, is left out. Damping is relative to what a column has
    beyond the columns before ``first``.
    """
    explained = 0.0
    for row in range(first, last):
        pivot, reduced, unexplained = gram[row, row], gram[row, 0], gram[row, row]
        for column in range(1, row):
            entry = 0.0
            if factor[column, column] > 0:
                entry = gram[row, column]
                for earlier in range(1, column):
                    entry -= factor[earlier, row] * factor[column, earlier]
            ratio = entry * factor[column, column]
            factor[column, row], factor[row, column] = entry, ratio
            pivot -= entry * ratio
            reduced -= ratio * factor[0, column]
            if column < first:
                unexplained = pivot
        pivot += damping * unexplained
        useful = pivot > tolerance * gram[row, row]
        factor[row, row] = 1.0 / pivot if useful else 0.0
        factor[0, row] = reduced if useful else 0.0
        explained += factor[0, row] ** 2 * factor[row, row]
    return explained


@kernel
def solve(factor: Floats, count: int, step: Floats) -> None:
    """The best multiple of each of the first ``count`` columns."""
    for row in range(count - 1, 0, -1):
        value = factor[0, row] * factor[row, row]
        for later in range(row + 1, count):
            if step[later] != 0:
                value -= factor[later, row] * step[later]
        step[row] = value
