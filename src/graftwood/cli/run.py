"""``graftwood run``: repeat a study's run, and show what the runs found."""

import gc
import json
import math
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from rich.console import Console

from graftwood.cli.messages import counted, library_notices, one_line, tell
from graftwood.cli.tally import Tally, tally_display
from graftwood.gp.results import Result
from graftwood.reports.intervals import CONFIDENCE, mean_interval
from graftwood.studies.album import Album, labelled
from graftwood.studies.study import Study
from graftwood.studies.trials import Record, Run

_SUMMARISED = ("fitness", "test_accuracy", "test_error", "size", "mean_size", "seconds")
_LONGEST_SHOWN = 600


def run_and_show(study: Study, as_json: bool, out: Path | None) -> None:
    """Make the study's runs. After Ctrl-C, those so far are still shown and saved."""
    if out is not None:
        # Matplotlib takes half a second to load, which a run without plots need not wait for.
        from graftwood.studies.saving import make_folder, save_runs

        make_folder(out, study)
    # Looking for garbage among the libraries' objects takes 0.2 s, on the clock of some run.
    gc.freeze()
    albums: dict[str, Album] = {}
    try:
        _fill(albums, study, as_json)
    finally:
        if out is not None and albums:
            save_runs(albums, out)
            tell(f'Saved the runs and their plots in "{out}".')
        if not as_json:
            _show(albums, Console())


def _fill(albums: dict[str, Album], study: Study, as_json: bool) -> None:
    display = nullcontext() if as_json else tally_display(Console(stderr=True))
    with library_notices(), display as tally:
        for variant, run in _runs(study, tally):
            albums.setdefault(variant, Album(run)).add(run)
            if as_json:
                print(_json_line(labelled(variant, run.record)), flush=True)
            if run.result.stop_reason == "interrupted":
                raise KeyboardInterrupt


def _runs(study: Study, tally: Tally | None) -> Iterator[tuple[str, Run]]:
    total, done = study.runs * len(study.variants), 0
    for variant, trial in study.variants.items():
        for seed in trial.seeds(study.runs):
            yield variant, trial.run(seed, [partial(_note, tally, done, total)] if tally else [])
            done += 1
            if tally:
                tally(done, total, "")


def _note(tally: Tally, done: int, total: int, so_far: Result) -> None:
    tally(done, total, f"generation {so_far.generation:,}, fitness {so_far.fitness:.4g}")


def _json_line(record: Record) -> str:
    """JSON has no infinity and no NaN, so they become null."""
    broken = [key for key, v in record.items() if isinstance(v, float) and not math.isfinite(v)]
    return json.dumps(record | dict.fromkeys(broken), allow_nan=False)


def _show(albums: Mapping[str, Album], console: Console) -> None:
    """Print with ``Console.out``, which reads no markup in names and breaks no lines."""
    for variant, album in albums.items():
        heading, *lines = _summary(album)
        console.out(f"\n{variant}{': ' * bool(variant)}{heading}", style="bold", highlight=False)
        console.out("\n".join(lines), highlight=False)


def _summary(album: Album) -> Iterator[str]:
    records, best = album.records, album.best.record
    solved = sum(record["solved"] for record in records)
    evaluations, hits = (sum(r[key] for r in records) for key in ("evaluations", "cache_hits"))
    yield (
        f"{counted(len(records), 'run')}, {solved:,} solved, {counted(evaluations, 'evaluation')}, "
        f"{counted(hits, 'cache hit')}"
    )
    if len(records) > 1:
        yield f"  {'':13} {'mean':>10}  {CONFIDENCE:.0%} interval"
    for name in (name for name in _SUMMARISED if name in best):
        yield f"  {name:13} {mean_interval([record[name] for record in records])}"
    yield f"Best: seed {best['seed']}, fitness {best['fitness']:.6g}, size {best['size']}"
    for line in map(one_line, best["best"].split("\n")):
        is_long = len(line) > _LONGEST_SHOWN
        yield f"  {line[:_LONGEST_SHOWN]}" + " ... (--json prints it whole)" * is_long
