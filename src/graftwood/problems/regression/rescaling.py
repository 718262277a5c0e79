"""Rescaling the inputs, so that float32 holds them and their units do not matter to the search."""

import numpy as np

from graftwood.formulas.nodes import Node, Variable, substituted
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.runtime.arrays import Floats

# Centring hides a power law, but a column such as a year says little until it is centred. So a
# column whose mean is this many deviations from zero is offered both ways...
_FAR_FROM_ZERO = 10.0
# ...and beyond this only centred, since float32 would lose its variation.
_TOO_FAR_FROM_ZERO = 1e4

# A column is of ordinary size if its root mean square is within this factor of 1.
_ORDINARY = 12.0

_SUB, _MUL = PRIMITIVES["sub"], PRIMITIVES["mul"]


class Rescaling:
    """The search's inputs are ``(X[:, sources] - centres)/scales``, without constant columns.

    With ``keep_units``, a column of ordinary size is left unscaled. A fit cannot find a frequency
    from far away, and that of an angle is most often 1.
    """

    def __init__(self, X: Floats, keep_units: bool) -> None:
        # Dividing by the peak first keeps the squares of extreme values in range.
        peaks = np.abs(X).max(axis=0)
        unit = X / np.where(peaks > 0, peaks, 1)
        means, deviations = unit.mean(axis=0), unit.std(axis=0)
        varies = unit.min(axis=0) < unit.max(axis=0)
        plain = np.flatnonzero(varies & (np.abs(means) < _TOO_FAR_FROM_ZERO * deviations))
        centred = np.flatnonzero(varies & (np.abs(means) > _FAR_FROM_ZERO * deviations))
        self.sources = np.r_[plain, centred]
        self.centres = np.r_[np.zeros(len(plain)), means[centred]] * peaks[self.sources]
        self.scales = np.r_[np.hypot(means, deviations)[plain], deviations[centred]]
        self.scales *= peaks[self.sources]
        if keep_units:
            self.scales[(self.scales > 1 / _ORDINARY) & (self.scales < _ORDINARY)] = 1.0

    def inputs(self, X: Floats) -> Floats:
        scaled: Floats = (X[:, self.sources] - self.centres) / self.scales
        return scaled

    def undo(self, nodes: tuple[Node, ...]) -> tuple[Node, ...]:
        """The same formula over the user's columns."""
        return substituted(nodes, self._input)

    def _input(self, column: int) -> list[Node]:
        source, centre = Variable(int(self.sources[column])), float(self.centres[column])
        shifted: list[Node] = [_SUB, source, centre] if centre else [source]
        return [_MUL, 1 / float(self.scales[column]), *shifted]
