"""Choosing, among the ways to write one formula, the way that a person would.

The fewest nodes need not read best: ``8.142857/((q + 1.587302)/p + 3.015873)`` is
``5.13*p/(0.63*q + 1.9*p + 1)``. The one move here takes a factor out of a sum, or into it.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from graftwood.formulas.algebra.drafts import ADD, DIV, MUL, NEG, SUB
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Node, Nodes, Variable, substituted, subtree_sizes
from graftwood.formulas.simplifying import Simplify
from graftwood.formulas.spelling import SIMPLE_VALUES

# What each of these adds to a formula's burden, beside one for each node.
_DIGIT, _MINUS, _REPEATED_COLUMN, _DIVISION, _STACKED_DIVISION = 0.4, 0.2, 0.3, 0.3, 3.0
# A constant has so few digits if they match it to this share. Fractions and pi count as two.
_MATCH, _MOST_DIGITS, _SIMPLE_DIGITS = 1e-12, 10, 2


def restated(formula: Formula, simplify: Simplify, has_time: Callable[[], bool]) -> Formula:
    """An equal formula of less burden, up to rounding.

    >>> from graftwood.formulas.simplifying import simplify
    >>> formula = Formula.parse("b*sqrt((a/b)**2 + 1)", ["a", "b"])
    >>> restated(formula, lambda each: simplify(each, [], positive=[0, 1]), lambda: True)
    Formula('sqrt(a**2 + b**2)')
    """
    while True:
        best, least = formula, burden(formula)
        for at, factor, inverse in _moves(formula.nodes):
            if not has_time():
                return best
            other = _multiplied_through(formula, at, factor, inverse, simplify)
            if other.nodes.count(DIV) <= formula.nodes.count(DIV) and burden(other) < least:
                best, least = other, burden(other)
        if best is formula:
            return formula
        formula = best


def burden(formula: Formula) -> float:
    """How hard a formula is to read, in nodes."""
    nodes, sizes = formula.nodes, subtree_sizes(formula.nodes)
    constants = [node for node in nodes if isinstance(node, float)]
    variables = sum(isinstance(node, Variable) for node in nodes)
    divisors = (at + 1 + sizes[at + 1] for at, node in enumerate(nodes) if node is DIV)
    stacked = sum(nodes[at] is DIV for root in divisors for at in _walk(nodes, sizes, root, MUL))
    return (
        len(nodes)
        + _DIGIT * sum(_digits(abs(constant)) for constant in constants)
        + _MINUS * (nodes.count(SUB) + nodes.count(NEG) + sum(each < 0 for each in constants))
        + _REPEATED_COLUMN * (variables - len(formula.columns))
        + _DIVISION * nodes.count(DIV)
        + _STACKED_DIVISION * stacked
    )


@lru_cache(maxsize=1024)
def _digits(size: float) -> int:
    is_simple = np.abs(SIMPLE_VALUES - size).min() <= _MATCH * size
    counts = range(1, _SIMPLE_DIGITS if is_simple else _MOST_DIGITS)
    return next(
        (n for n in counts if abs(float(f"{size:.{n}g}") - size) <= _MATCH * size), counts.stop
    )


def _walk(nodes: Nodes, sizes: list[int], root: int, *also: Node) -> Iterator[int]:
    """The positions of a sum's signs and the roots of its terms, looking into ``also`` too."""
    at = root
    while at < root + sizes[root]:
        yield at
        at += 1 if nodes[at] in (ADD, SUB, *also) else sizes[at]


def _moves(nodes: Nodes) -> Iterator[tuple[int, Nodes, Nodes]]:
    """The root of each sum, with each factor to try on it and that factor's inverse."""
    sizes, seen = subtree_sizes(nodes), set[int]()
    for root, node in enumerate(nodes):
        if node not in (ADD, SUB) or root in seen:
            continue
        seen.update(_walk(nodes, sizes, root))
        inside = range(root, root + sizes[root])
        starts = (at + 1 + sizes[at + 1] for at in inside if nodes[at] is DIV)
        divisors = [nodes[at : at + sizes[at]] for at in starts]
        divisors += [(variable,) for part in divisors for variable in _variables(part)]
        for part in dict.fromkeys(divisors):
            for factor in (part, (MUL, *part, *part)):
                yield root, factor, (DIV, 1.0, *factor)
        variables = _variables(nodes[root : inside.stop])
        for variable in dict.fromkeys(each for each in variables if variables.count(each) > 1):
            yield root, (DIV, 1.0, variable), (variable,)
        constants = (abs(each) for at in inside if isinstance(each := nodes[at], float) and each)
        for size in dict.fromkeys([1.0, *constants]):
            yield from ((root, (sign / size,), (sign * size,)) for sign in (1, -1))


def _variables(nodes: Nodes) -> list[Variable]:
    return [node for node in nodes if isinstance(node, Variable)]


def _multiplied_through(
    formula: Formula, root: int, factor: Nodes, inverse: Nodes, simplify: Simplify
) -> Formula:
    """The sum and what is around it are simplified apart, or the move would be undone."""
    nodes, names, sizes = formula.nodes, formula.names, subtree_sizes(formula.nodes)
    terms: list[Node] = []
    for at in _walk(nodes, sizes, root):
        is_sign = nodes[at] in (ADD, SUB)
        terms += [nodes[at]] if is_sign else [MUL, *factor, *nodes[at : at + sizes[at]]]
    inner, hole = simplify(Formula(tuple(terms), names)).nodes, len(names)
    around = (*nodes[:root], MUL, *inverse, Variable(hole), *nodes[root + sizes[root] :])
    outer = simplify(Formula(around, (*names, "the sum"))).nodes
    return Formula(substituted(outer, lambda at: inner if at == hole else [Variable(at)]), names)
