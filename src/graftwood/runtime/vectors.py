"""SIMD in plain Python: arithmetic on a ``Vector`` writes LLVM vector instructions.

A function of vectors runs once, at compile time, and leaves straight-line code that LLVM lowers
to AVX-512, AVX2 or NEON. No fast-math flag is set, so NaN and infinity keep their meaning.
"""

from collections.abc import Callable
from dataclasses import dataclass

from llvmlite import ir
from numba.core import cgutils

FLOAT32, FLOAT64 = ir.FloatType(), ir.DoubleType()
INT32, INT64 = ir.IntType(32), ir.IntType(64)
_WIDTHS = {FLOAT32: 32, FLOAT64: 64}
_SAME_WIDTH = {FLOAT32: INT32, FLOAT64: INT64, INT32: FLOAT32, INT64: FLOAT64}
_CONVERSIONS = {
    (FLOAT32, FLOAT64): "fpext",
    (FLOAT64, FLOAT32): "fptrunc",
    (INT32, FLOAT32): "sitofp",
    (INT64, INT32): "trunc",
}
_SPILL_ALIGNMENT = 16


@dataclass(frozen=True, eq=False)
class Vector:
    """Lanes of floats, signed integers or Booleans. A Python number stands for all lanes."""

    builder: ir.IRBuilder
    value: ir.Value

    @classmethod
    def splat(cls, builder: ir.IRBuilder, scalar: ir.Value, lanes: int) -> Vector:
        blank = ir.Constant(ir.VectorType(scalar.type, lanes), ir.Undefined)
        first = builder.insert_element(blank, scalar, INT32(0))
        zeros = ir.Constant(ir.VectorType(INT32, lanes), None)
        return cls(builder, builder.shuffle_vector(first, blank, zeros))

    @property
    def element(self) -> ir.Type:
        return self.value.type.element

    @property
    def lanes(self) -> int:
        return int(self.value.type.count)

    @property
    def is_float(self) -> bool:
        return self.element in _WIDTHS

    def like(self, other: Vector | float) -> Vector:
        """``other`` as a vector of this one's type."""
        if isinstance(other, Vector):
            return other
        return Vector.splat(self.builder, self.element(other), self.lanes)

    def _binary(self, on_floats: str, on_integers: str, other: Vector | float) -> Vector:
        emit = getattr(self.builder, on_floats if self.is_float else on_integers)
        return Vector(self.builder, emit(self.value, self.like(other).value))

    def __add__(self, other: Vector | float) -> Vector:
        return self._binary("fadd", "add", other)

    def __sub__(self, other: Vector | float) -> Vector:
        return self._binary("fsub", "sub", other)

    def __mul__(self, other: Vector | float) -> Vector:
        return self._binary("fmul", "mul", other)

    def __truediv__(self, other: Vector | float) -> Vector:
        return self._binary("fdiv", "sdiv", other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, other: float) -> Vector:
        return self.like(other) - self

    def __rtruediv__(self, other: float) -> Vector:
        return self.like(other) / self

    def __neg__(self) -> Vector:
        return Vector(self.builder, self.builder.fneg(self.value))

    def __and__(self, other: Vector | int) -> Vector:
        return Vector(self.builder, self.builder.and_(self.value, self.like(other).value))

    def __or__(self, other: Vector | int) -> Vector:
        return Vector(self.builder, self.builder.or_(self.value, self.like(other).value))

    def __xor__(self, other: Vector | int) -> Vector:
        return Vector(self.builder, self.builder.xor(self.value, self.like(other).value))

    def __lshift__(self, places: int) -> Vector:
        return Vector(self.builder, self.builder.shl(self.value, self.like(places).value))

    def reinterpreted(self) -> Vector:
        """The same bits: floats as integers, or integers as floats."""
        result = ir.VectorType(_SAME_WIDTH[self.element], self.lanes)
        return Vector(self.builder, self.builder.bitcast(self.value, result))

    def converted(self, element: ir.Type) -> Vector:
        """The same numbers in another type. A narrower integer keeps the low bits."""
        if element == self.element:
            return self
        emit = getattr(self.builder, _CONVERSIONS[self.element, element])
        return Vector(self.builder, emit(self.value, ir.VectorType(element, self.lanes)))

    def fma(self, factor: Vector | float, addend: Vector | float) -> Vector:
        """``self*factor + addend``, rounded once."""
        return self.intrinsic("fma", factor, addend)

    def compare(self, sign: str, other: Vector | float) -> Mask:
        """As in NumPy, NaN satisfies only ``!=``."""
        on_floats = "fcmp_unordered" if sign == "!=" else "fcmp_ordered"
        emit = getattr(self.builder, on_floats if self.is_float else "icmp_signed")
        return Mask(self.builder, emit(sign, self.value, self.like(other).value), self)

    def select(self, yes: Vector, no: Vector) -> Vector:
        """Lane by lane, ``yes`` where this mask is set and ``no`` elsewhere."""
        return Vector(self.builder, self.builder.select(self.value, yes.value, no.value))

    def unless(self, mask: Vector, other: Vector | float) -> Vector:
        """This vector with ``other`` in the masked lanes."""
        return mask.select(self.like(other), self)

    def intrinsic(self, name: str, *others: Vector | float) -> Vector:
        """Call the lane-wise LLVM intrinsic ``llvm.NAME``."""
        values = [self.value, *(self.like(other).value for other in others)]
        return Vector(self.builder, self._call(name, self.value.type, values))

    def total(self) -> ir.Value:
        """The sum of the lanes, in the order that is fastest on this processor."""
        values = [self.element(-0.0), self.value]
        return self._call("vector.reduce.fadd", self.element, values, ("reassoc",))

    def _call(
        self, name: str, result: ir.Type, values: list[ir.Value], flags: tuple[str, ...] = ()
    ) -> ir.Value:
        signature = ir.FunctionType(result, [value.type for value in values])
        full_name = f"llvm.{name}.v{self.lanes}{self.element.intrinsic_name}"
        function = cgutils.get_or_insert_function(self.builder.module, signature, full_name)
        return self.builder.call(function, values, fastmath=flags)

    def patched(self, mask: Vector, exact: Callable[[], Vector]) -> Vector:
        """This vector with ``exact()`` in the masked lanes; it runs only if there are any."""
        builder, before = self.builder, self.builder.block
        bits = builder.bitcast(mask.value, ir.IntType(self.lanes))
        with builder.if_then(builder.icmp_unsigned("!=", bits, bits.type(0)), likely=False):
            mended, after = mask.select(exact(), self), builder.block
        merged = builder.phi(self.value.type)
        merged.add_incoming(self.value, before)
        merged.add_incoming(mended.value, after)
        return Vector(builder, merged)

    def lane_by_lane(self, name: str, *others: Vector | float) -> Vector:
        """Call the C library's function ``name`` on each lane."""
        builder = self.builder
        arrays = [self.like(vector)._spilled() for vector in (self, *others)]
        signature = ir.FunctionType(self.element, [self.element] * len(arrays))
        function = cgutils.get_or_insert_function(builder.module, signature, name)
        with cgutils.for_range(builder, INT64(self.lanes)) as loop:
            places = [builder.gep(array, [loop.index]) for array in arrays]
            builder.store(builder.call(function, [builder.load(at) for at in places]), places[0])
            body = builder.block
        _keep_rolled(body.terminator)
        whole = builder.bitcast(arrays[0], self.value.type.as_pointer())
        return Vector(builder, builder.load(whole, align=_SPILL_ALIGNMENT))

    def _spilled(self) -> ir.Value:
        # Outside the entry block, an allocation would grow the stack on every pass of a loop.
        with self.builder.goto_entry_block():
            array = self.builder.alloca(self.value.type)
        array.align = _SPILL_ALIGNMENT
        self.builder.store(self.value, array, align=_SPILL_ALIGNMENT)
        return self.builder.bitcast(array, self.element.as_pointer())


@dataclass(frozen=True, eq=False)
class Mask(Vector):
    """Booleans that remember what was compared, which gives a type to plain numbers they select."""

    compared: Vector


def _keep_rolled(back_edge: ir.Instruction) -> None:
    """Unrolling a loop of calls gains nothing and costs compile time."""
    module = back_edge.module
    # LLVM knows a loop's options by their first entry, which refers to the options themselves.
    options = ir.MDValue(module, [], name=str(len(module.metadata)))
    options.operands = (options, module.add_metadata(["llvm.loop.unroll.disable"]))
    back_edge.set_metadata("llvm.loop", options)
