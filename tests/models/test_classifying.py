import json
import math
import re
from pathlib import Path

import numpy as np
import pytest

from graftwood.errors import InputError
from graftwood.models.file import read_model, write_model

VERSION_1 = Path(__file__).parent / "version-1-classifier.json"
DOCUMENT = json.loads(VERSION_1.read_text())


def test_version_1_opens_and_predicts(tmp_path):
    model, rows = read_model(VERSION_1), [[1, 1], [5, 1], [1, math.nan], [-1, 1]]
    assert model.predict(rows).tolist() == ["square", "wide", "tall", "tall"]
    assert model.choosing(3).predict(rows).tolist() == ["square", "wide", "tall", "square"]
    write_model(model, tmp_path / "m.json")
    assert read_model(tmp_path / "m.json") == model


def test_neighbouring_classes_are_equally_likely_at_their_cut():
    square, tall, wide = read_model(VERSION_1).row.log_chances(np.array([[math.exp(0.1), 1]]))[0]
    assert (square, tall) == pytest.approx((wide, wide - 9 * 0.2))


def row(**fields):
    return {"front": [DOCUMENT["front"][1] | fields], "chosen": 0}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"classes": ["a", "a", "b"]}, "labels that all differ"),
        ({"classes": [[], "a", "b"]}, "labels that all differ"),
        ({"classes": ["a", "b"]}, "does not fit 2 classes"),
        ({"fills": [1]}, "a number for each input"),
        ({"fills": [1, None]}, "only finite numbers"),
        ({"loss": "mse"}, 'no loss "mse" for classification'),
        (row(order=[0, 0, 1]), "does not fit 3 classes"),
        (row(cuts=[2, 1]), "must rise"),
        (row(sharpness=0), "must be above zero"),
        (row(formulas=[3]), "must be text"),
    ],
)
def test_a_damaged_classifier_is_refused(tmp_path, fields, message):
    (tmp_path / "m.json").write_text(json.dumps(DOCUMENT | fields))
    with pytest.raises(InputError, match=re.escape(message)):
        read_model(tmp_path / "m.json")
