"""Readable classifiers behind scikit-learn's interface."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from graftwood.errors import InputError, one_of
from graftwood.estimators.labels import is_categorical, labelled_rows, plain_labels
from graftwood.estimators.parameters import as_json
from graftwood.estimators.predictor import Predictor
from graftwood.formulas.formula import Formula
from graftwood.models.classifying import Classifier
from graftwood.problems.classification.labelled import Labelled
from graftwood.problems.classification.solving import STRATEGIES, classify, compile_kernels
from graftwood.problems.requests import Callback
from graftwood.problems.tables import checked_thresholds
from graftwood.runtime.arrays import Floats

CLASS_FUNCTIONS = ("add", "sub", "mul", "div", "square", "sqrt", "exp", "log", "tanh")
_PLAIN = (np.str_, np.bool_, np.integer, np.floating)


@dataclass(kw_only=True, eq=False, repr=False)
class SymbolicClassifier(ClassifierMixin, Predictor[Classifier]):  # type: ignore[misc]
    """Finds a readable score for each class. The highest score names a row's class.

    >>> X = np.random.default_rng(0).uniform(1, 3, (200, 2))
    >>> model = SymbolicClassifier(random_state=0).fit(X, np.where(X[:, 0] > 2, "wide", "narrow"))
    >>> model.predict([[1.2, 2], [2.8, 2]]).tolist()
    ['narrow', 'wide']

    ``print(model)`` gives the whole rule. Inputs may have blanks.

    Parameters
    ----------
    strategy : ``"softmax"`` fits a sum of terms for each class by likelihood. ``"one_vs_all"``
        breeds a tree for each class, and ``"threshold"`` one tree whose output is cut into classes.
    thresholds : rising cuts between the sorted classes. Without them, ``"threshold"`` learns the
        cuts and the order of the classes.
    class_weight : ``"balanced"``, or a weight for each class.
    {shared}

    Attributes
    ----------
    classes_ : the sorted labels.
    formulas_ : the chosen score for each class, or the one formula of ``"threshold"``.
    front_ : a DataFrame of the best model at some sizes: ``size`` (of all formulas together),
        ``loss`` (on the training rows), ``formulas`` and ``chosen``.
    loss_, model_, n_evaluations_ : as for ``SymbolicRegressor``.
    stop_reason_ : as there, or ``"stagnation"``.
    """

    functions: Sequence[str] = CLASS_FUNCTIONS
    max_size: int = 2000
    strategy: str = "softmax"
    thresholds: Sequence[float] | None = None
    class_weight: str | Mapping[Any, float] | None = None

    LARGEST_SIZE: ClassVar[int] = 10_000

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        callback: Callback | None = None,
    ) -> Self:
        """Search for the formulas. Ctrl-C ends the search, and keeps the best so far."""
        job = self._job(X, plain_labels(y), callback)
        strategy = one_of("strategy", self.strategy, STRATEGIES)
        classes, rows, fills = labelled_rows(
            job.X, job.y, job.names, is_categorical(y), sample_weight, self.class_weight
        )
        cuts = self._checked_cuts(rows, classes)
        with self._searching(job, lambda: compile_kernels(strategy)):
            search = job.names, job.settings, job.budget, job.callback
            found = classify(rows, *search, strategy, cuts)
        head, stored = (job.names, job.named, job.target), as_json(self.get_params(), job.settings)
        labels = tuple(c.item() if isinstance(c, _PLAIN) else c for c in classes)
        blanks = tuple(fills.tolist()), bool(np.isnan(job.X).any())
        self._adopt(Classifier(*head, *found.front, stored, found.loss, labels, *blanks))
        self.classes_ = classes
        self._stopped(found.evaluations, found.stop_reason)
        return self

    def _checked_cuts(self, rows: Labelled, classes: NDArray[Any]) -> list[float]:
        if self.max_size < rows.classes and self.strategy != "threshold":
            raise InputError(
                f"max_size is {self.max_size}; {rows.classes} classes need a node each"
            )
        if self.strategy != "softmax" and not rows.shares.all():
            raise InputError(
                f"class {classes[rows.shares.argmin()]} has no weight, which the strategy "
                f'"{self.strategy}" needs; leave its rows out'
            )
        if self.thresholds is None:
            return []
        if self.strategy != "threshold":
            raise InputError('thresholds are given, so set strategy="threshold" too')
        return list(checked_thresholds(self.thresholds, rows.classes))

    def _adopt(self, model: Classifier) -> Self:
        self.classes_ = np.array(model.classes)
        return super()._adopt(model)

    def predict(self, X: ArrayLike, size: int | None = None) -> NDArray[Any]:
        """Each row's likeliest class, by the chosen model or the one in ``front_`` of a size."""
        rows = self._filled(X)
        return self.classes_[self.model_.choosing(size).row.codes(rows)]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """By row and class, in the order of ``classes_``."""
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        rows = self._filled(X)
        return self.model_.row.log_chances(rows)

    def decision_function(self, X: ArrayLike) -> Floats:
        """The scores by row and class. For two classes, the second's lead: its log odds."""
        rows = self._filled(X)
        scores = self.model_.row.scores(rows)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _filled(self, X: ArrayLike) -> Floats:
        rows = self._new_rows(X)
        return self.model_.filled(rows)

    @property
    def formulas_(self) -> list[Formula]:
        check_is_fitted(self)
        return list(self.model_.row.formulas)

    @property
    def front_(self) -> pd.DataFrame:
        check_is_fitted(self)
        return self._front("formulas", [list(row.formulas) for row in self.model_.front])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
