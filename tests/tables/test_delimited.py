"""A file as people save it reads as a clean one does, or is refused with the reason."""

import re

import numpy as np
import pandas as pd
import pytest

from graftwood.errors import InputError
from graftwood.tables.delimited import read_table

CLEAN = "T °C,µ,y\n1.5,-2,1.250\n0.25,3e-2,4\n"
NAMES = ("T °C", "µ", "y")
VALUES = [[1.5, -2.0, 1.25], [0.25, 0.03, 4.0]]


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path)

    return read


SAME_TABLE = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "two byte-order marks": f"\ufeff\n{CLEAN}".encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16, big end first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "cp1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'T °C,µ,y\n"1,5",-2,"1,250"\n"0,25",3e-2,4\n',
    "spaces": CLEAN.replace(",", " ,  ").replace("\n", "\xa0\n"),
    "tabs at line ends": CLEAN.replace("\n", "\t\n"),
    "quotes": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "blank lines around": f"\n \n{CLEAN}\n\n  \n",
    "blank lines around, with CR": f"\n \n{CLEAN}\n".replace("\n", "\r"),
    "empty rows around": f",,\n{CLEAN},,\n,,\n",
    "empty last column": CLEAN.replace("\n", ",\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "separator after the header only": CLEAN.replace("y\n", "y,\n"),
    "separators after a row only": CLEAN.replace("4\n", "4,,,\n"),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_reads_as_the_clean_file(read, content):
    table = read(content)
    assert table.names == NAMES
    assert len(table.rows) == 2
    assert table.numbers(NAMES).to_numpy().tolist() == VALUES


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("length, m;g, m/s2\n1,5;9,8\n", ("length, m", "g, m/s2")),
        ('"a;b",c\n1,2\n', ("a;b", "c")),
        ('"a\nb";c\n1;2\n', ("a\nb", "c")),
        ("NA,null\n1,2\n", ("NA", "null")),
        ("温度,y\n1,2\n", ("温度", "y")),
        ("é,è,à\n1,2,3\n".encode("cp1252"), ("é", "è", "à")),
        ("m²,m³,€\n1.5,-2,1.250\n", ("m²", "m³", "€")),
        (",a\n0,2\n", ("Unnamed: 0", "a")),
    ],
)
def test_names_are_kept(read, content, names):
    assert read(content).names == names


def test_floats_are_exact(read):
    random = np.random.default_rng(0)
    values = random.normal(size=(500, 2)) * 10.0 ** random.integers(-320, 300, size=(500, 2))
    table = read(pd.DataFrame(values, columns=["a", "b"]).to_csv(index=False))
    assert np.array_equal(table.numbers(["a", "b"]), values)


@pytest.mark.parametrize("cell", ["1.250", "1,250"])
def test_among_semicolons_one_group_of_three_digits_is_not_guessed_at(read, cell):
    with pytest.raises(InputError, match=r"in row 3 .* may mark decimals or thousands"):
        read(f"a;b\n980;1\n{cell};2e3\n").numbers(["a", "b"])
    assert read(f"a;b\n{cell}0;1\n{cell};2\n").numbers(["a"])["a"].tolist() == [1.25, 1.25]


def test_rows_are_numbered_as_in_a_spreadsheet(read):
    table = read("\na,b\n1,2\n\n3,4\n,\n5,6\n")
    assert list(table.rows) == [3, 5, 6, 7]
    assert table.numbers(["a"])["a"].to_dict() == {3: 1, 5: 3, 7: 5}


def test_an_empty_line_is_a_row_in_a_table_of_one_column(read):
    assert list(read("a\n1\n\n2\n\n").rows) == [2, 3, 4]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no rows"),
        ("a,b\n", "has no rows"),
        ("a,b\n\n,\n", "has no rows"),
        (",\n,\n", "has no rows"),
        ("a,b\n1,2,3\n4,5,6\n", "more cells in row 2 than names in row 1"),
        ("a,b\n1,2\n3,4,,5\n", "more cells in row 3 than names in row 1"),
        ("a\n1,5\n2,5\n", "more cells in row 2"),
        ("a,,c\n1,2,3\n", "name every column"),
        ("Results\n\na,b\n1,2\n", "delete any lines above the names"),
        ("a,b,note\n1,2,\n3,4\n", "fewer cells in row 3 than names in row 1"),
        ('a,b\n1,"2\n3,4\n', "stray quotation mark"),
        ('"a,b\n1,2\n', "stray quotation mark"),
        ('a,b\n1,2\n"3"x,4\n5,6\n', "cannot be split into cells in row 3"),
        ('a,b\n1,2\n"3" ,4\n5,6\n', "or a space after one"),
        ('a,b\n1,2\n3,4\n5,"6\n7,8\n', "cannot be split into cells in row 4"),
        (b"PK\x03\x04\x14\x00\x00\x00", "is not text"),
        (CLEAN.encode("utf-16-le"), "is not text"),
    ],
)
def test_refuses_with_the_reason(read, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(content)


@pytest.mark.parametrize("name", ["absent.csv", "."])
def test_a_path_that_is_no_file(tmp_path, name):
    with pytest.raises(InputError, match=re.escape(f'cannot read "{tmp_path / name}"')):
        read_table(tmp_path / name)
