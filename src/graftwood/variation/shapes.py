"""The classic shapes of random trees: full, grown, mixed and ramped (Koza, 1992), and PTC2."""

from typing import NamedTuple

from graftwood.runtime.compiling import inlined, kernel
from graftwood.runtime.streams import below, uniform
from graftwood.trees.grammar import (
    ARITY,
    FIRST_ARGUMENT_TYPE,
    LEAST_LEVELS,
    LEAST_SIZE,
    TERMINAL,
)
from graftwood.variation.growing import draw_symbol, measure, write_node
from graftwood.variation.parts import FAILED, Family


class Method(NamedTuple):
    full_share: float  # the chance that a tree is full, not grown
    ramped: bool  # whether each tree draws its own reach from the range
    by_size: bool = False


METHODS = {
    "full": Method(1.0, ramped=False),
    "grow": Method(0.0, ramped=False),
    "half_and_half": Method(0.5, ramped=False),
    "ramped": Method(0.5, ramped=True),
    "ramped_full": Method(1.0, ramped=True),
    "ramped_grow": Method(0.0, ramped=True),
    "ptc2": Method(0.0, ramped=True, by_size=True),
}


class Shape(NamedTuple):
    """How to make a tree. Its reach is a depth, or a size if the method goes by size."""

    method: Method
    least: int
    most: int
    terminal_chance: float  # that a grown branch ends, once it has the least depth


# The columns of ``Family.todo``. A place is a node that is yet to be written.
_KIND, _DEPTH, _SYMBOL, _FIRST_CHILD, _LISTED = range(TODO_COLUMNS := 5)


@kernel
def write_tree(family: Family, shape: Shape, kind: int, share: float, room: int, at: int) -> int:
    """Write a tree with a ``share`` of the usual reach. It fails beyond ``room`` nodes."""
    reach = shape.most
    if shape.method.ramped:
        reach -= below(family.stream, shape.most - shape.least + 1)
    reach = int(reach * share)
    if shape.method.by_size:
        end = _by_size(family, kind, reach, room, at)
    else:
        least = reach if uniform(family.stream) < shape.method.full_share else shape.least
        end = _by_depth(family, kind, least, reach, shape.terminal_chance, room, at)
    measure(family.grammar.signatures, family.children, at, end)
    return end


@inlined
def _by_depth(
    family: Family, kind: int, least: int, most: int, terminal_chance: float, room: int, at: int
) -> int:
    grammar, _, children, stream, todo = family
    todo[0, _KIND], todo[0, _DEPTH] = kind, 0
    waiting, last_symbol = 1, len(grammar.signatures) - 1
    while waiting:
        waiting -= 1
        kind, depth = todo[waiting, _KIND], todo[waiting, _DEPTH]
        levels = most - depth + 1
        may_end = depth >= least and grammar.chances[TERMINAL, kind, last_symbol] > 0
        if may_end and uniform(stream) < terminal_chance:
            levels = 1
        symbol = draw_symbol(grammar, kind, LEAST_LEVELS, levels, stream)
        count = grammar.signatures[symbol, ARITY]
        room -= count
        if room < 1:
            return FAILED
        at = write_node(grammar, children, at, symbol, stream)
        for position in range(count - 1, -1, -1):
            todo[waiting, _KIND] = grammar.signatures[symbol, FIRST_ARGUMENT_TYPE + position]
            todo[waiting, _DEPTH] = depth + 1
            waiting += 1
    return at


@inlined
def _by_size(family: Family, kind: int, size: int, room: int, at: int) -> int:
    """PTC2 (Luke, 2000): put functions in random open places, for as long as they fit the size."""
    grammar, _, _, stream, todo = family
    todo[0, _KIND], todo[0, _LISTED] = kind, 0
    places, waiting, spare = 1, 1, size - grammar.least_sizes[kind]
    while waiting:
        chosen = below(stream, waiting)
        waiting -= 1
        place, todo[chosen, _LISTED] = todo[chosen, _LISTED], todo[waiting, _LISTED]
        least = grammar.least_sizes[todo[place, _KIND]]
        symbol = draw_symbol(grammar, todo[place, _KIND], LEAST_SIZE, least + spare, stream)
        spare -= grammar.signatures[symbol, LEAST_SIZE] - least
        todo[place, _SYMBOL], todo[place, _FIRST_CHILD] = symbol, places
        for position in range(grammar.signatures[symbol, ARITY]):
            if places == room:
                return FAILED
            todo[places, _KIND] = grammar.signatures[symbol, FIRST_ARGUMENT_TYPE + position]
            todo[waiting, _LISTED] = places
            places, waiting = places + 1, waiting + 1
    return _write_places(family, at)


@inlined
def _write_places(family: Family, at: int) -> int:
    """Write the filled places in prefix order."""
    grammar, _, children, stream, todo = family
    todo[0, _LISTED], waiting = 0, 1
    while waiting:
        waiting -= 1
        place = todo[waiting, _LISTED]
        at = write_node(grammar, children, at, todo[place, _SYMBOL], stream)
        for position in range(grammar.signatures[todo[place, _SYMBOL], ARITY] - 1, -1, -1):
            todo[waiting, _LISTED] = todo[place, _FIRST_CHILD] + position
            waiting += 1
    return at
