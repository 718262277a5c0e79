"""Running Boolean trees on a block of cases at once, one case to a bit.

Every gate runs as the same instruction, so there is no dispatch to mispredict: its first argument
chooses between its second and its last, each of which may be masked out and inverted.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from graftwood.backends.sharing import (
    FIRST_CHILD,
    LAST_CHILD,
    SECOND_CHILD,
    SYMBOL,
    Subtrees,
    distinct_subtrees,
    later_children,
)
from graftwood.runtime.arrays import Flags, Floats, Integers, aligned_bytes
from graftwood.runtime.compiling import Entry, inlined, pick
from graftwood.runtime.references import address
from graftwood.runtime.vectors import INT64, Vector
from graftwood.trees.forest import Forest
from graftwood.trees.language import Language
from graftwood.trees.symbols import FIRST_VARIABLE
from graftwood.trees.words import Function

_WORDS, _WORD_BYTES = 32, 8
_BLOCK_CASES = _WORDS * _WORD_BYTES * 8
# On fewer blocks, finding the repeated subtrees takes longer than computing them again.
_FEWEST_SHARED_BLOCKS = 4

# A subtree's values are in the row that has its number. A block is copied in from the row _TARGET.
_TARGET, _IS_CASE = FIRST_VARIABLE - 2, FIRST_VARIABLE - 1
# A gate's masks, for where its first argument is true and for where it is false.
_KEEP_TRUE, _FLIP_TRUE, _KEEP_FALSE, _FLIP_FALSE = range(_MASKS := 4)


class Cases(NamedTuple):
    blocks: Integers  # indexed by block, row and word
    arities: Integers  # for each symbol
    masks: Integers  # for each symbol


class _Tally(NamedTuple):
    counts: Integers  # for each slot
    wrong: Integers  # by slot, block and word; with one block, each overwrites the last


def cases_of(inputs: Flags, target: Flags, language: Language) -> Cases:
    """A row of inputs and a target for each case, packed for a language of gates."""
    columns = np.vstack([target, np.ones_like(target), inputs.T])
    padded = np.pad(columns, ((0, 0), (0, -len(target) % _BLOCK_CASES)))
    words = np.packbits(padded, axis=1, bitorder="little").copy().view(np.int64)
    blocks = words.reshape(len(columns), -1, _WORDS).swapaxes(0, 1).copy()
    arities = np.zeros(max(language.words) + 1, np.int64)
    masks = np.zeros((len(arities), _MASKS), np.int64)
    for symbol, word in language.words.items():
        if isinstance(word, Function):
            arities[symbol], masks[symbol] = word.arity, _masks(word.call, word.arity)
    return Cases(blocks, arities, masks)


def _masks(gate: Any, arity: int) -> list[int]:
    """Read from the gate's values: Shannon's expansion on its first argument."""
    masks = []
    for first in (True, False):
        off, on = (int(gate(first, *[other] * (arity - 1))) for other in (False, True))
        masks += [-(off ^ on), -off]
    return masks


def count_wrong(cases: Cases, forest: Forest, flags: Floats) -> Integers:
    """How many cases each tree gets wrong. If ``flags`` has columns, it is filled with which."""
    slots, blocks = len(forest.starts), len(cases.blocks)
    wrong = np.empty((slots, blocks if flags.size else 1, _WORDS), np.int64)
    tally = _Tally(np.zeros(slots, np.int64), wrong)
    if blocks < _FEWEST_SHARED_BLOCKS:
        longest = int(forest.lengths.max())
        rows, notes = _rows(len(cases.arities) + longest), np.empty((2, longest), np.int64)
        _run_each(cases, forest, notes, rows, tally)
    else:
        subtrees = distinct_subtrees(forest, cases.arities)
        _run_shared(cases, subtrees, _rows(subtrees.first + len(subtrees.parts)), tally)
    if flags.size:
        packed = wrong.view(np.uint8).reshape(slots, -1)
        flags[:] = np.unpackbits(packed, axis=1, count=flags.shape[1], bitorder="little")
    return tally.counts


def _rows(count: int) -> Integers:
    return aligned_bytes(count * _WORDS * _WORD_BYTES).view(np.int64).reshape(count, _WORDS)


@Entry
def _run_each(cases: Cases, forest: Forest, notes: Integers, rows: Integers, tally: _Tally) -> None:
    """One tree after another, in the same few rows, which stay in the first-level cache.

    ``notes`` gets the row of each node's values, and then the gates in the order to run them.
    """
    numbers, pending, first = notes[0], notes[1], len(cases.arities)
    for block in range(len(cases.blocks)):
        _load(cases.blocks[block], rows)
        for slot in range(len(forest.starts)):
            root, count = forest.starts[slot], 0
            for at in range(forest.lengths[slot] - 1, -1, -1):
                is_gate, pending[count] = forest.sizes[root + at] > 1, at
                numbers[at] = pick(is_gate, first + count, forest.symbols[root + at])
                count += is_gate
            for entry in range(count):
                at = pending[entry]
                second, last = later_children(forest, cases.arities, root + at)
                arguments = numbers[at + 1], numbers[at + second], numbers[at + last]
                masks = address(cases.masks[forest.symbols[root + at]])
                _gate(address(rows), first + entry, arguments, masks)
            _compare(rows, numbers[0], tally, slot, block)


@Entry
def _run_shared(cases: Cases, subtrees: Subtrees, rows: Integers, tally: _Tally) -> None:
    parts = subtrees.parts
    for block in range(len(cases.blocks)):
        _load(cases.blocks[block], rows)
        for at in range(len(parts)):
            arguments = parts[at, FIRST_CHILD], parts[at, SECOND_CHILD], parts[at, LAST_CHILD]
            masks = address(cases.masks[parts[at, SYMBOL]])
            _gate(address(rows), subtrees.first + at, arguments, masks)
        for slot in range(len(subtrees.roots)):
            _compare(rows, subtrees.roots[slot], tally, slot, block)


@inlined
def _load(block: Integers, rows: Integers) -> None:
    for row in range(len(block)):
        for word in range(_WORDS):
            rows[_TARGET + row, word] = block[row, word]


@inlined
def _compare(rows: Integers, row: int, tally: _Tally, slot: int, block: int) -> None:
    count, wrong = 0, tally.wrong[slot, min(block, tally.wrong.shape[1] - 1)]
    for word in range(_WORDS):
        wrong[word] = bits = (rows[row, word] ^ rows[_TARGET, word]) & rows[_IS_CASE, word]
        count += _ones(bits)
    tally.counts[slot] += count


@intrinsic  # type: ignore[untyped-decorator]
def _gate(typing_context: Any, rows: Any, result: Any, arguments: Any, masks: Any) -> Any:
    """In a kernel, fill one row from three others. ``rows`` and ``masks`` are addresses."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        start = builder.inttoptr(values[0], ir.VectorType(INT64, _WORDS).as_pointer())
        places = (builder.gep(start, [builder.extract_value(values[2], at)]) for at in range(3))
        first, second, last = (
            Vector(builder, builder.load(at, align=_WORD_BYTES)) for at in places
        )
        own = builder.inttoptr(values[3], INT64.as_pointer())
        words = (builder.load(builder.gep(own, [INT64(at)])) for at in range(_MASKS))
        mask = [Vector.splat(builder, word, _WORDS) for word in words]
        if_true = second & mask[_KEEP_TRUE] ^ mask[_FLIP_TRUE]
        if_false = last & mask[_KEEP_FALSE] ^ mask[_FLIP_FALSE]
        chosen = if_false ^ first & (if_true ^ if_false)
        builder.store(chosen.value, builder.gep(start, [values[1]]), align=_WORD_BYTES)
        return context.get_dummy_value()

    return types.void(rows, result, arguments, masks), generate


@intrinsic  # type: ignore[untyped-decorator]
def _ones(typing_context: Any, word: Any) -> Any:
    """In a kernel, the number of bits that are set."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return types.int64(word), generate
