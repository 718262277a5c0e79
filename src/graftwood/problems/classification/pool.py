"""The terms that every class may draw on, with their standardised outputs."""

import math
from dataclasses import dataclass

import numpy as np

from graftwood.formulas.evaluating import evaluate
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Nodes, Variable, default_names
from graftwood.problems.classification.labelled import Labelled
from graftwood.problems.regression.choosing import bends
from graftwood.problems.regression.rows import Rows
from graftwood.problems.regression.safety import Box, Probes
from graftwood.problems.regression.seeds import relevance, simple_terms
from graftwood.runtime.arrays import Floats

_MOST_COLUMNS, _MOST_CURVED, _MOST_PAIRED, _ROOM_FOR_EVOLVED = 500, 40, 16, 100
# A term whose deviation is a smaller share of its size is lost in rounding.
_LEAST_VARIATION, _LARGEST = 1e-5, 1e30

# What each part of a term must gain, in deviance.
_WEIGHT_PRICE, _BEND_PRICE, _CONSTANT_PRICE, _COLUMN_PRICE = 1.5, 7.0, 3.0, 2.0
# Beyond a crowd of columns, the luckiest gains twice the logarithm of their number.
_CROWD, _CROWD_SHARE = 30, 4.0
# On this many rows prices are doubled, since any gain would pay for a term that nobody needs.
_MANY_ROWS = 10_000
# On fewer rows than this, even a perfect column could not pay its full price.
_TINY_TABLE = 20
# A rough gain leaves out the prior but for this much, and is worth a fit at this share of a price.
_STEADYING, _HOPE = 0.3, 0.6


@dataclass(frozen=True, eq=False)
class Term:
    """A tree over the search's inputs. ``outputs`` are its values less ``mean``, over ``scale``."""

    nodes: Nodes
    outputs: Floats
    mean: float
    scale: float
    price: float


class Pool:
    """The simple terms stay. Of the evolved ones, the oldest gives way to a new one.

    ``some`` of the rows serve to rank the columns and to make probes from.
    """

    def __init__(
        self,
        rows: Labelled,
        some: Labelled,
        functions: tuple[str, ...],
        box: Box,
        random: np.random.Generator,
    ) -> None:
        self._X, (count, width) = np.asfortranarray(rows.X), rows.X.shape
        self.names = default_names(width)
        self._probes = Probes(Rows(some.X, some.members[:, 0], some.weights), random, box)
        self._crowd_price = _CROWD_SHARE * max(math.log(width / _CROWD), 0)
        self._weight_price = _WEIGHT_PRICE * min(count / _TINY_TABLE, 1)
        self.inflation: float = 1 + count / _MANY_ROWS
        ranked = np.argsort(-relevance(some.X, some.members), kind="stable")[:_MOST_COLUMNS]
        columns: list[Nodes] = [(Variable(at),) for at in ranked.tolist()]
        simple = simple_terms(columns[:_MOST_CURVED], columns[:_MOST_PAIRED], self._X, functions)
        terms = list(filter(None, map(self.term, [*columns, *simple])))
        self.terms: list[Term] = []
        self._outputs, self._squares = np.zeros((2, len(terms) + _ROOM_FOR_EVOLVED, count), "f4")
        self._prices, self._is_safe = np.zeros(len(self._outputs)), dict[Nodes, bool]()
        self._first_evolved, self._turn = len(terms), 0
        for term in terms:
            self.add(term)

    def term(self, nodes: Nodes) -> Term | None:
        """None if it is constant, or fails on some row."""
        values = evaluate(nodes, self._X)
        if not (peak := np.abs(values).max()) < _LARGEST:
            return None
        mean, scale = float(values.mean()), float(values.std())
        if not scale > max(_LEAST_VARIATION * peak, 1 / _LARGEST):
            return None
        return Term(nodes, (values - mean) / scale, mean, scale, self._price(nodes))

    def _price(self, nodes: Nodes) -> float:
        variables = sum(isinstance(node, Variable) for node in nodes)
        return self.inflation * (
            self._weight_price
            + _BEND_PRICE * bends(Formula(nodes, self.names))
            + _CONSTANT_PRICE * sum(isinstance(node, float) for node in nodes)
            + _COLUMN_PRICE * (variables - 1)
            + self._crowd_price * variables
        )

    def is_safe(self, term: Term) -> bool:
        if term.nodes not in self._is_safe:
            values = term.outputs * term.scale + term.mean
            self._is_safe[term.nodes] = self._probes.admits(Formula(term.nodes, self.names), values)
        return self._is_safe[term.nodes]

    def add(self, term: Term) -> None:
        if (at := len(self.terms)) < len(self._prices):
            self.terms.append(term)
        else:
            at, self._turn = self._first_evolved + self._turn, (self._turn + 1) % _ROOM_FOR_EVOLVED
            self.terms[at] = term
        self._outputs[at], self._prices[at] = term.outputs, term.price
        self._squares[at] = np.square(self._outputs[at])

    def promising(
        self, slopes: tuple[Floats, Floats], active: Floats, covariance: Floats, most: int
    ) -> list[Term]:
        """The safe terms that should gain most beyond their price, beside the active ones.

        This is Rao's score test, from each row's first two derivatives of the log-likelihood.
        """
        (first, second), count = slopes, len(self.terms)
        products = self._outputs[:count] @ np.vstack([first, active * second], dtype="f4").T
        shared, own = products[:, 1:], self._squares[:count] @ second.astype("f4")
        information = np.maximum(own - ((shared @ covariance) * shared).sum(axis=1), 0)
        gains = products[:, 0] ** 2 / (information + _STEADYING) - _HOPE * self._prices[:count]
        found: list[Term] = []
        for at in np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)]:
            if not self.is_safe(self.terms[at]):
                self._prices[at] = np.inf
                continue
            found.append(self.terms[at])
            if len(found) == most:
                break
        return found
