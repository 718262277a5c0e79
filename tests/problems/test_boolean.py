import itertools
import pickle

import numpy as np
import pytest

from graftwood.backends.sharing import distinct_subtrees
from graftwood.errors import InputError
from graftwood.gp import Multiplexer, Parity, Population, TruthTable, evolve

NAIVE = {
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
    "nand": lambda a, b: ~(a & b),
    "nor": lambda a, b: ~(a | b),
    "xor": np.logical_xor,
    "if": np.where,
}


def naive_values(tree, inputs):
    stack = []
    for node in reversed(range(tree.size)):
        name, arguments = tree.label(node), [stack.pop() for _ in range(tree.arities[node])]
        stack.append(NAIVE[name](*arguments) if arguments else inputs[:, int(name[1:])])
    return stack.pop()


@pytest.mark.parametrize(("cases", "width"), [(1, 1), (65, 3), (2048, 11), (5000, 20), (9000, 20)])
def test_gates_agree_with_numpy(cases, width, random_population, scores):
    table = np.random.default_rng(0).random((cases, 1 + width)) < 0.5
    problem = TruthTable(table[:, 0], table[:, 1:], functions=list(NAIVE))
    population = random_population(problem.language)
    wrong = np.array([naive_values(tree, table[:, 1:]) != table[:, 0] for tree in population])
    fitness, errors = scores(problem, population)
    np.testing.assert_array_equal(errors, wrong)
    np.testing.assert_array_equal(fitness, wrong.sum(axis=1))


def test_a_repeated_subtree_is_listed_once():
    language = Parity(2).language
    forest = Population.parse(["or(and(d0, d1), and(d0, d1))", "and(d0, d1)"], language).forest
    subtrees = distinct_subtrees(forest, np.full(max(language.words) + 1, 2))
    assert (subtrees.roots - subtrees.first).tolist() == [1, 0]
    assert len(subtrees.parts) == 2


def test_the_tables_are_the_classic_ones():
    cases = list(itertools.product((0, 1), repeat=11))
    assert Multiplexer().outputs.tolist() == [c[3 + c[0] + 2 * c[1] + 4 * c[2]] for c in cases]
    assert Parity(11).outputs.tolist() == [sum(case) % 2 == 0 for case in cases]


def test_the_largest_table_gives_no_errors_by_case():
    problem = Multiplexer(4)
    assert (problem.fitness("a0"), problem.cases) == (2**19, 0)


@pytest.mark.parametrize("selection", ["tournament", "lexicase"])
def test_a_run_solves_the_6_multiplexer(selection):
    problem = pickle.loads(pickle.dumps(Multiplexer(2)))
    result = evolve(problem, selection=selection, generations=200, seed=0)
    assert result.fitness == problem.fitness(result.best) == 0


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: TruthTable([0, 1, 1]), "outputs has 3 entries"),
        (lambda: TruthTable([0, 2]), "outputs holds 2"),
        (lambda: TruthTable(["0", "1"]), "outputs holds '0'"),
        (lambda: TruthTable([0, 1], [[0], [0, 1]]), "differ in length"),
        (lambda: TruthTable([0, 1], [[0]]), "inputs has 1 rows"),
        (lambda: TruthTable([0], [[0] * 21]), "at most 20"),
        (lambda: TruthTable([0, 1], names=["a", "b"]), "2 names"),
        (lambda: Parity(21), "from 1 to 20"),
        (lambda: Multiplexer(11), "from 1 to 4"),
        (lambda: Parity(functions=["xorr"]), 'did you mean "xor"'),
        (lambda: Parity(functions=[]), "give a list"),
        (lambda: Parity().fitness("and(1, d0)"), "needs a bool"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(InputError, match=message):
        make()
