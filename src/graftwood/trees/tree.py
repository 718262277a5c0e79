"""One tree in any language, as Python sees it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from graftwood.errors import InputError, unknown_name
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Node, Variable
from graftwood.formulas.parsing import parse_nodes
from graftwood.formulas.printing import digits
from graftwood.formulas.tokens import located
from graftwood.primitives.record import Primitive
from graftwood.trees.grammar import fits, type_name
from graftwood.trees.language import Language
from graftwood.trees.symbols import CONSTANT, FIRST_VARIABLE, RECORDS, symbol_of
from graftwood.trees.words import Function

_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


@dataclass(frozen=True, repr=False)
class Tree:
    """Nodes in prefix order: a symbol for each, and a value, which is 1 but for a constant.

    >>> def twice(text: str) -> str: ...
    >>> tree = Tree.parse("twice(twice('ab'))", Language([twice], literals=["ab"]))
    >>> tree, tree.size, tree.depth
    (Tree("twice(twice('ab'))"), 3, 2)
    """

    symbols: tuple[int, ...]
    values: tuple[float, ...]
    language: Language

    @classmethod
    def parse(cls, text: str, language: Language) -> Self:
        """Read what ``str`` prints: a formula in a numeric language, and otherwise nested calls."""
        if language.numeric:
            nodes = parse_nodes(text, {name: at for at, name in enumerate(language.names)})
            pairs = [(symbol_of(node), node if isinstance(node, float) else 1.0) for node in nodes]
        else:
            pairs = list(_read_calls(text, language))
        return cls(tuple(s for s, _ in pairs), tuple(value for _, value in pairs), language)

    @property
    def size(self) -> int:
        return len(self.symbols)

    @cached_property
    def arities(self) -> tuple[int, ...]:
        words = self.language.words
        return tuple(getattr(words.get(symbol), "arity", 0) for symbol in self.symbols)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """For each node, the length of the slice that holds its subtree."""
        sizes = [1] * self.size
        for at in reversed(range(self.size)):
            for _ in range(self.arities[at]):
                sizes[at] += sizes[at + sizes[at]]
        return tuple(sizes)

    @property
    def depth(self) -> int:
        """The most steps from the root to a leaf: a lone terminal has depth 0."""
        deepest, due = 0, [0]
        for arity in self.arities:
            deepest = max(deepest, depth := due.pop())
            due += [depth + 1] * arity
        return deepest

    def label(self, node: int) -> str:
        """The name of a node, or its number if it is a constant."""
        if (symbol := self.symbols[node]) == CONSTANT:
            return digits(self.values[node])
        return self.language.words[symbol].name

    def check(self, branch: int = 0) -> None:
        """Refuse a tree that holds a symbol which the branch lacks, or one of the wrong type."""
        signatures = self.language.signatures[branch]
        due = [("the tree", self.language.branches[branch].returns)]
        for node, symbol in enumerate(self.symbols):
            if symbol not in signatures:
                name = RECORDS[symbol].name if symbol in RECORDS else self.label(node)
                raise InputError(f'"{name}" is not a symbol of this tree; add it to the language')
            (owner, place), (_, arguments, result, *_) = due.pop(), signatures[symbol]
            if not fits(result, place):
                raise InputError(
                    f'{owner} needs a {type_name(place)}, but "{self.label(node)}" gives a '
                    f"{type_name(result)}, in {self}"
                )
            due += [(f'"{self.label(node)}"', kind) for kind in reversed(arguments)]

    def to_formula(self) -> Formula:
        """The same tree as a formula, which simplifies and exports."""
        if not self.language.numeric:
            raise InputError("only a tree of built-in primitives and numbers can be a formula")
        nodes: list[Node] = [
            RECORDS.get(symbol) or Variable(symbol - FIRST_VARIABLE) if symbol else value
            for symbol, value in zip(self.symbols, self.values, strict=True)
        ]
        return Formula(tuple(nodes), self.language.names)

    def __str__(self) -> str:
        if self.language.numeric:
            return str(self.to_formula())
        written: list[str] = []
        due: list[str | None] = [None]
        for node, arity in enumerate(self.arities):
            due.pop()
            written.append(self.label(node))
            if isinstance(self.language.words.get(self.symbols[node]), Primitive | Function):
                due += reversed(_brackets(arity))
            while due and (mark := due[-1]) is not None:
                written.append(mark + " " * (due.pop() == ","))
        return "".join(written)

    def __repr__(self) -> str:
        return f"Tree({str(self)!r})"


def _brackets(arity: int) -> list[str | None]:
    """What follows a function's name, with ``None`` for each argument."""
    return ["(", *([None, ","] * arity)[:-1], ")"]


def _read_calls(text: str, language: Language) -> Iterator[tuple[int, float]]:
    callers = {w.name: s for s, w in language.words.items() if isinstance(w, Primitive | Function)}
    leaves = {w.name: s for s, w in language.words.items() if callers.get(w.name) != s}
    # The longest first, since a literal such as (0, 1) may hold any mark.
    spelled = [rf"{re.escape(name)}(?![\w.])" for name in sorted(leaves, key=len, reverse=True)]
    tokens = re.finditer(
        "|".join([r"(?P<call>\w+)(?=\s*\()", *spelled, _NUMBER, r"\w+|\S|$"]), text
    )
    due: list[tuple[str | None, str]] = [("", "the tree"), (None, "the tree")]
    while due:
        (mark, owner), token = due.pop(), next(tokens)
        name = token[0]
        if mark is not None:
            if name != mark:
                raise located(_unexpected(name, owner), text, token.start())
        elif token["call"] and name in callers:
            arity = getattr(language.words[callers[name]], "arity", 0)
            due += [(mark, name) for mark in reversed(_brackets(arity))]
            yield callers[name], 1.0
        elif name in leaves:
            yield leaves[name], 1.0
        elif re.fullmatch(_NUMBER, name):
            yield CONSTANT, float(name)
        elif name in callers:
            raise located(f"{name} is a function; write {name}(...)", text, token.start())
        elif name.isidentifier():
            raise unknown_name("symbol", name, [*callers, *leaves])
        else:
            raise located(_unexpected(name, owner), text, token.start())


def _unexpected(found: str, owner: str) -> str:
    if found == ")" and owner != "the tree":
        return f"an argument of {owner} is missing"
    if found == ",":
        return f"{owner} has too many arguments"
    return f'unexpected "{found}"' if found else f"{owner} is not finished"
