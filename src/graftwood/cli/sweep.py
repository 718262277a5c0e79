"""``graftwood sweep``: run every point of a study, keep the results and show their means."""

from itertools import groupby
from pathlib import Path

from rich.console import Console

from graftwood.cli.messages import counted, library_notices, one_line, tell
from graftwood.cli.tally import tally_display
from graftwood.reports.intervals import CAPTION, mean_interval
from graftwood.studies.saving import make_folder, save_sweep
from graftwood.studies.study import Study, assignments
from graftwood.studies.sweeping import Findings, check_sweepable, sweep


def sweep_and_show(study: Study, out: Path, jobs: int) -> None:
    """Make the runs that ``out`` does not hold yet."""
    check_sweepable(study)
    make_folder(out, study)
    try:
        with library_notices(), tally_display(Console(stderr=True)) as tally:
            findings = sweep(study, out, jobs, lambda done, total: tally(done, total, ""))
    except KeyboardInterrupt:
        tell(f'Interrupted. The same command goes on from the runs kept in "{out}".')
        raise
    save_sweep(findings, study.measure, out)
    tell(f'Saved the runs, their means and the plots in "{out}".')
    console = Console()
    heading = f"{study.measure} over {counted(study.runs, 'run')}: {CAPTION}"
    console.out(f"\n{heading}", style="bold", highlight=False)
    for _, own in groupby(findings, lambda found: found[0].sweep):
        console.out(_table(list(own), study.measure), highlight=False)


def _table(findings: Findings, measure: str) -> str:
    names = [one_line(f"{p.variant}  {assignments(p.values)}".strip()) for p, _ in findings]
    width, lines = max(map(len, names)), [""]
    for name, (_, records) in zip(names, findings, strict=True):
        lines.append(f"  {name:{width}}  {mean_interval([run[measure] for run in records])}")
    return "\n".join(lines)
