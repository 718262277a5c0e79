import copy
import math
import pickle
import subprocess
import sys
import warnings

import numpy as np
import pytest

from graftwood.errors import InputError
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Variable


@pytest.mark.parametrize(
    "text",
    [
        "2.5*x**2 + 0.7*y + 3",
        "x - (y - 1)",
        "x/(y*2)",
        "x + (y + 1)",
        "(x**y)**2",
        "x**y**2",
        "(-2)**x",
        "-2**x",
        "x**-0.5",
        "-(x*y)",
        "neg(2)",
        "neg(-2)",
        "pow(x, 2)",
        "pow(x, 3)",
        "-pi*x + pi",
        "-0",
        "6.6743e-11*x + 1e+300 + 0.30000000000000004",
        "(x < y) == (y >= 1)",
        "if(x > 0, inv(x), max(x, y))",
    ],
)
def test_prints_as_written(text):
    assert str(Formula.parse(text, "xy")) == text


def test_random_trees_round_trip(random_formula):
    for seed in range(1500):
        formula = random_formula(seed, size=1 + seed % 20)
        assert Formula.parse(str(formula), formula.names) == formula


@pytest.mark.parametrize("name", ["", "`", "``a`", "1", "a b", "x+y", "a\nb", "{0}", "°C", "if"])
def test_any_name_round_trips(name):
    formula = Formula(Formula.parse("2*sin(x)", "x").nodes, (name,))
    assert Formula.parse(str(formula), [name]) == formula


def test_the_constant_prints_as_digits_beside_a_column_named_pi():
    assert str(Formula((math.pi,), ("pi",))) == "3.141592653589793"


def test_numpy_constants_print_as_numbers():
    assert str(Formula((np.float64(7.5),), ())) == "7.5"


def test_is_a_value():
    formula = Formula.parse("2*sin(y)", "xy")
    for twin in pickle.loads(pickle.dumps(formula)), copy.deepcopy(formula):
        assert twin == formula
        assert hash(twin) == hash(formula)
    assert formula != Formula.parse("3*sin(y)", "xy")
    assert (formula.size, formula.columns) == (4, (1,))
    assert repr(formula) == "Formula('2*sin(y)')"


def test_evaluates_across_blocks():
    X = np.random.default_rng(0).normal(size=(20_001, 2))
    values = Formula.parse("x*sin(y) + 2", "xy").evaluate(X)
    np.testing.assert_allclose(values, X[:, 0] * np.sin(X[:, 1]) + 2, rtol=1e-14)


@pytest.mark.parametrize(("dtype", "value"), [(np.uint8, 200), (np.int64, 2**40), (np.float32, 3)])
def test_computes_in_float64(dtype, value):
    values = Formula.parse("x*x/7", "x").evaluate(np.array([[value]], dtype))
    assert values.tolist() == [float(value) ** 2 / 7]


@pytest.mark.parametrize("count", [0, 3])
@pytest.mark.parametrize("node", [7.5, Variable(0)])
def test_a_leaf_gives_a_fresh_array(node, count):
    X = np.full((count, 1), 7.5)
    values = Formula((node,), ("x",)).evaluate(X)
    assert values.tolist() == [7.5] * count
    assert values.flags.writeable
    assert not np.shares_memory(values, X)


@pytest.mark.parametrize("text", ["1/0", "1/x", "log(x - 1)", "1e300**2", "(-8)**0.5"])
def test_undefined_values_neither_warn_nor_raise(text):
    with warnings.catch_warnings(action="error"):
        assert not np.isfinite(Formula.parse(text, "x").evaluate([[0]])).any()


@pytest.mark.parametrize(
    ("X", "message"),
    [([1, 2], "shape"), ([[1, 2, 3]], "shape"), ([[1, "a"]], "column 1"), ([[1, 1j]], "complex")],
)
def test_bad_tables_are_refused(X, message):
    with pytest.raises(InputError, match=message):
        Formula.parse("y", "xy").evaluate(X)


def test_only_to_sympy_loads_sympy():
    script = (
        "import sys; from graftwood.formulas.simplifying import Formula, simplify;"
        "f = simplify(Formula.parse('x + x', 'x'), ()); f.to_latex(); f.to_python();"
        "sys.exit('sympy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
