"""How many runs are done: a live bar on a terminal, and a few plain lines anywhere else."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

_LOGGED_STEPS = 10

Tally = Callable[[int, int, str], None]


@contextmanager
def tally_display(console: Console) -> Iterator[Tally]:
    """A function of the runs that are done, the runs in all, and a note on the current one."""
    if not console.is_interactive:
        yield _TallyLog(console)
        return
    counts = BarColumn(20), MofNCompleteColumn(), TextColumn("runs"), TimeElapsedColumn()
    note = TextColumn("{task.description}", markup=False)
    with Progress(*counts, note, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total, text: bar.update(
            task, completed=done, total=total, description=text
        )


class _TallyLog:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._step = 0

    def __call__(self, done: int, total: int, _: str) -> None:
        if (step := done * _LOGGED_STEPS // total) > self._step:
            self._step = step
            self._console.out(f"{done:,} of {total:,} runs", highlight=False)
