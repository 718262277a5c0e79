"""SIMD in plain Python: arithmetic on a ``Vector`` writes LLVM vector instructions.

A function of vectors runs once, at compile time, and leaves straight-line code that LLVM lowers
to AVX-512, AVX2 or NEON. No fast-math flag is set, so NaN and infinity keep their meaning.
"""

from collections.abc import Callable
from dataclasses import dataclass

from llvmlite import ir
from numba.core import cgutils

FLOAT32, FLOAT64 = ir.FloatType(), ir.DoubleType()
BOOL, INT32, INT64 = ir.IntType(1), ir.IntType(32), ir.IntType(64)
_WIDTHS = {FLOAT32: 32, FLOAT64: 64}


@dataclass(frozen=True, eq=False)
class Vector:
    """Lanes of floats, signed integers or Booleans. A Python number stands for all lanes."""

    builder: ir.IRBuilder
    value: ir.Value

    @classmethod
    def splat(cls, builder: ir.IRBuilder, scalar: ir.Value, lanes: int) -> "Vector":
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

    def like(self, other: "Vector | float") -> "Vector":
        """``other`` as a vector of this one's type."""
        if isinstance(other, Vector):
            return other
        return Vector.splat(self.builder, self.element(other), self.lanes)

    def _binary(self, on_floats: str, on_integers: str, other: "Vector | float") -> "Vector":
        emit = getattr(self.builder, on_floats if self.is_float else on_integers)
        return Vector(self.builder, emit(self.value, self.like(other).value))

    def __add__(self, other: "Vector | float") -> "Vector":
        return self._binary("fadd", "add", other)

    def __sub__(self, other: "Vector | float") -> "Vector":
        return self._binary("fsub", "sub", other)

    def __mul__(self, other: "Vector | float") -> "Vector":
        return self._binary("fmul", "mul", other)

    def __truediv__(self, other: "Vector | float") -> "Vector":
        return self._binary("fdiv", "sdiv", other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, other: float) -> "Vector":
        return self.like(other) - self

    def __rtruediv__(self, other: float) -> "Vector":
        return self.like(other) / self

    def __neg__(self) -> "Vector":
        return Vector(self.builder, self.builder.fneg(self.value))

    def compare(self, sign: str, other: "Vector | float") -> "Vector":
        """A mask. As in NumPy, NaN satisfies only ``!=``."""
        on_floats = "fcmp_unordered" if sign == "!=" else "fcmp_ordered"
        emit = getattr(self.builder, on_floats if self.is_float else "icmp_signed")
        return Vector(self.builder, emit(sign, self.value, self.like(other).value))

    def select(self, yes: "Vector", no: "Vector") -> "Vector":
        """Lane by lane, ``yes`` where this mask is set and ``no`` elsewhere."""
        return Vector(self.builder, self.builder.select(self.value, yes.value, no.value))

    def intrinsic(self, name: str, *others: "Vector | float") -> "Vector":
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

    def patched(self, mask: "Vector", exact: Callable[[], "Vector"]) -> "Vector":
        """This vector with ``exact()`` in the masked lanes; it runs only if there are any."""
        builder, before = self.builder, self.builder.block
        bits = builder.bitcast(mask.value, ir.IntType(self.lanes))
        with builder.if_then(builder.icmp_unsigned("!=", bits, bits.type(0)), likely=False):
            mended, after = mask.select(exact(), self), builder.block
        merged = builder.phi(self.value.type)
        merged.add_incoming(self.value, before)
        merged.add_incoming(mended.value, after)
        return Vector(builder, merged)
