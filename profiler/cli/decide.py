"""The command that recommends a strategy for a population of users."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

import profiler
from profiler.base.cores import usable_cores
from profiler.base.escaping import printable
from profiler.base.outputs import latest
from profiler.cli.experiments import Jobs, Out, Scheduler, check_out, drop_old_exports, finishing
from profiler.cli.gate import Check, Summary, check_summary, fail_if_any
from profiler.cli.shared import (
    Details,
    Force,
    Json,
    Plugins,
    ScenarioArgument,
    Settings,
    console,
    emit,
    progress,
    tell,
    tell_notes,
)
from profiler.report.advice.asked import Asked

if TYPE_CHECKING:
    from profiler.results.decision import Decision

app = typer.Typer()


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
    from profiler.report.advice.decision import advice_for_decision
    from profiler.report import markdown
    from profiler.report.advice import show_next_step
    from profiler.report.decision import show_decision
    from profiler.report.next_steps import after_decision

    check_out(out, force)
    check_summary(summary, force=force)
    loaded = profiler.load_scenario(scenario, settings or (), plugins=plugins or ())
    with finishing():
        with progress("Deciding") as update:
            decision = profiler.decide(
                loaded,
                jobs=jobs or usable_cores(),
                scheduler=scheduler,
                out=out,
                force=force,
                progress=update,
            )
        page = _report(decision, out, scenario, force) if out else None
    if as_json:
        emit(decision)
    else:
        show_decision(console(), decision, details=details)
        print()
    tell_notes(decision["notes"])
    if not (as_json or details or check):
        asked = Asked("decide", scenario, settings or (), plugins or (), has_report=bool(out))
        show_next_step(console(), after_decision(asked, decision))
    if summary:
        markdown.write_summary(summary, markdown.of_decision(decision))
    if page:
        show = tell if as_json else print
        show(printable(f"The report, with the results and figures beside it:\n{page}"))
    if check and not decision["choice"]:
        fail_if_any([advice_for_decision(decision).headline])


def _report(decision: "Decision", out: Path, source: str, force: bool) -> Path:
    from profiler.report.page import write_report
    from profiler.report.run import Run
    from profiler.results.document import FILE_NAME

    results = profiler.load_results(latest(out / FILE_NAME))
    drop_old_exports(out, results, force)
    return write_report([Run(results, Path(source).stem, decision)], out)
