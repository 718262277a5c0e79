"""Whole formulas get their constants in float64, on the user's own scale."""

import numpy as np
import pytest
from scipy.optimize import curve_fit

from graftwood import Dataset, Formula
from graftwood.fitting.polishing import polish

NAMES = ("a", "b")
A, B, WEIGHTS = np.random.default_rng(0).uniform(1, 3, (3, 200))
X = np.c_[A, B]


def polished(texts, data):
    return polish([Formula.parse(text, NAMES) for text in texts], data, passes=30)


def constants(formula):
    return [node for node in formula.nodes if isinstance(node, float)]


@pytest.mark.parametrize("scale", [1e-34, 1.0, 1e24])
def test_an_exact_law_gets_ten_digits_at_any_scale(scale):
    data = Dataset(X, scale * 6.674 * A**0.6 / (B + 0.3))
    [(formula, loss)] = polished([f"{6 * scale}*a**0.7/(b + 0.5)"], data)
    np.testing.assert_allclose(constants(formula), [6.674 * scale, 0.6, 0.3], rtol=1e-10)
    assert loss < (1e-10 * scale) ** 2


def test_weighted_noisy_rows_give_scipys_constants_and_the_true_loss():
    def law(_, height, rate, offset):
        return height * np.sin(rate * A) + offset

    y = law(X, 2, 1.5, -1) + np.random.default_rng(1).normal(0, 0.01, 200)
    [(formula, loss)] = polished(["1.5*sin(1.3*a) + 0.1"], Dataset(X, y, sample_weight=WEIGHTS))
    expected, _ = curve_fit(law, X, y, (2, 1.5, -1), sigma=WEIGHTS**-0.5)
    np.testing.assert_allclose(constants(formula), expected, rtol=1e-4)
    assert loss == pytest.approx(np.average((formula.evaluate(X) - y) ** 2, weights=WEIGHTS))


def test_formulas_that_fail_or_have_no_constants_come_back_as_they_are():
    found = polished(["log(2 - a)", "a*b", "3"], Dataset(X, B))
    assert [str(formula) for formula, _ in found[:2]] == ["log(2 - a)", "a*b"]
    expected = [np.inf, np.mean((A * B - B) ** 2), B.var()]
    assert [loss for _, loss in found] == pytest.approx(expected, rel=1e-4)


def test_no_formulas():
    assert polished([], Dataset(X, B)) == []
