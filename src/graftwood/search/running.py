"""The run loop, and what ends it."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, Protocol

StopReason = Literal[
    "generations", "evaluations", "time", "solved", "stagnation", "callback", "interrupted"
]

_REPORT_SECONDS = 0.1


class Strategy(Protocol):
    """A search that goes step by step."""

    @property
    def evaluations(self) -> int: ...

    def step(self, most: float) -> None:
        """Take one step, with at most this many evaluations."""

    def stop_reason(self) -> StopReason | None:
        """Why the search is over, if it is, whatever is left of the budget."""


@dataclass
class Budget:
    """Limits on a run, whose clock starts when this is made."""

    evaluations: float = math.inf
    seconds: float = math.inf
    interrupted: bool = False
    _start: float = field(default_factory=time.perf_counter)

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._start

    def is_late(self) -> bool:
        return self.interrupted or self.elapsed >= self.seconds

    def share_used(self, evaluations: int) -> float:
        return min(max(evaluations / self.evaluations, self.elapsed / self.seconds), 1.0)

    @contextmanager
    def paused(self) -> Iterator[None]:
        elapsed = self.elapsed
        yield
        self._start = time.perf_counter() - elapsed

    @contextmanager
    def catching_interrupts(self) -> Iterator[None]:
        """Let the first Ctrl-C end the run between two steps. A second one raises as usual."""
        if (
            threading.current_thread() is not threading.main_thread()
            or signal.getsignal(signal.SIGINT) is not signal.default_int_handler
        ):
            yield
            return

        def note(*_: object) -> None:
            self.interrupted = True
            signal.signal(signal.SIGINT, signal.default_int_handler)

        signal.signal(signal.SIGINT, note)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def run[S: Strategy](
    strategy: S,
    budget: Budget,
    reserve: float,
    report: Callable[[S], object],
    pause: float = _REPORT_SECONDS,
) -> StopReason:
    """Take steps until the budget, less ``reserve`` seconds, is spent. There is always one.

    Reports are at least ``pause`` seconds apart, and one that returns ``True`` ends the run.
    """
    next_report, is_called_off = 0.0, False
    while True:
        try:
            strategy.step(budget.evaluations - strategy.evaluations)
            if budget.elapsed >= next_report:
                is_called_off = report(strategy) is True
                next_report = budget.elapsed + pause
        except KeyboardInterrupt:
            # From a callback, or from a host such as a notebook that has its own handler.
            if budget.interrupted:
                raise
            budget.interrupted = True
        if budget.interrupted:
            return "interrupted"
        if reason := strategy.stop_reason():
            return reason
        if is_called_off:
            return "callback"
        if strategy.evaluations >= budget.evaluations:
            return "evaluations"
        if budget.elapsed >= budget.seconds - reserve:
            return "time"
