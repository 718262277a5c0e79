"""Poles and edges of a domain, which can be too narrow or too near for any probe to land on."""

from typing import NamedTuple

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Variable, fold
from graftwood.primitives.record import Primitive, Scaling
from graftwood.runtime.arrays import Flags, Floats

_NEVER_NEGATIVE = {"square", "sqrt", "exp", "abs", "pow"}
_NEEDING_POSITIVE = {"sqrt", "log", "pow"}


class _Values(NamedTuple):
    outputs: Floats
    factors: list[Floats]  # the outputs of the factors whose zeros could lie between two rows
    can_be_negative: bool


def clear_of_cliffs(formula: Formula, X: Floats, has_levels: Flags, margin: float) -> Floats:
    """The formula's outputs, which are NaN if a divisor changes sign among the rows, or if what
    must stay positive is a difference that falls to ``margin`` times its mean."""

    def leaf(node: Variable | float) -> _Values:
        if not isinstance(node, Variable):
            return _Values(np.array([node]), [], node < 0)
        column = X[:, node.column]
        return _Values(column, [] if has_levels[node.column] else [column], bool(column.min() < 0))

    def branch(record: Primitive, arguments: list[_Values]) -> _Values:
        outputs = record.value(np, *(argument.outputs for argument in arguments))
        if _has_pole(record, arguments) or _is_near_edge(record, arguments[0], margin):
            outputs = outputs * np.nan
        factors = [factor for argument in arguments for factor in argument.factors]
        if factors and record.scaling is not Scaling.FACTORS:
            factors = [outputs]
        is_signed = record.name == "sub" or any(each.can_be_negative for each in arguments)
        is_signed = (
            is_signed or record.scaling is Scaling.SHAPE
        ) and record.name not in _NEVER_NEGATIVE
        return _Values(outputs, factors, is_signed)

    with np.errstate(all="ignore"):
        return fold(formula.nodes, leaf, branch).outputs


def _has_pole(record: Primitive, arguments: list[_Values]) -> bool:
    divisor = arguments[-1].factors if record.name in ("div", "inv") else []
    if record.name == "pow" and arguments[1].outputs.min() < 0:
        divisor = arguments[0].factors
    return any(factor.min() < 0 < factor.max() for factor in divisor)


def _is_near_edge(record: Primitive, argument: _Values, margin: float) -> bool:
    is_at_risk = record.name in _NEEDING_POSITIVE and argument.can_be_negative
    return is_at_risk and bool(0 <= argument.outputs.min() < margin * argument.outputs.mean())
