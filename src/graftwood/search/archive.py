"""The best individuals found at each size."""

from typing import NamedTuple

import numpy as np

from graftwood.runtime.arrays import Floats, Integers
from graftwood.runtime.compiling import Entry
from graftwood.trees.forest import Forest, copy_individual, empty_forest

# Losses this close are taken for one formula written two ways, which needs only one place.
TWIN_TOLERANCE = 2e-3


class Scores(NamedTuple):
    """What scoring says of each child. A child with an infinite loss is dropped."""

    sizes: Integers
    losses: Floats
    trial_losses: Floats  # on the few rows that a child must do well on to be tried on the rest


class Archive(NamedTuple):
    """The losses have a row for each size, and infinity in an empty place. Flattened, they line
    up with the slots of the forest."""

    forest: Forest
    losses: Floats
    trial_losses: Floats
    width: int  # how many of the places at each size are open


def empty_archive(largest: int, width: int, room: int, most_trees: int) -> Archive:
    losses = np.full((largest + 1, width), np.inf)
    return Archive(empty_forest(losses.size, room, most_trees), losses, losses.copy(), width)


def front(archive: Archive) -> Integers:
    """By size, the slot of each individual that beats all smaller ones."""
    best = archive.losses.min(axis=1)
    sizes = np.flatnonzero(best < np.minimum.accumulate(np.r_[np.inf, best[:-1]]))
    slots: Integers = sizes * archive.losses.shape[1] + archive.losses[sizes].argmin(axis=1)
    return slots


@Entry
def merge(archive: Archive, children: Forest, scores: Scores, count: int) -> None:
    """In slot order, each child takes the place of its twin, or else of the worst of its size."""
    places = archive.losses.shape[1]
    for child in range(count):
        size, loss = scores.sizes[child], scores.losses[child]
        if not loss < np.inf:
            continue
        losses, place = archive.losses[size], 0
        for other in range(archive.width):
            if abs(losses[other] - loss) <= TWIN_TOLERANCE * loss:
                place = other
                break
            if losses[other] > losses[place]:
                place = other
        if loss < losses[place]:
            losses[place], archive.trial_losses[size, place] = loss, scores.trial_losses[child]
            copy_individual(children, child, archive.forest, size * places + place)
