"""Finding fewer variables to search over, from the symmetries of a formula that fits well.

A close approximation has nearly the derivatives of the law, however wrong its form. If those by two
columns keep one ratio, the law sees only a sum of the two. And if the derivatives by the logarithms
span few directions, the law is a product of powers times a function of a few such products: what
dimensional analysis would give, but with no units needed.
"""

from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Nodes, Variable
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.runtime.arrays import Floats

_NUDGE = 1e-6
# How far the derivatives may be from a symmetry, as a share of themselves, in the median row.
_TOLERANCE = 0.06
# How far an exponent may be from a multiple of a half, and a ratio from 1.
_EXPONENT_TOLERANCE, _RATIO_TOLERANCE = 0.2, 0.05
_LARGEST_EXPONENT, _MOST_COLUMNS, _MOST_BASES = 8, 12, 200
_ADD, _MUL, _DIV, _SQRT = (PRIMITIVES[name] for name in ("add", "mul", "div", "sqrt"))


class Frame(NamedTuple):
    """The target is taken to be ``factor`` times a function of the ``features``, or if those
    are ``None`` of the user's columns."""

    features: tuple[Nodes, ...] | None
    factor: Nodes = (1.0,)


def frame_of(formula: Formula, X: Floats) -> Frame | None:
    """The frame that the formula suggests over these rows, if any."""
    if not 1 <= len(formula.columns) <= _MOST_COLUMNS:
        return None
    with np.errstate(all="ignore"):
        outputs = formula.evaluate(X)
        slopes = {(Variable(c),): _slope(formula, X, c, outputs) for c in formula.columns}
        if not (np.isfinite(outputs).all() and np.isfinite(list(slopes.values())).all()):
            return None
        merged = _with_sums(dict(slopes.items()))
        sums = Frame(tuple(merged)) if len(merged) < len(slopes) else None
        values = np.array([Formula(nodes, formula.names).evaluate(X) for nodes in merged])
        products = _products(list(merged), values, np.array(list(merged.values())), outputs)
    return products or sums


def _slope(formula: Formula, X: Floats, column: int, outputs: Floats) -> Floats:
    nudged, step = X.copy(), _NUDGE * np.maximum(np.abs(X[:, column]), 1e-3 * X[:, column].std())
    nudged[:, column] += step
    return (formula.evaluate(nudged) - outputs) / step


def _with_sums(slopes: dict[Nodes, Floats]) -> dict[Nodes, Floats]:
    """Merge each pair of features whose slopes keep one ratio."""
    for first, second in combinations(list(slopes), 2):
        if first in slopes and second in slopes:
            ratios = slopes[second] / slopes[first]
            ratio = float(np.median(ratios))
            if np.quantile(np.abs(ratios / ratio - 1), 0.7) < _TOLERANCE:
                is_unit = abs(abs(ratio) - 1) < _RATIO_TOLERANCE
                ratio = float(np.sign(ratio)) if is_unit else float(f"{ratio:.4g}")
                slopes[_ADD, *first, _MUL, ratio, *second] = slopes.pop(first)
                del slopes[second]
    return slopes


def _products(
    features: list[Nodes], values: Floats, slopes: Floats, outputs: Floats
) -> Frame | None:
    """Each row's outputs and derivatives by logarithms lie in the span of the sought exponents."""
    rows = np.c_[outputs, (values * slopes).T]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    if not np.isfinite(rows).all():
        return None
    directions = np.linalg.eigh(rows.T @ rows)[1].T[::-1]
    has_root = np.r_[True, (values > 0).all(axis=1)]
    for rank in range(1, len(features) + 1):
        exponents = _sparsest(directions[:rank], has_root)
        if exponents is not None and _spans(exponents, rows):
            factor, *groups = (_product(features, row[1:]) for row in exponents)
            # With no group, what the product leaves is a correction too small for float32 to see.
            return Frame(tuple(groups), factor) if groups else Frame(None, factor)
    return None


def _sparsest(directions: Floats, has_root: Floats) -> Floats | None:
    """The simplest basis of halves whose first row alone holds the outputs, if there is one."""
    rank, count = directions.shape
    pivots = [(0, *rest) for rest in islice(combinations(range(1, count), rank - 1), _MOST_BASES)]
    squares = directions[:, pivots].transpose(1, 0, 2)
    squares = squares[np.abs(np.linalg.det(squares)) > 1e-3]
    bases = np.linalg.solve(squares, directions[None])
    halves = np.round(2 * bases) / 2
    fitting = (np.abs(bases - halves) < _EXPONENT_TOLERANCE) & (np.abs(halves) <= _LARGEST_EXPONENT)
    halves = halves[(fitting & (has_root | (halves % 1 == 0))).all(axis=(1, 2))]
    costs = (np.abs(halves) + (halves != 0) + 2 * (halves % 1)).sum(axis=(1, 2))
    return halves[costs.argmin()] if len(halves) else None


def _spans(exponents: Floats, rows: Floats) -> bool:
    """Whether what the exponents leave out is small, in each column's own terms."""
    basis = np.linalg.qr(exponents.T)[0]
    left = np.abs(rows - rows @ basis @ basis.T)
    return bool((left.mean(axis=0) < _TOLERANCE * np.abs(rows).mean(axis=0)).all())


def _product(features: list[Nodes], exponents: Floats) -> Nodes:
    nodes: Nodes = (1.0,)
    for feature, exponent in zip(features, exponents.tolist(), strict=True):
        factors = [feature] * int(abs(exponent)) + [(_SQRT, *feature)] * (exponent % 1 != 0)
        for factor in factors:
            nodes = (_MUL if exponent > 0 else _DIV, *nodes, *factor)
    return nodes
