"""From the normal form back to a tree, with few nodes and only the primitives allowed."""

from collections.abc import Collection
from typing import NamedTuple

from graftwood.formulas.algebra.atoms import Atoms
from graftwood.formulas.algebra.drafts import ADD, DIV, MUL, NEG, SUB, Draft, binary, leaf, unary
from graftwood.formulas.algebra.sums import Factors, Sum
from graftwood.primitives.catalogue import PRIMITIVES

_POW, _INV, _SQRT = PRIMITIVES["pow"], PRIMITIVES["inv"], PRIMITIVES["sqrt"]
_WHOLE_POWERS = ((2.0, PRIMITIVES["square"]), (3.0, PRIMITIVES["cube"]))
_ONE = leaf(1.0)
# Stands for what the allowed primitives cannot write, and loses to any other draft.
_IMPOSSIBLE = Draft(10**12, 0, _ONE.tree)
# Exponents up to this, in steps of its reciprocal, can be written without pow.
_MOST_COMPOSED = 16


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
            return binary(MUL, base, self._power(base, exponent - 1.0))
        if "sqrt" in self.allowed:
            return unary(_SQRT, self._power(base, 2 * exponent))
        return _IMPOSSIBLE


def _multiplied(drafts: list[Draft]) -> Draft:
    product = drafts[0]
    for draft in drafts[1:]:
        product = binary(MUL, product, draft)
    return product
