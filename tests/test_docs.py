"""The manual's code runs, and its reference is complete."""

import re
import runpy
from dataclasses import fields
from pathlib import Path

import pytest

from graftwood import gp
from graftwood.cli.app import app

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SWEEP = re.compile(r"^graftwood sweep (examples/\S+)$", re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def script_of(page):
    """The page's Python blocks, each at its own line, so that a traceback points into the page."""
    text, script = page.read_text("utf-8"), ""
    for block in BLOCK.finditer(text):
        script += "\n" * (text.count("\n", 0, block.start(1)) - script.count("\n")) + block[1]
    return script


@pytest.mark.parametrize("page", list(filter(script_of, PAGES)), ids=lambda page: page.name)
def test_the_python_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The blocks may read what the page's sweeps write.
    for study in SWEEP.findall(page.read_text("utf-8")):
        app(["sweep", str(ROOT / study), "--runs", "3", "--jobs", "1"], standalone_mode=False)
    (script := tmp_path / f"{page.name}.py").write_text(script_of(page), "utf-8")
    runpy.run_path(str(script), run_name="__main__")


def test_the_reference_has_every_setting_with_its_default():
    page = (ROOT / "docs/toolkit.md").read_text("utf-8").replace('"', "'")
    rows = [f"| `{field.name}` | `{field.default!r}` |" for field in fields(gp.Settings)]
    assert [row for row in rows if row not in page] == []
