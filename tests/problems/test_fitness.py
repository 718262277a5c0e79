"""A Python function as a problem."""

import math
import signal
import subprocess
import sys

import numpy as np
import pytest

from graftwood import gp
from graftwood.errors import InputError

LANGUAGE = gp.Language(["+", "*"], ["x"], [1])
SMALL = {"population_size": 40, "generations": 5, "seed": 0}


def scores(function, texts, selection=None, **options):
    tools = gp.Toolbox(gp.Fitness(LANGUAGE, function, **options), selection=selection)
    return tools.evaluate(gp.Population.parse(texts, LANGUAGE))


def test_objectives_cases_and_the_tree():
    two = scores(lambda f, tree: (f(2), tree.size), ["x*x + 1"], maximise=(True, False))
    assert two.objectives.tolist() == [[5, 5]]
    each = scores(lambda f: (f(x) for x in range(3)), ["x*x"], "lexicase", cases=3)
    assert (each.fitness.tolist(), each.errors.tolist()) == ([5], [[0, 1, 4]])
    assert scores(lambda tree: tree(4) + tree.depth, ["x + 1"]).fitness.tolist() == [6]
    assert scores(lambda f: -(10**400), ["x"]).fitness.tolist() == [-math.inf]


def test_several_trees_come_as_a_tuple():
    language = gp.Language(["+"], ["x"], trees=2)
    tools = gp.Toolbox(gp.Fitness(language, lambda pair: pair[0](1) - pair[1](1)))
    assert tools.evaluate(gp.Population.parse([["x", "x + x"]], language)).fitness[0] == -1


@pytest.mark.parametrize("pure", [False, True])
def test_only_a_pure_function_is_cached(pure):
    calls = []
    scores(lambda f: calls.append(f) or 0, ["x", "x + 1", "x"], pure=pure)
    assert len(calls) == 3 - pure


def test_the_best_ever_seen_is_returned_and_nan_ranks_last():
    seen = []

    def noisy(program, rng):
        seen.append(rng.random() if rng.random() < 0.5 else math.nan)
        return seen[-1]

    problem = gp.Fitness(LANGUAGE, noisy, maximise=True)
    first = gp.evolve(problem, champions=0, **SMALL).fitness
    assert first == np.nanmax(seen) == gp.evolve(problem, champions=0, **SMALL).fitness
    with pytest.raises(InputError, match="every individual has a fitness of NaN"):
        gp.evolve(gp.Fitness(LANGUAGE, lambda _: math.nan))


def test_errors_name_the_culprit_and_the_tree_or_rank_last():
    language = gp.Language({"invert": lambda a: 1 / a, "minus": lambda a, b: a - b}, ["x"])
    run = {"start": ["x", "minus(x, invert(minus(x, x)))"], **SMALL}
    with pytest.raises(gp.ProgramError, match=r'(?s)"invert" raised Zero.*tree minus\(x, inv'):
        gp.evolve(gp.Fitness(language, lambda f: f(1)), **run)
    with pytest.raises(gp.ProgramError, match=r"(?s)fitness function .* KeyError.*tree x"):
        gp.evolve(gp.Fitness(language, lambda f: {}[f(1)]), **run)
    forgiving = gp.Fitness(language, lambda f: abs(f(1)), catch=ZeroDivisionError)
    assert gp.evolve(forgiving, **run).fitness == 0


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (lambda f: None, {}, "returned None"),
        (lambda f: "1", {}, "returned '1'"),
        (lambda f: [1, 2], {}, "set cases=2"),
        (lambda f: 1, {"cases": 2}, "1 numbers, not 2"),
        (lambda f, rng: 1, {"pure": True}, "not pure"),
        (lambda f: 1, {"maximise": "yes"}, "True or False"),
        (lambda f: 1, {"maximise": True, "cases": 1}, "summed and minimised"),
        (lambda f: 1, {"catch": "KeyError"}, "classes of errors"),
    ],
)
def test_mistakes_are_named(function, options, message):
    with pytest.raises(InputError, match=message):
        scores(function, ["x"], **options)


def test_ctrl_c_stops_between_individuals_and_keeps_the_best():
    calls = []

    def interrupted(program):
        calls.append(program(2))
        if len(calls) == 7:
            signal.raise_signal(signal.SIGINT)
        return calls[-1]

    result = gp.evolve(gp.Fitness(LANGUAGE, interrupted), **SMALL)
    assert (result.stop_reason, len(calls), result.fitness) == ("interrupted", 7, min(calls))


@pytest.mark.parametrize("call", [lambda f: f(), lambda f: f(1, 2), lambda f: f(x=1)])
def test_a_wrong_call_of_a_program_names_its_inputs(call):
    with pytest.raises(gp.ProgramError, match=r"takes the inputs \(x\), by position"):
        gp.evolve(gp.Fitness(gp.Language(["+"], ["x"]), call))


def test_a_target_is_a_number():
    with pytest.raises(InputError, match="target is '0'"):
        gp.Fitness(LANGUAGE, abs, target="0")


def test_max_time_stops_between_individuals():
    calls = []
    result = gp.evolve(gp.Fitness(LANGUAGE, lambda f: calls.append(f) or 1), max_time=0)
    assert (result.stop_reason, len(calls)) == ("time", 1)


SCRIPT = """
import time
from graftwood import gp

def double(a): return 2 * a
language = gp.Language({"double": double, "less": lambda a, b: a - b}, ["x"], [1])
problem = gp.Fitness(language, lambda f, rng: abs(f(3) - 20) + rng.random())
for n_jobs in (1, 2):
    result = gp.evolve(problem, population_size=20, generations=3, seed=0, n_jobs=n_jobs)
    print(result.best, result.scored.fitness.tolist())
slow = gp.Fitness(language, lambda f: time.sleep(0.5) or 1)
print(gp.evolve(slow, max_time=0.1, n_jobs=2).stop_reason)
"""


def test_any_n_jobs_gives_one_result_from_main():
    command = [sys.executable, "-c", SCRIPT]
    done = subprocess.run(command, capture_output=True, text=True, timeout=100, check=True)
    serial, parallel, reason = done.stdout.splitlines()
    assert (serial, reason) == (parallel, "time")
    # joblib's warning of the tasks that were dropped comes from this file.
    assert "parallel.py" not in done.stderr


def test_state_that_processes_would_split_is_refused(monkeypatch):
    monkeypatch.setattr("graftwood.runtime.threads.cpu_count", lambda: 2)
    steps = 0

    def step():
        nonlocal steps
        steps += 1

    problem = gp.Fitness(gp.Language([step, gp.sequence()]), lambda f: f() or steps)
    with pytest.raises(InputError, match='"step" assigns the nonlocal "steps"'):
        gp.evolve(problem, n_jobs=2)


def test_a_type_with_only_terminals_or_only_functions_gives_valid_trees():
    def longer(text: str, times: int) -> bool:
        return len(text) > times

    def pick(test: bool, a: str, b: str) -> str:
        return a if test else b

    language = gp.Language([longer, pick], {"word": str}, ["", 3], returns=str)
    mutations = ["subtree", "size_fair", "shrink", "hoist", "point", "permutation"]
    problem = gp.Fitness(language, lambda f: len(f("four") + "!"))
    assert gp.evolve(problem, mutation=mutations, mutation_rate=1, **SMALL).fitness == 1
    with pytest.raises(InputError, match='"longer" needs a int'):
        gp.Language([longer, pick], {"word": str})
