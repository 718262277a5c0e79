"""Derive the constants of the float32 functions and print them as a module.

python scripts/derive_coefficients.py > src/graftwood/runtime/coefficients.py
"""

import itertools
from collections.abc import Callable, Sequence

import mpmath  # type: ignore[import-untyped]
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

PRECISION_BITS = 320
GRID_POINTS = 1000
LAWSON_STEPS = 300
# The nearest multiple of a period is estimated, so a remainder can exceed half the period.
SINE_REACH, TANGENT_REACH = 0.532 * np.pi, 0.57 * np.pi / 2
EXP_REACH = 0.5001 * np.log(2)
# Each window of 1/pi serves arguments from its power of two up to the next window's.
WINDOW_EXPONENTS = (0, 50, 76, 102)
FLOAT32_FRACTION_BITS = 23
# Further than this from pi/2, the sine is too far below one to be rounded above it.
CREST_WIDTH = 0.001
# Changes to try, all well under one ULP of the result: a constant term, and the last coefficient.
# The constant is positive, which keeps the sign of sin(-0.0).
CREST_LIFTS = 2.0**-28 * np.arange(1, 5)
CREST_STEPS = sorted(range(-1000, 1000, 10), key=abs)


def minimax(columns: Array, target: Array) -> Array:
    """Lawson's algorithm: least squares, reweighted until the largest errors are level."""
    weights = np.ones_like(target)
    for _ in range(LAWSON_STEPS):
        root = np.sqrt(weights)
        solution = np.linalg.lstsq(columns * root[:, None], target * root)[0]
        weights *= np.abs(columns @ solution - target)
        weights /= weights.sum()
    return solution.astype(np.float64)


def fit(
    function: Callable[[mpmath.mpf], mpmath.mpf],
    low: float,
    high: float,
    powers: Sequence[int],
    dtype: type[np.floating] = np.float32,
) -> list[float]:
    """Coefficients of ``powers[1:]`` with the least relative error; that of ``powers[0]`` is 1.

    They are rounded one at a time, so that the rest make up for each rounding.
    """
    angles = np.pi * (np.arange(GRID_POINTS) + 0.5) / GRID_POINTS
    grid = (low + high) / 2 + (high - low) / 2 * np.cos(angles)
    exact = np.array([float(function(mpmath.mpf(x))) for x in grid])
    columns = grid[:, None] ** np.array(powers) / exact[:, None]
    found = [1.0]
    while (done := len(found)) < len(powers):
        rest = minimax(columns[:, done:], 1 - columns[:, :done] @ found)
        found.append(float(dtype(rest[0])))
    return found[1:]


def single(x: Array) -> Array:
    return x.astype(np.float32).astype(np.float64)


def sine_as_computed(r: Array, coefficients: Array) -> Array:
    total = np.zeros_like(r)
    for coefficient in coefficients[::-1]:
        total = single(total * single(r * r) + coefficient)
    return single(r * total + r)


def with_crest_of_one(coefficients: list[float]) -> list[float]:
    """A small change that gives cos(0) = 1 and keeps every sine at most 1, with no clamp."""
    near = single(np.arange(np.pi / 2 - CREST_WIDTH, np.pi / 2 + CREST_WIDTH, 2.0**-24))
    crest = single(np.array([np.pi / 2]))
    for lift, steps in itertools.product(CREST_LIFTS, CREST_STEPS):
        moved = np.array([lift, *coefficients])
        moved[-1] += steps * np.spacing(np.float32(moved[-1]))
        if sine_as_computed(crest, moved)[0] == 1 == sine_as_computed(near, moved).max():
            return [float(coefficient) for coefficient in moved]
    raise ArithmeticError("no polynomial nearby has a crest of one; widen CREST_STEPS")


def pieces(value: mpmath.mpf, count: int) -> list[float]:
    """Float32 numbers that add up to ``value``. All are positive, which keeps the sign of -0.0."""
    found = []
    for _ in range(count):
        found.append(float(mpmath.fadd(value, 0, prec=FLOAT32_FRACTION_BITS + 1, rounding="d")))
        value -= found[-1]
    return found


def window(exponent: int) -> tuple[float, float, float]:
    """1/pi less the bits whose product with a float32 of ``2**exponent`` or more is even."""
    dropped = mpmath.mpf(2) ** (FLOAT32_FRACTION_BITS + 1 - exponent)
    kept = 1 / mpmath.pi - dropped * mpmath.nint(1 / mpmath.pi / dropped)
    return 2.0**exponent, float(kept), float(kept - float(kept))


def show(name: str, meaning: str, values: Sequence[object]) -> None:
    lines = [f"    {value},".replace("e+", "e") for value in values]  # As ruff formats them.
    print(f"\n# {meaning}\n{name} = (", *lines, ")", sep="\n")


def main() -> None:
    mpmath.mp.prec = PRECISION_BITS
    root = np.sqrt(2)
    print('"""Written by scripts/derive_coefficients.py. Polynomials start at the constant."""')
    show("EXP", "exp(r) = 1 + r*P(r)", fit(mpmath.exp, -EXP_REACH, EXP_REACH, range(6)))
    expm1 = fit(mpmath.expm1, -EXP_REACH, EXP_REACH, range(1, 7))
    show("EXPM1", "exp(r) - 1 = r + r**2*P(r)", expm1)
    log1p = fit(mpmath.log1p, 1 / root - 1, root - 1, range(1, 10))
    show("LOG1P", "log(1 + f) = f + f**2*P(f)", log1p)
    arctanh = fit(mpmath.atanh, 0, (root - 1) / (root + 1), range(1, 11, 2), np.float64)
    show("ARCTANH", "arctanh(s) = s + s**3*P(s**2), in float64", arctanh)
    sine = with_crest_of_one(fit(mpmath.sin, 0, SINE_REACH, range(1, 11, 2)))
    show("SIN", "sin(r) = r + r*P(r**2)", sine)
    show("TAN", "tan(r) = r + r**3*P(r**2)", fit(mpmath.tan, 0, TANGENT_REACH, range(1, 17, 2)))
    show("ARCSIN", "arcsin(s) = s + s**3*P(s**2)", fit(mpmath.asin, 0, 0.5, range(1, 13, 2)))
    show("ARCTAN", "arctan(t) = t + t**3*P(t**2)", fit(mpmath.atan, 0, 1, range(1, 19, 2)))
    show("LN2_PIECES", "Their sum is log(2).", pieces(mpmath.log(2), 2))
    show("PI_PIECES", "Their sum is pi.", pieces(+mpmath.pi, 3))
    meaning = "(least, high, low): from |x| = least on, x*(high + low) is x/pi less an even number."
    show("INVERSE_PI_WINDOWS", meaning, [window(exponent) for exponent in WINDOW_EXPONENTS])


if __name__ == "__main__":
    main()
