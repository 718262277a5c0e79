"""Choosing among formulas that a few noisy rows cannot tell apart.

Their average would predict best, but nobody could read it. The one nearest to it keeps part of
that gain, and is seldom one that goes its own way between the rows.
"""

import numpy as np

from graftwood.problems.regression.shortlist import Entrant, Shortlist

_MANY_ROWS, _FAINT_NOISE = 1000, 0.01
# A formula's say in the average falls by e for each such step in cost.
_COST_STEP, _MOST_STEPS, _MOST_VOTERS = 5.0, 4, 20
# How much a formula's own cost still counts.
_COST_SHARE = 0.15


def by_consensus(shortlist: Shortlist) -> list[Entrant]:
    """The entrants best first, with the one nearest to the likely ones in the lead."""
    entrants, rows = shortlist.best_first(), shortlist.samples.search
    best, count = entrants[0], shortlist.judge.count
    if count > _MANY_ROWS or best.loss <= _FAINT_NOISE * rows.variance or np.ndim(rows.emphasis):
        return entrants
    voters = [e for e in entrants[:_MOST_VOTERS] if e.cost < best.cost + _MOST_STEPS * _COST_STEP]
    costs = np.array([voter.cost - best.cost for voter in voters])
    outputs = np.array([shortlist.probes.bounded(voter.formula) for voter in voters])
    average = np.average(outputs, axis=0, weights=np.exp(-costs / _COST_STEP))
    distances = count * np.square(outputs - average).mean(axis=1) / best.loss
    leader = entrants.pop(int(np.argmin(distances + _COST_SHARE * costs)))
    return [leader._replace(cost=best.cost), *entrants]
