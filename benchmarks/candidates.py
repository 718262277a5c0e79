"""Candidates a second in a whole fit on one thread, constants fitted, beside Operon.

The target is Friedman's first function with noise, so neither search can end early. Both have the
same functions. graftwood's count is divided by the whole time of `fit`; Operon's is its offspring,
without the passes that it spends on their constants.
"""

import argparse
import time
from importlib.util import find_spec
from typing import Any

import pandas as pd
from peers import OPERON_FUNCTIONS, operon, warm_up
from sklearn.datasets import make_friedman1
from sklearn.preprocessing import scale

from graftwood import SymbolicRegressor


def graftwood_rate(X: Any, y: Any, seconds: int, seed: int) -> float:
    began = time.perf_counter()
    model = SymbolicRegressor(functions=OPERON_FUNCTIONS, max_time=seconds, random_state=seed)
    model.fit(X, y)
    return model.n_evaluations_ / (time.perf_counter() - began)


def operon_rate(X: Any, y: Any, seconds: int, seed: int) -> float:
    began = time.perf_counter()
    model = operon(seconds, seed).fit(scale(X), scale(y))
    offspring = model.population_size + model.stats_["generations"] * model.pool_size
    return offspring / (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 300, 1000, 3000, 10_000])
    options, lines = parser.parse_args(), []
    warm_up()
    for rows in options.rows:
        task = *make_friedman1(rows, noise=1.0, random_state=0), options.seconds, options.seed
        line = {"rows": rows, "graftwood": graftwood_rate(*task)}
        if find_spec("pyoperon"):
            line["operon"] = operon_rate(*task)
            line["ratio"] = line["graftwood"] / line["operon"]
        lines.append(line)
    print(pd.DataFrame(lines).round(1).to_string(index=False))


if __name__ == "__main__":
    main()
