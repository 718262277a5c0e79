"""A table laid out for the interpreter."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from graftwood.errors import InputError
from graftwood.formulas.nodes import default_names
from graftwood.runtime.arrays import Bytes, aligned_bytes
from graftwood.runtime.processor import processor
from graftwood.trees.language import distinct_names

# The order of the columns within a block.
TARGET_COLUMN, WEIGHT_COLUMN, FIRST_INPUT_COLUMN = range(3)

_HEAVIEST = 1e20


class Dataset:
    """Inputs, a target and row weights, copied once into blocks of rows.

    It computes in float32 if ``X`` is float32 and otherwise in float64, unless ``dtype`` says.
    A DataFrame brings its own names. Rows of zero weight are left out.

    >>> data = Dataset([[1, 2], [3, 4]], [2, 12], names=["width", "height"])
    >>> len(data), data.dtype.name
    (2, 'float64')
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        names: Iterable[str] | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        inputs = _numbers("X", X, 2)
        if not len(inputs):
            raise InputError("X has no rows")
        self.names = _names(X, names, inputs.shape[1])
        natural = np.float32 if inputs.dtype == np.float32 else np.float64
        self.dtype: np.dtype[Any] = np.dtype(natural if dtype is None else dtype)
        if self.dtype not in (np.float32, np.float64):
            raise InputError(f"dtype is {self.dtype}; choose float32 or float64")
        target, weights = _column("y", y, len(inputs)), row_weights(sample_weight, len(inputs))
        if not (kept := weights > 0).all():
            inputs, target, weights = inputs[kept], target[kept], weights[kept]
        self._rows = len(inputs)
        self.blocks = self._lay_out([target[:, None], weights[:, None], inputs])
        self.total_weight = float(self._columns()[:, WEIGHT_COLUMN].sum(dtype=np.float64))

    def __len__(self) -> int:
        return self._rows

    def __reduce__(self) -> tuple[Any, ...]:
        # As plain columns, since another machine may need another layout.
        table = self._columns().transpose(0, 2, 1).reshape(-1, FIRST_INPUT_COLUMN + len(self.names))
        y, weights, X = np.hsplit(table[: self._rows], [WEIGHT_COLUMN, FIRST_INPUT_COLUMN])
        return partial(type(self), sample_weight=weights[:, 0]), (X, y[:, 0], self.names)

    def _columns(self, blocks: Bytes | None = None) -> NDArray[Any]:
        """The blocks as numbers, indexed by block, column and lane."""
        blocks = self.blocks if blocks is None else blocks
        return blocks.view(self.dtype).reshape(len(blocks), -1, self.lanes)

    @property
    def lanes(self) -> int:
        """The number of rows in a block."""
        return processor().block_bytes // self.dtype.itemsize

    def _lay_out(self, parts: list[NDArray[Any]]) -> Bytes:
        """``parts`` are the target, the weights and the inputs, each as rows by columns."""
        lanes, width = self.lanes, sum(part.shape[1] for part in parts)
        count = -(-self._rows // lanes)
        blocks = aligned_bytes(count * width * processor().block_bytes).reshape(count, -1)
        table, whole = self._columns(blocks).transpose(0, 2, 1), (count - 1) * lanes
        # Spare lanes repeat a real row, so that they cannot make a valid formula NaN.
        last = np.arange(whole, whole + lanes).clip(max=self._rows - 1)
        with np.errstate(over="ignore"):
            for first, part in enumerate(parts):
                place = table[:, :, first : first + part.shape[1]]
                place[:-1], place[-1] = part[:whole].reshape(place[:-1].shape), part[last]
        table[-1, self._rows - whole :, WEIGHT_COLUMN] = 0
        if not np.isfinite(table).all():
            block, lane, at = np.argwhere(~np.isfinite(table))[0]
            label = ["y", "sample_weight", *(f'column "{name}"' for name in self.names)][at]
            bad = np.concatenate([part[block * lanes + lane] for part in parts])[at]
            raise InputError(f"{label} holds {bad}, which is not a finite {self.dtype} number")
        return blocks


def row_weights(sample_weight: ArrayLike | None, rows: int) -> NDArray[np.float64]:
    """Checked weights, scaled to lie evenly about 1 so that float32 holds a wide range of them."""
    if sample_weight is None:
        return np.ones(rows)
    weights = _column("sample_weight", sample_weight, rows).astype(np.float64)
    if not (valid := np.isfinite(weights) & (weights >= 0)).all():
        bad = weights[valid.argmin()]
        raise InputError(f"sample_weight holds {bad}; a weight is a finite number, zero or more")
    if not weights.any():
        raise InputError("sample_weight is zero in every row; at least one must be above zero")
    least, most = weights[weights > 0].min(), weights.max()
    return weights / float(max(np.sqrt(least) * np.sqrt(most), most / _HEAVIEST))


def _numbers(label: str, values: ArrayLike, dimensions: int) -> NDArray[Any]:
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "fiub":
            array = array.astype(np.float64, casting="unsafe" if array.dtype == object else "safe")
    except (TypeError, ValueError) as error:
        raise InputError(f"{label} must hold only real numbers: {error}") from None
    if array.ndim != dimensions:
        raise InputError(f"{label} must be {dimensions}-dimensional, but has shape {array.shape}")
    return array


def _column(label: str, values: ArrayLike, rows: int) -> NDArray[Any]:
    column = _numbers(label, values, 1)
    if len(column) != rows:
        raise InputError(f"{label} has {len(column)} rows, but X has {rows}")
    return column


def _names(X: ArrayLike, names: Iterable[str] | None, count: int) -> tuple[str, ...]:
    if names is None:
        own = list(getattr(X, "columns", [None]))
        names = own if all(isinstance(name, str) for name in own) else default_names(count)
    if len(names := distinct_names(names)) != count:
        raise InputError(f"there are {len(names)} names, but X has {count} columns")
    return names
