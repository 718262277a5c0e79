"""A node gets a coefficient only where nothing above it can stand in."""

import numpy as np
import pytest

from graftwood import Formula
from graftwood.fitting.coefficients import free_coefficients
from graftwood.trees.population import nodes_of, plant_sums
from graftwood.trees.symbols import CONSTANT

NAMES = ("a", "b", "c")

# A term, the term with a 9 for each coefficient, and how many of its nodes are not linear.
CASES = [
    ("a", "a", 0),
    ("2*a", "2*a", 0),
    ("a*b/sqrt(c)", "a*b/sqrt(c)", 3),
    ("a + b - c", "a + 9*b - 9*c", 0),
    ("a/(b + c)", "a/(b + 9*c)", 1),
    ("sin(a)", "sin(9*a)", 1),
    ("sin(a*b)", "sin(9*(a*b))", 2),
    ("sin(2*a)", "sin(2*a)", 1),
    ("exp(a + b)", "exp(9*a + 9*b)", 1),
    ("exp(a + 2)", "exp(9*a + 2)", 1),
    ("sin(cos(a))", "sin(9*cos(9*a))", 2),
    ("max(a, b)", "max(a, 9*b)", 1),
]


def marked(*sums, first=0):
    forest = plant_sums([[Formula.parse(term, NAMES).nodes for term in s] for s in sums], 3)
    printed, bends = np.zeros((2, len(sums) - first), np.int64)
    free_coefficients(forest, first, printed, bends)
    forest.values[forest.free & (forest.symbols != CONSTANT)] = 9.0
    return forest, printed, bends


@pytest.mark.parametrize(("term", "expected", "count"), CASES)
def test_where_coefficients_go(term, expected, count):
    forest, _, bends = marked([term])
    forest.outer[0, 1] = 1.0
    assert Formula(nodes_of(forest, 0), NAMES) == Formula.parse(expected, NAMES)
    assert bends[0] == count


def test_a_boolean_gets_none():
    forest, _, _ = marked(["if(a < b, a, c)"])
    assert not forest.free[1]


@pytest.mark.parametrize("terms", [["a"], ["sin(a)", "b*c"], ["a/(b + c)", "exp(a + 2)", "b"]])
def test_the_size_is_what_would_be_printed(terms):
    forest, printed, _ = marked(terms)
    forest.outer[:] = 7.0
    assert printed[0] == len(nodes_of(forest, 0))


def test_old_marks_are_replaced_and_earlier_slots_left_alone():
    forest, printed, bends = marked(["sin(a)"], ["sin(a*b)"], first=1)
    assert forest.free.tolist() == [False, False, False, True, False, False]
    forest.free[2:] = True
    free_coefficients(forest, 1, printed, bends)
    assert forest.free.tolist() == [False, False, False, True, False, False]
