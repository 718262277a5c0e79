"""Reading and checking study files."""

from pathlib import Path

import numpy as np
import pytest

from graftwood.errors import InputError
from graftwood.studies.rows import iris
from graftwood.studies.study import load_study

EXAMPLES = Path(__file__).parents[2] / "examples"
PARITY = '[problem]\nkind = "parity"\nbits = 3\n'
IRIS = '[problem]\nkind = "thresholds"\ndata = "iris"\n'
OWN = '[problem]\nkind = "thresholds"\ndata = "rows.csv"\ntarget_column = "class"\n'


@pytest.fixture
def load(tmp_path):
    def load(text, *overrides, rows="a,class\n1,no\n2,yes\n"):
        (tmp_path / "rows.csv").write_text(rows, encoding="utf-8")
        (path := tmp_path / "study.toml").write_text(text, encoding="utf-8")
        return load_study(path, overrides)

    return load


def records(name, runs, *overrides):
    trial = load_study(EXAMPLES / f"{name}.toml", overrides).variants[""]
    return [trial.run(seed).record for seed in trial.seeds(runs)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no kind; set kind to one of: regression"),
        ("runs = = 3", r"line 1, column 8\); a study is TOML"),
        ("rums = 3", 'unknown key "rums"; did you mean "runs"'),
        ("runs = 0\n" + PARITY, "runs is 0"),
        ("runs = true\n" + PARITY, "runs is True; give a whole number"),
        ("problem = 3", "problem is 3; give a table"),
        (PARITY + "[setings]", 'did you mean "settings"'),
        (PARITY + "[settings]\npopulaton_size = 5", 'did you mean "population_size"'),
        (PARITY + "[settings]\ngenerations = '5'", "generations is '5'; give a whole number"),
        (PARITY + "[settings]\nruns = 5", "move it above the first table"),
        (PARITY + "generations = 5", r"move it under \[settings\]"),
        (PARITY + "steps = 5", 'kind "parity" has no use for steps'),
        (PARITY + "functions = 'and'", "give a list of names"),
        (PARITY + "functions = ['__import__']", 'unknown function "__import__"'),
        (PARITY + "[sweep]\nbits = 3", "give a list of the values to try"),
        (PARITY + "[sweep]\nbits = [3, 3]", "has a value twice"),
        (PARITY + "[grid]\nchampions = [0, 2]", "champions = 2: champions is 2"),
        (PARITY + "[variants.a]\nmax_size = 0", 'variant "a": max_size is 0'),
        (PARITY + "[variants.'../a']", "is to name files"),
        ("measure = 'test_accuracy'\n" + IRIS, "needs rows held out"),
        ("measure = 'fitnes'\n" + IRIS, 'did you mean "fitness"'),
        ('[problem]\nkind = "parrity"', 'did you mean "parity"'),
        ('[problem]\nkind = "ant"', "needs trail"),
        ('[problem]\nkind = "ant"\ntrail = "absent.txt"', "cannot read"),
        (IRIS + "test_share = 20", "give a share from 0 to below 1"),
        (IRIS + "test_share = 0.001", "leaves none of 150 rows"),
        (IRIS + "constants = [1, 2, 3]", "give a range"),
        (IRIS + "integers = true", "integers needs a range"),
        (IRIS + "ignore = ['sepal_width']", "is for a CSV file"),
        (IRIS.replace("thresholds", "regression"), "has classes"),
        (OWN.replace('"class"', '"clas"'), 'did you mean "class"'),
        (OWN.replace("target_column", "#"), "target_column is missing"),
        (OWN.replace("target_column", "target"), 'did you mean "target_column"'),
        (OWN + "ignore = ['a']", "no column left"),
    ],
)
def test_a_mistake_is_refused_on_load(load, text, message):
    with pytest.raises(InputError, match=message) as caught:
        load(text)
    assert "study.toml" in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("override", "message"),
    [("bits", "write it as key=value"), ("bitz=3", 'did you mean "bits"'), ("bits=x", "whole")],
)
def test_a_mistake_in_an_override_is_refused(load, override, message):
    with pytest.raises(InputError, match=message):
        load(PARITY, override)


def test_overrides_are_toml_or_bare_words_and_beat_variants_and_sweeps(load):
    text = PARITY + "[variants.a]\ninit = 'full'\n[sweep]\ninit_depth = [1, 2]"
    study = load(text, "settings.init=grow", "init_depth=[1, 3]", "max_depth=none", "runs=4")
    [point] = study.points
    assert point.trial.settings == {"init": "grow", "init_depth": [1, 3], "max_depth": None}
    assert study.runs == 4


def test_a_path_in_an_override_starts_in_the_working_folder(load, tmp_path, monkeypatch):
    (folder := tmp_path / "elsewhere").mkdir()
    (folder / "rows.csv").write_text("b,class\n1,no\n2,yes\n")
    monkeypatch.chdir(folder)
    for overrides, names in ([], ("a",)), (["data=rows.csv"], ("b",)):
        assert load(OWN, *overrides).variants[""].recipe.setup(0).train.names == names


def test_sweeps_go_one_at_a_time_and_a_grid_through_every_combination(load):
    text = "[sweep]\nbits = [2, 4]\nchampions = [0]\n[grid]\nbits = [2, 3]\nmax_size = [9, 19]"
    assert [(point.sweep, *point.values.values()) for point in load(PARITY + text).points] == [
        *[("bits", 2), ("bits", 4), ("champions", 0)],
        *[("grid", 2, 9), ("grid", 2, 19), ("grid", 3, 9), ("grid", 3, 19)],
    ]


def test_classes_that_are_numbers_are_ordered_as_numbers(load):
    trial = load(OWN, rows="a;class\n1,5;10\n2;2,0\n3;2\n").variants[""]
    assert trial.recipe.setup(0).problem.classes.tolist() == [2, 10]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("a,class\n1,no\n2,\n", "is blank in row 3"), ("a,class\nx,no\n2,yes\n", 'add "a" to ignore')],
)
def test_a_bad_cell_is_named(load, rows, message):
    with pytest.raises(InputError, match=message):
        load(OWN, rows=rows)


def test_a_split_keeps_the_classes_balanced_and_depends_on_the_seed():
    numbered = iris()._replace(X=np.arange(150.0)[:, None])
    train, test = numbered.split(0.2, 0, by_class=True)
    assert np.unique(test.y, return_counts=True)[1].tolist() == [10, 10, 10]
    assert sorted([*train.X[:, 0], *test.X[:, 0]]) == list(range(150))
    assert (numbered.split(0.2, 1, by_class=True)[1].X != test.X).any()


def test_the_test_error_is_that_of_the_rows_held_out():
    trial = load_study(EXAMPLES / "quadratic.toml", ["test_share=0.25", "generations=0"])
    (_, _, test), result, record = trial.variants[""].run(seed=0)
    errors = result.problem.predict(record["best"], test.X) - test.y
    assert record["test_error"] == pytest.approx(np.mean(errors**2))


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_each_example_loads_and_runs(path):
    for trial in load_study(path, ["generations=1", "population_size=20"]).variants.values():
        assert trial.run(seed=0).record["evaluations"] >= 20


@pytest.mark.parametrize("name", ["iris_threshold", "iris_one_vs_all"])
def test_the_irises_are_told_apart(name):
    assert np.mean([record["test_accuracy"] for record in records(name, 30)]) >= 0.88


def test_the_quadratic_is_mostly_found():
    assert np.mean([record["fitness"] < 1e-6 for record in records("quadratic", 30)]) >= 0.65


@pytest.mark.parametrize("name", ["santa_fe", "multiplexer", "parity", "maze"])
def test_the_classic_problems_are_solved(name):
    assert records(name, 1, "max_time=none", "generations=300")[0]["fitness"] == 0


def test_size_fair_operators_keep_trees_small():
    sizes = {
        name: np.mean([trial.run(seed).record["mean_size"] for seed in range(5)])
        for name, trial in load_study(EXAMPLES / "bloat.toml").variants.items()
    }
    assert sizes["plain"] > 2 * sizes["size-fair"]
