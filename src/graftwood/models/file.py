"""A model's file: versioned JSON that holds data and never code."""

import json
import math
import sys
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn

from graftwood.errors import InputError
from graftwood.formulas.formula import Formula
from graftwood.models.atomic import write_atomically
from graftwood.models.model import LOSS_LABELS, FrontRow, Model

FORMAT = "graftwood model"
VERSION = 1
MAX_BYTES = 4_000_000

_FIELDS = {
    "format": (str,),
    "version": (int,),
    "inputs": (list,),
    "named": (bool,),
    "target": (str,),
    "loss": (str,),
    "loss_scale": (float, int),
    "front": (list,),
    "chosen": (int,),
    "settings": (dict,),
}
_ROW_FIELDS = {"formula": (str,), "loss": (float, int, type(None))}
_KINDS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}
_OVER_LIMIT = f"over the limit of {MAX_BYTES // 1_000_000} MB for a model file"


def write_model(model: Model, path: str | PathLike[str]) -> None:
    """Save a model. If that fails, a file that was at ``path`` is left as it was."""
    document = {
        "format": FORMAT,
        "version": VERSION,
        "inputs": model.inputs,
        "named": model.named,
        "target": model.target,
        "loss": model.loss,
        "loss_scale": model.loss_scale,
        "front": [
            # JSON has no infinity, which the squared error of values near 1e200 reaches.
            {"formula": str(row.formula), "loss": row.loss if math.isfinite(row.loss) else None}
            for row in model.front
        ],
        "chosen": model.chosen,
        "settings": dict(model.settings),
    }
    text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
    # A name from a file system can hold half a surrogate pair, which this writes as JSON does.
    content = text.encode(errors="backslashreplace")
    if len(content) > MAX_BYTES:
        raise InputError(f'cannot write "{path}": it would be {_OVER_LIMIT}; fit on fewer columns')
    write_atomically(Path(path), content)


def read_model(path: str | PathLike[str]) -> Model:
    """Open a saved model. A missing, damaged, foreign or newer file raises InputError."""
    document = _read_document(Path(path))
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise InputError(
            f'"{path}" has model format {version}, and this graftwood reads up to {VERSION}; '
            "upgrade graftwood"
        )
    try:
        return _model(document)
    except InputError as error:
        raise _damaged(path, error) from error


def _read_document(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f'cannot read "{path}": {error.strerror}; check the path') from error
    if len(content) > MAX_BYTES:
        raise InputError(f'"{path}" is {_OVER_LIMIT}; check that it is a saved model')
    try:
        document = json.loads(content, parse_constant=_refuse_constant, object_pairs_hook=_object)
    except (ValueError, RecursionError) as error:
        if f'"{FORMAT}"'.encode() in content:
            raise _damaged(path, f"not valid JSON: {error}") from error
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(
            f'"{path}" is not a graftwood model; give a file made by "fit --out" or by save()'
        )
    return document


def _damaged(path: str | PathLike[str], cause: object) -> InputError:
    return InputError(f'"{path}" is damaged ({cause}); restore a copy or fit again')


def _refuse_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is not allowed")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a field appears twice")
    return fields


def _model(document: dict[str, Any]) -> Model:
    _check_fields(document, _FIELDS, "the model")
    if document["version"] != VERSION:
        raise InputError(f"there is no format version {document['version']}")
    inputs = tuple(document["inputs"])
    if not all(isinstance(name, str) for name in inputs) or len(set(inputs)) < len(inputs):
        raise InputError('"inputs" must be names that all differ')
    front = tuple(
        _front_row(row, inputs, f"front[{position}]")
        for position, row in enumerate(document["front"])
    )
    chosen = document["chosen"]
    if not 0 <= chosen < len(front):
        raise InputError(f'"chosen" is {chosen}, and there is no front[{chosen}]')
    loss, scale = document["loss"], document["loss_scale"]
    if loss not in LOSS_LABELS or not 0 <= scale <= sys.float_info.max:
        raise InputError(f'there is no loss "{loss}" with the scale {scale}')
    named, target, settings = document["named"], document["target"], document["settings"]
    return Model(inputs, named, target, front, chosen, settings, loss, float(scale))


def _front_row(row: Any, inputs: tuple[str, ...], place: str) -> FrontRow:
    _check_fields(row, _ROW_FIELDS, place)
    loss = row["loss"]
    if loss is not None and not 0 <= loss <= sys.float_info.max:
        raise InputError(f'"loss" in {place} is out of range')
    try:
        formula = Formula.parse(row["formula"], inputs)
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
    return FrontRow(formula, math.inf if loss is None else float(loss))


def _check_fields(found: Any, fields: Mapping[str, tuple[type, ...]], place: str) -> None:
    if not isinstance(found, dict):
        raise InputError(f"{place} must be an object")
    if unknown := found.keys() - fields.keys():
        raise InputError(f'{place} has an unknown field "{min(unknown)}"')
    for name, types in fields.items():
        if name not in found:
            raise InputError(f'{place} has no "{name}"')
        # Not isinstance, which takes true for a whole number.
        if type(found[name]) not in types:
            raise InputError(f'"{name}" in {place} must be {_KINDS[types[0]]}')
