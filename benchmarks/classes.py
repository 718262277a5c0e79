"""Balanced accuracy, log loss and size on a folder of CSV tables, whose last column is the class.

Each seed holds out a quarter of each class, and fits at most 10,000 of the other rows. Logistic
regression always runs. gplearn runs with its defaults, and only on tables with two classes.
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import peers
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, log_loss
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from graftwood import SymbolicClassifier

MOST_ROWS, LEAST_CHANCE = 10_000, 1e-6


def classifier(engine: str, seed: int) -> Any:
    name, _, seconds = engine.partition(":")
    if name == "logistic":
        return make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(max_iter=2000))
    if name == "forest":
        return RandomForestClassifier(random_state=seed)
    if name == "gplearn":
        from gplearn.genetic import SymbolicClassifier as Peer

        return make_pipeline(SimpleImputer(), StandardScaler(), Peer(random_state=seed))
    strategy = "softmax" if name == "graftwood" else name
    return SymbolicClassifier(strategy=strategy, max_time=float(seconds), random_state=seed)


def size_of(model: Any) -> float:
    if isinstance(model, SymbolicClassifier):
        return sum(formula.size for formula in model.formulas_)
    program = getattr(model[-1], "_program", None) if hasattr(model, "steps") else None
    return np.nan if program is None else program.length_


def runs_on(path: Path, engines: list[str], seeds: int) -> Iterator[dict[str, Any]]:
    table = pd.read_csv(path)
    X, y = table.iloc[:, :-1].to_numpy(float), table.iloc[:, -1].to_numpy()
    for seed, engine in product(range(seeds), engines):
        if engine == "gplearn" and len(set(y)) > 2:
            continue
        seen, unseen, known, truth = train_test_split(X, y, random_state=seed, stratify=y)
        model = classifier(engine, seed)
        seconds = peers.timed_fit(model, seen[:MOST_ROWS], known[:MOST_ROWS])
        chances = model.predict_proba(unseen).clip(LEAST_CHANCE)
        yield {
            "table": path.name.partition(".")[0],
            "seed": seed,
            "engine": engine,
            "accuracy": balanced_accuracy_score(truth, model.predict(unseen)),
            "log_loss": log_loss(
                truth, chances / chances.sum(axis=1, keepdims=True), labels=model.classes_
            ),
            "size": size_of(model),
            "seconds": seconds,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="or a single table")
    parser.add_argument(
        "engines",
        nargs="+",
        help="forest, gplearn, or graftwood, threshold or one_vs_all and :SECONDS",
    )
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--out", type=Path, help="a CSV file for every run")
    options = parser.parse_args()
    for strategy in ("softmax", "threshold"):
        SymbolicClassifier(strategy=strategy, max_evaluations=1).fit([[1], [2]], [0, 1])
    paths = sorted(options.folder.glob("*.csv*")) or [options.folder]
    engines = ["logistic", *options.engines]
    runs = pd.DataFrame(run for path in paths for run in runs_on(path, engines, options.seeds))
    if options.out:
        runs.to_csv(options.out, index=False)
    summary = {"accuracy": "mean", "log_loss": "mean", "size": "median", "seconds": "mean"}
    print(runs.pivot_table("accuracy", "table", "engine", sort=False).round(3).to_string())
    print(runs.groupby("engine", sort=False).agg(summary).round(3).to_string())


if __name__ == "__main__":
    main()
