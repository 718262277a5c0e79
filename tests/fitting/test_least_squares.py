"""Levenberg-Marquardt reaches what NumPy and SciPy reach, and reports the error that is left."""

import numpy as np
import pytest
from scipy.optimize import curve_fit

from graftwood import Dataset, Formula
from graftwood.fitting.least_squares import Effort, fit_constants, fitter_for
from graftwood.trees.population import nodes_of, plant_sums

NAMES = ("a", "b")
A, B, WEIGHTS = np.random.default_rng(0).uniform(0.5, 2, (3, 300))
X, NOISE = np.c_[A, B], np.random.default_rng(1).normal(0, 0.05, 300)
MOST_TERMS = 4


def planted(*sums):
    return plant_sums(
        [[Formula.parse(t, NAMES).nodes for t in terms] for terms in sums], MOST_TERMS
    )


def fit(forest, y, passes=30, bar=np.inf, dtype=np.float64, first=0):
    """The mean squared error of each slot from ``first``."""
    data = Dataset(X, y, sample_weight=WEIGHTS, dtype=dtype)
    fitter = fitter_for(data, int(forest.lengths.max()), MOST_TERMS)
    errors = np.full(len(forest.starts) - first, bar * data.total_weight)
    fit_constants(fitter, forest, first, data.blocks, Effort(passes, 1e-12, as_sum=True), errors)
    return errors / data.total_weight


def naive_loss(forest, y, slot=0):
    outputs = Formula(nodes_of(forest, slot), NAMES).evaluate(X)
    return np.average((outputs - y) ** 2, weights=WEIGHTS)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-3), (np.float64, 1e-9)])
def test_one_pass_solves_for_the_offset_and_the_weights(dtype, tolerance):
    forest, y = planted(["a", "sin(b)", "a/b"]), 3 + 2 * A - np.sin(B) + A / B + NOISE
    (loss,) = fit(forest, y, passes=1, dtype=dtype)
    columns, roots = np.c_[np.ones(300), A, np.sin(B), A / B], np.sqrt(WEIGHTS)
    expected, *_ = np.linalg.lstsq(columns * roots[:, None], y * roots)
    np.testing.assert_allclose(forest.outer[0, :4], expected, rtol=tolerance)
    assert loss == pytest.approx(naive_loss(forest, y), rel=tolerance)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-2), (np.float64, 1e-5)])
def test_reaches_scipys_optimum(dtype, tolerance):
    def law(_, offset, first, second, rate, exponent):
        return offset + first * np.exp(rate * A) + second * B**exponent

    truth = (1, 5, -2, -1.7, 2.6)
    forest, y = planted(["exp(-1*a)", "b**1.5"]), law(None, *truth) + NOISE
    (loss,) = fit(forest, y, dtype=dtype)
    expected, _ = curve_fit(law, X, y, truth, sigma=WEIGHTS**-0.5)
    found = [*forest.outer[0, :3], *forest.values[forest.free]]
    np.testing.assert_allclose(found, expected, rtol=tolerance)
    assert loss == pytest.approx(np.average((law(X, *expected) - y) ** 2, weights=WEIGHTS), 1e-4)


@pytest.mark.parametrize("term", ["sin(9*a)", "log(a - 0.49)", "1/(b - 1.2)", "sqrt(2.001 - a)"])
def test_from_a_bad_start_more_passes_are_never_worse(term):
    y, found = np.sin(3 * A) * B + NOISE, []
    for passes in range(1, 9):
        found += [*fit(forest := planted([term]), y, passes)]
        assert found[-1] == pytest.approx(naive_loss(forest, y))
    assert np.diff(found).max() < 1e-12


def test_redundant_terms_and_constants_do_no_harm():
    forest = planted(["a", "a", "5", "2*(3*exp(0.5*b + 1))"])
    assert fit(forest, 2 * A + np.exp(0.8 * B))[0] < 1e-12


def test_a_fixed_constant_stays():
    forest = planted(["sin(1.1*a + 0.2)"])
    forest.free[forest.values == 1.1] = False
    fit(forest, np.sin(1.3 * A + 0.4))
    assert 1.1 in forest.values
    assert 0.2 not in forest.values


def test_no_passes_only_measures():
    forest = planted(["sin(2*a)", "b"])
    forest.outer[0, :3] = 1, 2, 3
    expected = naive_loss(forest, NOISE)
    assert fit(forest, NOISE, passes=0)[0] == pytest.approx(expected)
    assert naive_loss(forest, NOISE) == expected


def test_what_fails_or_misses_its_bar_gets_infinity():
    forest = planted(["a"], ["b"], ["a", "log(1 - b)"], ["a", "1/(b - b)"], [])
    assert np.isfinite(fit(forest, A + NOISE, bar=0.01)).tolist() == [True] + [False] * 4
    assert fit(planted(["a"]), A, bar=0.0)[0] == np.inf


def test_a_slot_does_not_depend_on_those_before_it():
    sums, y = [["exp(exp(9*a))"], ["log(-a)", "b"], ["sin(2*a)", "b**0.5"]], np.sin(1.5 * A) + B
    together, alone = planted(*sums), planted(*sums)
    assert fit(together, y)[2] == fit(alone, y, first=2)[0]
    assert nodes_of(together, 2) == nodes_of(alone, 2)
    assert not alone.outer[:2].any()


def test_an_infinite_constant_is_refused_though_the_error_is_finite():
    forest = planted(["a*tanh(7)"])
    forest.values[forest.values == 7] = np.inf
    assert fit(forest, A + NOISE) == [np.inf]
