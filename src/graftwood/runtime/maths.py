"""NumPy's functions on vectors, under NumPy's names: the ``maths`` of a primitive's record.

A Python number may stand for any argument, so long as one argument is a vector.
"""

from collections.abc import Callable

from numba.core.registry import cpu_target

from graftwood.runtime import exponentials, trigonometry
from graftwood.runtime.vectors import FLOAT32, Mask, Vector

Operand = Vector | float


def _vectors(*operands: Operand) -> list[Vector]:
    model = next(operand for operand in operands if isinstance(operand, Vector))
    return [model.like(operand) for operand in operands]


def where(mask: Mask, yes: Operand, no: Operand) -> Vector:
    *choices, _ = _vectors(yes, no, mask.compared)
    return mask.select(*choices)


def _comparison(sign: str) -> Callable[[Operand, Operand], Mask]:
    def compare(a: Operand, b: Operand) -> Mask:
        left, right = _vectors(a, b)
        return left.compare(sign, right)

    return compare


less, less_equal = _comparison("<"), _comparison("<=")
greater, greater_equal = _comparison(">"), _comparison(">=")
equal, not_equal = _comparison("=="), _comparison("!=")


def abs(x: Vector) -> Vector:
    return x.intrinsic("fabs")


def sqrt(x: Vector) -> Vector:
    return x.intrinsic("sqrt")


def minimum(a: Operand, b: Operand) -> Vector:
    a, b = _vectors(a, b)
    return where(not_equal(a, a), a, where(less(a, b), a, b))


def maximum(a: Operand, b: Operand) -> Vector:
    a, b = _vectors(a, b)
    return where(not_equal(a, a), a, where(greater(a, b), a, b))


def _has_fma() -> bool:
    """Without the instruction, each fused multiply-add would be a library call for each lane."""
    triple, _, features = cpu_target.target_context.codegen().magic_tuple()
    return not triple.startswith("x86") or "+fma" in features.split(",")


def _transcendental(c_name: str, in_float32: Callable[..., Vector]) -> Callable[..., Vector]:
    def function(*operands: Operand) -> Vector:
        first, *others = _vectors(*operands)
        if first.element != FLOAT32:
            return first.lane_by_lane(c_name, *others)
        if _has_fma():
            return in_float32(first, *others)
        return first.lane_by_lane(c_name + "f", *others)

    return function


exp = _transcendental("exp", exponentials.exp)
log = _transcendental("log", exponentials.log)
power = _transcendental("pow", exponentials.power)
tanh = _transcendental("tanh", exponentials.tanh)
sin = _transcendental("sin", trigonometry.sin)
cos = _transcendental("cos", trigonometry.cos)
tan = _transcendental("tan", trigonometry.tan)
arcsin = _transcendental("asin", trigonometry.arcsin)
arccos = _transcendental("acos", trigonometry.arccos)
arctan = _transcendental("atan", trigonometry.arctan)
