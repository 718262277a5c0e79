"""All classes' scores together, which change one class at a time."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from graftwood.problems.classification.labelled import Labelled
from graftwood.problems.classification.logistic import Contest
from graftwood.problems.classification.pool import Pool
from graftwood.problems.classification.scores import Score, constant_score
from graftwood.runtime.arrays import Floats

_LEAST_SHARE = 1e-12


class Standings:
    """``fits`` says whether some scores are within the limit on size.

    ``movers`` are the classes that get terms. Of two, the first keeps a score of zero.
    """

    def __init__(self, rows: Labelled, fits: Callable[[list[Score]], bool]) -> None:
        self._rows, self._fits = rows, fits
        offsets = np.log(np.maximum(rows.shares, _LEAST_SHARE))
        self.scores = [constant_score(offset, len(rows.codes)) for offset in offsets - offsets[0]]
        self.values = np.array([score.fit.scores for score in self.scores])
        present: list[int] = np.flatnonzero(rows.shares).tolist()
        self.movers = present[1:] if len(present) <= 2 else present

    def refitted(self, code: int) -> tuple[Contest, Score]:
        """The class's contest with the others as they stand, and its score fitted to that."""
        rivals = _log_total(np.delete(self.values, code, axis=0))
        contest = Contest(1.0 * (self._rows.codes == code), rivals, self._rows.weights)
        return contest, self.scores[code].refitted(contest)

    def has_room(self, code: int, score: Score) -> bool:
        return self._fits([*self.scores[:code], score, *self.scores[code + 1 :]])

    def set(self, code: int, score: Score) -> None:
        self.scores[code], self.values[code] = score, score.fit.scores

    def grow(self, code: int, pool: Pool) -> bool:
        """Give the class one more term from the pool, if any pays."""
        contest, score = self.refitted(code)
        grown = score.grown(contest, pool, lambda other: self.has_room(code, other))
        self.set(code, grown.pruned(contest))
        return grown is not score

    def growing(self, pool: Pool) -> Iterator[None]:
        """Let the classes grow by turns until none can. Yields after each turn."""
        waiting = deque(self.movers)
        while waiting:
            if self.grow(code := waiting.popleft(), pool):
                waiting.append(code)
            yield


def deviance(values: Floats, rows: Labelled) -> float:
    """Of scores by class and row."""
    own = np.take_along_axis(values, rows.codes[None], axis=0)[0]
    return 2 * float(rows.weights @ (_log_total(values) - own))


def _log_total(values: Floats) -> Floats:
    highest = values.max(axis=0)
    return np.asarray(highest + np.log(np.exp(values - highest).sum(axis=0)))
