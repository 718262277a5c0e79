"""Running trees as agents on a grid.

An agent has one sensor, for the cell ahead, and its reading changes only with an action. So a tree
is a state machine: the last action's leaf and the reading give the next leaf. A step is then four
look-ups and no branch, and several agents step in turn so that their look-ups overlap.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graftwood.runtime.arrays import Bytes, Flags, Integers
from graftwood.runtime.compiling import Entry, inlined, kernel
from graftwood.trees.forest import Forest

# What a symbol does. A BRANCH runs its first child if the sensor fires, and otherwise its second.
MOVE, LEFT, RIGHT, BRANCH, SEQUENCE = range(5)
# As (row, column) offsets, each a right turn from the one before.
HEADINGS = ((0, 1), (1, 0), (0, -1), (-1, 0))

# A pose is a cell and a heading. It has four entries in ``World.moves``, and is known by the place
# of the first: the pose after each action, and then the cell ahead.
_ACTION_BITS, _HEADING_BITS = 2, 2
_AHEAD = _ACTION_MASK = (1 << _ACTION_BITS) - 1
_POSE_BITS = _ACTION_BITS + _HEADING_BITS
# The flags of a cell. A visit clears both.
_SENSED, _UNVISITED = 1, 2
# A row of the state table holds two states: the lower is for a silent sensor.
_STATE_BITS = 32
_LOWER = (1 << _STATE_BITS) - 1
_LANES = 16


class World(NamedTuple):
    moves: NDArray[np.int32]
    flags: Bytes  # for each cell
    targets: Integers  # the cells whose visits are reported
    start: int
    steps: int


class _Agents(NamedTuple):
    """A state is the row after a leaf's own, and then that leaf's action."""

    roles: Integers
    table: Integers  # ``room`` rows for each lane
    rows: Integers  # for each node of the tree in hand, the row of its first leaf
    branches: Integers
    states: Integers
    poses: Integers
    cells: Bytes  # a copy of the flags for each lane
    room: int


def world_of(
    walls: Flags, food: Flags, targets: Integers, start: tuple[int, int], steps: int, wraps: bool
) -> World:
    """The sensor fires at a wall, and at food until it is visited.

    ``targets`` counts cells row by row, and must hold all food. Edges that do not wrap are walls.
    """
    cells = np.arange(walls.size).reshape(walls.shape)
    # One more cell, a wall, stands for all that lies outside.
    framed = np.pad(cells, 1, "wrap") if wraps else np.pad(cells, 1, constant_values=walls.size)
    shifted = [np.roll(framed, (-down, -right), (0, 1)) for down, right in HEADINGS]
    ahead, blocked = np.stack(shifted, -1)[1:-1, 1:-1], np.append(walls, True)
    here, heading = cells[..., None], np.arange(len(HEADINGS))
    moves = np.empty((*ahead.shape, 1 << _ACTION_BITS), np.int32)
    for action, cell, turn in (
        (MOVE, np.where(blocked[ahead], here, ahead), 0),
        (LEFT, here, -1),
        (RIGHT, here, 1),
    ):
        moves[..., action] = cell << _POSE_BITS | (heading + turn) % len(HEADINGS) << _ACTION_BITS
    moves[..., _AHEAD] = ahead
    flags = (blocked | np.append(food, False)).astype(np.uint8) * np.uint8(_SENSED)
    flags[targets] |= _UNVISITED
    return World(moves.ravel(), flags, targets, int(cells[start]) << _POSE_BITS, steps)


def missed_targets(world: World, roles: Integers, forest: Forest) -> Flags:
    """For each slot and target, whether the agent never stepped on it."""
    missed = np.empty((len(forest.starts), len(world.targets)), np.bool_)
    _walk_all(world, _agents(world, roles, forest), forest, missed)
    return missed


def visited_cells(world: World, roles: Integers, forest: Forest) -> Integers:
    """The cell of the first slot's agent, at the start and after each step."""
    poses = np.full(world.steps + 1, world.start)
    _trace(world, _agents(world, roles, forest), forest, poses)
    return np.asarray(poses >> _POSE_BITS)


def _agents(world: World, roles: Integers, forest: Forest) -> _Agents:
    # The row after the last leaf's starts the tree again.
    room = int(forest.lengths.max()) + 1
    table, cells = np.empty(_LANES * room, np.int64), np.tile(world.flags, (_LANES, 1))
    rows, branches = np.empty((2, room), np.int64)
    states, poses = np.empty((2, _LANES), np.int64)
    return _Agents(roles, table, rows, branches, states, poses, cells, room)


@Entry
def _walk_all(world: World, agents: _Agents, forest: Forest, missed: Flags) -> None:
    for first in range(0, len(missed), _LANES):
        lanes = min(_LANES, len(missed) - first)
        for lane in range(lanes):
            _start(world, agents, lane, forest, forest.starts[first + lane])
        for _ in range(world.steps):
            for lane in range(lanes):
                _step(world, agents, lane)
        for lane in range(lanes):
            cells, report = agents.cells[lane], missed[first + lane]
            for at in range(len(world.targets)):
                cell = world.targets[at]
                report[at], cells[cell] = cells[cell] != 0, world.flags[cell]


@Entry
def _trace(world: World, agents: _Agents, forest: Forest, poses: Integers) -> None:
    _start(world, agents, 0, forest, forest.starts[0])
    for step in range(world.steps):
        _step(world, agents, 0)
        poses[step + 1] = agents.poses[0]


@inlined
def _step(world: World, agents: _Agents, lane: int) -> None:
    pose, cells = agents.poses[lane], agents.cells[lane]
    sensed = cells[world.moves[pose + _AHEAD]] & _SENSED
    state = agents.table[agents.states[lane] >> _ACTION_BITS] >> sensed * _STATE_BITS & _LOWER
    pose = world.moves[pose + (state & _ACTION_MASK)]
    cells[pose >> _POSE_BITS] = 0
    agents.states[lane], agents.poses[lane] = state, pose


@kernel
def _start(world: World, agents: _Agents, lane: int, forest: Forest, root: int) -> None:
    """Write a tree's state table. A leaf's row says what to do once the leaf before it is done."""
    first, table, rows, sizes = lane * agents.room, agents.table, agents.rows, forest.sizes
    branches = _note_leaves(agents, forest, root, first)
    for at in range(branches - 1, -1, -1):
        node = agents.branches[at]
        own, second = rows[node], rows[node + 1 + sizes[root + node + 1]]
        table[own] = table[own] & ~_LOWER | table[second] & _LOWER
    table[rows[sizes[root]]] = table[first]
    # After a branch's first child comes not its second, but whatever follows the branch.
    for at in range(branches):
        node = agents.branches[at]
        table[rows[node + 1 + sizes[root + node + 1]]] = table[rows[node + sizes[root + node]]]
    agents.states[lane], agents.poses[lane] = first << _ACTION_BITS, world.start


@inlined
def _note_leaves(agents: _Agents, forest: Forest, root: int, row: int) -> int:
    """Fill rows as if the tree had no branches; list the branches, and return their number."""
    count = 0
    for node in range(forest.sizes[root]):
        role = agents.roles[forest.symbols[root + node]]
        state = (row + 1) << _ACTION_BITS | role
        agents.table[row] = state << _STATE_BITS | state
        agents.rows[node], agents.branches[count] = row, node
        row += role < BRANCH
        count += role == BRANCH
    agents.rows[forest.sizes[root]] = row
    return count
