from collections import Counter

import numpy as np
import pytest

from graftwood import InputError
from graftwood.gp import Branch, Constants, Function, Language, Population, Problem, Toolbox
from graftwood.trees.symbols import CONSTANT
from graftwood.variation.shapes import METHODS

CROSSOVERS = ["subtree", "subtree_90", "size_fair", "one_point"]
MUTATIONS = ["subtree", "size_fair", "shrink", "hoist", "jitter", "point", "permutation"]

BINARY = Language(["+", "-", "*"], ["x", "y"], constants=(-5, 5))
MIXED = Language(["+", "-", "sin", "cos", "if", "<"], ["x", "y"], [1], (-5, 5))
# No terminal is a list or a bool, no function gives a str, and one function fits anywhere.
TYPED = Language(
    [
        Function("pair", (int, str), list),
        Function("join", (list, list), list),
        Function("count", (list,), int),
        Function("empty", (list,), bool),
        Function("choose", (bool, float, float), float),
        Function.of(lambda a: a, "same"),
    ],
    {"x": float, "n": int},
    ["a", "b"],
    Constants(0, 9, integers=True),
    trees=[Branch("first", returns=bool), Branch("second", ["pair", "join", "n", "'a'"], list)],
)


def toolbox(language, **settings):
    class Unscored(Problem):
        def score(self, batch): ...

    Unscored.language = language
    usual = {"population_size": 200, "crossover_rate": 1, "mutation_rate": 1, "init_depth": (2, 4)}
    return Toolbox(Unscored(), seed=0, **usual | settings)


def trees(population):
    return [population.trees(slot)[0] for slot in range(len(population))]


def subtrees(tree):
    nodes = list(zip(tree.symbols, tree.values, strict=True))
    return [tuple(nodes[at : at + size]) for at, size in enumerate(tree.sizes)]


def splices(parent, child):
    """Each node of the parent whose subtree could have been replaced, with the new subtree."""
    old, new = subtrees(parent), subtrees(child)
    return [
        (at, new[at])
        for at in range(min(parent.size, child.size))
        if old[0][:at] + new[at] + old[0][at + len(old[at]) :] == new[0]
    ]


def mutated(language, mutation, **settings):
    tools = toolbox(language, mutation=mutation, **settings)
    parents = tools.create()
    return list(zip(trees(parents), trees(tools.mutate(parents)), strict=True))


def crossed(language, crossover, **settings):
    tools = toolbox(language, crossover=crossover, **settings)
    mothers, fathers = tools.create(), tools.create()
    return list(zip(*map(trees, (mothers, fathers, tools.cross(mothers, fathers))), strict=True))


def assert_sound(population, settings):
    """Rebuilding checks the types, and works the subtree sizes out afresh."""
    rebuilt = Population.of(map(population.trees, range(len(population))), population.language)
    assert np.array_equal(rebuilt.forest.sizes, population.copy().forest.sizes)
    assert population.sizes.max() <= settings.max_size
    assert population.depths.max() <= settings.max_depth


@pytest.mark.parametrize("language", [MIXED, TYPED], ids=["mixed", "typed"])
@pytest.mark.parametrize("init", METHODS)
def test_trees_stay_valid_and_within_limits(language, init):
    tools = toolbox(
        language,
        init=init,
        init_depth=(1, 7),
        mutation_init=init,
        crossover=CROSSOVERS,
        mutation=MUTATIONS,
        node_rate=0.3 if "ramped" in init else None,
        over_limit="reject" if "grow" in init else "keep_parent",
        max_size=40,
        max_depth=5,
    )
    assert_sound(population := tools.create(), tools.settings)
    for _ in range(4):
        plans = {"crossover": tools.plans.crossover, "mutation": tools.plans.mutation}
        population, _ = tools.vary(population, population[::-1], **plans)
        assert_sound(population, tools.settings)


def test_limits_that_nothing_meets_are_refused():
    with pytest.raises(InputError, match="max_size is 3, but the smallest individual needs"):
        toolbox(TYPED, max_size=3)


def test_full_trees_have_every_leaf_at_the_depth():
    assert set(toolbox(BINARY, init="full", init_depth=8).create().sizes) == {511}
    assert set(toolbox(BINARY, init="ramped_full").create().sizes) == {7, 15, 31}


def test_grown_branches_end_by_chance_after_the_least_depth():
    assert set(toolbox(BINARY, init="grow", terminal_probability=1).create().sizes) == {7}
    sizes = toolbox(BINARY, init="grow", init_depth=1, terminal_probability=0.2).create(4000).sizes
    assert np.mean(sizes == 1) == pytest.approx(0.2, abs=0.02)


def test_half_of_the_trees_are_full():
    sizes = toolbox(BINARY, init="half_and_half", terminal_probability=1).create(2000).sizes
    assert set(sizes) == {7, 31}
    assert np.mean(sizes == 31) == pytest.approx(0.5, abs=0.04)


def test_ptc2_reaches_the_size_in_many_shapes():
    population = toolbox(BINARY, init="ptc2", init_size=(21, 21)).create()
    assert set(population.sizes) == {21}
    assert len(set(population.depths)) > 3


@pytest.mark.parametrize(
    ("constants", "expected"),
    [
        (Constants(-1, 1, integers=True), {-1, 0, 1, 7}),
        (Constants(0.07, 0.09, decimals=2), {0.07, 0.08, 0.09, 7}),
        (None, {7}),
    ],
)
def test_constants_keep_to_their_rules_even_when_jittered(constants, expected):
    tools = toolbox(Language(["+"], ["x"], [7], constants), mutation="jitter")
    forest = tools.mutate(tools.create()).copy().forest
    assert set(forest.values[forest.symbols == CONSTANT]) == expected


def test_terminals_are_equally_likely():
    leaves = toolbox(MIXED, init_depth=0).create(4000).copy().forest
    counts = Counter(zip(leaves.symbols, leaves.free, strict=True))
    assert list(counts.values()) == pytest.approx([1000] * 4, abs=100)


@pytest.mark.parametrize("crossover", CROSSOVERS)
def test_crossover_grafts_one_subtree_of_the_father(crossover):
    families = crossed(MIXED, crossover)
    for mother, father, child in families:
        assert child == mother or any(new in subtrees(father) for _, new in splices(mother, child))
        assert crossover != "size_fair" or child.size <= mother.size
    assert sum(child != mother for mother, _, child in families) > 150


@pytest.mark.parametrize(("crossover", "share"), [("subtree", 1 / 3), ("subtree_90", 0.9)])
def test_the_share_of_points_that_are_functions(crossover, share):
    tools = toolbox(BINARY, crossover=crossover)
    pair = Population.parse(["x", "y*y"], BINARY)
    one, three = pair[[0] * 3000], pair[[1] * 3000]
    assert np.mean(tools.cross(one, three).sizes == 3) == pytest.approx(share, abs=0.03)
    assert np.mean(tools.cross(three, one).sizes == 1) == pytest.approx(share, abs=0.03)


def test_one_point_crossover_cuts_both_parents_at_one_place_in_the_common_region():
    pair = Population.parse(["sin(x) + (x + x)", "(y - y) - (1 - 2)"], MIXED)
    children = toolbox(MIXED, crossover="one_point").cross(pair[[0] * 99], pair[[1] * 99])
    assert set(map(str, children)) == {
        "y - y + (x + x)",
        "sin(x) + (1 - 2)",
        "sin(x) + (1 + x)",
        "sin(x) + (x + 2)",
    }


def test_subtree_mutation_grafts_a_tree_of_its_own_depth():
    for parent, child in mutated(BINARY, "subtree", mutation_init="full", mutation_depth=2):
        assert any(len(new) == 7 for _, new in splices(parent, child))


def test_size_fair_mutation_never_grows_a_tree():
    pairs = mutated(MIXED, "size_fair")
    assert all(child.size <= parent.size for parent, child in pairs)
    assert sum(child != parent for parent, child in pairs) > 150


def test_shrink_leaves_a_terminal_and_hoist_a_descendant():
    for parent, child in mutated(BINARY, "shrink"):
        assert child.size < parent.size
        assert any(len(new) == 1 for _, new in splices(parent, child))
    for parent, child in mutated(BINARY, "hoist"):
        old = subtrees(parent)
        assert any(new in old[at + 1 : at + len(old[at])] for at, new in splices(parent, child))


@pytest.mark.parametrize("node_rate", [None, 0.25])
def test_point_mutation_keeps_the_shape(node_rate):
    pairs = mutated(BINARY, "point", node_rate=node_rate, init="full")
    assert all(parent.sizes == child.sizes for parent, child in pairs)
    changes = [np.not_equal(parent.symbols, child.symbols).sum() for parent, child in pairs]
    assert np.mean(changes) == pytest.approx(31 * node_rate if node_rate else 1, rel=0.08)


def test_permutation_swaps_arguments_of_one_type():
    parents = Population.parse(["if(x < 1, sin(y), 2)"], MIXED)[[0] * 99]
    children = toolbox(MIXED, mutation="permutation").mutate(parents)
    assert set(map(str, children)) == {"if(1 < x, sin(y), 2)", "if(x < 1, 2, sin(y))"}


def test_jitter_moves_only_constants_and_not_far():
    for parent, child in mutated(BINARY, "jitter", init="full"):
        assert parent.symbols == child.symbols
        assert np.abs(np.subtract(parent.values, child.values)).max() < 1.6
    assert parent != child


def test_rates_and_weights_are_chances():
    tools = toolbox(BINARY, mutation={"shrink": 1, "permutation": 3}, mutation_rate=0.8)
    counts = Counter(map(str, tools.mutate(Population.parse(["1 - y"], BINARY)[[0] * 3000])))
    assert [counts["1 - y"], counts["y - 1"]] == pytest.approx([600, 1800], abs=90)


def test_a_child_over_a_limit_is_made_again_or_left_as_its_parent():
    def unchanged(rule):
        families = crossed(BINARY, "subtree", init="full", max_depth=4, over_limit=rule)
        return sum(child == mother for mother, _, child in families)

    assert unchanged("reject") < 30 < 60 < unchanged("keep_parent")
