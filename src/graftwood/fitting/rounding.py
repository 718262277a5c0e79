"""Cutting constants down to the digits that the data supports."""

import math

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.runtime.arrays import Floats

_NUDGE = 1e-7
# In standard errors: how far any constant may move, and how far if it then gets much shorter.
_NEAR, _FAR = 0.05, 3.0
_MUCH_SHORTER = 3
_ALL_DIGITS = 17


def rounded(formula: Formula, X: Floats, weights: Floats, noise: float) -> Formula:
    """``noise`` is the change in the output, as a root mean square, that is one standard error."""
    nodes, output = list(formula.nodes), formula.evaluate(X)
    for at, node in enumerate(formula.nodes):
        if isinstance(node, float) and node:
            nudged = (*formula.nodes[:at], node * (1 + _NUDGE), *formula.nodes[at + 1 :])
            with np.errstate(all="ignore"):
                change = (Formula(nudged, formula.names).evaluate(X) - output) / noise
                slope = math.sqrt(np.einsum("i,i,i", change, change, weights) / weights.sum())
            if 0 < slope < math.inf:
                nodes[at] = _shortest(node, abs(node) * _NUDGE / slope)
    return Formula(tuple(nodes), formula.names)


def _shortest(value: float, error: float) -> float:
    versions = [float(f"{value:.{digits}g}") for digits in range(1, _ALL_DIGITS + 1)]
    near, far = (
        next(at for at, version in enumerate(versions) if abs(version - value) <= reach * error)
        for reach in (_NEAR, _FAR)
    )
    return versions[far if near - far >= _MUCH_SHORTER else near]
