"""Saving and loading populations."""

from pathlib import Path

import pytest

from graftwood import gp
from graftwood.errors import InputError

FIXTURE = Path(__file__).with_name("population-version-1.json")


def join(a: str, b: str) -> str:
    return a + b


def times(text: str, count: int) -> str:
    return text * count


LANGUAGE = gp.Language(
    [join, times],
    {"word": str},
    ["é"],
    gp.Constants(0, 5, integers=True),
    returns=str,
    trees=[gp.Branch("f", arguments={"a": str}), gp.Branch("main")],
)


def test_version_1_opens_and_is_what_save_writes(tmp_path):
    population = gp.Population.load(FIXTURE, LANGUAGE)
    assert [tree("ab") for tree in population] == ["abababé", "ab"]
    population.save(tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_text("utf-8") == FIXTURE.read_text("utf-8")


@pytest.mark.parametrize("count", [0, 50])
@pytest.mark.parametrize(
    "language", [LANGUAGE, gp.Language(["-", "neg", "sin"], ["sin", "温度"], [2], (-1, 1))]
)
def test_every_node_comes_back(language, count, tmp_path):
    saved = gp.Toolbox(gp.Fitness(language, print), seed=0).create(count).copy()
    saved.save(tmp_path / "saved.json")
    loaded = gp.Population.load(tmp_path / "saved.json", language)
    for before, after in zip(saved.forest, loaded.forest, strict=True):
        assert before.tolist() == after.tolist()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("]}", "", "not valid JSON"),
        ("population", "model", "not a population"),
        ('"version": 1', '"version": 2', "upgrade graftwood"),
        ('"version": 1', '"version": "1"', "no number"),
        ("individuals", "trees", 'no list of "individuals"'),
        ("times()", "time()", r'individual 0 .* did you mean "times\(\)"'),
        (", 3.0", "", "other numbers of arguments"),
        ('["word"]', '["word", "join()"]', "other numbers of arguments"),
        ('["word"]', "[]", "other numbers of arguments"),
        ("3.0", '"word"', "needs a int"),
        ("3.0", "NaN", 'unknown symbol "nan"'),
        ('["a"], ', "", "individual 1 .* 2 trees"),
    ],
)
def test_a_damaged_file_is_refused(old, new, message, tmp_path):
    (path := tmp_path / "damaged.json").write_bytes(
        FIXTURE.read_bytes().replace(old.encode(), new.encode())
    )
    with pytest.raises(InputError, match=message):
        gp.Population.load(path, LANGUAGE)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        gp.Population.load(tmp_path / "absent.json", LANGUAGE)
