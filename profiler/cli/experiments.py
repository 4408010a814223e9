"""Commands that answer a scenario: run, predict, measure and crossover."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer
from typer.core import TyperCommand, TyperOption

import profiler
from profiler.base.cores import usable_cores
from profiler.base.errors import InputError, RunError
from profiler.base.escaping import printable
from profiler.base.outputs import remove_file, together
from profiler.cli.gate import Check, Summary, check_summary, fail_if_any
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
    tell_notes,
    token,
)
from profiler.report.advice.asked import Asked

if TYPE_CHECKING:
    from profiler import Results, Scenario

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

_MOST_ERRORS = 20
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


def check_out(out: Path | None, force: bool, **flags: bool) -> None:
    """Check, before any work, that --out would lose nothing, and that the flags have a folder."""
    from profiler.report.exports.folder import check_none_lost

    if out and not force:
        check_none_lost(out, "choose another folder, or replace it with --force")
    for flag, given in flags.items():
        if given and not out:
            raise InputError(f"--{flag} writes a file, so it needs a folder: add --out DIR")


def finishing() -> AbstractContextManager[None]:
    """Write a run's files together. results.json comes last, so that its report is there too."""
    from profiler.results.document import FILE_NAME

    return together(last=FILE_NAME)


def drop_old_exports(out: Path, results: "Results", force: bool) -> None:
    """Remove the inferences and the trace of the run that these results replace."""
    from profiler.report.exports.folder import INFERENCES, TRACE
    from profiler.sweeps.store import holds_other_results

    if force or holds_other_results(out, results):
        remove_file(out / INFERENCES)
        remove_file(out / TRACE)


def _report(results: "Results", scenario: "Scenario", source: str, out: Path, force: bool) -> Path:
    from profiler.report.page import write_report
    from profiler.report.run import Run
    from profiler.results.document import save
    from profiler.studies.illustrating import illustrate

    drop_old_exports(out, results, force)
    illustrate(results, scenario)
    save(results, out)
    return write_report([Run(results, Path(source).stem)], out)


class _Output(NamedTuple):
    """How a command was told to give its answer."""

    as_json: bool
    details: bool
    check: bool
    summary: Path | None


def _answer(
    results: "Results", scenario: "Scenario", asked: Asked, output: _Output, page: Path | None
) -> None:
    """Print the answer and its notes, and then fail if a case or the check did."""
    from profiler.report.advice.sweep import broken_budgets
    from profiler.report import markdown
    from profiler.report.cases import Wording
    from profiler.report.advice import show_next_step
    from profiler.report.next_steps import after_results
    from profiler.report.results import show_results
    from profiler.studies.judging.recommending import recommendations

    is_worded = output.summary or output.check or not output.as_json
    found = recommendations(results, scenario) if is_worded else []
    if output.as_json:
        print(results.to_json(), flush=True)
    else:
        show_results(console(), results, scenario, found, details=output.details)
        print()
    tell_notes(results.notes)
    if scenario.population and (output.as_json or output.details):
        tell_notes(
            ["This is for the scenario's one phone and link; `decide` takes its population."]
        )
    if found and not (output.as_json or output.details):
        show_next_step(console(), after_results(asked, scenario, found))
    ending = ["The report, with the results and figures beside it:", str(page)] if page else []
    wording = Wording(scenario)
    if results.errors:
        shown = results.errors[:_MOST_ERRORS]
        lines = [f"  {wording.subject(error)}: {error['error']}" for error in shown]
        total = len(results.errors) + len(results.verdicts)
        heading = f"{len(results.errors):,} of {total:,} cases failed:"
        raise RunError("\n".join([heading, *lines, *ending]))
    show = tell if output.as_json else print
    for line in ending:
        show(printable(line))
    if output.summary:
        markdown.write_summary(output.summary, markdown.of_results(results, found, wording))
    if output.check:
        fail_if_any(broken_budgets(found, wording))


def _check_gate(scenario: "Scenario", check: bool, summary: Path | None, force: bool) -> None:
    from profiler.results.metrics import limits_of

    is_swept = any(path.startswith("require") for grid in scenario.sweep for path in grid)
    if check and not (limits_of(scenario.require) or is_swept):
        raise InputError("--check needs a budget, such as --set require.latency_p95=100ms")
    check_summary(summary, force=force)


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
    from profiler.report.exports.inferences import check_traceable, export_simulated

    check_out(out, force, inferences=inferences, trace=trace)
    loaded = profiler.load_scenario(scenario, settings or (), plugins=plugins or ())
    _check_gate(loaded, check, summary, force)
    if trace:
        check_traceable(loaded)
    with finishing():
        with progress("Simulating") as update:
            results = profiler.simulate(
                loaded,
                explain=True,
                jobs=jobs or usable_cores(),
                scheduler=scheduler,
                out=out,
                force=force,
                progress=update,
            )
        page = _report(results, loaded, scenario, out, force) if out else None
        if out and (inferences or trace):
            with progress("Exporting") as update:
                export_simulated(
                    results, loaded, out, inferences=inferences, trace=trace, progress=update
                )
    asked = Asked("run", scenario, settings or (), plugins or (), has_report=bool(out))
    _answer(results, loaded, asked, _Output(as_json, details, check, summary), page)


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
    check_out(out, force)
    loaded = profiler.load_scenario(scenario, settings or (), plugins=plugins or ())
    _check_gate(loaded, check, summary, force)
    with finishing():
        with progress("Predicting") as update:
            results = profiler.predict(
                loaded,
                explain=True,
                jobs=jobs or usable_cores(),
                scheduler=scheduler,
                out=out,
                force=force,
                progress=update,
            )
        page = _report(results, loaded, scenario, out, force) if out else None
    asked = Asked("predict", scenario, settings or (), plugins or (), has_report=bool(out))
    _answer(results, loaded, asked, _Output(as_json, details, check, summary), page)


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
    jobs: Annotated[
        int,
        typer.Option(
            min=1,
            metavar="N",
            help="This has no effect, since cases that ran at once would disturb each other.",
        ),
    ] = 1,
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
    from profiler.report.exports.inferences import export_measured

    check_out(out, force, inferences=inferences)
    loaded = profiler.load_scenario(scenario, settings or (), plugins=plugins or ())
    _check_gate(loaded, check, summary, force)
    if jobs > 1:
        tell("note: cases are measured one at a time, so that they do not disturb each other.")
    with finishing():
        with progress("Measuring", steady=False) as update:
            results = profiler.measure(
                loaded,
                server=server,
                token=token(),
                ca_file=ca,
                insecure=insecure,
                out=out,
                force=force,
                progress=update,
            )
        page = _report(results, loaded, scenario, out, force) if out else None
        missing = export_measured(results, out) if out and inferences else 0
    if missing:
        tell(
            f"note: inferences.csv lacks the {missing:,} rows "
            "that were measured before the run was resumed."
        )
    asked = Asked("measure", scenario, settings or (), plugins or (), has_report=bool(out))
    _answer(results, loaded, asked, _Output(as_json, details, check, summary), page)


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
    from profiler.report.cases import Wording
    from profiler.report.details import show_crossovers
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
        show_crossovers(console(), found, Wording(loaded))
