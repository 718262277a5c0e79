"""Tables of numbers: regression, and two ways to classify."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graftwood.backends.outputs import outputs
from graftwood.errors import InputError
from graftwood.objectives.classes import NO_CLASS, by_highest, by_thresholds
from graftwood.objectives.losses import loss_number
from graftwood.problems.compiled import CompiledProblem, Individual
from graftwood.runtime.arrays import Floats, Integers
from graftwood.trees.dataset import Dataset, row_weights
from graftwood.trees.forest import Forest
from graftwood.trees.language import Branch, Language
from graftwood.trees.words import Constants

_ARITHMETIC = ("+", "-", "*", "protected_div")


class TableProblem(CompiledProblem):
    """Trees over the columns of ``X``, computed in float64. Each row is a case.

    A DataFrame brings its own ``names``. ``functions``, ``literals`` and ``constants`` are as for a
    ``Language``, but only built-in primitives and numbers will do.

    >>> Regression([[1, 2]], [3], names=["a", "b"], functions=["+"], literals=[1]).language
    <Language of add, a, b, 1>
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        trees: int | Sequence[Branch],
        *,
        names: Iterable[str] | None = None,
        functions: Iterable[str] = _ARITHMETIC,
        literals: Iterable[float] = (),
        constants: Constants | Sequence[float] | None = (-10, 10),
    ) -> None:
        self._data = Dataset(X, y, names, dtype=np.float64)
        self.language = Language(
            functions, self._data.names, literals, constants, returns=float, trees=trees
        )
        if not self.language.numeric:
            raise InputError(
                "a compiled table takes only built-in primitives and numbers; "
                "for Python functions, write the fitness in Python too"
            )
        self.cases = len(self._data)
        self._width = self.cases * len(self.language.branches)

    def _outputs(self, individual: Individual, X: Any) -> Floats:
        """By tree and row, for rows that need not be the problem's own."""
        names, given = self.language.names, list(getattr(X, "columns", ()))
        if given and all(isinstance(name, str) for name in given):
            if missing := [name for name in names if name not in given]:
                raise InputError(f'X has no column "{missing[0]}"; it needs {", ".join(names)}')
            X = X[list(names)]
        trees = self._alone(individual).trees(0)
        return np.array([tree.to_formula().evaluate(X) for tree in trees])


class Regression(TableProblem):
    """Fit ``y``. The fitness is the mean of the rows' errors, under the loss "mse" or "mae".

    No row's error counts for more than ``max_error``. Other options are those of ``TableProblem``.

    >>> line = Regression([[1], [2]], [2, 4], names=["x"])
    >>> line.fitness("x + 1"), line.predict("x + x", [[5]]).tolist()
    (0.5, [10.0])
    """

    target = 0.0

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        loss: str = "mse",
        max_error: float = np.inf,
        **options: Any,
    ) -> None:
        loss_number(loss)
        if not (isinstance(max_error, int | float) and max_error > 0):
            raise InputError(f"max_error is {max_error!r}; give a number above zero")
        super().__init__(X, y, 1, **options)
        self._loss, self._max_error = loss, max_error

    def predict(self, individual: Individual, X: ArrayLike) -> Floats:
        """The individual's value on each row.

        >>> Regression([[1]], [1]).predict("x0*x0", [[2], [3]]).tolist()
        [4.0, 9.0]
        """
        return self._outputs(individual, X).ravel()

    def _measure(self, forest: Forest, errors: Floats) -> Any:
        each = np.minimum(outputs(forest, self._data, self._loss)[:, 0], self._max_error)
        # Unlike minimum, fmin turns a NaN into the worst error.
        np.fmin(each[:, : errors.shape[1]], np.inf, out=errors)
        with np.errstate(over="ignore"):
            return each.sum(axis=1) / self.cases


class Classification(TableProblem):
    """Tell ``classes`` apart. The fitness is the accuracy, which is maximised.

    A row on which some tree is NaN has no class, and counts as wrong. ``sample_weight`` weights
    the rows in the fitness.

    >>> Thresholds([[1], [2]], ["no", "yes"]).classes.tolist()
    ['no', 'yes']
    """

    maximise = (True,)
    target = 1.0
    classes: NDArray[Any]
    _codes: Integers

    def __init__(
        self,
        X: ArrayLike,
        trees: int | Sequence[Branch],
        sample_weight: ArrayLike | None = None,
        **options: Any,
    ) -> None:
        super().__init__(X, self._codes, trees, **options)
        self._weights = row_weights(sample_weight, self.cases)

    @abstractmethod
    def _decide(self, values: Floats) -> Integers:
        """The number of the class, from values by tree and row."""

    def predict(self, individual: Individual, X: ArrayLike) -> NDArray[Any]:
        """The class of each row, or ``None`` where it has none.

        >>> problem = Thresholds([[1], [2]], ["no", "yes"], functions=["sqrt"])
        >>> problem.predict("sqrt(x0)", [[0], [4], [-1]]).tolist()
        ['no', 'yes', None]
        """
        codes = self._decide(self._outputs(individual, X))
        if (classless := codes == NO_CLASS).any():
            return np.where(classless, np.array(None), self.classes[codes])
        return self.classes[codes]

    def accuracy(self, individual: Individual, X: ArrayLike, y: ArrayLike) -> float:
        """The share of these rows that the individual gets right.

        >>> Thresholds([[1], [2]], ["no", "yes"]).accuracy("x0", [[0], [4]], ["no", "no"])
        0.5
        """
        predicted, labels = self.predict(individual, X), _labels(y)
        if len(labels) != len(predicted):
            raise InputError(f"y has {len(labels)} rows, but X has {len(predicted)}")
        return float(np.mean(predicted == labels))

    def _measure(self, forest: Forest, errors: Floats) -> Any:
        right = self._decide(outputs(forest, self._data)) == self._codes
        errors[:] = ~right[:, : errors.shape[1]]
        return (right * self._weights).sum(axis=1) / self._weights.sum()


class Thresholds(Classification):
    """One tree, whose output is cut into classes at rising ``thresholds``.

    A threshold belongs to the class above it. They default to even cuts between 0 and 1, and
    ``classes``, from lowest to highest, to the sorted labels.

    >>> sizes = Thresholds([[1], [5], [9]], ["S", "M", "L"], [0.33, 0.66], classes=["S", "M", "L"])
    >>> sizes.fitness("0.1*x0")
    1.0
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        thresholds: Sequence[float] | None = None,
        *,
        classes: ArrayLike | None = None,
        **options: Any,
    ) -> None:
        self.classes, self._codes = _ordered(y, classes)
        self.thresholds = checked_thresholds(thresholds, len(self.classes))
        super().__init__(X, 1, **options)

    def _decide(self, values: Floats) -> Integers:
        return by_thresholds(values, self.thresholds)


class OneVsAll(Classification):
    """A tree for each class, in sorted order. The highest output wins, and a tie goes to the first.

    >>> OneVsAll([[-1], [1]], ["down", "up"]).fitness(["0", "x0"])
    1.0
    """

    def __init__(self, X: ArrayLike, y: ArrayLike, **options: Any) -> None:
        self.classes, self._codes = _ordered(y, None)
        super().__init__(X, [Branch(str(name)) for name in self.classes], **options)

    def _decide(self, values: Floats) -> Integers:
        return by_highest(values)


def _labels(y: ArrayLike) -> NDArray[Any]:
    labels = np.asarray(y)
    if labels.ndim != 1:
        raise InputError(f"y must be 1-dimensional, but has shape {labels.shape}")
    return labels


def encode(y: ArrayLike) -> tuple[NDArray[Any], Integers]:
    """The sorted classes, and for each row the number of its own."""
    try:
        found, codes = np.unique(_labels(y), return_inverse=True)
        if (found != found).any():
            raise TypeError
    except TypeError:
        raise InputError("y has blanks, or mixes text and numbers; give each row a class") from None
    return found, codes


def _ordered(y: ArrayLike, order: ArrayLike | None) -> tuple[NDArray[Any], Integers]:
    found, codes = encode(y)
    if len(found) < 2:
        raise InputError(f"y has only the classes {found.tolist()}; give rows of two or more")
    if order is None:
        return found, codes
    listed = np.ravel(order).tolist()
    if len(set(listed)) < len(listed) or not set(found.tolist()) <= set(listed):
        raise InputError(f"classes is {listed}; list each of {found.tolist()} once")
    return np.array(listed), np.array([listed.index(label) for label in found.tolist()])[codes]


def checked_thresholds(given: Sequence[float] | None, classes: int) -> Floats:
    cuts = np.arange(1, classes) / classes if given is None else np.ravel(given)
    are_numbers = cuts.dtype.kind in "fiu" and np.isfinite(cuts).all()
    if not (are_numbers and len(cuts) == classes - 1 and (cuts[1:] > cuts[:-1]).all()):
        raise InputError(
            f"thresholds is {given!r}; for {classes} classes, give {classes - 1} rising numbers"
        )
    return cuts.astype(np.float64)
