"""``graftwood predict``."""

import csv
from pathlib import Path

import pytest

from graftwood.formulas.formula import Formula
from graftwood.models.file import write_model
from graftwood.models.model import FrontRow, Model


@pytest.fixture
def three_sizes():
    """A model whose chosen formula is the middle one, and a table without the column c."""
    inputs, losses = ("a", "b", "c"), {"a": 2.0, "a*b": 1.0, "a*b + c": 0.5}
    front = tuple(FrontRow(Formula.parse(text, inputs), loss) for text, loss in losses.items())
    write_model(Model(inputs, True, "y", front, 1, {}), "model.json")
    Path("table.csv").write_text("a,b\n2,3\n")
    return "model.json", "table.csv"


def test_matches_columns_by_name_and_needs_only_those_used(run, save):
    files = save("a/c", "note,c,a\nfirst,3,1\nsecond,4,2\nagain,3,1\n")
    assert run("predict", *files) == (0, f"y\n{1 / 3}\n0.5\n{1 / 3}\n", "")


def test_size_picks_another_formula_of_the_front(run, three_sizes):
    assert run("predict", *three_sizes).out == "y\n6.0\n"
    assert run("predict", *three_sizes, "--size", 1) == (0, "y\n2.0\n", "")
    assert run("predict", *three_sizes, "--size", 5).error.startswith('unknown column "c"')


def test_a_size_that_the_front_lacks(run, three_sizes):
    error = run("predict", *three_sizes, "--size", 4).error
    assert error == "the front has no formula of size 4; its sizes are 1, 3, 5"


def test_a_constant_has_a_line_for_each_row(run, save):
    assert run("predict", *save("7.5", "note\nfirst\nsecond\n")).out == "y\n7.5\n7.5\n"


def test_rows_without_a_value_keep_their_place(run, save):
    status, out, err = run("predict", *save("sqrt(a)/b", "a,b\n4,1\n,\n-1,1\n1,0\n9,1\n"))
    assert status == 0
    assert list(csv.reader(out.splitlines())) == [["y"], ["2.0"], [""], [""], ["inf"], ["3.0"]]
    assert err == "warning: the formula has no finite value in 2 rows, first in row 4\n"


@pytest.mark.parametrize(
    ("target", "cell"),
    [
        ("温度", "温度"),
        ('size, "cm"', 'size, "cm"'),
        ("=1+1", "'=1+1"),
        (" -log p", "'-log p"),
        ("@y", "'@y"),
        ("two\nlines", "two\\nlines"),
    ],
)
def test_the_header_is_one_cell_of_text(run, save, target, cell):
    out = run("predict", *save("a", "a\n1\n", target=target)).out
    assert list(csv.reader(out.splitlines())) == [[cell], ["1.0"]]


def test_missing_column(run, save):
    files = save("mass", "Mass,b\n1,2\n", inputs=("mass",))
    assert run("predict", *files).error == 'unknown column "mass"; did you mean "Mass"?'


def test_text_in_a_cell_stops_it_before_any_output(run, save):
    files = save("a", 'a\n1\n"two\nlines"\n')
    error = run("predict", *files).error
    assert error == 'column "a" has text in row 3 ("two\\nlines"); fix the cell'


def test_a_model_of_unnamed_columns_says_how_to_name_them(run, save):
    options = {"inputs": ("x0", "x1"), "named": False}
    assert "name them x0, x1" in run("predict", *save("x1", "a,b\n1,2\n", **options)).error
    assert run("predict", *save("x1", "x1\n2\n", **options)).out == "y\n2.0\n"


def test_files_in_the_wrong_order(run, save):
    model, table = save("a", "a\n1\n")
    assert run("predict", table, model).error.startswith('"table.csv" is not a graftwood model')


@pytest.mark.parametrize("rows", [1, 50_000])
def test_a_closed_pipe_ends_it_quietly(start, save, rows):
    with start("predict", *save("a/3", "a\n" + "1\n" * rows)) as process:
        process.stdout.close()
        assert process.stderr.read() == ""
