"""The result of a fit as text: the best formula at each size, then the chosen one."""

import sys
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from rich.console import Console

from graftwood.cli.messages import one_line
from graftwood.models.classifying import Classifier
from graftwood.models.model import LOSS_LABELS, Model, Row

_NARROWEST = 40


def show_front(model: Model | Classifier, console: Console, report: Sequence[str] = ()) -> None:
    """Print with ``Console.out``, which reads no markup in names and breaks no lines."""
    width = max(console.width, _NARROWEST) if console.is_terminal else sys.maxsize
    label = f"training {LOSS_LABELS[model.loss]}"
    headings = f"  size  {label}  "
    is_one = isinstance(model, Model)
    console.out(f"\n{headings}{'formula' if is_one else 'columns'}", style="bold", highlight=False)
    rows: Sequence[Row] = model.front
    for position, row in enumerate(rows):
        chosen = position == model.chosen
        mark = ">" if chosen else " "
        names = (model.inputs[at] for at in replace(model, chosen=position).columns)
        lines = textwrap.fill(
            one_line(str(row.formulas[0]) if is_one else ", ".join(names) or "none"),
            width,
            initial_indent=f"{mark} {row.size:4}  {row.loss:{len(label)}.3e}  ",
            subsequent_indent=" " * len(headings),
            break_on_hyphens=False,
        )
        console.out(lines, style="bold green" if chosen else None, highlight=False)
    if report:
        console.out("\n" + "\n".join(report), highlight=False)
    console.out("\n" + "\n".join(map(one_line, model.rule())), style="bold", highlight=False)
