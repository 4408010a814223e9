"""`profiler accuracy`."""

from typing import Annotated

import typer

from profiler.cli.deploy import Solver
from profiler.cli.shared import Json, Label, console, emit, progress, tell

app = typer.Typer()


@app.command()
def accuracy(
    datasets: Annotated[
        list[str],
        typer.Argument(metavar="DATASET...", help="Names from `datasets list`, or files."),
    ],
    hidden: Annotated[
        list[int] | None,
        typer.Option(
            min=1, help="The number of hidden neurons. Repeat it to try several. [default: 1000]"
        ),
    ] = None,
    solver: Solver = "ridge",
    folds: Annotated[
        int, typer.Option(min=2, help="The number of folds into which the rows are divided.")
    ] = 5,
    repeats: Annotated[
        int, typer.Option(min=1, max=1000, help="How many times the cross-validation is run.")
    ] = 1,
    seed: Annotated[
        int, typer.Option(min=0, help="The seed of the folds and of the random weights.")
    ] = 1,
    label: Label = None,
    as_json: Json = False,
) -> None:
    """Cross-validate an extreme learning machine (ELM), the paper's model.

    Example: profiler accuracy iris digits --hidden 100 --hidden 1000 --repeats 10
    """
    from profiler.audit.accuracy import cross_validate
    from profiler.datasets.loader import load_dataset
    from profiler.report.terminal import table

    loaded = [load_dataset(name, label=label) for name in datasets]
    for dataset in loaded:
        if dataset.rows and dataset.note:
            tell(f"note: {dataset.note}")
    with progress("Cross-validating") as update:
        rows = cross_validate(loaded, hidden or [1000], solver, folds, repeats, seed, update)
    if as_json:
        emit({"results": rows})
    else:
        cells = [
            [row["dataset"], f"{row['hidden']:,}", f"{row['accuracy']:.1%}", f"{row['sd']:.1%}"]
            for row in rows
        ]
        console().print(table(["dataset", "neurons", "accuracy", "sd over folds"], cells))
