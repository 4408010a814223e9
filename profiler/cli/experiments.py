"""Commands that answer questions: run, predict, measure, crossover and accuracy."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import profiler
from profiler.cli.shared import (
    Ca,
    Force,
    Json,
    Label,
    ScenarioArgument,
    Settings,
    console,
    emit,
    progress,
    tell,
    token,
    writable,
)

if TYPE_CHECKING:
    from profiler import Results, Scenario

app = typer.Typer()
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Also store the results in this folder.")]


def _finish(results: "Results", scenario: "Scenario", as_json: bool, out: Path | None) -> None:
    from profiler.output.terminal import show_results
    from profiler.results import save

    path = save(results, out) if out else None
    for note in results.notes:
        tell(f"note: {note}")
    if as_json:
        print(results.to_json())
    else:
        show_results(console(), results, scenario)
    if path:
        tell(f"Results: {path}")


def _load(scenario: str, settings: list[str] | None, out: Path | None, force: bool) -> "Scenario":
    loaded = profiler.load_scenario(scenario, settings or ())
    if out:
        writable(out / "results.json", force=force)
    return loaded


@app.command()
def run(
    scenario: ScenarioArgument, settings: Settings = None, out: Out = None, force: Force = False, as_json: Json = False
) -> None:
    """Simulate a scenario: who is faster, who is cheaper, and where that flips.

    Example: profiler run quickstart --set link.rtt=50ms
    """
    loaded = _load(scenario, settings, out, force)
    with progress("Simulating") as update:
        results = profiler.simulate(loaded, explain=True, progress=update)
    _finish(results, loaded, as_json, out)


@app.command()
def predict(
    scenario: ScenarioArgument, settings: Settings = None, out: Out = None, force: Force = False, as_json: Json = False
) -> None:
    """Price a scenario at once, with no training and no events.

    Example: profiler predict quickstart --set link=lte
    """
    loaded = _load(scenario, settings, out, force)
    with progress("Predicting") as update:
        results = profiler.predict(loaded, explain=True, progress=update)
    _finish(results, loaded, as_json, out)


@app.command()
def measure(
    scenario: ScenarioArgument,
    settings: Settings = None,
    server: Annotated[
        str | None,
        typer.Option(metavar="URL", help="A server of the same scenario. Without it, one is started on loopback."),
    ] = None,
    ca: Ca = None,
    out: Out = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Run a scenario for real, with this machine as the phone. It keeps the scenario's pace.

    Example: profiler measure quickstart --set workload.inferences=20 --set workload.interval=20ms
    """
    loaded = _load(scenario, settings, out, force)
    with progress("Measuring", steady=False) as update:
        results = profiler.measure(loaded, server=server, token=token(), ca_file=ca, progress=update)
    _finish(results, loaded, as_json, out)


@app.command()
def crossover(
    scenario: ScenarioArgument,
    over: Annotated[str, typer.Option(metavar="PATH", help="The numeric setting to search along.")],
    low: Annotated[str | None, typer.Option("--from", metavar="VALUE", help="The start of the range.")] = None,
    high: Annotated[str | None, typer.Option("--to", metavar="VALUE", help="The end of the range.")] = None,
    metric: Annotated[
        list[str] | None, typer.Option(help="latency, energy or latency_p95. The first two by default.")
    ] = None,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Find every point along a setting at which the winner changes.

    Example: profiler crossover quickstart --over link.rtt --from 1ms --to 200ms
    """
    from profiler.output.terminal import show_crossovers
    from profiler.output.words import Wording

    loaded = profiler.load_scenario(scenario, settings or ())
    metrics = metric or ("latency", "energy")
    with progress("Searching") as update:
        found = profiler.find_crossovers(loaded, over, low, high, metrics=metrics, ranges=True, progress=update)
    if as_json:
        emit({"crossovers": found})
    else:
        show_crossovers(console(), found, Wording(loaded))


@app.command()
def accuracy(
    datasets: Annotated[list[str], typer.Argument(metavar="DATASET...", help="Names or files.")],
    hidden: Annotated[
        list[int] | None, typer.Option(min=1, help="Hidden neurons; repeat it for several. [default: 1000]")
    ] = None,
    solver: Literal["ridge", "pinv"] = "ridge",
    folds: Annotated[int, typer.Option(min=2)] = 5,
    repeats: Annotated[int, typer.Option(min=1)] = 1,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    label: Label = None,
    as_json: Json = False,
) -> None:
    """Cross-validate the ELM.

    Example: profiler accuracy iris digits --hidden 100 --hidden 1000 --repeats 10
    """
    from profiler.accuracy import cross_validate
    from profiler.datasets import load_dataset
    from profiler.output.terminal import table

    loaded = [load_dataset(name, label=label) for name in datasets]
    with progress("Cross-validating") as update:
        rows = cross_validate(loaded, hidden or [1000], solver, folds, repeats, seed, update)
    if as_json:
        emit({"results": rows})
    else:
        cells = [[row["dataset"], f"{row['hidden']:,}", f"{row['accuracy']:.1%}", f"{row['sd']:.1%}"] for row in rows]
        console().print(table(["dataset", "neurons", "accuracy", "sd over folds"], cells))
