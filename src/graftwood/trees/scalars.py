"""The built-in primitives as Python functions, on numbers or on arrays."""

import math
import operator
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from graftwood.primitives.record import Primitive
from graftwood.trees.purity import PLAIN_NUMBERS
from graftwood.trees.words import Function

# These never raise on floats, so they need no guard.
_OPERATORS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
}
# NumPy's names on plain numbers, for which NumPy itself is ten times slower.
_MATHS = SimpleNamespace(
    **{name: getattr(math, name) for name in ("sqrt", "exp", "log", "sin", "cos", "tan", "tanh")},
    where=lambda condition, a, b: a if condition else b,
    abs=abs,
    less=operator.lt,
    less_equal=operator.le,
    greater=operator.gt,
    greater_equal=operator.ge,
    equal=operator.eq,
    not_equal=operator.ne,
)


def as_function(record: Primitive) -> Function:
    """Where Python would raise, as for 1/0, the function gives what NumPy gives."""

    def call(*arguments: Any) -> Any:
        if PLAIN_NUMBERS.issuperset(map(type, arguments)):
            try:
                return record.value(_MATHS, *arguments)
            except ArithmeticError, ValueError, AttributeError:
                pass  # NumPy has an answer for each, and the functions that _MATHS lacks.
        with np.errstate(all="ignore"):
            result = record.value(np, *(np.asarray(a, np.float64) for a in arguments))
        return result if result.ndim else float(result)

    return Function(record.name, record.arguments, record.result, _OPERATORS.get(record.name, call))
