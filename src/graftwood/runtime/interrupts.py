"""Ctrl-C while Numba compiles.

LLVM calls back into Python, where a ``KeyboardInterrupt`` is printed and then lost. So the signal
is only noted, and raised between two passes of the compiler.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event


@contextmanager
def interrupts_between_passes() -> Iterator[None]:
    if not _is_main_thread() or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    pending = _Pending()
    signal.signal(signal.SIGINT, pending.note)
    try:
        with event.install_listener("numba:run_pass", pending):
            yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        pending.deliver()


class _Pending(event.Listener):  # type: ignore[misc]
    _is_pressed = False

    def note(self, *_: Any) -> None:
        self._is_pressed = True

    def deliver(self, *_: Any) -> None:
        if self._is_pressed and _is_main_thread():
            self._is_pressed = False
            raise KeyboardInterrupt

    on_start = on_end = deliver


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
