"""The columns that ``graftwood fit`` takes, and what it refuses before it searches."""

from pathlib import Path

import pytest

from graftwood.cli.training import read_training_data

TABLE = "length,mass (kg),w,period\n1,2,1,3\n4,n/a?,2,6\n"


@pytest.fixture
def table():
    path = Path("table.csv")
    path.write_text(TABLE)
    return path


def test_each_column_takes_its_role(table, capsys):
    X, y, weights, _ = read_training_data(table, "period", "w", ["mass (kg)"])
    assert X.to_dict("list") == {"length": [1, 4]}
    assert (y.name, y.tolist(), weights.tolist()) == ("period", [3, 6], [1, 2])
    assert capsys.readouterr().err == "Read 2 rows and 1 input: length\n"


@pytest.mark.parametrize("header", [",a,y", '"","a","y"', "Unnamed: 0,a,y"])
def test_a_saved_index_is_left_out_and_said_to_be(table, capsys, header):
    table.write_text(f"{header}\n0,5,6\n1,7,8\n")
    assert list(read_training_data(table, "y", None, []).X) == ["a"]
    assert "Left out the unnamed first column" in capsys.readouterr().err


def test_a_bad_input_can_be_ignored_and_a_bad_target_cannot(run, table):
    fault = 'column "mass (kg)" has text in row 3 ("n/a?"); fix the cell'
    assert run("fit", table, "--target", "period").error == f"{fault} or pass --ignore 'mass (kg)'"
    assert (
        run("fit", table, "--target", "mass (kg)").error
        == f"{fault}, or pass --task classification"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "perod"], 'unknown column "perod"; did you mean "period"?'),
        (["--target", "period", "--ignore", "mass kg"], 'did you mean "mass (kg)"?'),
        (["--target", "period", "--ignore", "period"], 'column "period" has two roles'),
        (["--target", "period", "--weights", "period"], 'column "period" has two roles'),
        (
            ["--target", "period", "--weights", "w", "--ignore", "length", "--ignore", "mass (kg)"],
            'no column left to predict "period" from',
        ),
        (["--target", "period", "--out", "absent/m.json"], "its folder does not exist"),
        (["--target", "period", "--out", "."], "it is a folder"),
        (["--target", "period", "--out", "./table.csv"], "is the table itself"),
    ],
)
def test_refusals(run, table, options, message):
    assert message in run("fit", table, *options).error
    assert [path.read_text() for path in Path().iterdir()] == [TABLE]


@pytest.mark.parametrize(
    ("cells", "fault"), [((1, -2), "is negative in row 3"), ((0, 0), "is zero in every row")]
)
def test_bad_weights_are_named_by_their_column(run, table, cells, fault):
    table.write_text("a,w,y\n1,{},2\n2,{},4\n".format(*cells))
    assert f'column "w" {fault}' in run("fit", table, "--target", "y", "--weights", "w").error
