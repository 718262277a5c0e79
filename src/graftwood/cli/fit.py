"""``graftwood fit``: run the search, keep its model and show it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.console import Console

from graftwood.cli.front import show_front
from graftwood.cli.messages import counted, library_notices, tell
from graftwood.cli.progress import progress_display
from graftwood.cli.training import TrainingData
from graftwood.errors import InputError
from graftwood.models.atomic import check_writable

_STOP_REASONS = {
    "evaluations": "the budget is spent",
    "time": "the time is up",
    "solved": "a formula fits exactly",
    "stagnation": "nothing more is gained",
    "interrupted": "interrupted",
}


def check_out(out: Path, table: Path) -> None:
    """Refuse a place for the model that would waste the search or destroy the data."""
    check_writable(out)
    if out.exists() and table.exists() and out.samefile(table):
        raise InputError(f'--out "{out}" is the table itself; choose another path')


def fit_and_show(data: TrainingData, settings: Mapping[str, Any], out: Path | None) -> str:
    """Search with these parameters of the estimator, and return why the search stopped."""
    if data.has_classes and "loss" in settings:
        raise InputError("--loss is for regression; leave it out to classify")
    fit = _classified if data.has_classes else _regressed
    estimator, report = fit(data, dict(settings))
    reason: str = estimator.stop_reason_
    # Saving comes first in case printing meets a closed pipe, and a full disk still prints.
    try:
        if out is not None:
            estimator.save(out)
    finally:
        tried = counted(estimator.n_evaluations_, "formula")
        tell(f"Stopped after {tried}: {_STOP_REASONS[reason]}.")
        show_front(estimator.model_, Console(), report)
    if out is not None:
        tell(f'Saved the model as "{out}".')
    return reason


def _regressed(data: TrainingData, settings: dict[str, Any]) -> tuple[Any, list[str]]:
    # Numba and scikit-learn take a second to load, which a mistake in the table need not wait for.
    from graftwood.estimators.regressor import SymbolicRegressor

    return _fitted(SymbolicRegressor(**settings), data), []


def _classified(data: TrainingData, settings: dict[str, Any]) -> tuple[Any, list[str]]:
    """A first search is judged on rows that it has not seen. The one that is kept sees them all."""
    from graftwood.cli.held_out import class_report, rows_to_hold_out
    from graftwood.estimators.classifier import SymbolicClassifier
    from graftwood.estimators.parameters import settings_from

    estimator = SymbolicClassifier(**settings)
    data = data if data.weights is None else data.where(data.weights.to_numpy() > 0)
    checked = settings_from(estimator.get_params(), estimator.LARGEST_SIZE)
    if (held := rows_to_hold_out(data, checked.seed)) is None:
        return _fitted(estimator, data), class_report(estimator.model_, data, is_held_out=False)
    estimator.set_params(
        random_state=checked.seed, max_time=estimator.max_time and checked.seconds / 2
    )
    tell(f"Searching with {counted(int(held.sum()), 'row')} held out.")
    report = class_report(_fitted(estimator, data.where(~held)).model_, data.where(held), True)
    if estimator.stop_reason_ == "interrupted":
        tell("This model is the first search's, which did not see the held-out rows.")
    else:
        tell("Searching with all rows.")
        _fitted(estimator, data)
    return estimator, report


def _fitted(estimator: Any, data: TrainingData) -> Any:
    with library_notices(), progress_display(Console(stderr=True)) as on_progress:
        return estimator.fit(data.X, data.y, sample_weight=data.weights, callback=on_progress)
