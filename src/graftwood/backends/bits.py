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
)
from graftwood.runtime.arrays import Flags, Floats, Integers, aligned_bytes
from graftwood.runtime.compiling import Entry, inlined
from graftwood.runtime.references import address
from graftwood.runtime.vectors import INT64, Vector
from graftwood.trees.forest import Forest
from graftwood.trees.language import Language
from graftwood.trees.symbols import FIRST_VARIABLE
from graftwood.trees.words import Function

_WORDS, _WORD_BYTES = 32, 8
_BLOCK_CASES = _WORDS * _WORD_BYTES * 8

# A subtree's values are in the row that has its number. A block is copied in from the row _TARGET.
_TARGET, _IS_CASE = FIRST_VARIABLE - 2, FIRST_VARIABLE - 1
# A gate's masks, for where its first argument is true and for where it is false.
_KEEP_TRUE, _FLIP_TRUE, _KEEP_FALSE, _FLIP_FALSE = range(_MASKS := 4)


class Cases(NamedTuple):
    blocks: Integers  # indexed by block, row and word
    arities: Integers  # for each symbol
    masks: Integers  # for each symbol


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
    subtrees, slots = distinct_subtrees(forest, cases.arities), len(forest.starts)
    memory = aligned_bytes((subtrees.first + len(subtrees.parts)) * _WORDS * _WORD_BYTES)
    counts = np.zeros(slots, np.int64)
    wrong = np.empty((slots, len(cases.blocks) if flags.size else 1, _WORDS), np.int64)
    _run(cases, subtrees, memory.view(np.int64).reshape(-1, _WORDS), counts, wrong)
    packed = wrong.view(np.uint8).reshape(slots, -1)
    flags[:] = np.unpackbits(packed, axis=1, count=flags.shape[1], bitorder="little")
    return counts


@Entry
def _run(
    cases: Cases, subtrees: Subtrees, rows: Integers, counts: Integers, wrong: Integers
) -> None:
    parts = subtrees.parts
    for block in range(len(cases.blocks)):
        for row in range(cases.blocks.shape[1]):
            for word in range(_WORDS):
                rows[_TARGET + row, word] = cases.blocks[block, row, word]
        for at in range(len(parts)):
            arguments = parts[at, FIRST_CHILD], parts[at, SECOND_CHILD], parts[at, LAST_CHILD]
            masks = address(cases.masks[parts[at, SYMBOL]])
            _gate(address(rows), subtrees.first + at, arguments, masks)
        for slot in range(len(counts)):
            kept = wrong[slot, min(block, wrong.shape[1] - 1)]
            counts[slot] += _compare(rows, subtrees.roots[slot], kept)


@inlined
def _compare(rows: Integers, row: int, wrong: Integers) -> int:
    count = 0
    for word in range(_WORDS):
        wrong[word] = bits = (rows[row, word] ^ rows[_TARGET, word]) & rows[_IS_CASE, word]
        count += _ones(bits)
    return count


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
