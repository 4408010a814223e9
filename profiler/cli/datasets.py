"""`profiler datasets`."""

from typing import Annotated

from typer import Argument, Typer

from profiler.cli import flags
from profiler.cli.console import answer, emit, progress, tell
from profiler.cli.groups import Listing

app = Typer(cls=Listing, help="List, inspect and fetch datasets.", no_args_is_help=True)


@app.command("list")
def list_all(as_json: flags.Json = False) -> None:
    """List the datasets that have names, and say where their rows are.

    Example: profiler datasets list
    """
    from profiler.datasets.inventory import list_datasets
    from profiler.report.terminal import table

    found = list_datasets()
    counts = ("rows", "features", "classes")
    cells = []
    for item in found:
        sizes = ["-" if item[key] is None else f"{item[key]:,}" for key in counts]
        cells.append([item["name"], *sizes, item.get("problem") or item["where"]])
    answer(as_json, {"datasets": found}, [table(["name", *counts, "where"], cells, words=1)])


@app.command()
def show(dataset: flags.Dataset, label: flags.Label = None, as_json: flags.Json = False) -> None:
    """Show the size of a dataset, and how its columns are understood.

    Example: profiler datasets show steps.csv --label activity
    """
    from profiler.datasets.loader import load_dataset
    from profiler.report.document import Bullets

    found = load_dataset(dataset, label=label)
    if found.note:
        tell(f"note: {found.note}")
    counts = {"rows": found.rows, "features": found.features, "classes": found.classes}
    shape = ", ".join(f"{count:,} {noun}" for noun, count in counts.items())
    document = {"name": found.name, **counts, "understood": found.understood}
    answer(as_json, document, [Bullets(f"{found.name}: {shape}", found.understood)])


@app.command()
def fetch(
    name: Annotated[
        str, Argument(help="The name of a dataset that `datasets list` shows as absent.")
    ],
    as_json: flags.Json = False,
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
