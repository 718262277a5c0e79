"""Evaluations a second with a user's own Python primitives and fitness, beside DEAP.

Both get the same functions and settings, on one thread. Needs the ``peers`` extra.

    python benchmarks/toolkit_python.py [--seeds 3] [ant] [multiplexer] [regression]
"""

import argparse
import copy
import gc
import itertools
import operator
import random
import time
from functools import partial
from pathlib import Path

from deap import algorithms, base, creator, tools
from deap import gp as deap_gp

from graftwood import gp

POPULATION, GENERATIONS, CROSSOVER, MUTATION, DEPTH_LIMIT = 500, 20, 0.9, 0.1, 17
TRAIL = Path(__file__).parent.parent / "examples/data/santa_fe.txt"
ANT_STEPS = 600


class Ant:
    def __init__(self):
        rows = TRAIL.read_text().split()
        self.side = len(rows)
        self.trail = {(x, y) for y, row in enumerate(rows) for x, c in enumerate(row) if c == "#"}

    def food_left(self, program):
        self.x, self.y, self.dx, self.dy = 0, 0, 1, 0
        self.steps, self.food = ANT_STEPS, set(self.trail)
        while self.steps > 0:
            program()
        return len(self.food)

    def ahead(self):
        return (self.x + self.dx) % self.side, (self.y + self.dy) % self.side

    def move(self) -> None:
        if self.steps > 0:
            self.steps -= 1
            self.x, self.y = cell = self.ahead()
            self.food.discard(cell)

    def left(self) -> None:
        self.steps, self.dx, self.dy = self.steps - 1, self.dy, -self.dx

    def right(self) -> None:
        self.steps, self.dx, self.dy = self.steps - 1, -self.dy, self.dx

    def if_food(self, then: gp.Lazy[None], otherwise: gp.Lazy[None]) -> None:
        return then() if self.ahead() in self.food else otherwise()


def ant():
    one = Ant()
    actions = [one.move, one.left, one.right]
    # DEAP has no lazy arguments, so there a tree's value is the routine to run.
    theirs = deap_gp.PrimitiveSet("ant", 0)
    theirs.addPrimitive(lambda a, b: partial(one.if_food, a, b), 2, "if_food")
    theirs.addPrimitive(lambda a, b: lambda: (a(), b()), 2, "do2")
    theirs.addPrimitive(lambda a, b, c: lambda: (a(), b(), c()), 3, "do3")
    for action in actions:
        theirs.addTerminal(action, action.__name__)
    ours = gp.Language([one.if_food, gp.sequence(2), gp.sequence(3), *actions])
    return ours, theirs, one.food_left


def choose(condition, a, b):
    return a if condition else b


def multiplexer():
    rows = list(itertools.product((0, 1), repeat=11))
    answers = [row[3 + row[0] + 2 * row[1] + 4 * row[2]] for row in rows]
    cases = list(zip(rows, answers, strict=True))
    arities = {operator.and_: 2, operator.or_: 2, operator.not_: 1, choose: 3}
    theirs = deap_gp.PrimitiveSet("multiplexer", 11)
    for function, arity in arities.items():
        theirs.addPrimitive(function, arity)
    ours = gp.Language(list(arities), [f"in{at}" for at in range(11)])
    return ours, theirs, lambda program: sum(program(*row) != answer for row, answer in cases)


def divide(a, b):
    return a / b if b else 1


def regression():
    points = [step / 10 for step in range(-10, 10)]
    functions = [operator.add, operator.sub, operator.mul, divide]
    theirs = deap_gp.PrimitiveSet("regression", 1)
    for function in functions:
        theirs.addPrimitive(function, 2)
    theirs.addEphemeralConstant("constant", partial(random.randint, -5, 5))
    ours = gp.Language(functions, ["x"], constants=gp.Constants(-5, 5, integers=True))

    def error(program):
        return sum(min(abs(program(x) - (x * x + x + 1)), 1e9) ** 2 for x in points)

    return ours, theirs, error


def run_graftwood(language, fitness, seed, pure):
    return gp.evolve(
        # A copy starts with nothing compiled, as a first run does.
        gp.Fitness(copy.copy(language), fitness, pure=pure),
        population_size=POPULATION,
        generations=GENERATIONS,
        crossover_rate=CROSSOVER,
        mutation_rate=MUTATION,
        max_depth=DEPTH_LIMIT,
        # Breaking ties by size would keep the trees smaller than DEAP's, and so quicker.
        selection="plain_tournament",
        champions=0,
        seed=seed,
    ).evaluations


def run_deap(symbols, fitness, seed):
    random.seed(seed)
    limit = deap_gp.staticLimit(operator.attrgetter("height"), DEPTH_LIMIT)
    grow = partial(deap_gp.genGrow, min_=0, max_=2)
    steps = base.Toolbox()
    steps.evaluate = lambda tree: (fitness(deap_gp.compile(tree, symbols)),)
    steps.select = partial(tools.selTournament, tournsize=3)
    steps.mate = limit(deap_gp.cxOnePoint)
    steps.mutate = limit(lambda tree: deap_gp.mutUniform(tree, grow, symbols))
    trees = [creator.Individual(deap_gp.genHalfAndHalf(symbols, 2, 6)) for _ in range(POPULATION)]
    _, log = algorithms.eaSimple(trees, steps, CROSSOVER, MUTATION, GENERATIONS, verbose=False)
    return sum(log.select("nevals"))


def rates(runs, seeds):
    """They take turns, so that a machine whose load changes slows them all alike."""
    evaluations, seconds = [0] * len(runs), [0.0] * len(runs)
    for seed in range(seeds):
        for at, run in enumerate(runs):
            gc.collect()  # so that none pays for the garbage of another
            start = time.process_time()
            evaluations[at] += run(seed)
            seconds[at] += time.process_time() - start
    return map(operator.truediv, evaluations, seconds)


def main():
    problems = {build.__name__: build for build in (ant, multiplexer, regression)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("problems", nargs="*", default=list(problems))
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    creator.create("Lowest", base.Fitness, weights=(-1.0,))
    creator.create("Individual", deap_gp.PrimitiveTree, fitness=creator.Lowest)
    # Loading the kernels is no part of a search.
    gp.evolve(gp.Fitness(gp.Language(["+"], ["x"]), lambda _: 0), selection="plain_tournament")
    print(f"{'problem':12}{'DEAP':>8}{'graftwood':>18}{'with pure=True':>18}")
    for name in options.problems:
        ours, theirs, fitness = problems[name]()
        runs = [partial(run_graftwood, ours, fitness, pure=pure) for pure in (False, True)]
        peer, *own = rates([partial(run_deap, theirs, fitness), *runs], options.seeds)
        cells = "".join(f"{rate:10,.0f} ({rate / peer:4.1f}x)" for rate in own)
        print(f"{name:12}{peer:8,.0f}{cells}", flush=True)


if __name__ == "__main__":
    main()
