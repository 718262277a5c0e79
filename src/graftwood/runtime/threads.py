"""Sharing a range of slots among threads. Kernels release the GIL, so plain threads scale."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import Self

from joblib import cpu_count

from graftwood.errors import InputError


def thread_count(n_jobs: int | None) -> int:
    """As in scikit-learn, ``None`` is one thread, -1 all cores and -2 all but one."""
    if n_jobs is None or n_jobs == 1:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs is {n_jobs!r}; give a number of threads, or -1 for all cores")
    cores = int(cpu_count())
    return min(int(n_jobs), cores) if n_jobs > 0 else max(cores + 1 + int(n_jobs), 1)


class Workers:
    """Threads that last for a ``with`` block, so that none is alive at a later fork."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count - 1) if count > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown()

    def share(self, job: Callable[[int, int, int], object], first: int, last: int) -> None:
        """Call ``job(worker, first, last)`` on equal parts; the calling thread takes the first."""
        if not self._pool:
            job(0, first, last)
            return
        cuts = [first + (last - first) * part // self.count for part in range(self.count + 1)]
        others = [self._pool.submit(job, at, cuts[at], cuts[at + 1]) for at in range(1, self.count)]
        job(0, cuts[0], cuts[1])
        for other in others:
            other.result()
