"""From a table with labels and blanks to the rows that a search takes."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.class_weight import compute_class_weight

from graftwood.errors import InputError
from graftwood.problems.classification.labelled import Labelled
from graftwood.problems.regression.rows import check_columns
from graftwood.problems.tables import encode
from graftwood.runtime.arrays import Floats
from graftwood.trees.dataset import row_weights

FEW_CLASSES = 20


def medians(X: Floats) -> Floats:
    """What stands in for a blank in each column. A column of blanks becomes one of zeros."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nan_to_num(np.nanquantile(X, 0.5, axis=0, method="lower"))


def labelled_rows(
    X: Floats,
    y: NDArray[Any],
    names: tuple[str, ...],
    sample_weight: ArrayLike | None = None,
    class_weight: Any = None,
) -> tuple[NDArray[Any], Labelled]:
    """The sorted classes, and the rows whose weight is above zero."""
    classes, codes = encode(y)
    _refuse_continuous(classes, len(y))
    weights = row_weights(sample_weight, len(X))
    if class_weight is not None:
        with np.errstate(divide="ignore"):
            own = compute_class_weight(class_weight, classes=classes, y=y, sample_weight=weights)
        weights = row_weights(weights * np.where(weights > 0, own[codes], 0), len(X))
    if not (kept := weights > 0).all():
        X, codes, weights = X[kept], codes[kept], weights[kept]
    check_columns(X, names)
    return classes, Labelled(X, codes, weights, len(classes))


def _refuse_continuous(classes: NDArray[Any], rows: int) -> None:
    """The first words are those that scikit-learn's own classifiers use."""
    advice = "use SymbolicRegressor, or give each row one of a few classes"
    for label in classes.tolist():
        if isinstance(label, float) and not label.is_integer():
            raise InputError(f"Unknown label type: continuous, since y holds {label}; {advice}")
    if len(classes) > max(FEW_CLASSES, rows / 2):
        raise InputError(
            f"y has {len(classes):,} different values in {rows:,} rows, so it looks continuous or "
            f"names each row; {advice}"
        )
