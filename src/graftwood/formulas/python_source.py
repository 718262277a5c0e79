"""A formula as the source of a Python function that needs only NumPy."""

import keyword
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from graftwood.formulas.nodes import Node, Variable, fold
from graftwood.formulas.printing import pieces, signed
from graftwood.primitives.record import Binding, Primitive

# A longer argument gets a line of its own, which keeps the nesting within Python's limits.
_LONGEST_ARGUMENT = 70
_PLAIN_NAME = re.compile(r"(?!(X|np|len|column_\d+|part_\d+)$)[A-Za-z][A-Za-z0-9_]*")
_TEMPLATE = """\
import numpy as np


@np.errstate(all="ignore")
def formula(X):
    X = np.asarray(X)
    {body}
"""


class _Code(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM
    is_literal: bool = False


def to_python(nodes: Sequence[Node], names: Sequence[str]) -> str:
    """A module that defines ``formula(X)``."""
    columns = sorted({node.column for node in nodes if isinstance(node, Variable)})
    body = _Body()
    for column in columns:
        body.read(column, names[column])
    result = fold(nodes, body.leaf, body.branch).text
    body.lines.append(f"return {result}" if columns else f"return np.full(len(X), {result})")
    return _TEMPLATE.format(body="\n    ".join(body.lines))


class _Body:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.variables: dict[int, str] = {}

    def read(self, column: int, name: str) -> None:
        value = f"X[:, {column}].astype(np.float64)"
        if _PLAIN_NAME.fullmatch(name) and not keyword.iskeyword(name):
            self.variables[column] = name
            self.lines.append(f"{name} = {value}")
        else:
            self.variables[column] = f"column_{column}"
            # repr escapes line breaks, so the name cannot leave the comment.
            self.lines.append(f"column_{column} = {value}  # {name!r}")

    def leaf(self, node: Variable | float) -> _Code:
        if isinstance(node, Variable):
            return _Code(self.variables[node.column])
        text = repr(float(node))
        if abs(node) == math.pi or not math.isfinite(node):
            text = ("-np." if node < 0 else "np.") + ("pi" if math.isfinite(node) else text[-3:])
        return _Code(*signed(text), is_literal=True)

    def branch(self, record: Primitive, arguments: list[_Code]) -> _Code:
        if all(argument.is_literal for argument in arguments):
            # Python's own floats raise on overflow and on division by zero.
            arguments[0] = _Code(f"np.float64({arguments[0].text})")
        for position, argument in enumerate(arguments):
            is_repeated = record.python.template.count(f"{{{position}}}") > 1
            is_leaf = argument.is_literal or argument.text.isidentifier()
            if not is_leaf and (is_repeated or len(argument.text) > _LONGEST_ARGUMENT):
                arguments[position] = self._stored(argument)
        parts = (
            piece if isinstance(piece, str) else _bracketed(arguments[piece[0]], piece[1])
            for piece in pieces(record.python)
        )
        return _Code("".join(parts), record.python.binding)

    def _stored(self, code: _Code) -> _Code:
        name = f"part_{len(self.lines) - len(self.variables) + 1}"
        self.lines.append(f"{name} = {code.text}")
        return _Code(name)


def _bracketed(code: _Code, needed: Binding) -> str:
    return f"({code.text})" if code.binding < needed else code.text
