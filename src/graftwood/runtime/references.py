"""How a kernel sees its arguments: an array as an address and a shape, a named tuple by reference.

Numba's own arrays have seven fields, and it copies a tuple of them at every call and assignment,
which takes most of the time to compile. The price of these lighter types is that a kernel may only
index an array with integers from zero up, take its ``len`` and ``shape``, and read a field.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global
from numba.extending import (
    NativeValue,
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)


class _Light(types.Type):  # type: ignore[misc]
    def can_convert_from(self, _: Any, other: Any) -> Any:
        return Conversion.safe if lighten(other) == self else None


class Span(_Light):
    """A C-contiguous array."""

    def __init__(self, dtype: Any, ndim: int) -> None:
        self.dtype, self.ndim = dtype, ndim
        self.shape = types.UniTuple(types.int64, ndim)
        super().__init__(f"Span({dtype}, {ndim})")


class Record(_Light):
    """A named tuple, which lives on the stack for the length of the call from Python."""

    def __init__(self, name: str, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.contents = types.Tuple(list(fields.values()))
        super().__init__(f"{name}({', '.join(map(str, fields.values()))})")

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return self.name.partition("(")[0], ()


def lighten(kind: Any) -> Any:
    """The type that stands for one of Numba's."""
    if isinstance(kind, types.Array) and kind.layout == "C":
        return Span(kind.dtype, kind.ndim)
    if isinstance(kind, types.BaseNamedTuple):
        fields = dict(zip(kind.fields, map(lighten, kind.types), strict=True))
        return Record(kind.instance_class.__name__, fields)
    return kind


@register_model(Span)
class _SpanModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, span: Span) -> None:
        super().__init__(
            manager, span, [("data", types.CPointer(span.dtype)), ("shape", span.shape)]
        )


register_model(Record)(models.OpaqueModel)


@unbox(Span)  # type: ignore[untyped-decorator]
def _unbox_span(span: Span, value: Any, c: Any) -> Any:
    kind = types.Array(span.dtype, span.ndim, "C")
    native = c.unbox(kind, value)
    array = c.context.make_array(kind)(c.context, c.builder, native.value)
    return NativeValue(cgutils.pack_struct(c.builder, [array.data, array.shape]), native.is_error)


@unbox(Record)  # type: ignore[untyped-decorator]
def _unbox_record(record: Record, value: Any, c: Any) -> Any:
    native = c.unbox(record.contents, value)
    memory = cgutils.alloca_once_value(c.builder, native.value)
    return NativeValue(c.builder.bitcast(memory, cgutils.voidptr_t), native.is_error)


@infer_getattr
class _RecordFields(AttributeTemplate):  # type: ignore[misc]
    key = Record

    def generic_resolve(self, record: Record, name: str) -> Any:
        return record.fields.get(name)


@lower_getattr_generic(Record)  # type: ignore[untyped-decorator]
def _field(context: Any, builder: ir.IRBuilder, record: Record, value: Any, name: str) -> Any:
    memory = builder.bitcast(value, context.get_value_type(record.contents).as_pointer())
    field = builder.load(cgutils.gep_inbounds(builder, memory, 0, list(record.fields).index(name)))
    # Without this, every write to an array would make LLVM read the record again.
    field.set_metadata("invariant.load", builder.module.add_metadata([]))
    return field


@infer_getattr
class _SpanShape(AttributeTemplate):  # type: ignore[misc]
    key = Span

    def resolve_shape(self, span: Span) -> Any:
        return span.shape


@lower_getattr_generic(Span)  # type: ignore[untyped-decorator]
def _shape(context: Any, builder: ir.IRBuilder, span: Span, value: Any, name: str) -> Any:
    return builder.extract_value(value, 1)


def _index_type(index: Any) -> Any:
    """Any integers, as a tuple of 64-bit ones if they came in a tuple."""
    return types.UniTuple(types.int64, len(index)) if hasattr(index, "count") else types.int64


@infer_global(len)
class _Length(AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, _: Any) -> Any:
        return types.int64(*arguments) if isinstance(arguments[0], Span) else None


@infer_global(operator.getitem)
class _Reading(AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, _: Any) -> Any:
        if not isinstance(span := arguments[0], Span):
            return None
        index = _index_type(arguments[1])
        left = span.ndim - getattr(index, "count", 1)
        return (Span(span.dtype, left) if left else span.dtype)(span, index)


@infer_global(operator.setitem)
class _Writing(AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, _: Any) -> Any:
        if not isinstance(span := arguments[0], Span):
            return None
        return types.void(span, _index_type(arguments[1]), span.dtype)


def _locate(builder: ir.IRBuilder, span: Any, index: Any) -> tuple[Any, list[Any]]:
    """The address that the indices lead to, and the shape of what lies there."""
    indices = (
        [index] if isinstance(index.type, ir.IntType) else cgutils.unpack_tuple(builder, index)
    )
    shape = cgutils.unpack_tuple(builder, builder.extract_value(span, 1))
    offset = indices[0]
    for axis in range(1, len(shape)):
        offset = builder.mul(offset, shape[axis])
        if axis < len(indices):
            offset = builder.add(offset, indices[axis])
    return builder.gep(builder.extract_value(span, 0), [offset], True), shape[len(indices) :]


@lower_builtin(len, Span)  # type: ignore[untyped-decorator]
def _length(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
    return builder.extract_value(values[0], [1, 0])


@lower_builtin(operator.getitem, Span, types.Any)  # type: ignore[untyped-decorator]
def _read(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
    place, shape = _locate(builder, *values)
    if shape:
        return cgutils.pack_struct(builder, [place, cgutils.pack_array(builder, shape)])
    return context.unpack_value(builder, signature.return_type, place)


@lower_builtin(operator.setitem, Span, types.Any, types.Any)  # type: ignore[untyped-decorator]
def _write(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
    place, _ = _locate(builder, *values[:2])
    context.pack_value(builder, signature.args[2], values[2], place)
    return context.get_dummy_value()


@intrinsic  # type: ignore[untyped-decorator]
def address(typing_context: Any, span: Any) -> Any:
    """In a kernel, where an array's data starts."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        return builder.ptrtoint(builder.extract_value(values[0], 0), ir.IntType(64))

    return types.int64(span), generate
