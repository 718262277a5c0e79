"""The formulas that are one cut smaller than a given one, or one power apart."""

from collections.abc import Collection

import numpy as np

from graftwood.formulas.algebra.drafts import ADD, DIV, MUL, NEG, SUB
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Node, Variable, fold, subtree_sizes
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.primitives.record import Primitive
from graftwood.runtime.arrays import Floats

_NEARLY_ONE = 0.08


def cuts(formula: Formula, X: Floats) -> list[Formula]:
    """Replace one function by one of its arguments, or one subtree by its mean over ``X``."""
    nodes, sizes = formula.nodes, subtree_sizes(formula.nodes)
    found: list[tuple[Node, ...]] = []
    for at, (node, mean) in enumerate(zip(nodes, _means(nodes, X), strict=True)):
        if isinstance(node, float) or (isinstance(node, Primitive) and node.result is bool):
            continue
        parts: list[tuple[Node, ...]] = [(mean,)] if np.isfinite(mean) else []
        child = at + 1
        while child < at + sizes[at]:
            if not isinstance(nodes[child], float) and not _is_real_scale(nodes, sizes, at):
                sign = (NEG,) if node is SUB and child > at + 1 else ()
                parts.append((*sign, *nodes[child : child + sizes[child]]))
            child += sizes[child]
        found += [nodes[:at] + part + nodes[at + sizes[at] :] for part in parts]
    return [Formula(cut, formula.names) for cut in found]


def repowered(formula: Formula, functions: Collection[str]) -> list[Formula]:
    """Replace one sum that is a factor or a divisor by its root, or by its square."""
    nodes, sizes = formula.nodes, subtree_sizes(formula.nodes)
    products = (at for at, node in enumerate(nodes) if node in (MUL, DIV))
    factors = (place for at in products for place in (at + 1, at + 1 + sizes[at + 1]))
    sums = [at for at in factors if nodes[at] in (ADD, SUB)]
    powers = [PRIMITIVES[name] for name in ("sqrt", "square") if name in functions]
    return [
        Formula((*nodes[:at], power, *nodes[at:]), formula.names) for at in sums for power in powers
    ]


def _is_real_scale(nodes: tuple[Node, ...], sizes: list[int], at: int) -> bool:
    """On noisy rows any coefficient could pass for 1, which would tie the answer to the units."""
    if nodes[at] not in (MUL, DIV):
        return False
    sides = nodes[at + 1], nodes[at + 1 + sizes[at + 1]]
    return any(isinstance(side, float) and abs(side - 1) > _NEARLY_ONE for side in sides)


def _means(nodes: tuple[Node, ...], X: Floats) -> list[float]:
    outputs: list[Floats] = []

    def noted(output: Floats) -> Floats:
        outputs.append(output)
        return output

    def leaf(node: Variable | float) -> Floats:
        return noted(X[:, node.column] if isinstance(node, Variable) else np.full(len(X), node))

    with np.errstate(all="ignore"):
        fold(nodes, leaf, lambda record, arguments: noted(record.value(np, *arguments)))
        means: list[float] = np.mean(outputs[::-1], axis=1).tolist()
    return means
