"""The built-in primitives. Adding one is adding a record here."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from graftwood.errors import unknown_name
from graftwood.primitives.record import Binding, Form, Primitive, Scaling

# The protected primitives take an argument this close to zero for zero, as gplearn's do.
GUARD = 0.001

Value = Callable[..., Any]
_NUMBER, _TWO_NUMBERS = (float,), (float, float)
_FRACTION = Form(r"\frac{{0}}{{1}}", Binding.POWER)


def _infix(sign: str, binding: Binding) -> Form:
    return Form(f"{{0}}{sign}{{1}}", binding, (binding, Binding(binding + 1)))


def _arithmetic(
    name: str, sign: str, value: Value, partials: tuple[str, str], latex: Form | None = None
) -> Primitive:
    adds = sign in "+-"
    form = _infix(f" {sign} ", Binding.SUM) if adds else _infix(sign, Binding.PRODUCT)
    scaling = Scaling.TOGETHER if adds else Scaling.FACTORS
    return Primitive(
        name, _TWO_NUMBERS, float, value, partials, form, form, latex or form, scaling, inline=True
    )


def _factor(
    name: str, value: Value, partial: str, text: Form, python: Form, latex: Form
) -> Primitive:
    return Primitive(
        name, _NUMBER, float, value, (partial,), text, python, latex, Scaling.FACTORS, inline=True
    )


def _whole_power(name: str, exponent: int, value: Value, partial: str) -> Primitive:
    form = Form(f"{{0}}**{exponent}", Binding.POWER, (Binding.ATOM,))
    latex = Form(f"{{0}}^{exponent}", Binding.POWER, (Binding.ATOM,))
    return _factor(name, value, partial, form, form, latex)


def _call(
    name: str,
    value: Value,
    partials: tuple[str, ...],
    python: str,
    latex: str,
    scaling: Scaling = Scaling.SHAPE,
) -> Primitive:
    places = ", ".join(f"{{{position}}}" for position in range(len(partials)))
    forms = Form(f"{name}({places})"), Form(python), Form(rf"{latex}\left({places}\right)")
    return Primitive(name, _NUMBER * len(partials), float, value, partials, *forms, scaling)


def _numpy(
    name: str, numpy_name: str, *partials: str, latex: str = "", scaling: Scaling = Scaling.SHAPE
) -> Primitive:
    """A function that NumPy has under ``numpy_name``."""

    def value(maths: Any, *arguments: Any) -> Any:
        return getattr(maths, numpy_name)(*arguments)

    python = f"np.{numpy_name}({{0}})" if len(partials) == 1 else f"np.{numpy_name}({{0}}, {{1}})"
    return _call(name, value, partials, python, latex or f"\\{numpy_name}", scaling)


def _common(record: Primitive) -> Primitive:
    """Used so often that it is worth the compile time to keep it in registers."""
    return replace(record, inline=True)


def _comparison(name: str, sign: str, numpy_name: str, latex: str) -> Primitive:
    def value(maths: Any, a: Any, b: Any) -> Any:
        return maths.where(getattr(maths, numpy_name)(a, b), 1.0, 0.0)

    sides = (Binding.SUM, Binding.SUM)
    return Primitive(
        name,
        _TWO_NUMBERS,
        bool,
        value,
        partials=("0", "0"),
        text=Form(f"{{0}} {sign} {{1}}", Binding.COMPARISON, sides),
        python=Form(f"np.where({{0}} {sign} {{1}}, 1.0, 0.0)"),
        latex=Form(f"{{0}} {latex} {{1}}", Binding.COMPARISON, sides),
    )


_NEGATIVE = Form("-{0}", Binding.SIGN, (Binding.POWER,))
_POWER = Form("{0}**{1}", Binding.POWER, (Binding.ATOM, Binding.SIGN))

_RECORDS = (
    _arithmetic("add", "+", lambda m, a, b: a + b, ("g", "g")),
    _arithmetic("sub", "-", lambda m, a, b: a - b, ("g", "-g")),
    _arithmetic(
        "mul", "*", lambda m, a, b: a * b, ("g*b", "g*a"), _infix(r" \cdot ", Binding.PRODUCT)
    ),
    _arithmetic("div", "/", lambda m, a, b: a / b, ("g/b", "-g*y/b"), _FRACTION),
    _factor("neg", lambda m, a: -a, "-g", _NEGATIVE, _NEGATIVE, _NEGATIVE),
    _factor(
        "inv",
        lambda m, a: 1.0 / a,
        "-g*y*y",
        Form("inv({0})"),
        Form("1.0/{0}", Binding.PRODUCT, (Binding.SIGN,)),
        Form(r"\frac1{{0}}", Binding.POWER),  # In a template, {1} is a second argument.
    ),
    _whole_power("square", 2, lambda m, a: a * a, "g*a*2"),
    _whole_power("cube", 3, lambda m, a: a * a * a, "g*a*a*3"),
    _factor(
        "sqrt",
        lambda m, a: m.sqrt(a),
        "g/y*0.5",
        Form("sqrt({0})"),
        Form("np.sqrt({0})"),
        Form(r"\sqrt{{0}}"),
    ),
    _factor(
        "abs",
        lambda m, a: m.abs(a),
        "if(a < 0, -g, g)",
        Form("abs({0})"),
        Form("np.abs({0})"),
        Form(r"\left|{0}\right|"),
    ),
    Primitive(
        "pow",
        _TWO_NUMBERS,
        float,
        lambda m, a, b: m.power(a, b),
        # Written so that a base of zero gives the limit, not NaN.
        partials=("g*b*a**(b - 1)", "g*y*log(abs(a) + (a == 0))"),
        text=_POWER,
        python=Form("np.power({0}, {1})"),
        latex=Form("{0}^{{1}}", Binding.POWER, (Binding.ATOM, Binding.ANY)),
    ),
    _common(_numpy("exp", "exp", "g*y")),
    _common(_numpy("log", "log", "g/a")),
    _common(_numpy("sin", "sin", "g*cos(a)")),
    _common(_numpy("cos", "cos", "-sin(a)*g")),
    _numpy("tan", "tan", "g*(1 + y**2)"),
    _numpy("tanh", "tanh", "g*(1 - y**2)"),
    _numpy("asin", "arcsin", "g/sqrt(1 - a**2)"),
    _numpy("acos", "arccos", "-g/sqrt(1 - a**2)"),
    _numpy("atan", "arctan", "g/(1 + a**2)"),
    _numpy("min", "minimum", "g*(a <= b)", "g*(a > b)", latex=r"\min", scaling=Scaling.TOGETHER),
    _numpy("max", "maximum", "g*(a >= b)", "g*(a < b)", latex=r"\max", scaling=Scaling.TOGETHER),
    _comparison("lt", "<", "less", "<"),
    _comparison("le", "<=", "less_equal", r"\le"),
    _comparison("gt", ">", "greater", ">"),
    _comparison("ge", ">=", "greater_equal", r"\ge"),
    _comparison("eq", "==", "equal", "="),
    _comparison("ne", "!=", "not_equal", r"\ne"),
    Primitive(
        "if",
        (bool, float, float),
        float,
        lambda m, a, b, c: m.where(m.not_equal(a, 0.0), b, c),
        partials=("0", "g*a", "g*(1 - a)"),
        text=Form("if({0}, {1}, {2})"),
        python=Form("np.where({0}, {1}, {2})"),
        latex=Form(
            r"\begin{cases} {1} & \text{if } {0} \\ {2} & \text{otherwise} \end{cases}",
            Binding.ANY,
        ),
    ),
    _call(
        "protected_div",
        lambda m, a, b: m.where(m.less_equal(m.abs(b), GUARD), 1.0, a / b),
        (f"if(abs(b) <= {GUARD}, 0, g/b)", f"if(abs(b) <= {GUARD}, 0, -g*y/b)"),
        f"np.where(np.abs({{1}}) <= {GUARD}, 1.0, np.divide({{0}}, {{1}}))",
        r"\operatorname{protected\_div}",
    ),
    _call(
        "protected_log",
        lambda m, a: m.where(m.less_equal(m.abs(a), GUARD), 0.0, m.log(m.abs(a))),
        (f"if(abs(a) <= {GUARD}, 0, g/a)",),
        f"np.where(np.abs({{0}}) <= {GUARD}, 0.0, np.log(np.abs({{0}})))",
        r"\operatorname{protected\_log}",
    ),
    _call(
        "protected_sqrt",
        lambda m, a: m.sqrt(m.abs(a)),
        ("if(a == 0, 0, g*y/a*0.5)",),
        "np.sqrt(np.abs({0}))",
        r"\operatorname{protected\_sqrt}",
        Scaling.FACTORS,
    ),
    # Koza's division, which guards against nothing but an exact zero.
    _common(
        _call(
            "div_or_one",
            lambda m, a, b: m.where(m.equal(b, 0.0), 1.0, a / b),
            ("if(b == 0, 0, g/b)", "if(b == 0, 0, -g*y/b)"),
            "np.where(np.equal({1}, 0.0), 1.0, np.divide({0}, {1}))",
            r"\operatorname{div\_or\_one}",
        )
    ),
)

PRIMITIVES = {record.name: record for record in _RECORDS}

# The infix primitives by their signs, which serve as names too.
OPERATORS = {
    record.text.template[3:-3].strip(): record
    for record in _RECORDS
    if record.arity == 2 and record.text.template.startswith("{0}")
} | {"^": PRIMITIVES["pow"]}

DEFAULT_FUNCTIONS = (
    "add",
    "sub",
    "mul",
    "div",
    "square",
    "sqrt",
    "exp",
    "log",
    "sin",
    "cos",
    "pow",
    "asin",
    "tanh",
)


def primitive(name: str) -> Primitive:
    """The record with this name or sign.

    >>> primitive("+") is primitive("add")
    True
    """
    if record := PRIMITIVES.get(name) or OPERATORS.get(name):
        return record
    raise unknown_name("function", name, PRIMITIVES)
