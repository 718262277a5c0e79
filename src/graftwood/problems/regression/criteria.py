"""The losses that a regression can minimise, each as an emphasis on squared errors."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from graftwood.formulas.formula import Formula
from graftwood.models.model import REGRESSION_LOSSES
from graftwood.problems.regression.rows import Rows
from graftwood.runtime.arrays import Floats

LOSSES = ("auto", *REGRESSION_LOSSES)
ROBUST = ("mae", "huber")

# A relative error is never taken of less than this quantile, lest a target near zero rule the fit.
# A target that keeps one sign may go this many times lower.
_SMALLEST_QUANTILE, _LEEWAY = 0.02, 100
# The tail of an exponential goes down to where its inverse square would overflow.
_WIDEST_RANGE, _LEAST_DIVISOR = 1e-40, 1e-150
# "auto" considers relative errors if the middle 80% of the target spans this factor.
_WIDE = 1e3
# Huber's threshold of 1.345 deviations, in median absolute errors of normal noise.
_THRESHOLD_IN_MEDIANS = 1.345 / 0.6745
# Below this share of the threshold, an absolute error is treated as a squared one.
_EXACT_MAE_SHARE = 1e-3
# An error of this many thresholds is gross, and one of _FAILED is no prediction at all.
_OUTLYING, _FAILED = 3.0, 1e152
_LEAST_THRESHOLD = 1e-14


@dataclass(frozen=True)
class Criterion:
    """``scale`` is the least divisor of a relative error, or the threshold of a robust loss."""

    name: str
    scale: float = 0.0

    def emphasis(self, rows: Rows, formula: Formula, sharp: bool = False) -> Floats | float:
        """A robust loss is least squares, reweighted by the errors of a good formula.

        Only ``sharp`` weights give exactly that loss, and they serve for the last digits. For
        comparing formulas the weights are Huber's, less on gross outliers, which would otherwise
        make every real gain look small.
        """
        if self.name == "relative":
            return np.maximum(np.abs(rows.y), self.scale) ** -2.0
        if self.name not in ROBUST:
            return 1.0
        errors = _absolute_errors(rows, formula)
        if sharp:
            return _beyond(errors, self.scale * (_EXACT_MAE_SHARE if self.name == "mae" else 1))
        return _beyond(errors, self.scale) * _beyond(errors, _OUTLYING * self.scale)

    def tuned(self, rows: Rows, formula: Formula) -> Self:
        """With a robust loss's threshold set from this formula's errors."""
        if self.name not in ROBUST:
            return self
        errors = _absolute_errors(rows, formula)
        least = _LEAST_THRESHOLD * rows.typical(0.5)
        # A constant is exact on most rows of a target that is mostly zero, which is not noise.
        is_counted = (errors > least) | bool(formula.columns) | (errors.max() <= least)
        typical = np.quantile(errors, 0.5, weights=rows.weights * is_counted, method="inverted_cdf")
        return type(self)(self.name, max(_THRESHOLD_IN_MEDIANS * float(typical), least))

    def loss(self, rows: Rows, formula: Formula) -> float:
        """The loss as it is reported; infinity if the formula fails on some row."""
        if self.name not in ROBUST:
            return rows.loss(formula)
        errors = _absolute_errors(rows, formula)
        if not (errors < _FAILED).all():
            return np.inf
        within = np.minimum(errors, self.scale)
        return rows.mean(errors if self.name == "mae" else within * (2 * errors - within))


def _beyond(errors: Floats, threshold: float) -> Floats:
    return threshold / np.maximum(errors, threshold)


def _absolute_errors(rows: Rows, formula: Formula) -> Floats:
    return np.fmin(np.abs(formula.evaluate(rows.X) - rows.y), _FAILED)


def _relative(rows: Rows) -> Criterion:
    leeway = _LEEWAY if (rows.y > 0).all() or (rows.y < 0).all() else 1
    least = max(_WIDEST_RANGE * float(np.abs(rows.y).max()), _LEAST_DIVISOR)
    return Criterion("relative", max(rows.typical(_SMALLEST_QUANTILE) / leeway, least))


def criteria_for(loss: str, rows: Rows) -> list[Criterion]:
    """The criteria that compete. Of several, the one under which the data is likeliest wins."""
    if loss != "auto":
        return [_relative(rows) if loss == "relative" else Criterion(loss)]
    low, high = np.quantile(np.abs(rows.y), [0.1, 0.9])
    return [Criterion("mse"), *([_relative(rows)] if high > _WIDE * low > 0 else [])]
