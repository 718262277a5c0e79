"""How fast formulas are scored on one thread, beside Operon if it is installed.

Both get the same 1,000 random formulas of 5 to 49 nodes, over ten float32 columns. The unit is
billions of nodes times rows a second, from the best of several tries. graftwood's time covers
turning a population that it has not seen into instructions, and the mean squared error. Operon is
timed with and without the error, and gets the better. `agree` is the share of well-behaved
formulas on whose error the two agree within 1%.

graftwood stops scoring a formula at its first NaN, which about half of the mixed ones give. The
`finite` rows keep only the mixed formulas that have none, and so show the arithmetic alone.
"""

import argparse
import random
import time
from collections.abc import Callable
from importlib.util import find_spec
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

import graftwood

COLUMNS = [f"X{number}" for number in range(1, 11)]
MIXES = {"arithmetic": (), "mixed": ("sin", "cos", "exp", "log", "sqrt")}
FORMULAS, TRIES = 1000, 7


def random_formula(nodes: int, functions: tuple[str, ...], chance: random.Random) -> str:
    if nodes == 1:
        return chance.choice(COLUMNS) if chance.random() < 0.7 else f"{chance.uniform(0.2, 3):.3f}"
    if functions and (nodes == 2 or chance.random() < 0.3):
        return f"{chance.choice(functions)}({random_formula(nodes - 1, functions, chance)})"
    # Without functions, only odd sizes exist.
    left = chance.randrange(1, nodes - 1, 1 if functions else 2)
    sides = [random_formula(size, functions, chance) for size in (left, nodes - 1 - left)]
    return "(" + f" {chance.choice('+-*/')} ".join(sides) + ")"


def stopwatch(job: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    began = time.perf_counter()
    outcome = job(*arguments)
    return time.perf_counter() - began, outcome


def graftwood_try(texts: list[str], table: Any) -> Callable[[], tuple[float, Any]]:
    return lambda: stopwatch(
        graftwood.losses,
        graftwood.Population.parse(texts, COLUMNS),
        graftwood.Dataset(table[:, :-1], table[:, -1], names=COLUMNS),
    )


def operon_try(texts: list[str], table: Any) -> Callable[[], tuple[float, Any]]:
    import pyoperon

    dataset, span = pyoperon.Dataset(table), pyoperon.Range(0, len(table))
    variables = sorted(dataset.Variables, key=lambda variable: variable.Index)
    known = {variable.Name: variable.Hash for variable in variables[:-1]}
    task = pyoperon.Problem(dataset)
    task.Target, task.InputHashes = variables[-1], list(known.values())
    task.TrainingRange = task.TestRange = span
    # The evaluator holds these without owning them.
    owned = task, pyoperon.DispatchTable(), pyoperon.MSE()
    chance = pyoperon.RandomGenerator(np.uint64(0))
    trees, people = [pyoperon.InfixParser.Parse(text, known) for text in texts], []
    for tree in trees:
        people.append(pyoperon.Individual())
        people[-1].Genotype = tree
    outputs = np.zeros(len(texts) * len(table), np.float32)

    def attempt() -> tuple[float, Any]:
        score = pyoperon.Evaluator(*owned, False)
        scoring, errors = stopwatch(lambda: [score(chance, person)[0] for person in people])
        bare, _ = stopwatch(pyoperon.EvaluateTrees, trees, dataset, span, outputs, 1)
        return min(scoring, bare), np.array(errors)

    return attempt


def compare(texts: list[str], table: Any) -> dict[str, float]:
    nodes = sum(graftwood.Formula.parse(text, COLUMNS).size for text in texts)
    work = nodes * len(table) / 1e9
    engines = [graftwood_try, operon_try] if find_spec("pyoperon") else [graftwood_try]
    attempts = [engine(texts, table) for engine in engines]
    tries = [[attempt() for attempt in attempts] for _ in range(TRIES)]
    speeds = work / np.min([[seconds for seconds, _ in row] for row in tries], axis=0)
    if len(engines) == 1:
        return {"graftwood": speeds[0]}
    (_, ours), (_, theirs) = tries[-1]
    agree = np.isclose(ours, theirs, rtol=0.01)[theirs < 1e4].mean()
    return {
        "graftwood": speeds[0],
        "operon": speeds[1],
        "ratio": speeds[0] / speeds[1],
        "agree": agree,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rows", type=int, nargs="+", default=[150, 1000, 10_000, 100_000])
    options, lines = parser.parse_args(), []
    for mix, functions in MIXES.items():
        chance = random.Random(options.seed)
        sizes = [chance.randrange(5, 50, 1 if functions else 2) for _ in range(FORMULAS)]
        texts = [random_formula(size, functions, chance) for size in sizes]
        for rows in options.rows:
            table = np.random.default_rng(options.seed).uniform(0.5, 2, (len(COLUMNS) + 1, rows))
            table = table.astype(np.float32).T
            lines.append({"mix": mix, "rows": rows, **compare(texts, table)})
            if functions:
                _, errors = graftwood_try(texts, table)()
                finite = list(compress(texts, np.isfinite(errors)))
                lines.append({"mix": "mixed, finite", "rows": rows, **compare(finite, table)})
    print(pd.DataFrame(lines).sort_values(["mix", "rows"]).round(2).to_string(index=False))


if __name__ == "__main__":
    main()
