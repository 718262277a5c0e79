import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import graftwood

# A module of our own, in a copy of the package, keeps these tests from compiling the engine.
CALLEE = """
from graftwood.runtime.compiling import kernel

@kernel
def step():
    return {}
"""
CALLER = """
from graftwood.callee import step
from graftwood.runtime.compiling import Entry

@Entry
def advance(count):
    return count + step()
"""


@pytest.fixture
def install(tmp_path):
    package = tmp_path / "site" / "graftwood"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(graftwood.__file__).parent, package, ignore=ignored)
    (package / "callee.py").write_text(CALLEE.format(1))
    (package / "caller.py").write_text(CALLER)
    return package


def start(package, cache, first=""):
    program = f"from graftwood.caller import advance\n{first}\nprint(advance(10))"
    settings = {"PYTHONPATH": package.parent, "GRAFTWOOD_CACHE_DIR": cache}
    return subprocess.Popen(
        [sys.executable, "-B", "-c", program],
        env=os.environ | {name: str(value) for name, value in settings.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_it_compiles_once_and_again_after_an_edit_to_a_callee(install, tmp_path):
    before = sorted(install.rglob("*"))
    out, notice = start(install, tmp_path / "cache").communicate()
    assert out == "11\n"
    assert "happens once" in notice
    assert start(install, tmp_path / "cache").communicate() == ("11\n", "")
    assert sorted(install.rglob("*")) == before
    (install / "callee.py").write_text(CALLEE.format(2))
    assert start(install, tmp_path / "cache").communicate()[0] == "12\n"


def test_processes_that_compile_at_once_leave_a_sound_cache(install, tmp_path):
    processes = [start(install, tmp_path / "cache") for _ in range(2)]
    assert [process.communicate()[0] for process in processes] == ["11\n"] * 2
    assert start(install, tmp_path / "cache").communicate() == ("11\n", "")


@pytest.mark.parametrize("blocked", ["home", "home/cache/__pycache__"])
def test_an_unwritable_cache_is_named_and_the_run_goes_on(install, tmp_path, blocked):
    # A file in a folder's place stops even the superuser.
    (tmp_path / blocked).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / blocked).touch()
    out, notice = start(install, tmp_path / "home" / "cache").communicate()
    assert out == "11\n"
    assert "GRAFTWOOD_CACHE_DIR" in notice
    assert "Traceback" not in notice


def test_a_damaged_cache_is_rebuilt(install, tmp_path):
    start(install, tmp_path / "cache").communicate()
    stored = list((tmp_path / "cache").rglob("*.nb[ic]"))
    assert stored
    for path in stored:
        path.write_bytes(b"")
    assert start(install, tmp_path / "cache").communicate()[0] == "11\n"
    assert start(install, tmp_path / "cache").communicate() == ("11\n", "")


def test_a_later_run_leaves_the_stamps_as_they_are(install, tmp_path):
    """Numba 0.61 compiles again if the time of the file has changed."""
    start(install, tmp_path / "cache").communicate()
    (stamp,) = (tmp_path / "cache").glob("*.py")
    os.utime(stamp, (1, 1))
    start(install, tmp_path / "cache").communicate()
    assert stamp.stat().st_mtime == 1


def test_old_code_is_not_kept_under_the_name_of_an_upgrade(install, tmp_path):
    upgrade = f"open({str(install / 'callee.py')!r}, 'w').write({CALLEE.format(2)!r})"
    assert start(install, tmp_path / "cache", first=upgrade).communicate()[0] == "11\n"
    assert start(install, tmp_path / "cache").communicate()[0] == "12\n"


PRESS_IN_A_CALLBACK = """
import signal
from numba.core.codegen import JITCodeLibrary as Library
signal.signal(signal.SIGINT, signal.default_int_handler)
hook = Library._object_compiled_hook
Library._object_compiled_hook = lambda *given: (signal.raise_signal(signal.SIGINT), hook(*given))
"""
ATTEMPT = """
import signal
try:
    advance(10)
except KeyboardInterrupt:
    print("interrupted")
signal.signal(signal.SIGINT, signal.SIG_IGN)
"""


def test_ctrl_c_while_llvm_calls_back_is_not_lost(install, tmp_path):
    (install / "__init__.py").write_text(PRESS_IN_A_CALLBACK)
    out, notice = start(install, tmp_path / "cache", first=ATTEMPT).communicate()
    assert out == "interrupted\n11\n"
    assert "Traceback" not in notice
