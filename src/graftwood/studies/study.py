"""Reading a study file. It holds only names and numbers, so nothing in it is ever run."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from graftwood.errors import InputError, unknown_name
from graftwood.studies import shapes
from graftwood.studies.recipes import PROBLEM_KEYS, names_file
from graftwood.studies.rows import read_rows
from graftwood.studies.trials import SETTING_KEYS, Trial
from graftwood.tables.delimited import read_text

GRID = "grid"
_OWN = {"runs": shapes.WHOLE, "measure": shapes.TEXT}
_TABLES = ("problem", "settings", "variants", "sweep", GRID)
_HOMES = dict.fromkeys(PROBLEM_KEYS, "problem") | dict.fromkeys(SETTING_KEYS, "settings")
_LONGEST_NAME = 40
_VARIANT_NAME = re.compile(rf"[\w -]{{1,{_LONGEST_NAME}}}")

Keys = Mapping[str, Any]


class Point(NamedTuple):
    """A trial in a sweep, which is named after the key that it varies or else is the grid."""

    sweep: str
    variant: str
    values: Keys
    trial: Trial


class Study(NamedTuple):
    """A checked file. One without ``[variants]`` has a single variant, whose name is empty."""

    path: Path
    runs: int
    measure: str
    variants: Mapping[str, Trial]
    points: Sequence[Point]


def load_study(path: Path, overrides: Iterable[str] = (), runs: int | None = None) -> Study:
    """Read a study and check every trial in it. Each override is ``key=value``.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = (path := Path(folder, "a.toml")).write_text('problem.kind = "parity"')
    ...     load_study(path, ["runs=3", "selection=lexicase"]).runs
    3
    """
    given, text = dict(map(_override, overrides)), read_text(path)
    given |= {} if runs is None else {"runs": runs}
    with _within(f'"{path}"'):
        document = _parsed(text)
        own = {key: given.pop(key, document.get(key)) for key in _OWN}
        return _study(path, document, given, **{k: v for k, v in own.items() if v is not None})


def spelled(value: Any) -> str:
    """A value of a key, short enough for a label.

    >>> spelled(["+", "sin"]), spelled({"point": 2}), spelled(True)
    ('[+, sin]', '{point = 2}', 'true')
    """
    if isinstance(value, list):
        return f"[{', '.join(map(spelled, value))}]"
    if isinstance(value, dict):
        return f"{{{assignments(value)}}}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def assignments(values: Keys) -> str:
    """Keys with their values.

    >>> assignments({"bits": 3, "init": "grow"})
    'bits = 3, init = grow'
    """
    return ", ".join(f"{key} = {spelled(value)}" for key, value in values.items())


def _study(path: Path, document: Keys, given: Keys, runs: int = 1, measure: str = "") -> Study:
    _check_own(runs, measure)
    base, read = document["problem"] | document["settings"], cache(read_rows)
    variants = document["variants"] or {"": {}}

    def trial(variant: str, values: Keys) -> Trial:
        with _within(variant and f'variant "{variant}"'), _within(assignments(values)):
            return Trial({**base, **variants[variant], **given, **values}, path.parent, read)

    trials = {variant: trial(variant, {}) for variant in variants}
    points = [
        Point(sweep, variant, values, trial(variant, values))
        for sweep, axes in _sweeps(document, given).items()
        for variant in variants
        for values in _combinations(axes)
    ]
    every = [*trials.values(), *(point.trial for point in points)]
    return Study(path, runs, _measure(measure, every), trials, points)


def _check_own(runs: Any, measure: Any) -> None:
    _OWN["runs"].check("runs", runs)
    _OWN["measure"].check("measure", measure)
    if runs < 1:
        raise InputError(f"runs is {runs}; give a whole number of 1 or more")


def _parsed(text: str) -> Keys:
    """The document, with every table present and every key known and in its place."""
    try:
        document: Keys = {name: {} for name in _TABLES} | tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{error}; a study is TOML, with text in quotation marks") from error
    _check_keys(document, "", [*_OWN, *_TABLES])
    for name in _TABLES:
        shapes.TABLE.check(name, document[name])
    _check_keys(document["problem"], "problem", PROBLEM_KEYS)
    _check_keys(document["settings"], "settings", SETTING_KEYS)
    for name, table in document["variants"].items():
        shapes.TABLE.check(f"variants.{name}", table)
        if not _VARIANT_NAME.fullmatch(name):
            raise InputError(
                f'the variant "{name}" is to name files; give it up to {_LONGEST_NAME} letters, '
                'digits, spaces, "-" and "_"'
            )
        _check_keys(table, f"variants.{name}", _HOMES)
    for name in ("sweep", GRID):
        _check_keys(document[name], name, _HOMES)
    return document


def _check_keys(keys: Iterable[str], table: str, known: Iterable[str]) -> None:
    for key in keys:
        if key in known:
            continue
        # Under [problem], "target" more likely means the column than the setting.
        if (key in _HOMES or key in _OWN) and (table, key) != ("problem", "target"):
            home = f"under [{_HOMES[key]}]" if key in _HOMES else "above the first table"
            raise InputError(f"{key} is in the wrong place; move it {home}")
        raise unknown_name(f"[{table}] key" if table else "key", key, known)


def _sweeps(document: Keys, given: Keys) -> dict[str, Keys]:
    """For each sweep, the values of each key that it varies."""
    for key, values in [*document["sweep"].items(), *document[GRID].items()]:
        if not (isinstance(values, list) and values):
            raise InputError(f"the sweep of {key} is {values!r}; give a list of the values to try")
        if len(set(map(spelled, values))) < len(values):
            raise InputError(f"the sweep of {key} has a value twice; list each once")
    # An override fixes its key, so a sweep of that key has the one value.
    each, grid = (
        {key: [given[key]] if key in given else values for key, values in document[name].items()}
        for name in ("sweep", GRID)
    )
    return {key: {key: values} for key, values in each.items()} | ({GRID: grid} if grid else {})


def _combinations(axes: Keys) -> list[Keys]:
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _measure(asked: str, trials: Sequence[Trial]) -> str:
    shared = [name for name in trials[0].measures if all(name in t.measures for t in trials)]
    if asked.startswith("test_") and not all(trial.recipe.test_share for trial in trials):
        raise InputError(f'measure "{asked}" needs rows held out; set test_share under [problem]')
    if asked and asked not in shared:
        raise unknown_name("measure", asked, shared)
    return asked or shared[0]


def _override(text: str) -> tuple[str, Any]:
    name, equals, written = (part.strip() for part in text.partition("="))
    if not (equals and written):
        raise InputError(f'--set "{text}" has no value; write it as key=value')
    key = name.removeprefix("settings.").removeprefix("problem.")
    if key not in _HOMES and key not in _OWN:
        raise unknown_name("--set key", key, [*_HOMES, *_OWN])
    try:
        value = tomllib.loads(f"value = {written}")["value"]
    except tomllib.TOMLDecodeError:
        value = written  # A shell takes the quotation marks off a word.
    # A path on the command line starts where the user is, not where the study is.
    return key, str(Path(value).absolute()) if names_file(key, value) else value


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if not place:
            raise
        raise InputError(f"{place}: {error}") from error
