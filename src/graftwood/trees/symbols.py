"""The numbers that stand for nodes: a constant, the primitives, then the columns."""

import numpy as np

from graftwood.formulas.nodes import Node, Variable
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.primitives.record import Primitive
from graftwood.runtime.compiling import inlined, pick

CONSTANT, FIRST_PRIMITIVE = 0, 1
SYMBOLS = {record: FIRST_PRIMITIVE + at for at, record in enumerate(PRIMITIVES.values())}
RECORDS = {symbol: record for record, symbol in SYMBOLS.items()}
FIRST_VARIABLE = FIRST_PRIMITIVE + len(SYMBOLS)

MUL = SYMBOLS[PRIMITIVES["mul"]]
ADD = SYMBOLS[PRIMITIVES["add"]]
DIV = SYMBOLS[PRIMITIVES["div"]]
SUB = SYMBOLS[PRIMITIVES["sub"]]

_ARITIES = np.array([0] * FIRST_PRIMITIVE + [record.arity for record in SYMBOLS] + [0])
MOST_ARGUMENTS = int(_ARITIES.max())


@inlined
def arity(symbol: int) -> int:
    return int(_ARITIES[pick(symbol < FIRST_VARIABLE, symbol, FIRST_VARIABLE)])


def symbol_of(node: Node) -> int:
    if isinstance(node, Primitive):
        return SYMBOLS[node]
    return FIRST_VARIABLE + node.column if isinstance(node, Variable) else CONSTANT
