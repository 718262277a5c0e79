"""The toolkit's speed beside DEAP's, on one thread. DEAP comes with the `peers` extra.

python benchmarks/toolkit.py [--plot FILE]
"""

import argparse
import gc
import time
from pathlib import Path
from statistics import median

import toolkit_deap as deap
from toolkit_deap import Timing, rate

from graftwood.reports.canvas import Plot, colours, style
from graftwood.studies.study import load_study
from graftwood.studies.trials import Trial

EXAMPLES = Path(__file__).parent.parent / "examples"
# Each study's problem in DEAP, and the speed-up to reach.
SPEED_STUDIES = {
    "speed_ant": (deap.ant, 100),
    "speed_multiplexer": (deap.multiplexer, 500),
    "speed_regression": (deap.regression, 50),
}
RUNS, DEAP_RUNS = 20, 3
IRIS = {"population_size": 50, "generations": 20}
IRIS_TARGET_MILLISECONDS = 6
SCALES = {"population_size": (25, 50, 100, 200), "generations": (10, 20, 40, 80)}

Curves = dict[str, dict[str, list[float]]]


def trial_of(name: str, **changes: float) -> Trial:
    overrides = [f"{key}={value}" for key, value in changes.items()]
    return load_study(EXAMPLES / f"{name}.toml", overrides).variants[""]


def timing(trial: Trial, seed: int) -> Timing:
    """The search alone. Like DEAP's, it leaves out time that went to other processes."""
    wall, own = time.perf_counter(), time.process_time()
    result = trial.run(seed).result
    share = (time.process_time() - own) / (time.perf_counter() - wall)
    return Timing(result.evaluations, result.seconds * min(share, 1))


def timings(trial: Trial) -> list[Timing]:
    return [timing(trial, seed) for seed in range(RUNS)]


def compare_speeds() -> None:
    print(f"{'evaluations a second':20}{'graftwood':>12}{'DEAP':>10}{'ratio':>8}{'target':>8}")
    for name, (problem, target) in SPEED_STUDIES.items():
        trial, own, peer = trial_of(name), [], []
        # They take turns, so that a machine whose load changes slows both alike.
        for seed in range(DEAP_RUNS):
            own += timings(trial)
            peer.append(deap.speed_run(problem(), seed))
        ours, theirs = rate(own), rate(peer)
        print(f"{name:20}{ours:12,.0f}{theirs:10,.0f}{ours / theirs:8.0f}{target:8}")


def iris_milliseconds(population_size: int, generations: int) -> dict[str, float]:
    """The median run. No accuracy reaches a target of 2, so each has all its generations."""
    trial = trial_of(
        "iris_threshold", population_size=population_size, generations=generations, target=2
    )
    theirs = [
        deap.iris_run(trial.recipe.setup(seed).train, population_size, generations, seed)
        for seed in range(DEAP_RUNS)
    ]
    both = {"graftwood": timings(trial), "DEAP": theirs}
    return {name: 1000 * median(run.seconds for run in runs) for name, runs in both.items()}


def measure_scaling() -> Curves:
    curves: Curves = {key: {} for key in SCALES}
    for key, values in SCALES.items():
        print(f"\n{key:20}{'graftwood':>12}{'DEAP':>10}  ms for a run on the irises")
        for value in values:
            times = iris_milliseconds(**IRIS | {key: value})
            print(f"{value:<20}{times['graftwood']:12.1f}{times['DEAP']:10.0f}")
            for name, taken in times.items():
                curves[key].setdefault(name, []).append(taken)
    return curves


def draw(curves: Curves) -> Plot:
    plot = Plot(9.6, 3.6)
    for axes, (key, lines) in zip(plot.subplots(1, 2, sharey=True), curves.items(), strict=True):
        for times, colour in zip(lines.values(), colours(len(lines)), strict=True):
            axes.loglog(SCALES[key], times, "o-", color=colour)
        style(axes, key, "ms for a run on the irises").set_xticks(SCALES[key], SCALES[key])
        axes.set_xticks([], minor=True)
    plot.key(list(axes.lines), list(lines))
    return plot


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, default=Path("toolkit-scaling.png"))
    path = parser.parse_args().plot
    for name in ("iris_threshold", *SPEED_STUDIES):
        trial_of(name).run(seed=0)
    gc.freeze()  # Neither side should pay for garbage collection among the libraries' objects.
    compare_speeds()
    times = iris_milliseconds(**IRIS)
    print(
        f"\niris, 50 x 20: {times['graftwood']:.1f} ms (target {IRIS_TARGET_MILLISECONDS}), "
        f"DEAP {times['DEAP']:.0f} ms"
    )
    draw(measure_scaling()).savefig(path)
    print(f'\nSaved the plot as "{path}".')


if __name__ == "__main__":
    main()
