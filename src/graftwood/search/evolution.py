"""One step of the search: select, vary, score, merge."""

from typing import Protocol

import numpy as np

from graftwood.runtime.arrays import Floats, Integers
from graftwood.runtime.streams import streams
from graftwood.runtime.threads import Workers
from graftwood.search.archive import Archive, Scores, empty_archive, merge
from graftwood.selection.tournament import tournaments
from graftwood.trees.forest import Forest, empty_forest
from graftwood.trees.grammar import Grammar
from graftwood.variation.moves import Mix, Move, room_for, running_chances, vary

# The batch does not depend on the number of threads, and so neither does the result.
BATCH = 512
_WIDEST = 8
# The best from about this many sizes get extra draws, this many for each draw among all.
_HEAD, _FOCUS = 10, 1.5
# A parent must beat one rival from about this many sizes below it.
_RIVALS, _REACH = 1, 3
_FIRST_TREE_SIZE = 12


class ArchiveProblem(Protocol):
    """What the search needs to know of a task."""

    grammar: Grammar
    mix: Mix
    most_trees: int
    largest: int  # the largest size that the archive keeps

    def score(
        self, worker: int, archive: Archive, children: Forest, slots: slice, scores: Scores
    ) -> None:
        """Score some children, changing only them and their scores. Threads call this at once."""


class Evolution:
    """A search in progress. Its whole state is the archive and the count of steps."""

    def __init__(self, problem: ArchiveProblem, seed: int, workers: Workers, width: int) -> None:
        self.problem, self.seed, self.workers = problem, seed, workers
        self.steps = 0
        mix, trees = problem.mix, problem.most_trees
        self.archive = empty_archive(problem.largest, _WIDEST, mix.most_nodes, trees)
        self.archive = self.archive._replace(width=width)
        self._from_nothing = Mix(
            running_chances({Move.RESTART: 1}), 0.0, _FIRST_TREE_SIZE, mix.most_nodes
        )
        room = max(room_for(problem.grammar, either) for either in (mix, self._from_nothing))
        self._children = empty_forest(BATCH, room, trees)
        self._couples = np.zeros((BATCH, 2), np.int64)
        self._scores = Scores(np.zeros(BATCH, np.int64), np.zeros(BATCH), np.zeros(BATCH))
        self._todo = [np.zeros((room, 2), np.int64) for _ in range(workers.count)]

    def widen(self) -> None:
        """Keep twice as many at each size, which climbs more slowly but is stuck less often."""
        self.archive = self.archive._replace(width=min(2 * self.archive.width, _WIDEST))

    def adopt(self, newcomers: Forest) -> None:
        """Score at most a batch of individuals that were made elsewhere, and keep the good ones."""
        count = len(newcomers.starts)
        self.problem.score(0, self.archive, newcomers, slice(0, count), self._scores)
        merge(self.archive, newcomers, self._scores, count)

    def step(self, count: int = BATCH) -> None:
        """Make and score ``count`` children, at most a batch, and keep the good ones."""
        problem, archive, children = self.problem, self.archive, self._children
        couples, scores, losses = self._couples, self._scores, archive.losses.ravel()
        entrants = np.flatnonzero(losses < np.inf)
        entrants = _favouring_the_best(entrants, losses, _HEAD * archive.width)
        mix = problem.mix if len(entrants) and self.steps else self._from_nothing
        chance = streams(self.seed, self.steps, count)

        def breed(worker: int, first: int, last: int) -> None:
            if len(entrants):
                reach = _REACH * archive.width
                tournaments(entrants, losses, _RIVALS, reach, couples, first, last, chance)
            todo = self._todo[worker]
            vary(problem.grammar, mix, archive.forest, couples, children, first, last, chance, todo)
            problem.score(worker, archive, children, slice(first, last), scores)

        self.workers.share(breed, 0, count)
        merge(archive, children, scores, count)
        self.steps += 1


def _favouring_the_best(entrants: Integers, losses: Floats, count: int) -> Integers:
    best = entrants[np.argsort(losses[entrants], kind="stable")[:count]]
    extra = np.repeat(best, int(_FOCUS * len(entrants) / max(len(best), 1)))
    return np.sort(np.concatenate([entrants, extra]))
