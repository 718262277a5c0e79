"""Opening the islands that look for a law, through each link and in each promising frame."""

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.problems.regression.frames import Frame, frame_of
from graftwood.problems.regression.islands import Island
from graftwood.problems.regression.pairs import paired_terms
from graftwood.problems.regression.rows import Rows
from graftwood.problems.regression.shortlist import Shortlist
from graftwood.problems.regression.spaces import Setting, Space, is_usable
from graftwood.problems.regression.views import usable_views

# A law has few constants, which few rows can judge.
_TRIAL_ROWS = 256
_MOST_FRAMES = 2
_FIRST_WIDTH = 2
# Over so small a share of its size, every link of a target is a line.
_NEARLY_CONSTANT = 1e-5


class Scouts:
    """``frames`` are those that stay open, the latest last."""

    def __init__(self, shortlist: Shortlist, setting: Setting) -> None:
        self._shortlist, self._setting = shortlist, setting
        self.frames: list[Frame] = []
        self.anchor_share: float | None = None
        self._approximation: Formula | None = None

    def anchor(self, share: float | None) -> None:
        """From now on, take this share that the best formula leaves for noise, or take none."""
        self.anchor_share, self.frames, self._approximation = share, [], None

    def islands(self, frame: Frame | None, is_noisy: bool, size_limit: int) -> list[Island]:
        search = self._rows()
        trial = search.trial(_TRIAL_ROWS, np.random.default_rng(self._setting.next_seed()))
        space = Space(frame, search, self._setting, keep_units=True)
        rows = space.both(search if is_noisy or self.anchor_share else trial, trial)
        views = usable_views(rows[0], self._setting.functions)
        if frame is None and np.ptp(search.y) < _NEARLY_CONSTANT * np.abs(search.y).max():
            views = views[:1]
        islands = [Island(space, view, rows, self._shortlist.judge, _FIRST_WIDTH) for view in views]
        if space.has_one_variable:
            for island, view in zip(islands, views, strict=True):
                pairs = paired_terms(view.linked(rows[1]), self._setting.functions)
                island.adopt(pairs, size_limit)
        return islands

    def new_frame(self) -> Frame | None:
        """The frame that the best formula suggests, unless it is open already."""
        best, samples = self._shortlist.best.formula, self._shortlist.samples
        if self._approximation is best:
            return None
        self._approximation, frame = best, frame_of(best, samples.trial.X)
        if frame is None or frame in self.frames:
            return None
        if not is_usable(frame, samples.search, self._setting.functions):
            return None
        self.frames = [*self.frames, frame][-_MOST_FRAMES:]
        return frame

    def _rows(self) -> Rows:
        rows = self._shortlist.samples.search
        emphasis, expected = rows.emphasis, None
        if self.anchor_share:
            expected = self._shortlist.best.formula.evaluate(rows.X)
        elif self._shortlist.criterion.name == "mse":
            # Through a link, plain squared errors would leave a few rows with all the weight.
            emphasis = np.maximum(np.abs(rows.y) / rows.typical(0.5), 1) ** -2.0
        return Rows(rows.X, rows.y, rows.weights, emphasis, expected)
