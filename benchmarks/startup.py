"""Seconds for a whole `graftwood fit --max-time 1`: the first run, which compiles, and later ones.

The table is noisy, so the search cannot end early and uses all of its second.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

import pandas as pd
from sklearn.datasets import make_friedman1


def seconds_for_fit(table: Path, cache: Path) -> float:
    program = shutil.which("graftwood", path=sysconfig.get_path("scripts")) or "graftwood"
    command = [program, "fit", str(table), "--target", "y", "--max-time", "1"]
    environment = os.environ | {"GRAFTWOOD_CACHE_DIR": str(cache)}
    began = time.perf_counter()
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise SystemExit(done.stderr)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="how many later runs")
    parser.add_argument("--rows", type=int, default=300)
    options = parser.parse_args()
    X, y = make_friedman1(options.rows, n_features=5, noise=1.0, random_state=0)
    with tempfile.TemporaryDirectory() as folder:
        table, cache = Path(folder, "table.csv"), Path(folder, "cache")
        pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(table, index=False)
        print(f"first run   {seconds_for_fit(table, cache):5.2f} s", flush=True)
        if later := sorted(seconds_for_fit(table, cache) for _ in range(options.repeats)):
            spread = f"median of {len(later)}, from {later[0]:.2f} to {later[-1]:.2f}"
            print(f"later runs  {statistics.median(later):5.2f} s ({spread})")


if __name__ == "__main__":
    main()
