"""Boolean functions to be built from gates."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from graftwood.backends.bits import cases_of, count_wrong
from graftwood.errors import InputError
from graftwood.problems.compiled import CompiledProblem, named_functions, whole_number
from graftwood.runtime.arrays import Flags, Floats, Integers
from graftwood.trees.forest import Forest
from graftwood.trees.language import Language, distinct_names
from graftwood.trees.words import Function

MOST_INPUTS = 20
_MOST_ADDRESS_BITS = 4
# An error takes eight bytes for each case and individual, so larger tables give none.
_MOST_ERRORS = 1 << 14
_CASES_PER_WIDTH = 1 << 10


def _and(a: bool, b: bool) -> bool:
    return a and b


def _or(a: bool, b: bool) -> bool:
    return a or b


def _not(a: bool) -> bool:
    return not a


def _nand(a: bool, b: bool) -> bool:
    return not (a and b)


def _nor(a: bool, b: bool) -> bool:
    return not (a or b)


def _xor(a: bool, b: bool) -> bool:
    return a != b


def _if(test: bool, yes: bool, no: bool) -> bool:
    return yes if test else no


GATES = {
    (name := gate.__name__.removeprefix("_")): Function.of(gate, name)
    for gate in (_and, _or, _not, _nand, _nor, _xor, _if)
}
_USUAL_GATES = ("and", "or", "not", "if")


class TruthTable(CompiledProblem):
    """Any Boolean function of up to 20 inputs. The fitness is the number of wrong cases.

    ``outputs`` has an entry for every case, counting in binary with the first input highest. For
    a table that leaves some cases out, give ``inputs`` too, with a row for each entry.

    >>> majority = TruthTable([0, 0, 0, 1, 0, 1, 1, 1], names=["a", "b", "c"])
    >>> majority.fitness("if(a, or(b, c), and(b, c))"), majority.fitness("a")
    (0.0, 2.0)
    """

    target = 0.0

    def __init__(
        self,
        outputs: ArrayLike,
        inputs: ArrayLike | None = None,
        *,
        names: Iterable[str] | None = None,
        functions: Sequence[str] = _USUAL_GATES,
    ) -> None:
        self.outputs = _bits("outputs", outputs, 1)
        self.inputs = _inputs(inputs, len(self.outputs))
        count = self.inputs.shape[1]
        names = _numbered("d", count) if names is None else distinct_names(names)
        if len(names) != count:
            raise InputError(f"there are {len(names)} names, but the table has {count} inputs")
        gates = named_functions(functions, GATES)
        self.language = Language(gates, dict.fromkeys(names, bool), returns=bool)
        self.cases = len(self.outputs) if len(self.outputs) <= _MOST_ERRORS else 0
        self._width = 1 + len(self.outputs) // _CASES_PER_WIDTH
        self._packed = cases_of(self.inputs, self.outputs, self.language)

    def _measure(self, forest: Forest, errors: Floats) -> Integers:
        return count_wrong(self._packed, forest, errors)


class Multiplexer(TruthTable):
    """The address ``a0 + 2*a1 + ...`` says which of ``d0``, ``d1``, ... is the output.

    Three address bits make the 11-multiplexer.

    >>> Multiplexer(address_bits=1).fitness("if(a0, d1, d0)")
    0.0
    """

    def __init__(self, address_bits: int = 3, *, functions: Sequence[str] = _USUAL_GATES) -> None:
        bits = whole_number("address_bits", address_bits, 1, _MOST_ADDRESS_BITS)
        inputs = _every_case(bits + 2**bits)
        addresses = inputs[:, :bits] @ 2 ** np.arange(bits)
        names = [*_numbered("a", bits), *_numbered("d", 2**bits)]
        outputs = inputs[np.arange(len(inputs)), bits + addresses]
        super().__init__(outputs, inputs, names=names, functions=functions)


class Parity(TruthTable):
    """Even parity: the output is true if an even number of inputs are.

    >>> Parity(3, functions=["xor", "not"]).fitness("not(xor(d0, xor(d1, d2)))")
    0.0
    """

    def __init__(
        self, bits: int = 5, *, functions: Sequence[str] = ("and", "or", "nand", "nor")
    ) -> None:
        inputs = _every_case(whole_number("bits", bits, 1, MOST_INPUTS))
        super().__init__(inputs.sum(axis=1) % 2 == 0, inputs, functions=functions)


def _numbered(letter: str, count: int) -> tuple[str, ...]:
    return tuple(f"{letter}{at}" for at in range(count))


def _every_case(inputs: int) -> Flags:
    return np.indices((2,) * inputs, np.uint8).reshape(inputs, -1).T.astype(np.bool_)


def _inputs(given: ArrayLike | None, cases: int) -> Flags:
    if given is None and (cases < 2 or cases.bit_count() > 1):
        raise InputError(
            f"outputs has {cases} entries, but a whole truth table has 2, 4, 8, ...; "
            "add the missing ones, or give the inputs of each"
        )
    inputs = None if given is None else _bits("inputs", given, 2)
    count = cases.bit_length() - 1 if inputs is None else inputs.shape[1]
    if count > MOST_INPUTS:
        raise InputError(f"the table has {count} inputs; at most {MOST_INPUTS} are possible")
    if inputs is not None and len(inputs) != cases:
        raise InputError(f"inputs has {len(inputs)} rows, but outputs has {cases}")
    return _every_case(count) if inputs is None else inputs


def _bits(label: str, values: ArrayLike, dimensions: int) -> Flags:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"the rows of {label} differ in length; make them equal") from None
    if array.ndim != dimensions or not array.size:
        raise InputError(
            f"{label} must be {dimensions}-dimensional and not empty, but has shape {array.shape}"
        )
    if (stray := array[(array != 0) & (array != 1)]).size:
        raise InputError(f"{label} holds {stray.tolist()[0]!r}; use 0 and 1, or False and True")
    return array.astype(np.bool_)
