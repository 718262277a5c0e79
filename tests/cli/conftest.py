import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from graftwood.cli.app import main
from graftwood.formulas.formula import Formula
from graftwood.models.file import write_model
from graftwood.models.model import FrontRow, Model


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def error(self):
        """The message of a refusal, which is the last line and the only one of its kind."""
        assert (self.status, self.out) == (1, "")
        assert self.err.count("error: ") == 1
        assert self.err.splitlines()[-1].startswith("error: ")
        return self.err.splitlines()[-1].removeprefix("error: ")


@pytest.fixture(autouse=True)
def plain_terminal_in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")


@pytest.fixture
def run(monkeypatch, capsys):
    """Run a command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["graftwood", *map(str, arguments)])
        monkeypatch.setattr(sys, "excepthook", sys.excepthook)
        with pytest.raises(SystemExit) as caught:
            main()
        return Outcome(caught.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def start():
    """Start a command in a new process."""

    def start(*arguments, python_options=()):
        program = "from graftwood.cli.process import main; main()"
        return subprocess.Popen(
            [sys.executable, *python_options, "-c", program, *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    return start


@pytest.fixture
def save():
    """Write model.json over the inputs a, b and c, and table.csv."""

    def save(formula, table, *, target="y", inputs=("a", "b", "c"), named=True):
        front = (FrontRow(Formula.parse(formula, inputs), 0.0),)
        write_model(Model(inputs, named, target, front, 0, {}), "model.json")
        Path("table.csv").write_text(table, encoding="utf-8")
        return "model.json", "table.csv"

    return save
