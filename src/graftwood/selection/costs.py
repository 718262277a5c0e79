"""Scores of any kind as costs: lower is better, and infinity is kept for what was NaN."""

import numpy as np

from graftwood.runtime.arrays import Floats, Integers

# Far enough below the largest float that sums and differences of costs stay finite.
_WORST = 1e300


def as_costs(scores: Floats) -> Floats:
    """Scores to be minimised, made fit to compare.

    >>> as_costs(np.array([2.0, np.nan, np.inf])).argsort().tolist()
    [0, 2, 1]
    """
    costs: Floats = np.fmin(np.maximum(np.minimum(scores, _WORST), -_WORST), np.inf)
    return costs


def best_first(costs: Floats, sizes: Integers) -> Integers:
    """The slots by cost, and those of one cost by size."""
    order: Integers = np.lexsort((sizes, costs))
    return order
