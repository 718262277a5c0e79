import operator
import pickle
from typing import Any

import numpy as np
import pytest

from graftwood import Formula, InputError
from graftwood.gp import Branch, Constants, Function, Language, Lazy, Population, Tree
from graftwood.trees.hashing import hashes_of
from graftwood.trees.recycling import blank_nodes
from graftwood.trees.symbols import ADD, FIRST_VARIABLE


def move() -> None: ...
def repeat(times: int, body: Lazy[None]) -> None: ...
def length(items: "tuple[int, ...] | str", scale=1) -> int: ...  # noqa: UP037


ACTIONS = Language([move, repeat, length], {"n": int}, [(0, 1), "a,b", -2], Constants(0, 3, True))


def test_built_in_symbols_keep_their_numbers_and_the_rest_follow():
    language = Language([move, "+"], ["x", "y"], ["word"], returns=Any)
    numbers = [language.symbol(name) for name in ("+", "x", "y", "move", "'word'")]
    assert numbers == [ADD, *range(FIRST_VARIABLE, FIRST_VARIABLE + 4)]
    assert not language.numeric


def test_types_and_laziness_come_from_annotations():
    assert Function.of(repeat) == Function("repeat", (int, type(None)), type(None), repeat, (1,))
    assert Function.of(length).arguments == (tuple[int, ...] | str,)
    assert Function.of(operator.and_).arguments == (Any, Any)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Language([repeat, move]), '"repeat" needs a int'),
        (lambda: Language(["+"], ["x"], returns=str), "a tree must give a str"),
        (lambda: Language(["sine"], ["x"]), 'did you mean "sin"'),
        (lambda: Language("+", ["x"]), "give a list"),
        (lambda: Language([lambda a: a], ["x"]), "needs a name"),
        (lambda: Language([max], ["x"]), "arity=2"),
        (lambda: Language([3], ["x"]), "values go in literals"),
        (lambda: Language(["+", "add"], ["x"]), 'two symbols are named "add"'),
        (lambda: Language(["+"], ["x"], constants=(1, 0)), "holds no number"),
        (lambda: Language(["+"], ["x"], trees=0), "trees is 0"),
        (lambda: Language(["+"], ["xx"], trees=[Branch("a", ["x"])]), 'did you mean "xx"'),
    ],
)
def test_a_bad_language_is_refused_at_set_up(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.mark.parametrize(
    "text",
    ["move()", "repeat(length((0, 1)), repeat(n, move()))", "length('a,b')", "repeat(-2, move())"],
)
def test_a_tree_prints_as_it_parses(text):
    assert str(Population.parse([text], ACTIONS)[0]) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("repeat(n)", "an argument of repeat is missing"),
        ("length(n, n)", "length has too many arguments"),
        ("repeat(n, move()", "repeat is not finished"),
        ("repeat(move(), move())", '"repeat" needs a int, but "move" gives'),
        ("repat(n, move())", 'did you mean "repeat"'),
        ("move", r"write move\(...\)"),
        ("n n", 'unexpected "n"'),
        ("", "not finished"),
    ],
)
def test_bad_text_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        Population.parse([text], ACTIONS)


def test_a_formula_may_use_only_its_language():
    with pytest.raises(InputError, match='"sin" is not a symbol'):
        Population.parse(["sin(x)"], Language(["+"], ["x"]))


def test_a_deep_tree_parses_prints_and_is_measured():
    text = "repeat(n, " * 1000 + "move()" + ")" * 1000
    population = Population.parse([text], ACTIONS)
    assert (str(population[0]), population[0].depth, population.depths[0]) == (text, 1000, 1000)


def test_populations_slice_join_and_pickle():
    population = Population.parse(["x", "x + y", "sin(x*2)"], ["x", "y"])
    joined = population[::-1] + population[[0]] + population[population.sizes == 3] + population[:0]
    copy = pickle.loads(pickle.dumps(joined))
    assert list(map(str, copy)) == ["sin(x*2)", "x + y", "x", "x", "x + y"]
    assert copy.depths.tolist() == [2, 1, 0, 0, 1]
    assert (population + copy)[-1] == Formula.parse("x + y", ["x", "y"])
    with pytest.raises(InputError, match="cannot be joined"):
        population + Population.parse(["z"], ["z"])


def test_an_individual_may_have_several_trees():
    language = Language(["+"], ["x", "y"], trees=[Branch("a", ["x"]), Branch("b")])
    population = Population.parse([["x", "x + y"]], language)
    assert population.text(0) == "a = x\nb = x + y"
    assert population.trees(0)[1] == Tree.parse("x + y", language)
    with pytest.raises(InputError, match="has 2 trees, not 1"):
        Population.parse(["x"], language)


def test_only_equal_trees_share_a_hash():
    texts = [f"{a}{sign}{b}" for a in "xy124" for b in "xy124" for sign in "+-"]
    population = Population.parse(texts, ["x", "y"])
    hashes = hashes_of((population + population).forest)
    assert len(set(hashes)) == len(texts)
    assert (hashes[: len(texts)] == hashes[len(texts) :]).all()


def test_memory_is_not_reused_while_any_view_of_it_lives():
    kept = blank_nodes(10_000)[1][5:]
    assert not any(np.shares_memory(kept, blank_nodes(10_000)[1]) for _ in range(5))


def test_a_type_statement_means_what_it_stands_for():
    type Count = int
    type Action = Lazy[None]

    def again(times: Count, body: Action) -> Count: ...

    assert Function.of(again) == Function("again", (int, type(None)), int, again, (1,))
