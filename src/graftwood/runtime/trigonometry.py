"""Trigonometric functions and their inverses on float32 vectors. docs/accuracy.md has bounds."""

import math
from collections.abc import Callable

from graftwood.runtime.approximation import (
    Whole,
    at_most,
    nearest,
    odd_polynomial,
    polynomial,
    remainder,
)
from graftwood.runtime.coefficients import ARCSIN, ARCTAN, INVERSE_PI_WINDOWS, PI_PIECES, SIN, TAN
from graftwood.runtime.vectors import FLOAT32, FLOAT64, Vector

_SIGN_PLACE = 31
# Up to this many steps, float32 finds the remainder to full precision.
_MOST_STEPS = 2.0**18


def _count(x: Vector, factor: Vector | float, offset: float) -> Whole:
    """The ``k - offset`` nearest to ``x*factor``, with the low bits of the whole number ``k``."""
    if not offset:
        return nearest(x, factor)
    k = nearest(x.fma(factor, offset))
    return Whole(k.value - offset, k.low_bits)


def _reduced(
    x: Vector, step: float, offset: float, finish: Callable[[Vector, Vector], Vector]
) -> Vector:
    """``finish(r, k)`` for the small ``r`` with ``x = (k - offset)*step*pi + r``."""
    n = _count(x, 1 / (step * math.pi), offset)
    r = remainder(x, n.value, [step * piece for piece in PI_PIECES])
    # r is NaN when x is not finite, and adding it keeps those lanes off the second path.
    is_huge = n.value.fma(n.value, r).compare(">", _MOST_STEPS**2)
    return finish(r, n.low_bits).patched(is_huge, lambda: finish(*_reduced_huge(x, step, offset)))


def _reduced_huge(x: Vector, step: float, offset: float) -> tuple[Vector, Vector]:
    """Payne and Hanek's idea: multiply only by the bits of 1/pi that matter at this size."""
    wide = x.converted(FLOAT64)
    size = wide.intrinsic("fabs")
    (_, *first), *others = INVERSE_PI_WINDOWS
    high, low = (wide.like(part / step) for part in first)
    for least, next_high, next_low in others:
        reached = size.compare(">=", least)
        high, low = high.unless(reached, next_high / step), low.unless(reached, next_low / step)
    k = nearest(wide.fma(high, wide.fma(low, offset)))
    fraction = wide.fma(low, wide.fma(high, offset - k.value))
    return (fraction * (step * math.pi)).converted(FLOAT32), k.low_bits


def _negated_if_odd(r: Vector, k: Vector) -> Vector:
    return (r.reinterpreted() ^ (k << _SIGN_PLACE)).reinterpreted()


def _sine(x: Vector, offset: float) -> Vector:
    """``sin(x + offset*pi)``."""
    r = _reduced(x, 1.0, offset, _negated_if_odd)
    # The coefficients are tuned so that, in this order of rounding, no result exceeds one.
    return polynomial(r * r, SIN).fma(r, r)


def sin(x: Vector) -> Vector:
    return _sine(x, 0.0)


def cos(x: Vector) -> Vector:
    return _sine(x, 0.5)


def _tangent(r: Vector, quarter_turns: Vector) -> Vector:
    near = odd_polynomial(r, r * r, TAN)
    return near.unless((quarter_turns & 1).compare("!=", 0), -1.0 / near)


def tan(x: Vector) -> Vector:
    return _reduced(x, 0.5, 0.0, _tangent)


def _folded_arcsin(x: Vector) -> tuple[Vector, Vector]:
    """Whether ``|x| > 1/2``; and ``arccos|x|/2`` where it is, ``arcsin|x|`` elsewhere."""
    size = x.intrinsic("fabs")
    is_steep = size.compare(">", 0.5)
    square = (x * x).unless(is_steep, size.fma(-0.5, 0.5))
    sine = size.unless(is_steep, square.intrinsic("sqrt"))
    return is_steep, odd_polynomial(sine, square, ARCSIN)


def arcsin(x: Vector) -> Vector:
    is_steep, angle = _folded_arcsin(x)
    return angle.unless(is_steep, angle.fma(-2.0, math.pi / 2)).intrinsic("copysign", x)


def arccos(x: Vector) -> Vector:
    is_steep, angle = _folded_arcsin(x)
    signed = angle.intrinsic("copysign", x)
    end = x.like(0.0).unless(x.compare("<", 0.0), math.pi)
    return (math.pi / 2 - signed).unless(is_steep, signed.fma(2.0, end))


def arctan(x: Vector) -> Vector:
    size = x.intrinsic("fabs")
    t = at_most(size, 1.0 / size)
    angle = odd_polynomial(t, t * t, ARCTAN)
    return angle.unless(size.compare(">", 1.0), math.pi / 2 - angle).intrinsic("copysign", x)
