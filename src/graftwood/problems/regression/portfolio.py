"""Sharing the budget among the islands, in favour of those that do well."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from graftwood.formulas.formula import Formula
from graftwood.problems.regression.frames import Frame
from graftwood.problems.regression.islands import Found, Island
from graftwood.problems.regression.residuals import Residuals
from graftwood.problems.regression.scouts import Scouts
from graftwood.problems.regression.seeds import stepwise_sums
from graftwood.problems.regression.shortlist import Shortlist
from graftwood.problems.regression.spaces import Setting, Space
from graftwood.problems.regression.views import PLAIN, View

# Shares of the steps. A main island has the user's own columns and target. The scouts get little
# until a law seems likely.
_MAIN_SHARE, _LEADER_BONUS = 1.5, 1.5
_SHARE_WHILE_UNLIKELY = 0.04
_SHARE_IN_LATEST_FRAME, _SHARE_OUTSIDE_IT = 1.5, 0.5
# After its first steps, a scout's share follows its rank among the scouts.
_STEPS_ON_TRUST, _BEST_SCOUTS_FACTOR, _RANKS_TO_HALVE = 12, 5.0, 0.7
_HEAD_START, _STEPS_BETWEEN_REVIEWS, _STEPS_BETWEEN_FRAMES = 8, 5, 24

# Shares of the target's variance that are unexplained. A law seems likely below _NOISY. Once a
# main island has had its turn, it does below _VERY_NOISY, given rows enough to tell.
_FAINT, _NOISY, _VERY_NOISY, _ROWS_TO_TELL = 1e-5, 0.03, 0.3, 300
# A main island can gain a little for ever by growing, so it is waited for only this many steps.
_LONGEST_WAIT = 72
# The best loss is steady if it is still this share of what it was so many frames ago.
_STEADY, _LOOK_BACK = 0.8, 2
# Large formulas approximate anything, which hides a law. So the scouts take these limits in turn.
_SIZE_LIMITS = (28, 40, 22)
# Coefficients that turn out to be 1 and offsets that turn out to be 0 are not printed, so the
# search goes this far over the user's limit on size, if that is tight or a law is likely.
_SLACK, _TIGHT = 8, 20

# An island whose loss is this share of the variance is at the limit of float32. Its formula is
# checked in float64 once it has found no smaller one for a few steps.
_SATURATED, _STEPS_TO_SHRINK, _WORTH_CHECKING = 1e-10, 6, 1e-6
# The first exact formula may be a long way round. So the search goes on for a shorter one, by so
# many steps for each node beyond those of a plain law.
_STEPS_PER_NODE, _PLAIN_LAW = 15, 12


@dataclass
class _Seat:
    island: Island
    is_main: bool
    turn: float  # the seat whose turn is lowest steps next
    cost: float = math.inf


class Portfolio:
    """``as_law`` polishes a formula in float64, and gives it back if it is then exact."""

    def __init__(
        self,
        shortlists: Sequence[Shortlist],
        setting: Setting,
        as_law: Callable[[Formula], Formula | None],
    ) -> None:
        self._shortlists, self._setting, self._as_law = shortlists, setting, as_law
        self._has_stalled, self._unexplained, self._steps = False, 1.0, 0
        self._law_size = self._last_step = math.inf
        self._seats: list[_Seat] = []
        self._earlier = [math.inf] * _LOOK_BACK
        self._residuals = Residuals(shortlists[-1].samples.search)
        self._scouts = Scouts(shortlists[-1], setting)
        space = Space(None, shortlists[0].samples.search, setting, keep_units=False)
        for shortlist in shortlists:
            self._open_main(space, shortlist)

    @property
    def has_law(self) -> bool:
        return self._law_size < math.inf

    @property
    def is_done(self) -> bool:
        return self._steps >= self._last_step

    def step(self, count: int) -> None:
        seat = min(self._seats, key=lambda seat: seat.turn)
        island = seat.island
        island.step(count, self._size_limit(seat))
        is_saturated = island.share < _SATURATED and island.idle_steps >= _STEPS_TO_SHRINK
        if is_saturated or island.is_stalled:
            self._hand_in(seat)
            if island.share < _WORTH_CHECKING:
                self._check(island.best())
            island.restart()
            self._has_stalled |= seat.is_main
        elif island.age % _STEPS_BETWEEN_REVIEWS == 1 > island.idle_steps // _STEPS_BETWEEN_REVIEWS:
            self._review(seat, island.best())
        seat.turn += 1 / self._share(seat)
        self._steps += 1
        if self._steps == _HEAD_START:
            self._open_scouts(None)
        if self._steps % _STEPS_BETWEEN_FRAMES == 0 and self._seeks_a_law:
            self._redirect_scouts()

    def close(self) -> None:
        """Put what the islands hold on the shortlists."""
        for seat in self._seats:
            self._hand_in(seat)

    def _check(self, found: Found) -> None:
        for size, formula in found:
            is_new = size < self._law_size + _SLACK
            if is_new and (law := self._as_law(formula)) and law.size < self._law_size:
                self._law_size = law.size
                self._last_step = self._steps + _STEPS_PER_NODE * (law.size - _PLAIN_LAW)

    @property
    def _has_waited(self) -> bool:
        return self._has_stalled or self._steps >= _LONGEST_WAIT

    @property
    def _seeks_a_law(self) -> bool:
        can_tell = self._has_waited and self._shortlists[0].judge.count >= _ROWS_TO_TELL
        return self._unexplained < (_VERY_NOISY if can_tell else _NOISY)

    def _open_main(self, space: Space, shortlist: Shortlist) -> None:
        rows = space.both(shortlist.samples.search, shortlist.samples.trial)
        # The guard measures against the variance, which has no meaning for relative errors.
        guard = shortlist.probes.guard if shortlist.criterion.name == "mse" else None
        island = Island(space, View(PLAIN, rows[0]), rows, shortlist.judge, 1, guard)
        self._seats.append(seat := _Seat(island, is_main=True, turn=0.0))
        for sums in stepwise_sums(rows[0], self._setting.functions, self._setting.max_size):
            island.adopt(sums, self._setting.max_size + _SLACK)
            self._review(seat, island.front() if rows[0] is rows[1] else island.best())

    def _open_scouts(self, frame: Frame | None) -> None:
        turn = min(seat.turn for seat in self._seats)
        islands = self._scouts.islands(frame, self._unexplained > _NOISY, _SIZE_LIMITS[0])
        self._seats += [_Seat(island, False, turn) for island in islands]

    def _redirect_scouts(self) -> None:
        """What the best formula leaves may be taken for noise, until it is halved again."""
        best, rows = self._shortlists[-1].best, self._shortlists[-1].samples.search
        share = rows.share(best.loss)
        is_steady = _FAINT < share < _VERY_NOISY and share > _STEADY * self._earlier[0]
        self._earlier, anchor = [*self._earlier[1:], share], self._scouts.anchor_share
        if anchor is None or share < anchor / 2:
            is_at_noise = is_steady and self._residuals.are_noise(best.formula)
            if is_at_noise or anchor is not None:
                self._dismiss(lambda seat: not seat.is_main)
                self._scouts.anchor(share if is_at_noise else None)
                self._open_scouts(None)
        if frame := self._scouts.new_frame():
            self._dismiss(lambda seat: seat.island.space.frame not in (None, *self._scouts.frames))
            self._open_scouts(frame)

    def _dismiss(self, goes: Callable[[_Seat], bool]) -> None:
        self._seats = [seat for seat in self._seats if not goes(seat)]

    def _size_limit(self, seat: _Seat) -> int:
        has_slack = self._unexplained < _NOISY or self._setting.max_size < _TIGHT
        largest = int(min(self._setting.max_size + _SLACK * has_slack, self._law_size))
        if seat.is_main or not self._seeks_a_law:
            return largest
        return min(largest, _SIZE_LIMITS[seat.island.lives % len(_SIZE_LIMITS)])

    def _leads(self, seat: _Seat) -> bool:
        return seat is min(self._seats, key=lambda other: other.cost)

    def _share(self, seat: _Seat) -> float:
        share = _MAIN_SHARE if seat.is_main else self._scouts_share(seat)
        return share + _LEADER_BONUS * self._leads(seat)

    def _scouts_share(self, seat: _Seat) -> float:
        island, frames = seat.island, self._scouts.frames
        if not self._seeks_a_law:
            return _SHARE_WHILE_UNLIKELY
        share = 1.0
        if frames:
            share = (
                _SHARE_IN_LATEST_FRAME if island.space.frame is frames[-1] else _SHARE_OUTSIDE_IT
            )
        if not island.lives and island.age < _STEPS_ON_TRUST:
            return share
        rank = sum(other.cost < seat.cost for other in self._seats if not other.is_main)
        return share * _BEST_SCOUTS_FACTOR / (1 + rank / _RANKS_TO_HALVE)

    def _review(self, seat: _Seat, found: Found) -> None:
        for shortlist in self._shortlists:
            for size, formula in found:
                cost = shortlist.consider(formula, size) + shortlist.judge.baseline
                seat.cost = min(seat.cost, cost)
        shares = (each.samples.search.share(each.best.loss) for each in self._shortlists)
        self._unexplained = min(shares)

    def _hand_in(self, seat: _Seat) -> None:
        is_whole = seat.is_main or self._leads(seat)
        self._review(seat, seat.island.front() if is_whole else seat.island.best())
