"""The factoring agrees with NumPy. Called from Python, a kernel is a plain function."""

import numpy as np
import pytest

from graftwood.fitting.normal_equations import eliminate, solve

TOLERANCE = 1e-12


def table():
    """A residual, and then five columns."""
    return np.random.default_rng(0).normal(size=(40, 6))


def solved(columns, linear=1, damping=0.0):
    count = columns.shape[1]
    factor, step = np.full((count, count), np.nan), np.full(count, np.nan)
    with np.errstate(all="ignore"):
        gram = np.tril(columns.T @ columns)
        explained = eliminate(gram, factor, 1, linear, 0.0, TOLERANCE)
        explained += eliminate(gram, factor, linear, count, damping, TOLERANCE)
        solve(factor, count, step)
    return step[1:], explained


@pytest.mark.parametrize("linear", [1, 3, 6])
def test_agrees_with_lstsq_in_one_stage_or_two(linear):
    columns = table()
    expected, (left,), *_ = np.linalg.lstsq(columns[:, 1:], columns[:, 0])
    step, explained = solved(columns, linear)
    np.testing.assert_allclose(step, expected)
    assert explained == pytest.approx(columns[:, 0] @ columns[:, 0] - left)


@pytest.mark.parametrize("damping", [0.0, 0.3])
def test_the_scale_of_a_column_does_not_matter(damping):
    scales = np.array([1, 1e-30, 1e30, 1, 1e-9, 1e12])
    scaled, _ = solved(table() * scales, 3, damping)
    np.testing.assert_allclose(scaled * scales[1:], solved(table(), 3, damping)[0])


@pytest.mark.parametrize("factor", [2.0, 0.0, np.nan, np.inf])
def test_a_column_that_adds_nothing_or_is_not_finite_is_left_out(factor):
    columns = table()
    step, explained = solved(np.insert(columns, 3, factor * columns[:, 1], axis=1))
    expected, expected_explained = solved(columns)
    np.testing.assert_allclose(step, np.insert(expected, 2, 0.0))
    assert explained == pytest.approx(expected_explained)


def test_damping_is_relative_to_what_the_first_stage_leaves():
    columns = table()
    residual, linear, others = np.hsplit(columns, [1, 3])
    _, left, *_ = np.linalg.lstsq(linear, others)
    matrix = columns[:, 1:].T @ columns[:, 1:] + 0.3 * np.diag([0, 0, *left])
    expected = np.linalg.solve(matrix, columns[:, 1:].T @ residual).ravel()
    np.testing.assert_allclose(solved(columns, 3, 0.3)[0], expected)
