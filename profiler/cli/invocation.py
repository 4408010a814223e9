"""The one body of run, predict, measure and decide: check, study, store, answer, and gate."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from typer import Option

import profiler
from profiler.base.errors import InputError, RunError
from profiler.base.escapes import printable
from profiler.base.outputs import remove_file, together
from profiler.cli import flags
from profiler.cli.console import console, emit, progress, tell
from profiler.cli.gate import check_budget, check_summary, fail_if_any

if TYPE_CHECKING:
    from profiler import Results, Scenario
    from profiler.report.run import Run

Study = Callable[..., "Results"]
_DOING = {
    "run": "Simulating",
    "predict": "Predicting",
    "measure": "Measuring",
    "decide": "Deciding",
}
_MOST_ERRORS = 20


@dataclass(frozen=True)
class Invocation:
    """The flags that all four take."""

    source: flags.Scenario
    settings: flags.Settings = None
    out: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Store the results and a report in this folder. "
            "If the run is cut short, the same command resumes it.",
        ),
    ] = None
    force: flags.Force = False
    plugins: flags.Plugins = None
    check: Annotated[bool, Option("--check", help="Exit with 3 if the budget is not met.")] = False
    summary: flags.Summary = None
    details: Annotated[
        bool,
        Option("--details", help="Print every figure, verdict and crossover after the answer."),
    ] = False
    as_json: flags.Json = False

    @property
    def wants_all(self) -> bool:
        """Whether crossovers, cuts and the like will be shown or stored."""
        return bool(self.details or self.as_json or self.out)


class Exports(NamedTuple):
    """The files that are written only on request."""

    inferences: bool = False
    trace: bool = False


def respond(
    command: str, asked: Invocation, study: Study, exports: Exports, own_flags: Sequence[str] = ()
) -> None:
    """Print the answer and its notes, and then fail if a case or the check did.

    `own_flags` are those of this command alone, which a next command must repeat.
    """
    from profiler.report.contents import document_of
    from profiler.report.document import Level
    from profiler.report.markdown import write_summary
    from profiler.report.run import Run
    from profiler.report.summary import failure_of, misses
    from profiler.results.document import FILE_NAME

    scenario = _checked(command, asked, exports)
    out = asked.out
    ending = []
    # results.json comes last, so that wherever it is, its report is there too.
    with together(last=FILE_NAME):
        with progress(_DOING[command], steady=command != "measure") as update:
            results = study(scenario, out=out, force=asked.force, progress=update)
        run = Run(results, Path(asked.source).stem)
        if out:
            page = _store(run, scenario, exports, out, force=asked.force)
            ending = ["The report, with the results and figures beside it:", str(page)]
    _show(run, command, asked, own_flags)
    if results.errors:
        lines = [f"  {failure_of(run, error)}" for error in results.errors[:_MOST_ERRORS]]
        total = len(results.errors) + len(results.verdicts)
        heading = f"{len(results.errors):,} of {total:,} cases failed:"
        raise RunError("\n".join([heading, *lines, *ending]))
    for line in ending:
        (tell if asked.as_json else print)(printable(line))
    if asked.summary:
        write_summary(asked.summary, document_of(run, Level.SUMMARY))
    if asked.check:
        fail_if_any(misses(run))


def _checked(command: str, asked: Invocation, exports: Exports) -> "Scenario":
    """Load the scenario, and find before any work what would be lost or could not be done."""
    from profiler.report.exports.folder import check_none_lost

    if asked.out and not asked.force:
        check_none_lost(asked.out, "choose another folder, or replace it with --force")
    if not asked.out and (exports.inferences or exports.trace):
        flag = "--inferences" if exports.inferences else "--trace"
        raise InputError(f"{flag} writes a file, so it needs a folder: add --out DIR")
    scenario = profiler.load_scenario(
        asked.source, asked.settings or (), plugins=asked.plugins or ()
    )
    if asked.check and command != "decide":
        check_budget(scenario)
    check_summary(asked.summary, force=asked.force)
    if exports.trace:
        from profiler.analysis.replays import check_traceable

        check_traceable(scenario)
    return scenario


def _store(run: "Run", scenario: "Scenario", exports: Exports, out: Path, *, force: bool) -> Path:
    """Write the report and the exports, and return the page's path."""
    from profiler.analysis.timelines_and_maps import illustrated
    from profiler.report.exports import inferences
    from profiler.report.exports.folder import INFERENCES, TRACE
    from profiler.report.page import write_report
    from profiler.results.document import save
    from profiler.sweeps.store import holds_other_results

    results = run.results
    if force or holds_other_results(out, results):
        remove_file(out / INFERENCES)
        remove_file(out / TRACE)
    if not run.decision:
        illustrated(results, scenario)
        save(results, out)
    page = write_report([run], out)
    if exports.inferences and results.mode == "measured":
        missing = inferences.export_measured(results, out)
        if missing:
            tell(
                f"note: {INFERENCES} lacks the {missing:,} rows that were measured before the run was resumed."
            )
    elif exports.inferences or exports.trace:
        with progress("Exporting") as update:
            inferences.export_simulated(
                results, scenario, out, **exports._asdict(), progress=update
            )
    return page


def _show(run: "Run", command: str, asked: Invocation, own_flags: Sequence[str]) -> None:
    from profiler.report import terminal
    from profiler.report.commands import CommandLine, next_step
    from profiler.report.contents import document_of
    from profiler.report.document import Level
    from profiler.results.decision import as_decision

    results = run.results
    notes = [note for note in results.notes if asked.as_json or note not in results.warnings]
    if asked.as_json and run.decision:
        emit(as_decision(run.decision, results))
    elif asked.as_json:
        print(results.to_json(), flush=True)
    else:
        level = Level.DETAILS if asked.details else Level.BRIEF
        terminal.show(console(), document_of(run, level))
        print()
    is_brief = not (asked.as_json or asked.details)
    # Notes follow the answer, so that it comes first.
    sys.stdout.flush()
    dimmed = [terminal.Styled(f"note: {note}", "dim") for note in notes]
    terminal.show_lines(console(errors=True), dimmed)
    if is_brief and run.answers and not (asked.check and run.decision):
        words = [word for setting in asked.settings or () for word in ("--set", setting)]
        words += [word for plugin in asked.plugins or () for word in ("--plugin", str(plugin))]
        words += own_flags
        step = next_step(run, CommandLine(command, asked.source, words, bool(asked.out)))
        terminal.show_command(console(), *step)
