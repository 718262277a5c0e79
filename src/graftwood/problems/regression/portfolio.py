"""Sharing the budget among the islands, in favour of those that do well."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.problems.regression.criteria import relative
from graftwood.problems.regression.frames import Frame, frames_of
from graftwood.problems.regression.islands import Found, Island
from graftwood.problems.regression.rows import Rows
from graftwood.problems.regression.seeds import stepwise_sums
from graftwood.problems.regression.shortlist import Shortlist
from graftwood.problems.regression.spaces import Setting, Space, is_usable
from graftwood.problems.regression.views import PLAIN, View, linked_views

# Shares of the steps. A main island has the user's own columns and target. The others look for
# laws, and get little while more than _NOISY of the target's variance is unexplained.
_MAIN_SHARE, _LEADER_BONUS = 2.0, 2.0
_SHARE, _SHARE_WHEN_NOISY, _NOISY = 1.0, 0.05, 0.03
_SHARE_IN_LATEST_FRAME, _SHARE_OUTSIDE_IT = 1.5, 0.5
_HEAD_START = 8
# Large formulas approximate anything, which hides a law. So the others take these limits in turn.
_SIZE_LIMITS = (28, 40, 22)

_STEPS_BETWEEN_REVIEWS, _STEPS_BETWEEN_FRAMES, _MOST_FRAMES = 4, 24, 2
# An island whose loss is this share of the variance is at the limit of float32. Its formula is
# checked in float64 once it has found no smaller one for a few steps.
_SATURATED, _STEPS_TO_SHRINK, _WORTH_CHECKING = 1e-10, 6, 1e-6
_GUARD_ROWS = 512


@dataclass
class _Seat:
    island: Island
    is_main: bool
    turn: float  # the seat whose turn is lowest steps next
    cost: float = math.inf


class Portfolio:
    """``is_exact`` checks a formula in float64; the first that passes solves the problem."""

    def __init__(
        self, shortlists: Sequence[Shortlist], setting: Setting, is_exact: Callable[[Formula], bool]
    ) -> None:
        self._shortlists, self._setting, self._is_exact = shortlists, setting, is_exact
        self.is_solved, self._is_noisy, self._steps = False, True, 0
        self._seats: list[_Seat] = []
        self._frames: list[Frame] = []
        self._approximation: Formula | None = None
        self._softened = _softened(shortlists[-1])
        space = Space(None, shortlists[0].samples.search, setting, keep_units=False)
        for shortlist in shortlists:
            self._open_main(space, shortlist)

    def step(self, count: int) -> None:
        seat = min(self._seats, key=lambda seat: seat.turn)
        island, is_free = seat.island, seat.is_main or self._is_noisy
        island.step(count, 1 << 30 if is_free else _SIZE_LIMITS[island.lives % len(_SIZE_LIMITS)])
        is_saturated = island.share < _SATURATED and island.idle_steps >= _STEPS_TO_SHRINK
        if is_saturated or island.is_stalled:
            self._hand_in(seat)
            if island.share < _WORTH_CHECKING:
                self.is_solved = any(self._is_exact(formula) for _, formula in island.best())
            island.restart()
        elif island.age % _STEPS_BETWEEN_REVIEWS == 1 > island.idle_steps // _STEPS_BETWEEN_REVIEWS:
            self._review(seat, island.best())
        seat.turn += 1 / self._share(seat)
        self._steps += 1
        if self._steps == _HEAD_START:
            self._open_links(None)
        if self._steps % _STEPS_BETWEEN_FRAMES == 0 and not self._is_noisy:
            self._reframe()

    def close(self) -> None:
        """Put what the islands hold on the shortlists."""
        for seat in self._seats:
            self._hand_in(seat)

    def _open_main(self, space: Space, shortlist: Shortlist) -> None:
        rows = _seen(space, shortlist.samples.search, shortlist.samples.trial)
        # The guard measures against the variance, which has no meaning for relative errors.
        probes = shortlist.probes.X[:_GUARD_ROWS] if shortlist.criterion.name == "mse" else None
        island = Island(space, View(PLAIN, rows[0]), rows, shortlist.judge, probes)
        seat = _Seat(island, is_main=True, turn=0.0)
        self._seats.append(seat)
        for sums in stepwise_sums(rows[0], self._setting.functions, self._setting.max_size):
            seat.island.adopt(sums)
            self._review(seat, seat.island.best())

    def _open_links(self, frame: Frame | None) -> None:
        space = Space(frame, self._softened[0], self._setting, keep_units=True)
        turn = min(seat.turn for seat in self._seats)
        rows, judge = _seen(space, *self._softened), self._shortlists[-1].judge
        views = linked_views(rows[0], self._setting.functions)
        if (plain := View(PLAIN, rows[0])).is_usable:
            views.insert(0, plain)
        self._seats += [
            _Seat(Island(space, view, rows, judge, None), False, turn) for view in views
        ]

    def _reframe(self) -> None:
        """Open the frame that the best formula suggests. Only the latest few stay open."""
        shortlist, setting = self._shortlists[-1], self._setting
        if self._approximation is shortlist.best.formula:
            return
        self._approximation, rows = shortlist.best.formula, shortlist.samples.search
        for frame in frames_of(self._approximation, shortlist.samples.trial.X):
            if frame not in self._frames and is_usable(frame, rows, setting.functions):
                self._frames = [*self._frames, frame][-_MOST_FRAMES:]
                staying = (None, *self._frames)
                self._seats = [seat for seat in self._seats if seat.island.space.frame in staying]
                self._open_links(frame)

    def _leads(self, seat: _Seat) -> bool:
        return seat is min(self._seats, key=lambda other: other.cost)

    def _share(self, seat: _Seat) -> float:
        share = _SHARE_WHEN_NOISY if self._is_noisy else _SHARE
        if seat.is_main:
            share = _MAIN_SHARE
        elif self._frames:
            is_latest = seat.island.space.frame is self._frames[-1]
            share = _SHARE_IN_LATEST_FRAME if is_latest else _SHARE_OUTSIDE_IT
        return share + _LEADER_BONUS * self._leads(seat)

    def _review(self, seat: _Seat, found: Found) -> None:
        for shortlist in self._shortlists:
            for size, formula in found:
                cost = shortlist.consider(formula, size) + shortlist.judge.baseline
                seat.cost = min(seat.cost, cost)
        shares = (each.best.loss / each.samples.search.variance for each in self._shortlists)
        self._is_noisy = min(shares) > _NOISY

    def _hand_in(self, seat: _Seat) -> None:
        is_whole = seat.is_main or self._leads(seat)
        self._review(seat, seat.island.front() if is_whole else seat.island.best())


def _seen(space: Space, search: Rows, trial: Rows) -> tuple[Rows, Rows]:
    seen = space.rows(search)
    return seen, seen if trial is search else space.rows(trial)


def _softened(shortlist: Shortlist) -> tuple[Rows, Rows]:
    """Through a link, plain squared errors would leave a few rows with all the weight."""
    search, trial = shortlist.samples.search, shortlist.samples.trial
    if shortlist.criterion.name != "mse":
        return search, trial
    typical = relative(search, quantile=0.5).scale
    softened = {
        rows: Rows(rows.X, rows.y, rows.weights, np.maximum(np.abs(rows.y) / typical, 1) ** -2.0)
        for rows in (search, trial)
    }
    return softened[search], softened[trial]
