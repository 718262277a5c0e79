"""What there is to know about a primitive, as data."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, IntEnum
from typing import Any


class Binding(IntEnum):
    """How tightly a printed form holds together; a looser argument gets brackets."""

    ANY = 0
    COMPARISON = 1
    SUM = 2
    PRODUCT = 3
    SIGN = 4
    POWER = 5
    ATOM = 6


@dataclass(frozen=True)
class Form:
    """How a primitive prints in one language.

    ``{0}``, ``{1}``, ... in the template stand for the arguments, and other braces for
    themselves. ``needs`` is the least binding of each argument; left empty, any will do.
    """

    template: str
    binding: Binding = Binding.ATOM
    needs: tuple[Binding, ...] = ()


class Scaling(Enum):
    """What multiplying arguments by a positive factor does to the result."""

    FACTORS = "scaling any one argument scales the result"
    TOGETHER = "scaling all arguments alike scales the result"
    SHAPE = "scaling an argument changes the shape of the result"


@dataclass(frozen=True, eq=False, repr=False)
class Primitive:
    """A function that a tree can hold.

    ``value(maths, *arguments)`` is its one definition. ``maths`` offers NumPy's names, and is
    NumPy itself, the vector maths of the SIMD interpreter, or a stand-in for SymPy. A Boolean
    travels as the number 0 or 1.

    ``partials`` has a formula for each argument: the incoming derivative ``g`` times the partial
    derivative, over the arguments ``a``, ``b``, ``c`` and the result ``y``.

    ``inline`` has the interpreter compute the value on its registers, which is faster to run
    and slower to compile.
    """

    name: str
    arguments: tuple[type, ...]
    result: type
    value: Callable[..., Any]
    partials: tuple[str, ...]
    text: Form
    python: Form
    latex: Form
    scaling: Scaling = Scaling.SHAPE
    inline: bool = False

    @property
    def arity(self) -> int:
        return len(self.arguments)

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        # By name, so that a copy is the same record.
        from graftwood.primitives.catalogue import primitive

        return primitive, (self.name,)
