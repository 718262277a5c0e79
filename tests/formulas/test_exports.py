import math

import numpy as np
import pytest
import sympy

from graftwood.errors import InputError
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Variable, subtree_sizes
from graftwood.formulas.simplifying import simplify
from graftwood.primitives.catalogue import PRIMITIVES

NAMES = ["I", "E", "lambda", "mass (kg)", "温度", "np", "X", "len", "part_1", "column_0", "a'\n\"b"]
x, y = sympy.symbols("x y")


def run_python(formula, X):
    module = {}
    exec(formula.to_python(), module)
    return module["formula"](X)


def weighted_sum(names):
    text = " + ".join(f"{column + 2}*`{name}`" for column, name in enumerate(names))
    return Formula.parse(text, names)


@pytest.mark.filterwarnings("error")
def test_python_equals_evaluate(random_formula, rows):
    for seed in range(300):
        formula = random_formula(seed, size=1 + seed % 16)
        values = run_python(formula, rows)
        assert values.shape == (len(rows),)
        np.testing.assert_allclose(values, formula.evaluate(rows), rtol=1e-8, err_msg=str(formula))


@pytest.mark.parametrize("text", ["1/0 + x", "1e300**2", "(-8)**0.5", "inv(0)", "-pi", "x*x"])
def test_python_computes_in_float64(text):
    formula, X = Formula.parse(text, "x"), np.array([[200], [0]], np.uint8)
    np.testing.assert_array_equal(run_python(formula, X), formula.evaluate(X))


@pytest.mark.parametrize("constant", [math.inf, -math.inf, math.nan])
def test_python_has_constants_that_are_not_finite(constant):
    np.testing.assert_array_equal(run_python(Formula((constant,), ("x",)), [[1]]), [constant])


def test_python_takes_any_names():
    formula, X = weighted_sum(NAMES), np.random.default_rng(0).normal(size=(5, len(NAMES)))
    np.testing.assert_array_equal(run_python(formula, X), formula.evaluate(X))
    assert "# 'mass (kg)'" in formula.to_python()


def test_sympy_has_a_plain_symbol_for_any_name():
    expected = sum((column + 2) * sympy.Symbol(name) for column, name in enumerate(NAMES))
    assert weighted_sum(NAMES).to_sympy() == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2*pi*sqrt(x/y)", 2 * sympy.pi * sympy.sqrt(x / y)),
        ("x**0.6 - y**-1.5", x ** sympy.Rational(3, 5) - y ** sympy.Rational(-3, 2)),
        ("2.5*x**0.617", 2.5 * x**0.617),
        ("inv(x) + x**2/4", 1 / x + x**2 / 4),
        ("if(x < y, x, 2)", sympy.Piecewise((x, x < y), (2, True))),
        ("if(1 < 2, x, y)", x),
        ("x + 9**9**9**9", x + sympy.oo),
        ("sqrt(-1)", sympy.nan),
        ("(2*x)**1e15", sympy.Pow(2 * x, 10**15, evaluate=False)),
    ],
)
def test_sympy_is_exact_where_the_formula_is(text, expected):
    assert Formula.parse(text, "xy").to_sympy() == expected


def test_sympy_prints_every_digit():
    for constant in 0.1 + 0.2, 6.6743e-11, 1e300:
        assert float(str(Formula((constant,), ()).to_sympy())) == constant


def test_sympy_equals_evaluate_where_all_parts_are_finite(random_formula, rows):
    symbols = sympy.symbols("x y z")
    for seed in range(120):
        formula = random_formula(seed, size=2 + seed % 9)
        parts = [formula.nodes[at : at + n] for at, n in enumerate(subtree_sizes(formula.nodes))]
        values = np.array([Formula(part, formula.names).evaluate(rows) for part in parts])
        if (usable := (np.abs(values) < 1e6).all(axis=0)).any():
            with np.errstate(all="ignore"):
                exported = sympy.lambdify(symbols, formula.to_sympy(), "numpy")(*rows[usable].T)
            np.testing.assert_allclose(
                exported, values[0, usable], 1e-8, 1e-8, err_msg=str(formula)
            )


def test_sympy_takes_nested_conditions():
    formula = Formula.parse("protected_log(" * 17 + "x" + ")**2" * 17, "x")
    exponent = formula.to_sympy().exp  # Printing the whole would repeat x 2**17 times.
    assert exponent == 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(x0 + 1)**2/theta", r"\frac{\left(x_{0} + 1\right)^2}{\theta}"),
        ("inv(x0)**pi", r"\left(\frac1{x_{0}}\right)^{\pi}"),
        ("(-2)**x0", r"\left(-2\right)^{x_{0}}"),
        ("1.5e-7**x0", r"\left(1.5 \cdot 10^{-7}\right)^{x_{0}}"),
        ("-pi*sqrt(x0)", r"-\pi \cdot \sqrt{x_{0}}"),
        ("`5% of $a_b & {#}`", r"\text{5\% of \$a\_b \& \{\#\}}"),
        ("`\\^\n`", r"\text{\textbackslash{}\textasciicircum{} }"),
    ],
)
def test_latex(text, expected):
    formula = Formula.parse(text, ["x0", "theta", "5% of $a_b & {#}", "\\^\n"])
    assert formula.to_latex() == expected
    assert formula._repr_latex_() == rf"$\displaystyle {expected}$"


@pytest.mark.parametrize("layer", ["sin({} + y)", "y - 0.5*({})", "protected_div(y, {})"])
def test_a_deep_tree_does_everything(layer, rows):
    before, after = layer.split("{}")
    formula = Formula.parse(before * 1100 + "x" + after * 1100, "xyz")
    values = formula.evaluate(rows)
    assert np.isfinite(values).all()
    assert Formula.parse(str(formula), "xyz") == formula
    assert formula.to_latex().count("y") == 1100
    np.testing.assert_array_equal(run_python(formula, rows), values)
    np.testing.assert_allclose(simplify(formula, ()).evaluate(rows), values, atol=1e-9)
    assert isinstance(formula.to_sympy(), sympy.Expr)


def test_what_sympy_cannot_hold_is_refused():
    nodes = (*[PRIMITIVES["max"], Variable(0), PRIMITIVES["sin"]] * 1000, Variable(1))
    with pytest.raises(InputError, match="2001 levels deep"):
        Formula(nodes, ("x", "y")).to_sympy()


def test_sympy_takes_a_tanh_of_anything():
    inner = "sqrt(cos(asin(x*y + 0.3)**cos(y))/(asin(x + 0.3) - 2.7*y) + 0.3) - x*y"
    formula = Formula.parse(f"x - sin(tanh(tanh(tanh({inner}) + 0.3) + 0.3) + 0.3)", "xy")
    expression = formula.to_sympy()
    assert str(expression).count("tanh") == len(expression.atoms(sympy.tanh)) == 3
    exported = sympy.lambdify([x, y], expression)(0.5, 0.1)
    assert exported == pytest.approx(formula.evaluate(np.array([[0.5, 0.1]]))[0])
