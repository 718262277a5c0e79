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
    "interrupted": "interrupted",
}


def check_out(out: Path, table: Path) -> None:
    """Refuse a place for the model that would waste the search or destroy the data."""
    check_writable(out)
    if out.exists() and table.exists() and out.samefile(table):
        raise InputError(f'--out "{out}" is the table itself; choose another path')


def fit_and_show(data: TrainingData, settings: Mapping[str, Any], out: Path | None) -> str:
    """Search with these parameters of the estimator, and return why the search stopped."""
    # Numba and scikit-learn take a second to load, which a mistake in the table need not wait for.
    from graftwood.estimators.regressor import SymbolicRegressor

    estimator = SymbolicRegressor(**settings)
    with library_notices(), progress_display(Console(stderr=True)) as on_progress:
        estimator.fit(data.X, data.y, sample_weight=data.weights, callback=on_progress)
    reason: str = estimator.stop_reason_
    # Saving comes first in case printing meets a closed pipe, and a full disk still prints.
    try:
        if out is not None:
            estimator.save(out)
    finally:
        tried = counted(estimator.n_evaluations_, "formula")
        tell(f"Stopped after {tried}: {_STOP_REASONS[reason]}.")
        show_front(estimator.model_, Console())
    if out is not None:
        tell(f'Saved the model as "{out}".')
    return reason
