"""Ranking by several objectives, as NSGA-II does (Deb and others, 2002)."""

import numpy as np

from graftwood.runtime.arrays import Floats, Integers
from graftwood.runtime.compiling import Entry, inlined

_NOBODY = -1


def fronts_of(costs: Floats) -> Integers:
    """0 for the rows that no other dominates, 1 for those that only they dominate, and so on.

    >>> fronts_of(np.array([[1.0, 3.0], [2.0, 3.0], [3.0, 1.0]])).tolist()
    [0, 1, 0]
    """
    fronts, earlier, latest = np.empty((3, len(costs)), np.int64)
    _sort(np.ascontiguousarray(costs), np.lexsort(costs.T[::-1]), fronts, earlier, latest)
    return np.asarray(fronts)


def crowded_order(costs: Floats) -> Integers:
    """The rows by front, and within a front from the loneliest to the most crowded."""
    fronts, room = fronts_of(costs), np.zeros(len(costs))
    for column in np.where(costs < np.inf, costs, 0.0).T:
        order = np.lexsort((column, fronts))
        values, is_edge = column[order], np.r_[True, np.diff(fronts[order]) > 0, True]
        firsts = np.flatnonzero(is_edge)
        spans = (values[firsts[1:] - 1] - values[firsts[:-1]])[fronts[order]]
        gaps = np.r_[0.0, values[2:] - values[:-2], 0.0][: len(values)]
        is_inner = ~(is_edge[1:] | is_edge[:-1])
        shares = np.divide(gaps, spans, out=np.zeros(len(gaps)), where=is_inner & (spans > 0))
        room[order] += np.where(is_inner, shares, np.inf)
    ranked: Integers = np.lexsort((-room, fronts))
    return ranked


@Entry
def _sort(
    costs: Floats, order: Integers, fronts: Integers, earlier: Integers, latest: Integers
) -> None:
    """In dictionary order, only an earlier row can dominate, so each row's front is found once.

    A front is a list that runs from its ``latest`` row through each one's ``earlier``.
    """
    count = 0
    for at in range(len(order)):
        row = order[at]
        if at and _covers(costs, row, order[at - 1]):
            fronts[row] = fronts[order[at - 1]]  # Its twin, which stands for both in the list.
            continue
        low, high = 0, count
        while low < high:
            middle = (low + high) >> 1
            other = latest[middle]
            while other != _NOBODY and not _covers(costs, other, row):
                other = earlier[other]
            low, high = (low, middle) if other == _NOBODY else (middle + 1, high)
        earlier[row] = latest[low] if low < count else _NOBODY
        fronts[row], latest[low], count = low, row, max(count, low + 1)


@inlined
def _covers(costs: Floats, row: int, other: int) -> bool:
    """Whether a row is at least as good as another in every objective."""
    covers = True
    for objective in range(costs.shape[1]):
        covers &= costs[row, objective] <= costs[other, objective]
    return covers
