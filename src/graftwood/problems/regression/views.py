"""Ways to look at the target.

The search finds sums of terms easily and deep formulas with difficulty. But the root of a sum is a
plain sum once the target is squared, a ratio often is once it is inverted, and a product of
exponentials is once its logarithm is taken.
"""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Node, function_names, substituted
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.problems.regression.rows import Rows
from graftwood.runtime.arrays import Floats
from graftwood.trees.dataset import Dataset

# Noise can take a few rows out of a link's domain.
_MOST_LEFT_OUT = 0.15
# In deviations, as far as a target may lie from its centre and still fit in float32.
_FARTHEST = 1e30
_ADD, _MUL = PRIMITIVES["add"], PRIMITIVES["mul"]


class Link(NamedTuple):
    """The target is the tree ``nodes`` of a sum.

    ``inverse`` gives that sum from the target, and is not finite outside the link's domain.
    ``slope`` gives the link's derivative, also from the target.
    """

    nodes: tuple[Node, ...]
    inverse: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]


def _tree(text: str) -> tuple[Node, ...]:
    return Formula.parse(text, ["s"]).nodes


PLAIN = Link(_tree("s"), lambda y: y, np.ones_like)
_EXPONENTIAL = Link(_tree("exp(s)"), np.log, lambda y: y)
_ARCSINE = Link(
    _tree("asin(s)"),
    lambda y: np.where(np.abs(y) <= np.pi / 2, np.sin(y), np.nan),
    lambda y: 1 / np.maximum(np.cos(y), 0.1),
)
_LINKS = (
    PLAIN,
    _EXPONENTIAL,
    Link(_tree("1/s"), np.reciprocal, lambda y: -(y**2)),
    Link(_tree("sqrt(s)"), lambda y: np.sqrt(y) ** 4, lambda y: 0.5 / y),
    Link(_tree("1/sqrt(s)"), lambda y: np.sqrt(y) ** -4, lambda y: -0.5 * y**3),
    _ARCSINE,
)


class View:
    """A target through a link, standardised. To first order, its errors are the target's.

    A link would distort noise, so where rows have ``expected`` values it is made linear there.
    """

    def __init__(self, link: Link, rows: Rows) -> None:
        self.link, self._unit = link, _unit(link, rows.y)
        linked = self.linked(rows)
        self._centre = self._deviation = 0.0
        with np.errstate(all="ignore"):
            left_out = np.mean(~np.isfinite(link.inverse(self._anchor(rows))))
        if left_out < _MOST_LEFT_OUT and linked.pull.any():
            self._centre = linked.centre
            self._deviation = float(np.sqrt(linked.variance / linked.pull.sum()))

    @property
    def is_usable(self) -> bool:
        return 0 < self._deviation < np.inf

    def _anchor(self, rows: Rows) -> Floats:
        return (rows.y if rows.expected is None else rows.expected) / self._unit

    def linked(self, rows: Rows) -> Rows:
        """A row outside the link's domain gets no emphasis."""
        with np.errstate(all="ignore"):
            y, anchor = rows.y / self._unit, self._anchor(rows)
            slope = self.link.slope(anchor)
            target = self.link.inverse(anchor) + (y - anchor) / slope
            emphasis = rows.emphasis / np.max(rows.emphasis) * np.square(slope)
        usable = np.isfinite(target) & np.isfinite(emphasis)
        return Rows(
            rows.X, np.where(usable, target, 0), rows.weights, np.where(usable, emphasis, 0)
        )

    def dataset(self, rows: Rows) -> Dataset:
        linked = self.linked(rows)
        with np.errstate(over="ignore"):
            target = ((linked.y - self._centre) / self._deviation).clip(-_FARTHEST, _FARTHEST)
        return Dataset(rows.X, target, sample_weight=linked.pull, dtype=np.float32)

    def undo(self, nodes: tuple[Node, ...]) -> tuple[Node, ...]:
        """From a formula for the view's target to one for the user's."""
        inner = (_ADD, _MUL, self._deviation, *nodes, self._centre)
        return (_MUL, self._unit, *substituted(self.link.nodes, lambda _: inner))


def _unit(link: Link, y: Floats) -> float:
    """A typical value, sign and all. Angles have a scale of their own."""
    if link is _ARCSINE:
        return 1.0
    # The middle of a long tail would leave a huge offset inside an exponential.
    middle = 0.0 if link is _EXPONENTIAL else np.median(np.abs(y))
    return float(np.copysign(middle or np.abs(y).max(), np.median(y)))


def usable_views(rows: Rows, functions: Collection[str]) -> list[View]:
    """The views that the functions can write, and whose domain holds nearly all of the target."""
    views = [View(link, rows) for link in _LINKS if function_names(link.nodes) <= {*functions}]
    return [view for view in views if view.is_usable]
