from functools import partial

import numpy as np
import pytest

from graftwood import Formula
from graftwood.formulas.restating import burden, restated
from graftwood.formulas.simplifying import simplify

NAMES = ["a", "b", "c"]
SIMPLIFY = partial(simplify, functions=["div", "sqrt", "square"], positive=[0, 1, 2])
ROWS = np.random.default_rng(0).uniform(1, 3, (50, 3))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("a*(-1 - b)/(c*(b/c - 1))", "a*(b + 1)/(c - b)"),
        ("a/(a*c/b + 1)", "a*b/(a*c + b)"),
        ("a*b*(c*sin(a)/b + 1)", "a*(c*sin(a) + b)"),
        ("26.95417789757412/(b + 26.95417789757412/a)", "a/(0.0371*a*b + 1)"),
        ("36.5217391304348/(exp(-a) + 0.04347826086956524)", "840/(23*exp(-a) + 1)"),
        ("a/sqrt(1 - (b/c)**2)", "a/sqrt(1 - (b/c)**2)"),
    ],
)
def test_the_form_that_a_person_would_write(given, expected):
    found = restated(Formula.parse(given, NAMES), SIMPLIFY, lambda: True)
    nodes = (float(f"{node:.12g}") if isinstance(node, float) else node for node in found.nodes)
    assert str(Formula(tuple(nodes), found.names)) == expected


def random_text(random, depth):
    if not depth:
        return str(random.choice([*NAMES, "0.37", "2.9"]))
    left, right = (random_text(random, random.integers(depth)) for _ in range(2))
    forms = ["({} + {})", "({} - {})", "({}*{})", "({}/{})", "sqrt({} + {})", "({}**2 + {})"]
    return random.choice(forms).format(left, right)


@pytest.mark.parametrize("seed", range(4))
def test_the_values_stay_and_the_burden_does_not_grow(seed):
    random = np.random.default_rng(seed)
    for _ in range(40):
        formula = Formula.parse(random_text(random, 5), NAMES)
        other, values = restated(formula, SIMPLIFY, lambda: True), formula.evaluate(ROWS)
        valid = np.abs(values) < 1e6
        np.testing.assert_allclose(other.evaluate(ROWS)[valid], values[valid], 1e-7, 1e-7)
        assert burden(other) <= burden(formula)


def test_without_time_nothing_changes():
    formula = Formula.parse("a/(a*c/b + 1)", NAMES)
    assert restated(formula, SIMPLIFY, lambda: False) == formula
