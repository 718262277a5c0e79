"""A tree as a flat sequence of nodes in prefix order, and how to walk one without recursion."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.primitives.record import Primitive

_ADD, _SUB, _MUL, _DIV, _NEG = map(PRIMITIVES.__getitem__, ("add", "sub", "mul", "div", "neg"))


@dataclass(frozen=True, slots=True)
class Variable:
    """A column of the inputs, by position."""

    column: int


Node = Primitive | Variable | float
Nodes = tuple[Node, ...]
# A root and its arguments: unlike slices, these combine without copying.
Tree = tuple[Node, tuple["Tree", ...]]


def fold[T](
    nodes: Sequence[Node],
    leaf: Callable[[Variable | float], T],
    branch: Callable[[Primitive, list[T]], T],
) -> T:
    """Compute a value for the tree from its leaves up. Nodes are visited last to first."""
    stack: list[T] = []
    for node in reversed(nodes):
        if isinstance(node, Primitive):
            stack.append(branch(node, [stack.pop() for _ in node.arguments]))
        else:
            stack.append(leaf(node))
    return stack[0]


def flatten(tree: Tree) -> tuple[Node, ...]:
    """The nodes of a nested tree in prefix order."""
    nodes: list[Node] = []
    stack = [tree]
    while stack:
        node, arguments = stack.pop()
        nodes.append(node)
        stack += arguments[::-1]
    return tuple(nodes)


def subtree_sizes(nodes: Sequence[Node]) -> list[int]:
    """For each node, the length of the slice that holds its subtree."""
    sizes = [1] * len(nodes)
    for at in reversed(range(len(nodes))):
        if isinstance(node := nodes[at], Primitive):
            for _ in node.arguments:
                sizes[at] += sizes[at + sizes[at]]
    return sizes


def default_names(count: int) -> tuple[str, ...]:
    """What unnamed columns are called."""
    return tuple(f"x{column}" for column in range(count))


def substituted(
    nodes: Sequence[Node], tree_for: Callable[[int], Sequence[Node]]
) -> tuple[Node, ...]:
    """The tree with each variable replaced by the tree for its column."""
    parts = (tree_for(node.column) if isinstance(node, Variable) else (node,) for node in nodes)
    return tuple(node for part in parts for node in part)


def function_names(nodes: Sequence[Node]) -> set[str]:
    return {node.name for node in nodes if isinstance(node, Primitive)}


def terms_of(nodes: Sequence[Node]) -> list[tuple[Node, ...]]:
    """The parts that the tree adds up, each with its sign. A constant is one too."""
    sizes, waiting, terms = subtree_sizes(nodes), [(0, False)], []
    while waiting:
        at, is_negative = waiting.pop()
        if nodes[at] in (_ADD, _SUB):
            second = at + 1 + sizes[at + 1], is_negative != (nodes[at] is _SUB)
            waiting += [second, (at + 1, is_negative)]
        else:
            terms.append((*(_NEG,) * is_negative, *nodes[at : at + sizes[at]]))
    return terms


def summed(terms: Sequence[Sequence[Node]]) -> tuple[Node, ...]:
    return (*[_ADD] * (len(terms) - 1), *(node for term in terms for node in term))


def unweighted(term: Sequence[Node]) -> tuple[float, tuple[Node, ...]]:
    """A product's leading constant and what that multiplies, in which any ``neg`` is ``-1*``."""
    nodes = [part for node in term for part in ((_MUL, -1.0) if node is _NEG else (node,))]
    weight = 1.0
    while True:
        first = next(at for at, node in enumerate(nodes) if node not in (_MUL, _DIV))
        if not isinstance(factor := nodes[first], float):
            return weight, tuple(nodes)
        if not first:
            return weight * factor, ()
        if nodes[first - 1] is _DIV:
            return weight * factor, (*nodes[:first], 1.0, *nodes[first + 1 :])
        weight, nodes = weight * factor, nodes[: first - 1] + nodes[first + 1 :]
