"""The identities of products, powers, exp and log, each valid wherever its left side is finite.

A rule that would make a wild constant raises ``ArithmeticError``.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import reduce

from graftwood.formulas.algebra import sums
from graftwood.formulas.algebra.atoms import GROUP, Atom, Atoms, Sign
from graftwood.formulas.algebra.drafts import Draft, binary, unary
from graftwood.formulas.algebra.sums import Factors, Sum
from graftwood.formulas.algebra.writing import Writer
from graftwood.primitives.catalogue import PRIMITIVES

# The offset in exp(x - 700) keeps the value in range, so only small ones become scales.
_LARGEST_EXP_OFFSET = 50.0
_SIGNS = {"exp": Sign.POSITIVE, "abs": Sign.NOT_NEGATIVE, "protected_sqrt": Sign.NOT_NEGATIVE}
# Looking for shared factors recurses, at most once for each term.
_MOST_FACTORED_TERMS = 24


class Algebra:
    """Operations on sums. An argument may be a constant only where a method says so."""

    def __init__(self, allowed: Collection[str], positive: Collection[int]) -> None:
        self.allowed = allowed
        self.atoms = Atoms(positive)
        self.writer = Writer(self.atoms, allowed)

    def write(self, a: Sum) -> Draft:
        """The smallest tree that the rules find for a sum or a constant."""
        if 1 < len(a.terms) <= _MOST_FACTORED_TERMS:
            with suppress(ArithmeticError):
                a = self._factored(self._logs_gathered(a))
        return self.writer.sum(a)

    def product(self, a: Sum, b: Sum, exponent: float = 1.0) -> Sum:
        """``a*b``, or with an exponent of -1 ``a/b``. Either may be a constant."""
        if not b.terms:
            return sums.scaled(a, b.offset) if exponent > 0 else sums.divided(a, b.offset)
        if not a.terms and (exponent > 0 or not a.offset):
            return sums.scaled(b, a.offset)
        # Right before left, the order in which atoms are numbered.
        (b_scale, b_factors), (scale, factors) = self._as_term(b), self._as_term(a)
        if exponent > 0:
            return self._settled(scale * b_scale, sums.times(factors, b_factors))
        return self._settled(scale / b_scale, sums.times(factors, sums.raised(b_factors, -1.0)))

    def power(self, a: Sum, exponent: float) -> Sum:
        if exponent in (0.0, 1.0):
            return a if exponent else Sum({}, 1.0)
        is_whole = exponent % 1 == 0
        scale, factors = self._as_term(a) if is_whole else self._as_radicand(a)
        return self._settled(scale**exponent, sums.raised(factors, exponent))

    def exp(self, a: Sum) -> Sum:
        """Also of a constant. Logarithms and a small offset leave the argument as factors."""
        offset = a.offset if abs(a.offset) <= _LARGEST_EXP_OFFSET or not a.terms else 0.0
        logs = {
            factors: log.inner
            for factors, scale in a.terms.items()
            if (log := self.atoms.lone(factors, "log")) and self.writer.can_raise(scale)
        }
        rest = Sum({f: scale for f, scale in a.terms.items() if f not in logs}, a.offset - offset)
        has_rest = rest.terms or rest.offset
        result = sums.term(math.exp(offset), self._exponential(rest) if has_rest else ())
        for factors, inner in logs.items():
            result = self.product(result, self.power(inner, a.terms[factors]))
        return result

    def _exponential(self, a: Sum) -> Factors:
        """``exp(n*log(x))`` as ``x**n``."""
        if a.is_product and "pow" in self.allowed:
            ((factors, scale),) = a.terms.items()
            for power in factors:
                others = tuple(other for other in factors if other != power)
                if others and (log := self.atoms.lone((power,), "log")):
                    parts = self.write(log.inner), self.writer.term(others, scale)
                    atom = Atom(binary(PRIMITIVES["pow"], *parts), Sign.POSITIVE)
                    return ((self.atoms.enter(("exp", a.key), atom), 1.0),)
        return self.function("exp", a)

    def log(self, a: Sum) -> Sum:
        """The scale, exponentials and a lone exponent leave the argument."""
        scale, factors = self._as_term(a, keep_sign=True)
        result, rest = Sum({}, math.log(abs(scale))), []
        for atom, exponent in factors:
            if self.atoms[atom].kind == "exp" and scale > 0:
                result = sums.plus(result, sums.scaled(self.atoms[atom].inner, exponent))
            else:
                rest.append((atom, exponent))
        if not rest:
            return result
        exponent = 1.0
        if len(rest) == 1 and scale > 0 and self._has_base_sign(*rest[0]):
            rest, exponent = [(rest[0][0], 1.0)], rest[0][1]
        inner = self._settled(math.copysign(1.0, scale), tuple(rest))
        return sums.plus(result, sums.term(exponent, self.function("log", inner)))

    def abs(self, a: Sum) -> Sum:
        scale, factors = self._as_term(a)
        unknown = tuple(power for power in factors if not self.atoms.sign_of_power(*power))
        known = tuple(power for power in factors if power not in unknown)
        rest = self.function("abs", self._settled(1.0, unknown)) if unknown else ()
        return self._settled(abs(scale), sums.times(known, rest))

    def function(self, name: str, inner: Sum) -> Factors:
        """A function of one argument as an atom."""
        key = name, inner.key
        if (atom := self.atoms.numbers.get(key)) is None:
            draft = unary(PRIMITIVES[name], self.write(inner))
            atom = self.atoms.enter(key, Atom(draft, _SIGNS.get(name, Sign.UNKNOWN), name, inner))
        return ((atom, 1.0),)

    def _group(self, inner: Sum) -> Factors:
        key = GROUP, inner.key
        if (atom := self.atoms.numbers.get(key)) is None:
            sign = self.atoms.sign_of_sum(inner)
            atom = self.atoms.enter(key, Atom(self.write(inner), sign, GROUP, inner))
        return ((atom, 1.0),)

    def _as_term(self, a: Sum, keep_sign: bool = False) -> tuple[float, Factors]:
        """A scale times factors. A sum gives up its common scale and becomes one factor."""
        if not a.terms:
            return a.offset, ()
        if a.is_product:
            ((factors, scale),) = a.terms.items()
            return scale, factors
        scale = sums.common_scale([a])
        if not keep_sign and (
            sums.is_all_negative(a) or (GROUP, sums.divided(a, -scale).key) in self.atoms.numbers
        ):
            scale = -scale
        return scale, self._group(sums.divided(a, scale))

    def _as_radicand(self, a: Sum) -> tuple[float, Factors]:
        """A positive scale times factors that can each be raised to a fraction."""
        scale, factors = self._as_term(a, keep_sign=True)
        doubtful = [power for power in factors if self.atoms[power[0]].sign < Sign.POSITIVE]
        if scale > 0 and len(doubtful) == 1:
            # With all else positive, this factor has the sign of the product.
            if self._has_base_sign(*doubtful[0]):
                return scale, factors
            if "abs" in self.allowed:
                atom, exponent = doubtful[0]
                ((absolute, _),) = self.function("abs", self._settled(1.0, ((atom, 1.0),)))
                return scale, sums.times(factors, ((atom, -exponent), (absolute, exponent)))
        if scale > 0 and all(self.atoms[atom].sign or power % 1 for atom, power in doubtful):
            return scale, factors
        return abs(scale), self._group(sums.term(math.copysign(1.0, scale), factors))

    def _has_base_sign(self, atom: int, exponent: float) -> bool:
        """Whether the base is not negative wherever the power is not."""
        return exponent % 2 != 0 or self.atoms[atom].sign > Sign.UNKNOWN

    def _settled(self, scale: float, factors: Factors) -> Sum:
        """The term, with needless brackets opened and its exponentials merged."""
        exponentials, opened = [], []
        for power in factors:
            atom, exponent = self.atoms[power[0]], power[1]
            if atom.kind == "exp":
                exponentials.append(power)
            elif atom.kind == GROUP and len(factors) == 1 and exponent == 1.0:
                return sums.scaled(atom.inner, scale)
            elif (atom.kind == GROUP and atom.inner.is_product and exponent % 1 == 0) or (
                atom.kind == "abs" and exponent % 2 == 0
            ):
                opened.append(power)
        if opened:
            powers = (self.power(self.atoms[number].inner, own) for number, own in opened)
            others = self._settled(scale, tuple(power for power in factors if power not in opened))
            return reduce(self.product, powers, others)
        if len(exponentials) > 1 or (exponentials and self._absorbs(*exponentials[0])):
            return self._exponentials_merged(scale, factors, exponentials)
        return sums.term(scale, factors)

    def _absorbs(self, exponential: int, exponent: float) -> bool:
        """Whether an exponent is better inside: exp(3*x)**2 is, and 1/exp(x) is not."""
        if exponent == 1.0:
            return False
        scales = self.atoms[exponential].inner.terms.values()
        return all(abs(scale) != 1.0 for scale in scales)

    def _exponentials_merged(
        self, scale: float, factors: Factors, exponentials: Sequence[tuple[int, float]]
    ) -> Sum:
        argument = Sum({})
        for atom, exponent in exponentials:
            argument = sums.plus(argument, sums.scaled(self.atoms[atom].inner, exponent))
        others = tuple(power for power in factors if power not in exponentials)
        return self.product(self._settled(scale, others), self.exp(argument))

    def _logs_gathered(self, a: Sum) -> Sum:
        """``c*log(x) - c*log(y)`` as ``c*log(x/y)``."""
        alike: dict[float, dict[Factors, float]] = {}
        for factors, scale in a.terms.items():
            if self.atoms.lone(factors, "log"):
                alike.setdefault(abs(scale), {})[factors] = scale
        for terms in alike.values():
            if len(terms) > 1:
                shared, argument = max(terms.values()), Sum({}, 1.0)
                for ((atom, _),), scale in terms.items():
                    argument = self.product(argument, self.atoms[atom].inner, scale / shared)
                if argument.terms:
                    a = self._replaced(a, terms, sums.scaled(self.log(argument), shared))
        return a

    def _factored(self, a: Sum) -> Sum:
        """``x*y + x*z`` as ``x*(y + z)``. Unlike powers of ``x`` stay apart, as a polynomial's."""
        left = a.terms
        while len(left) > 1:
            powers = [power for factors in left for power in factors]
            if len(set(powers)) == len(powers):
                break
            counts = Counter(powers)
            best = max(counts, key=lambda p: (counts[p] - 1) * (self.atoms[p[0]].draft.size + 1))
            terms = {factors: scale for factors, scale in left.items() if best in factors}
            left = {factors: scale for factors, scale in left.items() if best not in factors}
            shared = tuple(p for p in next(iter(terms)) if all(p in factors for factors in terms))
            inner = {tuple(p for p in f if p not in shared): scale for f, scale in terms.items()}
            offset = inner.pop((), 0.0)
            a = self._replaced(a, terms, self.product(Sum({shared: 1.0}), Sum(inner, offset)))
        return a

    def _replaced(self, a: Sum, terms: dict[Factors, float], by: Sum) -> Sum:
        """The sum with ``by`` in the place of these terms, if that takes fewer nodes."""
        first = list(a.terms).index(next(iter(terms)))
        kept = [item for item in a.terms.items() if item[0] not in terms]
        result = sums.plus(
            sums.plus(Sum(dict(kept[:first]), a.offset), by), Sum(dict(kept[first:]))
        )
        return result if self.writer.sum(result).size < self.writer.sum(a).size else a
