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


def best_cuts(outputs: Floats, codes: Integers, weights: Floats) -> Floats:
    """For the one tree, each threshold that best parts the classes below it from those above.

    It lies midway between two outputs that differ, or beyond them all. They rise by themselves.
    """
    order = np.argsort(outputs[..., 0, :])
    ranked = np.take_along_axis(outputs[..., 0, :], order, axis=-1)
    with np.errstate(all="ignore"):
        low, high = ranked[..., :1], ranked[..., -1:]
        middles = ranked[..., :-1] / 2 + ranked[..., 1:] / 2
        places = np.concatenate([low - 1 - abs(low), middles, high + 1 + abs(high)], axis=-1)
        is_tied = ~(ranked[..., :-1] < middles)
    gains, cuts = np.zeros(places.shape), []
    for first_above in range(1, int(codes.max()) + 1):
        np.cumsum(np.where(codes < first_above, weights, -weights)[order], -1, out=gains[..., 1:])
        gains[..., 1:-1][is_tied] = -np.inf
        cuts.append(np.take_along_axis(places, gains.argmax(axis=-1, keepdims=True), axis=-1))
    return np.array(cuts)


def by_highest(outputs: Floats) -> Integers:
    """Which tree's output is highest. A tie goes to the first."""
    # Unlike argmax along a short axis, this works on whole rows at a time.
    highest = outputs.max(axis=-2)
    classes = np.full(highest.shape, NO_CLASS)
    for tree in reversed(range(outputs.shape[-2])):
        classes = np.where(outputs[..., tree, :] == highest, tree, classes)
    return classes
