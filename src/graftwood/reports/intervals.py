"""The mean of repeated runs, and how sure it is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from graftwood.runtime.arrays import Floats

CONFIDENCE = 0.95
CAPTION = f"mean and {CONFIDENCE:.0%} confidence interval"


class Interval(NamedTuple):
    mean: Floats
    low: Floats
    high: Floats

    def __str__(self) -> str:
        """One mean as the cells of a table, with its ends if it has any."""
        ends = f"  {self.low:.4g} to {self.high:.4g}" if np.isfinite(self.low) else ""
        return f"{self.mean:10.4g}{ends}"


def mean_interval(samples: ArrayLike) -> Interval:
    """Student's interval along the first axis. One sample, or an infinite one, has NaN ends.

    >>> [round(float(end), 2) for end in mean_interval([1, 2, 3])]
    [2.0, -0.48, 4.48]
    """
    values = np.asarray(samples, np.float64)
    count = len(values)
    with np.errstate(all="ignore"):
        mean = values.mean(axis=0)
        error = np.sqrt(np.square(values - mean).sum(axis=0) / (count - 1) / count)
        margin = stdtrit(count - 1, (1 + CONFIDENCE) / 2) * error
        return Interval(mean, mean - margin, mean + margin)
