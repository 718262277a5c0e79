"""exp, log, tanh and power on float32 vectors, with no branches. docs/accuracy.md has bounds."""

import math

from graftwood.runtime.approximation import at_least, at_most, nearest, polynomial, remainder
from graftwood.runtime.coefficients import ARCTANH, EXP, EXPM1, LN2_PIECES, LOG1P
from graftwood.runtime.vectors import FLOAT32, FLOAT64, Vector

_LN2 = math.log(2)
_FRACTION_BITS, _EXPONENT_BIAS = 23, 127
_EXPONENT_UNIT = 1 << _FRACTION_BITS
_SMALLEST_NORMAL, _SUBNORMAL_EXPONENT = 2.0**-126, -149
_LARGEST = (2 - 2.0**-_FRACTION_BITS) * 2.0**127
_ROOT_HALF_BITS = 0x3F3504F3
# Beyond these, exp has overflowed or vanished, and tanh rounds to one.
_EXP_LIMIT, _TANH_LIMIT = 128.0, 10.0


def exp(x: Vector) -> Vector:
    """``2**n * exp(r)`` in float32. ``x`` may be float64, for the digits that ``power`` needs."""
    x = at_least(at_most(x, _EXP_LIMIT), -_EXP_LIMIT)
    n = nearest(x, 1 / _LN2, bias=2 * _EXPONENT_BIAS)
    r = remainder(x, n.value, LN2_PIECES).converted(FLOAT32)
    # 2**n comes as two factors, since it may be out of range when the result is not.
    first = (n.low_bits << (_FRACTION_BITS - 1)) & -_EXPONENT_UNIT
    second = (n.low_bits << _FRACTION_BITS) - first
    return polynomial(r, (1.0, *EXP)) * first.reinterpreted() * second.reinterpreted()


def tanh(x: Vector) -> Vector:
    """``g/(g + 2)`` with ``g = exp(2|x|) - 1``, found without cancellation near zero."""
    doubled = at_most(x.intrinsic("fabs"), _TANH_LIMIT) * 2.0
    n = nearest(doubled, 1 / _LN2, bias=_EXPONENT_BIAS)
    # One piece is enough: tanh is flat wherever n is large.
    r = remainder(doubled, n.value, [_LN2])
    scale = (n.low_bits << _FRACTION_BITS).reinterpreted()
    growth = polynomial(r, EXPM1).fma(r * r, r).fma(scale, scale - 1.0)
    return (growth / (growth + 2.0)).intrinsic("copysign", x)


def _split(x: Vector) -> tuple[Vector, Vector]:
    """``e*_EXPONENT_UNIT`` and ``f`` with ``x = 2**e * (1 + f)`` and ``1 + f`` within sqrt(2) of 1.

    ``f`` is always finite. Where the logarithm is not, the first result is the logarithm.
    """
    bits = x.reinterpreted()
    # A subnormal's bits count units of 2**-149, so converting that count normalises it.
    normalised = bits.converted(FLOAT32).reinterpreted() + _SUBNORMAL_EXPONENT * _EXPONENT_UNIT
    bits = bits.unless(x.compare("<", _SMALLEST_NORMAL), normalised)
    exponent_bits = (bits - _ROOT_HALF_BITS) & -_EXPONENT_UNIT
    fraction = (bits - exponent_bits).reinterpreted() - 1.0
    exponent = x.unless(x.compare("<=", _LARGEST), exponent_bits.converted(FLOAT32))
    exponent = exponent.unless(x.compare("==", 0.0), -math.inf)
    return exponent.unless(x.compare("<", 0.0), math.nan), fraction


def log(x: Vector) -> Vector:
    exponent, f = _split(x)
    return exponent.fma(_LN2 / _EXPONENT_UNIT, polynomial(f, LOG1P).fma(f * f, f))


def _wide_log(x: Vector) -> Vector:
    """The logarithm of float32 lanes in float64, by ``log(1 + f) = 2*arctanh(f/(f + 2))``."""
    exponent, f = (part.converted(FLOAT64) for part in _split(x))
    s = f / (f + 2.0)
    series = polynomial(s * s, [2 * coefficient for coefficient in (1.0, *ARCTANH)])
    return exponent.fma(_LN2 / _EXPONENT_UNIT, s * series)


def power(x: Vector, y: Vector) -> Vector:
    """``exp(y*log|x|)``, with the signs and special cases of C's ``pow``."""
    whole, half = y.intrinsic("trunc"), y * 0.5
    is_odd = y.compare("==", whole) & half.compare("!=", half.intrinsic("trunc"))
    is_complex = x.compare("<", 0.0) & x.compare(">", -math.inf) & y.compare("!=", whole)
    base = x.intrinsic("fabs").unless(is_complex, math.nan)
    size = exp(_wide_log(base) * y.converted(FLOAT64))
    size = size.unless(y.compare("==", 0.0) | base.compare("==", 1.0), 1.0)
    return size.unless(is_odd, size.intrinsic("copysign", x))
