"""The data of a study, and its split into rows for training and rows for testing."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graftwood.errors import InputError
from graftwood.runtime.arrays import Flags, Floats
from graftwood.tables.delimited import read_table
from graftwood.tables.table import SAVED_INDEX, ColumnError

IRIS = "iris"
# Keeps the split's random numbers apart from those of the search, which has the same seed.
_SPLIT_STREAM = 1


class Rows(NamedTuple):
    """Inputs with their names, and the column to predict with its name."""

    X: Floats
    y: NDArray[Any]
    names: tuple[str, ...]
    target: str

    def split(self, share: float, seed: int, by_class: bool) -> tuple[Rows, Rows]:
        """Rows for training, and a ``share`` for testing: of each class, if ``by_class``.

        >>> [len(part.y) for part in iris().split(0.2, seed=0, by_class=True)]
        [120, 30]
        """
        held = held_out(self.y if by_class else np.zeros(len(self.y)), share, seed)
        if not held.any():
            raise InputError(
                f"test_share {share} leaves none of {len(held)} rows for testing; "
                "raise it, or set it to 0"
            )
        return self._where(~held), self._where(held)

    def _where(self, kept: Flags) -> Rows:
        return self._replace(X=self.X[kept], y=self.y[kept])


def held_out(classes: NDArray[Any], share: float, seed: int) -> Flags:
    """A share of each class's rows, at random, but never all of them."""
    chance, held = np.random.default_rng([seed, _SPLIT_STREAM]), np.zeros(len(classes), np.bool_)
    for label in np.unique(classes):
        members = chance.permutation(np.flatnonzero(classes == label))
        held[members[: min(round(share * len(members)), len(members) - 1)]] = True
    return held


@cache
def iris() -> Rows:
    """Fisher's irises, as scikit-learn ships them.

    >>> iris().names[0], iris().X.shape
    ('sepal_length', (150, 4))
    """
    from sklearn.datasets import load_iris  # It takes a second, which other data need not wait.

    data = load_iris()
    names = tuple(name.removesuffix(" (cm)").replace(" ", "_") for name in data.feature_names)
    return Rows(data.data, data.target_names[data.target], names, "species")


def read_rows(path: str, target: str, ignore: tuple[str, ...], by_class: bool) -> Rows:
    """A CSV file, in which every column that is neither the target nor ignored is an input."""
    table = read_table(path)
    target = table.find(target)
    left_out = {target, *map(table.find, ignore)}
    names = [n for n in table.names if n not in left_out and not n.startswith(SAVED_INDEX)]
    if not names:
        raise InputError(f'"{path}" has no column left to predict "{target}" from; keep an input')
    try:
        X = table.numbers(names).to_numpy()
    except ColumnError as error:
        raise InputError(f'{error} or add "{error.column}" to ignore') from error
    y = table.labels(target) if by_class else table.numbers([target])[target].to_numpy()
    return Rows(X, y, tuple(names), target)
