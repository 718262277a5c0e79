"""From a study's ``[problem]`` table to a compiled problem."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from graftwood.errors import InputError, unknown_name
from graftwood.problems.boolean import Multiplexer, Parity, TruthTable
from graftwood.problems.compiled import CompiledProblem
from graftwood.problems.grid import Ant, Maze
from graftwood.problems.tables import OneVsAll, Regression, Thresholds
from graftwood.studies import shapes
from graftwood.studies.rows import IRIS, Rows, iris, read_rows
from graftwood.studies.shapes import Shape
from graftwood.trees.words import Constants


class Kind(NamedTuple):
    """A kind of problem: its class, the keys of its own, and those that it cannot do without."""

    make: Callable[..., CompiledProblem]
    keys: Mapping[str, Shape]
    needs: tuple[str, ...] = ()
    by_class: bool = False


_COMMON = {"kind": shapes.TEXT, "functions": shapes.TEXTS}
# The keys that are read here. The others go to the problem's class as they are.
_DATA = {
    "data": shapes.TEXT,
    "target_column": shapes.TEXT,
    "ignore": shapes.TEXTS,
    "test_share": shapes.NUMBER,
}
_CONSTANTS = {"constants": shapes.NUMBERS, "integers": shapes.FLAG, "decimals": shapes.WHOLE}
_TABLE = {**_DATA, **_CONSTANTS, "literals": shapes.NUMBERS}
_CUTS = {"thresholds": shapes.NUMBERS, "classes": shapes.LABELS}
_LOSS = {"loss": shapes.TEXT, "max_error": shapes.NUMBER}
_TRUTHS = {"outputs": shapes.BITS, "inputs": shapes.BIT_ROWS, "names": shapes.TEXTS}

KINDS = {
    "regression": Kind(Regression, _TABLE | _LOSS, ("data",)),
    "thresholds": Kind(Thresholds, _TABLE | _CUTS, ("data",), by_class=True),
    "one_vs_all": Kind(OneVsAll, _TABLE, ("data",), by_class=True),
    "multiplexer": Kind(Multiplexer, {"address_bits": shapes.WHOLE}),
    "parity": Kind(Parity, {"bits": shapes.WHOLE}),
    "truth_table": Kind(TruthTable, _TRUTHS, ("outputs",)),
    "ant": Kind(Ant, {"trail": shapes.TEXT, "steps": shapes.WHOLE}, ("trail",)),
    "maze": Kind(Maze, {"maze": shapes.TEXT, "steps": shapes.WHOLE}, ("maze",)),
}
PROBLEM_KEYS = _COMMON | {key: shape for kind in KINDS.values() for key, shape in kind.keys.items()}
_FILE_KEYS = ("data", "trail", "maze")

Reader = Callable[[str, str, tuple[str, ...], bool], Rows]


class Setup(NamedTuple):
    """The problem of one run. One on a table has the rows it learns from, and may hold some out."""

    problem: CompiledProblem
    train: Rows | None = None
    test: Rows | None = None


class Recipe:
    """A checked ``[problem]`` table, with its data loaded. Its paths start from ``folder``.

    >>> Recipe({"kind": "parity", "bits": 3}, Path()).setup(seed=0).problem.cases
    8
    """

    def __init__(self, table: Mapping[str, Any], folder: Path, read: Reader = read_rows) -> None:
        self._kind = _checked_kind(table)
        self.files = {key: folder / table[key] for key in table if names_file(key, table[key])}
        table = {**table, **{key: str(path) for key, path in self.files.items()}}
        self._rows = _rows(table, self._kind, read) if "data" in table else None
        self.test_share = table.get("test_share", 0)
        if not 0 <= self.test_share < 1:
            raise InputError(f"test_share is {self.test_share}; give a share from 0 to below 1")
        passed_on = table.keys() - {"kind", *_DATA, *_CONSTANTS}
        self._options = {key: table[key] for key in passed_on} | _constants(table)

    def setup(self, seed: int) -> Setup:
        """The problem for a run. The seed decides which rows are held out."""
        if self._rows is None:
            return Setup(self._kind.make(**self._options))
        if not self.test_share:
            return Setup(self.on(self._rows), self._rows)
        train, test = self._rows.split(self.test_share, seed, self._kind.by_class)
        return Setup(self.on(train), train, test)

    def on(self, rows: Rows) -> CompiledProblem:
        """The problem on these rows."""
        return self._kind.make(rows.X, rows.y, names=rows.names, **self._options)


def names_file(key: str, value: Any) -> bool:
    """Whether a key's value is a path.

    >>> names_file("data", "flowers.csv"), names_file("data", "iris")
    (True, False)
    """
    return key in _FILE_KEYS and isinstance(value, str) and (key, value) != ("data", IRIS)


def _checked_kind(table: Mapping[str, Any]) -> Kind:
    for key, value in table.items():
        PROBLEM_KEYS[key].check(key, value)
    if (name := table.get("kind")) is None:
        raise InputError(f"[problem] has no kind; set kind to one of: {', '.join(KINDS)}")
    if name not in KINDS:
        raise unknown_name("kind", name, KINDS)
    kind = KINDS[name]
    if stray := [key for key in table if key not in _COMMON and key not in kind.keys]:
        own = ", ".join([*_COMMON, *kind.keys])
        raise InputError(f'kind "{name}" has no use for {stray[0]}; its keys are: {own}')
    if missing := [key for key in kind.needs if key not in table]:
        raise InputError(f'kind "{name}" needs {missing[0]}; add it under [problem]')
    return kind


def _rows(table: Mapping[str, Any], kind: Kind, read: Reader) -> Rows:
    if table["data"] != IRIS:
        if "target_column" not in table:
            raise InputError("target_column is missing; name the column to predict under [problem]")
        ignore = tuple(table.get("ignore", ()))
        return read(table["data"], table["target_column"], ignore, kind.by_class)
    if not kind.by_class:
        raise InputError('data "iris" has classes; set kind to "thresholds" or "one_vs_all"')
    if stray := [key for key in ("target_column", "ignore") if key in table]:
        raise InputError(f'{stray[0]} is for a CSV file, but data is "iris"; remove it')
    return iris()


def _constants(table: Mapping[str, Any]) -> dict[str, Constants | None]:
    """The ``constants`` option, unless the study leaves it to the problem's default."""
    form = {key: table[key] for key in ("integers", "decimals") if key in table}
    if "constants" not in table:
        if form:
            raise InputError(f"{next(iter(form))} needs a range; add one, as constants = [-5, 5]")
        return {}
    if len(ends := table["constants"]) not in (0, 2):
        raise InputError(f"constants is {ends}; give a range such as [-5, 5], or [] for none")
    return {"constants": Constants(*ends, **form) if ends else None}
