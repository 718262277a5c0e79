"""The rows of a regression problem, and samples of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from graftwood.errors import InputError
from graftwood.formulas.formula import Formula
from graftwood.runtime.arrays import Floats
from graftwood.trees.dataset import row_weights

_TRIAL_ROWS, _SEARCH_ROWS, _SETTLING_ROWS = 256, 4096, 50_000
# Squared errors have to fit in float64.
_LARGEST_TARGET, _SMALLEST_TARGET = 1e150, 1e-130


@dataclass(frozen=True, eq=False)
class Rows:
    """Float64 inputs and targets, with weights above zero."""

    X: Floats
    y: Floats
    weights: Floats

    @property
    def effective_count(self) -> float:
        """How many equal rows would say as much (Kish, 1965)."""
        return float(self.weights.sum() ** 2 / np.square(self.weights).sum())

    @cached_property
    def centre(self) -> float:
        """The target's mean, taken about one row so that a constant target gives itself."""
        return float(self.y[0]) + self.mean(self.y - self.y[0])

    @cached_property
    def variance(self) -> float:
        return self.mean(np.square(self.y - self.centre))

    def mean(self, values: Floats) -> float:
        return float(np.einsum("i,i", values, self.weights) / self.weights.sum())

    def loss(self, formula: Formula) -> float:
        """The mean squared error, or infinity if the formula fails on some row."""
        with np.errstate(all="ignore"):
            loss = self.mean(np.square(formula.evaluate(self.X) - self.y))
        return loss if loss < np.inf else np.inf

    def sample(self, count: int, random: np.random.Generator) -> Self:
        """At most ``count`` rows, weighted to stand for all. No heavy row is missed.

        This is priority sampling (Duffield, Lund and Thorup, 2007).
        """
        if len(self.y) <= count:
            return self
        priorities = self.weights / (1.0 - random.random(len(self.y)))
        order = np.argpartition(-priorities, count)
        kept, threshold = np.sort(order[:count]), priorities[order[count]]
        return type(self)(self.X[kept], self.y[kept], np.maximum(self.weights[kept], threshold))


class Samples(NamedTuple):
    """The rows for each stage. Each is drawn from the one before, or is that one if it is small."""

    whole: Rows  # for the losses that are reported
    settling: Rows  # for the constants that are reported
    search: Rows  # for the candidates that earn them
    trial: Rows  # for every candidate


def samples_of(rows: Rows, random: np.random.Generator) -> Samples:
    settling = rows.sample(_SETTLING_ROWS, random)
    search = settling.sample(_SEARCH_ROWS, random)
    # Fitting twice pays only if the trial leaves out a good part of the rows.
    trial = search.sample(_TRIAL_ROWS, random) if len(search.y) > 1.5 * _TRIAL_ROWS else search
    return Samples(rows, settling, search, trial)


def checked_rows(X: Floats, y: ArrayLike, sample_weight: ArrayLike | None) -> Rows:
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
    return Rows(X, target, weights)
