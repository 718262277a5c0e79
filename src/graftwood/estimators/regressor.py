"""Symbolic regression behind scikit-learn's interface."""

import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from graftwood.estimators.parameters import as_json, settings_from
from graftwood.formulas.formula import Formula
from graftwood.formulas.nodes import default_names
from graftwood.models.file import read_model, write_model
from graftwood.models.model import Model
from graftwood.primitives.catalogue import DEFAULT_FUNCTIONS
from graftwood.problems.regression.rows import checked_rows
from graftwood.problems.regression.solving import Callback, Progress, compile_kernels, regress
from graftwood.runtime.arrays import Floats
from graftwood.search.running import Budget


class SymbolicRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Finds a readable formula that gives the target from the inputs.

    >>> X = np.random.default_rng(0).uniform(1, 3, (200, 3))
    >>> model = SymbolicRegressor(random_state=0).fit(X, X[:, 0] * X[:, 1] + X[:, 2])
    >>> print(model.formula_)
    x0*x1 + x2

    Parameters
    ----------
    functions : names or signs of the primitives that terms may use. The answer is a weighted sum
        of terms, so it may hold ``+``, ``-`` and ``*`` in any case.
    loss : ``"mse"``, ``"relative"``, ``"mae"`` or ``"huber"``. ``"auto"`` is ``"mse"``, unless the
        target spans orders of magnitude and relative errors describe it better.
    max_size : the most nodes that a formula may have, up to 200.
    max_time : seconds for all of ``fit`` but compilation. It replaces the default budget.
    max_evaluations : how many candidates to try; 400,000 if there is no ``max_time``.
    n_jobs : threads, or -1 for one per core. Without ``max_time`` it does not change the result.
    random_state : a seed, or a NumPy generator to draw one from.
    verbose : whether to print progress to standard error.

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

    def __init__(
        self,
        *,
        functions: Sequence[str] = DEFAULT_FUNCTIONS,
        loss: str = "auto",
        max_size: int = 100,
        max_time: float | None = None,
        max_evaluations: int | None = None,
        n_jobs: int | None = 1,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        verbose: bool = False,
    ) -> None:
        self.functions = functions
        self.loss = loss
        self.max_size = max_size
        self.max_time = max_time
        self.max_evaluations = max_evaluations
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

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
        settings = settings_from(self.get_params())
        budget, target = Budget(settings.evaluations, settings.seconds), getattr(y, "name", None)
        # Checked on a stand-in, so that a refused table leaves an earlier fit whole.
        checker = type(self)()
        inputs, outputs = validate_data(checker, X, y, dtype=np.float64, y_numeric=True)
        named = hasattr(checker, "feature_names_in_")
        names = tuple(checker.feature_names_in_) if named else default_names(inputs.shape[1])
        rows = checked_rows(inputs, outputs, sample_weight, names)
        with budget.paused():
            compile_kernels()
        outcome = regress(
            rows, names, settings, budget, callback or (_print_progress if self.verbose else None)
        )
        target = target if isinstance(target, str) else "y"
        stored = as_json(self.get_params(), settings)
        loss, scale = outcome.criterion.name, outcome.criterion.scale
        self._adopt(Model(names, named, target, outcome.front, outcome.chosen, stored, loss, scale))
        self.n_evaluations_, self.stop_reason_ = outcome.evaluations, outcome.stop_reason
        if self.stop_reason_ == "interrupted":
            warnings.warn("The search was interrupted; the best so far is kept.", stacklevel=2)
        return self

    def _adopt(self, model: Model) -> Self:
        self.model_, self.n_features_in_, self.loss_ = model, len(model.inputs), model.loss
        self.__dict__.pop("feature_names_in_", None)
        if model.named:
            self.feature_names_in_ = np.array(model.inputs, dtype=object)
        return self

    def predict(self, X: ArrayLike, size: int | None = None) -> Floats:
        """Each row's value in float64, by the chosen formula or the one in ``front_`` of a size."""
        check_is_fitted(self)
        model = self.model_.choosing(size)
        return model.predict(validate_data(self, X, dtype=np.float64, reset=False))

    @property
    def formula_(self) -> Formula:
        check_is_fitted(self)
        return self.model_.formula

    @property
    def front_(self) -> pd.DataFrame:
        check_is_fitted(self)
        rows: list[Any] = [
            (row.formula.size, row.loss, row.formula, at == self.model_.chosen)
            for at, row in enumerate(self.model_.front)
        ]
        return pd.DataFrame(rows, columns=["size", "loss", "formula", "chosen"])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, which ``graftwood.load`` and ``graftwood predict`` read."""
        check_is_fitted(self)
        write_model(self.model_, Path(path))


def load(path: str | os.PathLike[str]) -> SymbolicRegressor:
    """The fitted estimator that ``save`` or ``graftwood fit --out`` wrote. No code in it runs."""
    model, estimator = read_model(Path(path)), SymbolicRegressor()
    known = {
        name: model.settings[name] for name in estimator.get_params() if name in model.settings
    }
    estimator.set_params(**known)
    return estimator._adopt(model)


def _print_progress(progress: Progress) -> None:
    print(
        f"{progress.seconds:6.1f} s {progress.evaluations:11,} tried  "
        f"{progress.loss_name} {progress.loss:<10.4g} size {progress.formula.size}",
        file=sys.stderr,
    )
