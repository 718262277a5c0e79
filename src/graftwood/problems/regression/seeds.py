"""Sums of simple terms found by stepwise regression, which give the search a running start."""

from collections.abc import Collection, Iterator
from itertools import combinations

import numpy as np
from scipy.stats import rankdata

from graftwood.formulas.evaluating import evaluate
from graftwood.formulas.nodes import Nodes, Variable, function_names
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.problems.regression.rows import Rows
from graftwood.runtime.arrays import Floats

MOST_TERMS = 24
_MOST_COLUMNS, _MOST_PAIRED = 200, 10
_KNOTS = (0.15, 0.5, 0.85)
# A term that adds less than this share of itself to those before it is lost in float32.
_NEW_SHARE = 1e-4


def stepwise_sums(rows: Rows, functions: Collection[str], max_size: int) -> list[list[list[Nodes]]]:
    """The stages of two forward selections: among the columns, and among simple terms too."""
    X, y, pull = rows.X, rows.y - rows.centre, rows.pull / rows.pull.max()
    y /= np.abs(y).max() or 1
    most_terms = min((max_size + 1) // 2, MOST_TERMS, len(y) - 2)
    ranked = np.argsort(-relevance(X, y), kind="stable")[:_MOST_COLUMNS]
    columns: list[Nodes] = [(Variable(int(column)),) for column in ranked]
    linear = _forward(columns, X, y, pull, most_terms)
    leading = list(dict.fromkeys([*linear[: _MOST_PAIRED // 2 + 2], *columns]))[:_MOST_PAIRED]
    allowed = simple_terms(leading, leading, X, functions)
    curved = _forward([*dict.fromkeys([*linear, *leading]), *allowed], X, y, pull, most_terms)
    return [[terms[: count + 1] for count in range(len(terms))] for terms in (linear, curved)]


def relevance(X: Floats, y: Floats) -> Floats:
    """How much of the target's ranks each column, or its distance from its mean, explains.

    A factor that takes both signs shows only in the target's own distance from its middle.
    If ``y`` has several columns, the one that is best explained counts.
    """
    ranks = rankdata(y.reshape(len(y), -1), axis=0) - (len(y) + 1) / 2
    centred = X - X.mean(axis=0)
    far, far_ranks = (np.abs(each) - np.abs(each).mean(axis=0) for each in (centred, ranks))
    pairs = (ranks, centred), (ranks, far), (far_ranks, far)
    return np.asarray(np.sum([squared_correlations(*pair) for pair in pairs], axis=0).max(axis=0))


def squared_correlations(Y: Floats, X: Floats) -> Floats:
    """Of each centred column of ``Y`` with each of ``X``."""
    spreads = np.outer(np.einsum("ij,ij->j", Y, Y), np.einsum("ij,ij->j", X, X))
    return np.asarray(np.square(Y.T @ X) / np.maximum(spreads, 1e-300))


def simple_terms(
    columns: list[Nodes], paired: list[Nodes], X: Floats, functions: Collection[str]
) -> list[Nodes]:
    """Curves and steps in each of ``columns``, and products and ratios among ``paired``."""
    terms = _simple_terms(columns, paired, X)
    return [term for term in terms if function_names(term) <= {*functions}]


def _simple_terms(columns: list[Nodes], paired: list[Nodes], X: Floats) -> Iterator[Nodes]:
    named = PRIMITIVES
    for column in columns:
        yield from ((named[name], *column) for name in ("square", "sqrt", "log"))
        yield named["div"], 1.0, *column
        values = evaluate(column, X)
        steepness = 2 / float(values.std())
        for knot in np.unique(np.quantile(values, _KNOTS)).tolist():
            yield named["tanh"], named["add"], named["mul"], steepness, *column, -steepness * knot
    for first, second in combinations(paired, 2):
        yield named["mul"], *first, *second
        yield named["div"], *first, *second
        yield named["div"], *second, *first


def _forward(terms: list[Nodes], X: Floats, y: Floats, pull: Floats, most: int) -> list[Nodes]:
    """Take, again and again, the term that explains most of what is left for its size."""
    outputs = np.array([*(evaluate(term, X) for term in terms), y])
    outputs[~(np.abs(outputs) < 1e6).all(axis=1)] = 0
    outputs = (outputs - (outputs @ pull)[:, None] / pull.sum()) * np.sqrt(pull)
    gram = outputs @ outputs.T
    least, sizes = _NEW_SHARE * gram.diagonal()[:-1], np.array([len(term) + 3 for term in terms])
    chosen: list[Nodes] = []
    while len(chosen) < most and (is_new := gram.diagonal()[:-1] > least).any():
        gains = np.square(gram[-1, :-1]) / np.where(is_new, gram.diagonal()[:-1], np.inf)
        best = int(np.where(is_new, gains / sizes, -1).argmax())
        chosen.append(terms[best])
        gram -= np.outer(gram[best], gram[best] / gram[best, best])
    return chosen
