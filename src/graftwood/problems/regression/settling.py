"""A formula's last constants: fitted on more rows, under the true loss, and rounded."""

import math
from collections.abc import Callable

from graftwood.fitting.polishing import polish
from graftwood.fitting.rounding import optimism, rounded
from graftwood.formulas.formula import Formula
from graftwood.formulas.spelling import spelled
from graftwood.models.model import FrontRow
from graftwood.problems.regression.criteria import ROBUST, Criterion
from graftwood.problems.regression.rows import Rows
from graftwood.problems.regression.shortlist import Shortlist

Simplify = Callable[[Formula], Formula]

_PASSES = 3
# Up to this size, it is quick to judge the constants' errors on more rows.
_SMALL = 40
_FEW_ROWS, _CLOSE_FIT = 30, 1e-3
_REWEIGHTINGS, _FEW_REWEIGHTINGS, _SETTLED_CHANGE = 60, 6, 1e-5
# A constant that is rounded to one of these may be a factor or an exponent that can go.
_REMOVABLE = {1.0, -1.0, 0.5, -0.5, 2.0, -2.0, 3.0, -3.0}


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


def settled(
    formula: Formula, shortlist: Shortlist, simplify: Simplify, largest: int, is_chosen: bool
) -> FrontRow:
    """With the loss on all rows, as ``predict`` gives it. The chosen may get fractions and pi."""
    criterion, (whole, settling, search, trial) = shortlist.criterion, shortlist.samples
    if criterion.name in ROBUST:
        rounds = _REWEIGHTINGS if is_chosen else _FEW_REWEIGHTINGS
        formula = simplify(reweighted(formula, criterion, settling, rounds)[0])
    elif settling is not search:
        formula = refitted(formula, settling, _PASSES, simplify).formula
    loss, judge, count = settling.loss(formula), shortlist.judge, settling.effective_count
    if is_chosen and len(search.y) <= _FEW_ROWS and loss < _CLOSE_FIT * search.variance:
        # One far row can set a constant all by itself, and then shows no error.
        loss *= optimism(formula, search.X, search.y, search.pull)
    rows = search if is_chosen and formula.size <= _SMALL else trial
    for short in rounded(formula, rows.X, rows.pull, judge.standard_error(loss, count), is_chosen):
        if _REMOVABLE.intersection(short.nodes):
            short = min(short, simplify(short), key=lambda each: each.size)
        short = spelled(short)
        if short.size <= largest and judge.is_as_good(settling.loss(short), loss, count):
            row = FrontRow(short, criterion.loss(whole, short))
            if row.loss < math.inf:
                return row
    return FrontRow(formula, criterion.loss(whole, formula))


def reweighted(
    formula: Formula, criterion: Criterion, rows: Rows, rounds: int, retune: bool = False
) -> tuple[Formula, Criterion]:
    """Fit under a robust loss, by least squares that are reweighted again and again."""
    loss = criterion.loss(rows, formula)
    for _ in range(rounds):
        emphasis = criterion.emphasis(rows, formula, sharp=not retune)
        formula = fitted([formula], Rows(rows.X, rows.y, rows.weights, emphasis), _PASSES)[
            0
        ].formula
        before = criterion.scale if retune else loss
        criterion = criterion.tuned(rows, formula) if retune else criterion
        loss = criterion.loss(rows, formula)
        if not (criterion.scale if retune else loss) < before * (1 - _SETTLED_CHANGE):
            break
    return formula, criterion
