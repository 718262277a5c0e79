"""One tree in any language, as Python sees it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from graftwood.errors import InputError
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Node, Variable
from graftwood.formulas.parsing import parse_nodes
from graftwood.formulas.printing import digits
from graftwood.primitives.record import Primitive
from graftwood.trees.calls import brackets, read_calls
from graftwood.trees.forest import Forest, packed
from graftwood.trees.grammar import fits, type_name
from graftwood.trees.language import Language
from graftwood.trees.programs import SMALL_FRAGMENTS, nodes_in
from graftwood.trees.steps import Program
from graftwood.trees.symbols import CONSTANT, FIRST_VARIABLE, RECORDS, symbol_of
from graftwood.trees.words import Function


@dataclass(frozen=True, repr=False)
class Tree:
    """Nodes in prefix order: a symbol for each, and a value, which is 1 but for a constant.

    >>> def twice(text: str) -> str: ...
    >>> tree = Tree.parse("twice(twice('ab'))", Language([twice], literals=["ab"]))
    >>> tree, tree.size, tree.depth
    (Tree("twice(twice('ab'))"), 3, 2)

    A call runs it. An index gives the subtree at that node, and ``replace`` a changed copy.

    >>> tree = Tree.parse("x*(x + 1)", Language(["+", "*"], ["x"]))
    >>> tree(3), tree[2], tree.replace(1, tree[2])
    (12.0, Tree('x + 1'), Tree('(x + 1)*(x + 1)'))
    """

    symbols: tuple[int, ...]
    values: tuple[float, ...]
    language: Language
    branch: int = field(default=0, compare=False)  # its place in an individual of several trees
    subroutines: tuple[Tree, ...] = ()  # those that it may call

    @classmethod
    def parse(cls, text: str, language: Language) -> Self:
        """Read what ``str`` prints: a formula in a numeric language, and otherwise nested calls."""
        if language.numeric:
            nodes = parse_nodes(text, {name: at for at, name in enumerate(language.names)})
            pairs = [(symbol_of(node), node if isinstance(node, float) else 1.0) for node in nodes]
        else:
            pairs = list(read_calls(text, language))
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

    def children(self, node: int = 0) -> list[int]:
        """The indices of a node's arguments.

        >>> Tree.parse("x*x + x", Language(["+", "*"], ["x"])).children()
        [1, 4]
        """
        child, children = self._span(node).start + 1, []
        for _ in range(self.arities[node]):
            children.append(child)
            child += self.sizes[child]
        return children

    def replace(self, node: int, subtree: Tree | str) -> Self:
        """A copy with this tree or text in place of the subtree at a node.

        >>> Tree.parse("x + x", Language(["+"], ["x"])).replace(2, "x + 1")
        Tree('x + (x + 1)')
        """
        new, span = self._graft(subtree), self._span(node)
        symbols = self.symbols[: span.start] + new.symbols + self.symbols[span.stop :]
        values = self.values[: span.start] + new.values + self.values[span.stop :]
        return replace(self, symbols=symbols, values=values)

    def accepts(self, node: int, subtree: Tree | str) -> bool:
        """Whether the types would still fit with this in place of the subtree at a node.

        >>> tree = Tree.parse("if(x < 1, x, 1)", Language(["if", "<"], ["x"]))
        >>> tree.accepts(1, "x"), tree.accepts(2, "x")
        (False, True)
        """
        changed = self.replace(node, subtree)
        try:
            changed.check(self.branch)
        except InputError:
            return False
        return True

    def _graft(self, subtree: Tree | str) -> Tree:
        if isinstance(subtree, Tree) and subtree.language == self.language:
            return subtree
        return self.parse(str(subtree), self.language)

    def _span(self, node: int) -> slice:
        if not -self.size <= node < self.size:
            raise IndexError(f"there is no node {node} in a tree of size {self.size}")
        return slice(node % self.size, node % self.size + self.sizes[node])

    def __getitem__(self, node: int) -> Self:
        span = self._span(node)
        return replace(self, symbols=self.symbols[span], values=self.values[span])

    def __len__(self) -> int:
        return self.size

    def __call__(self, *inputs: Any, **named: Any) -> Any:
        program, words = self._program, self.language.words
        if named or len(inputs) != len(self.language.inputs[self.branch]):
            names = [words[symbol].name for symbol in self.language.inputs[self.branch]]
            inputs = _in_order(names, inputs, named)
        try:
            return program(*inputs)
        except Exception as error:
            culprit = self.language.interpreter.compiler.culprit(error)
            error.add_note(f'in "{culprit}" of the tree {self}' if culprit else f"in {self}")
            raise

    @cached_property
    def _program(self) -> Program:
        trees = (*self.subroutines, self)
        if not all(symbol in self.language.signatures[self.branch] for symbol in self.symbols):
            raise InputError(
                f"{self} holds a symbol that its tree lacks; add it to the language, or parse "
                "all of an individual's trees together, with Population.parse"
            )
        nodes, branches = nodes_in(forest_of([trees], len(trees))), [t.branch for t in trees]
        return self.language.interpreter.programs(nodes, 0, branches, SMALL_FRAGMENTS)[0]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_program"}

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

    def to_formula(self) -> CallableFormula:
        """The same tree as a formula, which simplifies and exports."""
        if not self.language.numeric:
            raise InputError("only a tree of built-in primitives and numbers can be a formula")
        nodes: list[Node] = [
            RECORDS.get(symbol) or Variable(symbol - FIRST_VARIABLE) if symbol else value
            for symbol, value in zip(self.symbols, self.values, strict=True)
        ]
        return CallableFormula(tuple(nodes), self.language.names)

    def __str__(self) -> str:
        if self.language.numeric:
            return str(self.to_formula())
        written: list[str] = []
        due: list[str | None] = [None]
        for node, arity in enumerate(self.arities):
            due.pop()
            written.append(self.label(node))
            if isinstance(self.language.words.get(self.symbols[node]), Primitive | Function):
                due += reversed(brackets(arity))
            while due and (mark := due[-1]) is not None:
                written.append(mark + " " * (due.pop() == ","))
        return "".join(written)

    def __repr__(self) -> str:
        return f"Tree({str(self)!r})"


def forest_of(individuals: Sequence[Sequence[Tree]], trees_in_each: int) -> Forest:
    trees = [tree for individual in individuals for tree in individual]
    return packed(
        [symbol for tree in trees for symbol in tree.symbols],
        [value for tree in trees for value in tree.values],
        [size for tree in trees for size in tree.sizes],
        [sum(tree.size for tree in individual) for individual in individuals],
        trees_in_each,
    )


class CallableFormula(Formula):
    """A formula that is called as a tree is, with a number or an array for each variable.

    >>> Tree.parse("x/y", Language(["/"], ["x", "y"])).to_formula()([1, 2], y=4).tolist()
    [0.25, 0.5]
    """

    def __call__(self, *inputs: Any, **named: Any) -> Any:
        columns = np.broadcast_arrays(0.0, *_in_order(self.names, inputs, named))
        rows = np.stack(columns, axis=-1).reshape(-1, len(columns))[:, 1:]
        values = self.evaluate(rows).reshape(columns[0].shape)
        return values if values.ndim else float(values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and (self.nodes, self.names) == (other.nodes, other.names)

    __hash__ = Formula.__hash__


def _in_order(
    names: Sequence[str], placed: Sequence[Any], named: dict[str, Any]
) -> tuple[Any, ...]:
    if len(placed) > len(names) or set(named) != set(names[len(placed) :]):
        raise InputError(f"the tree takes the inputs ({', '.join(names)}); give each of them once")
    return (*placed, *(named[name] for name in names[len(placed) :]))
