"""One formula over named columns."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graftwood.errors import InputError
from graftwood.formulas.evaluating import as_table, evaluate
from graftwood.formulas.nodes import Node, Variable
from graftwood.formulas.parsing import parse_nodes
from graftwood.formulas.printing import to_text


@dataclass(frozen=True, repr=False)
class Formula:
    """A tree as its ``nodes`` in prefix order, and the ``names`` of all columns, used or not.

    >>> formula = Formula.parse("0.5*mass*speed^2", ["mass", "speed"])
    >>> print(formula)
    0.5*mass*speed**2
    >>> formula.evaluate([[2, 3], [4, 1]])
    array([9., 2.])
    """

    nodes: tuple[Node, ...]
    names: tuple[str, ...]

    @classmethod
    def parse(cls, text: str, names: Iterable[str]) -> "Formula":
        """Read a formula over columns with these names.

        >>> Formula.parse("mul(2, `mass (kg)`)", ["mass (kg)"])
        Formula('2*`mass (kg)`')
        """
        names = tuple(names)
        return cls(parse_nodes(text, _positions(names)), names)

    @property
    def size(self) -> int:
        """The number of nodes that are printed, coefficients included.

        >>> Formula.parse("3*x**2", ["x"]).size
        4
        """
        return len(self.nodes)

    @property
    def columns(self) -> tuple[int, ...]:
        """The positions of the columns that the formula uses, in order.

        >>> Formula.parse("c/a + c", ["a", "b", "c"]).columns
        (0, 2)
        """
        return tuple(sorted({node.column for node in self.nodes if isinstance(node, Variable)}))

    def evaluate(self, X: ArrayLike) -> NDArray[np.float64]:
        """The value on each row of ``X``, which has a column for each name, in that order.

        >>> Formula.parse("1/x", ["x"]).evaluate([[4], [0]])
        array([0.25,  inf])
        """
        return evaluate(self.nodes, as_table(X, len(self.names)))

    def __str__(self) -> str:
        return to_text(self.nodes, self.names)

    def __repr__(self) -> str:
        return f"Formula({str(self)!r})"


def _positions(names: tuple[str, ...]) -> dict[str, int]:
    for name, count in Counter(names).items():
        if not isinstance(name, str):
            raise InputError(f"the column name {name!r} is not text; convert the names with str")
        if count > 1:
            raise InputError(f'{count} columns are named "{name}"; give each a name of its own')
    return {name: column for column, name in enumerate(names)}
