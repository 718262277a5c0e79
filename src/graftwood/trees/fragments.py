"""Compiling a piece of a tree to a Python function, from syntax nodes and never from text."""

import ast
import traceback
from collections.abc import Callable, Iterator, Sequence
from types import CodeType, FunctionType
from typing import TYPE_CHECKING, Any

from graftwood.errors import InputError
from graftwood.primitives.record import Primitive
from graftwood.trees.inlining import inline_of
from graftwood.trees.scalars import as_function
from graftwood.trees.steps import Program, Steps
from graftwood.trees.symbols import CONSTANT
from graftwood.trees.words import Function, Literal

if TYPE_CHECKING:
    from graftwood.trees.language import Language

# A fragment's shape is its symbols in prefix order, with this for a subtree that is cut off.
HOLE = -1
Maker = Callable[..., Program]

_FILE_NAME = "<evolved program>"
_LOAD = ast.Load()
_NOWHERE: dict[str, Any] = {"lineno": 0, "col_offset": 0}


class Compiler:
    """The line number of a call is its symbol, so a traceback tells which function failed."""

    def __init__(self, language: Language, steps: Steps | None) -> None:
        self._language, self._is_counted = language, steps is not None
        self._functions = {
            symbol: as_function(word) if isinstance(word, Primitive) else word
            for symbol, word in language.words.items()
            if isinstance(word, Primitive | Function)
        }
        inlines = {s: inline for s, f in self._functions.items() if (inline := inline_of(f))}
        # Skipping an argument shows only if some function can have an effect.
        is_plain = len(inlines) == len(self._functions)
        self._inlines = {s: one.write for s, one in inlines.items() if is_plain or not one.skips}
        self._words = {symbol: _name(f"word{symbol}") for symbol in language.words}
        self._globals = {"counted": steps and steps.counted, **dict(self._values())}

    def maker(self, branch: int, shape: Sequence[int]) -> Maker:
        """It takes the branch's subroutines, and then each constant and each hole's program."""
        callees = [self._words[symbol] for symbol in self._language.callees[branch]]
        inputs = [self._words[symbol] for symbol in self._language.inputs[branch]]
        parts = [_name(f"part{at}") for at in range(shape.count(HOLE) + shape.count(CONSTANT))]
        body = self._write(iter(shape), iter(parts), inputs)
        maker = ast.Expression(_lambda([*callees, *parts], _lambda(inputs, body)))
        constants = compile(maker, _FILE_NAME, "eval").co_consts
        return FunctionType(next(c for c in constants if isinstance(c, CodeType)), self._globals)

    def culprit(self, error: BaseException) -> str | None:
        """The name of the function that was running when the error arose, if one was."""
        steps = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in steps if frame.f_globals is self._globals]
        return self._functions[lines[-1]].name if lines and lines[-1] in self._functions else None

    def _write(self, shape: Iterator[int], parts: Iterator[ast.Name], inputs: Any) -> ast.expr:
        if (function := self._functions.get(symbol := next(shape))) is None:
            if symbol == HOLE:
                return ast.Call(next(parts), inputs, [], **_NOWHERE)
            return next(parts) if symbol == CONSTANT else self._words[symbol]
        arguments = [self._write(shape, parts, inputs) for _ in function.arguments]
        if write := self._inlines.get(symbol):
            written = write(*arguments)
        else:
            for position in function.lazy:
                arguments[position] = self._defer(arguments[position])
            written = ast.Call(self._words[symbol], arguments, [])
        written.lineno, written.col_offset = symbol, 0
        return written

    def _defer(self, argument: ast.expr) -> ast.expr:
        # A hole's program, if it has no inputs, is a lazy argument as it stands.
        if isinstance(argument, ast.Call) and not (argument.args or argument.lineno):
            lazy = argument.func
        else:
            lazy = _lambda([], argument)
        return ast.Call(_name("counted"), [lazy], [], **_NOWHERE) if self._is_counted else lazy

    def _values(self) -> Iterator[tuple[str, Any]]:
        for symbol, word in self._language.words.items():
            if isinstance(word, Literal):
                yield self._words[symbol].id, word.value
            elif symbol in self._functions and symbol not in self._language.callees[-1]:
                if (call := self._functions[symbol].call) is None:
                    raise InputError(
                        f'"{word.name}" has no Python function, so only its problem can run this '
                        "tree; use problem.fitness(tree)"
                    )
                yield self._words[symbol].id, call


def _name(name: str) -> ast.Name:
    return ast.Name(name, _LOAD, **_NOWHERE)


def _lambda(names: Sequence[ast.Name], body: ast.expr) -> ast.expr:
    parameters = [ast.arg(name.id, **_NOWHERE) for name in names]
    return ast.Lambda(ast.arguments(parameters, [], None, [], [], None, []), body, **_NOWHERE)
