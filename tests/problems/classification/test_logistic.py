"""The fast fit and the score test, against a general minimiser and a refit."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from graftwood.formulas.nodes import Variable
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.problems.classification.labelled import Labelled
from graftwood.problems.classification.logistic import Contest, fitted, prior_cost
from graftwood.problems.classification.pool import Pool
from graftwood.problems.regression.safety import Box

RANDOM = np.random.default_rng(0)
X, RIVALS, WEIGHTS = RANDOM.normal(size=(600, 3)), RANDOM.normal(size=600), RANDOM.random(600) + 0.5
IS_MEMBER = 1.0 * (X[:, 0] + 2 * X[:, 1] * X[:, 2] + RANDOM.logistic(size=600) > RIVALS)
CONTEST, OUTPUTS = Contest(IS_MEMBER, RIVALS, WEIGHTS), np.r_[np.ones((1, 600)), X.T]


def naive_cost(weights):
    out, member = log_softmax([RIVALS, weights @ OUTPUTS], axis=0)
    return -2 * WEIGHTS @ np.where(IS_MEMBER, member, out) + prior_cost(weights)


@pytest.mark.parametrize("start", [0.0, 5.0])
def test_newton_reaches_the_minimum(start):
    fit = fitted(CONTEST, OUTPUTS, np.full(4, start))
    assert fit.cost == pytest.approx(naive_cost(fit.weights))
    assert fit.cost == pytest.approx(minimize(naive_cost, np.zeros(4)).fun, abs=0.05)


def test_the_most_promising_term_is_the_one_that_is_missing():
    rows = Labelled(X, IS_MEMBER.astype(int), WEIGHTS, 2)
    pool = Pool(rows, rows, ("mul", "square", "div"), Box(X, RANDOM), RANDOM)
    fit = fitted(CONTEST, OUTPUTS, np.zeros(4))
    (term,) = pool.promising(CONTEST.slopes(fit.scores), OUTPUTS, fit.covariance, most=1)
    assert set(term.nodes) == {PRIMITIVES["mul"], Variable(1), Variable(2)}


def test_a_sample_keeps_a_rare_class_and_the_shares():
    codes = np.digitize(np.arange(50_000), [7, 10_000])
    rows = Labelled(np.zeros((50_000, 1)), codes, np.ones(50_000), 3)
    sample = rows.sample(2000, np.random.default_rng(1))
    assert np.count_nonzero(sample.codes == 0) == 7
    assert len(sample.codes) < 2100
    np.testing.assert_allclose(sample.shares, rows.shares, rtol=0.1)
