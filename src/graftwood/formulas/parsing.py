"""From text to nodes, by Dijkstra's shunting yard. The text is never run as code."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from graftwood.errors import InputError, unknown_name
from graftwood.formulas.nodes import Node, Tree, Variable, flatten
from graftwood.formulas.tokens import Kind, Token, located, tokens
from graftwood.primitives.catalogue import OPERATORS, PRIMITIVES
from graftwood.primitives.record import Binding, Primitive

MOST_CHARACTERS = 1_000_000

# What ``**`` stands for with these exponents.
WHOLE_POWERS: dict[Node, Primitive] = {2.0: PRIMITIVES["square"], 3.0: PRIMITIVES["cube"]}

_NEG, _POW = PRIMITIVES["neg"], PRIMITIVES["pow"]


class _Operator(NamedTuple):
    record: Primitive
    token: Token


class _Bracket(NamedTuple):
    """An open bracket, the function it calls if any, and how many operands came before it."""

    record: Primitive | None
    token: Token
    operands_before: int


def parse_nodes(text: str, columns: Mapping[str, int]) -> tuple[Node, ...]:
    """The nodes of a formula in prefix order. ``columns`` gives the position of each name.

    >>> parse_nodes("-2*mass**2", {"mass": 0})
    (mul, -2.0, square, Variable(column=0))
    """
    if not isinstance(text, str):
        raise InputError(f'a formula is text such as "2*x0 + 1", not {type(text).__name__}')
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"the formula has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}"
        )
    if not text.strip():
        raise InputError('the formula is empty; write one such as "2*x0 + 1"')
    return flatten(_Parser(text, columns).parse())


class _Parser:
    def __init__(self, text: str, columns: Mapping[str, int]) -> None:
        self.text = text
        self.columns = columns
        self.operands: list[Tree] = []
        self.waiting: list[_Operator | _Bracket] = []

    def parse(self) -> Tree:
        has_value = False
        for token in tokens(self.text):
            has_value = self._after_value(token) if has_value else self._before_value(token)
        return self.operands[0]

    def _before_value(self, token: Token) -> bool:
        """Take a token where a value is due, and say whether it completes one."""
        if token.kind in (Kind.NUMBER, Kind.NAME, Kind.QUOTED):
            self.operands.append((self._leaf(token), ()))
            return True
        if token.kind is Kind.CALL or token.text == "(":
            record = self._function(token) if token.kind is Kind.CALL else None
            self.waiting.append(_Bracket(record, token, len(self.operands)))
        elif token.text == "-":
            self.waiting.append(_Operator(_NEG, token))
        elif token.text != "+":
            raise self._missing_value(token)
        return False

    def _after_value(self, token: Token) -> bool:
        """Take a token that follows a value, and say whether a value is still complete."""
        if token.kind is Kind.SIGN and token.text in OPERATORS:
            self._infix(token)
            return False
        if token.kind not in (Kind.SIGN, Kind.END) or token.text == "(":
            raise self._error(f'an operator such as * is missing before "{token.text}"', token)
        self._apply_from(Binding.ANY)
        bracket = self._open_bracket()
        if token.text == ",":
            if not (bracket and bracket.record):
                raise self._error("a comma belongs between a function's arguments", token)
            return False
        if token.text == ")":
            self._close(bracket, token)
        elif bracket:
            raise self._error('a "(" is never closed', bracket.token)
        return True

    def _leaf(self, token: Token) -> Variable | float:
        if token.kind is Kind.NUMBER:
            if math.isinf(number := float(token.text)):
                raise self._error("this number is too large for a float", token)
            return number
        if token.text in self.columns:
            return Variable(self.columns[token.text])
        if token.kind is Kind.NAME and token.text == "pi":
            return math.pi
        if token.kind is Kind.NAME and token.text in PRIMITIVES:
            raise self._error(f"{token.text} is a function; write {token.text}(...)", token)
        raise self._error(str(unknown_name("column", token.text, self.columns)), token)

    def _function(self, token: Token) -> Primitive:
        if token.text in PRIMITIVES:
            return PRIMITIVES[token.text]
        if token.text in self.columns:
            raise self._error(f'"{token.text}" is a column; to multiply by it, write *', token)
        raise self._error(str(unknown_name("function", token.text, PRIMITIVES)), token)

    def _infix(self, token: Token) -> None:
        record = OPERATORS[token.text]
        binding = record.text.binding
        self._apply_from(binding + 1)
        if binding is Binding.COMPARISON and self.waiting and not self._open_bracket():
            raise self._error("comparisons do not chain; write (a < b)*(b < c)", token)
        if record is not _POW:  # Powers alone group from the right.
            self._apply_from(binding)
        self.waiting.append(_Operator(record, token))

    def _apply_from(self, binding: int) -> None:
        """Apply the waiting operators that bind at least this tightly."""
        while self.waiting and isinstance(top := self.waiting[-1], _Operator):
            if top.record.text.binding < binding:
                return
            self.waiting.pop()
            last = self.operands[-1][0]
            if top.record is _NEG and isinstance(last, float):
                self.operands[-1] = (-last, ())
            elif top.record is _POW and last in WHOLE_POWERS:
                self.operands.pop()
                self._apply(WHOLE_POWERS[last], top.token)
            else:
                self._apply(top.record, top.token)

    def _apply(self, record: Primitive, token: Token) -> None:
        arguments = tuple(self.operands[-record.arity :])
        for position, (root, _) in enumerate(arguments):
            is_condition = isinstance(root, Primitive) and root.result is bool
            if record.arguments[position] is bool and not is_condition:
                raise self._error(
                    f"argument {position + 1} of {record.name} is a number, "
                    "but must be a condition such as x0 > 0",
                    token,
                )
        self.operands[-record.arity :] = [(record, arguments)]

    def _open_bracket(self) -> _Bracket | None:
        top = self.waiting[-1] if self.waiting else None
        return top if isinstance(top, _Bracket) else None

    def _close(self, bracket: _Bracket | None, token: Token) -> None:
        if bracket is None:
            raise self._error('this ")" closes no bracket', token)
        self.waiting.pop()
        if record := bracket.record:
            given = len(self.operands) - bracket.operands_before
            if given != record.arity:
                raise self._error(_wrong_count(record, given), bracket.token)
            self._apply(record, bracket.token)

    def _missing_value(self, token: Token) -> InputError:
        bracket = self._open_bracket()
        if bracket and bracket.record and token.text in (")", ","):
            given = len(self.operands) - bracket.operands_before
            if given < bracket.record.arity:
                return self._error(_wrong_count(bracket.record, given), token)
        place = "at the end" if token.kind is Kind.END else f'before "{token.text}"'
        return self._error(f"a number, column or function is missing {place}", token)

    def _error(self, problem: str, token: Token) -> InputError:
        return located(problem, self.text, token.start)


def _wrong_count(record: Primitive, given: int) -> str:
    takes = f"{record.name} takes {record.arity} argument{'s' * (record.arity > 1)}"
    if given > record.arity:
        return f"{takes}, not {given}"
    return f"{takes}, and argument {given + 1} is missing"
