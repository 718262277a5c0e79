"""The SIMD interpreter: one loop over instructions, generated from the primitives' records.

The methods here run at compile time, and write the routine that runs later.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from graftwood.backends import instructions as ins
from graftwood.primitives.record import Primitive
from graftwood.runtime import maths
from graftwood.runtime.compiling import routine
from graftwood.runtime.processor import processor
from graftwood.runtime.vectors import FLOAT32, FLOAT64, INT32, INT64, Vector
from graftwood.trees.symbols import RECORDS

# The routine takes the address of ten integers: where the code, the constants, the results and the
# first block are; the bytes in a block, and the number of blocks; where the operands for GRAM are,
# and how many; where the sums are, to which it adds, and how many of them make a row.
_ARGUMENTS = 10
_PARTIAL_SUMS = 2
# A long function works on this many registers at once, which leaves it room for its own values.
_CHUNK_REGISTERS = 4


class _Writer:
    def __init__(self, builder: ir.IRBuilder, element: ir.Type, arguments: list[ir.Value]) -> None:
        self.builder, self.element = builder, element
        code, constants, self.results, self.block, self.stride, *rest = arguments
        self.blocks, operands, self.operand_count, sums, self.row_length = rest
        self.code = builder.inttoptr(code, INT32.as_pointer())
        self.operands = builder.inttoptr(operands, INT64.as_pointer())
        self.constants = builder.inttoptr(constants, FLOAT64.as_pointer())
        self.sums = builder.inttoptr(sums, FLOAT64.as_pointer())
        self.width = processor().block_bytes
        self.number_bytes = 4 if element == FLOAT32 else 8
        self.lanes = self.width // self.number_bytes

    def write(self) -> None:
        builder, first_block = self.builder, self.block
        with cgutils.for_range(builder, self.blocks) as loop:
            self.block = builder.add(first_block, builder.mul(loop.index, self.stride))
            self._write_block()
            # No later row can make up for a NaN, and a good share of random formulas give one.
            first_sum = builder.load(self.sums)
            with builder.if_then(builder.fcmp_unordered("uno", first_sum, first_sum), likely=False):
                loop.do_break()

    def _write_block(self) -> None:
        builder, kind = self.builder, ir.VectorType(self.element, self.lanes)
        before = builder.block
        fetch, finish, invalid, done = (builder.append_basic_block() for _ in range(4))
        builder.branch(fetch)
        builder.position_at_end(fetch)
        self.at, previous = builder.phi(INT64), builder.phi(kind)
        self.at.add_incoming(INT64(0), before)
        previous.add_incoming(kind(ir.Undefined), before)
        switch = builder.switch(self._field(ins.OPCODE), invalid)
        ir.IRBuilder(invalid).unreachable()
        result = ir.IRBuilder(finish).phi(kind)
        for (action, second), compute in self._cases().items():
            self._enter_case(switch, action, second, previous)
            result.add_incoming(compute().value, builder.block)
            builder.branch(finish)
        for action, add_up in ((ins.SUM, self._sum), (ins.GRAM, self._gram)):
            self._enter_case(switch, action, ins.IN_MEMORY, previous)
            add_up()
            builder.branch(done)
        builder.position_at_end(finish)
        with builder.if_then(cgutils.is_true(builder, self._field(ins.KEEP))):
            self._store(Vector(builder, result), self._result(0))
        self.at.add_incoming(builder.add(self.at, INT64(1)), builder.block)
        previous.add_incoming(result, builder.block)
        builder.branch(fetch)
        builder.position_at_end(done)

    def _enter_case(self, switch: Any, action: int, second: int, previous: ir.Value) -> None:
        """Three opcodes lead to each case, and differ in how they fill the accumulator."""
        builder, case = self.builder, self.builder.append_basic_block()
        held = ir.IRBuilder(case).phi(previous.type)
        for first in (ins.IN_MEMORY, ins.IN_NUMBERS, ins.HELD):
            builder.position_at_end(builder.append_basic_block())
            switch.add_case(INT64(ins.opcode(action, first, second)), builder.block)
            value = previous if first == ins.HELD else self._read(ins.FIRST, first).value
            held.add_incoming(value, builder.block)
            builder.branch(case)
        builder.position_at_end(case)
        self.held = Vector(builder, held)

    def _cases(self) -> dict[tuple[int, int], Callable[[], Vector]]:
        """By action and place of the second operand, what gives the accumulator its next value."""
        cases = {(ins.COPY, ins.IN_MEMORY): lambda: self.held}
        for symbol, record in RECORDS.items():
            if ins.TAKES_SECOND[symbol]:
                for place in (ins.IN_MEMORY, ins.IN_NUMBERS):
                    for action, order in ((symbol, 1), (symbol + ins.REVERSED, -1)):
                        cases[action, place] = partial(self._with_second, record, place, order)
            else:
                compute = self._in_registers if record.inline else self._in_chunks
                cases[symbol, ins.IN_MEMORY] = partial(compute, record)
        return cases

    def _with_second(self, record: Primitive, place: int, order: int) -> Any:
        return record.value(maths, *(self.held, self._read(ins.SECOND, place))[::order])

    def _in_registers(self, record: Primitive) -> Vector:
        pieces = [record.value(maths, piece) for piece in self._split(self.held, _CHUNK_REGISTERS)]
        while len(pieces) > 1:
            first, second, *rest = pieces
            order = ir.VectorType(INT32, 2 * first.lanes)(list(range(2 * first.lanes)))
            joined = self.builder.shuffle_vector(first.value, second.value, order)
            pieces = [*rest, Vector(self.builder, joined)]
        return pieces[0]  # type: ignore[no-any-return]

    def _in_chunks(self, record: Primitive) -> Vector:
        """A loop through memory is a little slower, but its code is shorter."""
        builder, own = self.builder, self._result(0)
        places = [own, *(self._result(position) for position in range(1, record.arity))]
        chunk = _CHUNK_REGISTERS * processor().register_bytes
        self._store(self.held, own)
        with cgutils.for_range(builder, self._opaque(self.width // chunk)) as loop:
            here = [builder.add(place, builder.mul(loop.index, INT64(chunk))) for place in places]
            arguments = [self._load(address, chunk) for address in here]
            self._store(record.value(maths, *arguments), here[0])
        return self._load(own, self.width)

    def _opaque(self, count: int) -> ir.Value:
        """``count``, hidden from LLVM, which would unroll a loop of known length."""
        return self.builder.add(INT64(count), self.builder.lshr(self.stride, INT64(62)))

    def _sum(self) -> None:
        """Add the weighted total of the accumulator to the first sum."""
        weights = self._address(self._field(ins.SECOND))
        self._add_product(self._split(self.held), weights, INT64(0))

    def _gram(self) -> None:
        """Add the weighted product of operands ``i`` and ``j <= i`` to the sum at ``i, j``."""
        builder = self.builder
        with cgutils.for_range(builder, self.operand_count) as row:
            weights = self._read(ins.SECOND, ins.IN_MEMORY)
            registers = self._split(self._load(self._listed(row.index), self.width) * weights)
            first = builder.mul(row.index, self.row_length)
            with cgutils.for_range(builder, builder.add(row.index, INT64(1))) as column:
                position = builder.add(first, column.index)
                self._add_product(registers, self._listed(column.index), position)

    def _add_product(self, registers: list[Vector], address: ir.Value, position: ir.Value) -> None:
        builder, size = self.builder, processor().register_bytes
        partials: list[Vector] = []
        for at, register in enumerate(registers):
            other = self._load(builder.add(address, INT64(at * size)), size)
            if at < _PARTIAL_SUMS:
                partials.append(register * other)
            else:
                partials.append(register.intrinsic("fmuladd", other, partials.pop(0)))
        total = sum(partials[1:], partials[0]).total()
        place = builder.gep(self.sums, [position])
        builder.store(builder.fadd(builder.load(place), builder.fpext(total, FLOAT64)), place)

    def _split(self, vector: Vector, registers: int = 1) -> list[Vector]:
        lanes = registers * processor().register_bytes // self.number_bytes
        picks = np.arange(self.lanes).reshape(-1, lanes).tolist()
        shuffle = partial(self.builder.shuffle_vector, vector.value, vector.value)
        return [Vector(self.builder, shuffle(ir.VectorType(INT32, lanes)(p))) for p in picks]

    def _field(self, field: int) -> ir.Value:
        builder = self.builder
        position = builder.add(builder.mul(self.at, INT64(ins.FIELDS)), INT64(field))
        return builder.zext(builder.load(builder.gep(self.code, [position])), INT64)

    def _result(self, back: int) -> ir.Value:
        """Where the instruction ``back`` before this one keeps its result."""
        number = self.builder.sub(self.at, INT64(back))
        return self.builder.add(self.results, self.builder.mul(number, INT64(self.width)))

    def _listed(self, index: ir.Value) -> ir.Value:
        return self._address(self.builder.load(self.builder.gep(self.operands, [index])))

    def _address(self, operand: ir.Value) -> ir.Value:
        builder = self.builder
        is_column = cgutils.is_true(builder, builder.and_(operand, INT64(ins.COLUMN)))
        offset = builder.mul(builder.lshr(operand, INT64(ins.KIND_BITS)), INT64(self.width))
        return builder.add(builder.select(is_column, self.block, self.results), offset)

    def _read(self, field: int, place: int) -> Vector:
        builder, operand = self.builder, self._field(field)
        if place == ins.IN_MEMORY:
            return self._load(self._address(operand), self.width)
        index = builder.lshr(operand, INT64(ins.KIND_BITS))
        value = builder.fptrunc(builder.load(builder.gep(self.constants, [index])), self.element)
        return Vector.splat(builder, value, self.lanes)

    def _load(self, address: ir.Value, size: int) -> Vector:
        kind = ir.VectorType(self.element, size // self.number_bytes)
        pointer = self.builder.inttoptr(address, kind.as_pointer())
        return Vector(self.builder, self.builder.load(pointer, align=self.number_bytes))

    def _store(self, vector: Vector, address: ir.Value) -> None:
        pointer = self.builder.inttoptr(address, vector.value.type.as_pointer())
        self.builder.store(vector.value, pointer, align=self.number_bytes)


def _body(element: ir.Type) -> Any:
    def declare(typing_context: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
            places = [builder.gep(values[0], [INT64(at)]) for at in range(_ARGUMENTS)]
            _Writer(builder, element, [builder.load(place) for place in places]).write()
            return context.get_dummy_value()

        return types.void(arguments), generate

    return intrinsic(declare)


_float32_body, _float64_body = _body(FLOAT32), _body(FLOAT64)


def _float32(arguments: int) -> None:
    _float32_body(arguments)


def _float64(arguments: int) -> None:
    _float64_body(arguments)


@cache
def interpreter(dtype: np.dtype[Any]) -> Any:
    """The compiled routine for float32 or float64."""
    function = _float32 if dtype == np.float32 else _float64
    return routine(function, types.void(types.CPointer(types.int64)))


@intrinsic  # type: ignore[untyped-decorator]
def call_interpreter(typing_context: Any, address: Any, arguments: Any) -> Any:
    """In a kernel, call the routine at ``address`` with a tuple of its ten integers."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [INT64.as_pointer()])
        memory = cgutils.alloca_once_value(builder, values[1])
        function = builder.inttoptr(values[0], kind.as_pointer())
        builder.call(function, [builder.bitcast(memory, INT64.as_pointer())])
        return context.get_dummy_value()

    return types.void(address, arguments), generate
