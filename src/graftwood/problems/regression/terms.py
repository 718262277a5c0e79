"""Regression as the search sees it: sums of terms, with their constants fitted in float32."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from graftwood.fitting.coefficients import free_coefficients
from graftwood.fitting.least_squares import Effort, fit_constants, fitter_for
from graftwood.primitives.catalogue import PRIMITIVES
from graftwood.problems.regression.seeds import MOST_TERMS, relevance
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
    Move.ADD_TREE: 10,
    Move.ADD_VARIANT: 8,
    Move.WRAP_ALL: 4,
    Move.DROP_TREE: 5,
    Move.RESTART: 2,
}
_CROSSOVER, _LARGEST_GROWN, _GENTLE = 0.4, 6, 0.5
_CONSTANT_CHANCE, _OTHER_CHANCE = 0.15, 0.4
_FUNCTION_CHANCES = {
    "add": 2.0,
    "sub": 2.0,
    "mul": 3.5,
    "div": 3.5,
    "square": 1.5,
    "sqrt": 1,
    "exp": 1,
    "log": 0.7,
    "sin": 1,
    "cos": 1,
    "pow": 0.2,
    "asin": 0.2,
}
_FEW_COLUMNS = 12
# A child must beat the best that is this much smaller, or it would only take up room.
_BEHIND = 6

_TRIAL_EFFORT = Effort(passes=6, least_gain=0.01, as_sum=True)
_FULL_EFFORT = Effort(passes=4, least_gain=0.002, as_sum=True)
_MEASURE = Effort(passes=0, least_gain=0.0, as_sum=True)
# As a share of the target's variance, a loss that float32 cannot tell from none.
_EXACT = 1e-11
# On the guard's rows, a formula is wild if its loss is this many times the target's variance.
_WILD, _WILD_PENALTY = 2.0, 1.5


class Shared:
    """The grammar, the moves and the threads' memory, which serve every view of a table."""

    def __init__(
        self, functions: Sequence[str], inputs: Floats, y: Floats, max_size: int, threads: int
    ) -> None:
        self.grammar = _grammar(functions, _column_chances(inputs, y))
        self.mix = Mix(running_chances(_MOVES), _CROSSOVER, _LARGEST_GROWN, max_size, _GENTLE)
        sample = Dataset(inputs[:1], [0], dtype=np.float32)
        self.fitters = [fitter_for(sample, max_size, MOST_TERMS) for _ in range(threads)]


def _column_chances(inputs: Floats, y: Floats) -> Floats:
    """Among many columns, half of the draws follow what each explains beyond chance."""
    count = inputs.shape[1]
    promise = np.maximum(relevance(inputs, y) - 2 * np.log(count) / len(y), 0) ** 0.5
    chances: Floats = 1 / count + promise * (count > _FEW_COLUMNS) / (promise.sum() or 1)
    return chances / float(chances.sum())


def _grammar(functions: Sequence[str], column_chances: Floats) -> Grammar:
    symbols = {CONSTANT: Signature("constant", (), float, _CONSTANT_CHANCE)}
    for column, chance in enumerate(column_chances.tolist()):
        symbols[FIRST_VARIABLE + column] = Signature("column", (), float, chance)
    for name in functions:
        record, chance = PRIMITIVES[name], _FUNCTION_CHANCES.get(name, _OTHER_CHANCE)
        symbols[SYMBOLS[record]] = Signature(name, record.arguments, record.result, chance)
    return make_grammar(symbols, float)


class SumsOfTerms:
    """A child is fitted on the trial rows, and on all of ``data`` only if it does well there.

    One that runs wild on the rows of ``guard`` has its loss raised. So does each bend, by
    a factor of ``exp(bend_cost)``, which keeps nearly linear formulas in the archive.
    """

    most_trees = MOST_TERMS

    def __init__(
        self, data: Dataset, trial: Dataset, guard: Dataset | None, shared: Shared, bend_cost: float
    ) -> None:
        self._bend_cost = bend_cost
        self._data, self._trial, self._guard, self._fitters = data, trial, guard, shared.fitters
        self.grammar, self.mix = shared.grammar, shared.mix
        self._mix, self.size_limit, self.largest = shared.mix, 0, 0

    def make_room(self, largest: int) -> None:
        """Set the limits for a new archive. A tree has fewer nodes than it prints."""
        self.largest = largest
        self.mix = self._mix._replace(most_nodes=min(self._mix.most_nodes, largest))

    def score(
        self, worker: int, archive: Archive, children: Forest, slots: slice, scores: Scores
    ) -> None:
        sizes, losses = scores.sizes[slots], scores.losses[slots]
        bends = np.zeros_like(sizes)
        free_coefficients(children, slots.start, sizes, bends)
        factors = np.exp(self._bend_cost * bends)
        trial_losses = scores.trial_losses[slots]
        sizes[sizes > self.size_limit] = 0
        fit = partial(self._fit, worker, children, slots)
        trial_losses[:] = (
            fit(
                self._trial,
                _TRIAL_EFFORT,
                _bars(archive.trial_losses[:, : archive.width])[sizes] / factors,
            )
            * factors
        )
        losses[:] = trial_losses
        if self._trial is not self._data:
            hopeful = np.flatnonzero(trial_losses < np.inf)
            ratios = archive.trial_losses[sizes[hopeful]] / trial_losses[hopeful, None].clip(_EXACT)
            losses[hopeful[np.abs(ratios - 1).min(axis=1) < TWIN_TOLERANCE / 10]] = np.inf
            bars = np.where(losses < np.inf, _bars(archive.losses[:, : archive.width])[sizes], 0)
            losses[:] = fit(self._data, _FULL_EFFORT, bars / factors) * factors
        if self._guard is not None:
            is_wild = fit(self._guard, _MEASURE, np.where(losses < np.inf, _WILD, 0)) == np.inf
            losses[is_wild] *= _WILD_PENALTY
            trial_losses[is_wild] *= _WILD_PENALTY
        np.maximum(losses, _EXACT, out=losses)
        np.maximum(trial_losses, _EXACT, out=trial_losses)

    def _fit(
        self, worker: int, forest: Forest, slots: slice, data: Dataset, effort: Effort, bars: Floats
    ) -> Floats:
        """Each slot's loss, or infinity if that is not under its bar."""
        errors = bars * data.total_weight
        fit_constants(self._fitters[worker], forest, slots.start, data.blocks, effort, errors)
        return errors / data.total_weight


def _bars(losses: Floats) -> Floats:
    """The loss to beat at each size. Size 0 stands for too large, and nothing beats its bar."""
    bars: Floats = losses.max(axis=1)
    bars[_BEHIND:] = np.minimum(
        bars[_BEHIND:], np.minimum.accumulate(losses.min(axis=1))[:-_BEHIND]
    )
    bars[0] = 0
    return bars
