"""A model's file: versioned JSON that holds data and never code."""

import json
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn

from graftwood.errors import InputError
from graftwood.models.atomic import write_atomically
from graftwood.models.classifying import Classifier
from graftwood.models.fields import from_fields, to_fields
from graftwood.models.model import Model

FORMAT = "graftwood model"
VERSION = 1
MAX_BYTES = 4_000_000

_OVER_LIMIT = f"over the limit of {MAX_BYTES // 1_000_000} MB for a model file"


def write_model(model: Model | Classifier, path: str | PathLike[str]) -> None:
    """Save a model. If that fails, a file that was at ``path`` is left as it was."""
    document = {"format": FORMAT, "version": VERSION, **to_fields(model)}
    text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
    # A name from a file system can hold half a surrogate pair, which this writes as JSON does.
    content = text.encode(errors="backslashreplace")
    if len(content) > MAX_BYTES:
        raise InputError(f'cannot write "{path}": it would be {_OVER_LIMIT}; fit on fewer columns')
    write_atomically(Path(path), content)


def read_model(path: str | PathLike[str]) -> Model | Classifier:
    """Open a saved model. A missing, damaged, foreign or newer file raises InputError."""
    document = _read_document(Path(path))
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise InputError(
            f'"{path}" has model format {version}, and this graftwood reads up to {VERSION}; '
            "upgrade graftwood"
        )
    try:
        if version != VERSION or type(version) is not int:
            raise InputError(f"there is no format version {version}")
        return from_fields({k: v for k, v in document.items() if k not in ("format", "version")})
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
