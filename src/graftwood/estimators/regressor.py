"""Symbolic regression behind scikit-learn's interface."""

from dataclasses import dataclass
from typing import Self

import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from graftwood.estimators.parameters import as_json
from graftwood.estimators.predictor import Predictor
from graftwood.formulas.formula import Formula
from graftwood.models.model import Model
from graftwood.problems.regression.rows import checked_rows
from graftwood.problems.regression.solving import compile_kernels, regress
from graftwood.problems.requests import Callback
from graftwood.runtime.arrays import Floats


@dataclass(kw_only=True, eq=False, repr=False)
class SymbolicRegressor(RegressorMixin, Predictor[Model]):  # type: ignore[misc]
    """Finds a readable formula that gives the target from the inputs.

    >>> import numpy as np
    >>> X = np.random.default_rng(0).uniform(1, 3, (200, 3))
    >>> model = SymbolicRegressor(random_state=0).fit(X, X[:, 0] * X[:, 1] + X[:, 2])
    >>> print(model.formula_)
    x0*x1 + x2

    Parameters
    ----------
    loss : ``"mse"``, ``"relative"``, ``"mae"`` or ``"huber"``. ``"auto"`` is ``"mse"``, unless the
        target spans orders of magnitude and relative errors describe it better.
    {shared}

    Attributes
    ----------
    formula_ : the chosen ``Formula``, which ``predict`` evaluates.
    front_ : a DataFrame of the best formula at each size: ``size``, ``loss`` (on the training
        rows), ``formula`` and ``chosen``.
    loss_ : the name of that loss.
    model_ : all that ``save`` writes.
    n_evaluations_ : how many candidates the search tried.
    stop_reason_ : ``"evaluations"``, ``"time"``, ``"solved"`` or ``"interrupted"``.
    """

    loss: str = "auto"

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        callback: Callback | None = None,
    ) -> Self:
        """Search for a formula. Ctrl-C ends the search, and keeps the best so far.

        ``callback`` gets a ``Progress`` about ten times a second.
        """
        job = self._job(X, y, callback, y_numeric=True)
        rows = checked_rows(job.X, job.y, sample_weight, job.names)
        with self._searching(job, compile_kernels):
            found = regress(rows, job.names, job.settings, job.budget, job.callback)
        head, stored = (job.names, job.named, job.target), as_json(self.get_params(), job.settings)
        loss, scale = found.criterion.name, found.criterion.scale
        self._adopt(Model(*head, found.front, found.chosen, stored, loss, scale))
        self._stopped(found.evaluations, found.stop_reason)
        return self

    def predict(self, X: ArrayLike, size: int | None = None) -> Floats:
        """Each row's value in float64, by the chosen formula or the one in ``front_`` of a size."""
        rows = self._new_rows(X)
        return self.model_.choosing(size).predict(rows)

    @property
    def formula_(self) -> Formula:
        check_is_fitted(self)
        return self.model_.formula

    @property
    def front_(self) -> pd.DataFrame:
        check_is_fitted(self)
        return self._front("formula", [row.formula for row in self.model_.front])
