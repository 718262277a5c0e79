"""graftwood and its peers, each fitted on one thread. The peers come with the `peers` extra."""

import time
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from graftwood import Formula, SymbolicRegressor, SymbolicTransformer
from graftwood.formulas.nodes import default_names
from graftwood.formulas.simplifying import simplify

OPERON_FUNCTIONS = ("add", "sub", "mul", "div", "square", "sqrt", "exp", "log", "sin", "cos")


class Fit(NamedTuple):
    predict: Callable[[Any], Any]
    formula: Formula | None
    seconds: float


def operon(seconds: int, seed: int, **options: Any) -> Any:
    """NSGA-II on fit and length, with two iterations on the constants of each offspring."""
    from pyoperon.sklearn import SymbolicRegressor

    unlimited = {"generations": 1_000_000, "max_evaluations": 2**50}
    return SymbolicRegressor(
        allowed_symbols=",".join([*OPERON_FUNCTIONS, "constant", "variable"]),
        max_length=30,
        max_time=seconds,
        n_threads=1,
        objectives=["r2", "length"],
        optimizer_iterations=2,
        pool_size=1000,
        random_state=seed,
        **unlimited,
        **options,
    )


def fit(engine: str, X: Any, y: Any, seed: int, seeks_a_law: bool) -> Fit:
    """An ``engine`` is a name, and for one that has a budget ``:SECONDS``.

    ``features`` and ``gplearn`` are ridge regression on ten features from that library.
    """
    name, _, seconds = engine.partition(":")
    if name == "operon":
        return _operon_fit(X, y, int(seconds), seed, seeks_a_law)
    ridge = [StandardScaler(), RidgeCV(np.geomspace(1e-3, 1e3, 13))]
    budget = {"max_time": float(seconds or 1), "random_state": seed}
    model = {
        "graftwood": lambda: SymbolicRegressor(**budget),
        "features": lambda: make_pipeline(SymbolicTransformer(**budget), *ridge),
        "gplearn": lambda: make_pipeline(_gplearn_features(seed), *ridge),
        "ridge": lambda: make_pipeline(*ridge),
        "forest": lambda: RandomForestRegressor(random_state=seed),
    }[name]()
    seconds_taken = timed_fit(model, X, y)
    return Fit(model.predict, getattr(model, "formula_", None), seconds_taken)


def warm_up() -> None:
    SymbolicRegressor(max_evaluations=1).fit([[1], [2]], [1, 2])


def timed_fit(model: Any, X: Any, y: Any) -> float:
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        began = time.perf_counter()
        model.fit(X, y)
        return time.perf_counter() - began


def _gplearn_features(seed: int) -> Any:
    from gplearn.genetic import SymbolicTransformer as Peer

    return Peer(n_components=10, random_state=seed)


def _operon_fit(X: Any, y: Any, seconds: int, seed: int, seeks_a_law: bool) -> Fit:
    """Operon gets help, off the clock: standardised data, a noise level, and simplification.

    Centring the inputs would hide a law, and there it chooses its model by BIC.
    """
    scaler = StandardScaler(with_mean=not seeks_a_law, with_std=not seeks_a_law).fit(X)
    inputs, target = scaler.transform(X), (y - y.mean()) / y.std()
    if seeks_a_law:
        model = operon(seconds, seed, model_selection_criterion="bayesian_information_criterion")
    else:
        forest = RandomForestRegressor(40, max_features=0.5, oob_score=True, random_state=0)
        unexplained = 1 - forest.fit(inputs[:3000], target[:3000]).oob_score_
        model = operon(seconds, seed, uncertainty=[max(unexplained, 1e-6) ** 0.5])
    seconds_taken, names = timed_fit(model, inputs, target), default_names(X.shape[1])
    text = model.get_model_string(model.model_, precision=14, names=list(names))
    formula = Formula.parse(f"{float(y.std())}*({text}) + {float(y.mean())}", names)
    formula = simplify(formula, OPERON_FUNCTIONS)
    return Fit(lambda rows: formula.evaluate(scaler.transform(rows)), formula, seconds_taken)
