"""The two classic strategies, in which generations of trees are bred for accuracy alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar

from graftwood.formulas.formula import Formula
from graftwood.models.classifying import Decision
from graftwood.objectives.classes import NO_CLASS, best_cuts, by_thresholds
from graftwood.problems.classification.fronts import Front, front_with
from graftwood.problems.classification.labelled import Labelled
from graftwood.problems.requests import Settings
from graftwood.problems.tables import OneVsAll, Thresholds
from graftwood.runtime.arrays import Floats, Integers
from graftwood.runtime.threads import Workers
from graftwood.search.generations import Generations
from graftwood.search.running import Budget, StopReason
from graftwood.search.toolbox import Toolbox

_MOST_ROWS, _CONSTANTS, _PATIENCE = 2000, (-10, 10), 200
# A node must get this many more rows right, times the root of their number.
_ROWS_PER_NODE = 0.02
_LARGEST_OUTPUT, _BLUNTEST = 1e100, -12.0


class _LearnedThresholds(Thresholds):
    """Each tree gets its own best cuts. One that runs wild on some row gets no row right."""

    def _decide(self, values: Floats) -> Integers:
        codes = by_thresholds(values, best_cuts(values, self._codes, self._weights))
        return np.where((abs(values) < _LARGEST_OUTPUT).all(axis=-1), codes, NO_CLASS)


class Classic:
    """With ``cuts`` there is one formula, and without them one for each class. Empty cuts are
    learned, along with the order of the classes."""

    LOSS = "error"

    def __init__(
        self,
        rows: Labelled,
        names: tuple[str, ...],
        cuts: Sequence[float] | None,
        settings: Settings,
        budget: Budget,
        workers: Workers,
    ) -> None:
        self._whole, self._names, self._cuts = rows, names, cuts
        self._rows = rows = rows.sample(_MOST_ROWS, settings.random()).counted()
        self._simplify = settings.simplifier(rows.X)
        options: dict[str, Any] = {"functions": settings.functions, "constants": _CONSTANTS}
        options["sample_weight"], self._order = rows.weights, np.arange(rows.classes)
        problem: Thresholds | OneVsAll
        if cuts is None:
            problem = OneVsAll(rows.X, rows.codes, **options)
        elif len(cuts):
            problem = Thresholds(rows.X, rows.codes, cuts, **options)
        else:
            self._order = _likely_order(rows)
            problem = _LearnedThresholds(rows.X, rows.codes, classes=self._order, **options)
        self._parsimony = _ROWS_PER_NODE / float(np.sqrt(rows.weights.sum()))
        tools = Toolbox(
            problem,
            generations=10**9,
            stagnation=_PATIENCE,
            init_depth=(0, 3),
            max_size=settings.max_size,
            mutation={"subtree": 2, "point": 1, "jitter": 2, "hoist": 1},
            mutation_rate=0.5,
            parsimony=self._parsimony,
            seed=settings.seed,
        )
        self._run = Generations(tools, budget, workers)
        self._best: dict[int, tuple[float, tuple[Formula, ...]]] = {}
        self.evaluations = 0

    def step(self, most: float) -> None:
        """A whole generation counts, since one of known trees would otherwise be free."""
        self._run.step(most)
        scored = self._run.scored
        assert scored is not None
        self.evaluations += len(scored)
        sizes, record = scored.population.sizes, -np.inf
        for at in np.lexsort((-scored.fitness, sizes)):
            if (fitness := scored.fitness[at]) > record:
                size, record = int(sizes[at]), fitness
                if size not in self._best or fitness > self._best[size][0]:
                    trees = scored.population.trees(int(at))
                    formulas = (Formula(tree.to_formula().nodes, self._names) for tree in trees)
                    self._best[size] = float(fitness), tuple(formulas)

    def stop_reason(self) -> StopReason | None:
        return self._run.stop_reason()

    def leader(self) -> tuple[Formula, float, str]:
        accuracy, formulas = self._best[self._chosen_size()]
        return max(formulas, key=lambda formula: formula.size), 1 - accuracy, self.LOSS

    def finish(self, has_time: Callable[[], bool]) -> Front:
        chosen, others, record = self._written(self._best[self._chosen_size()][1]), [], -np.inf
        for _, (accuracy, formulas) in sorted(self._best.items()):
            if accuracy > record and has_time():
                others.append(self._written(formulas))
                record = accuracy
        return front_with(chosen, others)

    def _chosen_size(self) -> int:
        return max(self._best, key=lambda size: self._best[size][0] - self._parsimony * size)

    def _written(self, formulas: tuple[Formula, ...]) -> Decision:
        """Simplified, unless rounding at a tie or a value in place of NaN would lose a row."""
        versions = (
            self._decision(each) for each in (tuple(map(self._simplify, formulas)), formulas)
        )
        decision = min(versions, key=self._rows.error)
        sharpness = _likeliest_sharpness(decision, self._rows)
        return replace(decision, sharpness=sharpness, loss=self._whole.error(decision))

    def _decision(self, formulas: tuple[Formula, ...]) -> Decision:
        if self._cuts is None:
            return Decision(formulas, 0.0)
        cuts = self._cuts
        if not len(cuts):
            outputs = formulas[0].evaluate(self._rows.X)
            places = np.argsort(self._order)[self._rows.codes]
            cuts = _short_cuts(best_cuts(outputs[None], places, self._rows.weights), outputs)
        return Decision(formulas, 0.0, 1.0, tuple(map(float, cuts)), tuple(self._order.tolist()))


def _likely_order(rows: Labelled) -> Integers:
    """The classes along the direction in which their means differ most."""
    X = rows.X / np.maximum(np.abs(rows.X).max(axis=0), np.finfo(float).tiny)
    X = (X - X.mean(axis=0)) / np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
    means = np.array([X[rows.codes == code].mean(axis=0) for code in range(rows.classes)])
    places = np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[0][:, 0]
    return np.argsort(places * (1 if places[0] <= places[-1] else -1), kind="stable")


def _short_cuts(cuts: Floats, outputs: Floats) -> list[float]:
    """Each with the fewest digits that keep it near the middle of its gap between rows."""
    short = []
    for cut in np.nan_to_num(cuts).clip(-_LARGEST_OUTPUT, _LARGEST_OUTPUT).ravel().tolist():
        reach = np.fmin.reduce(abs(outputs - cut), initial=abs(cut)) / 2
        versions = (float(f"{cut:.{digits}g}") for digits in range(1, 18))
        short.append(next(version for version in versions if abs(version - cut) <= reach))
    return sorted(short)


def _likeliest_sharpness(decision: Decision, rows: Labelled) -> float:
    """As in Platt's scaling, each row is taken to be of any class now and then.

    The trees were bred on these rows, so a typical row gets odds no higher than their number.
    """
    scores = decision.scores(rows.X)
    scores -= scores.max(axis=1, keepdims=True)
    unit = 1 / (-float(np.median(np.sort(scores)[:, -2])) or 1.0)
    doubt, own = 1 / (len(rows.codes) + 2), (np.arange(len(scores)), rows.codes)

    def loss(power: float) -> float:
        with np.errstate(over="ignore"):
            chances = np.exp(np.exp(power) * unit * scores)
        logs = np.log((1 - doubt) * chances / chances.sum(axis=1, keepdims=True) + doubt**2)
        return float(-rows.weights @ ((1 - doubt) * logs[own] + doubt * logs.mean(axis=1)))

    best = minimize_scalar(loss, bounds=(_BLUNTEST, np.log(-np.log(doubt))), method="bounded")
    return max(float(f"{np.exp(best.x) * unit:.3g}"), float(np.finfo(float).tiny))
