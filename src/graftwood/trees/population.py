"""Formulas into flat arrays, and back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from graftwood.errors import InputError
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Node, Variable, subtree_sizes
from graftwood.formulas.parsing import parse_nodes
from graftwood.primitives.record import Primitive
from graftwood.trees.forest import Forest
from graftwood.trees.symbols import (
    ADD,
    CONSTANT,
    FIRST_VARIABLE,
    MUL,
    RECORDS,
    SYMBOLS,
)


@dataclass(frozen=True, eq=False)
class Population:
    """Formulas over named columns, laid out for the kernels.

    >>> population = Population.parse(["x0*sin(x1)", "x0/(1 + x1)"], ["x0", "x1"])
    >>> len(population), str(population[1])
    (2, 'x0/(1 + x1)')
    """

    forest: Forest
    names: tuple[str, ...]

    @classmethod
    def parse(cls, texts: Iterable[str], names: Iterable[str]) -> Self:
        """One individual for each text."""
        if isinstance(texts, str):
            raise InputError("Population.parse takes a list of formulas; put this one in a list")
        names = distinct_names(names)
        columns = {name: column for column, name in enumerate(names)}
        return cls(plant([parse_nodes(text, columns) for text in texts]), names)

    def __len__(self) -> int:
        return len(self.forest.starts)

    def __getitem__(self, slot: int) -> Formula:
        return Formula(nodes_of(self.forest, slot), self.names)


def distinct_names(names: Iterable[str]) -> tuple[str, ...]:
    """The names as text. Two columns of one name would make a formula ambiguous."""
    seen: dict[str, None] = {}
    for name in map(str, names):
        if name in seen:
            raise InputError(f'two columns are named "{name}"; rename one of them')
        seen[name] = None
    return tuple(seen)


def plant(trees: Sequence[Sequence[Node]]) -> Forest:
    """A forest of one tree to a slot, node for node, with all constants free."""
    nodes = [node for tree in trees for node in tree]
    lengths = np.array([len(tree) for tree in trees], np.int64)
    symbols = np.array([_symbol(node) for node in nodes], np.int64)
    return Forest(
        symbols=symbols,
        values=np.array([node if isinstance(node, float) else 1.0 for node in nodes]),
        free=symbols == CONSTANT,
        sizes=np.array([size for tree in trees for size in subtree_sizes(tree)], np.int64),
        starts=np.cumsum(lengths) - lengths,
        lengths=lengths,
        outer=np.tile([0.0, 1.0], (len(trees), 1)),
    )


def _symbol(node: Node) -> int:
    if isinstance(node, Primitive):
        return SYMBOLS[node]
    return FIRST_VARIABLE + node.column if isinstance(node, Variable) else CONSTANT


def nodes_of(forest: Forest, slot: int) -> tuple[Node, ...]:
    """The individual as one tree: its weighted terms plus its offset, coefficients written out."""
    offset, *weights = forest.outer[slot].tolist()
    root, end = forest.starts[slot], forest.starts[slot] + forest.lengths[slot]
    terms: list[list[Node]] = []
    while root < end:
        terms.append(_times(weights[len(terms)]) + _tree(forest, root))
        root += forest.sizes[root]
    if offset or not terms:
        terms.append([offset])
    return (*[RECORDS[ADD]] * (len(terms) - 1), *(node for term in terms for node in term))


def _tree(forest: Forest, root: int) -> list[Node]:
    span = slice(root, root + forest.sizes[root])
    nodes: list[Node] = []
    for symbol, value in zip(
        forest.symbols[span].tolist(), forest.values[span].tolist(), strict=True
    ):
        if symbol == CONSTANT:
            nodes.append(value)
        else:
            nodes += [*_times(value), RECORDS.get(symbol) or Variable(symbol - FIRST_VARIABLE)]
    return nodes


def _times(factor: float) -> list[Node]:
    return [] if factor == 1 else [RECORDS[MUL], factor]
