"""Running all the points of a sweep, in as many processes as there are cores."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from pathlib import Path

from joblib import Parallel, delayed

from graftwood.errors import InputError
from graftwood.runtime.threads import thread_count
from graftwood.studies.journal import open_journal
from graftwood.studies.study import Point, Study
from graftwood.studies.trials import Record, Trial

_WATCH_SECONDS = 0.5

Findings = Sequence[tuple[Point, Sequence[Record]]]


def check_sweepable(study: Study) -> None:
    """Refuse a study that varies nothing."""
    if not study.points:
        raise InputError(
            f'"{study.path}" has nothing to sweep; add a [sweep] or [grid] table with a line such '
            'as population_size = [50, 100], or use "graftwood run"'
        )


def sweep(study: Study, folder: Path, n_jobs: int, on_run: Callable[[int, int], None]) -> Findings:
    """Each point with its records. Runs that the folder holds already are not made again.

    ``on_run`` gets the number of runs done and of all runs, at the start and after each.
    """
    # Points that come to the same keys, as each sweep does at the study's own value, share runs.
    trials = {point.trial.fingerprint: point.trial for point in study.points}
    wanted = [(name, seed) for name, trial in trials.items() for seed in trial.seeds(study.runs)]
    with open_journal(folder, trials.keys()) as journal:
        due = [run for run in wanted if run not in journal.records]
        on_run(done := len(wanted) - len(due), len(wanted))
        for name, record in _in_parallel([(trials[name], seed) for name, seed in due], n_jobs):
            journal.add(name, record)
            on_run(done := done + 1, len(wanted))

    def records(trial: Trial) -> list[Record]:
        return [journal.records[trial.fingerprint, seed] for seed in trial.seeds(study.runs)]

    return [(point, records(point.trial)) for point in study.points]


def _in_parallel(runs: Sequence[tuple[Trial, int]], n_jobs: int) -> Iterator[tuple[str, Record]]:
    parallel = Parallel(
        min(thread_count(n_jobs), len(runs) or 1),
        return_as="generator_unordered",
        initializer=_start_worker,
        initargs=(os.getpid(),),
    )
    try:
        yield from parallel(delayed(_run)(*run) for run in runs)
    except BrokenExecutor as error:
        raise InputError(
            "a worker was killed, perhaps for want of memory; go on with fewer --jobs"
        ) from error


def _run(trial: Trial, seed: int) -> tuple[str, Record]:
    record = trial.run(seed).record
    if record["stop_reason"] == "interrupted":
        raise KeyboardInterrupt  # A run that was cut short must not count as finished.
    return trial.fingerprint, record


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
