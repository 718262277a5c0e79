"""One class's score as a weighted sum of terms, and the changes that may lower its cost."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np

from graftwood.problems.classification.logistic import Contest, Fit, fitted
from graftwood.problems.classification.pool import Pool, Term
from graftwood.runtime.arrays import Floats

_TRIES = 3
# Weak terms are cheap, since many of them add up. This keeps them out where there is only noise.
_FIRST_TERM_PRICE, _FIRST_PRICE_PER_ROW = 5.0, 0.05


class Score(NamedTuple):
    terms: tuple[Term, ...]
    outputs: Floats  # a row of ones, and one for each term
    fit: Fit

    @property
    def cost(self) -> float:
        return self.fit.cost + _price(self.terms)

    def refitted(self, contest: Contest) -> Self:
        return self._replace(fit=fitted(contest, self.outputs, self.fit.weights))

    def unless_beaten(self, contest: Contest, terms: Sequence[Term], weights: Floats) -> Score:
        """The score with these terms instead, fitted from these weights, if that costs less."""
        outputs = np.array([self.outputs[0], *(term.outputs for term in terms)])
        fit = fitted(contest, outputs, weights, bar=self.cost - _price(terms))
        other = Score(tuple(terms), outputs, fit)
        return other if other.cost < self.cost else self

    def grown(self, contest: Contest, pool: Pool, fits: Callable[[Score], bool]) -> Score:
        """With one more term from the pool, if one pays and the result ``fits``."""
        slopes = contest.slopes(self.fit.scores)
        for term in pool.promising(slopes, self.outputs, self.fit.covariance, _TRIES):
            if term not in self.terms:
                other = self.unless_beaten(contest, (*self.terms, term), np.r_[self.fit.weights, 0])
                if other is not self and fits(other):
                    return other
        return self

    def pruned(self, contest: Contest) -> Score:
        """Without the terms that others have made needless, by Wald's test and then a refit."""
        score = self
        while score.terms:
            weights, covariance = score.fit.weights, score.fit.covariance
            losses = (weights**2 / covariance.diagonal())[1:] - [t.price for t in score.terms]
            if losses[at := int(losses.argmin())] > 0:
                break
            moved = weights - covariance[at + 1] * weights[at + 1] / covariance[at + 1, at + 1]
            others = score.terms[:at] + score.terms[at + 1 :]
            if (smaller := score.unless_beaten(contest, others, np.delete(moved, at + 1))) is score:
                break
            score = smaller
        return score


def constant_score(offset: float, count: int) -> Score:
    fit = Fit(np.array([offset]), np.full(count, offset), np.inf, np.eye(1))
    return Score((), np.ones((1, count)), fit)


def _price(terms: Sequence[Term]) -> float:
    first = min(_FIRST_TERM_PRICE, _FIRST_PRICE_PER_ROW * len(terms[0].outputs)) if terms else 0
    return first + sum(term.price for term in terms)
