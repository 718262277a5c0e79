"""The peers, set up as their authors benchmark them. They come with the `peers` extra."""

from typing import Any

from graftwood.primitives.catalogue import DEFAULT_FUNCTIONS


def operon(seconds: int, seed: int, **options: Any) -> Any:
    """NSGA-II on fit and length, with two iterations on the constants of each offspring."""
    from pyoperon.sklearn import SymbolicRegressor

    unlimited = {"generations": 1_000_000, "max_evaluations": 2**50}
    return SymbolicRegressor(
        allowed_symbols=",".join([*DEFAULT_FUNCTIONS, "constant", "variable"]),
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
