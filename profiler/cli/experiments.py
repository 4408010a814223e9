"""Commands that answer a scenario: run, predict, measure, decide and crossover."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from typer import Option, Typer
from typer.core import TyperCommand, TyperOption

import profiler
from profiler.base.cores import usable_cores
from profiler.cli import flags
from profiler.cli.console import answer, progress, tell
from profiler.cli.invocation import Exports, Invocation, Study, respond

app = Typer()
Jobs = Annotated[
    int | None,
    Option(
        min=1,
        metavar="N",
        help="Use this many worker processes. By default there is one for each core.",
    ),
]
Inferences = Annotated[
    bool, Option("--inferences", help="Also write a row for each inference. It needs --out.")
]
Trace = Annotated[
    bool, Option("--trace", help="Also write a trace that opens in Perfetto. It needs --out.")
]
_SMALL_NUMBERS = {2: "two", 3: "three", 4: "four"}


@dataclass(frozen=True)
class _WorkerFlags:
    jobs: Jobs = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
    ] = None

    def given_to(self, study: Study, **options: bool) -> Study:
        return partial(study, jobs=self.jobs or usable_cores(), scheduler=self.scheduler, **options)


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
@flags.grouped
def run(
    asked: Invocation, workers: _WorkerFlags, inferences: Inferences = False, trace: Trace = False
) -> None:
    """Simulate a scenario, and say which strategy to choose.

    Example: profiler run quickstart --set link.rtt=50ms
    """
    study = workers.given_to(profiler.simulate, explain=asked.wants_all, draws=True)
    respond("run", asked, study, Exports(inferences, trace))


@app.command()
@flags.grouped
def predict(asked: Invocation, workers: _WorkerFlags) -> None:
    """Answer a scenario at once by formula, with no training.

    Example: profiler predict quickstart --set link=lte
    """
    study = workers.given_to(profiler.predict, explain=asked.wants_all, draws=True)
    respond("predict", asked, study, Exports())


@app.command()
@flags.grouped
def measure(
    asked: Invocation,
    server: Annotated[
        str | None,
        Option(
            metavar="URL",
            help="The address of a server that serves the same scenario. Without it, one is started on loopback. "
            "A language model needs the address of an OpenAI-compatible endpoint.",
        ),
    ] = None,
    ca: flags.Ca = None,
    insecure: flags.Insecure = False,
    inferences: Inferences = False,
) -> None:
    """Run a scenario for real, with this machine as the phone.

    It keeps the scenario's pace, so 200 inferences a second apart take 200 s for each row.

    Example: profiler measure quickstart --set workload.inferences=20 --set workload.interval=50ms
    """
    own_flags = ["--server", server] if server else []
    own_flags += ["--ca", ca] if ca else []
    own_flags += ["--insecure"] if insecure else []
    token = flags.token()
    study = partial(profiler.measure, server=server, token=token, ca_file=ca, insecure=insecure)
    respond("measure", asked, study, Exports(inferences), own_flags)


@app.command()
@flags.grouped
def decide(asked: Invocation, workers: _WorkerFlags) -> None:
    """Find which strategy meets your budget for your users, and what it costs.

    Example: profiler decide camera-app --set population.users=500000
    """
    from profiler.analysis.study import study_users

    respond("decide", asked, workers.given_to(study_users), Exports())


@app.command(cls=_CrossoverCommand)
def crossover(
    scenario: flags.Scenario,
    over: Annotated[
        str,
        Option(metavar="PATH", help="Search along this numeric setting, such as link.rtt."),
    ],
    low: Annotated[
        str | None, Option("--from", metavar="VALUE", help="Search from this value.")
    ] = None,
    high: Annotated[
        str | None, Option("--to", metavar="VALUE", help="Search up to this value.")
    ] = None,
    metric: Annotated[
        list[str] | None,
        Option(help="Compare the strategies in this metric. The default is latency and energy."),
    ] = None,
    settings: flags.Settings = None,
    jobs: Jobs = None,
    plugins: flags.Plugins = None,
    as_json: flags.Json = False,
) -> None:
    """Find every point along a setting at which the winner changes.

    Example: profiler crossover quickstart --over link.rtt --from 1ms --to 200ms
    """
    from profiler.report import crossovers
    from profiler.report.cases import Wording
    from profiler.report.terminal import Styled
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
    passages = crossovers.passages(found, Wording(loaded))
    answer(as_json, {"crossovers": found}, [Styled(crossovers.TITLE, "bold"), *passages])
