"""The page's tables and lists: verdicts, rows, constants and notes."""

from typing import NamedTuple

from devices.specs.base import Entry
from profiler.base.picking import spread
from profiler.report import numbers
from profiler.report.cases import Passage
from profiler.report.constants import CONSTANT_HEADERS, constants
from profiler.report.decision import PLAN_HEADERS, failures, plan_rows, rule_lines
from profiler.report.estimates import DOUBT_KEY, ESTIMATES_TITLE, estimates_listing
from profiler.report.load import LOAD_HEADERS, is_fleet, load_cells
from profiler.report.names import assumptions
from profiler.report.rows import cut_column, marks_of, metric_column
from profiler.report.verdicts import verdict_lines
from profiler.report.run import Run, shown_of
from profiler.report.document import Section, Table
from profiler.results.metrics import METRICS
from profiler.scenario.settings import setting_at

_MOST_CASES = 100
_MOST_ENTRIES = 8
_MOST_ERRORS = 50
_MOST_PASSAGES = 24
_MOST_OPEN_WORDS = 70


class _Used(NamedTuple):
    """A machine or a link, and its place in the scenario: device, link or server."""

    owner: str
    entry: Entry


def decision_section(run: Run) -> Section | None:
    """List what each strategy gives all users together, who it fails, and the rule."""
    decision = run.decision
    if not decision:
        return None
    table = Table("", PLAN_HEADERS, plan_rows(decision), range(1, len(PLAN_HEADERS)))
    passages = [Passage("Who fails", failures(decision)), Passage("The rule", rule_lines(decision))]
    told = [passage for passage in passages if passage.sentences]
    return Section("Each strategy for all users", tables=[table], passages=told)


def verdicts_section(run: Run) -> Section | None:
    """Spell out the verdict of each case."""
    shown = spread(run.groups, _MOST_PASSAGES)
    passages = [
        Passage(run.wording.subject(verdict), verdict_lines(verdict, rows))
        for verdict, rows in shown
    ]
    passages = [passage for passage in passages if passage.sentences]
    intro = shown_of(len(shown), len(run.groups), "verdicts").strip()
    title = "Each verdict, and what would change it"
    return Section(title, intro, passages=passages) if passages else None


def flips_section(run: Run) -> Section | None:
    """Say where the answer flips, if that was searched for."""
    flips = list(run.wording.crossovers(run.results.crossovers, brief=True))
    shown = flips[:_MOST_PASSAGES]
    intro = shown_of(len(shown), len(flips), "cases", rest="see results.json").strip()
    return Section("Where the answer flips", intro, passages=shown) if flips else None


def rows_section(run: Run) -> Section:
    """List the rows, with a column for each metric that any of them has."""
    groups = spread(run.groups, _MOST_CASES)
    rows = [row for group in groups for row in group.rows]
    columns = [cut_column(rows)]
    columns += [metric_column(metric, rows, margins=True) for metric in METRICS.values()]
    columns = [column for column in columns if not column.is_blank]
    lines: list[list[str]] = []
    for verdict, judged in groups:
        head = [verdict["dataset"], *run.wording.case_cells(verdict["case"], run.paths)]
        for row in judged:
            figures = [column.cells[len(lines)] for column in columns]
            result = ", ".join(mark.text for mark in marks_of(row, verdict))
            lines.append([*head, row["strategy"], *figures, result])
            head = [""] * len(head)
    words = ["dataset", *map(numbers.short, run.paths), "strategy"]
    headers = [*words, *(column.heading for column in columns), "result"]
    table = Table("", headers, lines, figures=range(len(words), len(words) + len(columns)))
    intro = "Figures are for each inference. The sign ± gives the 95% confidence interval."
    tables = [table]
    if any("ranges" in row for row in rows):
        intro += f" {DOUBT_KEY}"
        known = estimates_listing(groups, run.wording)
        numeric = range(known.words, len(known.headers))
        tables.append(Table(ESTIMATES_TITLE, known.headers, known.lines, figures=numeric))
    intro += shown_of(len(groups), len(run.groups), "cases")
    return Section("Every figure", intro, tables=tables)


def load_section(run: Run) -> Section | None:
    """List the queues and the load, if the run is of a fleet."""
    if run.results.mode == "measured" or not is_fleet(run.scenario):
        return None
    groups = spread(run.groups, _MOST_CASES)
    lines = [
        [run.wording.subject(row), row["strategy"], *load_cells(row)]
        for group in groups
        for row in group.rows
    ]
    intro = (
        "The table gives the mean wait in each queue, the work offered as a share of capacity, "
        "and the share of inferences that were late."
    )
    intro += shown_of(len(groups), len(run.groups), "cases")
    table = Table("", ["case", "strategy", *LOAD_HEADERS], lines, range(2, 2 + len(LOAD_HEADERS)))
    return Section("Load on the server and the channel", intro, tables=[table])


def constants_section(run: Run) -> Section:
    """List the constants of each machine and link, with their sources."""
    entries = _entries(run)
    intro = (
        "Each constant is measured, published or assumed. Its range says how many times smaller "
        "or larger it may really be. Constants that are zero are left out."
    )
    if run.results.mode == "measured":
        intro += " They did not shape the measured times, only the modelled energy and battery."
    if run.results.assumed:
        intro += f" {assumptions(run.results.assumed)}"
    if len(entries) > _MOST_ENTRIES:
        intro += f" {len(entries) - _MOST_ENTRIES:,} more machines and links are in results.json."
    tables = [_constants(run, used.owner, used.entry) for used in entries[:_MOST_ENTRIES]]
    return Section("The constants and their sources", intro, tables=tables)


def notes_section(run: Run) -> Section | None:
    """List the notes and the cases that failed, if there are any."""
    errors = run.results.errors
    lines = list(run.results.notes)
    for error in errors[:_MOST_ERRORS]:
        lines.append(f"{run.wording.subject(error)} failed: {error['error']}")
    left_out = len(errors) - _MOST_ERRORS
    if left_out > 0:
        lines.append(f"{left_out:,} more cases failed; results.json has them all.")
    if not lines:
        return None
    is_short = sum(len(line.split()) for line in lines) <= _MOST_OPEN_WORDS
    return Section("Notes and failed cases" if errors else "Notes", lines=lines, is_open=is_short)


def _entries(run: Run) -> list[_Used]:
    found = []
    for owner in ("device", "link", "server"):
        parse = setting_at(run.scenario, owner).parse
        own = getattr(run.scenario, owner)
        for grid in run.scenario.sweep or ({},):
            entries = map(parse, grid[owner]) if owner in grid else [own]
            for entry in entries:
                used = _Used(owner, entry)
                if used not in found:
                    found.append(used)
    return found


def _constants(run: Run, owner: str, entry: Entry) -> Table:
    # Results spell out every default, and a default must not take the source of its group.
    without_defaults = entry.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    swept = tuple(f"{path}." for path in run.paths if path != owner)
    rows = []
    above = None
    for constant in constants(entry.model_validate(without_defaults)):
        if f"{owner}.{constant.path}.".startswith(swept):
            rows.append([constant.path, "swept", "", "", ""])
            above = None
        elif constant.value or constant.value is False:
            source = entry.sources.get(constant.path) or constant.source
            rows.append(constant._replace(source=source).cells(above))
            above = source
    title = f"{owner.capitalize()}: {entry.name or 'custom'}"
    if entry.description:
        title += f". {entry.description}"
    return Table(title, CONSTANT_HEADERS, rows, folded=True)
