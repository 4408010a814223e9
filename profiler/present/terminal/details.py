"""All that a run found, as the tables and sentences of --details."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from rich.console import Console
from rich.table import Table
from rich.text import Text

from profiler.base.escaping import printable
from profiler.present.findings import numbers
from profiler.present.findings.cases import Passage, Wording
from profiler.present.findings.cuts import cut_headers, cut_rows
from profiler.present.findings.estimates import DOUBT_KEY, ESTIMATES_TITLE, estimates_listing
from profiler.present.findings.fronts import FRONT_HEADERS, front_rows, front_sentence
from profiler.present.findings.load import LOAD_HEADERS, is_fleet, load_cells
from profiler.present.findings.names import assumptions
from profiler.present.findings.rows import Column, cut_column, marks_of, metric_column
from profiler.present.findings.verdicts import heading_of, verdict_lines
from profiler.present.terminal.layout import COLOURS, least_width, say, table
from profiler.results.document import Results, swept_paths
from profiler.results.findings import Crossover, Cuts, Front, Group, Verdict
from profiler.results.metrics import JUDGED, METRICS
from profiler.results.rows import Row
from profiler.scenario.schema import Scenario

_MOST_VERDICTS = 120
_MOST_DETAILED = 6
_LEAST_RESULT = len("6.4x faster,")
_NO_MOVES = "The best cut is the same for 10 kbit/s to 1 Gbit/s up, and for an RTT up to 1 s."


def show_details(console: Console, results: Results, scenario: Scenario) -> None:
    """Print a table for each dataset, then the verdicts and where they flip."""
    wording = Wording(scenario)
    measured = results.mode == "measured"
    heading = heading_of(results, scenario)
    say(console, f"{heading}. {numbers.names_of(JUDGED)} are for each inference.")
    groups = results.groups()[:_MOST_VERDICTS]
    for dataset in dict.fromkeys(group.verdict["dataset"] for group in groups):
        of_dataset = [group for group in groups if group.verdict["dataset"] == dataset]
        for part in _dataset_tables(dataset, of_dataset, wording, console.width):
            console.print()
            console.print(part)
    if any("ranges" in row for group in groups for row in group.rows):
        console.print()
        console.print(_estimates_table(groups, wording))
        say(console, DOUBT_KEY, style="dim")
    left_out = len(results.verdicts) - len(groups)
    if left_out:
        say(console, f"... and {left_out:,} more; --out or --json gives them all.")
    if measured or is_fleet(scenario):
        rows = [row for group in groups for row in group.rows]
        console.print()
        console.print(_steps_table(rows, wording) if measured else _load_table(rows, wording))
    for cuts in results.cuts[:_MOST_DETAILED]:
        _show_cuts(console, cuts, wording)
    _show_verdicts(console, groups, wording)
    for front in results.fronts[:_MOST_DETAILED]:
        _show_front(console, front, wording)
    if results.assumed:
        console.print()
        say(console, assumptions(results.assumed), style="dim")
    if results.crossovers:
        console.print()
        show_crossovers(console, results.crossovers, wording, brief=True)


def show_crossovers(
    console: Console, crossovers: Sequence[Crossover], wording: Wording, *, brief: bool = False
) -> None:
    """Print where the answer flips. If `brief`, flips that lie close together are one stretch."""
    passages = list(wording.crossovers(crossovers, brief=brief))
    _show_passages(console, "Where the answer flips", passages)


def _show_passages(console: Console, title: str, passages: list[Passage]) -> None:
    say(console, title, style="bold")
    for passage in passages:
        say(console, passage.subject)
        for sentence in passage.sentences:
            say(console, sentence, 2)


def _dataset_tables(
    dataset: str, groups: list[Group], wording: Wording, width: int
) -> Iterator[Table]:
    """Figures that would squeeze words until they break go into a second table."""
    paths = swept_paths(group.verdict for group in groups)
    rows = [row for group in groups for row in group.rows]
    columns = [column for column in _columns(rows, paths) if not column.is_blank]
    names: list[list[str]] = []
    for group in groups:
        case = wording.case_cells(group.verdict["case"], paths)
        for row in group.rows:
            names.append([*case, row["strategy"]])
            case = [""] * len(paths)
    headers = [*map(numbers.short, paths), "strategy"]
    headings = [column.heading.replace(" ", "\n", 1) for column in columns]
    results = [_result(row, group.verdict) for group in groups for row in group.rows]
    kept = _fitting(width, [headers, *names], headings, columns)
    figures = [[column.cells[index] for column in columns] for index in range(len(rows))]
    lines = [
        [*name, *cells[:kept], result]
        for name, cells, result in zip(names, figures, results, strict=True)
    ]
    first = table([*headers, *headings[:kept], "result"], lines, left=len(headers), title=dataset)
    for column in first.columns[: len(headers)]:
        column.no_wrap = kept < len(columns)
    yield first
    if kept < len(columns):
        rest = [[*name, *cells[kept:]] for name, cells in zip(names, figures, strict=True)]
        yield table([*headers, *headings[kept:]], rest, left=len(headers))


def _fitting(width: int, names: list[list[str]], headings: list[str], columns: list[Column]) -> int:
    """How many columns fit between the names and the result. If hardly any do, all are kept."""
    room = width - sum(map(least_width, zip(*names, strict=True))) - _LEAST_RESULT
    needs = accumulate(
        least_width([*heading.splitlines(), *column.cells])
        for heading, column in zip(headings, columns, strict=True)
    )
    kept = sum(need <= room for need in needs)
    return kept if kept >= len(JUDGED) else len(columns)


def _columns(rows: list[Row], paths: list[str]) -> Iterator[Column]:
    if "model.cut" not in paths:
        yield cut_column(rows)
    # A further statistic of a field, such as a percentile, is left out if it repeats the first.
    first_cells: dict[str, list[str]] = {}
    for metric in METRICS.values():
        column = metric_column(metric, rows)
        if metric.matters_in(rows) and column.cells != first_cells.get(metric.field):
            first_cells.setdefault(metric.field, column.cells)
            yield column
    offloaded = METRICS["offloaded"]
    if any(0 < share < 1 for share in offloaded.known_in(rows)):
        yield metric_column(offloaded, rows)
    shifts = [row["output_shift"]["relative"] if "output_shift" in row else None for row in rows]
    yield Column("output moves", [numbers.percent(shift) for shift in shifts])


def _estimates_table(groups: list[Group], wording: Wording) -> Table:
    known = estimates_listing(groups, wording)
    headers = [header.replace(" range", "\nrange") for header in known.headers]
    return table(headers, known.lines, left=known.words, title=ESTIMATES_TITLE)


def _result(row: Row, verdict: Verdict) -> Text:
    marks = [Text(printable(mark.text), COLOURS[mark.tone]) for mark in marks_of(row, verdict)]
    return Text(", ").join(marks)


def _steps_table(rows: list[Row], wording: Wording) -> Table:
    lines = []
    for row in rows:
        cpu = numbers.seconds(row["cpu_s"])
        memory = f"{row['rss_bytes'] / 1e6:.0f} MB"
        lines.append([wording.subject(row), row["strategy"], cpu, memory, _steps(row)])
    headers = ["", "strategy", "CPU", "memory", "where"]
    return table(headers, lines, left=2, title="Steps (the server's are inside the exchange)")


def _steps(row: Row) -> str:
    parts_s = dict(row["latency_parts_s"])
    for name, took_s in (row["server_parts_s"] or {}).items():
        parts_s[f"server {name}"] = took_s
    return ", ".join(
        f"{name} {numbers.seconds(took_s)}" for name, took_s in parts_s.items() if took_s
    )


def _load_table(rows: list[Row], wording: Wording) -> Table:
    headers = [header.replace(" ", "\n") for header in LOAD_HEADERS]
    lines = [[wording.subject(row), row["strategy"], *load_cells(row)] for row in rows]
    return table(["", "strategy", *headers], lines, left=2, title="Load")


def _show_cuts(console: Console, found: Cuts, wording: Wording) -> None:
    title = f"Every cut of {wording.subject(found)}"
    console.print()
    console.print(table(cut_headers(found), cut_rows(found), left=2, title=title))
    if found["moves"] is None:
        return
    sentences = list(wording.moves(found["moves"])) or [_NO_MOVES]
    for sentence in sentences:
        say(console, sentence)


def _show_front(console: Console, front: Front, wording: Wording) -> None:
    title = f"What accuracy costs on {wording.subject(front)}"
    console.print()
    console.print(table(FRONT_HEADERS, front_rows(front), left=1, title=title))
    say(console, front_sentence(front))


def _show_verdicts(console: Console, groups: list[Group], wording: Wording) -> None:
    """A few verdicts are each spelt out. Of many, only what the table does not say is told."""
    few = len(groups) <= _MOST_DETAILED
    passages = []
    for verdict, rows in groups:
        lines = verdict_lines(verdict, rows, brief=not few)
        if lines:
            passages.append(Passage(wording.subject(verdict), lines))
    if passages:
        console.print()
        _show_passages(console, "Verdicts" if few else "Beyond the tables", passages)
