"""The commands and their options. Each imports its work when it runs, so help comes at once."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

import graftwood
from graftwood.cli.messages import tell
from graftwood.cli.process import INTERRUPTED
from graftwood.errors import InputError

app = typer.Typer(
    name="graftwood", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)

TablePath = Annotated[
    Path, typer.Argument(metavar="TABLE", help="A CSV file whose first row names the columns.")
]
StudyPath = Annotated[
    Path, typer.Argument(metavar="STUDY", help="A TOML file with a problem and its settings.")
]
Runs = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="How many seeds; the study says otherwise.")
]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key of the study. May repeat."),
]


def _show_version(asked: bool) -> None:
    if asked:
        print(f"graftwood {graftwood.__version__}")
        raise typer.Exit


@app.callback()
def common(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find readable formulas in tables of numbers."""


@app.command()
def fit(
    table: TablePath,
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict.")],
    task: Annotated[
        str,
        typer.Option(metavar="NAME", help="regression or classification; auto classifies text."),
    ] = "auto",
    max_time: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Search for at most this long.")
    ] = None,
    max_evaluations: Annotated[
        int | None, typer.Option(metavar="N", help="Stop after trying about this many formulas.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Repeat a search that has no time limit.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the model here, as JSON.")
    ] = None,
    functions: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="What formulas may use, such as add,mul,div,sqrt."),
    ] = None,
    loss: Annotated[
        str | None, typer.Option(metavar="NAME", help="auto, mse, relative, mae or huber.")
    ] = None,
    max_size: Annotated[
        int | None, typer.Option(metavar="N", help="The most nodes that a formula may have.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Threads to use; -1 is one for each core.")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Leave a column out. May repeat.")
    ] = None,
    weights: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column that weights the rows.")
    ] = None,
) -> None:
    """Search for a formula that gives one column from the others, or names its class.

    Ctrl-C ends the search early and keeps the best formulas so far.
    """
    from graftwood.cli.fit import check_out, fit_and_show
    from graftwood.cli.training import read_training_data

    options = {
        "functions": None if functions is None else tuple(functions.replace(",", " ").split()),
        "loss": loss,
        "max_size": max_size,
        "max_time": max_time,
        "max_evaluations": max_evaluations,
        "n_jobs": jobs,
        "random_state": seed,
    }
    # Leaving the rest unsaid keeps the defaults in one place, the estimator.
    settings = {name: value for name, value in options.items() if value is not None}
    if out is not None:
        check_out(out, table)
    data = read_training_data(table, target, weights, ignore or [], task)
    if fit_and_show(data, settings, out) == "interrupted":
        raise typer.Exit(INTERRUPTED)


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file made by fit --out.")],
    table: TablePath,
    size: Annotated[
        int | None, typer.Option(metavar="N", help="Use the listed formula of this size.")
    ] = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add a column for each class.")
    ] = False,
) -> None:
    """Write a prediction for each row of a table, as CSV."""
    from graftwood.cli.predict import write_predictions

    write_predictions(model, table, size, probabilities)


@app.command()
def run(
    study: StudyPath,
    runs: Runs = None,
    overrides: Overrides = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON for each run, and nothing else.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Save the runs and their plots here.")
    ] = None,
) -> None:
    """Run a study, with another seed each time."""
    from graftwood.cli.run import run_and_show
    from graftwood.studies.study import load_study

    run_and_show(load_study(study, overrides or (), runs), as_json, out)


@app.command()
def sweep(
    study: StudyPath,
    runs: Runs = None,
    overrides: Overrides = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Where the results go; by default STUDY-results."),
    ] = None,
    jobs: Annotated[
        int, typer.Option(metavar="N", help="Processes to use; -1 is one for each core.")
    ] = -1,
) -> None:
    """Run a study at each value of the settings that it varies, and plot the means.

    A sweep that was stopped goes on from the runs in its folder.
    """
    from graftwood.cli.sweep import sweep_and_show
    from graftwood.studies.study import load_study

    loaded = load_study(study, overrides or (), runs)
    sweep_and_show(loaded, out or Path(f"{study.stem}-results"), jobs)


def main() -> None:
    """Run the command in ``sys.argv``."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Column names can be in any script, and Windows would give a pipe its local code page.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app()
    except InputError as error:
        tell(f"error: {error}")
        sys.exit(1)
