"""`profiler datasets`."""

from typing import Annotated

import typer

from profiler.cli.groups import Listing
from profiler.cli.shared import DatasetArgument, Json, Label, console, emit, progress, tell

app = typer.Typer(cls=Listing, help="List, inspect and fetch datasets.", no_args_is_help=True)


@app.command("list")
def list_all(as_json: Json = False) -> None:
    """List the datasets that have names, and say where their rows are.

    Example: profiler datasets list
    """
    from profiler.datasets.inventory import list_datasets
    from profiler.report.terminal import table

    found = list_datasets()
    if as_json:
        emit({"datasets": found})
        return
    counts = ("rows", "features", "classes")
    cells = []
    for item in found:
        sizes = ["-" if item[key] is None else f"{item[key]:,}" for key in counts]
        cells.append([item["name"], *sizes, item.get("problem") or item["where"]])
    console().print(table(["name", *counts, "where"], cells))


@app.command()
def show(dataset: DatasetArgument, label: Label = None, as_json: Json = False) -> None:
    """Show the size of a dataset, and how its columns are understood.

    Example: profiler datasets show steps.csv --label activity
    """
    from profiler.datasets.loader import load_dataset
    from profiler.report.terminal import say

    found = load_dataset(dataset, label=label)
    if found.note:
        tell(f"note: {found.note}")
    if as_json:
        counts = {"rows": found.rows, "features": found.features, "classes": found.classes}
        emit({"name": found.name, **counts, "understood": found.understood})
        return
    out = console()
    shape = f"{found.rows:,} rows, {found.features:,} features, {found.classes:,} classes"
    say(out, f"{found.name}: {shape}")
    for sentence in found.understood:
        say(out, sentence, 2)


@app.command()
def fetch(
    name: Annotated[
        str, typer.Argument(help="The name of a dataset that `datasets list` shows as absent.")
    ],
    as_json: Json = False,
) -> None:
    """Download a dataset from OpenML into $SPLITWATT_DATA, or else your cache.

    Example: profiler datasets fetch usps
    """
    from profiler.datasets.openml import fetch_dataset

    with progress(f"Fetching {name}") as update:
        path = fetch_dataset(name, update)
    if as_json:
        emit({"name": name, "path": str(path)})
    else:
        print(path)
