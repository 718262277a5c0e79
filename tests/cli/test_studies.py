"""``graftwood run`` and ``graftwood sweep``."""

import csv
import json
import signal
from pathlib import Path

import pytest
from filelock import FileLock

EXAMPLES = Path(__file__).parents[2] / "examples"
SWEEP = """
runs = 3
[problem]
kind = "regression"
data = "rows.csv"
target_column = "y"
[settings]
population_size = 20
generations = 2
[variants.-a]
[sweep]
population_size = [10, 20]
generations = [1, 2]
"""


@pytest.fixture
def study():
    Path("rows.csv").write_text("=x,y\n1,2\n2,5\n3,10\n")
    Path("study.toml").write_text(SWEEP)
    return "study.toml"


def json_lines(outcome):
    assert outcome.status == 0
    return [json.loads(line, parse_constant=pytest.fail) for line in outcome.out.splitlines()]


def timeless(records):
    return [{**record, "seconds": None} for record in records]


def rows_of(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_json_has_a_line_for_each_run_and_any_run_repeats_alone(run):
    command = "run", EXAMPLES / "iris_threshold.toml", "--set", "generations=3", "--json"
    lines = json_lines(run(*command, "--runs", 3))
    wanted = {"best", "fitness", "evaluations", "seconds", "test_accuracy", "cache_hits"}
    assert wanted <= lines[0].keys()
    assert len({line["best"] for line in lines}) == 3
    assert timeless(json_lines(run(*command, "--runs", 1, "--set", "seed=2"))) == timeless(
        lines[2:]
    )


def test_an_infinite_fitness_is_null(run, study):
    Path("rows.csv").write_text("x,y\n1,1e300\n2,-1e300\n")
    assert json_lines(run("run", study, "--json"))[0]["fitness"] is None
    assert run("run", study, "--out", "out").status == 0


def test_a_population_beyond_any_memory_is_one_line(run, study):
    assert "more memory" in run("run", study, "--set", f"population_size={10**15}").error


def test_a_run_shows_progress_and_a_summary(run, study):
    outcome = run("run", study)
    assert "3 of 3 runs" in outcome.err
    assert "-a: 3 runs" in outcome.out
    assert "95% interval" in outcome.out


@pytest.mark.parametrize(
    ("name", "own"),
    [("iris_one_vs_all", {"confusion", "pairs"}), ("quadratic", {"fit"}), ("maze", {"path"})],
)
def test_out_gets_the_plots_that_suit_the_problem(run, name, own):
    assert run("run", EXAMPLES / f"{name}.toml", "--runs", 2, "--out", "a/b").status == 0
    assert {p.stem for p in Path("a/b").glob("*.png")} == {"runs", "tree", "history", "sizes", *own}
    assert [row["seed"] for row in rows_of("a/b/runs.csv")] == ["0", "1"]


def test_out_never_replaces_the_data_or_a_file(run, study):
    assert "it is a file" in run("run", study, "--out", study).error
    Path("rows.csv").rename("runs.csv")
    assert "is the data" in run("run", study, "--set", "data=runs.csv", "--out", ".").error


def test_a_sweep_saves_its_runs_and_means_and_plots(run, study):
    assert "population_size = 10" in run("sweep", study, "--jobs", 1).out
    folder = Path("study-results")
    runs, summary = rows_of(folder / "sweep.csv"), rows_of(folder / "summary.csv")
    assert (len(runs), len(summary)) == (12, 4)
    assert float(summary[0]["mean"]) == pytest.approx(
        sum(float(r["fitness"]) for r in runs[:3]) / 3
    )
    assert {row["variant"] for row in runs} == {"'-a"}
    assert {path.stem for path in folder.glob("*.png")} == {"population_size", "generations"}
    # The two sweeps meet at the study's own settings.
    assert len((folder / "journal.jsonl").read_bytes().splitlines()) == 9


def test_a_sweep_goes_on_from_half_a_line_and_in_parallel_finds_the_same(run, study):
    run("sweep", study, "--jobs", 1)
    before, journal = rows_of("study-results/sweep.csv"), Path("study-results/journal.jsonl")
    lines = journal.read_bytes().splitlines(keepends=True)
    journal.write_bytes(b"".join(lines[:2]) + lines[2][:30])
    assert run("sweep", study, "--jobs", 2).status == 0
    after = rows_of("study-results/sweep.csv")
    assert after[:2] == before[:2]
    assert timeless(after) == timeless(before)


def test_a_sweep_takes_more_runs_but_no_other_settings_or_data(run, study):
    command = "sweep", study, "--jobs", 1
    run(*command, "--runs", 1)
    assert run(*command, "--runs", 2).status == 0
    assert "other settings or data" in run(*command, "--set", "champions=0.5").error
    Path("rows.csv").write_text("=x,y\n1,2\n2,5\n3,11\n")
    assert "other settings or data" in run(*command).error


def test_a_sweep_refuses_a_busy_or_damaged_folder_and_a_study_with_nothing_to_vary(run, study):
    assert "nothing to sweep" in run("sweep", EXAMPLES / "maze.toml").error
    with FileLock("journal.lock"):
        assert "another sweep" in run("sweep", study, "--out", ".").error
    Path("journal.jsonl").write_text("{]\n")
    assert "is damaged" in run("sweep", study, "--out", ".").error


def test_ctrl_c_ends_all_the_runs_and_keeps_those_so_far(start):
    process = start("run", EXAMPLES / "bloat.toml", "--runs", 10**6, "--json", "--out", "out")
    try:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=60)
    finally:
        process.kill()
    assert process.returncode == 130
    assert "Traceback" not in err
    assert rows_of("out/runs.csv")
