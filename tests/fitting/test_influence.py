import numpy as np
import pytest

from graftwood import Formula
from graftwood.fitting.influence import optimism, slopes_by_constant

X = np.random.default_rng(0).uniform(1, 3, (12, 2))
A, B = X.T


def test_slopes_are_by_the_logarithm_of_each_constant_but_ones():
    formula = Formula.parse("2*sin(3*a)/(b + 1) + if(a < b, 5, b)", ["a", "b"])
    expected = [2 * np.sin(3 * A) / (B + 1), 6 * A * np.cos(3 * A) / (B + 1), 5 * (A < B)]
    np.testing.assert_allclose(slopes_by_constant(formula, X), expected, atol=1e-4)


def test_optimism_is_that_of_refitting_without_each_row():
    y, others = np.exp(A), ~np.eye(len(A), dtype=bool)
    slope, offset = np.polyfit(A, y, 1).tolist()
    formula = Formula.parse(f"{slope}*a + {offset}", ["a", "b"])
    unseen = [np.polyval(np.polyfit(A[k], y[k], 1), a) for k, a in zip(others, A, strict=True)]
    expected = np.sum((unseen - y) ** 2) / np.sum((formula.evaluate(X) - y) ** 2)
    assert optimism(formula, X, y, np.ones(len(A))) == pytest.approx(expected, rel=1e-5)
