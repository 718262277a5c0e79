"""Test R2 and formula size on a folder of CSV tables, whose last column is the target.

Each seed holds out a quarter of the rows, and fits at most 10,000 of the rest. A negative R2 counts
as 0, and so does a prediction that is not finite. A run is ruined if it scores more than 0.15 below
ridge regression, which always runs.
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import peers
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split

MOST_ROWS, RUIN = 10_000, 0.15


def runs_on(path: Path, engines: list[str], seeds: int) -> Iterator[dict[str, Any]]:
    table = pd.read_csv(path).to_numpy(float)
    for seed, engine in product(range(seeds), engines):
        seen, unseen = train_test_split(table, random_state=seed)
        seen = seen[:MOST_ROWS]
        predict, formula, seconds = peers.fit(engine, seen[:, :-1], seen[:, -1], seed, False)
        outputs = predict(unseen[:, :-1])
        score = r2_score(unseen[:, -1], outputs) if np.isfinite(outputs).all() else 0.0
        yield {
            "table": path.name.partition(".")[0],
            "seed": seed,
            "engine": engine,
            "r2": max(score, 0.0),
            "size": formula.size if formula else np.nan,
            "seconds": seconds,
            "formula": formula,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "engines", nargs="+", help="forest, gplearn, or graftwood, features or operon and :SECONDS"
    )
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--out", type=Path, help="a CSV file for every run")
    options = parser.parse_args()
    peers.warm_up()
    engines, paths = ["ridge", *options.engines], sorted(options.folder.glob("*.csv*"))
    runs = pd.DataFrame(run for path in paths for run in runs_on(path, engines, options.seeds))
    runs["ruined"] = runs["r2"] < runs.groupby(["table", "seed"])["r2"].transform("first") - RUIN
    if options.out:
        runs.to_csv(options.out, index=False)
    summary = {"r2": "mean", "size": "median", "ruined": "mean", "seconds": "mean"}
    print(runs.pivot_table("r2", "table", "engine", sort=False).round(3).to_string())
    print(runs.groupby("engine", sort=False).agg(summary).round(3).to_string())


if __name__ == "__main__":
    main()
