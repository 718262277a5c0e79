"""Write data/pendulum.csv: the periods of 300 ideal pendulums. Their mass plays no part."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 300


def pendulums() -> pd.DataFrame:
    """Lengths in m, gravity in m/s² from the Moon's to Jupiter's, mass in kg and period in s."""
    random = np.random.default_rng(0)
    length = random.uniform(0.1, 3.0, ROWS).round(3)
    g = random.uniform(1.6, 24.8, ROWS).round(2)
    mass = random.uniform(0.05, 5.0, ROWS).round(3)
    period = 2 * np.pi * np.sqrt(length / g)
    return pd.DataFrame({"length": length, "g": g, "mass": mass, "period": period})


if __name__ == "__main__":
    path = Path(__file__).parent / "data" / "pendulum.csv"
    pendulums().to_csv(path, index=False, lineterminator="\n")
