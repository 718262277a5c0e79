"""The normal form as data, and the arithmetic that needs no knowledge of its atoms.

An atom is a column or a subtree that the algebra does not look into, known here by a number.
"""

import math
from collections.abc import Hashable, Iterable
from typing import NamedTuple

# Atoms and their exponents, sorted by atom.
Factors = tuple[tuple[int, float], ...]

# A scale beyond this range stays where the formula has it. Moved out of a product, it could
# leave behind factors that overflow.
_SMALLEST_SCALE, _LARGEST_SCALE = 1e-150, 1e150
_LARGEST_EXPONENT = 1e6
# A few units in the last place: what rounding leaves of 49*(1/49) - 1.
_ROUNDING = 5e-16


class Sum(NamedTuple):
    """Products with their coefficients, none of them zero, plus an offset. Never changed."""

    terms: dict[Factors, float]
    offset: float = 0.0

    @property
    def key(self) -> Hashable:
        return frozenset(self.terms.items()), self.offset

    @property
    def is_product(self) -> bool:
        return len(self.terms) == 1 and not self.offset


def checked(scale: float) -> float:
    """The scale, with rounding next to 1 removed. Raises ``OverflowError`` if it is wild."""
    size = abs(scale)
    if not _SMALLEST_SCALE <= size <= _LARGEST_SCALE:
        raise OverflowError
    return scale / size if abs(size - 1.0) <= _ROUNDING else scale


def term(scale: float, factors: Factors) -> Sum:
    return Sum({factors: checked(scale)}) if factors else Sum({}, checked(scale))


def scaled(a: Sum, scale: float) -> Sum:
    if scale == 1.0:
        return a
    if not scale:
        return Sum({})
    terms = {factors: checked(value * scale) for factors, value in a.terms.items()}
    return Sum(terms, checked(a.offset * scale) if a.offset else 0.0)


def divided(a: Sum, scale: float) -> Sum:
    """Unlike scaling by the reciprocal, this rounds once."""
    if scale == 1.0:
        return a
    terms = {factors: checked(value / scale) for factors, value in a.terms.items()}
    return Sum(terms, checked(a.offset / scale) if a.offset else 0.0)


def plus(a: Sum, b: Sum, sign: float = 1.0) -> Sum:
    terms = a.terms.copy()
    for factors, value in b.terms.items():
        if total := _total(terms.get(factors, 0.0), sign * value):
            terms[factors] = total
        else:
            del terms[factors]
    offset = _total(a.offset, sign * b.offset)
    if math.isinf(offset):
        raise OverflowError
    return Sum(terms, offset)


def times(a: Factors, b: Factors) -> Factors:
    exponents = dict(a)
    for atom, exponent in b:
        if total := _total(exponents.get(atom, 0.0), exponent):
            exponents[atom] = total
        else:
            del exponents[atom]
    return tuple(sorted(exponents.items()))


def raised(factors: Factors, exponent: float) -> Factors:
    """Each exponent times this one. The caller knows that the signs allow it."""
    if any(abs(inner * exponent) > _LARGEST_EXPONENT for _, inner in factors):
        raise OverflowError
    return tuple((atom, checked(inner * exponent)) for atom, inner in factors)


def common_scale(sums: Iterable[Sum]) -> float:
    """The positive scale whose removal leaves the fewest coefficients to print."""
    counts: dict[float, int] = {}
    for each in sums:
        for factors, value in each.terms.items():
            if not is_reciprocal(factors):
                counts[abs(value)] = counts.get(abs(value), 0) + 1
    return max(counts, key=lambda scale: (counts[scale], scale == 1.0), default=1.0)


def is_reciprocal(factors: Factors) -> bool:
    """Whether a coefficient costs no node, as in 2/x against 1/x."""
    return all(exponent < 0 for _, exponent in factors)


def is_all_negative(a: Sum) -> bool:
    """Whether every term, and the offset if there is one, has a minus sign."""
    return a.offset <= 0 and max(a.terms.values()) < 0


def _total(a: float, b: float) -> float:
    total = a + b
    return 0.0 if abs(total) <= _ROUNDING * abs(a) else total
