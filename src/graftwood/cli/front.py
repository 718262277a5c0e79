"""The result of a fit as text: the best formula at each size, then the chosen one."""

import sys
import textwrap

from rich.console import Console

from graftwood.cli.messages import one_line
from graftwood.models.model import LOSS_LABELS, Model

_NARROWEST = 40


def show_front(model: Model, console: Console) -> None:
    """Print with ``Console.out``, which reads no markup in names and breaks no lines."""
    width = max(console.width, _NARROWEST) if console.is_terminal else sys.maxsize
    label = f"training {LOSS_LABELS[model.loss]}"
    headings = f"  size  {label}  "
    console.out(f"\n{headings}formula", style="bold", highlight=False)
    for position, row in enumerate(model.front):
        chosen = position == model.chosen
        mark = ">" if chosen else " "
        lines = textwrap.fill(
            one_line(str(row.formula)),
            width,
            initial_indent=f"{mark} {row.formula.size:4}  {row.loss:{len(label)}.3e}  ",
            subsequent_indent=" " * len(headings),
            break_on_hyphens=False,
        )
        console.out(lines, style="bold green" if chosen else None, highlight=False)
    console.out("\n" + one_line(f"{model.target} = {model.formula}"), style="bold", highlight=False)
