"""Plots of a run. Each is a Matplotlib figure: a notebook shows it, and ``savefig`` keeps it."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graftwood.errors import InputError
from graftwood.gp.results import Result
from graftwood.problems.fitness import Fitness
from graftwood.problems.grid import GridProblem
from graftwood.problems.tables import Classification, Regression
from graftwood.reports.canvas import Plot
from graftwood.reports.classes import draw_confusion, draw_pairs
from graftwood.reports.fits import draw_fit
from graftwood.reports.histories import draw_histories, draw_history, draw_sizes
from graftwood.reports.paths import draw_path
from graftwood.reports.trees import draw_trees
from graftwood.runtime.arrays import Floats
from graftwood.trees.population import Population
from graftwood.trees.tree import Tree

__all__ = ["compare", "confusion", "fit", "history", "pairs", "path", "sizes", "tree"]


def tree(shown: Result | Tree) -> Plot:
    """A tree, or a run's best individual with a panel for each of its trees.

    >>> from graftwood import gp
    >>> len(tree(gp.evolve(gp.Parity(2), seed=0)).axes)
    1
    """
    if isinstance(shown, Tree):
        return draw_trees({"": shown})
    trees = _best(shown)
    names = [branch.name for branch in shown.problem.language.branches]
    return draw_trees(dict(zip(names, trees, strict=True)))


def history(result: Result) -> Plot:
    """Fitness and size in each generation.

    >>> from graftwood import gp
    >>> [axes.get_ylabel() for axes in history(gp.evolve(gp.Parity(2), seed=0)).axes]
    ['fitness', 'size in nodes']
    """
    return draw_history(_checked(result).history)


def compare(groups: Mapping[str, Sequence[Result]]) -> Plot:
    """Mean fitness and size over time, with confidence intervals, for named groups of runs.

    >>> from graftwood import gp
    >>> runs = [gp.evolve(gp.Parity(3), generations=2, seed=seed) for seed in range(2)]
    >>> compare({"plain": runs}).get_suptitle()
    '2 runs: mean and 95% confidence interval'
    """
    listed = groups.values() if isinstance(groups, Mapping) else []
    if not (listed and all(isinstance(runs, Sequence) and runs for runs in listed)):
        raise InputError('compare needs named lists of runs, such as {"plain": [result]}')
    return draw_histories(
        {name: [_checked(run).history for run in runs] for name, runs in groups.items()}
    )


def sizes(shown: Result | Population) -> Plot:
    """A histogram of the sizes in a population, or in a run's last one.

    >>> sizes(Population.parse(["x", "x + 1"], ["x"])).axes[0].get_xlabel()
    'size in nodes'
    """
    population = shown if isinstance(shown, Population) else _checked(shown).population
    if not len(population):
        raise InputError("the population is empty, so it has no sizes to plot")
    return draw_sizes(population.sizes)


def fit(result: Result, X: ArrayLike, y: ArrayLike, target: str = "y") -> Plot:
    """The best formula's curve over ``y``, or for several inputs its values against ``y``.

    The run is on a ``Regression``, or on a ``Fitness`` whose program gives one number.

    >>> from graftwood import gp
    >>> X, y = [[1], [2], [3]], [2, 4, 6]
    >>> fit(gp.evolve(gp.Regression(X, y), seed=0), X, y, "length").axes[0].get_ylabel()
    'length'
    """
    problem, best = _checked(result).problem, _best(result)
    if isinstance(problem, Fitness) and not isinstance(result.best, tuple):
        predict = partial(_row_by_row, best[-1])
    else:
        predict = partial(_problem(result, Regression, "a Regression").predict, best)
    targets, names = _as_long(y, predict(X)).astype(np.float64), problem.language.names
    return draw_fit(predict, _inputs(X, names), targets, names, target, str(best[-1]))


def confusion(result: Result, X: ArrayLike, y: ArrayLike) -> Plot:
    """The best classifier's confusion matrix on these rows, with a report on each class.

    >>> from graftwood import gp
    >>> X, y = [[0], [1]], ["no", "yes"]
    >>> confusion(gp.evolve(gp.Thresholds(X, y), seed=0), X, y).get_suptitle()
    'Accuracy 1.000: 2 of 2 rows'
    """
    return draw_confusion(*_verdicts(result, X, y))


def pairs(result: Result, X: ArrayLike, y: ArrayLike) -> Plot:
    """The first six inputs in pairs, by class, with the misclassified rows ringed.

    >>> from graftwood import gp
    >>> X, y = [[0, 1], [1, 0]], ["no", "yes"]
    >>> pairs(gp.evolve(gp.OneVsAll(X, y), seed=0), X, y).axes[0].get_ylabel()
    'x1'
    """
    verdicts, names = _verdicts(result, X, y), result.problem.language.names
    return draw_pairs(_inputs(X, names), *verdicts, names)


def path(result: Result) -> Plot:
    """The best agent's path over its trail or maze.

    >>> from graftwood import gp
    >>> path(gp.evolve(gp.Ant(["S##"], steps=2), seed=0)).get_suptitle()
    '2 of 2 goals reached in 2 steps'
    """
    problem = _problem(result, GridProblem, "an Ant or a Maze")
    return draw_path(problem.path(_best(result)), problem.walls, problem.goals)


def _checked(result: Result) -> Result:
    if not isinstance(result, Result):
        raise InputError(f"a {type(result).__name__} cannot be plotted; give what evolve returns")
    return result


def _best(result: Result) -> tuple[Tree, ...]:
    return _checked(result).hall_of_fame.population.trees(0)


def _problem(result: Result, kind: Any, wanted: str) -> Any:
    if not isinstance(problem := _checked(result).problem, kind):
        raise InputError(f"this plot is for a run on {wanted}, not on {type(problem).__name__}")
    return problem


def _verdicts(
    result: Result, X: ArrayLike, y: ArrayLike
) -> tuple[NDArray[Any], NDArray[Any], list[Any]]:
    """Each row's actual and predicted class, and all the classes."""
    problem = _problem(result, Classification, "Thresholds or OneVsAll")
    predicted = problem.predict(_best(result), X)
    actual = _as_long(y, predicted)
    return actual, predicted, list(dict.fromkeys([*problem.classes.tolist(), *actual.tolist()]))


def _row_by_row(tree: Tree, X: ArrayLike) -> Floats:
    """Python primitives need not take arrays."""
    names = tree.language.names
    if (rows := _inputs(X, names)).shape[1:] != (len(names),):
        raise InputError(f"X has shape {rows.shape}; give a column for each of {list(names)}")
    return np.array([tree(*row) for row in rows.tolist()], np.float64)


def _as_long(y: ArrayLike, predicted: NDArray[Any]) -> NDArray[Any]:
    if (targets := np.asarray(y)).shape != predicted.shape or not len(predicted):
        raise InputError(
            f"y has shape {targets.shape}, but X has {len(predicted)} rows; give one y for each"
        )
    return targets


def _inputs(X: Any, names: Sequence[str]) -> Floats:
    is_named = set(names) <= set(getattr(X, "columns", ()))
    return np.asarray(X[list(names)] if is_named else X, np.float64)
