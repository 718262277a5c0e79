"""What each command has to load before it can start."""

from importlib.metadata import version

HEAVY = {"numba", "llvmlite", "sklearn", "sympy", "scipy"}


def imported_by(start, *arguments):
    process = start(*arguments, python_options=["-X", "importtime"])
    _, log = process.communicate()
    packages = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "typer" in packages
    return process.returncode, packages


def test_version(run):
    assert run("--version") == (0, f"graftwood {version('graftwood')}\n", "")


def test_help_loads_no_numerical_library(start):
    status, packages = imported_by(start, "fit", "--help")
    assert status == 0
    assert not packages & (HEAVY | {"pandas", "numpy"})


def test_predict_loads_no_engine(start, save):
    status, packages = imported_by(start, "predict", *save("a", "a\n1\n"))
    assert status == 0
    assert not packages & HEAVY


def test_a_mistake_in_the_table_is_found_before_the_engine_loads(start):
    status, packages = imported_by(start, "fit", "absent.csv", "--target", "y")
    assert status == 1
    assert not packages & HEAVY
