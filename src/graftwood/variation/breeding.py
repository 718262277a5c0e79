"""Applying operators to a whole population. Children are packed, so a tree may be any size."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from graftwood.runtime.arrays import Flags, Floats, Integers
from graftwood.runtime.compiling import Entry, inlined
from graftwood.runtime.streams import Stream, below, uniform, weighted
from graftwood.trees.forest import Forest, copy_nodes, empty_forest, plain_sums
from graftwood.trees.grammar import ROOT_TYPE, Grammar, grammar_at
from graftwood.trees.recycling import blank_nodes
from graftwood.variation.operators import OVER_LIMIT, Operator, Plan, Site, is_deeper, operate
from graftwood.variation.parts import FAILED, TRIES, Family, tree_around
from graftwood.variation.shapes import TODO_COLUMNS, write_tree

# Room for children, against an estimate of their nodes. If it proves short, breeding starts again.
_HEADROOM = 1.25
_USUAL_NEW_SIZE = 64


class Brood(NamedTuple):
    children: Forest
    changed: Flags  # whether an operator was drawn for the child, even if it had no effect


class _Scratch(NamedTuple):
    stream: Stream
    todo: Integers
    path: Integers


def operator_chances(weights: Mapping[Operator, float]) -> Floats:
    return np.cumsum([float(weights.get(operator, 0)) for operator in Operator])


def breed(
    grammars: Grammar, plans: Sequence[Plan], parents: Forest, donors: Forest, stream: Stream
) -> Brood:
    """A child of each parent and the donor in its slot. Plans after the first are mutations."""
    count, trees = len(parents.starts), len(grammars.signatures)
    longest = int(np.maximum(parents.lengths, donors.lengths).max(initial=0))
    for plan in plans:
        # A child is written before it is checked, and a permutation needs as much again.
        longest = 2 * longest + plan.largest_grown * trees
    todo, path = np.empty((longest, TODO_COLUMNS), np.int64), np.empty(longest, np.int64)
    scratch, before = _Scratch(stream, todo, path), stream[0]
    slots = np.empty(count, np.int64), np.empty(count, np.int64), plain_sums(count, trees)
    expected = int(parents.lengths.sum()) or count * min(longest, _USUAL_NEW_SIZE)
    room = int(expected * (_HEADROOM + sum(plan.rate for plan in plans[1:]))) + longest
    while True:
        brood = Brood(Forest(*blank_nodes(room + longest), *slots), np.zeros(count, np.bool_))
        source, at = parents, 0
        for plan in plans:
            at = _breed(grammars, plan, source, donors, brood, at, room, scratch)
            source = brood.children
        if at <= room:
            return brood
        room, stream[0] = 2 * room, before


def sow(grammars: Grammar, plan: Plan, count: int, stream: Stream) -> Forest:
    """New individuals, by a plan whose one operator is ``CREATION``."""
    nobody = empty_forest(count, 0, len(grammars.signatures))
    return breed(grammars, [plan], nobody, nobody, stream).children


@Entry
def _breed(
    grammars: Grammar,
    plan: Plan,
    parents: Forest,
    donors: Forest,
    brood: Brood,
    at: int,
    room: int,
    scratch: _Scratch,
) -> int:
    """Write children from ``at``, and return where they end. It gives up once past ``room``.

    If ``at`` is not 0, the parents are the brood itself, and those left unchanged need no copy.
    """
    children, is_first_plan = brood.children, at == 0
    for slot in range(len(children.starts)):
        if at > room:
            break
        end = FAILED
        if slot >= plan.spared and uniform(scratch.stream) < plan.rate:
            brood.changed[slot], operator = True, weighted(scratch.stream, plan.chances)
            if operator == Operator.CREATION:
                end = _create(grammars, plan, children, scratch, at)
            else:
                end = _child(grammars, plan, operator, parents, donors, slot, children, scratch, at)
        if end < 0 and is_first_plan:
            start = parents.starts[slot]
            end = copy_nodes(parents, start, start + parents.lengths[slot], children, at)
        if end >= 0:
            children.starts[slot], children.lengths[slot] = at, end - at
            at = end
    return at


@inlined
def _child(
    grammars: Grammar,
    plan: Plan,
    operator: int,
    parents: Forest,
    donors: Forest,
    slot: int,
    children: Forest,
    scratch: _Scratch,
    at: int,
) -> int:
    """Work on one tree, chosen in proportion to its size, until the operator succeeds."""
    start, length = parents.starts[slot], parents.lengths[slot]
    for _try in range(TRIES):
        root, tree = tree_around(parents.sizes, start, start + below(scratch.stream, length))
        donor_root = donors.starts[slot]
        for _ in range(tree):
            donor_root += donors.sizes[donor_root]
        family = Family(grammar_at(grammars, tree), parents, children, scratch.stream, scratch.todo)
        site = Site(start, start + length, root, donor_root)
        end = operate(family, donors, plan, operator, site, scratch.path, at)
        if end >= 0 or (end == OVER_LIMIT and not plan.rejects):
            return end
    return FAILED


@inlined
def _create(grammars: Grammar, plan: Plan, children: Forest, scratch: _Scratch, at: int) -> int:
    """Write a tree for each branch. The trees share alike what the size limit leaves over."""
    trees, spare = len(grammars.signatures), plan.most_nodes
    for tree in range(trees):
        spare -= grammars.least_sizes[tree, ROOT_TYPE]
    for tree in range(trees):
        family = Family(
            grammar_at(grammars, tree), children, children, scratch.stream, scratch.todo
        )
        room = min(grammars.least_sizes[tree, ROOT_TYPE] + spare // trees, plan.largest_grown)
        # The later tries reach less and less far, and the last makes the smallest tree there is.
        for left in range(2 * TRIES, -1, -1):
            end = write_tree(family, plan.shape, ROOT_TYPE, min(left / TRIES, 1.0), room, at)
            if end != FAILED and not is_deeper(family, at, end, plan.most_depth):
                break
        at = end
    return at
