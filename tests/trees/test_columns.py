"""Looking values up must give what computing them gives, and happen only where it is safe."""

import math
import operator
import random

import numpy as np
import pytest

from graftwood import gp
from graftwood.problems import usage
from graftwood.trees.columns import Columns, has_columns
from graftwood.trees.purity import is_pure

LIMIT, LOG = 1.0, []


def divide(a, b):
    try:
        return a / b
    except ZeroDivisionError:
        return 1


def counting(a):
    global LIMIT
    LIMIT = a


def closure(limit=0):
    return lambda a: a + limit


@pytest.mark.parametrize("call", [divide, operator.mul, math.sin, abs, lambda a: math.sqrt(abs(a))])
def test_arithmetic_is_pure(call):
    assert is_pure(call)


@pytest.mark.parametrize(
    "call",
    [
        counting,
        closure(),
        print,
        LOG.append,
        random.uniform,
        lambda a: a * random.random(),
        lambda a: a * LIMIT,
        lambda a: [a],
        lambda a, *, log=LOG: log.append(a),
        lambda a: (yield a),
    ],
)
def test_anything_else_is_not(call):
    assert not is_pure(call)


def test_only_a_language_of_pure_functions_and_numbers_has_columns():
    assert has_columns(gp.Language([divide, "sin"], ["x"], [1]))
    assert not has_columns(gp.Language([divide], ["x"], [[1]]))
    assert not has_columns(gp.Language([divide, counting], ["x"]))
    assert not has_columns(gp.Language([divide, gp.if_else()], ["x"]))


def outputs_of_a_run(inputs_at, functions):
    outputs = []

    def fitness(program):
        outputs.append([repr(program(x, 2)) for x in inputs_at(len(outputs))])
        return len(str(outputs[-1]))

    language = gp.Language(functions, ["x", "y"], [True], gp.Constants(-2, 2, integers=True))
    problem = gp.Fitness(language, fitness, catch=ArithmeticError)
    gp.evolve(problem, population_size=100, generations=3, init_depth=(0, 3), seed=0)
    return outputs


@pytest.mark.parametrize("last", [divide, operator.truediv, "protected_div"])
@pytest.mark.parametrize(
    "inputs_at",
    [
        lambda _: [0.0, -0.0, 1, 1.0, True, math.nan, 0.0],
        lambda turn: [0.5, 1] if turn < 150 else [1.0, 0.5, np.float64(3), turn],
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_run_sees_the_same_values(inputs_at, last, monkeypatch):
    functions, used, program = [operator.sub, operator.mul, last], [], Columns.program
    monkeypatch.setattr("graftwood.trees.columns._MOST_COLUMNS", 32)
    monkeypatch.setattr(usage, "_WATCH_EVERY", 8)
    monkeypatch.setattr(Columns, "program", lambda *given: used.append(1) or program(*given))
    looked_up = outputs_of_a_run(inputs_at, functions)
    monkeypatch.setattr(usage, "has_columns", lambda _: False)
    assert used
    assert looked_up == outputs_of_a_run(inputs_at, functions)


def test_an_error_still_names_its_primitive():
    language = gp.Language({"invert": lambda a: 1 / a}, ["x"], [0])
    population = gp.Population.parse(["invert(x)"] * 200 + ["invert(0)"], language)
    with pytest.raises(gp.ProgramError, match='primitive "invert"'):
        gp.Toolbox(gp.Fitness(language, lambda program: program(2))).evaluate(population)
