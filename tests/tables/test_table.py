"""Asking a table for columns by name, as numbers."""

import re

import pandas as pd
import pytest

from graftwood.errors import InputError
from graftwood.tables.table import ColumnError, Table


def table(names, *rows):
    return Table("t.csv", pd.DataFrame(rows, range(2, len(rows) + 2), names, dtype=object))


@pytest.mark.parametrize(
    ("cell", "fault"),
    [
        ("n/a?", 'has text in row 3 ("n/a?"); fix the cell'),
        ("1_2", 'has text in row 3 ("1_2"); fix the cell'),
        ("5%", 'has text in row 3 ("5%"); fix the cell'),
        ("x" * 99, f'has text in row 3 ("{"x" * 40}..."); fix the cell'),
        ("", "is blank in row 3; fill the cell"),
        ("NaN", 'has no value in row 3 ("NaN"); fill the cell'),
        ("-inf", 'is infinite in row 3 ("-inf"); fix the cell'),
        ("1e999", 'is infinite in row 3 ("1e999"); fix the cell'),
        ("1,234", 'has a comma in row 3 ("1,234") that may mark decimals or thousands'),
        ("1,234.5", 'has a thousands separator in row 3 ("1,234.5")'),
        ("1.234,5", 'has a thousands separator in row 3 ("1.234,5")'),
    ],
)
def test_a_bad_cell_is_named(cell, fault):
    with pytest.raises(ColumnError, match=re.escape(f'column "mass" {fault}')) as caught:
        table(["a", "mass"], ["1", "2"], ["3", cell]).numbers(["a", "mass"])
    assert caught.value.column == "mass"


def test_columns_come_in_the_order_asked_and_the_rest_may_hold_anything():
    numbers = table(["a", "note", "note", "b"], ["1", "1,2", "", ".5"]).numbers(["b", "a"])
    assert list(numbers.iloc[0].items()) == [("b", 0.5), ("a", 1.0)]


def test_another_column_settles_the_decimal_mark():
    assert table(["a", "b"], ["1,250", "0,5"]).numbers(["a"])["a"].tolist() == [1.25]


@pytest.mark.parametrize("names", [["a"], ["a", "b"]])
def test_a_point_among_decimal_commas_is_not_taken_for_a_decimal_point(names):
    with pytest.raises(ColumnError, match="other cells have decimal commas"):
        table(["a", "b"], ["1.250", "0,5"]).numbers(names)


def test_a_repeated_name_is_refused():
    with pytest.raises(ColumnError, match='column "a" is in the header more than once'):
        table(["a", "a"], ["1", "2"]).numbers(["a"])


def test_names_match_whatever_their_spaces_and_encoding_of_accents():
    assert table(["durée"], ["1"]).find(" dure\u0301e") == "durée"


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["length", "Periods"], 'unknown column "period"; did you mean "Periods"?'),
        (["a", "b"], "choose from: a, b"),
        (["1.5", "2"], "its first row holds numbers"),
        (["subperiods"], 'unknown column "period"'),
        (["length period"], "separate columns by commas"),
    ],
)
def test_a_missing_column(names, message):
    with pytest.raises(InputError, match=re.escape(message)):
        table(names, ["1"] * len(names)).numbers(["period"])
