"""The steps that the float32 functions share: split off a whole number, sum a polynomial."""

from collections.abc import Sequence
from typing import NamedTuple

from graftwood.runtime.vectors import FLOAT32, FLOAT64, INT32, Vector

# Floats near these are one apart, so adding one rounds and leaves the integer in the low bits.
_ROUNDERS = {FLOAT32: 1.5 * 2**23, FLOAT64: 1.5 * 2**52}


class Whole(NamedTuple):
    """A whole number as a float, and as an int32 whose low 22 bits are right."""

    value: Vector
    low_bits: Vector


def nearest(x: Vector, factor: Vector | float = 1.0, bias: int = 0) -> Whole:
    """The whole number nearest to ``x*factor``, with ``bias`` added to its low bits for free."""
    rounder = _ROUNDERS[x.element] + bias
    shifted = x.fma(factor, rounder)
    return Whole(shifted - rounder, shifted.reinterpreted().converted(INT32))


def remainder(x: Vector, count: Vector, pieces: Sequence[float]) -> Vector:
    """``x - count*sum(pieces)``, a piece at a time so that cancellation loses nothing."""
    for piece in pieces:
        x = count.fma(-piece, x)
    return x


def polynomial(x: Vector, coefficients: Sequence[float]) -> Vector:
    """Horner's rule has the fewest instructions; a vector's other registers hide its latency."""
    total = x.like(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        total = total.fma(x, coefficient)
    return total


def odd_polynomial(x: Vector, square: Vector, coefficients: Sequence[float]) -> Vector:
    """``x + x**3*P(x**2)``."""
    return (polynomial(square, coefficients) * square).fma(x, x)


def at_most(x: Vector, limit: Vector | float) -> Vector:
    """A NaN in ``x`` stays."""
    return x.unless(x.compare(">", limit), limit)


def at_least(x: Vector, limit: Vector | float) -> Vector:
    """A NaN in ``x`` stays."""
    return x.unless(x.compare("<", limit), limit)
