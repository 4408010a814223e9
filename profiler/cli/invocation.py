"""The one body of run, predict, measure and decide: check, study, store, answer, and gate."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import profiler
from profiler.base.errors import InputError, RunError
from profiler.base.escapes import printable
from profiler.base.outputs import remove_file, together
from profiler.cli.gate import check_budget, check_summary, fail_if_any
from profiler.cli.shared import console, emit, progress, tell, tell_notes

if TYPE_CHECKING:
    from profiler import Results, Scenario
    from profiler.report.run import Run

_DOING = {
    "run": "Simulating",
    "predict": "Predicting",
    "measure": "Measuring",
    "decide": "Deciding",
}
_MOST_ERRORS = 20


class Invocation(NamedTuple):
    """A command line."""

    command: str
    source: str
    settings: Sequence[str]
    plugins: Sequence[Path]
    out: Path | None
    force: bool
    check: bool
    summary: Path | None
    details: bool
    as_json: bool
    inferences: bool = False
    trace: bool = False
    own_flags: Sequence[str] = ()
    """Those of this command alone, which a next command must repeat."""

    @property
    def wants_all(self) -> bool:
        """Whether crossovers, cuts and the like will be shown or stored."""
        return bool(self.details or self.as_json or self.out)


def respond(question: Invocation, study: Callable[..., "Results"]) -> None:
    """Print the answer and its notes, and then fail if a case or the check did."""
    from profiler.report.contents import document_of
    from profiler.report.document import Level
    from profiler.report.markdown import write_summary
    from profiler.report.run import Run
    from profiler.report.summary import failure_of, misses
    from profiler.results.document import FILE_NAME

    scenario = _checked(question)
    out = question.out
    ending = []
    # results.json comes last, so that wherever it is, its report is there too.
    with together(last=FILE_NAME):
        with progress(_DOING[question.command], steady=question.command != "measure") as update:
            results = study(scenario, out=out, force=question.force, progress=update)
        run = Run(results, Path(question.source).stem)
        if out:
            page = _store(run, scenario, question, out)
            ending = ["The report, with the results and figures beside it:", str(page)]
    _show(run, question)
    if results.errors:
        lines = [f"  {failure_of(run, error)}" for error in results.errors[:_MOST_ERRORS]]
        total = len(results.errors) + len(results.verdicts)
        heading = f"{len(results.errors):,} of {total:,} cases failed:"
        raise RunError("\n".join([heading, *lines, *ending]))
    for line in ending:
        (tell if question.as_json else print)(printable(line))
    if question.summary:
        write_summary(question.summary, document_of(run, Level.SUMMARY))
    if question.check:
        fail_if_any(misses(run))


def _checked(question: Invocation) -> "Scenario":
    """Load the scenario, and find before any work what would be lost or could not be done."""
    from profiler.report.exports.folder import check_none_lost

    if question.out and not question.force:
        check_none_lost(question.out, "choose another folder, or replace it with --force")
    if not question.out and (question.inferences or question.trace):
        flag = "--inferences" if question.inferences else "--trace"
        raise InputError(f"{flag} writes a file, so it needs a folder: add --out DIR")
    scenario = profiler.load_scenario(question.source, question.settings, plugins=question.plugins)
    if question.check and question.command != "decide":
        check_budget(scenario)
    check_summary(question.summary, force=question.force)
    if question.trace:
        from profiler.report.exports.inferences import check_traceable

        check_traceable(scenario)
    return scenario


def _store(run: "Run", scenario: "Scenario", question: Invocation, out: Path) -> Path:
    """Write the report and the exports, and return the page's path."""
    from profiler.analysis.timelines_and_maps import illustrated
    from profiler.report.exports import inferences
    from profiler.report.exports.folder import INFERENCES, TRACE
    from profiler.report.page import write_report
    from profiler.results.document import save
    from profiler.sweeps.store import holds_other_results

    results = run.results
    if question.force or holds_other_results(out, results):
        remove_file(out / INFERENCES)
        remove_file(out / TRACE)
    if not run.decision:
        illustrated(results, scenario)
        save(results, out)
    page = write_report([run], out)
    if question.inferences and results.mode == "measured":
        missing = inferences.export_measured(results, out)
        if missing:
            tell(
                f"note: {INFERENCES} lacks the {missing:,} rows that were measured before the run was resumed."
            )
    elif question.inferences or question.trace:
        wanted = {"inferences": question.inferences, "trace": question.trace}
        with progress("Exporting") as update:
            inferences.export_simulated(results, scenario, out, **wanted, progress=update)
    return page


def _show(run: "Run", question: Invocation) -> None:
    from profiler.report import terminal
    from profiler.report.commands import Asked, next_step
    from profiler.report.contents import document_of
    from profiler.report.document import Level
    from profiler.results.decision import as_decision

    results = run.results
    notes = [note for note in results.notes if question.as_json or note not in results.warnings]
    if question.as_json and run.decision:
        emit(as_decision(run.decision, results))
    elif question.as_json:
        print(results.to_json(), flush=True)
    else:
        level = Level.DETAILS if question.details else Level.BRIEF
        terminal.show(console(), document_of(run, level))
        print()
    is_brief = not (question.as_json or question.details)
    tell_notes(notes)
    if is_brief and run.answers and not (question.check and run.decision):
        flags = [word for setting in question.settings for word in ("--set", setting)]
        flags += [word for plugin in question.plugins for word in ("--plugin", str(plugin))]
        flags += question.own_flags
        step = next_step(run, Asked(question.command, question.source, flags, bool(question.out)))
        terminal.show_command(console(), *step)
