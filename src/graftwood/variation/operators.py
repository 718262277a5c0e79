"""The classic crossovers and mutations, on one tree of an individual."""

from enum import IntEnum
from typing import NamedTuple

from graftwood.runtime.arrays import Floats, Integers
from graftwood.runtime.compiling import inlined, kernel
from graftwood.runtime.streams import Stream, below, uniform
from graftwood.trees.forest import Forest, copy_nodes, depth_of
from graftwood.trees.grammar import ARITY, FIRST_ARGUMENT_TYPE, ROOT_TYPE
from graftwood.variation.growing import grow, measure
from graftwood.variation.parts import ANY_SIZE, FAILED, Family, borrow, hoist, jitter, swap_symbol
from graftwood.variation.shapes import Shape, write_tree


class Operator(IntEnum):
    SUBTREE_CROSSOVER = 0  # a subtree gives way to one of the donor's, both chosen evenly
    SUBTREE_90_CROSSOVER = 1  # the same, but nine points in ten are functions
    SIZE_FAIR_CROSSOVER = 2  # the donor's subtree is no larger than the one that it replaces
    ONE_POINT_CROSSOVER = 3  # at one place, in the region where both trees have the same shape
    SUBTREE_MUTATION = 4  # a subtree gives way to a random one
    SIZE_FAIR_MUTATION = 5  # the same, and the new one is no larger
    SHRINK_MUTATION = 6  # a function and its arguments give way to a terminal
    HOIST_MUTATION = 7  # a function gives way to one of its descendants
    JITTER_MUTATION = 8  # the random constants of a subtree move a little
    POINT_MUTATION = 9  # a symbol gives way to another that takes the same arguments
    PERMUTATION_MUTATION = 10  # two arguments of one type change places
    CREATION = 11  # a new individual, with nothing of a parent


class Plan(NamedTuple):
    """What is done to each individual, and the limits on the outcome."""

    rate: float  # the chance that anything is done
    chances: Floats  # running totals over the operators
    shape: Shape
    largest_grown: int
    node_rate: float  # for point and permutation, each node's chance; 0 changes one node
    most_nodes: int
    most_depth: int
    rejects: bool  # whether a child over a limit is made again, rather than left as its parent
    spared: int = 0  # the number of slots, from the first, to which nothing is done


class Site(NamedTuple):
    """Where an operator works: a parent's nodes, one of its trees, and the donor's like tree."""

    start: int
    end: int
    root: int
    donor_root: int


OVER_LIMIT = -2
_FUNCTION_SHARE = 0.9


@inlined
def operate(
    family: Family, donors: Forest, plan: Plan, operator: int, site: Site, path: Integers, at: int
) -> int:
    """Write the child. Returns where it ends, or ``FAILED``, or ``OVER_LIMIT``."""
    parents, children = family.parents, family.children
    cut, given = _points(family, donors, operator, site)
    if operator >= Operator.POINT_MUTATION:
        end = copy_nodes(parents, site.start, site.end, children, at)
        shift = at - site.start
        return _retouch(family, plan, operator, site.root + shift, cut + shift, path, end)
    kind, depth = _descend(family.grammar.signatures, parents, site.root, cut, path)
    gap = copy_nodes(parents, site.start, cut, children, at)
    end = _fill(family, donors, plan, operator, cut, given, kind, gap)
    if end == FAILED:
        return FAILED
    growth = end - gap - parents.sizes[cut]
    if site.end - site.start + growth > plan.most_nodes:
        return OVER_LIMIT
    if is_deeper(family, gap, end, plan.most_depth - depth):
        return OVER_LIMIT
    for level in range(depth):
        children.sizes[at + path[level] - site.start] += growth
    return copy_nodes(parents, cut + parents.sizes[cut], site.end, children, end)


@inlined
def is_deeper(family: Family, root: int, end: int, depth: int) -> bool:
    """Whether a tree just written is deeper than this. Most are too small to need measuring."""
    return (
        end - root > depth + 1 and depth_of(family.children.sizes, root, end, family.todo) > depth
    )


@inlined
def _points(family: Family, donors: Forest, operator: int, site: Site) -> tuple[int, int]:
    """The node to cut, and the donor's node to take, or else its root."""
    sizes, stream = family.parents.sizes, family.stream
    if operator == Operator.ONE_POINT_CROSSOVER:
        return _common_point(family, donors, site)
    if operator == Operator.SUBTREE_90_CROSSOVER:
        cut = _point(sizes, site.root, _FUNCTION_SHARE, stream)
        return cut, _point(donors.sizes, site.donor_root, _FUNCTION_SHARE, stream)
    shrinks = Operator.SHRINK_MUTATION <= operator <= Operator.HOIST_MUTATION
    if shrinks or operator == Operator.PERMUTATION_MUTATION:
        return _point(sizes, site.root, 1.0, stream), site.donor_root
    return site.root + below(stream, sizes[site.root]), site.donor_root


@kernel
def _point(sizes: Integers, root: int, function_share: float, stream: Stream) -> int:
    wants_function = uniform(stream) < function_share and sizes[root] > 1
    while True:
        node = root + below(stream, sizes[root])
        if (sizes[node] > 1) == wants_function:
            return node


@inlined
def _common_point(family: Family, donors: Forest, site: Site) -> tuple[int, int]:
    """Walk both trees together, going below a pair of nodes only if their arities agree."""
    parents, signatures = family.parents, family.grammar.signatures
    node, other = chosen = site.root, site.donor_root
    seen, end = 0, node + parents.sizes[node]
    while True:
        if signatures[parents.symbols[node], ARITY] == signatures[donors.symbols[other], ARITY]:
            node, other = node + 1, other + 1
        else:
            node, other = node + parents.sizes[node], other + donors.sizes[other]
        if node == end:
            return chosen
        seen += 1
        if below(family.stream, seen) == 0:
            chosen = node, other


@kernel
def _descend(
    signatures: Integers, forest: Forest, node: int, target: int, path: Integers
) -> tuple[int, int]:
    """The type that a node's place asks for, and its depth. ``path`` gets its ancestors."""
    kind, depth = ROOT_TYPE, 0
    while node != target:
        path[depth], symbol = node, forest.symbols[node]
        node, depth, column = node + 1, depth + 1, FIRST_ARGUMENT_TYPE
        while node + forest.sizes[node] <= target:
            node, column = node + forest.sizes[node], column + 1
        kind = signatures[symbol, column]
    return kind, depth


@inlined
def _fill(
    family: Family,
    donors: Forest,
    plan: Plan,
    operator: int,
    cut: int,
    given: int,
    kind: int,
    at: int,
) -> int:
    """Write what takes the place of the subtree at ``cut``."""
    grammar, parents, children, stream, todo = family
    size = parents.sizes[cut]
    if operator <= Operator.ONE_POINT_CROSSOVER:
        is_fair = operator == Operator.SIZE_FAIR_CROSSOVER
        choices = donors.sizes[given] if is_fair or operator == Operator.SUBTREE_CROSSOVER else 1
        sizes = 1, size if is_fair else ANY_SIZE
        return borrow(family, donors, (given, given + choices), sizes, kind, at)
    if operator == Operator.SUBTREE_MUTATION:
        return write_tree(family, plan.shape, kind, 1.0, plan.largest_grown, at)
    if operator == Operator.HOIST_MUTATION:
        return hoist(family, cut, kind, at)
    if operator == Operator.JITTER_MUTATION:
        return jitter(family, cut, at)
    shrinks = operator == Operator.SHRINK_MUTATION
    if shrinks and size <= grammar.least_sizes[kind]:
        return FAILED
    end = grow(grammar, kind, 1 if shrinks else size, stream, children, at, todo)
    measure(grammar.signatures, children, at, end)
    return end if end - at <= size else FAILED


@inlined
def _retouch(
    family: Family, plan: Plan, operator: int, root: int, point: int, path: Integers, end: int
) -> int:
    """Change a copy where it lies: at one point, or at each node of the tree by chance."""
    children, changed = family.children, False
    first, count = (root, children.sizes[root]) if plan.node_rate else (point, 1)
    for node in range(first, first + count):
        if plan.node_rate and uniform(family.stream) >= plan.node_rate:
            continue
        if operator == Operator.POINT_MUTATION:
            kind, _ = _descend(family.grammar.signatures, children, root, node, path)
            changed |= swap_symbol(family, children.symbols[node], kind, node) != FAILED
        else:
            changed |= _swap_arguments(family, node, end)
    return end if changed or plan.node_rate else FAILED


@inlined
def _swap_arguments(family: Family, node: int, spare: int) -> bool:
    """Swap two of a node's arguments, by way of the unused nodes from ``spare``."""
    grammar, _, children, stream, _ = family
    signature, sizes = grammar.signatures[children.symbols[node]], children.sizes
    count = signature[ARITY]
    if count < 2:
        return False
    one = below(stream, count)
    other = (one + 1 + below(stream, count - 1)) % count
    if signature[FIRST_ARGUMENT_TYPE + one] != signature[FIRST_ARGUMENT_TYPE + other]:
        return False
    left, right = _argument(sizes, node, min(one, other)), _argument(sizes, node, max(one, other))
    end = copy_nodes(children, right, right + sizes[right], children, spare)
    end = copy_nodes(children, left + sizes[left], right, children, end)
    end = copy_nodes(children, left, left + sizes[left], children, end)
    copy_nodes(children, spare, end, children, left)
    return True


@inlined
def _argument(sizes: Integers, node: int, position: int) -> int:
    child = node + 1
    for _ in range(position):
        child += sizes[child]
    return child
