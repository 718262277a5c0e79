"""A formula as a SymPy expression. Importing this module loads SymPy."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import sympy
from sympy.functions.elementary.piecewise import ExprCondPair

from graftwood.errors import InputError
from graftwood.formulas.nodes import Node, Variable, fold
from graftwood.primitives.record import Primitive

# A larger whole number is likelier a rounded measurement, such as 1730, than an exact one.
_LARGEST_INTEGER, _LONGEST_RATIO = 32, 2**53
_LARGEST_DENOMINATOR = 12
# SymPy expands (2*x)**n exactly, which for a large n takes all the memory there is.
_LARGEST_EXPANDED_EXPONENT = 1000
# SymPy's automatic rewriting recurses, with a dozen frames or more for each level.
_DEEPEST_REWRITTEN = 40
# Without rewriting, the definitions of these would stay as a*a, a*a*a and 1.0/a.
_EXPONENTS = {"square": 2, "cube": 3, "inv": -1}


def to_sympy(nodes: Sequence[Node], names: Sequence[str]) -> Any:
    """The expression, over one plain symbol for each column."""

    def leaf(node: Variable | float) -> Any:
        return sympy.Symbol(names[node.column]) if isinstance(node, Variable) else _number(node)

    depth = fold(nodes, lambda _: 1, lambda _, depths: 1 + max(depths))
    try:
        if depth <= _DEEPEST_REWRITTEN:
            return fold(nodes, leaf, _rewritten)
        return fold(nodes, leaf, _as_written)
    except RecursionError:
        raise InputError(
            f"SymPy cannot hold this formula, which is {depth} levels deep; "
            "export it as Python or LaTeX"
        ) from None


def _as_written(record: Primitive, arguments: list[Any]) -> Any:
    with sympy.evaluate(False):
        if record.name in _EXPONENTS:
            expression = arguments[0] ** _EXPONENTS[record.name]
        else:
            expression = record.value(_Maths, *arguments)
    # SymPy stores a hash once it is computed, so hashing each level in turn never recurses.
    hash(expression)
    return expression


def _rewritten(record: Primitive, arguments: list[Any]) -> Any:
    if any(argument.has(sympy.Piecewise) for argument in arguments):
        return _as_written(record, arguments)  # Rewriting would multiply out the cases.
    if all(argument.is_number and argument.is_extended_real for argument in arguments):
        # Where float64 overflows or has no value, SymPy would go on to huge or complex numbers.
        with np.errstate(all="ignore"):
            value = float(record.value(np, *map(np.float64, arguments)))
        if not math.isfinite(value) or value == 0:
            return _number(value)
    try:
        expression = record.value(_Maths, *arguments)
    except TypeError, ValueError:  # SymPy refuses to compare what is not real.
        return _as_written(record, arguments)
    scale, rest = expression.as_coeff_Mul()
    is_whole_float = scale.is_Float and float(scale).is_integer()
    is_long_ratio = scale.is_Rational and max(abs(scale.p), scale.q) > _LONGEST_RATIO
    return _number(float(scale)) * rest if is_whole_float or is_long_ratio else expression


def _number(number: float) -> Any:
    if not math.isfinite(number):
        return sympy.Float(number)
    if abs(number) == math.pi:
        return sympy.pi if number > 0 else -sympy.pi
    if float(number).is_integer() and abs(number) <= _LARGEST_INTEGER:
        return sympy.Integer(int(number))
    # From text, so that SymPy prints all the digits; with a point, or 1e+30 gets 31 of them.
    text = repr(float(number))
    return sympy.Float(text if "." in text else number)


def _expression(value: Any) -> Any:
    return _number(value) if isinstance(value, float) else value


class tanh(sympy.tanh):  # type: ignore[misc]  # noqa: N801
    """To say if a tanh is real or finite, which even printing asks, SymPy splits the argument into
    real and imaginary parts. That takes exponential time in its depth, so this one does not."""

    def _eval_is_real(self) -> bool | None:
        return self.args[0].is_real or None

    _eval_is_finite = _eval_is_real


class _Maths:
    """NumPy's names for SymPy's functions."""

    sqrt, exp, log = sympy.sqrt, sympy.exp, sympy.log
    sin, cos, tan = sympy.sin, sympy.cos, sympy.tan
    arcsin, arccos, arctan = sympy.asin, sympy.acos, sympy.atan
    minimum, maximum = sympy.Min, sympy.Max
    less, less_equal, greater, greater_equal = sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge
    equal = sympy.Eq

    @staticmethod
    def abs(a: Any) -> Any:
        # A plain symbol may be complex, so rewriting would bring in re and im.
        return sympy.Abs(a, evaluate=a.is_Number)

    @staticmethod
    def tanh(a: Any) -> Any:
        return tanh(a) if a.has(sympy.Function, sympy.Pow) else sympy.tanh(a)

    @staticmethod
    def power(base: Any, exponent: Any) -> Any:
        if exponent.is_Float and abs(exponent) <= _LONGEST_RATIO:
            fraction = Fraction(float(exponent)).limit_denominator(_LARGEST_DENOMINATOR)
            if float(fraction) == float(exponent):
                exponent = sympy.Rational(fraction.numerator, fraction.denominator)
        if exponent.is_Number and not abs(float(exponent)) <= _LARGEST_EXPANDED_EXPONENT:
            return sympy.Pow(base, exponent, evaluate=False)
        return base**exponent

    @staticmethod
    def not_equal(a: Any, b: Any) -> Any:
        b = _expression(b)
        # A condition that travelled as 1 or 0 becomes the condition again.
        if b == 0 and a.is_Piecewise and [piece.expr for piece in a.args] == [1, 0]:
            return a.args[0].cond
        return sympy.Ne(a, b)

    @staticmethod
    def where(condition: Any, a: Any, b: Any) -> Any:
        if condition in (sympy.true, sympy.false):
            return _expression(a if condition else b)
        # The constructors would multiply out nested conditions, in exponential time.
        cases = (_expression(a), condition), (_expression(b), sympy.true)
        pairs = (sympy.Basic.__new__(ExprCondPair, *case) for case in cases)
        return sympy.Basic.__new__(sympy.Piecewise, *pairs)
