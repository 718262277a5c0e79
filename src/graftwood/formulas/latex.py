"""A formula as LaTeX for maths mode."""

import math
import re
from collections.abc import Sequence

from graftwood.formulas.nodes import Node, Variable
from graftwood.formulas.printing import Word, digits, render, signed
from graftwood.primitives.record import Binding

# Without pi, which would pass for the constant.
_GREEK = re.compile(
    "alpha|beta|[gG]amma|[dD]elta|epsilon|zeta|eta|[tT]heta|iota|kappa|[lL]ambda|mu|nu|[xX]i|rho"
    "|[sS]igma|tau|[uU]psilon|[pP]hi|chi|[pP]si|[oO]mega"
)
_SYMBOL = re.compile(rf"(?P<letter>{_GREEK.pattern}|[A-Za-z])(?P<index>[0-9]*)")
_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)
_NAMED = {"inf": r"\infty", "nan": r"\text{NaN}", digits(math.pi): r"\pi"}


def to_latex(nodes: Sequence[Node], names: Sequence[str]) -> str:
    """LaTeX without the dollar signs. It needs ``amsmath``."""

    def leaf(node: Variable | float) -> Word:
        if isinstance(node, Variable):
            return _name(names[node.column]), Binding.ATOM
        return _number(node)

    return render(nodes, leaf, lambda record, _: record.latex, (r"\left(", r"\right)"))


def _name(name: str) -> str:
    if symbol := _SYMBOL.fullmatch(name):
        letter, index = symbol.groups()
        return ("\\" if len(letter) > 1 else "") + letter + (f"_{{{index}}}" if index else "")
    # A blank line would end the paragraph, and with it the maths.
    return r"\text{" + re.sub(r"[\s\x00-\x1f]", " ", name).translate(_ESCAPES) + "}"


def _number(number: float) -> Word:
    sign, text = "-" if number < 0 else "", digits(abs(number))
    mantissa, _, exponent = text.partition("e")
    if exponent:
        return rf"{sign}{mantissa} \cdot 10^{{{int(exponent)}}}", Binding.PRODUCT
    return signed(sign + _NAMED.get(text, text))
