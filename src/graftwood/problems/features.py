"""Features for other models: the terms of a fitted model, made up to a number with simple ones."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement

import numpy as np

from graftwood.fitting.rounding import with_digits
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Nodes, Variable, summed, terms_of, unweighted
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.problems.regression.rescaling import Rescaling
from graftwood.problems.regression.rows import Rows
from graftwood.problems.regression.safety import Box, Probes
from graftwood.problems.regression.seeds import relevance, simple_terms
from graftwood.problems.requests import Settings
from graftwood.runtime.arrays import Floats

# The least share of a feature's variance that the others must leave unexplained.
_NEW_SHARE, _NEW_SHARE_OF_FILLER = 1e-5, 1e-3
_MOST_COLUMNS, _MOST_CURVED, _MOST_PAIRED, _FILLER_DIGITS = 200, 10, 6, 4
_TINY, _ROUNDING = 1e-300, 1e-12
_MUL = PRIMITIVES["mul"]


class Features:
    """Takes features one by one, as long as each is finite in range and adds something.

    ``targets`` has a row for a numeric target, or one of zeros and ones for each class. The
    ``rows`` are a sample of the ``whole`` table, whose range is the one that counts.
    """

    def __init__(
        self, rows: Rows, whole: Floats, targets: Floats, names: tuple[str, ...], settings: Settings
    ) -> None:
        self._X, self._names, self._settings = rows.X, names, settings
        self._box = Box(whole, random := settings.random())
        self._probes = Probes(rows, random, None)
        self._simplify, self._roots = settings.simplifier(whole), np.sqrt(rows.pull)
        self._basis, self._targets = self._roots[None], targets
        self.formulas: list[Formula] = []

    def built(self, sums: Sequence[Formula], count: int) -> list[Formula]:
        """If nothing varies, the one feature is a constant."""
        self._take_apart(sums, count)
        self._fill_up(count)
        return self.formulas or [Formula((0.0,), self._names)]

    def _take_apart(self, sums: Sequence[Formula], count: int) -> None:
        """The weightiest terms of these sums stand alone. The rest of each sum stays together."""
        groups = [[term for term in terms_of(each.nodes) if self._is_usable(term)] for each in sums]
        spreads = {term: self._spread(term) for group in groups for term in group}
        groups = sorted(filter(None, groups), key=lambda group: -self._spread(summed(group)))
        groups, alone = [sorted(group, key=spreads.__getitem__) for group in groups], list[Nodes]()
        while len(groups) + len(alone) < count and (large := [g for g in groups if len(g) > 1]):
            term = unweighted(max(large, key=lambda group: spreads[group[-1]]).pop())[1]
            alone += [term] * (term not in alone)
        for nodes in [*alone, *map(self._within_limit, groups)]:
            if len(self.formulas) < count:
                self._take(self._simplify(Formula(nodes, self._names)), _NEW_SHARE)

    def _fill_up(self, count: int) -> None:
        """Columns come first, then simple terms, then products of the features so far."""
        fillers = self._fillers()
        while len(self.formulas) < count and (candidates := next(fillers, None)) is not None:
            waiting = [formula for formula in candidates if self._is_usable(formula.nodes)]
            outputs = np.array([self._standard(formula.nodes) for formula in waiting])
            aims = self._left_over(
                self._targets / np.abs(self._targets).max(initial=_TINY) * self._roots
            )
            while waiting and len(self.formulas) < count:
                outputs = self._left_over(outputs)
                shares = np.square(outputs).sum(axis=1)
                if shares.max() < _NEW_SHARE_OF_FILLER:
                    break
                # Not divided by the shares, since what is barely new is mostly noise.
                gains = np.square(outputs @ aims.T).sum(axis=1) + _TINY * shares
                best = int(np.where(shares < _NEW_SHARE_OF_FILLER, -1, gains).argmax())
                if self._probes.admits(formula := waiting.pop(best), formula.evaluate(self._X)):
                    self._take(formula, _NEW_SHARE_OF_FILLER)
                outputs = np.delete(outputs, best, axis=0)

    def _fillers(self) -> Iterator[list[Formula]]:
        X = self._X / np.abs(self._X).max(axis=0).clip(_TINY)
        scores = relevance(X, self._targets.T)
        ranked = np.argsort(-scores, kind="stable")[:_MOST_COLUMNS].tolist()
        yield [Formula((Variable(at),), self._names) for at in ranked]
        rescaling = Rescaling(self._X, keep_units=False)
        inputs = sorted(
            range(len(rescaling.sources)), key=lambda at: -scores[rescaling.sources[at]]
        )
        columns: list[Nodes] = [(Variable(at),) for at in inputs[:_MOST_CURVED]]
        X, functions = rescaling.inputs(self._X), self._settings.functions
        terms = simple_terms(columns, columns[:_MOST_PAIRED], X, functions)
        yield [self._tidied(rescaling.undo(term)) for term in terms]
        count = 0
        while len(self.formulas) > count:
            count = len(self.formulas)
            pairs = combinations_with_replacement(self.formulas[-_MOST_CURVED:], 2)
            yield [self._tidied((_MUL, *first.nodes, *second.nodes)) for first, second in pairs]

    def _tidied(self, nodes: Nodes) -> Formula:
        simple = self._simplify(Formula(nodes, self._names))
        plain = self._simplify(Formula(unweighted(simple.nodes)[1] or (0.0,), self._names))
        return with_digits(plain, _FILLER_DIGITS)

    def _within_limit(self, group: list[Nodes]) -> Nodes:
        while len(group) > 1 and len(summed(group)) > self._settings.max_size:
            group = group[1:]
        return summed(group[::-1]) if len(group) > 1 else unweighted(group[0])[1]

    def _is_usable(self, nodes: Nodes) -> bool:
        formula = Formula(nodes, self._names)
        return 0 < self._spread(nodes) < np.inf and self._box.holds(formula)

    def _spread(self, nodes: Nodes) -> float:
        outputs = Formula(nodes, self._names).evaluate(self._X)
        if not 0 < (peak := np.abs(outputs).max()) < np.inf:
            return 0.0
        return float(peak * np.std(outputs / peak)) * bool(np.ptp(outputs / peak) > _ROUNDING)

    def _standard(self, nodes: Nodes) -> Floats:
        outputs = Formula(nodes, self._names).evaluate(self._X) / self._spread(nodes)
        outputs = (outputs - outputs @ self._roots**2) * self._roots
        return np.asarray(outputs / np.linalg.norm(outputs))

    def _left_over(self, outputs: Floats) -> Floats:
        return np.asarray(outputs - outputs @ self._basis.T @ self._basis)

    def _take(self, formula: Formula, least_share: float) -> None:
        if formula.size <= self._settings.max_size and self._is_usable(formula.nodes):
            new = self._left_over(self._left_over(self._standard(formula.nodes)))
            if new @ new >= least_share:
                self._basis = np.vstack([self._basis, new / np.linalg.norm(new)])
                self.formulas.append(formula)
