"""A line through all the columns, for tables on which each of many says a little.

Terms that must pay one by one miss such a signal, which ridge regression adds up. The line is long
to read, so it has to win clearly in a cross-validation.
"""

import warnings
from collections.abc import Callable, Iterator

import numpy as np
from sklearn.linear_model import LogisticRegression

from graftwood.problems.classification.labelled import Labelled
from graftwood.problems.classification.pool import Pool
from graftwood.problems.classification.scores import Score
from graftwood.problems.classification.standings import Standings, deviance
from graftwood.runtime.arrays import Floats

# With more rows than this for each weight, the search finds weak columns by itself.
_FEWEST_WEIGHTS, _ROWS_PER_WEIGHT, _MOST_WORK = 20, 10, 2e7
_FOLDS, _PRIOR_VARIANCES, _MOST_PASSES = 4, (0.03, 0.3, 3.0), 60
# The line must have less deviance by this much for each row.
_CLEAR_LEAD = 0.16
_NODES_PER_WEIGHT = 4


def winning_line(
    rows: Labelled,
    pool: Pool,
    fits: Callable[[list[Score]], bool],
    max_size: int,
    random: np.random.Generator,
) -> Iterator[Floats | None]:
    """Yields None after each piece of work, and then the offsets and weights if the line wins."""
    count, weights = len(rows.codes), rows.X.shape[1] * (rows.classes if rows.classes > 2 else 1)
    is_worth_a_try = weights >= max(_FEWEST_WEIGHTS, count / _ROWS_PER_WEIGHT)
    sizes = np.bincount(rows.codes, minlength=rows.classes)
    if not is_worth_a_try or count * weights > _MOST_WORK or not sizes.all():
        return
    folds, order = np.empty(count, np.int64), np.lexsort((random.random(count), rows.codes))
    folds[order] = np.arange(count) % _FOLDS
    # The only row of a class is never left out.
    folds[sizes[rows.codes] == 1] = -1
    most = (max_size - rows.classes) // _NODES_PER_WEIGHT
    by_line, by_terms = np.zeros(len(_PRIOR_VARIANCES)), 0.0
    for fold in range(_FOLDS):
        seen, unseen = (
            rows._replace(weights=rows.weights * is_in) for is_in in (folds != fold, folds == fold)
        )
        for at, variance in enumerate(_PRIOR_VARIANCES):
            line = _line(seen, variance, most)
            by_line[at] += line_deviance(line, unseen)
            yield None
        standings = Standings(seen, fits)
        yield from standings.growing(pool)
        by_terms += deviance(standings.values, unseen)
        if by_line.min() >= by_terms and fold:
            return
    if by_line.min() + _CLEAR_LEAD * rows.weights.sum() < by_terms:
        yield _line(rows, _PRIOR_VARIANCES[by_line.argmin()], most)


def line_deviance(line: Floats, rows: Labelled) -> float:
    return deviance(line[:, :1] + line[:, 1:] @ rows.X.T, rows)


def _line(rows: Labelled, variance: float, most: int) -> Floats:
    """With only the ``most`` largest weights."""
    means, scales = rows.X.mean(axis=0), rows.X.std(axis=0)
    model = LogisticRegression(C=variance, max_iter=_MOST_PASSES)
    with warnings.catch_warnings(action="ignore"):  # It need not converge to the last digit.
        model.fit((rows.X - means) / scales, rows.codes, rows.weights)
    weights = np.array(model.coef_)
    weights.flat[np.argsort(-np.abs(weights), axis=None, kind="stable")[most:]] = 0
    line = np.c_[model.intercept_ - weights @ (means / scales), weights / scales]
    return np.asarray(line if rows.classes > 2 else np.r_[0 * line, line])
