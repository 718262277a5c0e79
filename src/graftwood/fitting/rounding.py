"""Cutting constants down to the digits that the data supports, and snapping them to simple values.

Near the best fit, the constants are uncertain as a joint normal distribution. They are fixed one
at a time, and each time the rest move to make up for it.
"""

import math
from collections.abc import Iterator

import numpy as np

from graftwood.fitting.influence import is_free, slopes_by_constant
from graftwood.formulas.formula import Formula
from graftwood.formulas.spelling import SIMPLE_SIZES, SIMPLE_VALUES
from graftwood.runtime.arrays import Floats

# In standard errors: how far any constant may move, and how far to reach a much simpler value.
_NEAR, _FAR = 0.05, 3.0
_MUCH_SHORTER = 3
# A constant is snapped only if chance alone would seldom put it so near so simple a value.
_COINCIDENCE = 0.02
# Beyond this share of a constant, the normal distribution is not to be trusted.
_LARGEST_MOVE = 0.03
_ALL_DIGITS, _PLAIN_DIGITS = 17, (5, 7, 10, 15, 17)
# Whole numbers and halves up to this are simple; the special values span this many factors of e.
_LARGEST_WHOLE, _LOG_RANGE = 16, 5.0


def rounded(
    formula: Formula, X: Floats, pull: Floats, noise: float, special: bool
) -> Iterator[Formula]:
    """Versions to check, boldest first. Only ``special`` ones use fractions and pi.

    One standard error changes the outputs by ``noise``, in root mean square under ``pull``.
    """
    places = [at for at, node in enumerate(formula.nodes) if is_free(node)]
    slopes = slopes_by_constant(formula, X) * (np.sqrt(pull) / noise)
    values = np.array([formula.nodes[at] for at in places])
    versions = _supported(values, slopes, special) if places and np.isfinite(slopes).all() else ()
    for version in versions:
        nodes = list(formula.nodes)
        for at, value in zip(places, version, strict=True):
            nodes[at] = value
        yield Formula(tuple(nodes), formula.names)
    yield from (with_digits(formula, digits) for digits in _PLAIN_DIGITS)


def with_digits(formula: Formula, digits: int) -> Formula:
    nodes = (float(f"{n:.{digits}g}") if isinstance(n, float) else n for n in formula.nodes)
    return Formula(tuple(nodes), formula.names)


def _supported(values: Floats, slopes: Floats, special: bool) -> Iterator[list[float]]:
    """Rounded together, and then each as if the others were exact."""
    triangle = np.linalg.qr(np.r_[slopes.T, np.eye(len(values)) / _LARGEST_MOVE], mode="r")
    yield _fixed(values, np.linalg.inv(triangle) * values[:, None], special)
    yield _fixed(values, np.diag(values / np.hypot.reduce(triangle, axis=0)), special=False)


def _fixed(values: Floats, spread: Floats, special: bool) -> list[float]:
    """``spread @ spread.T`` is the covariance. The constants with a simple value go first."""
    values, left = values.copy(), list(range(len(values)))
    while left:
        errors = np.hypot.reduce(spread, axis=1)
        snaps = ((at, _simple(values[at], errors[at], special)) for at in left)
        at, value = next(((at, v) for at, v in snaps if v is not None), (left[0], None))
        if value is None:
            value = _shortest(float(values[at]), float(errors[at]))
        if errors[at] > 0:
            direction = spread[at] / errors[at]
            shared = spread @ direction
            left.remove(at)
            values[left] += shared[left] * ((value - values[at]) / errors[at])
            spread = spread - np.outer(shared, direction)
        else:
            left.remove(at)
        values[at] = value
    return values.tolist()  # type: ignore[no-any-return]


def _simple(value: float, error: float, special: bool) -> float | None:
    """The simplest of the special values within reach, if that is no coincidence."""
    size, reach = abs(value), _FAR * error
    whole = round(2 * min(size, _LARGEST_WHOLE)) / 2
    if whole and abs(size - whole) <= reach <= _COINCIDENCE:
        return math.copysign(whole, value)
    for at in np.flatnonzero(np.abs(SIMPLE_VALUES - size) <= reach)[:1] if special else ():
        # Those that are no less simple lie about this densely, for each factor of e.
        rivals = np.count_nonzero(SIMPLE_SIZES[at] >= SIMPLE_SIZES) / _LOG_RANGE
        if rivals * 2 * reach / size <= _COINCIDENCE:
            return math.copysign(SIMPLE_VALUES[at], value)
    return None


def _shortest(value: float, error: float) -> float:
    versions = [float(f"{value:.{digits}g}") for digits in range(1, _ALL_DIGITS + 1)]
    near, far = (
        next((at for at, v in enumerate(versions) if abs(v - value) <= reach * error), -1)
        for reach in (_NEAR, _FAR)
    )
    return versions[far if near - far >= _MUCH_SHORTER else near]
