"""Spreading slow Python calls over processes."""

import dis
import warnings
from collections.abc import Callable, Iterable
from types import FunctionType
from typing import Any

from joblib import Parallel, delayed

from graftwood.errors import InputError


def in_processes(
    job: Callable[..., Any], tasks: Iterable[Any], count: int, is_late: Callable[[], bool]
) -> list[Any]:
    """The results in order, up to the first that comes late."""
    results: list[Any] = []
    coming = Parallel(count, return_as="generator")(delayed(job)(*task) for task in tasks)
    try:
        for result in coming:
            results.append(result)
            if is_late():
                break
    except BaseException:
        # A terminal sends Ctrl-C to the workers too, and they fail in more than one way.
        if not is_late():
            raise
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of the dropped tasks.
            coming.close()
    return results


def refuse_nonlocal(calls: Iterable[Any]) -> None:
    """In a worker, each function has its own copy of a variable that several share here."""
    for call in calls:
        if isinstance(call, FunctionType) and call.__closure__:
            for step in dis.get_instructions(call):
                if step.opname == "STORE_DEREF" and step.argval in call.__code__.co_freevars:
                    raise InputError(
                        f'"{call.__name__}" assigns the nonlocal "{step.argval}", which functions '
                        "cannot share in another process; keep it in an object, or set n_jobs=1"
                    )
