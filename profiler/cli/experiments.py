"""Commands that answer a scenario: run, predict, measure, decide and crossover."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

import profiler
from profiler.base.cores import usable_cores
from profiler.cli.gate import Check, Summary
from profiler.cli.invocation import Invocation, respond
from profiler.cli.shared import (
    Ca,
    Details,
    Force,
    Insecure,
    Json,
    Plugins,
    ScenarioArgument,
    Settings,
    console,
    emit,
    progress,
    tell,
    token,
)

app = typer.Typer()
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="Store the results and a report in this folder. "
        "If the run is cut short, the same command resumes it.",
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option(
        min=1,
        metavar="N",
        help="Use this many worker processes. By default there is one for each core.",
    ),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]
Inferences = Annotated[
    bool, typer.Option("--inferences", help="Also write a row for each inference. It needs --out.")
]
Trace = Annotated[
    bool, typer.Option("--trace", help="Also write a trace that opens in Perfetto. It needs --out.")
]

_SMALL_NUMBERS = {2: "two", 3: "three", 4: "four"}


class _CrossoverCommand(TyperCommand):
    """It words the help of --metric only when asked, as the table of metrics is slow to import."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        from profiler.report.numbers import series
        from profiler.results.metrics import JUDGED, SEARCHABLE

        names = [metric.name for metric in dict.fromkeys(JUDGED + SEARCHABLE)]
        count = _SMALL_NUMBERS.get(len(JUDGED), len(JUDGED))
        for option in self.params:
            if isinstance(option, TyperOption) and option.name == "metric":
                option.help = f"Search in {series(names, 'or')}. The first {count} are the default."
        super().format_help(ctx, formatter)


@app.command()
def run(
    scenario: ScenarioArgument,
    settings: Settings = None,
    out: Out = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugins: Plugins = None,
    inferences: Inferences = False,
    trace: Trace = False,
    check: Check = False,
    summary: Summary = None,
    details: Details = False,
    as_json: Json = False,
) -> None:
    """Simulate a scenario, and say which strategy to choose.

    Example: profiler run quickstart --set link.rtt=50ms
    """
    question = Invocation(
        "run", scenario, settings or [], plugins or [], out, force, check, summary, details, as_json
    )
    study = partial(
        profiler.simulate,
        explain=question.wants_all,
        draws=True,
        jobs=jobs or usable_cores(),
        scheduler=scheduler,
    )
    respond(question._replace(inferences=inferences, trace=trace), study)


@app.command()
def predict(
    scenario: ScenarioArgument,
    settings: Settings = None,
    out: Out = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugins: Plugins = None,
    check: Check = False,
    summary: Summary = None,
    details: Details = False,
    as_json: Json = False,
) -> None:
    """Answer a scenario at once by formula, with no training.

    Example: profiler predict quickstart --set link=lte
    """
    question = Invocation(
        "predict",
        scenario,
        settings or [],
        plugins or [],
        out,
        force,
        check,
        summary,
        details,
        as_json,
    )
    study = partial(
        profiler.predict,
        explain=question.wants_all,
        draws=True,
        jobs=jobs or usable_cores(),
        scheduler=scheduler,
    )
    respond(question, study)


@app.command()
def measure(
    scenario: ScenarioArgument,
    settings: Settings = None,
    server: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="The address of a server that serves the same scenario. Without it, one is started on loopback. "
            "A language model needs the address of an OpenAI-compatible endpoint.",
        ),
    ] = None,
    ca: Ca = None,
    insecure: Insecure = False,
    out: Out = None,
    force: Force = False,
    plugins: Plugins = None,
    inferences: Inferences = False,
    check: Check = False,
    summary: Summary = None,
    details: Details = False,
    as_json: Json = False,
) -> None:
    """Run a scenario for real, with this machine as the phone.

    It keeps the scenario's pace, so 200 inferences a second apart take 200 s for each row.

    Example: profiler measure quickstart --set workload.inferences=20 --set workload.interval=50ms
    """
    question = Invocation(
        "measure",
        scenario,
        settings or [],
        plugins or [],
        out,
        force,
        check,
        summary,
        details,
        as_json,
    )
    flags = ["--server", server] if server else []
    flags += ["--ca", ca] if ca else []
    flags += ["--insecure"] if insecure else []
    study = partial(profiler.measure, server=server, token=token(), ca_file=ca, insecure=insecure)
    respond(question._replace(inferences=inferences, own_flags=flags), study)


@app.command()
def decide(
    scenario: ScenarioArgument,
    settings: Settings = None,
    check: Check = False,
    summary: Summary = None,
    out: Out = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugins: Plugins = None,
    details: Details = False,
    as_json: Json = False,
) -> None:
    """Find which strategy meets your budget for your users, and what it costs.

    Example: profiler decide camera-app --set population.users=500000
    """
    from profiler.analysis.study import study_users

    question = Invocation(
        "decide",
        scenario,
        settings or [],
        plugins or [],
        out,
        force,
        check,
        summary,
        details,
        as_json,
    )
    respond(question, partial(study_users, jobs=jobs or usable_cores(), scheduler=scheduler))


@app.command(cls=_CrossoverCommand)
def crossover(
    scenario: ScenarioArgument,
    over: Annotated[
        str,
        typer.Option(metavar="PATH", help="Search along this numeric setting, such as link.rtt."),
    ],
    low: Annotated[
        str | None, typer.Option("--from", metavar="VALUE", help="Search from this value.")
    ] = None,
    high: Annotated[
        str | None, typer.Option("--to", metavar="VALUE", help="Search up to this value.")
    ] = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(
            help="Compare the strategies in this metric. The default is latency and energy."
        ),
    ] = None,
    settings: Settings = None,
    jobs: Jobs = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Find every point along a setting at which the winner changes.

    Example: profiler crossover quickstart --over link.rtt --from 1ms --to 200ms
    """
    from profiler.report import crossovers
    from profiler.report.cases import Wording
    from profiler.report.document import Section
    from profiler.report.terminal import show_section
    from profiler.results.metrics import JUDGED

    loaded = profiler.load_scenario(scenario, settings or (), plugins=plugins or ())
    if over == "workload.phones":
        tell(
            "note: each fleet size is simulated, which can take a minute for each search; "
            "--to narrows the range."
        )
    metrics = metric or [judged.name for judged in JUDGED]
    with progress("Searching") as update:
        found = profiler.find_crossovers(
            loaded,
            over,
            low,
            high,
            metrics=metrics,
            ranges=True,
            jobs=jobs or usable_cores(),
            progress=update,
        )
    if as_json:
        emit({"crossovers": found})
    else:
        passages = crossovers.passages(found, Wording(loaded))
        show_section(console(), Section(crossovers.TITLE, passages))
