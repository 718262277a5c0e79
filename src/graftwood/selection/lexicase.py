"""Choosing parents case by case (Spector, 2012), exactly or within a margin (La Cava, 2016)."""

from typing import NamedTuple

import numpy as np

from graftwood.runtime.arrays import Floats, Integers
from graftwood.runtime.compiling import Entry, inlined
from graftwood.runtime.streams import Stream, below


class _Field(NamedTuple):
    """Individuals with the same errors pass or fail together, so they enter as one group."""

    errors: Floats  # a row for each case, and a column for each group
    margins: Floats
    members: Integers  # the individuals, group by group
    firsts: Integers  # where each group's members start, and then where the last group's end
    pool: Integers
    cases: Integers


def by_lexicase(errors: Floats, epsilon: bool, count: int, stream: Stream) -> Integers:
    """Each winner is left after the cases, in random order, have each dropped all but their best.

    With ``epsilon``, those stay that are within the case's median absolute deviation of the best.
    """
    rows = errors.view(np.dtype((np.void, errors[0].nbytes))).ravel()
    members = rows.argsort(kind="stable")
    ordered = rows[members]
    firsts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True])
    by_case = np.ascontiguousarray(errors[members[firsts[:-1]]].T)
    margins = _deviations(errors) if epsilon else np.zeros(len(by_case))
    field = _Field(by_case, margins, members, firsts, firsts.copy(), np.arange(len(by_case)))
    winners = np.empty(count, np.int64)
    _filter(field, winners, stream)
    return winners


def _deviations(errors: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        deviations = np.median(np.abs(errors - np.median(errors, axis=0)), axis=0)
    return np.where(np.isfinite(deviations), deviations, 0.0)


@Entry
def _filter(field: _Field, winners: Integers, stream: Stream) -> None:
    cases = field.cases
    for slot in range(len(winners)):
        left = field.errors.shape[1]
        for group in range(left):
            field.pool[group] = group
        for used in range(len(cases)):
            if left == 1:
                break
            drawn = used + below(stream, len(cases) - used)
            cases[used], cases[drawn] = cases[drawn], cases[used]
            left = _keep_best(
                field.errors[cases[used]], field.margins[cases[used]], field.pool, left
            )
        winners[slot] = _any_member(field, left, stream)


@inlined
def _keep_best(errors: Floats, margin: float, pool: Integers, count: int) -> int:
    best, kept = np.inf, 0
    for at in range(count):
        best = min(best, errors[pool[at]])
    for at in range(count):
        pool[kept] = group = pool[at]
        kept += errors[group] <= best + margin
    return kept


@inlined
def _any_member(field: _Field, groups: int, stream: Stream) -> int:
    """One individual from the groups in the pool, each as likely as any other."""
    seen = chosen = 0
    for at in range(groups):
        first, last = field.firsts[field.pool[at]], field.firsts[field.pool[at] + 1]
        seen += last - first
        drawn = first + below(stream, seen)
        if drawn < last:
            chosen = drawn
    return int(field.members[chosen])
