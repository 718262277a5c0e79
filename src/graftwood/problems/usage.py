"""Making programs in the way that is fastest for how a fitness function calls them."""

from functools import partial
from typing import Any

from graftwood.trees.columns import Columns, Row, has_columns, keyed
from graftwood.trees.language import Language
from graftwood.trees.programs import LARGE_FRAGMENTS, SMALL_FRAGMENTS, Nodes
from graftwood.trees.steps import Program

# Compiling a whole tree pays once it is called this often. One individual in so many is watched.
_MANY_CALLS, _WATCH_EVERY = 256, 64


class Usage:
    """What it learns changes only the speed of programs, and never what they do."""

    def __init__(self, language: Language) -> None:
        self._language, self._branches = language, range(len(language.branches))
        self._is_tabular = has_columns(language)
        self._made = self._calls = 0
        self._seen: list[Row] = []
        self._rows: dict[bytes, Row] = {}
        self._columns: Columns | None = None
        self._levels = SMALL_FRAGMENTS

    def programs(self, nodes: Nodes, root: int) -> list[Program]:
        """One for each main tree of the individual that starts at ``root``."""
        turn, self._made = self._made % _WATCH_EVERY, self._made + 1
        if turn == 1:
            self._adapt()
        if self._columns:
            programs = [self._columns.program(nodes, root, partial(self._plain, nodes))]
        else:
            interpreter = self._language.interpreter
            programs = interpreter.programs(nodes, root, self._branches, self._levels)
        if turn == 0:
            self._calls, self._seen, programs[0] = 0, [], self._watched(programs[0])
        return programs

    def _plain(self, nodes: Nodes, root: int) -> Program:
        return self._language.interpreter.programs(nodes, root, self._branches, SMALL_FRAGMENTS)[0]

    def _watched(self, program: Program) -> Program:
        names = self._language.names

        def watched(*inputs: Any, **named: Any) -> Any:
            # Python's own message would name an anonymous function, and not the variables.
            if named or len(inputs) != len(names):
                raise TypeError(f"a program takes the inputs ({', '.join(names)}), by position")
            self._calls += 1
            if self._is_tabular and self._calls < _MANY_CALLS:
                self._seen.append(inputs)
            return program(*inputs)

        return watched

    def _adapt(self) -> None:
        # Without variables, small fragments run as fast, since they have nothing to pass on.
        is_busy = self._calls >= _MANY_CALLS and self._language.names
        self._levels = LARGE_FRAGMENTS if is_busy else SMALL_FRAGMENTS
        rows = {} if is_busy else keyed(self._seen, self._language)
        if not rows or rows.keys() != self._rows.keys():
            self._rows, self._columns = rows, None
        elif not self._columns:
            self._columns = Columns(self._language, rows)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._language,)
