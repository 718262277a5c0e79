"""Functions that a program can spell as Python's own operators, which saves a call each."""

import ast
import operator
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple

from graftwood.errors import InputError
from graftwood.trees.words import Function, Lazy, as_type


class Inline(NamedTuple):
    write: Callable[..., ast.expr]
    skips: bool = False  # whether it may leave out an argument that a call would compute


def if_else(kind: Any = Any) -> Function:
    """A function that computes its condition, and then only one of two branches of this type.

    >>> if_else(float).arguments
    (<class 'bool'>, <class 'float'>, <class 'float'>)
    """
    kind = as_type(kind)
    return Function("if_else", (bool, kind, kind), kind, _if_else, lazy=(1, 2))


def sequence(length: int = 2) -> Function:
    """A function that does this many actions in turn.

    >>> sequence(3).name
    'do3'
    """
    if not (isinstance(length, int) and length > 0):
        raise InputError(f"length is {length!r}; give a whole number of 1 or more")
    return Function(f"do{length}", (type(None),) * length, type(None), _in_turn)


def inline_of(function: Function) -> Inline | None:
    """How to spell the function, if it is a known one or has the very same code."""
    if function.call is _if_else:
        return Inline(ast.IfExp)
    if function.call is _in_turn:
        return Inline(_write_in_turn)
    if function.lazy:
        return None
    return _INLINES.get((_identity(function.call), function.arity))


def _if_else(condition: bool, then: Lazy[Any], otherwise: Lazy[Any]) -> Any:
    return then() if condition else otherwise()


def _in_turn(*_: None) -> None:
    """There is nothing left to do, since arguments are computed from left to right."""


def _write_in_turn(*actions: ast.expr) -> ast.expr:
    """A tuple that is not empty is true, so this is None."""
    results = ast.Tuple(list(actions), ast.Load(), lineno=0, col_offset=0)
    return ast.BoolOp(ast.And(), [results, ast.Constant(None, lineno=0, col_offset=0)])


def _identity(call: Any) -> object:
    """Code with no constants or outside names does the same in any function that has it."""
    if isinstance(call, FunctionType):
        return call.__code__.co_code, call.__code__.co_argcount
    return id(call)


def _binary(sign: ast.operator) -> Inline:
    return Inline(lambda a, b: ast.BinOp(a, sign, b))


def _unary(sign: ast.unaryop) -> Inline:
    return Inline(lambda a: ast.UnaryOp(sign, a))


def _comparison(sign: ast.cmpop) -> Inline:
    return Inline(lambda a, b: ast.Compare(a, [sign], [b]))


def _shortcut(sign: ast.boolop) -> Inline:
    return Inline(lambda a, b: ast.BoolOp(sign, [a, b]), skips=True)


def _if_statement(a: Any, b: Any, c: Any) -> Any:
    if a:
        return b
    return c


# Each spelling, and the functions that mean it. The last of them is written in Python.
_SPELLINGS: list[tuple[Any, ...]] = [
    (_binary(ast.Add()), operator.add, lambda a, b: a + b),
    (_binary(ast.Sub()), operator.sub, lambda a, b: a - b),
    (_binary(ast.Mult()), operator.mul, lambda a, b: a * b),
    (_binary(ast.BitAnd()), operator.and_, lambda a, b: a & b),
    (_binary(ast.BitOr()), operator.or_, lambda a, b: a | b),
    (_binary(ast.BitXor()), operator.xor, lambda a, b: a ^ b),
    (_unary(ast.USub()), operator.neg, lambda a: -a),
    (_unary(ast.Not()), operator.not_, lambda a: not a),
    (_comparison(ast.Lt()), operator.lt, lambda a, b: a < b),
    (_comparison(ast.Gt()), operator.gt, lambda a, b: a > b),
    (_comparison(ast.Eq()), operator.eq, lambda a, b: a == b),
    (_comparison(ast.NotEq()), operator.ne, lambda a, b: a != b),
    (_shortcut(ast.And()), lambda a, b: a and b),
    (_shortcut(ast.Or()), lambda a, b: a or b),
    (Inline(ast.IfExp, skips=True), _if_statement, lambda a, b, c: b if a else c),
]
_INLINES: dict[tuple[object, int], Inline] = {
    (_identity(call), calls[-1].__code__.co_argcount): inline
    for inline, *calls in _SPELLINGS
    for call in calls
}
