"""The decorators of compiled code."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numba
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic

from graftwood.runtime.cache import compile_once, fingerprint
from graftwood.runtime.references import lighten

# Without Numba's runtime a kernel cannot allocate, and pays for no reference counts.
_OPTIONS = {"error_model": "numpy", "_nrt": False}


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


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Let compiled code call this function. From Python it stays a plain function."""
    return cast(Callable[P, R], _Kernel(function, inline=False))


def inlined[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """A kernel so small and hot that a call would cost more than its body."""
    return cast(Callable[P, R], _Kernel(function, inline=True))


class Entry[**P, R]:
    """A kernel that Python calls, without the GIL. Its first call fixes its argument types."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._compiled: Callable[..., R] | None = None
        self.__doc__ = function.__doc__
        # Now, since an upgrade or an edit may replace the files before the first call.
        fingerprint(function.__module__)

    def __call__(self, *arguments: P.args, **_: P.kwargs) -> R:
        if self._compiled is None:
            signature = tuple(lighten(numba.typeof(argument)) for argument in arguments)
            jit = partial(numba.njit, [signature], nogil=True, no_cfunc_wrapper=True, **_OPTIONS)
            self._compiled = compile_once(self._function, jit)
        return self._compiled(*arguments)


def routine(function: Callable[..., None], signature: Any) -> Any:
    """Compile a C function. Kernels get its ``address`` as data, so one kernel serves many."""
    return compile_once(function, partial(numba.cfunc, signature, **_OPTIONS))


@intrinsic  # type: ignore[untyped-decorator]
def pick(typing_context: Any, condition: Any, yes: Any, no: Any) -> Any:
    """In a kernel, ``yes if condition else no`` for integers, with no branch to mispredict."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen = builder.select(*values)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return numba.int64(numba.boolean, numba.int64, numba.int64), generate
