"""Trees into flat arrays, and back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self, overload

import numpy as np
from numpy.typing import NDArray

from graftwood.errors import InputError
from graftwood.formulas.nodes import Node, Variable, subtree_sizes, summed
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.runtime.arrays import Integers
from graftwood.trees.file import read_individuals, write_individuals
from graftwood.trees.forest import Forest, join_forests, measure_depths, packed, pick_slots
from graftwood.trees.language import Branch, Language
from graftwood.trees.symbols import CONSTANT, FIRST_VARIABLE, MUL, RECORDS, symbol_of
from graftwood.trees.tree import Tree, forest_of
from graftwood.trees.words import Literal


@dataclass(frozen=True, eq=False, repr=False)
class Population:
    """Individuals in one language, laid out for the kernels. It never changes.

    An index gives a ``Formula`` in a numeric language and a ``Tree`` in any other, or a tuple of
    them if an individual has several; subroutines go with the trees that call them. A slice,
    a list of indices or a mask gives a population, and ``+`` joins two.

    >>> population = Population.parse(["x0*sin(x1)", "x0/(1 + x1)"], ["x0", "x1"])
    >>> len(population), str(population[1])
    (2, 'x0/(1 + x1)')
    >>> (population + population[:1]).sizes.tolist()
    [4, 5, 4]
    """

    forest: Forest
    language: Language

    @classmethod
    def parse(cls, texts: Iterable[str | Sequence[str]], names: Iterable[str] | Language) -> Self:
        """One individual for each text, or for each list of texts if it has several trees.

        With ``names`` in place of a language, the texts may use every built-in primitive.
        """
        if isinstance(texts, str):
            raise InputError("Population.parse takes a list of formulas; put this one in a list")
        language = names if isinstance(names, Language) else _all_primitives(names)
        return cls.of(texts, language)

    @classmethod
    def of(cls, individuals: Iterable[Any], language: Language) -> Self:
        """A tree, a formula or a text for each individual, or a list of them if it has several.

        >>> language = Language(["+"], ["x"])
        >>> Population.of([Tree.parse("x + x", language)], language).depths.tolist()
        [1]
        """
        listed = [_trees_in(individual, language) for individual in individuals]
        for individual in listed:
            _check(individual, language)
        forest = forest_of(listed, len(language.branches))
        if language.numeric:
            # Its literals are constants too, which no operator may move.
            literals = [word.value for word in language.words.values() if isinstance(word, Literal)]
            forest.free[np.isin(forest.values, literals)] = False
        return cls(forest, language)

    @classmethod
    def load(cls, path: str | PathLike[str], language: Language) -> Self:
        """Open what ``save`` wrote. The file holds only names, which ``language`` must have."""
        return cls.of(read_individuals(Path(path), language), language)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a JSON file. If that fails, a file that was at ``path`` is left as it was.

        >>> import tempfile
        >>> population = Population.parse(["x + 1"], ["x"])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     population.save(f"{folder}/population.json")
        ...     Population.load(f"{folder}/population.json", population.language)[0]
        Formula('x + 1')
        """
        write_individuals(map(self.trees, range(len(self))), Path(path))

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the variables."""
        return self.language.names

    @property
    def sizes(self) -> Integers:
        """The number of nodes in each individual."""
        return self.forest.lengths.copy()

    @property
    def depths(self) -> Integers:
        """The depth of each individual's deepest tree. A lone terminal has depth 0."""
        depths = np.zeros(len(self), np.int64)
        ends = np.zeros((self.forest.lengths.max(initial=0), 1), np.int64)
        measure_depths(self.forest, ends, depths)
        return depths

    def trees(self, slot: int) -> tuple[Tree, ...]:
        """The trees of one individual."""
        forest, root, trees = self.forest, int(self.forest.starts[slot]), []
        subroutines: tuple[Tree, ...] = ()
        for at, branch in enumerate(self.language.branches):
            span = slice(root, root := root + int(forest.sizes[root]))
            symbols, values = forest.symbols[span].tolist(), forest.values[span].tolist()
            trees.append(Tree(tuple(symbols), tuple(values), self.language, at, subroutines))
            if branch.arguments is not None:
                subroutines += (trees[-1],)
        return tuple(trees)

    def main_trees(self, slot: int) -> tuple[Tree, ...]:
        """Those that are no subroutines."""
        named = zip(self.language.branches, self.trees(slot), strict=True)
        return tuple(tree for branch, tree in named if branch.arguments is None)

    def text(self, slot: int) -> str:
        """One individual as it prints, with a line for each of several trees."""
        if len(trees := self.trees(slot)) == 1:
            return str(trees[0])
        named = zip(self.language.branches, trees, strict=True)
        return "\n".join(f"{_heading(branch)} = {tree}" for branch, tree in named)

    def copy(self) -> Self:
        """The same individuals, without the other nodes that a slice shares with its source."""
        return type(self)(join_forests([self.forest]), self.language)

    def __len__(self) -> int:
        return len(self.forest.starts)

    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> Self: ...
    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, int | np.integer):
            is_listed = isinstance(index, np.ndarray) and index.dtype == np.int64
            slots = (index if is_listed else np.arange(len(self))[index]).ravel()
            return type(self)(pick_slots(self.forest, slots), self.language)
        trees = self.main_trees(int(index))
        shown = tuple(tree.to_formula() for tree in trees) if self.language.numeric else trees
        return shown if len(shown) > 1 else shown[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[slot] for slot in range(len(self)))

    def __add__(self, other: Self) -> Self:
        if not isinstance(other, Population):
            return NotImplemented
        if other.language != self.language:
            raise InputError(
                f"populations in {self.language} and {other.language} cannot be joined"
            )
        return type(self)(join_forests([self.forest, other.forest]), self.language)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.copy().forest, self.language)

    def __repr__(self) -> str:
        return f"<Population of {len(self)} in {self.language}>"


def _heading(branch: Branch) -> str:
    return branch.name + ("" if branch.arguments is None else f"({', '.join(branch.arguments)})")


def _all_primitives(names: Iterable[str]) -> Language:
    return Language(list(PRIMITIVES), list(names), constants=(-1, 1))


def _trees_in(individual: Any, language: Language) -> list[Tree]:
    if isinstance(individual, Tree):
        return [*individual.subroutines, individual]
    given = individual if isinstance(individual, list | tuple) else [individual]
    return [one if isinstance(one, Tree) else Tree.parse(str(one), language) for one in given]


def _check(individual: Sequence[Tree], language: Language) -> None:
    if len(individual) != len(language.branches):
        raise InputError(
            f"an individual in this language has {len(language.branches)} trees, "
            f"not {len(individual)}"
        )
    for branch, tree in enumerate(individual):
        if tree.language != language:
            raise InputError(f"{tree} is in {tree.language}, not in {language}")
        tree.check(branch)


def plant(trees: Sequence[Sequence[Node]]) -> Forest:
    """A forest of one tree to a slot, node for node, with all constants free."""
    nodes = [node for tree in trees for node in tree]
    return packed(
        [symbol_of(node) for node in nodes],
        [node if isinstance(node, float) else 1.0 for node in nodes],
        [size for tree in trees for size in subtree_sizes(tree)],
        [len(tree) for tree in trees],
        trees=1,
    )


def plant_sums(sums: Sequence[Sequence[Sequence[Node]]], most_terms: int) -> Forest:
    """A forest with several trees to a slot, and all outer parameters at zero."""
    lengths = np.array([sum(map(len, terms)) for terms in sums], np.int64)
    return plant([term for terms in sums for term in terms])._replace(
        starts=np.cumsum(lengths) - lengths,
        lengths=lengths,
        outer=np.zeros((len(sums), 1 + most_terms)),
    )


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
    return summed(terms)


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
