"""Evaluations a second with a user's own Python primitives and fitness, beside DEAP.

Both get the same functions and settings, on one thread. Needs the ``peers`` extra.

    python benchmarks/toolkit_python.py [--seeds 3] [ant] [multiplexer] [regression]
"""

import argparse
import gc
import time
from functools import partial

import toolkit_deap as deap
from toolkit_deap import Problem, Timing, rate

from graftwood import gp


def ant(problem: Problem) -> gp.Language:
    walker = problem.fitness.__self__

    # DEAP has no lazy arguments, so there this returns the routine to run.
    def if_food(yes: gp.Lazy[None], no: gp.Lazy[None]) -> None:
        return yes() if walker.ahead() in walker.food else no()

    actions = {name: problem.symbols.context[name] for name in ("move", "left", "right")}
    controls = {"if_food": if_food, "do2": gp.sequence(2), "do3": gp.sequence(3)}
    return gp.Language(controls | actions, returns=None)


def multiplexer(problem: Problem) -> gp.Language:
    return gp.Language(functions_of(problem), problem.symbols.arguments)


def regression(problem: Problem) -> gp.Language:
    digits = gp.Constants(-5, 5, integers=True)
    return gp.Language(functions_of(problem), problem.symbols.arguments, constants=digits)


def functions_of(problem: Problem) -> dict[str, object]:
    symbols = problem.symbols
    return {one.name: symbols.context[one.name] for one in symbols.primitives[symbols.ret]}


def own_run(language: gp.Language, problem: Problem, pure: bool, seed: int) -> Timing:
    start = time.process_time()
    result = gp.evolve(
        gp.Fitness(language, problem.fitness, maximise=True, pure=pure),
        population_size=deap.POPULATION,
        generations=deap.GENERATIONS,
        crossover_rate=deap.CROSSOVER_RATE,
        mutation_rate=deap.MUTATION_RATE,
        max_depth=deap.DEPTH_LIMIT,
        # Breaking ties by size would keep the trees smaller than DEAP's, and so quicker.
        selection="plain_tournament",
        champions=0,
        seed=seed,
    )
    return Timing(result.evaluations, time.process_time() - start)


def rates(name: str, seeds: int) -> list[float]:
    """They take turns, so that a machine whose load changes slows them all alike."""
    problem, timings = getattr(deap, name)(), [[], [], []]
    for seed in range(seeds):
        # Each run has a new language, with nothing compiled yet.
        own = [partial(own_run, LANGUAGES[name](problem), problem, pure) for pure in (False, True)]
        for run, kept in zip([partial(deap.speed_run, problem), *own], timings, strict=True):
            gc.collect()  # so that none pays for the garbage of another
            kept.append(run(seed))
    return list(map(rate, timings))


LANGUAGES = {build.__name__: build for build in (ant, multiplexer, regression)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("problems", nargs="*", default=list(LANGUAGES))
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    # Loading the kernels is no part of a search.
    gp.evolve(gp.Fitness(gp.Language(["+"], ["x"]), lambda _: 0), selection="plain_tournament")
    print(f"{'problem':12}{'DEAP':>8}{'graftwood':>18}{'with pure=True':>18}")
    for name in options.problems:
        peer, *own = rates(name, options.seeds)
        cells = "".join(f"{ours:10,.0f} ({ours / peer:4.1f}x)" for ours in own)
        print(f"{name:12}{peer:8,.0f}{cells}", flush=True)


if __name__ == "__main__":
    main()
