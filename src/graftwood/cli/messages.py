"""Lines for a person to read, on standard error."""

import logging
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def one_line(text: str) -> str:
    """The text with control characters spelled out, so that a name cannot steer the terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def counted(count: int, noun: str) -> str:
    """``1 row``, or ``1,200 rows``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def tell(message: str) -> None:
    """Write one line. While a progress bar shows, Rich puts the line above it."""
    print(one_line(message), file=sys.stderr, flush=True)


class _Teller(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


@contextmanager
def library_notices() -> Iterator[None]:
    """Show the library's log and warnings as plain lines, without a place in its source."""
    logger, handler = logging.getLogger("graftwood"), _Teller(logging.WARNING)
    logger.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: tell(f"warning: {message}")
            yield
    finally:
        logger.removeHandler(handler)
