import itertools
import pickle
import re

import numpy as np
import pytest
import sympy

from graftwood.errors import InputError
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Variable
from graftwood.primitives.catalogue import GUARD, OPERATORS, PRIMITIVES, primitive
from graftwood.primitives.record import Scaling

# Both signs, zero, ties, and each side of the protected primitives' guard.
POINTS = (-2.5, -2.0, -1.0, -0.3, -GUARD / 2, 0.0, GUARD, 2 * GUARD, 0.3, 1.0, 2.0, 2.5)
each_record = pytest.mark.parametrize("record", PRIMITIVES.values(), ids=repr)


def value(record, arguments):
    with np.errstate(all="ignore"):
        return record.value(np, *arguments)


def random_arguments(record):
    rng = np.random.default_rng(0)
    return [
        rng.integers(0, 2, 200).astype(float) if kind is bool else rng.uniform(-2, 2, 200)
        for kind in record.arguments
    ]


def applied(record):
    """The record over the columns a, b and c, a grid of rows, and its values on them."""
    X = np.array(list(itertools.product(POINTS, POINTS, (-1.5, 0.0))))
    nodes, arguments = [record], []
    for column, kind in enumerate(record.arguments):
        is_condition = kind is bool
        nodes += [PRIMITIVES["gt"], Variable(column), 0.0] if is_condition else [Variable(column)]
        arguments.append(1.0 * (X[:, column] > 0) if is_condition else X[:, column])
    return Formula(tuple(nodes), ("a", "b", "c")), X, value(record, arguments)


def partial(record, position, arguments, incoming):
    names = [*"abc"[: record.arity], "y", "g"]
    table = np.column_stack([*arguments, value(record, arguments), incoming])
    return Formula.parse(record.partials[position], names).evaluate(table)


@each_record
def test_partials_match_finite_differences(record):
    arguments, incoming, step = random_arguments(record), np.linspace(-2, 3, 200), 1e-7
    assert len(record.partials) == record.arity
    for position, kind in enumerate(record.arguments):
        up, down = (
            value(record, [a + shift * (at == position) for at, a in enumerate(arguments)])
            for shift in (step, -step)
        )
        slope = (up - down) / (2 * step) if kind is float else np.zeros(200)
        finite = np.isfinite(slope)
        assert finite.sum() > 50
        actual = partial(record, position, arguments, incoming)
        np.testing.assert_allclose(actual[finite], (incoming * slope)[finite], 1e-5, 1e-6)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("pow", (0.0, 2.5)),
        ("protected_div", (3.0, 0.0)),
        ("div_or_one", (3.0, 0.0)),
        ("protected_log", (0.0,)),
        ("protected_sqrt", (0.0,)),
    ],
)
def test_partials_at_zero_are_zero(name, arguments):
    record, columns = PRIMITIVES[name], [np.array([argument]) for argument in arguments]
    for position in range(record.arity):
        assert partial(record, position, columns, [1.0]) == 0


@each_record
def test_text_reads_back(record):
    formula, X, expected = applied(record)
    assert Formula.parse(str(formula), formula.names) == formula
    np.testing.assert_allclose(formula.evaluate(X), expected, rtol=1e-14)


@each_record
def test_python_agrees(record):
    formula, X, expected = applied(record)
    module = {}
    exec(formula.to_python(), module)
    np.testing.assert_allclose(module["formula"](X), expected, rtol=1e-14)


@each_record
def test_sympy_agrees(record):
    formula, X, expected = applied(record)
    function = sympy.lambdify(sympy.symbols("a b c"), formula.to_sympy(), "numpy")
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(function(*X.T), expected, rtol=1e-14)


@each_record
def test_templates_hold_each_argument_and_no_other(record):
    for form in record.text, record.python, record.latex:
        assert set(map(int, re.findall(r"\{(\d)\}", form.template))) == set(range(record.arity))
        assert form.template.count("{") == form.template.count("}")
        assert len(form.needs) in (0, record.arity)


@pytest.mark.parametrize(
    "record", [r for r in PRIMITIVES.values() if r.scaling is not Scaling.SHAPE], ids=repr
)
def test_scaling_is_as_declared(record):
    arguments, positions = random_arguments(record), range(record.arity)
    for chosen in [positions] if record.scaling is Scaling.TOGETHER else [[p] for p in positions]:
        scaled = [a * (3.0 if at in chosen else 1.0) for at, a in enumerate(arguments)]
        ratios = value(record, scaled) / value(record, arguments)
        np.testing.assert_allclose(ratios[np.isfinite(ratios)], np.nanmedian(ratios))


def test_a_copy_is_the_same_record():
    assert pickle.loads(pickle.dumps(PRIMITIVES)) == PRIMITIVES


def test_records_are_found_by_name_or_sign():
    assert set(OPERATORS) == {"+", "-", "*", "/", "**", "^", "<", "<=", ">", ">=", "==", "!="}
    assert primitive("^") is primitive("pow")
    with pytest.raises(InputError, match='did you mean "tanh"'):
        primitive("tanhh")
