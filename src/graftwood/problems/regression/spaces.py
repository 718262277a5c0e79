"""The rows as the search sees them in one frame, and the way back to the user's columns."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from graftwood.formulas.evaluating import evaluate
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Node, function_names, substituted
from graftwood.formulas.simplifying import Simplify
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.problems.regression.frames import Frame
from graftwood.problems.regression.rescaling import Rescaling
from graftwood.problems.regression.rows import Rows
from graftwood.problems.regression.terms import Shared
from graftwood.runtime.arrays import Floats
from graftwood.runtime.threads import Workers

_LARGEST = 1e100


class Setting(NamedTuple):
    """What all the islands of one regression have in common."""

    names: tuple[str, ...]
    functions: Sequence[str]
    max_size: int
    simplify: Simplify
    workers: Workers
    next_seed: Callable[[], int]


class Space:
    """With no frame, the features are the user's columns."""

    def __init__(self, frame: Frame | None, rows: Rows, setting: Setting, keep_units: bool) -> None:
        self.frame, self.setting = frame, setting
        self._rescaling = Rescaling(self._features(rows.X), keep_units)
        self.has_one_variable = len(set(self._rescaling.sources)) == 1
        seen = self.rows(rows)
        self.shared = Shared(
            setting.functions, seen.X, seen.y, setting.max_size, setting.workers.count
        )

    def _features(self, X: Floats) -> Floats:
        if self.frame is None or self.frame.features is None:
            return X
        return np.column_stack([evaluate(nodes, X) for nodes in self.frame.features])

    def rows(self, rows: Rows) -> Rows:
        """With the search's inputs, and the target divided by the frame's factor."""
        factor = evaluate(self.frame.factor, rows.X) if self.frame else 1.0
        emphasis = np.square(np.sqrt(rows.emphasis) * factor / np.abs(factor).max())
        expected = None if rows.expected is None else rows.expected / factor
        inputs = self._rescaling.inputs(self._features(rows.X))
        return Rows(inputs, rows.y / factor, rows.weights, emphasis, expected)

    def both(self, search: Rows, trial: Rows) -> tuple[Rows, Rows]:
        seen = self.rows(search)
        return seen, seen if trial is search else self.rows(trial)

    def undo(self, nodes: tuple[Node, ...]) -> Formula:
        nodes = self._rescaling.undo(nodes)
        if self.frame:
            features = self.frame.features
            inner = substituted(nodes, features.__getitem__) if features else nodes
            nodes = (PRIMITIVES["mul"], *self.frame.factor, *inner)
        return Formula(nodes, self.setting.names)


def is_usable(frame: Frame, rows: Rows, functions: Sequence[str]) -> bool:
    """Whether the functions can write the frame, and its values are in range on every row."""
    parts = (frame.factor, *(frame.features or ()))
    values = np.array([evaluate(nodes, rows.X) for nodes in parts])
    return bool(
        all(function_names(nodes) <= {"add", "mul", *functions} for nodes in parts)
        and (np.abs(values) < _LARGEST).all()
        and (np.abs(values[0]) > 1 / _LARGEST).all()
        and np.ptp(values[1:], axis=1).all()
    )
