"""How a formula's outputs depend on its constants, and so on each row that they are fitted to."""

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Node, Variable, fold
from graftwood.primitives.record import Primitive
from graftwood.runtime.arrays import Floats

_NUDGE, _LEAST_FREEDOM = 1e-7, 1e-6
_NUDGES = np.array([[1], [1 + _NUDGE]])


def is_free(node: Node) -> bool:
    """A 1 is exact, and may be what sets the scale of the others."""
    return isinstance(node, float) and abs(node) not in (0, 1)


def slopes_by_constant(formula: Formula, X: Floats) -> Floats:
    """A row for each free constant: the outputs' derivative by its logarithm.

    Each subtree gives a row of its outputs, and then a row with each of its constants nudged.
    """

    def leaf(node: Variable | float) -> Floats:
        if isinstance(node, Variable):
            return X[None, :, node.column]
        return np.repeat(node * _NUDGES[: 1 + is_free(node)], len(X), axis=1)

    def branch(record: Primitive, arguments: list[Floats]) -> Floats:
        plain = [argument[:1] for argument in arguments]
        rows = [record.value(np, *plain)]
        for at, argument in enumerate(arguments):
            rows.append(record.value(np, *plain[:at], argument[1:], *plain[at + 1 :]))
        return np.concatenate(rows)

    with np.errstate(all="ignore"):
        outputs = fold(formula.nodes, leaf, branch)
        return np.asarray((outputs[1:] - outputs[0]) / _NUDGE)


def leverages(formula: Formula, X: Floats, pull: Floats) -> Floats:
    """The share of each row's target that the fit copies into that row's own prediction."""
    slopes = slopes_by_constant(formula, X) * np.sqrt(pull / pull.max())
    if not np.isfinite(slopes).all():
        return np.zeros(len(X))
    return np.asarray(np.square(np.linalg.qr(slopes.T)[0]).sum(axis=1))


def optimism(formula: Formula, X: Floats, y: Floats, pull: Floats) -> float:
    """How many times larger the loss would be if each row were left out of its own fit."""
    errors = (formula.evaluate(X) - y) * np.sqrt(pull / pull.max())
    if not errors.any():
        return 1.0
    errors /= np.abs(errors).max()
    left_out = errors / np.maximum(1 - leverages(formula, X, pull), _LEAST_FREEDOM)
    return float(left_out @ left_out / (errors @ errors))
