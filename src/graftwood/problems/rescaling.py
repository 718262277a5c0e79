"""Rescaling a table, so that float32 holds it and its units do not matter to the search."""

import numpy as np
from numpy.typing import NDArray

from graftwood.formulas.nodes import Node, Variable
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.problems.rows import Rows
from graftwood.trees.dataset import Dataset

# Centring hides a power law, but a column such as a year says little until it is centred. So a
# column whose mean is this many deviations from zero is offered both ways...
_FAR_FROM_ZERO = 10.0
# ...and beyond this only centred, since float32 would lose its variation.
_TOO_FAR_FROM_ZERO = 1e4

_ADD, _SUB, _MUL = (PRIMITIVES[name] for name in ("add", "sub", "mul"))


class Rescaling:
    """The search's inputs are ``(X[:, sources] - centres)/scales``; constant columns are left out.

    Its target has mean 0 and variance 1.
    """

    def __init__(self, rows: Rows) -> None:
        # Dividing by the peak first keeps the squares of extreme values in range.
        peaks = np.abs(rows.X).max(axis=0)
        unit = rows.X / np.where(peaks > 0, peaks, 1)
        means, deviations = unit.mean(axis=0), unit.std(axis=0)
        varies = unit.min(axis=0) < unit.max(axis=0)
        plain = np.flatnonzero(varies & (np.abs(means) < _TOO_FAR_FROM_ZERO * deviations))
        centred = np.flatnonzero(varies & (np.abs(means) > _FAR_FROM_ZERO * deviations))
        self.sources = np.r_[plain, centred]
        self.centres = np.r_[np.zeros(len(plain)), means[centred]] * peaks[self.sources]
        self.scales = np.r_[np.hypot(means, deviations)[plain], deviations[centred]]
        self.scales *= peaks[self.sources]
        self.mean, self._deviation = rows.centre, float(np.sqrt(rows.variance))

    def inputs(self, X: NDArray[np.float64]) -> NDArray[np.float64]:
        scaled: NDArray[np.float64] = (X[:, self.sources] - self.centres) / self.scales
        return scaled

    def dataset(self, rows: Rows) -> Dataset:
        target = (rows.y - self.mean) / self._deviation
        return Dataset(self.inputs(rows.X), target, sample_weight=rows.weights, dtype=np.float32)

    def undo(self, nodes: tuple[Node, ...]) -> tuple[Node, ...]:
        """The same formula from the user's columns to the user's target."""
        undone: list[Node] = [_ADD, _MUL, self._deviation]
        for node in nodes:
            undone += self._input(node.column) if isinstance(node, Variable) else [node]
        return (*undone, self.mean)

    def _input(self, column: int) -> list[Node]:
        source, centre = Variable(int(self.sources[column])), float(self.centres[column])
        shifted: list[Node] = [_SUB, source, centre] if centre else [source]
        return [_MUL, 1 / float(self.scales[column]), *shifted]
