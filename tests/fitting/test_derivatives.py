"""One pass of the fitting program gives the Gram matrix that finite differences give."""

import numpy as np
import pytest

from graftwood import Dataset, Formula
from graftwood.backends.machine import run
from graftwood.fitting.derivatives import SOURCE, lower_residual
from graftwood.fitting.least_squares import fitter_for
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.runtime.compiling import Entry
from graftwood.trees.population import nodes_of, plant_sums

NAMES = ("a", "b", "c")
NUDGE = 1e-6


@Entry
def one_pass(fitter, forest, as_sum, blocks, gram):
    layout = lower_residual(fitter.machine, forest, 0, as_sum, fitter.table)
    run(fitter.machine, blocks, fitter.table[SOURCE], layout.columns, gram)
    return layout.columns


@pytest.fixture(scope="module", autouse=True)
def uncached(tmp_path_factory):
    """The cache would miss an edit to what a kernel outside the package calls."""
    data = Dataset([[1.0]], [1.0])
    fitter = fitter_for(data, 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRAFTWOOD_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        one_pass(fitter, individual("a"), False, data.blocks, fitter.grams[0])


def individual(*terms):
    forest = plant_sums([[Formula.parse(term, NAMES).nodes for term in terms]], len(terms))
    forest.outer[0, 1:] = 1.0
    return forest


def outputs(forest, X, outer=None):
    forest = forest if outer is None else forest._replace(outer=outer[None])
    return Formula(nodes_of(forest, 0), NAMES).evaluate(X)


def naive_columns(forest, X, y, as_sum):
    columns = [y - outputs(forest, X)]
    if as_sum:
        columns += [outputs(forest, X, unit) for unit in np.eye(forest.outer.shape[1])]
    unweighted = np.ones(forest.outer.shape[1])
    for nudge in np.eye(len(forest.values))[forest.free] * NUDGE:
        above = outputs(forest._replace(values=forest.values + nudge), X, unweighted)
        below = outputs(forest._replace(values=forest.values - nudge), X, unweighted)
        columns.append((above - below) / (2 * NUDGE))
    return np.array(columns)


def check(forest, dtype=np.float64, as_sum=False, inputs=None):
    table = np.random.default_rng(0).uniform(0.1, 0.9, (300, 5))
    X, y, weights = table[:, :3] if inputs is None else inputs(table[:, :3]), *table[:, 3:].T
    data = Dataset(X, y, sample_weight=weights, dtype=dtype)
    fitter = fitter_for(data, len(forest.symbols), forest.outer.shape[1] - 1)
    count = one_pass(fitter, forest, as_sum, data.blocks, fitter.grams[0])
    columns = naive_columns(forest, X, y, as_sum)
    expected = (columns * weights) @ columns.T / weights.sum()
    assert np.isfinite(expected).all()
    found = fitter.grams[0, :count, :count] / data.total_weight
    tolerance = 1e-7 if dtype == np.float64 else 1e-4
    np.testing.assert_allclose(found, np.tril(expected), rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", PRIMITIVES)
def test_every_primitive_by_every_argument(name, dtype):
    numbers = iter(["0.9*a", "b/1.1", "c + 0.05"])
    arguments = [
        "a < 0.8*c" if kind is bool else next(numbers) for kind in PRIMITIVES[name].arguments
    ]
    call = f"{name}({', '.join(arguments)})"
    # Under a product, so that the derivative that reaches the primitive is not 1.
    check(
        individual(f"c*{call}" if PRIMITIVES[name].result is float else f"if({call}, a, b)"), dtype
    )


@pytest.mark.parametrize(
    "text", ["abs(0.9*a)", "protected_sqrt(0.9*a)", "protected_log(0.9*a)", "protected_div(2, 3*a)"]
)
def test_on_negatives_and_zeros(text):
    check(individual(text), inputs=lambda X: (X - 0.5).round(1))


def test_a_power_of_zero():
    check(individual("(0.9*a)**1.5"), inputs=lambda X: (X - 0.1).round(1))


@pytest.mark.parametrize(
    "text",
    [
        "a",
        "2.5",
        "sin(2.5)",
        "if(a < b, 2, 3)",
        "exp(sin(a*b)*0.5 - cos(b + c)) + log(c*c + 2)/(a + b)",
        "max(0.5*a, min(b, 0.4))**(c + 0.3)",
    ],
)
def test_whole_trees(text):
    check(individual(text))


@pytest.mark.parametrize("seed", range(10))
def test_sums_with_free_and_fixed_coefficients_on_any_node(seed):
    random = np.random.default_rng(seed)
    forest = individual("a", "sin(b*c + 0.5)", "3", "exp(a/(b + c))", "max(a, sqrt(c))")
    count = len(forest.values)
    forest.values[:] *= np.where(random.random(count) < 0.5, random.uniform(0.5, 1, count), 1)
    forest.free[:] = random.random(count) < 0.4
    forest.outer[:] = random.normal(size=forest.outer.shape)
    check(forest, as_sum=True)
