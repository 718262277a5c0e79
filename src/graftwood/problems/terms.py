"""Regression as the search sees it: sums of terms, with their constants fitted in float32."""

from collections.abc import Sequence

import numpy as np

from graftwood.fitting.coefficients import free_coefficients
from graftwood.fitting.least_squares import Effort, fit_constants, fitter_for
from graftwood.primitives.record import Primitive
from graftwood.runtime.arrays import Floats
from graftwood.search.archive import TWIN_TOLERANCE, Archive, Scores
from graftwood.trees.dataset import Dataset
from graftwood.trees.forest import Forest
from graftwood.trees.grammar import Grammar, Signature, make_grammar
from graftwood.trees.symbols import CONSTANT, FIRST_VARIABLE, SYMBOLS
from graftwood.variation.moves import Mix, Move, running_chances

_MOVES = {
    Move.REPLACE: 30,
    Move.WRAP: 30,
    Move.HOIST: 8,
    Move.POINT: 10,
    Move.JITTER: 3,
    Move.ADD_TREE: 12,
    Move.DROP_TREE: 5,
    Move.RESTART: 2,
}
_CROSSOVER, _LARGEST_GROWN = 0.4, 6
_CONSTANT_CHANCE, _BINARY_CHANCE = 0.15, 3.0
_MOST_TERMS = 12
# Coefficients that turn out to be 1 and offsets that turn out to be 0 are not printed, so the
# search keeps formulas a little over the limit on size.
_SLACK = 8

_TRIAL_EFFORT = Effort(passes=6, least_gain=0.01, as_sum=True)
_FULL_EFFORT = Effort(passes=4, least_gain=0.002, as_sum=True)
# As a share of the target's variance, a loss that float32 cannot tell from none.
_EXACT = 1e-12


def regression_grammar(functions: Sequence[Primitive], columns: int) -> Grammar:
    symbols = {CONSTANT: Signature("constant", (), float, _CONSTANT_CHANCE)}
    for column in range(columns):
        symbols[FIRST_VARIABLE + column] = Signature("column", (), float, 1 / columns)
    for record in functions:
        chance = _BINARY_CHANCE if record.inline and record.arity == 2 else 1.0
        symbols[SYMBOLS[record]] = Signature(record.name, record.arguments, record.result, chance)
    return make_grammar(symbols, float)


class SumsOfTerms:
    """A child is fitted on the trial rows, and on all of ``data`` only if it does well there."""

    most_trees = _MOST_TERMS

    def __init__(
        self, data: Dataset, trial: Dataset, grammar: Grammar, max_size: int, threads: int
    ) -> None:
        self.data, self.trial, self.grammar = data, trial, grammar
        self.largest = max_size + _SLACK
        self.mix = Mix(running_chances(_MOVES), _CROSSOVER, _LARGEST_GROWN, max_size)
        self._fitters = [fitter_for(data, max_size, _MOST_TERMS) for _ in range(threads)]

    def score(
        self, worker: int, archive: Archive, children: Forest, slots: slice, scores: Scores
    ) -> None:
        free_coefficients(children, slots.start, slots.stop, scores.sizes)
        sizes, losses = scores.sizes[slots], scores.losses[slots]
        trial_losses = scores.trial_losses[slots]
        sizes[sizes > self.largest] = 0
        trial_losses[:] = _bars(archive.trial_losses)[sizes]
        self._fit(worker, children, slots, self.trial, _TRIAL_EFFORT, scores.trial_losses)
        if len(self.trial) == len(self.data):
            losses[:] = trial_losses
            return
        hopeful = np.flatnonzero(trial_losses < np.inf)
        ratios = archive.trial_losses[sizes[hopeful]] / trial_losses[hopeful, None]
        hopeful = hopeful[np.abs(ratios - 1).min(axis=1) > TWIN_TOLERANCE / 10]
        losses[:] = 0
        losses[hopeful] = _bars(archive.losses)[sizes[hopeful]]
        self._fit(worker, children, slots, self.data, _FULL_EFFORT, scores.losses)

    def _fit(
        self, worker: int, forest: Forest, slots: slice, data: Dataset, effort: Effort, bars: Floats
    ) -> None:
        """Replace each slot's bar by its loss."""
        bars[slots] *= data.total_weight
        fitter = self._fitters[worker]
        fit_constants(fitter, forest, slots.start, slots.stop, data.blocks, effort, bars)
        bars[slots] = np.maximum(bars[slots] / data.total_weight, _EXACT)

    def is_solved(self, archive: Archive) -> bool:
        return bool(archive.losses.min() <= _EXACT)


def _bars(losses: Floats) -> Floats:
    """The loss to beat at each size. Size 0 stands for too large, and nothing beats its bar."""
    bars: Floats = losses.max(axis=1)
    bars[0] = 0
    return bars
