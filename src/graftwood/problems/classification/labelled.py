"""The rows of a classification problem."""

from typing import NamedTuple, Self

import numpy as np

from graftwood.models.classifying import Decision
from graftwood.problems.regression.rows import effective_count
from graftwood.runtime.arrays import Floats, Integers


class Labelled(NamedTuple):
    """Finite inputs, each row's class from 0 to ``classes - 1``, and weights above zero."""

    X: Floats
    codes: Integers
    weights: Floats
    classes: int

    @property
    def shares(self) -> Floats:
        """Each class's share of the weight."""
        return np.bincount(self.codes, self.weights, self.classes) / self.weights.sum()

    @property
    def members(self) -> Floats:
        """By row and class, 1 where the row is of that class."""
        return np.equal.outer(self.codes, range(self.classes)).astype(float)

    def counted(self) -> Self:
        """With weights that add up to the number of equal rows that would say as much."""
        count = effective_count(self.weights)
        return self._replace(weights=self.weights * (count / self.weights.sum()))

    def log_loss(self, decision: Decision) -> float:
        own = np.take_along_axis(decision.log_chances(self.X), self.codes[:, None], axis=1)
        return float(np.average(0 - own[:, 0], weights=self.weights))

    def error(self, decision: Decision) -> float:
        return float(np.average(decision.codes(self.X) != self.codes, weights=self.weights))

    def sample(self, most: int, random: np.random.Generator) -> Self:
        """About ``most`` rows, weighted to stand for all. A rare class keeps all of its own."""
        if len(self.codes) <= most:
            return self
        totals = np.bincount(self.codes, self.weights, self.classes)
        # Half of the rows go to the classes alike, and half by weight.
        shares = 1 / (self.classes * totals[self.codes]) + 1 / totals.sum()
        chances = np.minimum(most / 2 * self.weights * shares, 1)
        kept = random.random(len(chances)) < chances
        weights = self.weights[kept] / chances[kept]
        return self._replace(X=self.X[kept], codes=self.codes[kept], weights=weights)
