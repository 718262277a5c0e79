"""One formula over named columns."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graftwood.errors import InputError
from graftwood.formulas.evaluating import as_table, evaluate
from graftwood.formulas.latex import to_latex
from graftwood.formulas.nodes import Node, Variable
from graftwood.formulas.parsing import parse_nodes
from graftwood.formulas.printing import to_text
from graftwood.formulas.python_source import to_python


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
    def parse(cls, text: str, names: Iterable[str]) -> Formula:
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

    def to_sympy(self) -> Any:
        """A SymPy expression with one plain symbol for each column, named as the column.

        >>> Formula.parse("2*pi*I**0.5", ["I"]).to_sympy()
        2*pi*sqrt(I)
        """
        from graftwood.formulas.symbolic import to_sympy  # SymPy is slow to import.

        return to_sympy(self.nodes, self.names)

    def to_latex(self) -> str:
        r"""LaTeX for maths mode, without the dollar signs.

        >>> print(Formula.parse("x0**2/air_speed", ["x0", "air_speed"]).to_latex())
        \frac{x_{0}^2}{\text{air\_speed}}
        """
        return to_latex(self.nodes, self.names)

    def to_python(self) -> str:
        """The source of a module that needs only NumPy. Its ``formula(X)`` equals ``evaluate``.

        >>> Formula.parse("2*sin(t)", ["t"]).to_python().splitlines()[-2:]
        ['    t = X[:, 0].astype(np.float64)', '    return 2.0*np.sin(t)']
        """
        return to_python(self.nodes, self.names)

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {self.to_latex()}$"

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
