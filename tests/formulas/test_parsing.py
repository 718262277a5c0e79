import math
import time

import pytest

from graftwood.errors import InputError
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Variable
from graftwood.formulas.parsing import MOST_CHARACTERS, parse_nodes
from graftwood.primitives.catalogue import PRIMITIVES

COLUMNS = {"a": 0, "b": 1, "mass": 2}


def prefix(text):
    names = list(COLUMNS)
    nodes = parse_nodes(text, COLUMNS)
    return " ".join(names[n.column] if isinstance(n, Variable) else str(n) for n in nodes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a + b*2", "add a mul b 2.0"),
        ("a - b - 1", "sub sub a b 1.0"),
        ("a/b/2", "div div a b 2.0"),
        ("a**b^4", "pow a pow b 4.0"),
        ("a**2 + b^3.0", "add square a cube b"),
        ("pow(a, 2)", "pow a 2.0"),
        ("-2", "-2.0"),
        ("-2**a", "neg pow 2.0 a"),
        ("(-2)**a", "pow -2.0 a"),
        ("-a**2", "neg square a"),
        ("-a*b", "mul neg a b"),
        ("a**-2*b", "mul pow a -2.0 b"),
        ("a - -b", "sub a neg b"),
        ("+a", "a"),
        ("1e-3 + .5 + 2. + 1E+2", "add add add 0.001 0.5 2.0 100.0"),
        ("add(a, sin (b))", "add a sin b"),
        ("a + 1 <= b*2", "le add a 1.0 mul b 2.0"),
        ("if(a != b, 1, mass)", "if ne a b 1.0 mass"),
        ("(a > 0)*b", "mul gt a 0.0 b"),
        ("\ta\n* `mass` ", "mul a mass"),
    ],
)
def test_grammar(text, expected):
    assert prefix(text) == expected


def test_a_column_named_pi_wins():
    assert parse_nodes("pi", {}) == (math.pi,)
    assert parse_nodes("pi", {"pi": 4}) == (Variable(4),)


def test_a_column_may_share_a_functions_name():
    assert parse_nodes("exp(exp)", {"exp": 0}) == (PRIMITIVES["exp"], Variable(0))


@pytest.mark.parametrize(
    ("text", "name"),
    [("温度", "温度"), ("तापमान", "तापमान"), ("`mass (kg)`", "mass (kg)"), ("`a``b`", "a`b")],
)
def test_names(text, name):
    assert parse_nodes(text, {name: 0}) == (Variable(0),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" ", "empty"),
        ("a + mas", 'unknown column "mas"; did you mean "mass"? (at character 5 of "a + mas")'),
        ("sqr(a)", 'did you mean "sqrt"'),
        ("add(a)", "add takes 2 arguments, and argument 2 is missing"),
        ("add(a, )", "argument 2 is missing"),
        ("sin()", "argument 1 is missing"),
        ("sin(a, b)", "sin takes 1 argument, not 2"),
        ("sin + 1", "sin is a function"),
        ("a(b + 1)", '"a" is a column'),
        ("a*(b + 1", '"(" is never closed (at character 3'),
        ("a*b)", '")" closes no bracket (at character 4'),
        ("()", 'missing before ")"'),
        ("a +", "missing at the end"),
        ("a * / b", 'missing before "/"'),
        ("2a", 'operator such as * is missing before "a"'),
        ("(a)(b)", 'operator such as * is missing before "("'),
        ("(a, b)", "a comma belongs"),
        ("a < b < 1", "do not chain"),
        ("a = b", "write =="),
        ("a % b", 'unexpected "%"'),
        ("`mass", "backtick is never closed"),
        ("if(a, 1, 2)", "argument 1 of if is a number"),
        ("1e999", "too large"),
        (3, "not int"),
    ],
)
def test_errors_say_what_and_where(text, message):
    with pytest.raises(InputError) as error:
        parse_nodes(text, COLUMNS)
    assert message in str(error.value)


def test_an_error_in_a_long_formula_quotes_only_its_surroundings():
    with pytest.raises(InputError, match="character 4001") as error:
        parse_nodes("a + " * 1000 + "?" + " + a" * 1000, COLUMNS)
    assert len(str(error.value)) < 200


def test_text_beyond_the_limit_is_refused_at_once():
    start = time.process_time()
    with pytest.raises(InputError, match="limit is 1,000,000"):
        parse_nodes("a+" * MOST_CHARACTERS + "a", COLUMNS)
    assert time.process_time() - start < 0.2


@pytest.mark.parametrize(("names", "message"), [("aba", '2 columns are named "a"'), ([0], "text")])
def test_names_must_be_distinct_text(names, message):
    with pytest.raises(InputError, match=message):
        Formula.parse("1", names)
