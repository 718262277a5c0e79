"""How well a classifier does on rows that its search has not seen, as text."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import classification_report, confusion_matrix

from graftwood.cli.messages import counted, one_line
from graftwood.cli.training import TrainingData
from graftwood.models.classifying import Classifier
from graftwood.runtime.arrays import Flags
from graftwood.studies.rows import held_out

_SHARE, _FEWEST_ROWS, _MOST_LISTED = 0.25, 8, 30


def rows_to_hold_out(data: TrainingData, seed: int) -> Flags | None:
    """A quarter of each class, with equal rows on one side; None if too few can be spared."""
    groups = pd.util.hash_pandas_object(data.X, index=False).to_numpy()
    _, firsts, own = np.unique(groups, return_index=True, return_inverse=True)
    held = held_out(data.y.to_numpy()[firsts], _SHARE, seed)[own]
    has_all = data.y[~held].nunique() == data.y.nunique()
    return held if has_all and held.sum() >= _FEWEST_ROWS else None


def class_report(model: Classifier, data: TrainingData, is_held_out: bool) -> list[str]:
    """The accuracy, each class's scores and the confusion matrix."""
    actual, predicted = data.y.to_numpy(), model.predict(data.X)
    accuracy = np.average(actual == predicted, weights=data.weights)
    rows = counted(len(actual), "row")
    heading = (
        f"Held-out accuracy {accuracy:.3f} on {rows}, by a first search that saw only the others."
        if is_held_out
        else f"Training accuracy {accuracy:.3f} on {rows}, which flatters; none were held out."
    )
    if len(model.classes) > _MOST_LISTED:
        return [heading]
    names = [one_line(str(label)) for label in model.classes]
    options: dict[str, Any] = {"labels": list(model.classes), "sample_weight": data.weights}
    scores = classification_report(
        actual, predicted, target_names=names, zero_division=0, **options
    )
    counts = pd.DataFrame(confusion_matrix(actual, predicted, **options), names, names)
    matrix = counts.rename_axis(index="actual", columns="predicted").to_string()
    return [heading, "", *scores.splitlines(), "", *matrix.splitlines()]
