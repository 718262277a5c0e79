"""The same formula in fewer nodes and with fewer constants, fast enough to use inside a search.

Each subtree is carried both in normal form and as the formula writes it. The written form is the
fallback at every level, so the result is never larger than the input.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from graftwood.formulas.algebra import drafts, sums
from graftwood.formulas.algebra.atoms import Atom, Sign
from graftwood.formulas.algebra.drafts import ADD, DIV, MUL, NEG, SUB, Draft
from graftwood.formulas.algebra.rules import Algebra
from graftwood.formulas.algebra.sums import Sum
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Node, Variable, flatten, fold, subtree_sizes
from graftwood.primitives.catalogue import primitive
from graftwood.primitives.record import Primitive, Scaling

_EXPONENTS = {"inv": -1.0, "square": 2.0, "cube": 3.0, "sqrt": 0.5}
# f(-x) is this times f(x).
_PARITIES = {"cos": 1.0, "sin": -1.0, "tan": -1.0, "tanh": -1.0, "asin": -1.0, "atan": -1.0}

# ``simplify`` with its functions and signs given.
Simplify = Callable[[Formula], Formula]


class _Value(NamedTuple):
    normal: Sum
    given: Draft


def simplify(
    formula: Formula, functions: Collection[str], positive: Collection[int] = ()
) -> Formula:
    """A formula that is no larger and, up to rounding, equal wherever this one is finite.

    Rows on which this one passes through an infinity, as ``exp(-1/x)`` does at 0, are exempt.

    It uses only ``functions``, the primitives of ``formula``, and add, sub, mul and neg.
    ``positive`` lists the positions of columns that are known to be above zero.

    >>> formula = Formula.parse("0 + 3*sqrt(4*length)/sqrt(g)", ["length", "g"])
    >>> simplify(formula, ["div", "sqrt"])
    Formula('6*sqrt(length/g)')
    """
    allowed = {primitive(name).name for name in functions}
    allowed.update(node.name for node in formula.nodes if isinstance(node, Primitive))
    with np.errstate(all="ignore"):
        draft = _Simplifier(Algebra(allowed, positive)).run(formula.nodes)
    return Formula(flatten(draft.tree), formula.names)


class _Simplifier:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra

    def run(self, nodes: Sequence[Node]) -> Draft:
        stack: list[_Value] = []
        for item in reversed(list(_conditions_whole(nodes))):
            if isinstance(item, Primitive):
                stack.append(self._branch(item, [stack.pop() for _ in item.arguments]))
            else:
                stack.append(self._leaf(item))
        return self._best(stack[0])

    def _leaf(self, item: Variable | float | Draft) -> _Value:
        atoms = self.algebra.atoms
        if isinstance(item, Variable):
            atom = atoms.column(item)
            return _Value(Sum({((atom, 1.0),): 1.0}), atoms[atom].draft)
        draft = item if isinstance(item, Draft) else drafts.leaf(float(item))
        if isinstance(draft.root, float) and math.isfinite(draft.root):
            return _Value(Sum({}, draft.root), draft)
        sign = Sign.NOT_NEGATIVE if isinstance(draft.root, Primitive) else Sign.UNKNOWN
        atom = atoms.enter(flatten(draft.tree), Atom(draft, sign))
        return _Value(Sum({((atom, 1.0),): 1.0}), draft)

    def _branch(self, record: Primitive, arguments: list[_Value]) -> _Value:
        normals = [argument.normal for argument in arguments]
        if record.name == "if" and not normals[0].terms:
            return arguments[1 if normals[0].offset else 2]
        given = drafts.branch(record, [self._operand(record, value) for value in arguments])
        try:
            normal = self._normal(record, normals)
        except ArithmeticError:
            normal = None
        if normal is None:
            key = record, *(each.key for each in normals)
            given = drafts.branch(record, [self._best(value) for value in arguments])
            normal = Sum({((self.algebra.atoms.enter(key, Atom(given)), 1.0),): 1.0})
        if not normal.terms:
            return _Value(normal, drafts.leaf(normal.offset))
        if normal.is_product and given.root is not ADD and given.root is not SUB:
            self.algebra.writer.remember(normal, given)
        return _Value(normal, given)

    def _operand(self, record: Primitive, value: _Value) -> Draft:
        """A chain of sums or of products is written once, where it ends."""
        root = value.given.root
        if value.given.size == 1 or record is ADD or record is SUB:
            return value.given
        if (record is MUL or record is DIV) and root is not ADD and root is not SUB:
            return value.given
        return self._best(value)

    def _best(self, value: _Value) -> Draft:
        given = value.given
        if given.size == 1:
            return given
        draft = self.algebra.write(value.normal)
        if given.root is ADD or given.root is SUB:
            return given if given.size < draft.size else draft
        return given if (given.size, given.digits) < (draft.size, draft.digits) else draft

    def _normal(self, record: Primitive, arguments: list[Sum]) -> Sum | None:
        """The normal form of a primitive's result, or ``None`` if no rule looks into it."""
        a, b = arguments[0], arguments[-1]
        if not (a.terms or b.terms or record.name == "if"):
            value = drafts.folded(record, [argument.offset for argument in arguments])
            return None if value is None else Sum({}, value)
        if record is ADD or record is SUB:
            return sums.plus(a, b, 1.0 if record is ADD else -1.0)
        if record is MUL or record is DIV:
            return self.algebra.product(a, b, 1.0 if record is MUL else -1.0)
        if record.arity == 1:
            return self._unary(record, a)
        if record.name == "pow":
            return None if b.terms else self.algebra.power(a, b.offset)
        if record.name == "if":
            return b if arguments[1] == b else None
        return self._extreme(record, a, b) if record.scaling is Scaling.TOGETHER else None

    def _unary(self, record: Primitive, a: Sum) -> Sum:
        algebra, name = self.algebra, record.name
        if record is NEG:
            return sums.scaled(a, -1.0)
        if name in _EXPONENTS:
            return algebra.power(a, _EXPONENTS[name])
        if rule := {"exp": algebra.exp, "log": algebra.log, "abs": algebra.abs}.get(name):
            return rule(a)
        if name == "protected_sqrt":
            scale = sums.common_scale([a])
            return sums.term(math.sqrt(scale), algebra.function(name, sums.divided(a, scale)))
        if name in _PARITIES and sums.is_all_negative(a):
            return sums.term(_PARITIES[name], algebra.function(name, sums.scaled(a, -1.0)))
        return Sum({algebra.function(name, a): 1.0})

    def _extreme(self, record: Primitive, a: Sum, b: Sum) -> Sum:
        """``max(2*x, 6)`` as ``2*max(x, 3)``, and the same for ``min``."""
        if a == b:
            return a
        scale = sums.common_scale([a, b])
        a, b = sums.divided(a, scale), sums.divided(b, scale)
        draft = drafts.binary(record, self.algebra.write(a), self.algebra.write(b))
        atom = self.algebra.atoms.enter((record, frozenset((a.key, b.key))), Atom(draft))
        return sums.term(scale, ((atom, 1.0),))


def _conditions_whole(nodes: Sequence[Node]) -> Iterator[Node | Draft]:
    """The nodes, with each condition as one item that has had exact changes only.

    Algebra could flip a condition, by rounding at a tie or by giving a value to what was NaN.
    """
    sizes: list[int] = []
    end = 0
    for at, node in enumerate(nodes):
        if at < end:
            continue
        if isinstance(node, Primitive) and node.result is bool:
            sizes = sizes or subtree_sizes(nodes)
            end = at + sizes[at]
            yield fold(nodes[at:end], drafts.leaf, drafts.exact_branch)
        else:
            yield node
