"""The run loop, and what ends it."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from graftwood.search.evolution import BATCH, Evolution

StopReason = Literal["evaluations", "time", "solved", "interrupted"]

_REPORT_SECONDS = 0.1
# Once solved, the search goes on for these steps, which often find the answer in a smaller form.
_STEPS_AFTER_SOLVING = 30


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


def run(
    evolution: Evolution, budget: Budget, reserve: float, report: Callable[[Evolution], object]
) -> StopReason:
    """Take steps until the budget, less ``reserve`` seconds, is spent. There is always one."""
    next_report, steps_solved = 0.0, 0
    while True:
        try:
            evolution.step(int(min(BATCH, budget.evaluations - evolution.evaluations)))
            if budget.elapsed >= next_report:
                report(evolution)
                next_report = budget.elapsed + _REPORT_SECONDS
        except KeyboardInterrupt:
            # From a callback, or from a host such as a notebook that has its own handler.
            if budget.interrupted:
                raise
            budget.interrupted = True
        steps_solved += evolution.problem.is_solved(evolution.archive)
        if budget.interrupted:
            return "interrupted"
        if steps_solved > _STEPS_AFTER_SOLVING:
            return "solved"
        if evolution.evaluations >= budget.evaluations:
            return "evaluations"
        if budget.elapsed >= budget.seconds - reserve:
            return "time"
