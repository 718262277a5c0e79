"""The decorators of compiled code, and the cache that makes compiling a one-off.

Numba's own cache misses an edit to a callee in another file, and two processes can poison it. So
each entry point is cached as if it lived in a folder named by a hash of all sources, has one
signature, and compiles under a file lock.
"""

import hashlib
import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar, cast

import filelock
import numba
import platformdirs
from numba.core import event
from numba.core.registry import CPUDispatcher

from graftwood.runtime.processor import processor
from graftwood.runtime.references import lighten

P = ParamSpec("P")
R = TypeVar("R")

CACHE_VARIABLE = "GRAFTWOOD_CACHE_DIR"
# Without Numba's runtime a kernel cannot allocate, and pays for no reference counts.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_LOG = logging.getLogger("graftwood")
_ONE_AT_A_TIME = threading.RLock()


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], inline: bool) -> None:
        wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        options = {"nopython": True, "forceinline": inline, **wrappers, **_OPTIONS}
        super().__init__(function, targetoptions=options)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # Numba would compile the function again for each constant that it is called with.
        return super().get_call_template(tuple(map(numba.types.unliteral, arguments)), keywords)

    def __call__(self, *arguments: Any) -> Any:
        return self.py_func(*arguments)


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Let compiled code call this function. From Python it stays a plain function."""
    return cast(Callable[P, R], _Kernel(function, inline=False))


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel so small and hot that a call would cost more than its body."""
    return cast(Callable[P, R], _Kernel(function, inline=True))


class Entry(Generic[P, R]):
    """A kernel that Python calls, without the GIL. Its first call fixes its argument types."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._compiled: Callable[..., R] | None = None
        self.__doc__ = function.__doc__

    def __call__(self, *arguments: P.args, **_: P.kwargs) -> R:
        if self._compiled is None:
            signature = tuple(lighten(numba.typeof(argument)) for argument in arguments)
            decorate = _jit(numba.njit, [signature], nogil=True, no_cfunc_wrapper=True)
            self._compiled = _compile(self._function, self._function.__name__, decorate)
        return self._compiled(*arguments)


def routine(function: Callable[..., None], name: str, signature: Any) -> Any:
    """Compile a C function. Kernels get its ``address`` as data, so one kernel serves many."""
    return _compile(function, name, _jit(numba.cfunc, signature))


def _jit(decorator: Any, signature: Any, **options: bool) -> Callable[[Any, bool], Any]:
    return lambda function, cached: decorator(signature, cache=cached, **_OPTIONS, **options)(
        function
    )


def _compile(function: Any, name: str, decorate: Callable[[Any, bool], Any]) -> Any:
    folder = cache_folder()
    with _ONE_AT_A_TIME, ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _lock(stack, folder)
            (stamp := folder / "kernels.py").touch()
            with event.install_listener("numba:compile", _Notice(_ONCE)):
                return decorate(_moved(function, name, stamp), True)
        except OSError:
            _announce(_EVERY_TIME.format(folder=folder.parent))
            return decorate(function, False)


def _lock(stack: ExitStack, folder: Path) -> None:
    lock = filelock.FileLock(folder / "lock")
    try:
        stack.enter_context(lock.acquire(timeout=_PATIENCE_SECONDS))
    except filelock.Timeout:
        _announce(_ONCE)
        stack.enter_context(lock)


def _moved(function: FunctionType, name: str, path: Path) -> FunctionType:
    """A copy that claims to come from ``path``, beside which Numba then keeps its cache."""
    copy = FunctionType(function.__code__.replace(co_filename=str(path)), function.__globals__)
    copy.__qualname__ = name
    return copy


def cache_folder() -> Path:
    """Where the machine code for these sources and this processor is kept."""
    root = os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("graftwood", False)
    return Path(root).absolute() / _fingerprint()


@cache
def _fingerprint() -> str:
    digest = hashlib.sha256(repr((sys.version, numba.__version__, processor())).encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        if b"graftwood.runtime" in (text := source.read_bytes()) or "primitives" in source.parts:
            digest.update(text)
    return digest.hexdigest()[:16]


_PATIENCE_SECONDS = 1.0
_ONCE = "Compiling graftwood's kernels for this processor. It takes some seconds, and happens once."
_EVERY_TIME = (
    "Compiling graftwood's kernels. They cannot be kept in {folder}, so every run will compile "
    f"them; set {CACHE_VARIABLE} to a writable folder to compile once."
)


@cache
def _announce(message: str) -> None:
    _LOG.warning(message)


class _Notice(event.Listener):  # type: ignore[misc]
    """Speaks only if Numba does compile, and so not when it loads from the cache."""

    def __init__(self, message: str) -> None:
        self._message = message

    def on_start(self, _: Any) -> None:
        _announce(self._message)

    def on_end(self, _: Any) -> None:
        pass
