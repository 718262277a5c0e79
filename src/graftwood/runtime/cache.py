"""Keeping machine code between runs, so that compiling is a one-off.

Numba's own cache misses an edit to a callee in another file, and two processes can poison it. So
each function is cached as if it lived in a file named by a hash of every source that its module
imports, has one signature, and compiles under a file lock.
"""

import hashlib
import logging
import os
import pickle
import re
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import filelock
import numba
import platformdirs
from numba.core import event

from graftwood.runtime.interrupts import interrupts_between_passes
from graftwood.runtime.processor import processor

CACHE_VARIABLE = "GRAFTWOOD_CACHE_DIR"

_ONCE = "Compiling graftwood's kernels for this processor. It takes some seconds, and happens once."
_EVERY_TIME = (
    "Compiling graftwood's kernels. They cannot be kept in {folder}, so every run will compile "
    f"them; set {CACHE_VARIABLE} to a writable folder to compile once."
)
# Waiting longer than this for the lock means that another process is compiling.
_PATIENCE_SECONDS = 1.0
_IMPORT = re.compile(rb"from (graftwood[\w.]*) import (\([^)]*\)|.*)")
_ONE_THREAD_AT_A_TIME = threading.RLock()


def compile_once(function: Any, jit: Callable[..., Any]) -> Any:
    """``jit(cache=...)(function)``, from the cache if it is there."""
    root = os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("graftwood", False)
    folder = Path(root).absolute()
    with _ONE_THREAD_AT_A_TIME:
        try:
            # Numba writes here, and raises no OSError if it cannot.
            (inner := folder / "__pycache__").mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=inner).close()
            with _locked(folder), event.install_listener("numba:compile", _Notice()):
                stamp = folder / f"kernels_{fingerprint(function.__module__)}.py"
                # Not touch: older versions of Numba would take a new time for an edit.
                stamp.open("a").close()
                return _load_or_compile(function, jit, stamp)
        except OSError:
            _announce(_EVERY_TIME.format(folder=folder))
            with interrupts_between_passes():
                return jit(cache=False)(function)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    lock = filelock.FileLock(folder / "lock")
    try:
        held = lock.acquire(timeout=_PATIENCE_SECONDS)
    except filelock.Timeout:
        _announce(_ONCE)
        held = lock.acquire()
    with held:
        yield


@interrupts_between_passes()
def _load_or_compile(function: FunctionType, jit: Callable[..., Any], stamp: Path) -> Any:
    # Numba keeps its cache beside the file that a function claims to come from.
    moved = FunctionType(function.__code__.replace(co_filename=str(stamp)), function.__globals__)
    try:
        return jit(cache=True)(moved)
    except EOFError, pickle.UnpicklingError:
        # A power cut can leave a file short.
        for damaged in list(stamp.parent.rglob(f"{stamp.stem}.*.nb?")):
            damaged.unlink()
        return jit(cache=True)(moved)


@cache
def fingerprint(module: str) -> str:
    """A hash of all that the module's machine code depends on, as it was when first asked for."""
    digest = hashlib.sha256(repr((sys.version, numba.__version__, processor())).encode())
    reached = [module]
    for name in reached:
        text, imports = _source(name)
        digest.update(text)
        reached += [other for other in imports if other not in reached]
    return digest.hexdigest()[:16]


@cache
def _source(module: str) -> tuple[bytes, list[str]]:
    """A module's text, and all names in the package that it imports; some are not modules."""
    path = Path(__file__).parents[2].joinpath(*module.split(".")).with_suffix(".py")
    text = path.read_bytes() if path.is_file() else b""
    names = []
    for origin, listed in _IMPORT.findall(text):
        names += [origin, *(origin + b"." + name for name in re.findall(rb"\w+", listed))]
    return text, [name.decode() for name in names]


@cache
def _announce(message: str) -> None:
    logging.getLogger("graftwood").warning(message)


class _Notice(event.Listener):  # type: ignore[misc]
    """Speaks only if Numba does compile, and so not when it loads from the cache."""

    def on_start(self, _: Any) -> None:
        _announce(_ONCE)

    def on_end(self, _: Any) -> None:
        pass
