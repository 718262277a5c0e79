"""What a study leaves in its ``--out`` folder."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from graftwood.errors import InputError
from graftwood.gp import plots
from graftwood.models.atomic import check_writable, write_atomically
from graftwood.problems.grid import GridProblem
from graftwood.problems.tables import Classification
from graftwood.reports.canvas import Plot
from graftwood.reports.histories import draw_histories
from graftwood.reports.intervals import mean_interval
from graftwood.reports.sweeps import draw_sweep
from graftwood.studies.album import Album, labelled
from graftwood.studies.study import Point, Study, assignments, spelled
from graftwood.studies.sweeping import Findings
from graftwood.studies.trials import Record, Run
from graftwood.tables.writing import csv_bytes

_RUNS, _SWEEP, _SUMMARY = "runs.csv", "sweep.csv", "summary.csv"


def make_folder(folder: Path, study: Study) -> None:
    """Make the folder now, so that no search is wasted on one that cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = "it is a file" if folder.is_file() else error.strerror
        raise InputError(f'cannot make the folder "{folder}": {cause}; choose another') from error
    trials = [*study.variants.values(), *(point.trial for point in study.points)]
    inputs = {path.resolve() for trial in trials for path in trial.recipe.files.values()}
    for path in (folder / name for name in (_RUNS, _SWEEP, _SUMMARY)):
        if path.resolve() in inputs:
            raise InputError(f'"{path}" is the data of this study; choose another folder')
        check_writable(path)


def save_runs(albums: Mapping[str, Album], folder: Path) -> None:
    """Write a CSV file of the runs, a plot of them all, and plots of each variant's best."""
    rows = [labelled(name, record) for name, album in albums.items() for record in album.records]
    write_atomically(folder / _RUNS, csv_bytes(rows))
    histories = {name: album.histories for name, album in albums.items()}
    write_atomically(folder / "runs.png", draw_histories(histories).png())
    for variant, album in albums.items():
        for name, plot in _plots(album.best):
            stem = f"{variant}-{name}" if variant else name
            write_atomically(folder / f"{stem}.png", plot.png())


def save_sweep(findings: Findings, measure: str, folder: Path) -> None:
    """Write a CSV file of the runs, another of their means, and a plot for each sweep."""
    keys = list(dict.fromkeys(key for point, _ in findings for key in point.values))
    runs = [_place(point, keys) | record for point, records in findings for record in records]
    summary = [_place(point, keys) | _summary(records, measure) for point, records in findings]
    write_atomically(folder / _SWEEP, csv_bytes(runs))
    write_atomically(folder / _SUMMARY, csv_bytes(summary))
    for name in dict.fromkeys(point.sweep for point, _ in findings):
        own = [(point, records) for point, records in findings if point.sweep == name]
        write_atomically(folder / f"{name}.png", _sweep_plot(own, measure).png())


def _plots(run: Run) -> Iterator[tuple[str, Plot]]:
    (problem, train, test), result = run.setup, run.result
    yield "tree", plots.tree(result)
    yield "history", plots.history(result)
    yield "sizes", plots.sizes(result)
    if isinstance(problem, GridProblem):
        yield "path", plots.path(result)
    if (rows := test or train) is None:
        return
    if isinstance(problem, Classification):
        yield "confusion", plots.confusion(result, rows.X, rows.y)
        yield "pairs", plots.pairs(result, rows.X, rows.y)
    else:
        yield "fit", plots.fit(result, rows.X, rows.y, rows.target)


def _place(point: Point, keys: Sequence[str]) -> dict[str, Any]:
    """The cells that say which point a row belongs to."""
    values = {key: spelled(point.values[key]) if key in point.values else None for key in keys}
    return {"sweep": point.sweep, "variant": point.variant, **values}


def _summary(records: Sequence[Record], measure: str) -> dict[str, Any]:
    mean, low, high = np.array(mean_interval([record[measure] for record in records])).tolist()
    return {"runs": len(records), "measure": measure, "mean": mean, "low": low, "high": high}


def _sweep_plot(findings: Findings, measure: str) -> Plot:
    """The first key goes along the axis. Each variant and value of the others has a line."""
    key, *others = findings[0][0].values
    lines = defaultdict[str, list[list[float]]](list)
    for point, records in findings:
        parts = point.variant, assignments({other: point.values[other] for other in others})
        lines[", ".join(filter(None, parts))].append([record[measure] for record in records])
    values = dict.fromkeys(spelled(point.values[key]) for point, _ in findings)
    return draw_sweep(key, list(values), measure, lines)
