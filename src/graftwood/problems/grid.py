"""An agent on a grid: the ant on a trail of food, and a walker in a maze."""

from collections.abc import Sequence
from types import NoneType

import numpy as np

from graftwood.backends import agents
from graftwood.errors import InputError
from graftwood.problems.compiled import CompiledProblem, Individual, named_functions, whole_number
from graftwood.runtime.arrays import Flags, Floats, Integers
from graftwood.tables.grids import EMPTY, FILLED, GOAL, START, Drawing, read_grid
from graftwood.trees.forest import Forest
from graftwood.trees.language import Language
from graftwood.trees.words import Function

_MOST_STEPS = 1_000_000
# Each word's role and arity.
_ACTIONS = {"move": (agents.MOVE, 0), "left": (agents.LEFT, 0), "right": (agents.RIGHT, 0)}
_SEQUENCES = {"do2": (agents.SEQUENCE, 2), "do3": (agents.SEQUENCE, 3)}
_SENSOR = (agents.BRANCH, 2)


class GridProblem(CompiledProblem):
    """An agent that starts facing east, and repeats its tree until its steps are used up.

    For plots, ``walls`` and ``goals`` have a flag for each cell, and ``start`` is a row and a
    column. The problem is solved when the agent has been on every goal.

    >>> Ant(["S.#"]).goals.tolist(), Maze(["S.G"]).start
    ([[False, False, True]], (0, 0))
    """

    target = 0.0
    walls: Flags
    goals: Flags
    start: tuple[int, int]

    def __init__(self, world: agents.World, sensor: str, functions: Sequence[str]) -> None:
        controls = {sensor: _SENSOR, **_SEQUENCES}
        chosen = named_functions(functions, _words(controls))
        self.language = Language([*chosen, *_words(_ACTIONS).values()], returns=NoneType)
        self._roles = np.zeros(max(self.language.words) + 1, np.int64)
        for symbol, word in self.language.words.items():
            self._roles[symbol], _ = (controls | _ACTIONS)[word.name]
        self._world, self._width = world, world.steps + len(world.targets)

    def path(self, individual: Individual) -> Integers:
        """The row and column at the start and after each step, until the problem is solved.

        >>> Ant([".#", ".#"]).path("if_food(move(), right())").tolist()
        [[0, 0], [0, 1], [0, 1], [1, 1]]
        """
        cells = agents.visited_cells(self._world, self._roles, self._alone(individual).forest)
        arrivals = np.full(self.walls.size, len(cells))
        np.minimum.at(arrivals, cells, np.arange(len(cells)))
        end = arrivals[self.goals.ravel()].max() + 1
        return np.column_stack(np.unravel_index(cells[:end], self.walls.shape))


class Ant(GridProblem):
    """Eat the food on a trail whose edges wrap. The fitness is the food that is left.

    ``trail`` is a file or a list of rows, with ``#`` for food and ``.`` for none. The ant starts at
    ``S``, or else at the top left. Each piece of food is a case.

    >>> ant = Ant([".##.", "..#.", "...."], steps=10)
    >>> ant.fitness("move()"), ant.fitness("if_food(move(), right())")
    (1.0, 0.0)
    """

    def __init__(
        self,
        trail: Drawing,
        *,
        steps: int = 600,
        functions: Sequence[str] = ("if_food", "do2", "do3"),
    ) -> None:
        grid = read_grid(trail, {FILLED: "food", EMPTY: "an empty cell", START: "the start"})
        self.start = grid.only(START, "start") if (grid.cells == START).any() else (0, 0)
        self.goals, self.walls = grid.cells == FILLED, np.zeros(grid.cells.shape, np.bool_)
        self.goals[self.start] = False
        if not (food := np.flatnonzero(self.goals)).size:
            raise InputError(f'{grid.label} has no food to walk to; mark some cells "{FILLED}"')
        self.cases, steps = len(food), whole_number("steps", steps, 1, _MOST_STEPS)
        world = agents.world_of(self.walls, self.goals, food, self.start, steps, wraps=True)
        super().__init__(world, "if_food", functions)

    def _measure(self, forest: Forest, errors: Floats) -> Integers:
        missed = agents.missed_targets(self._world, self._roles, forest)
        errors[:] = missed[:, : errors.shape[1]]
        return np.asarray(missed.sum(axis=1))


class Maze(GridProblem):
    """Reach the goal. The fitness is the shortest walk to it from any cell that was visited.

    ``maze`` is a file or a list of rows, with ``#`` for a wall, ``.`` for floor, ``S`` for the
    start and ``G`` for the goal. The edges are walls, and a move into a wall wastes its step.

    >>> maze = Maze(["S..", "##.", "G.."])
    >>> maze.fitness("move()"), maze.fitness("if_wall(right(), move())")
    (4.0, 0.0)
    """

    def __init__(
        self,
        maze: Drawing,
        *,
        steps: int = 600,
        functions: Sequence[str] = ("if_wall", "do2", "do3"),
    ) -> None:
        marks = {FILLED: "a wall", EMPTY: "floor", START: "the start", GOAL: "the goal"}
        grid = read_grid(maze, marks)
        self.walls, self.goals = grid.cells == FILLED, grid.cells == GOAL
        self.start = grid.only(START, "start")
        distances = _distances(self.walls, grid.only(GOAL, "goal"))
        if self.start not in distances:
            raise InputError(f"{grid.label} has no way from the start to the goal; open a wall")
        # Nearest first, and only those that are nearer than the start.
        nearer = [cell for cell, far in distances.items() if far < distances[self.start]]
        self._distances = np.array([distances[cell] for cell in (*nearer, self.start)])
        cells = np.array([row * self.walls.shape[1] + column for row, column in nearer])
        steps, food = whole_number("steps", steps, 1, _MOST_STEPS), np.zeros_like(self.walls)
        world = agents.world_of(self.walls, food, cells, self.start, steps, wraps=False)
        super().__init__(world, "if_wall", functions)

    def _measure(self, forest: Forest, errors: Floats) -> Integers:
        missed = agents.missed_targets(self._world, self._roles, forest)
        return self._distances[np.where(missed.all(axis=1), -1, missed.argmin(axis=1))]


def _words(roles: dict[str, tuple[int, int]]) -> dict[str, Function]:
    return {
        name: Function(name, (NoneType,) * arity, NoneType) for name, (_, arity) in roles.items()
    }


def _distances(walls: Flags, goal: tuple[int, int]) -> dict[tuple[int, int], int]:
    """The moves to the goal from each cell that leads there, nearest first."""
    floor = {(row, column) for row, column in np.argwhere(~walls).tolist()}
    distances, reached = {goal: 0}, [goal]
    for row, column in reached:
        for down, right in agents.HEADINGS:
            if (cell := (row + down, column + right)) in floor and cell not in distances:
                distances[cell] = distances[row, column] + 1
                reached.append(cell)
    return distances
