"""The default strategy: a sum of terms for each class, fitted together under a softmax."""

from collections.abc import Callable, Generator, Iterator
from functools import cache
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from graftwood.fitting.rounding import with_digits
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import Node, Variable, summed
from graftwood.models.classifying import Decision
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.problems.classification.fronts import Front, front_with
from graftwood.problems.classification.labelled import Labelled
from graftwood.problems.classification.lines import line_deviance, winning_line
from graftwood.problems.classification.pool import Pool
from graftwood.problems.classification.proposing import MOST_NODES, Proposer, Workshop
from graftwood.problems.classification.scores import Score
from graftwood.problems.classification.standings import Standings, deviance
from graftwood.problems.regression.rescaling import Rescaling
from graftwood.problems.regression.safety import Box
from graftwood.problems.regression.terms import Shared
from graftwood.problems.requests import Settings
from graftwood.runtime.arrays import Floats
from graftwood.runtime.threads import Workers
from graftwood.search.evolution import BATCH
from graftwood.search.running import StopReason

# Few rows are enough to rank the columns and to round the constants.
_MOST_ROWS, _FEW_ROWS = 12_000, 2000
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
    """The classes take turns to gain terms from the pool, and to evolve new ones."""

    LOSS = "log_loss"

    def __init__(
        self, rows: Labelled, names: tuple[str, ...], settings: Settings, workers: Workers
    ) -> None:
        self._names, self._settings, self._random = names, settings, settings.random()
        self._whole, self._sample = rows, rows.sample(_MOST_ROWS, self._random).counted()
        self._rescaling = Rescaling(self._sample.X, keep_units=False)
        self._rows = self._sample._replace(X=self._rescaling.inputs(self._sample.X))
        self._simplify, self._size_of = settings.simplifier(rows.X), cache(self._printed_size)
        self._standings, self._stages = Standings(self._rows, self._fits), dict[int, _Stage]()
        self._keep()
        self.evaluations, self._most = 0, BATCH
        self._is_over = not (self._rows.X.size and self._standings.movers)
        self._work = iter(()) if self._is_over else self._search(self._workshop(workers))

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
        X = self._sample.X[:: 1 + len(self._sample.X) // _FEW_ROWS]
        sums = (((offset - shift,), *terms) for (offset,), *terms in stage.sums)
        formulas = tuple(_rounded(self._for_users(terms), X) for terms in sums)
        return Decision(formulas, self._whole.log_loss(Decision(formulas, 0.0)))

    def _workshop(self, workers: Workers) -> Workshop:
        functions = tuple(sorted({"add", "sub", "mul", *self._settings.functions}))
        X, whole, random = self._rows.X, self._whole.X, self._random
        ends = self._rescaling.inputs(np.array([whole.min(axis=0), whole.max(axis=0)]))
        some = self._rows.sample(_FEW_ROWS, random)
        shared = Shared(functions, some.X, some.members, MOST_NODES, workers.count)
        pool = Pool(self._rows, some, functions, Box(np.r_[some.X, ends], random), random)
        return Workshop(X, functions, pool, shared, self._settings.simplifier(X), workers, random)

    def _search(self, shop: Workshop) -> Iterator[int]:
        """Yields the number of candidates tried, after each short piece of work."""
        for _ in self._standings.growing(shop.pool):
            self._keep()
            yield _POOL_EFFORT
        limits = self._fits, self._settings.max_size
        for line in winning_line(self._rows, shop.pool, *limits, self._random):
            if line is not None and (stage := self._stage_of(line)).size <= self._settings.max_size:
                self._latest = stage
                return
            yield 1
        idle_visits, movers = 0, self._standings.movers
        for code in cycle(movers):
            gain = yield from self._visit(code, shop)
            idle_visits = 0 if gain > _LEAST_GAIN else idle_visits + 1
            if idle_visits > _PATIENCE + 2 * len(movers):
                return

    def _visit(self, code: int, shop: Workshop) -> Generator[int, None, float]:
        """Evolve some of a class's terms, and give the fall in its cost."""
        standings = self._standings
        contest, before = standings.refitted(code)
        proposer, best = Proposer(shop, contest, before), before
        for _ in range(_STEPS_PER_VISIT):
            proposer.evolution.step(self._most)
            yield self._most
        for terms, weights in proposer.proposals():
            other = best.unless_beaten(contest, terms, weights)
            best = other if standings.has_room(code, other) else best
        standings.set(code, best.pruned(contest))
        for _ in range(_ADDITIONS_PER_VISIT):
            if not standings.grow(code, shop.pool):
                break
        self._keep()
        yield _POOL_EFFORT
        return before.cost - standings.scores[code].cost

    def _stage_of(self, line: Floats) -> _Stage:
        sums = tuple(
            (
                (offset,),
                *((_MUL, weight, Variable(at)) for at, weight in enumerate(weights) if weight),
            )
            for offset, *weights in line.tolist()
        )
        size = sum(self._for_users(terms).size for terms in sums)
        return _Stage(sums, size, line_deviance(line, self._rows))

    def _fits(self, scores: list[Score]) -> bool:
        return self._size(scores) <= self._settings.max_size

    def _size(self, scores: list[Score]) -> int:
        return sum(1 + sum(self._size_of(term.nodes) for term in each.terms) for each in scores)

    def _printed_size(self, nodes: tuple[Node, ...]) -> int:
        """What a term adds to a sum that has an offset."""
        return self._for_users(((_MUL, _ANY_WEIGHT, *nodes), (_ANY_WEIGHT,))).size - 1

    def _for_users(self, terms: Sum) -> Formula:
        return self._simplify(Formula(self._rescaling.undo(summed(terms)), self._names))

    def _keep(self) -> None:
        scores, misfit = self._standings.scores, deviance(self._standings.values, self._rows)
        self._latest = _Stage(tuple(map(_sum_of, scores)), size := self._size(scores), misfit)
        if size not in self._stages or misfit < self._stages[size].deviance:
            self._stages[size] = self._latest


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
