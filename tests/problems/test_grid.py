from pathlib import Path

import numpy as np
import pytest

from graftwood.errors import InputError
from graftwood.gp import Ant, Maze, evolve

DATA = Path(__file__).parents[2] / "examples" / "data"


def naive_path(tree, problem, steps):
    wraps, shape = isinstance(problem, Ant), problem.walls.shape
    path, (down, right), due = [problem.start], (0, 1), []
    food = {tuple(cell) for cell in np.argwhere(problem.goals)}
    floor = {tuple(cell) for cell in np.argwhere(~problem.walls)}
    while len(path) <= steps:
        node = due.pop() if due else 0
        name, ahead = tree.label(node), (path[-1][0] + down, path[-1][1] + right)
        ahead = (ahead[0] % shape[0], ahead[1] % shape[1]) if wraps else ahead
        children, child = [], node + 1
        for _ in range(tree.arities[node]):
            children.append(child)
            child += tree.sizes[child]
        if name.startswith("if"):
            due.append(children[0 if (ahead in food if wraps else ahead not in floor) else 1])
        elif children:
            due += reversed(children)
        else:
            down, right = {"left": (-right, down), "right": (right, -down)}.get(name, (down, right))
            path.append(ahead if name == "move" and ahead in floor else path[-1])
            food.discard(path[-1])
    return path


@pytest.mark.parametrize("trail", [DATA / "santa_fe.txt", ["#.#..##", ".#.S#..", "##...#."]])
def test_ants_agree_with_a_naive_one(trail, random_population, scores):
    ant = Ant(trail, steps=200)
    population = random_population(ant.language)
    for tree, fitness, errors in zip(population, *scores(ant, population), strict=True):
        path, found = naive_path(tree, ant, 200), list(map(tuple, ant.path(tree).tolist()))
        missed = [tuple(cell) not in path for cell in np.argwhere(ant.goals)]
        assert (fitness, errors.tolist()) == (sum(missed), missed)
        assert found == (path if fitness else path[: len(found)])


def test_maze_walkers_agree_with_a_naive_one(random_population, scores):
    maze = Maze(["..S.#", ".##..", "...#G"], steps=60)
    distances = np.array([[6, 5, 4, 3, -1], [7, -1, -1, 2, 1], [8, 9, 10, -1, 0]])
    population = random_population(maze.language)
    nearest = [min(distances[at] for at in naive_path(tree, maze, 60)) for tree in population]
    assert scores(maze, population)[0].tolist() == nearest
    assert {0, 3, 4} <= set(nearest)


def test_the_santa_fe_trail_has_its_published_size():
    ant = Ant(DATA / "santa_fe.txt")
    assert (ant.goals.shape, ant.cases, ant.fitness("move()")) == ((32, 32), 89, 86)


def test_a_run_finds_the_way_through_the_maze():
    maze = Maze(DATA / "maze.txt")
    result = evolve(maze, population_size=2000, max_size=60, mutation_rate=0.5, seed=0)
    assert result.fitness == 0
    assert maze.goals[tuple(maze.path(result.best)[-1])]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [".s#\n#..", "\r\n.S# \r\n#..\t\r\n\r\n", ".S#\r#..\r"])
def test_a_trail_is_read_however_it_was_saved(tmp_path, text, encoding):
    (path := tmp_path / "trail.txt").write_bytes(text.encode(encoding))
    ant = Ant(path)
    assert (ant.start, np.argwhere(ant.goals).tolist()) == ((0, 1), [[0, 2], [1, 0]])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Ant("no-such-trail.txt"), "cannot read"),
        (lambda: Ant([" "]), "is empty"),
        (lambda: Ant([".#", "", ".x"]), "'x' in line 3"),
        (lambda: Ant([".", ".#", ".."]), "1 cells in line 1, but 2"),
        (lambda: Ant(["#."]), "no food"),
        (lambda: Ant(["SS#"]), '2 cells marked "S"'),
        (lambda: Ant([".#"], steps=0), "steps is 0"),
        (lambda: Ant([".#"], functions=["if_wall"]), "unknown function"),
        (lambda: Ant(7), "give a file's path"),
        (lambda: Maze(["S.."]), '0 cells marked "G"'),
        (lambda: Maze(["S#G"]), "no way"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(InputError, match=message):
        make()
