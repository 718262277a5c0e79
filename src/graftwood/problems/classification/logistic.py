"""The weights of one class's terms, by Newton's method, while the other classes hold still."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from graftwood.runtime.arrays import Floats

# A standardised term's weight has a heavy-tailed prior of this width. It steadies small weights,
# and yet lets classes that do not overlap be told apart sharply.
_WIDTH, _STRENGTH, _OFFSET_WIDTH = 2.0, 3.0, 100.0
_MOST_PASSES, _MOST_SHORTENINGS, _LEAST_GAIN = 8, 8, 0.02


class Contest(NamedTuple):
    """One class against the rest, whose scores add up to ``rivals`` on the softmax's scale."""

    is_member: Floats
    rivals: Floats
    weights: Floats

    def deviance(self, scores: Floats) -> float:
        margins = (scores - self.rivals) * (1 - 2 * self.is_member)
        return 2 * float(self.weights @ (np.maximum(margins, 0) + np.log1p(np.exp(-abs(margins)))))

    def slopes(self, scores: Floats) -> tuple[Floats, Floats]:
        """The first derivative of each row's log-likelihood, and minus the second."""
        chances = expit(scores - self.rivals)
        return self.weights * (self.is_member - chances), self.weights * chances * (1 - chances)


class Fit(NamedTuple):
    """The first weight is the offset. ``cost`` is the deviance and the prior's share."""

    weights: Floats
    scores: Floats
    cost: float
    covariance: Floats


def _precision(weights: Floats) -> Floats:
    """That of the normal prior which pulls on each weight as the true one does."""
    return np.asarray(2 * _STRENGTH / (_WIDTH**2 + np.square(weights)))


def prior_cost(weights: Floats) -> float:
    return 2 * _STRENGTH * float(np.log1p(np.square(weights[1:] / _WIDTH)).sum())


def fitted(contest: Contest, outputs: Floats, weights: Floats, bar: float = np.inf) -> Fit:
    """``outputs`` has a row of ones and a row for each term. A fit that is not going to get under
    ``bar`` is given up."""
    scores = weights @ outputs
    cost = contest.deviance(scores) + prior_cost(weights)
    for turn in range(_MOST_PASSES):
        first, second = contest.slopes(scores)
        pulls = np.r_[_OFFSET_WIDTH**-2, _precision(weights[1:])]
        covariance = np.linalg.inv((outputs * second) @ outputs.T + np.diag(pulls))
        gradient = outputs @ first - pulls * weights
        step = covariance @ gradient
        hoped = float(step @ gradient)
        if hoped < _LEAST_GAIN or (turn and cost - 3 * hoped > bar):
            break
        for _ in range(_MOST_SHORTENINGS):
            moved = (weights + step) @ outputs
            if (new := contest.deviance(moved) + prior_cost(weights + step)) < cost:
                weights, scores, cost = weights + step, moved, new
                break
            step = step / 3
        else:
            break
    return Fit(weights, scores, cost, covariance)
