"""What a fit shows while it runs and when it ends."""

import io
import logging
import warnings
from types import SimpleNamespace

import pytest
from rich.console import Console
from rich.text import Text

from graftwood.cli.front import show_front
from graftwood.cli.messages import library_notices
from graftwood.cli.progress import progress_display
from graftwood.formulas.formula import Formula
from graftwood.models.model import FrontRow, Model

NAMES = ("[/red] :smile:", "x")
LONG = Formula.parse(" + ".join(["0.123456789*x*`[/red] :smile:`"] * 5), NAMES)
FRONT = (FrontRow(Formula.parse("2.5", NAMES), 1.75), FrontRow(LONG, 2e-9))
MODEL = Model(NAMES, True, "[bold]y\x1b", FRONT, 1, {})


def console(terminal):
    return Console(file=io.StringIO(), force_terminal=terminal, width=70)


def progress(seconds):
    return SimpleNamespace(
        evaluations=12_000, seconds=seconds, fraction=0.25, loss=0.5, loss_name="mse", formula=LONG
    )


def test_a_piped_front_has_one_plain_line_for_each_size():
    show_front(MODEL, piped := console(terminal=False))
    assert piped.file.getvalue().splitlines() == [
        "",
        "  size  training MSE  formula",
        "     1     1.750e+00  2.5",
        f">   29     2.000e-09  {LONG}",
        "",
        f"[bold]y\\x1b = {LONG}",
    ]


def test_a_terminal_wraps_the_front_but_not_the_chosen_formula():
    show_front(MODEL, terminal := console(terminal=True))
    *front, chosen = Text.from_ansi(terminal.file.getvalue()).plain.splitlines()
    assert max(map(len, front)) <= terminal.width
    assert Formula.parse(chosen.partition(" = ")[2], NAMES) == LONG


def test_piped_progress_is_plain_and_sparse():
    with progress_display(piped := console(terminal=False)) as show:
        for tenths in range(6000):
            show(progress(tenths / 10))
    lines = piped.file.getvalue().splitlines()
    assert lines[1] == " 25%  2.0 s  12,000 formulas  best MSE 5.000e-01"
    assert len(lines) == 15


def test_a_terminal_shows_the_best_formula_so_far():
    with progress_display(terminal := console(terminal=True)) as show:
        show(progress(1.0))
    assert "12,000 formulas" in terminal.file.getvalue()
    assert "0.123456789*x*`[/red] :smile:`" in terminal.file.getvalue()


@pytest.mark.filterwarnings("default")
def test_the_librarys_notices_are_plain_lines(capsys):
    with library_notices():
        logging.getLogger("graftwood").warning("Compiling, %s.", "once")
        warnings.warn("stopped early", stacklevel=1)
    assert capsys.readouterr().err == "Compiling, once.\nwarning: stopped early\n"
