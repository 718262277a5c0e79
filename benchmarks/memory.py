"""Resident memory over one long fit, on a noisy table that no formula solves. It needs Linux.

The kernels are compiled in another process, so that the compiler's memory is not counted.
"""

import argparse
import multiprocessing
import re
from pathlib import Path

from sklearn.datasets import make_friedman1

from graftwood import SymbolicRegressor
from graftwood.problems.regression.solving import compile_kernels
from graftwood.problems.requests import Progress

_SAMPLES = 20


def megabytes(field: str) -> float:
    """``VmRSS`` is the resident memory now, and ``VmHWM`` its peak."""
    (kibibytes,) = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--rows", type=int, default=3000)
    parser.add_argument("--jobs", type=int, default=1)
    options, samples = parser.parse_args(), []

    def sample(progress: Progress) -> None:
        if progress.fraction * _SAMPLES >= len(samples):
            samples.append(resident := megabytes("VmRSS"))
            print(f"{progress.seconds:7.1f} {progress.evaluations:13,} {resident:7.1f}", flush=True)

    compiler = multiprocessing.get_context("spawn").Process(target=compile_kernels)
    compiler.start()
    compiler.join()
    X, y = make_friedman1(options.rows, noise=1.0, random_state=0)
    print(f"{'seconds':>7} {'candidates':>13} {'MB':>7}")
    model = SymbolicRegressor(max_time=options.seconds, n_jobs=options.jobs, random_state=0)
    model.fit(X, y, callback=sample)
    growth = samples[-1] - samples[len(samples) // 2]
    print(f"peak {megabytes('VmHWM'):.1f} MB; {growth:+.1f} MB over the second half")


if __name__ == "__main__":
    main()
