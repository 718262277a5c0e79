import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from graftwood.errors import InputError
from graftwood.gp import OneVsAll, Population, Regression, Thresholds, evolve

# These round alike in NumPy and in the interpreter, and some give NaN.
FUNCTIONS = ["+", "-", "*", "/", "sqrt", "max", "protected_div", "div_or_one"]
X = np.random.default_rng(0).normal(size=(150, 3))
LABELS = np.random.default_rng(1).choice(["a", "b", "c"], 150)


@pytest.mark.parametrize(("loss", "error"), [("mse", np.square), ("mae", np.abs)])
@pytest.mark.parametrize("rows", [1, 20, 150])
def test_regression_agrees_with_numpy(loss, error, rows, random_population, scores):
    inputs, y = X[:rows], X[:rows, 0] ** 2
    problem = Regression(inputs, y, loss=loss, max_error=50, functions=FUNCTIONS)
    population = random_population(problem.language)
    population += Population.parse(["2", "3*x0 - 1/0.5"], problem.language)
    each = np.minimum([error(formula.evaluate(inputs) - y) for formula in population], 50)
    fitness, errors = scores(problem, population)
    np.testing.assert_allclose(fitness, each.mean(axis=1))
    np.testing.assert_allclose(errors, np.where(np.isnan(each), np.inf, each))


@pytest.mark.parametrize(
    ("kind", "rule"),
    [(Thresholds, lambda row: (row[0] >= 1 / 3) + (row[0] >= 2 / 3)), (OneVsAll, np.argmax)],
)
def test_classes_agree_with_a_naive_rule(kind, rule, random_population, scores):
    problem = kind(X, LABELS, functions=FUNCTIONS)
    population = random_population(problem.language, 35)
    for slot, (fitness, errors) in enumerate(zip(*scores(problem, population), strict=True)):
        trees = population.trees(slot)
        rows = np.transpose([tree.to_formula().evaluate(X) for tree in trees]).tolist()
        classes = [None if np.isnan(row).any() else "abc"[rule(row)] for row in rows]
        assert problem.predict(population[slot], X).tolist() == classes
        assert errors.tolist() == (np.array(classes) != LABELS).tolist()
        assert fitness == problem.accuracy(trees, X, LABELS) == np.mean(errors == 0)


def test_a_threshold_belongs_to_the_class_above():
    problem = Thresholds([[0], [1]], [7, 5], [0.5], classes=[7, 5])
    assert problem.predict("x0", [[0.49], [0.5]]).tolist() == [7, 5]


def test_columns_are_matched_by_name():
    table = pd.DataFrame({"mass (kg)": [1.0, 2.0], "g": [10.0, 20.0]})
    problem = Regression(table, [0, 0])
    assert problem.predict("g - `mass (kg)`", table[["g", "mass (kg)"]]).tolist() == [9, 18]
    with pytest.raises(InputError, match="no column"):
        problem.predict("g", table[["g"]])


@pytest.mark.parametrize("kind", [Thresholds, OneVsAll])
def test_a_run_learns_iris(kind):
    inputs, y = load_iris(return_X_y=True)
    problem = kind(inputs[::2], y[::2])
    result = evolve(problem, selection="lexicase", generations=20, seed=0)
    assert result.fitness == problem.accuracy(result.best, inputs[::2], y[::2])
    assert problem.accuracy(result.best, inputs[1::2], y[1::2]) > 0.8


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Regression(X, X[:, 0], loss="msee"), 'did you mean "mse"'),
        (lambda: Regression(X, X[:, 0], max_error=0), "above zero"),
        (lambda: Regression(X, X[:, 0], functions=[abs]), "only built-in"),
        (lambda: Thresholds(X, LABELS, [0.5]), "give 2 rising numbers"),
        (lambda: Thresholds(X, LABELS, [0.6, 0.3]), "give 2 rising numbers"),
        (lambda: Thresholds(X, LABELS, classes=["a", "b"]), "list each of"),
        (lambda: OneVsAll(X, ["a"] * 150), "two or more"),
        (lambda: OneVsAll(X[:3], [1, np.nan, 2]), "blanks"),
        (lambda: OneVsAll(X[:3], ["a", None, "b"]), "blanks"),
        (lambda: OneVsAll(X, LABELS).fitness("x0"), "has 3 trees"),
        (lambda: Thresholds(X, LABELS).accuracy("x0", X, ["a"]), "y has 1 rows"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_tables_of_any_width_and_trees_of_any_size_can_take_turns():
    narrow, wide = Regression([[2]], [0]), Regression([[2, 3, 4]], [0])
    large = " + ".join(["x0"] * 300)
    scores = [narrow.fitness("x0"), wide.fitness("x2"), narrow.fitness(large), wide.fitness("x1")]
    assert scores == [4, 16, 600**2, 9]


def test_div_or_one_guards_only_an_exact_zero():
    problem = Regression([[0.0], [-0.0], [2.0**-20]], [1, 1, 2**21], functions=["div_or_one"])
    assert problem.fitness("div_or_one(2, x0)") == 0
