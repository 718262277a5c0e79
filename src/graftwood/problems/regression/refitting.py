"""Fitting whole formulas' constants to rows, by least squares or under a robust loss."""

from collections.abc import Callable

from graftwood.fitting.influence import leverages, optimism
from graftwood.fitting.polishing import polish
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Variable, substituted
from graftwood.formulas.simplifying import Simplify
from graftwood.models.model import FrontRow
from graftwood.problems.regression.criteria import Criterion
from graftwood.problems.regression.rows import Rows

_PASSES, _SETTLED_CHANGE = 3, 1e-5
_HIGH_LEVERAGE, _FORGETTING_PASSES = 0.8, 8


def fitted(formulas: list[Formula], rows: Rows, passes: int) -> list[FrontRow]:
    total, results = float(rows.pull.sum()), polish(formulas, rows.dataset, passes)
    return [FrontRow(formula, loss * total) for formula, loss in results]


def refitted(formula: Formula, rows: Rows, passes: int, simplify: Simplify) -> FrontRow:
    """Simplified again if a constant changed its sign, lest it print as ``x + -2``."""
    row = fitted([formula], rows, passes)[0]
    pairs = zip(formula.nodes, row.formula.nodes, strict=True)
    if any(
        isinstance(old, float) and isinstance(new, float) and old * new < 0 for old, new in pairs
    ):
        return FrontRow(simplify(row.formula), row.loss)
    return row


def reweighted(
    formula: Formula,
    criterion: Criterion,
    rows: Rows,
    rounds: int,
    has_time: Callable[[], bool],
    retune: bool = False,
) -> tuple[Formula, Criterion]:
    """Fit under a robust loss, by least squares that are reweighted again and again."""
    names, columns, (formula, rows) = formula.names, formula.columns, _narrowed(formula, rows)
    loss = criterion.loss(rows, formula)
    for _ in range(rounds):
        emphasis = criterion.emphasis(rows, formula, sharp=not retune)
        weighted = Rows(rows.X, rows.y, rows.weights, emphasis)
        formula = fitted([formula], weighted, _PASSES)[0].formula
        before = criterion.scale if retune else loss
        criterion = criterion.tuned(rows, formula) if retune else criterion
        loss = criterion.loss(rows, formula)
        if not (
            (criterion.scale if retune else loss) < before * (1 - _SETTLED_CHANGE) and has_time()
        ):
            break
    return Formula(substituted(formula.nodes, lambda at: [Variable(columns[at])]), names), criterion


def loss_without_memory(formula: Formula, rows: Rows) -> float:
    """The loss if rows that some constant fits on its own had to be predicted from the others.

    To first order that needs no refit. The narrowest spikes defeat that, so both ways are tried.
    """
    formula, rows = _narrowed(formula, rows)
    to_first_order = rows.loss(formula) * optimism(formula, rows.X, rows.y, rows.pull)
    is_shared = leverages(formula, rows.X, rows.pull) < _HIGH_LEVERAGE
    if is_shared.any() and not is_shared.all():
        others = Rows(rows.X, rows.y, rows.pull * is_shared)
        formula = fitted([formula], others, _FORGETTING_PASSES)[0].formula
    return max(rows.loss(formula), to_first_order)


def _narrowed(formula: Formula, rows: Rows) -> tuple[Formula, Rows]:
    """Over only the columns that the formula uses, since each new set of weights copies them."""
    columns = formula.columns or (0,)
    nodes = substituted(formula.nodes, lambda column: [Variable(columns.index(column))])
    narrow = Formula(nodes, tuple(formula.names[column] for column in columns))
    return narrow, Rows(rows.X[:, columns], rows.y, rows.weights, rows.emphasis)
