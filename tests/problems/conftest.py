import random

import numpy as np
import pytest

from graftwood.gp import Batch, Population, Tree
from graftwood.runtime.threads import Workers


def _random_tree(language, draw, functions, deep):
    """With ``deep``, each function has one argument that is not a leaf."""
    arities = {symbol: getattr(word, "arity", 0) for symbol, word in language.words.items()}
    leaves, inner = ([s for s in arities if bool(arities[s]) == kind] for kind in (False, True))
    symbols, due = [], [functions]
    while due:
        budget = due.pop()
        symbols.append(symbol := draw.choice(inner if budget else leaves))
        shares = [0] * arities[symbol]
        for share in [budget - 1] * bool(budget) if deep else [1] * (budget - 1):
            shares[draw.randrange(len(shares))] += share
        due += shares
    return Tree(tuple(symbols), (1.0,) * len(symbols), language)


@pytest.fixture
def random_population():
    """Leaves, bushes and a tree 1,000 deep, in slots that are out of order and repeat."""

    def make(language, count=70):
        draw = random.Random(0)
        shapes = [(at % 35, False) for at in range(count)] + [(1000, True)]
        individuals = [
            [_random_tree(language, draw, *shape) for _ in language.branches] for shape in shapes
        ]
        return Population.of(individuals, language)[[*reversed(range(len(shapes))), 3]]

    return make


@pytest.fixture
def scores():
    """The fitness and errors from two threads, checked against the fitness alone from one."""

    def score(problem, population):
        batches = []
        for threads, cases in ((1, 0), (2, problem.cases)):
            fitness, errors = (np.full((len(population), width), -7.0) for width in (1, cases))
            seeds = np.zeros(len(population), np.uint64)
            with Workers(threads) as workers:
                batches.append(Batch(population, fitness, errors, seeds, workers, lambda: False))
                problem.score(batches[-1])
        np.testing.assert_array_equal(batches[0].fitness, batches[1].fitness)
        return fitness[:, 0], errors

    return score
