"""A model as the fields of its file, and back again with every field checked."""

import math
import sys
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from graftwood.errors import InputError
from graftwood.formulas.formula import Formula
from graftwood.models.classifying import Classifier, Decision
from graftwood.models.model import CLASS_LOSSES, REGRESSION_LOSSES, FrontRow, Model

_NUMBER, _LABELS = (float, int), (str, int, float, bool)
_SHARED = {
    "kind": (str,),
    "inputs": (list,),
    "named": (bool,),
    "target": (str,),
    "loss": (str,),
    "front": (list,),
    "chosen": (int,),
    "settings": (dict,),
}
_REGRESSION = _SHARED | {"loss_scale": _NUMBER}
_CLASSIFICATION = _SHARED | {"classes": (list,), "fills": (list,), "saw_blanks": (bool,)}
_LOSS = {"loss": (*_NUMBER, type(None))}
_FORMULA = {"formula": (str,), **_LOSS}
_DECISION = {"formulas": (list,), "sharpness": _NUMBER, "cuts": (list,), "order": (list,), **_LOSS}
_KINDS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


def to_fields(model: Model | Classifier) -> dict[str, Any]:
    if isinstance(model, Model):
        kind, own = "regression", dict[str, Any](loss_scale=model.loss_scale)
        rows: list[dict[str, Any]] = [{"formula": str(row.formula)} for row in model.front]
    else:
        if odd := [label for label in model.classes if type(label) not in _LABELS]:
            raise InputError(
                f"a model file cannot hold the class {odd[0]!r}; fit on text or numbers"
            )
        kind, own = "classification", {"classes": model.classes, "fills": model.fills}
        own["saw_blanks"] = model.saw_blanks
        rows = [
            {
                "formulas": list(map(str, row.formulas)),
                "sharpness": row.sharpness,
                "cuts": row.cuts,
                "order": row.order,
            }
            for row in model.front
        ]
    # JSON has no infinity, which the squared error of values near 1e200 reaches.
    losses = [row.loss if math.isfinite(row.loss) else None for row in model.front]
    return {
        "kind": kind,
        "inputs": model.inputs,
        "named": model.named,
        "target": model.target,
        "loss": model.loss,
        **own,
        "front": [row | {"loss": loss} for row, loss in zip(rows, losses, strict=True)],
        "chosen": model.chosen,
        "settings": dict(model.settings),
    }


def from_fields(fields: dict[str, Any]) -> Model | Classifier:
    classifies = fields.get("kind") == "classification"
    _check_fields(fields, _CLASSIFICATION if classifies else _REGRESSION, "the model")
    if not classifies and fields["kind"] != "regression":
        raise InputError(f'there is no kind of model "{fields["kind"]}"')
    inputs, chosen, loss = tuple(fields["inputs"]), fields["chosen"], fields["loss"]
    if not all(isinstance(name, str) for name in inputs) or len(set(inputs)) < len(inputs):
        raise InputError('"inputs" must be names that all differ')
    if not 0 <= chosen < len(fields["front"]):
        raise InputError(f'"chosen" is {chosen}, and there is no front[{chosen}]')
    if loss not in (CLASS_LOSSES if classifies else REGRESSION_LOSSES):
        raise InputError(f'there is no loss "{loss}" for {fields["kind"]}')
    head, tail = (inputs, fields["named"], fields["target"]), (chosen, fields["settings"], loss)
    rows = [(row, f"front[{at}]") for at, row in enumerate(fields["front"])]
    if not classifies:
        front = tuple(_front_row(row, place, inputs) for row, place in rows)
        return Model(*head, front, *tail, _size(fields["loss_scale"], '"loss_scale"'))
    classes, fills = tuple(fields["classes"]), _numbers(fields["fills"], '"fills"')
    if not (classes and all(type(c) in _LABELS for c in classes)) or len(set(classes)) < len(
        classes
    ):
        raise InputError('"classes" must be labels that all differ')
    if len(fills) != len(inputs):
        raise InputError('"fills" must have a number for each input')
    decisions = tuple(_decision(row, place, inputs, len(classes)) for row, place in rows)
    return Classifier(*head, decisions, *tail, classes, fills, fields["saw_blanks"])


def _front_row(row: Any, place: str, inputs: tuple[str, ...]) -> FrontRow:
    _check_fields(row, _FORMULA, place)
    return FrontRow(_formula(row["formula"], place, inputs), _loss(row, place))


def _decision(row: Any, place: str, inputs: tuple[str, ...], classes: int) -> Decision:
    _check_fields(row, _DECISION, place)
    formulas = tuple(_formula(text, place, inputs) for text in row["formulas"])
    cuts, order = _numbers(row["cuts"], f'"cuts" in {place}'), tuple(row["order"])
    counts = (1, classes - 1, classes) if cuts else (classes, 0, 0)
    is_order = all(type(at) is int for at in order) and sorted(order) == list(range(len(order)))
    if (len(formulas), len(cuts), len(order)) != counts or not is_order:
        raise InputError(f"{place} does not fit {classes} classes")
    if any(low > high for low, high in pairwise(cuts)):
        raise InputError(f'"cuts" in {place} must rise')
    sharpness = _size(row["sharpness"], f'"sharpness" in {place}')
    if not sharpness:
        raise InputError(f'"sharpness" in {place} must be above zero')
    return Decision(formulas, _loss(row, place), sharpness, cuts, order)


def _formula(text: Any, place: str, inputs: tuple[str, ...]) -> Formula:
    if not isinstance(text, str):
        raise InputError(f"a formula in {place} must be text")
    try:
        return Formula.parse(text, inputs)
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def _loss(row: dict[str, Any], place: str) -> float:
    return math.inf if row["loss"] is None else _size(row["loss"], f'"loss" in {place}')


def _size(value: float, name: str) -> float:
    if not 0 <= value <= sys.float_info.max:
        raise InputError(f"{name} is out of range")
    return float(value)


def _numbers(values: list[Any], name: str) -> tuple[float, ...]:
    if not all(type(value) in _NUMBER and abs(value) <= sys.float_info.max for value in values):
        raise InputError(f"{name} must hold only finite numbers")
    return tuple(map(float, values))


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
