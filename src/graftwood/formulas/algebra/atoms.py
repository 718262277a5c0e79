"""The table of a formula's atoms, and what is known of their signs."""

import sys
from collections.abc import Collection, Hashable
from enum import IntEnum
from typing import NamedTuple

from graftwood.formulas.algebra.drafts import Draft, leaf
from graftwood.formulas.algebra.sums import Factors, Sum
from graftwood.formulas.nodes import Variable

# The kind of an atom that stands for a sum or a product in brackets.
GROUP = "()"


class Sign(IntEnum):
    """What is known of a value wherever it is finite. Higher says more."""

    UNKNOWN = 0
    NOT_NEGATIVE = 1
    POSITIVE = 2


class Atom(NamedTuple):
    """``kind`` is ``GROUP`` or the name of a function that has rules, applied to ``inner``."""

    draft: Draft
    sign: Sign = Sign.UNKNOWN
    kind: str = ""
    inner: Sum = Sum({})


class Atoms(dict[int, Atom]):
    """Atoms by number. Equal subtrees get the same number, which is how like terms are found."""

    def __init__(self, positive: Collection[int]) -> None:
        self.positive = positive
        self.numbers: dict[Hashable, int] = {}

    def column(self, variable: Variable) -> int:
        if variable.column not in self:
            sign = Sign.POSITIVE if variable.column in self.positive else Sign.UNKNOWN
            self[variable.column] = Atom(leaf(variable), sign)
        return variable.column

    def enter(self, key: Hashable, atom: Atom) -> int:
        # Counting down, as trees are read last to first: a sorted product then has its columns
        # first and its other factors in their written order.
        number = self.numbers.setdefault(key, sys.maxsize - len(self.numbers))
        self.setdefault(number, atom)
        return number

    def sign_of_power(self, atom: int, exponent: float) -> Sign:
        # A fractional power of a negative number is not finite.
        return max(self[atom].sign, Sign.UNKNOWN if exponent % 2 == 1 else Sign.NOT_NEGATIVE)

    def sign_of_product(self, factors: Factors) -> Sign:
        return min(self.sign_of_power(atom, exponent) for atom, exponent in factors)

    def sign_of_sum(self, a: Sum) -> Sign:
        if a.offset < 0 or min(a.terms.values()) < 0:
            return Sign.UNKNOWN
        signs = [self.sign_of_product(factors) for factors in a.terms]
        if Sign.UNKNOWN in signs:
            return Sign.UNKNOWN
        return Sign.POSITIVE if a.offset else max(signs)

    def lone(self, factors: Factors, kind: str) -> Atom | None:
        """The atom, if the product is just one of this kind."""
        if len(factors) == 1 and factors[0][1] == 1.0 and self[factors[0][0]].kind == kind:
            return self[factors[0][0]]
        return None
