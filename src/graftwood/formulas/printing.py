"""Filling in the primitives' templates, and the text that the parser reads back."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from graftwood.formulas.nodes import Node, Variable, subtree_sizes
from graftwood.formulas.parsing import WHOLE_POWERS
from graftwood.formulas.tokens import spelled
from graftwood.primitives.record import Binding, Form, Primitive

# A leaf's text, which is never read as a template, and how tightly it binds.
Word = tuple[str, Binding]


@cache
def pieces(form: Form) -> tuple[str | tuple[int, Binding], ...]:
    """A template as its literal parts and, between them, each argument and the binding it needs."""
    parts = re.split(r"\{(\d)\}", form.template)
    return tuple(
        (int(part), form.needs[int(part)] if form.needs else Binding.ANY) if index % 2 else part
        for index, part in enumerate(parts)
        if part
    )


def render(
    nodes: Sequence[Node],
    leaf: Callable[[Variable | float], Word],
    branch: Callable[[Primitive, list[Node]], Form],
    brackets: tuple[str, str] = ("(", ")"),
) -> str:
    """Print a tree from the root down, which copies no text twice and so takes linear time.

    ``branch`` chooses the form of a primitive, given the roots of its arguments.
    """
    sizes = subtree_sizes(nodes)
    written: list[str] = []
    due: list[str | tuple[int, Binding]] = [(0, Binding.ANY)]
    while due:
        if isinstance(item := due.pop(), str):
            written.append(item)
            continue
        at, needed = item
        parts: list[str | tuple[int, Binding]]
        if isinstance(node := nodes[at], Primitive):
            starts = [at + 1]
            while len(starts) < node.arity:
                starts.append(starts[-1] + sizes[starts[-1]])
            form = branch(node, [nodes[start] for start in starts])
            binding = form.binding
            parts = [p if isinstance(p, str) else (starts[p[0]], p[1]) for p in pieces(form)]
        else:
            word, binding = leaf(node)
            parts = [word]
        due += reversed([brackets[0], *parts, brackets[1]] if binding < needed else parts)
    return "".join(written)


def signed(text: str) -> Word:
    """A number's text, which holds together less tightly if it starts with a minus."""
    return text, Binding.SIGN if text.startswith("-") else Binding.ATOM


def digits(number: float) -> str:
    """The shortest text that reads back as this number."""
    text = repr(float(number)).removesuffix(".0")
    if text.endswith("000000"):
        return np.format_float_scientific(number, trim="-")
    return text


def to_text(nodes: Sequence[Node], names: Sequence[str]) -> str:
    """Text that parses to exactly these nodes."""

    def leaf(node: Variable | float) -> Word:
        if isinstance(node, Variable):
            return spelled(names[node.column]), Binding.ATOM
        if abs(node) == math.pi and "pi" not in names:
            return signed("pi" if node > 0 else "-pi")
        return signed(digits(node))

    return render(nodes, leaf, _text_form)


def _text_form(record: Primitive, arguments: list[Node]) -> Form:
    # The parser reads -2 as one constant and x**2 as a square, so these two print as calls.
    if record.name == "neg" and isinstance(arguments[0], float):
        return Form("neg({0})")
    if record.name == "pow" and arguments[1] in WHOLE_POWERS:
        return Form("pow({0}, {1})")
    return record.text
