"""Evolved features for other models, behind scikit-learn's interface."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.stats import rankdata
from sklearn.base import TransformerMixin
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from graftwood.errors import one_of
from graftwood.estimators.base import Job, SymbolicEstimator
from graftwood.estimators.classifier import CLASS_FUNCTIONS
from graftwood.estimators.labels import (
    FEW_CLASSES,
    fills_for,
    is_categorical,
    labelled_rows,
    plain_labels,
)
from graftwood.estimators.parameters import whole
from graftwood.formulas.formula import Formula
from graftwood.models.classifying import filled
from graftwood.models.model import TASKS
from graftwood.problems.classification import solving as classification
from graftwood.problems.classification.labelled import Labelled
from graftwood.problems.features import Features
from graftwood.problems.regression import solving as regression
from graftwood.problems.regression.rows import Rows, checked_rows
from graftwood.problems.requests import Callback
from graftwood.runtime.arrays import Floats
from graftwood.trees.dataset import row_weights

_MOST_COMPONENTS, _MOST_ROWS = 200, 3000
# Of the time, for taking the model apart.
_RESERVED_SECONDS, _MOST_RESERVED = 0.08, 0.2


@dataclass(kw_only=True, eq=False, repr=False)
class SymbolicTransformer(TransformerMixin, SymbolicEstimator):  # type: ignore[misc]
    """Builds features from which a linear model can predict a number or a class.

    >>> X = np.random.default_rng(0).uniform(1, 3, (200, 3))
    >>> y = 5 * X[:, 0] * X[:, 1] + np.log(X[:, 2])
    >>> SymbolicTransformer(n_components=2, random_state=0).fit(X, y).get_feature_names_out()
    array(['x0*x1', 'log(x2)'], dtype=object)

    Inputs may have blanks.

    Parameters
    ----------
    n_components : how many features to build. There are fewer only if no more would add anything.
    task : ``"regression"`` or ``"classification"``. ``"auto"`` classifies text, categories, any two
        values, and up to 20 values of an integer type.
    {shared}

    Attributes
    ----------
    formulas_ : the features.
    fills_ : what stands in for a blank in each column.
    data_min_, data_max_ : the range of each column.
    n_evaluations_, stop_reason_ : as for ``SymbolicRegressor``.
    """

    functions: Sequence[str] = CLASS_FUNCTIONS
    n_components: int = 10
    task: str = "auto"

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        callback: Callback | None = None,
    ) -> Self:
        """Search for a model of the target, and take its terms for features."""
        count = whole("n_components", self.n_components, 1, _MOST_COMPONENTS)
        task, job = one_of("task", self.task, TASKS), self._job(X, plain_labels(y), callback)
        job = job._replace(settings=job.settings._replace(spans_the_box=True))
        job.budget.seconds -= min(_RESERVED_SECONDS, _MOST_RESERVED * job.budget.seconds)
        is_declared = is_categorical(y) and task != "regression"
        if is_declared or task == "classification" or (task == "auto" and _has_classes(job.y)):
            with self._searching(job, lambda: classification.compile_kernels("softmax")):
                _, rows, fills = labelled_rows(job.X, job.y, job.names, is_declared, sample_weight)
                found = self._for_classes(job, rows, fills, count)
        else:
            with self._searching(job, regression.compile_kernels):
                found = self._for_numbers(job, sample_weight, count)
        self._learn_names(job.names, job.named)
        self._stopped(found.evaluations, found.stop_reason)
        return self

    def _for_numbers(self, job: Job, weights: ArrayLike | None, count: int) -> Any:
        kept, y = row_weights(weights, len(job.X)) > 0, np.asarray(job.y, np.float64)
        fills = fills_for(job.X[kept], lambda: rankdata(y[kept])[:, None])
        rows = checked_rows(filled(job.X, fills), y, weights, job.names)
        settings = job.settings._replace(loss="mse")
        found = regression.regress(rows, job.names, settings, job.budget, job.callback)
        some = rows.sample(_MOST_ROWS, settings.random())
        features = Features(some, rows.X, (some.y - some.centre)[None], job.names, settings)
        self._adopt(features.built(found.front[found.chosen].formulas, count), rows.X, fills)
        return found

    def _for_classes(self, job: Job, rows: Labelled, fills: Floats, count: int) -> Any:
        settings = job.settings._replace(max_size=job.settings.max_size * rows.classes)
        found = classification.classify(rows, job.names, settings, job.budget, job.callback)
        some = rows.sample(_MOST_ROWS, settings.random())
        members, scores = some.members, found.front.rows[found.front.chosen]
        sample = Rows(some.X, members[:, 0], some.weights)
        features = Features(sample, rows.X, members.T, job.names, job.settings)
        self._adopt(features.built(scores.formulas, count), rows.X, fills)
        return found

    def _adopt(self, formulas: list[Formula], X: Floats, fills: Floats) -> None:
        self.formulas_, self.fills_ = formulas, fills
        self.data_min_, self.data_max_ = X.min(axis=0), X.max(axis=0)

    def transform(self, X: ArrayLike) -> Floats:
        """A column for each feature, in float64.

        Where one has no value outside the training range, it takes that at the range's edge.
        """
        rows = self._new_rows(X)
        rows = filled(rows, self.fills_)
        features = np.column_stack([formula.evaluate(rows) for formula in self.formulas_])
        for column in np.flatnonzero(~np.isfinite(features).all(axis=0)):
            fails = ~np.isfinite(features[:, column])
            inside = rows[fails].clip(self.data_min_, self.data_max_)
            features[fails, column] = self.formulas_[column].evaluate(inside)
        return features

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The formulas as text, over these names if the table had none."""
        check_is_fitted(self)
        names = tuple(_check_feature_names_in(self, input_features))
        return np.array([str(Formula(each.nodes, names)) for each in self.formulas_], dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags


def _has_classes(y: NDArray[Any]) -> bool:
    values = pd.Series(y).infer_objects()
    if values.dtype.kind not in "fiu":
        return True
    most = 2 if values.dtype.kind == "f" else FEW_CLASSES
    return bool((values % 1 == 0).all()) and values.nunique() <= most
