"""The plain interpreter: trees as Python functions, for any values and for side effects.

A tree is cut into fragments, and each shape of fragment is compiled once. Small fragments are quick
to put together, and large ones quick to run. A child shares most subtrees with its parents, so
only those above the place where it changed need a new function.
"""

import sys
from collections import OrderedDict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from graftwood.trees.forest import Forest
from graftwood.trees.fragments import HOLE, Compiler, Maker
from graftwood.trees.hashing import subtree_hashes
from graftwood.trees.steps import Program, Steps
from graftwood.trees.symbols import CONSTANT

if TYPE_CHECKING:
    from graftwood.trees.language import Language

# Levels in a fragment. Python's compiler recurses, so it cannot take a deep tree whole.
SMALL_FRAGMENTS, LARGE_FRAGMENTS = 1, 24
# The oldest program goes as each new one comes, since a heap that grows wakes Python's garbage
# collector, which takes longer than making programs again.
_MOST_PROGRAMS = 1 << 12
_MOST_MAKERS = _MOST_SCOPES = 1 << 10
# A lazy function, its argument, the step counter and the fragment each take a frame.
_FRAMES_PER_LEVEL = 4
# No individual this shallow comes near Python's limit on recursion.
_SHALLOW = 100

_Makers = OrderedDict[tuple[int, ...], Maker]


class Nodes(NamedTuple):
    """A forest's nodes as memoryviews, which Python indexes faster than arrays."""

    symbols: Any
    values: Any
    sizes: Any
    hashes: Any
    depths: Any


def nodes_in(forest: Forest) -> Nodes:
    arrays = forest.symbols, forest.values, forest.sizes, *subtree_hashes(forest)
    return Nodes(*(array.data for array in arrays))


class _Scope(NamedTuple):
    """Where a subtree means one thing, and the programs that were made there, by hash."""

    branch: int
    levels: int
    subroutines: tuple[Program, ...]
    programs: OrderedDict[int, Program]
    makers: _Makers


class Interpreter:
    """Makes the programs of one language, and remembers those of recent subtrees."""

    def __init__(self, language: Language) -> None:
        self._steps = Steps(language.max_steps) if language.max_steps else None
        self.compiler = Compiler(language, self._steps)
        self._constant_type = language.constant_type
        self._is_subroutine = [branch.arguments is not None for branch in language.branches]
        self._scopes: dict[tuple[Any, ...], _Scope] = {}
        self._makers: list[_Makers] = [OrderedDict() for _ in language.branches]

    def programs(
        self, nodes: Nodes, root: int, branches: Sequence[int], levels: int
    ) -> list[Program]:
        """From trees of these branches, end to end: a list of the last and all but subroutines."""
        programs: list[Program] = []
        subroutines: tuple[Program, ...] = ()
        depth = 0
        for branch in branches:
            scope, make = self._scope(branch, levels, subroutines), self._program
            if (depth := depth + nodes.depths[root]) > _SHALLOW:
                make = _with_frames(make, depth)
            program = scope.programs.get(nodes.hashes[root]) or make(nodes, root, scope)
            root += nodes.sizes[root]
            if self._is_subroutine[branch] and branch != branches[-1]:
                subroutines += (program,)
                continue
            program = _with_frames(program, depth) if depth > _SHALLOW else program
            programs.append(self._steps.restarting(program) if self._steps else program)
        return programs

    def _scope(self, branch: int, levels: int, subroutines: tuple[Program, ...]) -> _Scope:
        if (key := (branch, levels, subroutines)) not in self._scopes:
            if len(self._scopes) == _MOST_SCOPES:
                self._scopes.clear()
            self._scopes[key] = _Scope(*key, OrderedDict(), self._makers[branch])
        return self._scopes[key]

    def _program(self, nodes: Nodes, root: int, scope: _Scope) -> Program:
        symbols, values, sizes, hashes, depths = nodes
        branch, levels, subroutines, programs, makers = scope
        shape: list[int] = []
        parts: list[Any] = [*subroutines]
        node, end, lowest = root, root + sizes[root], depths[root] - levels
        while node < end:
            if 0 < depths[node] <= lowest:
                shape.append(HOLE)
                parts.append(programs.get(hashes[node]) or self._program(nodes, node, scope))
                node += sizes[node]
                continue
            shape.append(symbol := symbols[node])
            if symbol == CONSTANT:
                parts.append(self._constant_type(values[node]))
            node += 1
        if (maker := makers.get(key := tuple(shape))) is None:
            maker = makers[key] = self.compiler.maker(branch, key)
            if len(makers) > _MOST_MAKERS:
                makers.popitem(last=False)
        if len(programs) == _MOST_PROGRAMS:
            programs.popitem(last=False)
        program = programs[hashes[root]] = maker(*parts)
        return program


def _with_frames(call: Any, depth: int) -> Any:
    """Calls from Python to Python use no machine stack, so a higher limit on them is safe."""

    def deep(*arguments: Any) -> Any:
        sys.setrecursionlimit(sys.getrecursionlimit() + _FRAMES_PER_LEVEL * depth)
        try:
            return call(*arguments)
        finally:
            sys.setrecursionlimit(sys.getrecursionlimit() - _FRAMES_PER_LEVEL * depth)

    return deep
