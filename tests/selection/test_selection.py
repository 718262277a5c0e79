from itertools import permutations, product

import numpy as np
import pytest

from graftwood.selection.costs import as_costs
from graftwood.selection.lexicase import by_lexicase
from graftwood.selection.pareto import crowded_order, fronts_of
from graftwood.selection.roulette import by_roulette
from graftwood.selection.tournament import by_tournament

DRAWS = 40_000
COSTS, SIZES = as_costs(np.array([2, 1, 1, np.nan, np.inf])), np.array([1, 9, 5, 2, 3])


def stream():
    return np.array([1], np.uint64)


def assert_shares(winners, weights):
    shares = np.bincount(winners, minlength=len(weights)) / len(winners)
    assert shares == pytest.approx(np.divide(weights, np.sum(weights)), abs=0.01)
    assert not shares[np.equal(weights, 0)].any()


def tournament_weights(entrants):
    groups = product(range(len(COSTS)), repeat=entrants)
    return np.bincount([min(group, key=lambda at: (COSTS[at], SIZES[at])) for group in groups])


@pytest.mark.parametrize("entrants", [1, 2, 3])
def test_tournament(entrants):
    winners = by_tournament(COSTS, SIZES, entrants, DRAWS, stream())
    assert_shares(winners, tournament_weights(entrants))


def test_double_tournament():
    first, weights = tournament_weights(2), np.zeros(len(COSTS))
    for pair in product(range(len(COSTS)), repeat=2):
        small, large = sorted(pair, key=lambda at: (COSTS[at] == np.inf, SIZES[at]))
        chance = 1.0 if COSTS[large] == np.inf else 0.7
        weights[small] += first[small] * first[large] * chance
        weights[large] += first[small] * first[large] * (1 - chance)
    assert_shares(by_tournament(COSTS, SIZES, 2, DRAWS, stream(), smaller=0.7), weights)


@pytest.mark.parametrize(
    ("fitness", "maximised", "weights"),
    [
        ([1, 3, np.nan, 0], True, [1, 3, 0, 0]),
        ([-1, 1, 2], True, [0, 2, 3]),
        ([0, 0, np.nan], True, [1, 1, 0]),
        ([5, np.inf], True, [0, 1]),
        ([0, 1, 3, np.nan], False, [4, 2, 1, 0]),
    ],
)
def test_roulette(fitness, maximised, weights):
    costs = as_costs(np.array(fitness, float) * (-1 if maximised else 1))
    assert_shares(by_roulette(costs, maximised, DRAWS, stream()), weights)


@pytest.mark.parametrize("epsilon", [False, True])
def test_lexicase(epsilon):
    errors = np.random.default_rng(0).integers(0, 6, (9, 4)).astype(float)[[*range(9), 0, 0, 3]]
    margins = epsilon * np.median(np.abs(errors - np.median(errors, axis=0)), axis=0)
    weights = np.zeros(len(errors))
    for cases in permutations(range(4)):
        pool = np.arange(len(errors))
        for case in cases:
            pool = pool[errors[pool, case] <= errors[pool, case].min() + margins[case]]
        weights[pool] += 1 / len(pool)
    assert_shares(by_lexicase(errors, epsilon, DRAWS, stream()), weights)


@pytest.mark.parametrize("objectives", [1, 2, 3])
def test_fronts_are_what_peeling_gives(objectives):
    costs = np.random.default_rng(0).integers(0, 6, (120, objectives)).astype(float)
    dominates = (costs[:, None] <= costs).all(axis=2) & (costs[:, None] < costs).any(axis=2)
    expected, left = np.zeros(len(costs)), np.ones(len(costs), bool)
    while left.any():
        left &= dominates[left].any(axis=0)
        expected += left
    assert fronts_of(costs).tolist() == expected.tolist()


def test_the_ends_of_a_front_come_first_and_then_the_lonely():
    costs = np.array([[1, 9], [0, 10], [np.inf, np.inf], [2, 8], [6, 4], [10, 0], [7, 7]])
    assert crowded_order(costs).tolist() == [1, 5, 4, 3, 0, 6, 2]
