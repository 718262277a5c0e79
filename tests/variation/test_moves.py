"""Every move gives whole, well-typed trees within the limits, and does what its name says."""

import numpy as np
import pytest

from graftwood import Formula
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.runtime.streams import streams
from graftwood.trees.forest import empty_forest
from graftwood.trees.grammar import Signature, make_grammar
from graftwood.trees.population import nodes_of, plant_sums
from graftwood.trees.symbols import ADD, CONSTANT, FIRST_VARIABLE, RECORDS, SYMBOLS
from graftwood.variation.moves import Mix, Move, room_for, running_chances, vary

NAMES = ("a", "b")
SLOTS, MOST_TREES = 100, 4
TYPED = ("add", "mul", "div", "sin", "exp", "lt", "ge", "if")
PARENT = ["sin(a*2)", "if(a < b, b, 3)"]


def grammar_of(functions):
    leaves = (CONSTANT, FIRST_VARIABLE, FIRST_VARIABLE + 1)
    symbols = {symbol: Signature("leaf", (), float) for symbol in leaves}
    for record in map(PRIMITIVES.get, functions):
        symbols[SYMBOLS[record]] = Signature(record.name, record.arguments, record.result)
    return make_grammar(symbols, float)


def planted(*sums):
    forest = plant_sums([[Formula.parse(t, NAMES).nodes for t in s] for s in sums], MOST_TREES)
    forest.outer[:] = np.arange(2, MOST_TREES + 3)
    return forest


def breed(
    parents,
    moves,
    functions=TYPED,
    most_nodes=30,
    crossover=0.5,
    step=0,
    cuts=(0, SLOTS),
    gentle=0.0,
):
    grammar = grammar_of(functions)
    mix = Mix(running_chances(dict.fromkeys(moves, 1)), crossover, 9, most_nodes, gentle)
    room = room_for(grammar, mix)
    # Every other slot is a guard, which shows a write beyond the room.
    memory = empty_forest(2 * SLOTS, room, MOST_TREES)
    memory.symbols[:], memory.outer[:] = -1, np.nan
    children = memory._replace(starts=memory.starts[::2].copy(), lengths=memory.lengths[:SLOTS])
    couples = np.random.default_rng(step).choice(np.flatnonzero(parents.lengths), (SLOTS, 2))
    chance, todo = streams(0, step, SLOTS), np.zeros((room, 2), np.int64)
    for first, last in zip(cuts[-2::-1], cuts[:0:-1], strict=True):
        vary(grammar, mix, parents, couples, children, first, last, chance, todo)
    assert (memory.symbols.reshape(SLOTS, 2, room)[:, 1] == -1).all()
    assert not children.outer[:SLOTS].any()
    return children


def subtree(forest, node, kind):
    """The symbols and values of a subtree, whose types and sizes are checked."""
    record = RECORDS.get(forest.symbols[node])
    # A Boolean may stand for a number, but no number for a Boolean.
    assert kind is float or (record is not None and record.result is bool)
    nodes = [(forest.symbols[node], forest.values[node])]
    for argument in record.arguments if record else ():
        nodes += subtree(forest, node + len(nodes), argument)
    assert forest.sizes[node] == len(nodes)
    return nodes


def individuals(forest):
    """The trees of each slot that is not empty."""
    for slot in np.flatnonzero(forest.lengths):
        trees, node, end = [], forest.starts[slot], forest.starts[slot] + forest.lengths[slot]
        while node < end:
            trees.append(subtree(forest, node, float))
            node += len(trees[-1])
        assert node == end
        yield trees


def nodes_in(trees):
    return [node for tree in trees for node in tree]


def children_of_one_parent(move, **options):
    [parent] = individuals(forest := planted(PARENT))
    children = list(individuals(breed(forest, [move], **options)))
    assert len(children) > 0.9 * SLOTS
    return parent, children


@pytest.mark.parametrize("most_nodes", [1, 7, 30])
@pytest.mark.parametrize("functions", [TYPED, ("add",), ("mul", "sin"), ()], ids=" ".join)
@pytest.mark.parametrize("move", Move, ids=lambda move: move.name)
def test_a_move_keeps_to_the_grammar_and_the_limits(move, functions, most_nodes):
    allowed = {CONSTANT, ADD, FIRST_VARIABLE, FIRST_VARIABLE + 1}
    allowed |= {SYMBOLS[PRIMITIVES[name]] for name in functions}
    parents = planted(["a"])
    for step in range(4):
        parents = breed(parents, [Move.WRAP, Move.ADD_TREE, Move.REPLACE], functions, most_nodes)
        parents.outer[:] = 2.0
        for trees in individuals(breed(parents, [move], functions, most_nodes, step=step)):
            assert len(trees) <= MOST_TREES
            assert len(nodes_in(trees)) + len(trees) - 1 <= most_nodes
            assert {symbol for symbol, _ in nodes_in(trees)} <= allowed


def test_children_do_not_depend_on_how_the_slots_are_shared():
    whole, shared = (breed(planted(PARENT, ["b"]), Move, cuts=c) for c in ((0, 100), (0, 7, 100)))
    assert list(individuals(whole)) == list(individuals(shared))


def test_a_move_that_cannot_be_made_leaves_the_slot_empty():
    assert not breed(planted(["a"]), [Move.HOIST, Move.JITTER, Move.DROP_TREE]).lengths.any()


def test_crossover_brings_nothing_new_and_mutation_does():
    for crossover, is_new in ((1.0, False), (0.0, True)):
        parent, children = children_of_one_parent(Move.REPLACE, crossover=crossover)
        assert any(set(nodes_in(child)) - set(nodes_in(parent)) for child in children) == is_new


@pytest.mark.parametrize(("move", "sign"), [(Move.WRAP, 1), (Move.HOIST, -1)])
def test_wrapping_grows_one_tree_and_hoisting_shrinks_one(move, sign):
    parent, children = children_of_one_parent(move)
    for child in children:
        [(old, new)] = [pair for pair in zip(parent, child, strict=True) if pair[0] != pair[1]]
        assert np.sign(len(new) - len(old)) == sign


@pytest.mark.parametrize("move", [Move.POINT, Move.JITTER])
def test_a_point_changes_one_symbol_and_a_jitter_only_free_values(move):
    parent, children = children_of_one_parent(move)
    for child in children:
        pairs = zip(nodes_in(parent), nodes_in(child), strict=True)
        [((old, _), (new, _))] = [pair for pair in pairs if pair[0] != pair[1]]
        assert old != new if move == Move.POINT else old == new == CONSTANT


@pytest.mark.parametrize("move", [Move.ADD_TREE, Move.ADD_VARIANT])
def test_a_new_tree_follows_the_old_ones(move):
    parent, children = children_of_one_parent(move)
    assert all(child[:-1] == parent for child in children)


def test_dropping_and_restarting_leave_one_tree():
    parent, children = children_of_one_parent(Move.DROP_TREE)
    assert all(child in (parent[:1], parent[1:]) for child in children)
    assert all(len(child) == 1 for child in children_of_one_parent(Move.RESTART)[1])


def test_wrapping_all_keeps_the_weighted_sum():
    parents, X = planted(["a", "sin(b)"]), np.random.default_rng(0).normal(size=(5, 2))
    children = breed(parents, [Move.WRAP_ALL], ("add", "sin"))
    children.outer[:, 1] = 1.0
    wrapped = np.flatnonzero(children.symbols[children.starts] != ADD)
    assert len(wrapped)
    for slot in wrapped:
        found = Formula(nodes_of(children, slot), NAMES).evaluate(X)
        np.testing.assert_allclose(found, np.sin(2 + 3 * X[:, 0] + 4 * np.sin(X[:, 1])))


@pytest.mark.parametrize(
    "function", ["mul", "div", "pow", "exp", "log", "sqrt", "sin", "cos", "tanh", "asin", "inv"]
)
def test_a_gentle_wrap_hardly_changes_the_value(function):
    X = np.random.default_rng(0).uniform(0.6, 1, (20, 2))
    children = breed(planted(["a"]), [Move.WRAP], ("add", function), crossover=1.0, gentle=1.0)
    children.outer[:, 1] = 1
    formulas = [Formula(nodes_of(children, slot), NAMES) for slot in range(SLOTS)]
    assert any(PRIMITIVES[function] in formula.nodes for formula in formulas)
    for formula in formulas:
        np.testing.assert_allclose(formula.evaluate(X), X[:, 0], rtol=0.2)
