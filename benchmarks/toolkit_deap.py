"""DEAP on the problems of the speed studies and on the irises, written as its users write them."""

import operator
import random
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from deap import algorithms, base, gp, tools

from graftwood.studies.rows import Rows

DATA = Path(__file__).parent.parent / "examples" / "data"
POPULATION, GENERATIONS, CROSSOVER_RATE, MUTATION_RATE, DEPTH_LIMIT = 500, 20, 0.9, 0.1, 17
_ANT_STEPS, _LARGEST_ERROR = 600, 1e9


class Timing(NamedTuple):
    evaluations: int
    seconds: float


def rate(runs: list[Timing]) -> float:
    return sum(run.evaluations for run in runs) / sum(run.seconds for run in runs)


class Problem(NamedTuple):
    """Symbols, and a fitness to maximise for a compiled tree."""

    symbols: gp.PrimitiveSet
    fitness: Callable[[Any], float]


class _Fitness(base.Fitness):
    weights = (1.0,)


class _Individual(gp.PrimitiveTree):
    def __init__(self, nodes: Any) -> None:
        super().__init__(nodes)
        self.fitness = _Fitness()


class _Ant:
    def __init__(self) -> None:
        rows = (DATA / "santa_fe.txt").read_text().split()
        self.side = len(rows)
        self.trail = {(y, x) for y, x in product(range(self.side), repeat=2) if rows[y][x] == "#"}

    def eaten(self, routine: Callable[[], None]) -> int:
        self.y, self.x, self.down, self.across = 0, 0, 0, 1
        self.steps, self.food = _ANT_STEPS, set(self.trail)
        while self.steps:
            routine()
        return len(self.trail) - len(self.food)

    def move(self) -> None:
        if self.steps:
            self.steps -= 1
            self.y, self.x = cell = self.ahead()
            self.food.discard(cell)

    def left(self) -> None:
        if self.steps:
            self.steps, self.down, self.across = self.steps - 1, -self.across, self.down

    def right(self) -> None:
        if self.steps:
            self.steps, self.down, self.across = self.steps - 1, self.across, -self.down

    def if_food(self, yes: Callable[[], None], no: Callable[[], None]) -> Callable[[], None]:
        return lambda: yes() if self.ahead() in self.food else no()

    def ahead(self) -> tuple[int, int]:
        return (self.y + self.down) % self.side, (self.x + self.across) % self.side


def ant() -> Problem:
    walker, symbols = _Ant(), gp.PrimitiveSet("ant", 0)
    symbols.addPrimitive(walker.if_food, 2)
    symbols.addPrimitive(lambda first, second: lambda: first() or second(), 2, "do2")
    symbols.addPrimitive(lambda one, two, three: lambda: one() or two() or three(), 3, "do3")
    symbols.addTerminal(walker.move, "move")
    symbols.addTerminal(walker.left, "left")
    symbols.addTerminal(walker.right, "right")
    return Problem(symbols, walker.eaten)


def multiplexer() -> Problem:
    symbols = gp.PrimitiveSet("multiplexer", 11)
    symbols.addPrimitive(operator.and_, 2)
    symbols.addPrimitive(operator.or_, 2)
    symbols.addPrimitive(operator.not_, 1)
    symbols.addPrimitive(lambda test, yes, no: yes if test else no, 3, "choose")
    table = [
        ((*address, *data), data[number])
        for number, address in enumerate(product((0, 1), repeat=3))
        for data in product((0, 1), repeat=8)
    ]
    return Problem(symbols, lambda circuit: sum(circuit(*bits) == bit for bits, bit in table))


def regression() -> Problem:
    lines = (DATA / "quadratic.csv").read_text().split()[1:]
    points = [tuple(map(float, line.split(","))) for line in lines]

    def fitness(formula: Callable[[float], float]) -> float:
        return -sum(min(abs(formula(x) - y), _LARGEST_ERROR) ** 2 for x, y in points)

    return Problem(_arithmetic("quadratic", 1, partial(random.randint, -5, 5)), fitness)


def speed_run(problem: Problem, seed: int) -> Timing:
    """With the settings of the ``speed_*.toml`` studies."""
    create = partial(gp.genHalfAndHalf, problem.symbols, 2, 6)
    select = partial(tools.selTournament, tournsize=3)
    return _evolve(problem, create, select, POPULATION, GENERATIONS, seed)


def iris_run(rows: Rows, population_size: int, generations: int, seed: int) -> Timing:
    """As near to ``iris_threshold.toml`` as DEAP's own operators come."""
    species = sorted(set(rows.y))
    cases = list(zip(rows.X.tolist(), map(species.index, rows.y), strict=True))
    symbols = _arithmetic("iris", len(rows.names), partial(random.uniform, -10, 10))

    def right(formula: Callable[..., float]) -> int:
        return sum(((out := formula(*x)) >= 0.33) + (out >= 0.66) == code for x, code in cases)

    def select(population: list[_Individual], count: int) -> Any:
        champions = tools.selBest(population, count // 10)
        return champions + tools.selRoulette(population, count - len(champions))

    create = partial(gp.genGrow, symbols, 1, 3)
    return _evolve(Problem(symbols, right), create, select, population_size, generations, seed)


def _arithmetic(name: str, inputs: int, draw: Callable[[], float]) -> gp.PrimitiveSet:
    symbols = gp.PrimitiveSet(name, inputs)
    symbols.addPrimitive(operator.add, 2)
    symbols.addPrimitive(operator.sub, 2)
    symbols.addPrimitive(operator.mul, 2)
    symbols.addPrimitive(lambda top, bottom: top / bottom if bottom else 1, 2, "divide")
    symbols.addEphemeralConstant(f"{name}_constant", draw)
    return symbols


def _evolve(
    problem: Problem, create: Any, select: Any, size: int, generations: int, seed: int
) -> Timing:
    symbols, limit = problem.symbols, gp.staticLimit(lambda tree: tree.height, DEPTH_LIMIT)
    toolbox = base.Toolbox()
    toolbox.evaluate = lambda tree: (problem.fitness(gp.compile(tree, symbols)),)
    toolbox.select, toolbox.mate = select, limit(gp.cxOnePoint)
    graft = partial(gp.genGrow, min_=0, max_=2)
    toolbox.mutate = limit(lambda tree: gp.mutUniform(tree, graft, symbols))
    random.seed(seed)
    start = time.process_time()
    first = [_Individual(create()) for _ in range(size)]
    rates = CROSSOVER_RATE, MUTATION_RATE
    _, log = algorithms.eaSimple(first, toolbox, *rates, generations, verbose=False)
    return Timing(sum(row["nevals"] for row in log), time.process_time() - start)
