"""``graftwood fit`` from a table to a saved model, on the real estimator."""

import math
import os
import runpy
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from graftwood.formulas.formula import Formula
from graftwood.models.file import read_model

EXAMPLES = Path(__file__).parents[2] / "examples"
PENDULUM = EXAMPLES / "data" / "pendulum.csv"
FIT = ("fit", PENDULUM, "--target", "period")
QUICK = ("--seed", 0, "--max-evaluations", 2000)


@pytest.fixture
def noisy():
    """A table that no formula fits exactly, so that a search uses its whole budget."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(1, 3, (100, 2)), columns=["a", "b"])
    table.assign(y=table.a * table.b + random.normal(0, 0.1, 100)).to_csv("noisy.csv", index=False)
    return "fit", "noisy.csv", "--target", "y"


def test_the_example_table_is_what_its_script_makes():
    made = runpy.run_path(str(EXAMPLES / "make_pendulum.py"))["pendulums"]()
    pd.testing.assert_frame_equal(pd.read_csv(PENDULUM), made)


def test_finds_the_pendulum_law_and_predicts_far_outside_the_table(run):
    status, out, err = run(*FIT, "--seed", 0, "--max-evaluations", 50_000, "--out", "model.json")
    assert status == 0
    assert "\x1b" not in out + err
    model = read_model("model.json")
    target, _, formula = out.splitlines()[-1].partition(" = ")
    assert (target, Formula.parse(formula, model.inputs)) == ("period", model.formula)
    assert all(f"{row.loss:.3e}  {row.formula}\n" in out for row in model.front)

    Path("far.csv").write_text("g,length\n0.01,400\n")
    header, value = run("predict", "model.json", "far.csv").out.split()
    assert (header, float(value)) == ("period", pytest.approx(400 * math.pi, rel=1e-4))


def test_defaults_are_the_estimators(run):
    from graftwood import SymbolicRegressor

    run(*FIT, *QUICK, "--out", "command.json")
    table = pd.read_csv(PENDULUM, dtype=str).map(float)
    estimator = SymbolicRegressor(random_state=0, max_evaluations=2000)
    estimator.fit(table.drop(columns="period"), table["period"]).save("python.json")
    assert read_model("command.json") == read_model("python.json")


def test_options_reach_the_estimator(run):
    options = "--functions +,mul --max-size 7 --jobs 2 --max-time 60 --ignore g --weights mass"
    assert run(*FIT, *QUICK, *options.split(), "--out", "model.json").status == 0
    model = read_model("model.json")
    assert model.inputs == ("length",)
    assert len(model.settings["functions"]) == 2
    assert [model.settings[name] for name in ("max_size", "n_jobs", "max_time")] == [7, 2, 60]
    table = pd.read_csv(PENDULUM)
    errors = (model.predict(table[["length"]]) - table["period"]) ** 2
    assert model.front[model.chosen].loss == pytest.approx(np.average(errors, weights=table.mass))


def test_unknown_function(run):
    error = run(*FIT, "--functions", "add, sqr").error
    assert error == 'unknown function "sqr"; did you mean "sqrt"?'


def test_the_loss_that_was_asked_for_is_shown_and_saved(run, noisy):
    status, out, _ = run(*noisy, *QUICK, "--loss", "mae", "--out", "model.json")
    model, table = read_model("model.json"), pd.read_csv("noisy.csv")
    assert (status, model.loss) == (0, "mae")
    assert "training MAE" in out
    errors = (model.predict(table[["a", "b"]]) - table["y"]).abs()
    assert model.front[model.chosen].loss == pytest.approx(errors.mean())


def test_unknown_loss(run):
    assert run(*FIT, "--loss", "hubber").error == 'unknown loss "hubber"; did you mean "huber"?'


def test_a_failed_save_still_shows_the_formulas(run, monkeypatch):
    def fail(source, destination):
        raise OSError(28, "No space left on device")

    # A first fit fills the compile cache, which replaces files too.
    shown = run(*FIT, *QUICK).out
    monkeypatch.setattr(os, "replace", fail)
    status, out, err = run(*FIT, *QUICK, "--out", "model.json")
    assert (status, out) == (1, shown)
    assert 'error: cannot write "model.json": No space left on device' in err


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_prints_and_saves_the_best_so_far(start, noisy):
    with start(*noisy, "--max-time", 120, "--out", "model.json") as process:
        next(line for line in process.stderr if "best MSE" in line)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert process.returncode == 130
    assert "Traceback" not in err
    assert out.splitlines()[-1] == f"y = {read_model('model.json').formula}"
