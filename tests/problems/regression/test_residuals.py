import numpy as np
import pytest

from graftwood import Formula
from graftwood.problems.regression.residuals import Residuals
from graftwood.problems.regression.rows import Rows

X = np.random.default_rng(0).uniform(1, 3, (2000, 4))
FORMULA = Formula.parse("a*b + c/d", "abcd")


@pytest.mark.parametrize(
    ("left", "is_noise"),
    [(np.random.default_rng(1).normal(size=2000), True), (np.sin(2 * X[:, 0] * X[:, 2]), False)],
)
def test_noise_is_told_from_a_smooth_misfit(left, is_noise):
    rows = Rows(X, FORMULA.evaluate(X) + 0.01 * left, np.ones(2000))
    assert Residuals(rows).are_noise(FORMULA) is is_noise
