"""Fitting the constants of whole formulas in float64."""

from collections.abc import Sequence

import numpy as np

from graftwood.fitting.least_squares import Effort, fit_constants, fitter_for
from graftwood.formulas.formula import Formula
from graftwood.trees.dataset import Dataset
from graftwood.trees.population import plant

_LEAST_GAIN = 1e-4


def polish(formulas: Sequence[Formula], data: Dataset, passes: int) -> list[tuple[Formula, float]]:
    """Each formula with its constants fitted, and its mean squared error or infinity."""
    forest = plant([formula.nodes for formula in formulas])
    fitter = fitter_for(data, int(forest.lengths.max(initial=1)))
    effort, errors = Effort(passes, _LEAST_GAIN, as_sum=False), np.full(len(formulas), np.inf)
    fit_constants(fitter, forest, 0, data.blocks, effort, errors)
    values, losses = forest.values.tolist(), (errors / data.total_weight).tolist()
    return [
        (_with_constants(formula, values[start : start + formula.size]), loss)
        for formula, start, loss in zip(formulas, forest.starts, losses, strict=True)
    ]


def _with_constants(formula: Formula, values: list[float]) -> Formula:
    pairs = zip(formula.nodes, values, strict=True)
    return Formula(tuple(v if isinstance(n, float) else n for n, v in pairs), formula.names)
