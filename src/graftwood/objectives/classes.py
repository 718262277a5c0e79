"""From the outputs of trees, by tree and row in the last two axes, to the number of a class."""

import numpy as np

from graftwood.runtime.arrays import Floats, Integers

# For a row on which some tree is NaN. It equals no target, so the row counts as wrong.
NO_CLASS = -1


def by_thresholds(outputs: Floats, thresholds: Floats) -> Integers:
    """How many of the rising thresholds the one tree's output reaches."""
    output = outputs[..., 0, :]
    classes: Integers = (output >= thresholds[0]).astype(np.int64)
    for threshold in thresholds[1:]:
        classes += output >= threshold
    classes[np.isnan(output)] = NO_CLASS
    return classes


def cuts_by_rank(outputs: Floats, counts: Integers) -> Floats:
    """For the one tree, the thresholds midway between rows that give the classes these counts."""
    ranked, firsts = np.sort(outputs[..., 0, :]), counts.cumsum()[:-1]
    with np.errstate(invalid="ignore"):
        cuts = ranked[..., firsts - 1] / 2 + ranked[..., firsts] / 2
    return np.moveaxis(cuts, -1, 0)[..., None]


def by_highest(outputs: Floats) -> Integers:
    """Which tree's output is highest. A tie goes to the first."""
    # Unlike argmax along a short axis, this works on whole rows at a time.
    highest = outputs.max(axis=-2)
    classes = np.full(highest.shape, NO_CLASS)
    for tree in reversed(range(outputs.shape[-2])):
        classes = np.where(outputs[..., tree, :] == highest, tree, classes)
    return classes
