"""A tree as a flat sequence of nodes in prefix order, and how to walk one without recursion."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from graftwood.primitives.record import Primitive


@dataclass(frozen=True, slots=True)
class Variable:
    """A column of the inputs, by position."""

    column: int


Node = Primitive | Variable | float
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
