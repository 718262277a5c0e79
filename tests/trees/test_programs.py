"""The plain interpreter, against a recursive one that is obviously right."""

import copy
import math
import operator
import pickle
import sys

import numpy as np
import pytest

from graftwood import gp
from graftwood.errors import InputError
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.trees import programs
from graftwood.trees.programs import LARGE_FRAGMENTS, SMALL_FRAGMENTS, nodes_in
from graftwood.trees.words import Input, Literal

CALLS = []


def tick():
    CALLS.append("tick")
    return len(CALLS) % 3


def twice(body: gp.Lazy[int]):
    CALLS.append("twice")
    return body() - body()


def middle(a, b, c, d, e):
    return sorted([a, b, c, d, e])[2]


PLAIN = {
    "plus": operator.add,
    "minus": lambda a, b: a - b,
    "reversed_minus": lambda a, b: b - a,
    "both": lambda a, b: a and b,
    "either": lambda a, b: a or b,
    "choose": lambda a, b, c: b if a else c,
    "less": lambda a, b: a < b,
    "no": operator.not_,
    "if_else": gp.if_else(),
}
INLINED = {name: call for name, call in PLAIN.items() if name != "reversed_minus"}
EFFECTS = PLAIN | {"tick": tick, "twice": twice, "middle": middle}


def naive(tree, inputs, node=0):
    word = tree.language.words.get(tree.symbols[node])
    if word is None:
        return int(tree.values[node])
    if isinstance(word, Input | Literal):
        return inputs[word.name] if isinstance(word, Input) else word.value
    lazies = [lambda child=child: naive(tree, inputs, child) for child in tree.children(node)]
    arguments = [lazy if at in word.lazy else lazy() for at, lazy in enumerate(lazies)]
    if word.call:
        return word.call(*arguments)
    called = next(s for s in tree.subroutines if tree.language.branches[s.branch].name == word.name)
    names = tree.language.branches[called.branch].arguments
    return naive(called, dict(zip(names, arguments, strict=True)))


def random_population(language, count=60):
    return gp.Toolbox(gp.Fitness(language, print), init_depth=(0, 4), seed=0).create(count)


SUBROUTINES = [
    gp.Branch("f", arguments=["a", "b"]),
    gp.Branch("g", arguments=["b"]),
    gp.Branch("main"),
]


@pytest.mark.parametrize("levels", [SMALL_FRAGMENTS, 2, LARGE_FRAGMENTS])
@pytest.mark.parametrize(
    ("functions", "inputs", "trees"),
    [
        (INLINED, {"x": 0, "y": 2}, 1),
        (EFFECTS, {"x": 0, "y": 2}, 1),
        (EFFECTS, {}, 1),
        (EFFECTS, {"x": 1}, SUBROUTINES),
    ],
)
def test_values_and_order_of_effects(functions, inputs, trees, levels, monkeypatch):
    monkeypatch.setattr(programs, "_MOST_PROGRAMS", 16)
    monkeypatch.setattr(programs, "_MOST_SCOPES", 4)
    constants = gp.Constants(-2, 2, integers=True)
    language = gp.Language(functions, list(inputs), [True], constants, trees=trees)
    population = random_population(language)
    nodes, branches = nodes_in(population.forest), range(len(language.branches))
    for tree, root in zip(population, population.forest.starts.tolist(), strict=True):
        (program,) = language.interpreter.programs(nodes, root, branches, levels)
        CALLS.clear()
        expected = naive(tree, inputs), list(CALLS)
        CALLS.clear()
        assert (program(*inputs.values()), list(CALLS)) == expected
        CALLS.clear()
        assert tree(**inputs) == expected[0]


@pytest.mark.parametrize("x", [0.0, -1.5, 0.5, 1e300])
def test_built_in_primitives_give_what_formulas_give(x):
    population = random_population(gp.Language(list(PRIMITIVES), ["x"], constants=(-2, 2)), 150)
    for slot, formula in enumerate(population):
        (tree,) = population.trees(slot)
        assert tree(x) == pytest.approx(formula(x), nan_ok=True), formula


def test_built_in_primitives_take_arrays_and_mix_with_functions():
    def half(a: float) -> float:
        return a / 2

    tree = gp.Tree.parse("half(div(1, x))", gp.Language([half, "/"], ["x"], [1]))
    assert (tree(0), tree(np.array([1.0, 0.25])).tolist()) == (math.inf, [0.5, 2.0])


def lazy_next(value: gp.Lazy[int]) -> int:
    return value() + 1


@pytest.mark.parametrize("step", [lazy_next, lambda value: value + 1])
def test_a_tree_1000_deep_evaluates_and_prints(step, monkeypatch):
    monkeypatch.setattr("graftwood.problems.usage._MANY_CALLS", 1)
    language = gp.Language({"up": step}, {"x": int}, max_steps=5000)
    text, limit = "up(" * 1000 + "x" + ")" * 1000, sys.getrecursionlimit()
    tree = gp.Tree.parse(text, language)
    assert (tree(5), str(tree), tree.depth) == (1005, text, 1000)
    problem = gp.Fitness(language, lambda program: program(299))
    scored = gp.Toolbox(problem).evaluate(gp.Population.of([tree, tree], language))
    assert (scored.fitness.tolist(), sys.getrecursionlimit()) == ([1299, 1299], limit)


def test_the_step_limit_ends_a_loop_and_is_new_for_each_call():
    def repeat(times: int, body: gp.Lazy[int]) -> int:
        return sum(body() for _ in range(times))

    tree = gp.Tree.parse("repeat(n, repeat(n, 1))", gp.Language([repeat], ["n"], [1], max_steps=12))
    with pytest.raises(gp.StepLimitError, match="12 steps"):
        tree(10**9)
    assert [tree(3), tree(3)] == [9, 9]


def test_a_sequence_acts_from_left_to_right():
    done = []
    actions = {"a": lambda: done.append("a"), "b": lambda: done.append("b")}
    language = gp.Language({"do3": gp.sequence(3), **actions})
    assert gp.Tree.parse("do3(a(), do3(b(), b(), a()), b())", language)() is None
    assert "".join(done) == "abbab"


def test_an_error_keeps_its_class_and_names_the_primitive():
    language = gp.Language({"plus": operator.add, "invert": lambda a: 1 / a}, ["x"])
    tree = gp.Tree.parse("invert(plus(x, invert(x)))", language)
    with pytest.raises(ZeroDivisionError, match=r'in "invert" of the tree invert\(plus'):
        tree(0)
    with pytest.raises(InputError, match=r"takes the inputs \(x\)"):
        tree(1, 2)


def test_a_called_tree_can_be_copied():
    tree = gp.Tree.parse("middle(x, x, 1, 1, x)", gp.Language([middle], ["x"], [1]))
    assert tree(2) == pickle.loads(pickle.dumps(tree))(2) == copy.deepcopy(tree)(2) == 2


def test_a_compiled_problems_tree_says_who_runs_it():
    with pytest.raises(InputError, match="only its problem can run"):
        gp.Tree.parse("move()", gp.Ant(["S#"]).language)()


def test_subroutines_print_and_keep_to_their_own_inputs():
    language = gp.Language(["+", "*"], ["x"], trees=SUBROUTINES)
    population = gp.Population.parse([["mul(a, b)", "f(b, b)", "add(g(x), x)"]], language)
    assert population.text(0) == "f(a, b) = mul(a, b)\ng(b) = f(b, b)\nmain = add(g(x), x)"
    assert population[0](3) == gp.Population.of(population, language)[0](3) == 12
    with pytest.raises(InputError, match='"g" is not a symbol of this tree'):
        gp.Population.parse([["g(a)", "b", "x"]], language)
    with pytest.raises(InputError, match='"f" cannot use "x"'):
        gp.Language(["+"], ["x"], trees=[gp.Branch("f", ["x"], arguments=["a"]), gp.Branch("m")])
    with pytest.raises(InputError, match="list the main Branch after it"):
        gp.Language(["+"], ["x"], trees=SUBROUTINES[:1])
