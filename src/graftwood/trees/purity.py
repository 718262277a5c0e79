"""Recognising functions that only compute a number from numbers."""

import builtins
import dis
import math
import operator
from types import BuiltinFunctionType, FunctionType
from typing import Any

# Exact types, since a subclass may do anything in its operators.
PLAIN_NUMBERS = frozenset({float, int, bool})

_BUILT_IN = (abs, min, max, pow, round, float, int, bool)
_PURE_MODULES = {math.sin.__module__, operator.add.__module__}
# The instructions that make something which could change later, or reach out of the function.
_SUSPECT = (
    "BUILD_",
    "MAKE_",
    "IMPORT_",
    "YIELD",
    "RETURN_GENERATOR",
    "STORE_GLOBAL",
    "STORE_ATTR",
    "DELETE_",
)


def is_pure(call: Any) -> bool:
    """Whether, given plain numbers, it surely has no effect and always gives the same result.

    The code decides, and any doubt means no: a function may name nothing outside itself but
    ``math``, built-in arithmetic and classes of errors.

    >>> import random
    >>> is_pure(lambda a, b: a / b if abs(b) > 1e-9 else 1), is_pure(lambda a: a * random.random())
    (True, False)
    """
    if not isinstance(call, FunctionType):
        return _is_arithmetic(call)
    if call.__closure__ or call.__defaults__ or call.__kwdefaults__:
        return False
    outside = vars(builtins) | call.__globals__
    for step in dis.get_instructions(call):
        if step.opname.startswith(_SUSPECT):
            return False
        if step.opname == "LOAD_GLOBAL" and not _is_harmless(outside.get(step.argval)):
            return False
    return True


def _is_arithmetic(call: Any) -> bool:
    is_of_module = isinstance(call, BuiltinFunctionType) and call.__module__ in _PURE_MODULES
    return is_of_module or any(call is known for known in _BUILT_IN)


def _is_harmless(named: Any) -> bool:
    is_error = isinstance(named, type) and issubclass(named, Exception)
    return named is math or is_error or _is_arithmetic(named)
