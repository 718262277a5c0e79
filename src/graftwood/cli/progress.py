"""How a search is going: a live bar on a terminal, and a few plain lines anywhere else."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console, Group
from rich.constrain import Constrain
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from graftwood.cli.messages import counted, one_line
from graftwood.models.model import LOSS_LABELS

if TYPE_CHECKING:
    from graftwood.problems.requests import Progress

_BAR_WIDTH = 20
_SHORTEST_GAP_SECONDS, _LONGEST_GAP_SECONDS = 2.0, 60.0


@contextmanager
def progress_display(console: Console) -> Iterator[Callable[[Progress], None]]:
    """A callback for the estimator's ``fit``, which shows on ``console``."""
    if not console.is_interactive:
        yield _ProgressLog(console)
        return
    starting = Spinner("line", "Starting")
    with Live(starting, console=console, transient=True, redirect_stdout=False) as live:
        # A terminal echoes Ctrl-C as ^C. If that wrapped, a line of the bar would stay behind.
        yield lambda progress: live.update(Constrain(_bar(progress), console.width - len("^C ")))


class _ProgressLog:
    """Writes less and less often, so that a long search leaves a short log."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._due = 0.0

    def __call__(self, progress: Progress) -> None:
        if progress.seconds < self._due:
            return
        gap = min(max(progress.seconds, _SHORTEST_GAP_SECONDS), _LONGEST_GAP_SECONDS)
        self._due = progress.seconds + gap
        self._console.out(_summary(progress), highlight=False)


def _bar(progress: Progress) -> Group:
    line = Table.grid(padding=(0, 1))
    line.add_row(
        ProgressBar(total=1, completed=progress.fraction, width=_BAR_WIDTH),
        Text(_summary(progress), no_wrap=True),
    )
    formula = Text(one_line(str(progress.formula)), "dim", no_wrap=True, overflow="ellipsis")
    return Group(line, formula)


def _summary(progress: Progress) -> str:
    return (
        f"{progress.fraction:4.0%}  {progress.seconds:.1f} s  "
        f"{counted(progress.evaluations, 'formula')}  "
        f"best {LOSS_LABELS[progress.loss_name]} {progress.loss:.3e}"
    )
