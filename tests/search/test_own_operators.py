"""A user's own operators, in a mix and by hand."""

import pytest

from graftwood import gp
from graftwood.errors import InputError

LANGUAGE = gp.Language(["+", "sin", "<", "if"], ["x"], [1])
PROBLEM = gp.Fitness(LANGUAGE, lambda tree: tree.size, maximise=True)


def wrap(tree):
    return tree.replace(0, f"sin({tree})")


def graft(mother, father, rng):
    node, part = rng.integers(mother.size), father[rng.integers(father.size)]
    return mother.replace(node, part) if mother.accepts(node, part) else mother


def mutated(text, count=1, **settings):
    tools = gp.Toolbox(PROBLEM, seed=0, **{"mutation_rate": 1} | settings)
    return [str(one) for one in tools.mutate(gp.Population.parse([text] * count, LANGUAGE))]


def test_an_own_operator_gets_its_share_of_the_rate():
    children = mutated("sin(x)", 2000, mutation={wrap: 3, "hoist": 1}, mutation_rate=0.8)
    shares = [children.count(text) / 2000 for text in ("sin(sin(x))", "x", "sin(x)")]
    assert shares == pytest.approx([0.6, 0.2, 0.2], abs=0.04)


@pytest.mark.parametrize("limit", [{"max_size": 2}, {"max_depth": 1}])
@pytest.mark.parametrize("rule", ["keep_parent", "reject"])
def test_limits_hold(limit, rule):
    assert mutated("sin(x)", mutation=wrap, over_limit=rule, **limit) == ["sin(x)"]


def test_a_run_repeats_and_its_scores_belong_to_its_trees():
    settings = {"crossover": [graft, "subtree"], "mutation": wrap, "max_size": 30, "seed": 1}
    one, other = (gp.evolve(PROBLEM, population_size=30, generations=5, **settings) for _ in "ab")
    assert list(one.population) == list(other.population)
    assert one.scored.fitness.tolist() == one.population.sizes.tolist()


@pytest.mark.parametrize(
    ("operator", "error", "message"),
    [
        (lambda tree: None, InputError, "returned None"),
        (lambda tree: tree.replace(1, "x"), InputError, 'wrong tree.*"if" needs a bool'),
        (lambda tree: tree[99], gp.ProgramError, r"no node 99 .*\n.*if\(x < 1, x, 1\)"),
    ],
)
def test_a_faulty_operator_is_named(operator, error, message):
    with pytest.raises(error, match=f'operator "<lambda>".*{message}'):
        mutated("if(x < 1, x, 1)", mutation=operator)
