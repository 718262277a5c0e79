"""The rows of a regression problem, and samples of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from graftwood.errors import InputError
from graftwood.formulas.formula import Formula
from graftwood.runtime.arrays import Floats
from graftwood.trees.dataset import Dataset, row_weights

_TRIAL_ROWS, _SEARCH_ROWS, _SETTLING_ROWS = 512, 3072, 50_000
_WORTH_A_TRIAL, _HEAVIEST_ROWS = 1.6, 10
# A row is likelier to be sampled if its target is more than this many deviations out.
_RARE = 3.0
# Squared errors have to fit in float64.
_LARGEST_TARGET, _SMALLEST_TARGET = 1e150, 1e-130
_LARGEST_INPUT = 1e150


@dataclass(frozen=True, eq=False)
class Rows:
    """Float64 inputs and targets.

    A weight says how many rows one stands for. Emphasis is the loss's own weight on a squared
    error, by which least squares serves for relative and robust losses too.
    """

    X: Floats
    y: Floats
    weights: Floats
    emphasis: Floats | float = 1.0
    expected: Floats | None = None  # the target without its noise, as far as that is known

    @cached_property
    def effective_count(self) -> float:
        return effective_count(self.weights)

    @cached_property
    def pull(self) -> Floats:
        """The factor on each row's squared error in the loss."""
        return np.asarray(self.weights / self.weights.sum() * self.emphasis)

    @cached_property
    def centre(self) -> float:
        """The best constant, found about one row so that a constant target gives itself."""
        anchor = float(self.y[self.pull.argmax()])
        return anchor + float(np.einsum("i,i", self.y - anchor, self.pull) / self.pull.sum())

    @cached_property
    def variance(self) -> float:
        """The loss of the best constant."""
        return self.mean_square(self.y - self.centre)

    @cached_property
    def dataset(self) -> Dataset:
        """For float64 fits. Its mean squared error times ``pull.sum()`` is the loss."""
        return Dataset(self.X, self.y, sample_weight=self.pull)

    def share(self, loss: float) -> float:
        """A loss as a share of the variance."""
        return loss / self.variance if self.variance else 1.0

    def typical(self, quantile: float) -> float:
        """That quantile of the target's sizes, leaving out zeros."""
        sizes = np.abs(self.y[self.y != 0])
        return float(np.quantile(sizes, quantile)) if len(sizes) else 1.0

    def mean(self, values: Floats | float) -> float:
        return float(np.sum(values * self.weights) / self.weights.sum())

    def mean_square(self, errors: Floats) -> float:
        with np.errstate(all="ignore"):
            total = float(np.einsum("i,i", errors * self.pull, errors))
        return total if total < np.inf else np.inf

    def loss(self, formula: Formula) -> float:
        """The mean of the emphasised squared errors; infinity if the formula fails on some row."""
        return self.mean_square(formula.evaluate(self.X) - self.y)

    def sample(self, count: int, random: np.random.Generator) -> Self:
        """At most ``count`` rows, weighted to stand for all. No row is missed that is heavy, or
        that holds much of the target's variance.

        This is priority sampling (Duffield, Lund and Thorup, 2007).
        """
        if len(self.y) <= count:
            return self
        shares = np.square(self.y - self.centre) * self.emphasis / (self.variance or 1)
        boosts = np.maximum(shares / _RARE**2, 1)
        priorities = self.weights * boosts / (1.0 - random.random(len(self.y)))
        order = np.argpartition(-priorities, count)
        kept, threshold = np.sort(order[:count]), priorities[order[count]]
        weights = np.maximum(self.weights[kept], threshold / boosts[kept])
        emphasis = self.emphasis[kept] if isinstance(self.emphasis, np.ndarray) else self.emphasis
        expected = None if self.expected is None else self.expected[kept]
        return type(self)(self.X[kept], self.y[kept], weights, emphasis, expected)

    def trial(self, count: int, random: np.random.Generator) -> Self:
        """A sample, unless it would leave out too few rows for fitting twice to pay."""
        return self.sample(count, random) if len(self.y) > _WORTH_A_TRIAL * count else self


def effective_count(weights: Floats) -> float:
    """How many equal rows would say as much (Kish, 1965).

    A few very precise rows do not silence the rest, so the heaviest are counted as the next.
    """
    place = -1 - min(_HEAVIEST_ROWS, len(weights) // 4)
    weights = np.minimum(weights, np.partition(weights, place)[place])
    return float(weights.sum() ** 2 / np.square(weights).sum())


class Samples(NamedTuple):
    """The rows for each stage. Each is drawn from the one before, or is that one if it is small."""

    whole: Rows  # for the losses that are reported
    settling: Rows  # for the constants that are reported
    search: Rows  # for the candidates that earn them
    trial: Rows  # for every candidate

    def emphasised(self, emphasis: Callable[[Rows], Floats | float]) -> Samples:
        made = {rows: Rows(rows.X, rows.y, rows.weights, emphasis(rows)) for rows in set(self)}
        return Samples(*(made[rows] for rows in self))


def samples_of(rows: Rows, random: np.random.Generator) -> Samples:
    settling = rows.sample(_SETTLING_ROWS, random)
    search = settling.sample(_SEARCH_ROWS, random)
    return Samples(rows, settling, search, search.trial(_TRIAL_ROWS, random))


def checked_rows(
    X: Floats, y: ArrayLike, sample_weight: ArrayLike | None, names: tuple[str, ...]
) -> Rows:
    """The rows whose weight is above zero, if a regression can be made of them."""
    target, weights = np.asarray(y, np.float64), row_weights(sample_weight, len(X))
    if not (kept := weights > 0).all():
        X, target, weights = X[kept], target[kept], weights[kept]
    if len(target) < 2:
        raise InputError("there is only 1 sample to fit, which any formula would match; add rows")
    if not ((peak := np.abs(target).max()) == 0 or _SMALLEST_TARGET <= peak <= _LARGEST_TARGET):
        raise InputError(
            f"the target reaches {peak:.3g}, so its squared errors cannot be computed; "
            f"rescale it to between {_SMALLEST_TARGET:g} and {_LARGEST_TARGET:g}"
        )
    check_columns(X, names)
    return Rows(X, target, weights)


def check_columns(X: Floats, names: tuple[str, ...]) -> None:
    peaks = np.maximum(X.max(axis=0), -X.min(axis=0))
    is_extreme = (peaks > _LARGEST_INPUT) | (peaks < 1 / _LARGEST_INPUT) & (peaks > 0)
    for column in np.flatnonzero(is_extreme):
        raise InputError(
            f'column "{names[column]}" reaches {peaks[column]:.3g}, where arithmetic on it fails; '
            f"rescale it to between {1 / _LARGEST_INPUT:g} and {_LARGEST_INPUT:g}"
        )
