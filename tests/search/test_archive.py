"""The archive keeps what a naive version, of one list for each size, keeps."""

import numpy as np
import pytest

from graftwood.formulas.nodes import Variable
from graftwood.search.archive import TWIN_TOLERANCE, Scores, empty_archive, front, merge
from graftwood.trees.population import nodes_of, plant_sums

LARGEST, WIDTH, MOST_TERMS = 6, 4, 3


def offer(archive, random, sizes, losses, count=None):
    """Merge children that all differ, and return the size, losses and nodes of each."""
    sums = [[(random.random(),), *[(Variable(0),)] * random.integers(MOST_TERMS)] for _ in sizes]
    children = plant_sums(sums, MOST_TERMS)
    children.outer[:] = random.random(children.outer.shape)
    scores = Scores(np.array(sizes), np.array(losses, float), random.random(len(sizes)))
    merge(archive, children, scores, len(sizes) if count is None else count)
    nodes = [nodes_of(children, slot) for slot in range(len(sizes))]
    return list(zip(*scores, nodes, strict=True))[:count]


def naive_merge(kept, size, loss, *rest):
    rivals = kept[size]
    if not np.isfinite(loss):
        return
    twins = [rival for rival in rivals if abs(rival[0] - loss) <= TWIN_TOLERANCE * loss]
    rivals.append((loss, *rest))
    if twins:
        rivals.remove(max(twins[0], rivals[-1]))
    elif len(rivals) > WIDTH:
        rivals.remove(max(rivals))


def contents(archive):
    kept = {size: [] for size in range(LARGEST + 1)}
    for size, place in np.argwhere(archive.losses < np.inf):
        nodes = nodes_of(archive.forest, size * WIDTH + place)
        kept[size].append((archive.losses[size, place], archive.trial_losses[size, place], nodes))
    return {size: sorted(rivals) for size, rivals in kept.items()}


@pytest.fixture
def archive():
    return empty_archive(LARGEST, WIDTH, room=MOST_TERMS, most_trees=MOST_TERMS)


@pytest.mark.parametrize("seed", range(5))
def test_merging_agrees_with_the_naive_version(archive, seed):
    random, kept = np.random.default_rng(seed), contents(archive)
    for _ in range(8):
        # Clusters, in which all are twins, and some children that failed.
        losses = random.choice([*range(1, 12), np.inf, np.nan], 30)
        losses *= 1 + random.random(30) * TWIN_TOLERANCE / 2
        for child in offer(archive, random, random.integers(1, LARGEST + 1, 30), losses, count=25):
            naive_merge(kept, *child)
        assert contents(archive) == {size: sorted(rivals) for size, rivals in kept.items()}


def test_of_equals_the_first_stays(archive):
    first, _ = offer(archive, np.random.default_rng(0), [2, 2], [0.0, 0.0])
    assert contents(archive)[2] == [first[1:]]


def test_the_front_holds_those_that_beat_all_smaller_ones(archive):
    assert len(front(archive)) == 0
    offer(archive, np.random.default_rng(0), [1, 1, 2, 3, 5, 5, 6], [9, 5, 5, 7, 6, 2, 1])
    slots = front(archive)
    assert (slots // WIDTH).tolist() == [1, 5, 6]
    assert archive.losses.ravel()[slots].tolist() == [5, 2, 1]
