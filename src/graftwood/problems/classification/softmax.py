"""The default strategy: a sum of terms for each class, fitted together under a softmax."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from graftwood.fitting.rounding import with_digits
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Node, summed
from graftwood.models.classifying import Decision
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.problems.classification.fronts import Front, front_with
from graftwood.problems.classification.labelled import Labelled
from graftwood.problems.classification.logistic import Contest
from graftwood.problems.classification.pool import Pool
from graftwood.problems.classification.proposing import MOST_NODES, Proposer, Workshop
from graftwood.problems.classification.scores import Score, constant_score
from graftwood.problems.regression.rescaling import Rescaling
from graftwood.problems.regression.safety import Box
from graftwood.problems.regression.terms import Shared
from graftwood.problems.requests import Settings
from graftwood.runtime.arrays import Floats
from graftwood.runtime.threads import Workers
from graftwood.search.evolution import BATCH
from graftwood.search.running import StopReason

_MOST_ROWS, _ROUNDING_ROWS, _LEAST_SHARE = 12_000, 2000, 1e-12
_STEPS_PER_VISIT, _ADDITIONS_PER_VISIT = 6, 2
# Trying the whole pool counts as this many evaluations.
_POOL_EFFORT = 200
# The search ends after this many visits, and two more for each class, that gain next to nothing.
_PATIENCE, _LEAST_GAIN = 40, 1.0
# Each row of the front is at least this many times as large as the one before.
_NEXT_SIZE = 1.3
_DIGITS, _UNNOTICED = (2, 3, 4, 5, 6, 8, 11, 14), 0.1
_MUL, _ANY_WEIGHT = PRIMITIVES["mul"], 1.2345

# A class's offset, and then each of its terms with its weight.
type Sum = tuple[tuple[Any, ...], ...]


class _Stage(NamedTuple):
    sums: tuple[Sum, ...]
    size: int
    deviance: float


class Softmax:
    """The classes take turns to gain terms from the pool, and to evolve new ones.

    Of two classes, the first keeps a score of zero.
    """

    LOSS = "log_loss"

    def __init__(
        self, rows: Labelled, names: tuple[str, ...], settings: Settings, workers: Workers
    ) -> None:
        random, self._names, self._settings = settings.random(), names, settings
        self._whole, self._sample = rows, rows.sample(_MOST_ROWS, random).counted()
        self._rescaling = Rescaling(self._sample.X, keep_units=False)
        self._rows = self._sample._replace(X=self._rescaling.inputs(self._sample.X))
        self._simplify, self._size_of = settings.simplifier(rows.X), cache(self._printed_size)
        self.evaluations, self._most, self._idle_visits = 0, BATCH, 0
        offsets = np.log(np.maximum(rows.shares, _LEAST_SHARE))
        count = len(self._rows.codes)
        self._scores = [constant_score(offset, count) for offset in offsets - offsets[0]]
        self._values = np.array([score.fit.scores for score in self._scores])
        self._stages = dict[int, _Stage]()
        self._keep()
        self._work: Iterator[int] = iter(())
        self._is_over = not self._rows.X.size or len(np.unique(rows.codes)) < 2
        if not self._is_over:
            functions = tuple(sorted({"add", "sub", "mul", *settings.functions}))
            X, ends = self._rows.X, np.array([rows.X.min(axis=0), rows.X.max(axis=0)])
            box = Box(np.r_[X, self._rescaling.inputs(ends)], random)
            pool = Pool(self._rows, functions, box, random)
            self._shop = Workshop(X, functions, pool, settings.simplifier(X), workers, random)
            self._work = self._visits()

    def step(self, most: float) -> None:
        self._most = int(min(most, BATCH))
        count = next(self._work, None)
        self._is_over, self.evaluations = count is None, self.evaluations + (count or 0)

    def stop_reason(self) -> StopReason | None:
        return "stagnation" if self._is_over else None

    def leader(self) -> tuple[Formula, float, str]:
        loss = self._latest.deviance / (2 * self._rows.weights.sum())
        return self._for_users(max(self._latest.sums, key=len)), float(loss), self.LOSS

    def finish(self, has_time: Callable[[], bool]) -> Front:
        """The latest model is the chosen one. Earlier ones make up the front, smallest first."""
        chosen, front, bar = self._written(self._latest), list[Decision](), 0.0
        for size, stage in sorted(self._stages.items()):
            if bar <= size < self._latest.size and (has_time() or not front):
                front.append(self._written(stage))
                bar = size * _NEXT_SIZE
        return front_with(chosen, front)

    def _written(self, stage: _Stage) -> Decision:
        """The shortest score gives up its offset, since only differences count."""
        (shift,) = min(stage.sums, key=len)[0]
        X = self._sample.X[:: 1 + len(self._sample.X) // _ROUNDING_ROWS]
        sums = (((offset - shift,), *terms) for (offset,), *terms in stage.sums)
        formulas = tuple(_rounded(self._for_users(terms), X) for terms in sums)
        return Decision(formulas, self._whole.log_loss(Decision(formulas, 0.0)))

    def _visits(self) -> Iterator[int]:
        """Yields the number of candidates tried, after each short piece of work."""
        codes = np.flatnonzero(self._rows.shares).tolist()
        codes = codes[1:] if len(codes) == 2 else codes
        shop, shared = self._shop, dict[int, Shared]()
        waiting = deque(codes)
        while waiting:
            if self._grow(code := waiting.popleft()):
                waiting.append(code)
            yield _POOL_EFFORT
        for code in cycle(codes):
            if self._idle_visits > _PATIENCE + 2 * len(codes):
                return
            if code not in shared:
                y = 1.0 * (self._rows.codes == code)
                shared[code] = Shared(
                    shop.functions, shop.inputs, y, MOST_NODES, shop.workers.count
                )
            yield from self._visit(code, shared[code])

    def _visit(self, code: int, shared: Shared) -> Iterator[int]:
        contest, before = self._refit(code)
        proposer, best = Proposer(self._shop, shared, contest, before), before
        for _ in range(_STEPS_PER_VISIT):
            proposer.evolution.step(self._most)
            yield self._most
        for terms, weights in proposer.proposals():
            other = best.unless_beaten(contest, terms, weights)
            best = other if self._fits(code, other) else best
        self._set(code, best.pruned(contest))
        for _ in range(_ADDITIONS_PER_VISIT):
            if not self._grow(code):
                break
        has_gained = self._scores[code].cost < before.cost - _LEAST_GAIN
        self._idle_visits = 0 if has_gained else self._idle_visits + 1
        yield _POOL_EFFORT

    def _grow(self, code: int) -> bool:
        contest, score = self._refit(code)
        grown = score.grown(contest, self._shop.pool, lambda other: self._fits(code, other))
        self._set(code, grown.pruned(contest))
        return grown is not score

    def _refit(self, code: int) -> tuple[Contest, Score]:
        rivals = _log_total(np.delete(self._values, code, axis=0))
        contest = Contest(1.0 * (self._rows.codes == code), rivals, self._rows.weights)
        self._scores[code] = self._scores[code].refitted(contest)
        return contest, self._scores[code]

    def _set(self, code: int, score: Score) -> None:
        self._scores[code], self._values[code] = score, score.fit.scores
        self._keep()

    def _fits(self, code: int, score: Score) -> bool:
        scores = [*self._scores[:code], score, *self._scores[code + 1 :]]
        return self._size(scores) <= self._settings.max_size

    def _size(self, scores: list[Score]) -> int:
        return sum(1 + sum(self._size_of(term.nodes) for term in each.terms) for each in scores)

    def _printed_size(self, nodes: tuple[Node, ...]) -> int:
        """What a term adds to a sum that has an offset."""
        return self._for_users(((_MUL, _ANY_WEIGHT, *nodes), (_ANY_WEIGHT,))).size - 1

    def _for_users(self, terms: Sum) -> Formula:
        return self._simplify(Formula(self._rescaling.undo(summed(terms)), self._names))

    def _keep(self) -> None:
        own = np.take_along_axis(self._values, self._rows.codes[None], axis=0)[0]
        deviance = 2 * float(self._rows.weights @ (_log_total(self._values) - own))
        size = self._size(self._scores)
        self._latest = _Stage(tuple(map(_sum_of, self._scores)), size, deviance)
        if size not in self._stages or deviance < self._stages[size].deviance:
            self._stages[size] = self._latest


def _log_total(scores: Floats) -> Floats:
    """The logarithm of the sum of the classes' exponentials."""
    highest = scores.max(axis=0)
    return np.asarray(highest + np.log(np.exp(scores - highest).sum(axis=0)))


def _sum_of(score: Score) -> Sum:
    offset, *weights = score.fit.weights.tolist()
    pairs = list(zip(weights, score.terms, strict=True))
    offset -= sum(weight * term.mean / term.scale for weight, term in pairs)
    return (offset,), *((_MUL, weight / term.scale, *term.nodes) for weight, term in pairs)


def _rounded(formula: Formula, X: Floats) -> Formula:
    """With the fewest digits that hardly change a score."""
    outputs = formula.evaluate(X)
    for digits in _DIGITS:
        short = with_digits(formula, digits)
        if np.abs(short.evaluate(X) - outputs).max() <= _UNNOTICED:
            return short
    return formula
