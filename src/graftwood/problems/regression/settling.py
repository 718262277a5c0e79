"""A formula's last constants: fitted on more rows, under the true loss, and rounded."""

import math
from collections.abc import Callable

from graftwood.fitting.influence import optimism
from graftwood.fitting.rounding import rounded
from graftwood.formulas.formula import Formula
from graftwood.formulas.restating import burden, restated
from graftwood.formulas.simplifying import Simplify
from graftwood.formulas.spelling import spelled
from graftwood.models.model import FrontRow
from graftwood.problems.regression.criteria import ROBUST
from graftwood.problems.regression.refitting import refitted, reweighted
from graftwood.problems.regression.rows import Rows
from graftwood.problems.regression.shortlist import Shortlist

_PASSES = 3
# Up to this size, it is quick to judge the constants' errors on more rows.
_SMALL = 40
# Only a tiny formula or a close fit is taken for a law, in which pi would mean something.
_TINY, _CLOSE_FIT, _FEW_ROWS = 12, 1e-3, 30
# Restating costs the square of the size, and a long approximation gains little by it.
_LARGEST_RESTATED, _LARGEST_RESTATED_LAW = 20, 50
_REWEIGHTINGS, _FEW_REWEIGHTINGS = 60, 6
# Shares of the time for finishing. After the first, only the chosen formula gets more rows.
_THOROUGH, _CHOOSING = 0.5, 0.9
# A constant that is rounded to one of these may be a factor or an exponent that can go.
_REMOVABLE = {1.0, -1.0, 0.5, -0.5, 2.0, -2.0, 3.0, -3.0}


class Settler:
    """Makes rows of the front, each with its loss on all rows as ``predict`` gives it."""

    def __init__(
        self, shortlist: Shortlist, simplify: Simplify, max_size: int, used: Callable[[], float]
    ) -> None:
        self._criterion, self._judge = shortlist.criterion, shortlist.judge
        self._samples, self._simplify = shortlist.samples, simplify
        self._max_size, self._used = max_size, used

    def other(self, formula: Formula) -> FrontRow:
        rows = self._samples.settling if self._used() < _THOROUGH else self._samples.search
        formula = self._fitted(formula, rows, _FEW_REWEIGHTINGS)
        return self._row(self._short(formula, rows, rows.loss(formula), is_chosen=False), formula)

    def chosen(self, formula: Formula) -> FrontRow:
        """This one may get fractions and pi, and is restated to read well."""
        _, rows, search, _ = self._samples
        formula = self._fitted(formula, rows, _REWEIGHTINGS)
        loss = rows.loss(formula)
        is_close = loss < _CLOSE_FIT * search.variance
        if is_close and len(search.y) <= _FEW_ROWS:
            # One far row can set a constant all by itself, and then shows no error.
            loss *= optimism(formula, search.X, search.y, search.pull)
        short = self._short(formula, rows, loss, is_chosen=True)
        if short and short.size <= (_LARGEST_RESTATED_LAW if is_close else _LARGEST_RESTATED):
            plainer = restated(short, self._simplify, self._has_time)
            if plainer != short:
                short = self._short(plainer, rows, loss, is_chosen=True) or short
        return self._row(short, formula)

    def _has_time(self) -> bool:
        return self._used() < _CHOOSING

    def _fitted(self, formula: Formula, rows: Rows, rounds: int) -> Formula:
        if self._criterion.name in ROBUST:
            fitted, _ = reweighted(formula, self._criterion, rows, rounds, self._has_time)
            return self._simplify(fitted)
        if rows is self._samples.search:
            return formula
        return refitted(formula, rows, _PASSES, self._simplify).formula

    def _short(self, formula: Formula, rows: Rows, loss: float, is_chosen: bool) -> Formula | None:
        """The boldest rounding that is as good as ``loss`` on these rows, if any is."""
        count, is_small = rows.effective_count, is_chosen and formula.size <= _SMALL
        some = self._samples.search if is_small else self._samples.trial
        error = self._judge.standard_error(loss, count)
        is_law = formula.size <= _TINY or loss < _CLOSE_FIT * some.variance
        for short in rounded(formula, some.X, some.pull, error, special=is_chosen and is_law):
            if is_small or _REMOVABLE.intersection(short.nodes):
                short = min(self._simplify(short), short, key=burden)
            fits = spelled(short).size <= self._max_size
            if fits and self._judge.is_as_good(rows.loss(short), loss, count):
                return short
        return None

    def _row(self, short: Formula | None, formula: Formula) -> FrontRow:
        """Rounding can move a domain's edge over a row that it did not see."""
        if short:
            short = spelled(short)
            if (loss := self._criterion.loss(self._samples.whole, short)) < math.inf:
                return FrontRow(short, loss)
        return FrontRow(formula, self._criterion.loss(self._samples.whole, formula))
