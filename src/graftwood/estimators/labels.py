"""From a table with labels and blanks to the rows that a search takes."""

import warnings
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.extensions import ExtensionDtype
from sklearn.utils.class_weight import compute_class_weight

from graftwood.errors import InputError
from graftwood.models.classifying import filled
from graftwood.problems.classification.labelled import Labelled
from graftwood.problems.regression.rows import check_columns
from graftwood.problems.regression.seeds import squared_correlations
from graftwood.problems.tables import encode
from graftwood.runtime.arrays import Floats
from graftwood.trees.dataset import row_weights

FEW_CLASSES = 20
# Chance gives a chi-square above this about once in 10,000 tries.
_TELLING, _FEWEST_BLANKS = 15.0, 5


def plain_labels(y: Any) -> Any:
    """The labels with a NumPy dtype, since scikit-learn would turn pandas' own into floats."""
    if isinstance(y, list | tuple) or isinstance(getattr(y, "dtype", None), ExtensionDtype):
        if pd.isna(np.asarray(y, object)).any():
            raise InputError("y has blanks; give each row a value, or leave those rows out")
        if isinstance(y, pd.Series):
            return pd.Series(labels := np.asarray(y), dtype=labels.dtype, name=y.name)
        return np.asarray(y)
    return y


def is_categorical(y: Any) -> bool:
    return isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)


def fills_for(X: Floats, targets: Callable[[], Floats]) -> Floats:
    """What stands in for a blank in each column: its median, as a rule.

    If being blank says something of a target, it gets a value of its own, well below all others.
    ``targets`` gives those by row, and is called only if there are blanks.
    """
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        fills = np.nan_to_num(np.nanquantile(X, 0.5, 0, method="lower"))
        if not len(columns := np.flatnonzero(np.isnan(X).any(axis=0))):
            return fills
        centred = (Y := targets()) - Y.mean(axis=0)
        for column in columns:
            blanks, low = np.isnan(X[:, [column]]), np.nanmin(X[:, column])
            shares = squared_correlations(centred, blanks - blanks.mean())
            if shares.max() * len(X) > _TELLING and blanks.sum() >= _FEWEST_BLANKS:
                fills[column] = low - (np.nanmax(X[:, column]) - low or abs(low) or 1)
    return fills


def labelled_rows(
    X: Floats,
    y: NDArray[Any],
    names: tuple[str, ...],
    are_declared: bool,
    sample_weight: ArrayLike | None,
    class_weight: Any = None,
) -> tuple[NDArray[Any], Labelled, Floats]:
    """The sorted classes, the rows whose weight is above zero, and what filled their blanks.

    Labels that ``are_declared`` to be classes may be fractions.
    """
    classes, codes = encode(y)
    _refuse_continuous(classes, len(y), are_declared)
    weights = row_weights(sample_weight, len(X))
    if class_weight is not None:
        own = _class_weights(class_weight, classes, y, weights)
        weights = row_weights(weights * np.where(weights > 0, own[codes], 0), len(X))
    if not (kept := weights > 0).all():
        X, codes, weights = X[kept], codes[kept], weights[kept]
    rows = Labelled(X, codes, weights, len(classes))
    fills = fills_for(X, lambda: rows.members)
    rows = rows._replace(X=filled(X, fills))
    check_columns(rows.X, names)
    return classes, rows, fills


def _class_weights(given: Any, classes: NDArray[Any], y: NDArray[Any], weights: Floats) -> Floats:
    values = given.values() if isinstance(given, dict) else [] if given == "balanced" else [None]
    if not all(isinstance(value, Real) and 0 <= float(value) < np.inf for value in values):
        raise InputError(
            f'class_weight is {given!r}; give "balanced", or a dict with weights of zero or more'
        )
    with np.errstate(divide="ignore"):
        return np.asarray(compute_class_weight(given, classes=classes, y=y, sample_weight=weights))


def _refuse_continuous(classes: NDArray[Any], rows: int, are_declared: bool) -> None:
    """The first words are those that scikit-learn's own classifiers use."""
    advice = "fit a regression, or give each row one of a few classes"
    for label in () if are_declared else classes.tolist():
        if isinstance(label, float) and not label.is_integer():
            raise InputError(f"Unknown label type: continuous, since y holds {label}; {advice}")
    if len(classes) > max(FEW_CLASSES, rows / 2):
        raise InputError(
            f"y has {len(classes):,} different values in {rows:,} rows, so it looks continuous or "
            f"names each row; {advice}"
        )
