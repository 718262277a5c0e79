"""The share of known laws that each engine gives back from 2,000 rows.

A list of laws is a CSV file like laws.csv: a name, a formula, and variables as NAME:LOW:HIGH. An
optional column `sampling` has SPREAD:SIGN for each variable, from uniform, log or int, and pos, neg
or both. If there is a table LIST/NAME.csv.gz beside the list, its inputs serve as the rows.

The noise is normal, with a deviation that is a share of the target's root mean square. A formula is
the law if it is within the noise on new rows, and becomes exact (to 1e-8) when an offset is added
and its constants move by under a quarter. A close approximation fails, and so does a spare term.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import peers
from scipy.optimize import least_squares

from graftwood import Formula

ROWS, NEW_ROWS, DRAWS_PER_ROW = 2000, 500, 8
EXACT, NEAR, LARGEST_MOVE, LARGEST_FLOAT32 = 1e-8, 1e-4, 0.25, 1e38
SIGNS = {"pos": [1], "neg": [-1], "both": [-1, 1]}


def drawn(variable: str, sampling: str, count: int, random: np.random.Generator) -> Any:
    (low, high), (spread, sign) = map(float, variable.split(":")[1:]), sampling.split(":")
    if spread == "log":
        sizes = np.exp(random.uniform(np.log(low), np.log(high), count))
    else:
        sizes = random.uniform(low, high, count)
    return (np.floor(sizes) if spread == "int" else sizes) * random.choice(SIGNS[sign], count)


def rows_of(law: Any, truth: Formula, count: int, random: np.random.Generator) -> Any:
    if law.table.exists():
        return pd.read_csv(law.table).to_numpy(float)[:, :-1]
    variables = law.variables.split()
    samplings = getattr(law, "sampling", "").split() or ["uniform:pos"] * len(variables)
    pairs = zip(variables, samplings, strict=True)
    X = np.column_stack([drawn(*pair, DRAWS_PER_ROW * count, random) for pair in pairs])
    return X[np.abs(truth.evaluate(X)) < LARGEST_FLOAT32][:count]


def is_law(formula: Formula, truth: Formula, X: Any, noise: float) -> bool:
    y = truth.evaluate(X)
    is_near = np.linalg.norm(formula.evaluate(X) - y) <= max(noise, NEAR) * np.linalg.norm(y)
    if not is_near or formula.size > 3 * truth.size + 6:
        return False
    nodes = enumerate(formula.nodes)
    constants = {at: node for at, node in nodes if isinstance(node, float)}
    # Small whole numbers are taken as exact, since a negative base has no other powers.
    free = {at: value for at, value in constants.items() if abs(value) not in range(13)}
    typical = np.median(np.abs(y)) or np.abs(y).mean()

    def errors(moves: Any) -> Any:
        moved = list(formula.nodes)
        for (at, value), move in zip(free.items(), moves[1:].tolist(), strict=True):
            moved[at] = value * (1 + move)
        outputs = Formula(tuple(moved), formula.names).evaluate(X) + moves[0] * typical
        return np.nan_to_num((outputs - y) / (np.abs(y) + typical), nan=1e6).clip(-1e6, 1e6)

    # Redundant constants can send either solver astray.
    for solver in ("exact", "lsmr")[: 1 + bool(free)]:
        tight = dict.fromkeys(("xtol", "ftol", "gtol"), 1e-15)
        best = least_squares(
            errors, np.zeros(1 + len(free)), tr_solver=solver, max_nfev=60, **tight
        )
        if np.quantile(np.abs(best.fun), 0.99) < EXACT and all(np.abs(best.x[1:]) < LARGEST_MOVE):
            return True
    return False


def runs_on(law: Any, engines: list[str], noise: float, seed: int) -> Iterator[dict[str, Any]]:
    names = [variable.partition(":")[0] for variable in law.variables.split()]
    truth, random = Formula.parse(law.formula, names), np.random.default_rng(seed)
    X, new = (rows_of(law, truth, count, random) for count in (ROWS, NEW_ROWS))
    y = truth.evaluate(X)
    y += random.normal(0, noise * np.sqrt(np.mean(y**2)), len(y))
    for engine in engines:
        _, formula, seconds = peers.fit(engine, X, y, seed, seeks_a_law=True)
        found = is_law(formula, truth, new, noise)
        yield {
            "law": law.name,
            "engine": engine,
            "found": found,
            "seconds": seconds,
            "formula": formula,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("laws", type=Path)
    parser.add_argument("engines", nargs="+", help="graftwood:SECONDS or operon:SECONDS")
    parser.add_argument("--noise", type=float, default=0.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="a CSV file for every run")
    options = parser.parse_args()
    peers.warm_up()
    laws = pd.read_csv(options.laws)
    laws["table"] = [options.laws.with_suffix("") / f"{name}.csv.gz" for name in laws["name"]]
    settings = options.engines, options.noise, options.seed
    runs = pd.DataFrame(run for law in laws.itertuples() for run in runs_on(law, *settings))
    if options.out:
        runs.to_csv(options.out, index=False)
    summary = {"found": ["sum", "count", "mean"], "seconds": ["mean", "median"]}
    print(runs.groupby("engine", sort=False).agg(summary).round(3).to_string())


if __name__ == "__main__":
    main()
