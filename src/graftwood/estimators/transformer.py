"""Evolved features for other models, behind scikit-learn's interface."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from graftwood.estimators.base import Job, SymbolicEstimator
from graftwood.estimators.classifier import CLASS_FUNCTIONS
from graftwood.estimators.labels import FEW_CLASSES, labelled_rows, medians
from graftwood.estimators.parameters import one_of, whole
from graftwood.formulas.formula import Formula
from graftwood.models.classifying import filled
from graftwood.models.model import TASKS
from graftwood.problems.classification import solving as classification
from graftwood.problems.features import Features
from graftwood.problems.regression import solving as regression
from graftwood.problems.regression.rows import Rows, checked_rows
from graftwood.problems.requests import Callback
from graftwood.runtime.arrays import Floats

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

    A blank input counts as its column's median.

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
        task, job = one_of("task", self.task, TASKS), self._job(X, y, callback)
        fills, settings = medians(job.X), job.settings._replace(spans_the_box=True)
        job = job._replace(X=filled(job.X, fills), settings=settings)
        job.budget.seconds -= min(_RESERVED_SECONDS, _MOST_RESERVED * job.budget.seconds)
        is_category = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
        has_classes = task == "auto" and (is_category or _looks_like_classes(job.y))
        build = self._for_classes if has_classes or task == "classification" else self._for_numbers
        features, sums, found = build(job, sample_weight)
        features.take_apart(sums, count)
        features.fill_up(count)
        self.formulas_, self.fills_ = features.formulas or [Formula((0.0,), job.names)], fills
        self.data_min_, self.data_max_ = job.X.min(axis=0), job.X.max(axis=0)
        self._learn_names(job.names, job.named)
        self._stopped(found.evaluations, found.stop_reason)
        return self

    def _for_numbers(self, job: Job, weights: Any) -> tuple[Features, Sequence[Formula], Any]:
        rows, settings = checked_rows(job.X, job.y, weights, job.names), job.settings
        with self._searching(job, regression.compile_kernels):
            search = settings._replace(loss="mse"), job.budget, job.callback
            found = regression.regress(rows, job.names, *search)
        some = rows.sample(_MOST_ROWS, settings.random())
        features = Features(some, rows.X, (some.y - some.centre)[None], job.names, settings)
        return features, found.front[found.chosen].formulas, found

    def _for_classes(self, job: Job, weights: Any) -> tuple[Features, Sequence[Formula], Any]:
        _, rows = labelled_rows(job.X, job.y, job.names, weights)
        settings = job.settings._replace(max_size=job.settings.max_size * rows.classes)
        with self._searching(job, lambda: classification.compile_kernels("softmax")):
            found = classification.classify(rows, job.names, settings, job.budget, job.callback)
        some = rows.sample(_MOST_ROWS, settings.random())
        members = 1.0 * (some.codes == np.unique(some.codes)[:, None])
        sample = Rows(some.X, members[0], some.weights)
        features = Features(sample, rows.X, members, job.names, job.settings)
        return features, found.front.rows[found.front.chosen].formulas, found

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


def _looks_like_classes(y: NDArray[Any]) -> bool:
    values = pd.Series(y).infer_objects()
    if values.dtype.kind in "fiu":
        is_whole = (values % 1 == 0).all()
        return bool(is_whole) and values.nunique() <= (
            2 if values.dtype.kind == "f" else FEW_CLASSES
        )
    return True
