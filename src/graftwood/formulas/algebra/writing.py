"""From the normal form back to a tree, with few nodes and only the primitives allowed."""

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from graftwood.formulas.algebra.atoms import GROUP, Atoms
from graftwood.formulas.algebra.drafts import ADD, DIV, MUL, NEG, SUB, Draft, binary, leaf, unary
from graftwood.formulas.algebra.sums import Factors, Sum, divided, is_reciprocal, scaled
from graftwood.primitives.catalogue import PRIMITIVES

_POW, _INV, _SQRT = PRIMITIVES["pow"], PRIMITIVES["inv"], PRIMITIVES["sqrt"]
_WHOLE_POWERS = ((2.0, PRIMITIVES["square"]), (3.0, PRIMITIVES["cube"]))
_ONE = leaf(1.0)
# Stands for what the allowed primitives cannot write, and loses to any other draft.
_IMPOSSIBLE = Draft(10**12, 0, _ONE.tree)
# Exponents up to this, in steps of its reciprocal, can be written without pow.
_MOST_COMPOSED = 16
# Writing a sum again with a new scale recurses into it.
_LARGEST_ABSORBING = 40


class _Part(NamedTuple):
    """An item of a sum: the draft of its magnitude, and the term it is or the terms it gathers."""

    draft: Draft
    scale: float
    content: Factors | Draft


class Writer:
    """Writes sums over these atoms."""

    def __init__(self, atoms: Atoms, allowed: Collection[str]) -> None:
        self.atoms = atoms
        self.allowed = allowed
        self._given: dict[tuple[Factors, float], Draft] = {}
        self._written: dict[tuple[Factors, float], Draft] = {}

    def remember(self, product: Sum, draft: Draft) -> None:
        """Note how the formula writes a term. That way stays if it is smaller or rounder."""
        (key,) = product.terms.items()
        if key not in self._given or draft.size < self._given[key].size:
            self._given[key] = draft
            self._written.pop(key, None)

    def sum(self, a: Sum) -> Draft:
        if not a.terms:
            return leaf(a.offset)
        if a.is_product:
            ((factors, scale),) = a.terms.items()
            return self.term(factors, scale)
        return self._joined(self._parts(a.terms), a.offset)

    def term(self, factors: Factors, scale: float) -> Draft:
        key = factors, scale
        if (draft := self._written.get(key)) is None:
            draft = self._product(factors, scale)
            if scale != 1.0 and len(factors) > 1:
                draft = self._absorbed(factors, scale, draft)
            given = self._given.get(key)
            if given and (given.size, given.digits) < (draft.size, draft.digits):
                draft = given
            self._written[key] = draft
        return draft

    def can_raise(self, exponent: float) -> bool:
        return self._power(_ONE, abs(exponent)).size < _IMPOSSIBLE.size

    def _parts(self, terms: dict[Factors, float]) -> list[_Part]:
        """The terms, with those that share a coefficient in brackets behind it."""
        parts = [_Part(self.term(f, abs(scale)), scale, f) for f, scale in terms.items()]
        scales = [abs(scale) for scale in terms.values() if abs(scale) != 1.0]
        if len(set(scales)) == len(scales):
            return parts
        for shared in dict.fromkeys(scale for scale in scales if scales.count(scale) > 1):
            alike = {f: scale for f, scale in terms.items() if abs(scale) == shared}
            scale = max(alike.values())
            inner = self._joined([_Part(self.term(f, 1.0), s / scale, f) for f, s in alike.items()])
            places = [at for at, part in enumerate(parts) if abs(part.scale) == shared]
            if inner.size + 2 < sum(parts[at].draft.size + 1 for at in places) - 1:
                parts = [part for part in parts if abs(part.scale) != shared]
                parts.insert(places[0], _Part(binary(MUL, leaf(shared), inner), scale, inner))
        return parts

    def _joined(self, parts: list[_Part], offset: float = 0.0) -> Draft:
        """The parts in order and then the offset, but for a lead that saves a ``neg``."""
        if offset:
            parts = [*parts, _Part(leaf(abs(offset)), offset, ())]
        lead, draft = self._lead(parts)
        for at, part in enumerate(parts):
            if at != lead:
                draft = binary(ADD if part.scale > 0 else SUB, draft, part.draft)
        return draft

    def _lead(self, parts: list[_Part]) -> tuple[int, Draft]:
        for at, part in enumerate(parts):
            if part.scale > 0 and part.content:
                return at, part.draft
        signed = [self._signed(part) for part in parts]
        lead = min(range(len(parts)), key=lambda at: signed[at].size - parts[at].draft.size)
        return lead, signed[lead]

    def _signed(self, part: _Part) -> Draft:
        if isinstance(part.content, Draft):
            return binary(MUL, leaf(part.scale), part.content)
        return self.term(part.content, part.scale) if part.content else leaf(part.scale)

    def _absorbed(self, factors: Factors, scale: float, plain: Draft) -> Draft:
        """``2*y*(3/x + 4)`` as ``y*(6/x + 8)``, and ``-y*(x - 1)`` as ``y*(1 - x)``."""
        for number, exponent in factors:
            atom = self.atoms[number]
            if atom.kind != GROUP or abs(exponent) != 1.0 or atom.draft.size > _LARGEST_ABSORBING:
                continue
            takes_sign = scale == -1.0 and exponent == 1.0
            if takes_sign or all(map(is_reciprocal, atom.inner.terms)):
                above, below = self._powers(tuple(p for p in factors if p[0] != number))
                with suppress(OverflowError):
                    inner = (scaled if exponent > 0 else divided)(atom.inner, scale)
                    (above if exponent > 0 else below).append(self.sum(inner))
                    draft = self._quotient(above, below)
                    return draft if draft.size < plain.size else plain
        return plain

    def _product(self, factors: Factors, scale: float) -> Draft:
        above, below = self._powers(factors)
        if abs(scale) != 1.0 or (scale < 0 and not above):
            above.insert(0, leaf(scale))
        elif scale < 0:
            above[0] = unary(NEG, above[0])
        return self._quotient(above, below)

    def _powers(self, factors: Factors) -> tuple[list[Draft], list[Draft]]:
        """What multiplies and what divides. Factors with one exponent share one power."""
        sides: tuple[list[Draft], list[Draft]] = [], []
        gathered: set[float] = set()
        for atom, exponent in factors:
            size = abs(exponent)
            if size == 1.0:
                sides[exponent < 0].append(self.atoms[atom].draft)
            elif size not in gathered:
                gathered.add(size)
                above = [self.atoms[other].draft for other, own in factors if own == size]
                below = [self.atoms[other].draft for other, own in factors if own == -size]
                base = self._quotient(above, below) if above else _multiplied(below)
                power = self._power(base, size)
                if not above and power.root is _POW:
                    sides[0].append(binary(_POW, base, leaf(-size)))
                else:
                    sides[not above].append(power)
        return sides

    def _quotient(self, above: list[Draft], below: list[Draft]) -> Draft:
        if not below:
            return _multiplied(above)
        divisor = _multiplied(below)
        if "div" in self.allowed and (above or "inv" not in self.allowed):
            return binary(DIV, _multiplied(above or [_ONE]), divisor)
        if "inv" in self.allowed:
            return _multiplied([*above, unary(_INV, divisor)])
        return _multiplied([*above, self._pow(divisor, -1.0)])

    def _power(self, base: Draft, exponent: float) -> Draft:
        if exponent == 1.0:
            return base
        direct, composed = self._pow(base, exponent), self._composed(base, exponent)
        return composed if composed.size < direct.size else direct

    def _pow(self, base: Draft, exponent: float) -> Draft:
        return binary(_POW, base, leaf(exponent)) if "pow" in self.allowed else _IMPOSSIBLE

    def _composed(self, base: Draft, exponent: float) -> Draft:
        """A power made of squares, cubes, roots and products."""
        if exponent > _MOST_COMPOSED or exponent * _MOST_COMPOSED % 1:
            return _IMPOSSIBLE
        for whole, record in _WHOLE_POWERS:
            if record.name in self.allowed and exponent % whole == 0:
                return unary(record, self._power(base, exponent / whole))
        if exponent > 1.0:
            rest = self._power(base, exponent - 1.0)
            return binary(MUL, rest, base) if rest.root is MUL else binary(MUL, base, rest)
        if "sqrt" in self.allowed:
            return unary(_SQRT, self._power(base, 2 * exponent))
        return _IMPOSSIBLE


def _multiplied(drafts: list[Draft]) -> Draft:
    product = drafts[0]
    for draft in drafts[1:]:
        product = binary(MUL, product, draft)
    return product
