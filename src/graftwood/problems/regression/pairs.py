"""Starts for a target that depends on one variable: the best pairs of powers and exponentials.

Two such terms that nearly cancel are out of the search's reach. Neither helps alone, and a fit
finds their rates only from close by. A grid of rates comes close enough.
"""

from collections.abc import Collection
from itertools import combinations_with_replacement

import numpy as np

from graftwood.formulas.evaluating import evaluate
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Nodes, function_names
from graftwood.problems.regression.rows import Rows

_RATES = np.geomspace(0.1, 20, 16).tolist()
_EXPONENTS = [*np.arange(0.25, 2, 0.25).tolist(), *map(float, range(2, 15))]
# Each family's one constant goes through its grid, with either sign.
_FAMILIES = [
    (Formula.parse(text, ["x"]).nodes, grid)
    for text, grid in [
        ("x**0.5", _EXPONENTS),
        ("exp(0.5*x)", _RATES),
        ("x*exp(0.5*x)", _RATES),
        ("exp(0.5*x)/x", _RATES),
    ]
]
_KEPT = 2
# Float32 cannot hold a larger term, or tell apart two terms that differ by a smaller share.
_LARGEST, _NEW_SHARE = 1e12, 1e-6


def paired_terms(rows: Rows, functions: Collection[str]) -> list[list[Nodes]]:
    """For each two families, the few pairs of terms in the first column that explain most."""
    members = [
        (family, tuple(sign * value if isinstance(node, float) else node for node in nodes))
        for family, (nodes, grid) in enumerate(_FAMILIES)
        if function_names(nodes) <= {"mul", *functions}
        for value in grid
        for sign in (1, -1)
    ]
    families = np.array([family for family, _ in members])
    outputs = np.array(
        [*(evaluate(nodes, rows.X) for _, nodes in members), rows.y / rows.typical(1)]
    )
    outputs[~(np.abs(outputs) < _LARGEST).all(axis=1)] = 0
    pull = rows.pull / rows.pull.max()
    outputs = (outputs - (outputs @ pull)[:, None] / pull.sum()) * np.sqrt(pull)
    with np.errstate(all="ignore"):
        outputs /= np.linalg.norm(outputs, axis=1, keepdims=True)
        gram = outputs @ outputs.T
        among, alone = gram[:-1, :-1], gram[-1, :-1]
        gains = alone[:, None] ** 2 + (alone - among * alone[:, None]) ** 2 / (1 - among**2)
    gains = np.triu(np.where(1 - among**2 > _NEW_SHARE, gains, 0))
    pairs = []
    for first, second in combinations_with_replacement(sorted(set(families)), 2):
        block = gains * np.outer(families == first, families == second)
        best = np.argpartition(-block, _KEPT, axis=None)[:_KEPT]
        pairs += [divmod(at, len(block)) for at in best if block.flat[at] > 0]
    return [[members[at][1] for at in pair] for pair in pairs]
