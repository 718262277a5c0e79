"""A saved model comes back exactly, and any other file is refused with the reason."""

import json
import math
import pickle
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graftwood.errors import InputError
from graftwood.formulas.formula import Formula
from graftwood.models.file import MAX_BYTES, read_model, write_model
from graftwood.models.model import FrontRow, Model

VERSION_1 = Path(__file__).parent / "version-1.json"
DOCUMENT = json.loads(VERSION_1.read_text())


def test_version_1_opens_and_predicts():
    model = read_model(VERSION_1)
    assert (model.inputs, model.target) == (("length", "g", "mass (kg)"), "period")
    assert [row.formula.size for row in model.front] == [1, 6, 11]
    assert model.predict([[4, 1, 7], [1, 4, 7]]).tolist() == [4 * math.pi, math.pi]


def test_round_trip_is_exact(tmp_path):
    names = ("温度", 'a "b"\n', "lambda")
    front = (
        FrontRow(Formula.parse("1e200", names), math.inf),
        FrontRow(Formula.parse('0.30000000000000004*`温度`/`a "b"\n`', names), 1 / 3),
    )
    model = Model(names, False, "y", front, 1, {"functions": ["add"], "max_time": None})
    write_model(model, tmp_path / "model.json")
    assert read_model(tmp_path / "model.json") == model
    assert pickle.loads(pickle.dumps(model)) == model


@pytest.mark.parametrize(
    ("loss", "scale"), [("mse", 0.0), ("relative", 1e-30), ("mae", 2.0), ("huber", 1 / 3)]
)
def test_the_loss_keeps_its_name_and_scale(tmp_path, loss, scale):
    write_model(replace(read_model(VERSION_1), loss=loss, loss_scale=scale), tmp_path / "m.json")
    model = read_model(tmp_path / "m.json")
    assert (model.loss, model.loss_scale) == (loss, scale)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_opens_after_a_windows_editor_saved_it(tmp_path, encoding):
    path = tmp_path / "model.json"
    path.write_text(VERSION_1.read_text(), encoding=encoding, newline="\r\n")
    assert read_model(path) == read_model(VERSION_1)


def altered(**fields):
    return json.dumps(DOCUMENT | fields).encode()


def with_row(**fields):
    return altered(front=[{"formula": "g", "loss": 1} | fields], chosen=0)


BAD_FILES = {
    "empty": (b"", "is not a graftwood model"),
    "a table": (b"a,b\n1,2\n", "is not a graftwood model"),
    "a pickle": (pickle.dumps({}), "is not a graftwood model"),
    "other JSON": (b'{"version": 1}', "is not a graftwood model"),
    "deep nesting": (b"[" * 100_000, "is not a graftwood model"),
    "too large": (b" " * (MAX_BYTES + 1), "over the limit of 4 MB"),
    "newer": (altered(version=2, extra=1), "has model format 2, and this graftwood reads up to 1"),
    "version 0": (altered(version=0), "no format version 0"),
    "cut": (VERSION_1.read_bytes()[:200], "is damaged (not valid JSON"),
    "field twice": (altered()[:-1] + b', "chosen": 0}', "a field appears twice"),
    "field missing": (b'{"format": "graftwood model", "version": 1}', 'has no "kind"'),
    "field unknown": (altered(extra=1), 'unknown field "extra"'),
    "chosen true": (altered(chosen=True), '"chosen" in the model must be a whole number'),
    "chosen negative": (altered(chosen=-1), "there is no front[-1]"),
    "no front": (altered(front=[]), "there is no front[1]"),
    "inputs repeat": (altered(inputs=["g", "g"]), "names that all differ"),
    "loss NaN": (with_row(loss=math.nan), "NaN is not allowed"),
    "loss negative": (with_row(loss=-1), "out of range"),
    "loss huge": (with_row(loss=10**400), "out of range"),
    "loss unknown": (altered(loss="auto"), 'there is no loss "auto"'),
    "scale negative": (altered(loss_scale=-1), '"loss_scale" is out of range'),
    "unknown column": (with_row(formula="lenght"), 'did you mean "length"'),
    "code": (with_row(formula="print('hello')"), "is damaged (front[0]: "),
}


@pytest.mark.parametrize(("content", "message"), BAD_FILES.values(), ids=BAD_FILES)
def test_refuses_with_the_reason(tmp_path, content, message):
    path = tmp_path / "model.json"
    path.write_bytes(content)
    with pytest.raises(InputError, match=re.escape(message)):
        read_model(path)


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent\.json"):
        read_model(tmp_path / "absent.json")


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["formula", "loss"]), inner),
    max_leaves=5,
)


@settings(deadline=None, derandomize=True)
@given(field=st.sampled_from(list(DOCUMENT)), value=JSON_VALUES)
def test_any_value_in_any_field_gives_a_working_model_or_an_input_error(
    tmp_path_factory, field, value
):
    path = tmp_path_factory.getbasetemp() / "altered.json"
    path.write_bytes(altered(**{field: value}))
    with suppress(InputError):
        assert read_model(path).predict([[1, 2, 3]]).shape == (1,)


def test_a_model_too_large_to_read_back_is_not_written(tmp_path):
    with pytest.raises(InputError, match="over the limit"):
        write_model(replace(read_model(VERSION_1), target="y" * MAX_BYTES), tmp_path / "m.json")
    assert not list(tmp_path.iterdir())
