"""The limit that ends a program's loops."""

import threading
from collections.abc import Callable
from typing import Any

Program = Callable[..., Any]


class StepLimitError(Exception):
    """One call of a program computed lazy arguments more than ``max_steps`` times.

    >>> from graftwood.gp import Language, Lazy, Tree
    >>> def forever(body: Lazy[int]) -> int:
    ...     while True: body()
    >>> Tree.parse("forever(1)", Language([forever], literals=[1], max_steps=9))()
    Traceback (most recent call last):
    graftwood.trees.steps.StepLimitError: the program took more than 9 steps
    ...
    """


class Steps(threading.local):
    """What is left of the limit, in the call that this thread is running."""

    def __init__(self, limit: int) -> None:
        self._limit = self._left = limit

    def restarting(self, program: Program) -> Program:
        def restarted(*inputs: Any) -> Any:
            self._left = self._limit
            return program(*inputs)

        return restarted

    def counted(self, lazy: Program) -> Program:
        def step() -> Any:
            self._left -= 1
            if self._left < 0:
                raise StepLimitError(f"the program took more than {self._limit} steps")
            return lazy()

        return step
