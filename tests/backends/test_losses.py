import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from graftwood import Dataset, Formula, InputError, Population, losses
from graftwood.formulas.nodes import Variable
from graftwood.primitives.catalogue import PRIMITIVES

NAMES = ["a", "b", "c"]


def random_text(random, functions, depth):
    nodes, open_places = [], [(float, depth)]
    while open_places:
        kind, left = open_places.pop()
        if kind is float and (left <= 0 or random.random() < 0.2):
            constant = round(random.uniform(-3, 3), 2)
            nodes.append(constant if random.random() < 0.3 else Variable(int(random.integers(3))))
            continue
        fitting = [PRIMITIVES[name] for name in functions if PRIMITIVES[name].result is kind]
        nodes.append(fitting[random.integers(len(fitting))])
        open_places += [(argument, left - 1) for argument in reversed(nodes[-1].arguments)]
    return str(Formula(tuple(nodes), tuple(NAMES)))


def naive(texts, X, y, weights, power=2):
    with np.errstate(all="ignore"):
        errors = [np.abs(Formula.parse(text, NAMES).evaluate(X) - y) ** power for text in texts]
        means = np.average(errors, axis=1, weights=weights)
    return np.where(np.isfinite(means), means, np.inf)


def table(rows, dtype=np.float64):
    values = np.random.default_rng(rows).uniform(0.2, 2, (rows, 5)).astype(dtype)
    return values[:, :3], values[:, 3], values[:, 4]


@pytest.mark.parametrize("rows", [1, 63, 64, 129, 1000, 20_000])
def test_float64_agrees_with_numpy_on_random_trees(rows):
    random = np.random.default_rng(rows)
    texts = [random_text(random, list(PRIMITIVES), 3) for _ in range(300 if rows < 5000 else 40)]
    X, y, weights = table(rows)
    data = Dataset(X, y, NAMES, sample_weight=weights)
    found, expected = losses(Population.parse(texts, NAMES), data), naive(texts, X, y, weights)
    assert np.isfinite(expected).mean() > 0.3
    np.testing.assert_allclose(found, expected, rtol=1e-7)


@pytest.mark.parametrize("name", PRIMITIVES)
def test_float32_agrees_with_numpy_wherever_the_arguments_come_from(name):
    record, numbers = PRIMITIVES[name], ["a/3", "b", "0.7", "a*b/5"]
    places = [["a < b", "b < 1"] if kind is bool else numbers for kind in record.arguments]
    picks = np.array(np.meshgrid(*places)).reshape(record.arity, -1).T
    texts = [f"{name}({', '.join(pick)})" for pick in picks]
    X, y, _ = table(300, np.float32)
    X = X / 2 + 0.01
    found = losses(Population.parse(texts, NAMES), Dataset(X, y, NAMES))
    np.testing.assert_allclose(found, naive(texts, X, y, None), rtol=1e-4)


def test_mean_absolute_error():
    X, y, weights = table(200)
    data, texts = Dataset(X, y, NAMES, sample_weight=weights), ["a*b", "2", "c"]
    found = losses(Population.parse(texts, NAMES), data, "mae")
    np.testing.assert_allclose(found, naive(texts, X, y, weights, power=1))


def test_a_failure_in_the_last_row_counts_unless_its_weight_is_zero():
    X, y, weights = table(30_000)
    X[-1, 0], population = -1, Population.parse(["log(a)"], NAMES)
    assert losses(population, Dataset(X, y, NAMES))[0] == np.inf
    weights[-1] = 0
    assert losses(population, Dataset(X, y, NAMES, sample_weight=weights))[0] < np.inf


def test_threads_change_nothing():
    random = np.random.default_rng(0)
    population = Population.parse([random_text(random, PRIMITIVES, 4) for _ in range(99)], NAMES)
    data = Dataset(*table(5000, np.float32)[:2], NAMES)
    np.testing.assert_array_equal(losses(population, data), losses(population, data, n_jobs=2))


@pytest.mark.parametrize("shape", ["(a*b + {})", "({} - a*b)", "sin({})"])
def test_a_tree_1000_deep(shape):
    text = "c"
    for _ in range(1000):
        text = shape.format(text)
    X, y, _ = table(100)
    found = losses(Population.parse([text], NAMES), Dataset(X, y, NAMES))
    np.testing.assert_allclose(found, naive([text], X, y, None))


def test_integers_do_not_overflow():
    data = Dataset(np.array([[200, 2]], np.uint8), [400])
    assert losses(Population.parse(["x0*x1"], data.names), data)[0] == 0


def test_an_empty_population_and_a_pickled_dataset():
    data = pickle.loads(pickle.dumps(Dataset([[1.0], [3.0]], [1, 1])))
    assert len(losses(Population.parse([], ["x0"]), data)) == 0
    assert losses(Population.parse(["x0"], ["x0"]), data)[0] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": np.empty((0, 1)), "y": []}, "no rows"),
        ({"X": [[1], [np.nan]]}, 'column "x0" holds nan'),
        ({"X": [[1], [1e60]], "dtype": "float32"}, "not a finite float32"),
        ({"X": [["1"], ["b"]]}, "only real numbers"),
        ({"y": [1]}, "y has 1 rows, but X has 2"),
        ({"names": ["a", "b"]}, "2 names, but X has 1"),
        ({"sample_weight": [1, -1]}, "holds -1"),
        ({"sample_weight": [0, 0]}, "zero in every row"),
    ],
)
def test_a_bad_dataset_is_refused_with_the_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        Dataset(**{"X": [[1], [2]], "y": [1, 2]} | arguments)


def test_other_names_and_unknown_losses_are_refused():
    data = Dataset([[1, 2]], [1], ["a", "b"])
    with pytest.raises(InputError, match="same names"):
        losses(Population.parse(["a"], ["b", "a"]), data)
    with pytest.raises(InputError, match='did you mean "mse"'):
        losses(Population.parse(["a"], ["a", "b"]), data, "rmse")


def test_a_processor_with_narrow_registers_agrees():
    """Without features, x86 has 16-byte registers, as NEON does."""
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "float32_agrees"]
    narrow = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    done = subprocess.run(command, env=narrow, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
