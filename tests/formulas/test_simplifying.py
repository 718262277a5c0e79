import numpy as np
import pytest

from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import subtree_sizes
from graftwood.formulas.simplifying import simplify
from graftwood.primitives.catalogue import DEFAULT_FUNCTIONS, PRIMITIVES
from graftwood.primitives.record import Primitive

FUNCTION_SETS = [
    DEFAULT_FUNCTIONS,
    tuple(PRIMITIVES),
    ("add", "sub", "mul", "div"),
    ("add", "mul", "div", "neg", "inv", "square", "cube", "sqrt", "abs", "pow"),
    ("add", "sub", "mul", "div", "sqrt", "exp", "log"),
    ("add", "mul", "inv", "min", "max", "protected_sqrt"),
]


def simplified(text, functions=DEFAULT_FUNCTIONS, positive=()):
    return str(simplify(Formula.parse(text, "xyz"), functions, positive))


def primitives_of(formula):
    return {node.name for node in formula.nodes if isinstance(node, Primitive)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0 + 1*x", "x"),
        ("0*sin(x) + 7.5", "7.5"),
        ("x*(2 + sqrt(4))", "4*x"),
        ("3 + 2.5*x**2 + y*0.7", "2.5*x**2 + 0.7*y + 3"),
        ("x + -2*y + -1", "x - 2*y - 1"),
        ("-x + 1", "1 - x"),
        ("-2*x + y", "y - 2*x"),
        ("x + x", "2*x"),
        ("x/x + y - y", "1"),
        ("0.1*x + 0.2*x - 0.3*x", "0"),
        ("x/49*49", "x"),
        ("sin(x + y) - sin(y + x)", "0"),
        ("(x - y)/(y - x)", "-1"),
        ("x*y*2/z/x", "2*y/z"),
        ("2*(x + y)/(x + y)**2", "2/(x + y)"),
        ("2*(3*x)*(4*y)/(5*z)", "4.8*x*y/z"),
        ("1 + 2*(3*x + 4*sin(y))", "6*x + 8*sin(y) + 1"),
        ("2*(2*x + 4*y)**2", "8*(x + 2*y)**2"),
        ("3*sqrt(4*x + 8)", "6*sqrt(x + 2)"),
        ("3*y/(2*x + 4)", "1.5*y/(x + 2)"),
        ("2*(2*x + 1)*(4*y + 2)", "16*(x + 0.5)*(y + 0.5)"),
        ("2*y*(3/x + 4)", "y*(6/x + 8)"),
        ("-1*((z - y)/x)", "(y - z)/x"),
        ("2*x + 2*y + 1", "2*(x + y) + 1"),
        ("x*y + x*z", "x*(y + z)"),
        ("3*sqrt(4*x)/sqrt(y)", "6*sqrt(x/y)"),
        ("sqrt(x*y)**2*x/y", "x**2"),
        ("x**0.5*x**0.25*x**0.125", "x**0.875"),
        ("exp(x)*exp(y)/exp(z)", "exp(x + y - z)"),
        ("2*exp(3*x)**2", "2*exp(6*x)"),
        ("2*exp(x + 1)", "5.43656365691809*exp(x)"),
        ("exp(2*log(x) + y)", "x**2*exp(y)"),
        ("log(x*exp(y)) - y", "log(x)"),
        ("log(2*x) - log(2)", "log(x)"),
        ("2*log(sqrt(x))", "log(x)"),
        ("3*log(x) - 3*log(y)", "3*log(x/y)"),
        ("cos(-x) + sin(-y)", "cos(x) - sin(y)"),
        ("2*abs(-3*x*exp(y))", "6*abs(x)*exp(y)"),
        ("abs(x)**2", "x**2"),
        ("2*max(3*x, 6)", "6*max(x, 2)"),
        ("3*protected_sqrt(4*x)", "6*protected_sqrt(x)"),
        ("if(1 < 2, x, y)", "x"),
        ("if(z > 0, x + x, 2*x)", "2*x"),
        ("if(1*x < 2 + 1, x + x, y)", "if(x < 3, 2*x, y)"),
    ],
)
def test_rules(text, expected):
    assert simplified(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        # A rewrite would save nothing.
        "x/3 + 1",
        "sqrt(2*x + 1) + 3",
        "y*(2*x + 1)",
        "exp(x + 2)",
        "x/exp(y)",
        "2.5*x**2 + 0.7*x + 3",
        # A rewrite would change values.
        "sqrt(x**2)",
        "0.5*log(x**2)",
        "sqrt(x*y)/y",
        "protected_div(2*x, 2*y)",
        "sqrt(x)**2 < 1",
        "2*exp(x - 700)",
        "1e-300*x*1e-300",
        "1e+300*x*1e+300",
        "x/0",
    ],
)
def test_what_stays_as_it_is(text):
    assert simplified(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [("sqrt(x**2)", "x"), ("0.5*log(x**2)", "log(x)"), ("abs(x + 1)", "x + 1")],
)
def test_positive_columns_allow_more(text, expected):
    assert simplified(text, positive=[0]) == expected


@pytest.mark.parametrize(
    ("text", "functions", "expected"),
    [
        ("x*x*x", [], "x*x*x"),
        ("x*x*x", ["cube"], "x**3"),
        ("x*x*x*x", ["^"], "x**4"),
        ("y/(x*y)", [], "1/x"),
        ("y/(x*y)", ["inv"], "inv(x)"),
        ("inv(x)*y", ["div"], "y/x"),
        ("sqrt(x**2)", ["abs"], "abs(x)"),
        ("exp(0.6*log(x))", [], "exp(0.6*log(x))"),
        ("exp(0.6*log(x))", ["pow"], "x**0.6"),
    ],
)
def test_uses_the_functions_it_is_given(text, functions, expected):
    assert simplified(text, functions) == expected


@pytest.mark.parametrize("functions", FUNCTION_SETS)
def test_random_trees_keep_their_values(functions, random_formula, rows):
    positive_rows = np.column_stack([np.abs(rows[:, 0]) + 0.25, rows[:, 1:]])
    compared = 0
    for seed in range(400):
        formula = random_formula(seed, functions, size=3 + seed % 20)
        X, positive = (rows, ()) if seed % 3 else (positive_rows, (0,))
        result = simplify(formula, functions if seed % 2 else (), positive)
        allowed = set(functions) if seed % 2 else primitives_of(formula)
        assert primitives_of(result) <= allowed | {"add", "sub", "mul", "neg"}
        assert result.size <= formula.size
        assert Formula.parse(str(result), "xyz") == result
        parts = [formula.nodes[at : at + n] for at, n in enumerate(subtree_sizes(formula.nodes))]
        values = np.array([Formula(part, formula.names).evaluate(X) for part in parts])
        # Huge and tiny intermediate values magnify rounding, as in sin(1e15).
        is_extreme = (np.abs(values) > 1e6) | ((np.abs(values) < 1e-12) & (values != 0))
        usable = np.isfinite(values[0]) & ~is_extreme.any(axis=0)
        compared += usable.sum()
        np.testing.assert_allclose(
            result.evaluate(X)[usable], values[0, usable], 1e-6, 1e-6, err_msg=str(formula)
        )
    assert compared > 400 * len(rows) / 3


@pytest.mark.filterwarnings("error")
def test_wild_constants_stay_finite(random_formula):
    wild = (1e300, -1e300, 1.7e308, 1e-300, 5e-324, 1e149, 1e-149, 700.0, 0.0, 2.0)
    for seed in range(1200):
        functions = FUNCTION_SETS[seed % len(FUNCTION_SETS)]
        formula = random_formula(seed, functions, size=3 + seed % 15, constants=wild)
        result = simplify(formula, functions)
        assert result.size <= formula.size
        assert np.isfinite([node for node in result.nodes if isinstance(node, float)]).all()


def test_a_wide_product_does_not_recurse():
    names = [f"x{column}" for column in range(1001)]
    text = "(" + "*".join(f"abs({name})" for name in names) + ")**2"
    assert primitives_of(simplify(Formula.parse(text, names), ())) == {"mul", "square"}
