"""What the three estimators share: their parameters, the checks of a table, and a fit's frame."""

import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from graftwood.estimators.parameters import settings_from
from graftwood.formulas.nodes import default_names
from graftwood.primitives.catalogue import DEFAULT_FUNCTIONS
from graftwood.problems.requests import Callback, Progress, Settings
from graftwood.runtime.arrays import Floats
from graftwood.search.running import Budget, StopReason


class Job(NamedTuple):
    """A checked table, and how to search it. ``named`` says whether the names are its own."""

    X: Floats
    y: NDArray[Any]
    names: tuple[str, ...]
    named: bool
    target: str
    settings: Settings
    budget: Budget
    callback: Callback | None


@dataclass(kw_only=True, eq=False, repr=False)
class SymbolicEstimator(BaseEstimator):  # type: ignore[misc]
    """
    functions : names or signs of the primitives that terms may use. An answer is a weighted sum
        of terms, so it may hold ``+``, ``-`` and ``*`` in any case.
    max_size : the most nodes that an answer may have.
    max_time : seconds for all of ``fit`` but compilation. It replaces the default budget.
    max_evaluations : how many candidates to try; 400,000 if there is no ``max_time``.
    n_jobs : threads, or -1 for one per core. Without ``max_time`` it does not change the result.
    random_state : a seed, or a NumPy generator to draw one from.
    verbose : whether to print progress to standard error.
    """

    functions: Sequence[str] = DEFAULT_FUNCTIONS
    max_size: int = 100
    max_time: float | None = None
    max_evaluations: int | None = None
    n_jobs: int | None = 1
    random_state: int | np.random.RandomState | np.random.Generator | None = None
    verbose: bool = False

    # The cost of fitting grows with the square of the size, and nobody reads a larger formula.
    LARGEST_SIZE: ClassVar[int] = 200

    def __init_subclass__(cls, **options: Any) -> None:
        """A subclass's docstring gets the shared parameters where it says so."""
        super().__init_subclass__(**options)
        if cls.__doc__ and SymbolicEstimator.__doc__:
            cls.__doc__ = cls.__doc__.replace("{shared}", SymbolicEstimator.__doc__.strip())

    def _job(self, X: ArrayLike, y: ArrayLike, callback: Callback | None, **checks: Any) -> Job:
        settings = settings_from(self.get_params(), self.LARGEST_SIZE)
        budget, target = Budget(settings.evaluations, settings.seconds), getattr(y, "name", None)
        # Checked on a stand-in, so that a refused table leaves an earlier fit whole.
        checker = type(self)()
        inputs, outputs = validate_data(checker, X, y, **self._input_checks(), **checks)
        named = hasattr(checker, "feature_names_in_")
        names = tuple(checker.feature_names_in_) if named else default_names(inputs.shape[1])
        target = target if isinstance(target, str) else "y"
        callback = callback or (_print_progress if self.verbose else None)
        return Job(inputs, outputs, names, named, target, settings, budget, callback)

    @contextmanager
    def _searching(self, job: Job, compile_kernels: Callable[[], None]) -> Iterator[None]:
        """NumPy keeps to one thread, so that ``n_jobs`` is all there are and a seed repeats."""
        with job.budget.paused():
            compile_kernels()
            libraries = _libraries()
        with libraries.limit(limits=1):
            yield

    def _stopped(self, evaluations: int, reason: StopReason) -> None:
        self.n_evaluations_, self.stop_reason_ = evaluations, reason
        if reason == "interrupted":
            warnings.warn("The search was interrupted; the best so far is kept.", stacklevel=3)

    def _learn_names(self, names: tuple[str, ...], named: bool) -> None:
        self.n_features_in_ = len(names)
        self.__dict__.pop("feature_names_in_", None)
        if named:
            self.feature_names_in_ = np.array(names, dtype=object)

    def _new_rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, reset=False, **self._input_checks()))

    def _input_checks(self) -> dict[str, Any]:
        has_blanks = get_tags(self).input_tags.allow_nan
        return {"dtype": np.float64, "ensure_all_finite": "allow-nan" if has_blanks else True}


_libraries = cache(ThreadpoolController)


def _print_progress(progress: Progress) -> None:
    print(
        f"{progress.seconds:6.1f} s {progress.evaluations:11,} tried  "
        f"{progress.loss_name} {progress.loss:<10.4g} size {progress.formula.size}",
        file=sys.stderr,
    )
