"""The one compact table of a run: a line for each strategy or, in a larger sweep, for each case."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from profiler.base.escaping import printable
from profiler.present.advice.case import tone_of
from profiler.present.findings import numbers
from profiler.present.findings.cases import Wording
from profiler.present.findings.names import setting_name
from profiler.present.findings.rows import Column, cut_column, metric_column, telling_metrics
from profiler.present.terminal.layout import COLOURS, paragraph, table
from profiler.results.document import swept_paths
from profiler.results.findings import NONE, TIE, Contest
from profiler.results.metrics import JUDGED, METRICS, Metric
from profiler.results.rows import Row
from profiler.studies.judging.recommending import Recommendation, Sureness, telling_cases, unsettled
from profiler.studies.judging.verdicts import distinct

_MOST_ROWS = 12
_MOST_CASES = 18


def show_summary(
    console: Console, found: Sequence[Recommendation], wording: Wording, caption: str
) -> None:
    """Print the table under its caption. Of too many cases, those that fail are kept first."""
    shown = telling_cases(found, _MOST_CASES)
    datasets = list(dict.fromkeys(one.group.verdict["dataset"] for one in shown))
    shown.sort(key=lambda one: datasets.index(one.group.verdict["dataset"]))
    names = _names(shown, wording)
    keys = []
    if len(shown) == 1 or sum(len(one.group.rows) for one in shown) <= _MOST_ROWS:
        columns, results = _by_strategy(shown, names)
    elif any(one.limits for one in shown):
        columns, results = _by_choice(shown, names)
    else:
        columns = [*names, *(one for metric in JUDGED for one in _contest_columns(shown, metric))]
        results = []
        keys.append("A lead is how many times the winner beats the runner-up.")
    headers = [_folded(column) for column in columns] + ["result"] * bool(results)
    cells = [column.cells for column in columns] + [results] * bool(results)
    console.print()
    paragraph(console, caption, "dim")
    made = table(headers, zip(*cells, strict=True), left=len(names) + 1)
    for column, drawn in zip(columns, made.columns, strict=False):
        if column.heading in (metric.best for metric in JUDGED):
            drawn.justify = "left"
    console.print(made)
    if any(str(cell).endswith("?") for column in cells[len(names) :] for cell in column):
        keys.append("? means not sure.")
    if len(shown) < len(found):
        keys.append(f"These are {len(shown)} of the {len(found):,} cases.")
    if keys:
        paragraph(console, " ".join(keys), "dim")


def _folded(column: Column) -> str:
    """A heading that is wider than its cells takes two lines."""
    if len(column.heading) <= max(map(len, column.cells)) + 1:
        return column.heading
    head, _, last = column.heading.rpartition(" ")
    return f"{head}\n{last}" if len(last) > 3 and head else column.heading.replace(" ", "\n", 1)


def _names(found: Sequence[Recommendation], wording: Wording) -> list[Column]:
    """A column for whatever tells the cases apart."""
    verdicts = [one.group.verdict for one in found]
    columns = [Column("dataset", [verdict["dataset"] for verdict in verdicts])]
    for path in swept_paths(verdicts):
        cells = [wording.case_cells(verdict["case"], [path])[0] for verdict in verdicts]
        columns.append(Column(setting_name(path), cells))
    return [column for column in columns if len(set(column.cells)) > 1]


def _limited(found: Sequence[Recommendation]) -> set[Metric]:
    return {metric for one in found for metric in one.limits}


def _by_strategy(
    found: Sequence[Recommendation], names: list[Column]
) -> tuple[list[Column], list[Text]]:
    rows = [row for one in found for row in one.group.rows]
    columns = []
    for name in names:
        cells = []
        for cell, one in zip(name.cells, found, strict=True):
            cells += [cell] + [""] * (len(one.group.rows) - 1)
        columns.append(Column(name.heading, cells))
    columns.append(Column("strategy", [row["strategy"] for row in rows]))
    figures = [
        cut_column(rows),
        *(metric_column(one, rows) for one in telling_metrics(_limited(found), rows)),
    ]
    columns += [column for column in figures if not column.is_blank]
    return columns, [_standing(row, one) for one in found for row in one.group.rows]


def _standing(row: Row, found: Recommendation) -> Text:
    name = row["strategy"]
    if row["problems"]:
        return Text("unusable", COLOURS["bad"])
    if row not in distinct(found.group.rows):
        return Text("same as " + ("server" if row["bytes_up"] else "device"))
    if name in found.picks and len(found.group.rows) > 1:
        aims = [metric.aim or metric.name for metric in found.picks[name]]
        text = "choose" if found.chosen else f"for {', '.join(aims)}" if aims else "tie"
        return _marked(text, found)
    doubt = "?" if unsettled(row, found.limits) else ""
    if row["unmet"]:
        first, *others = (METRICS[name].heading for name in row["unmet"])
        more = f" +{len(others)}" if others else ""
        return Text(f"fails {first}{more}{doubt}", COLOURS["bad"])
    return Text(f"passes{doubt}" if row["passes"] else "")


def _marked(text: str, found: Recommendation) -> Text:
    doubt = "?" if found.sureness <= Sureness.FRAGILE else ""
    return Text(printable(text) + doubt, COLOURS[tone_of(found)])


def _by_choice(
    found: Sequence[Recommendation], names: list[Column]
) -> tuple[list[Column], list[Text]]:
    """Each case shows its chosen strategy or, if none passes, the nearest."""
    rows = [one.chosen or one.nearest or one.group.rows[0] for one in found]
    columns = [*names, Column("strategy", [row["strategy"] for row in rows])]
    columns += [metric_column(metric, rows) for metric in telling_metrics(_limited(found), rows)]
    results = [_marked("choose" if one.picks else "none passes", one) for one in found]
    return columns, results


def _contest_columns(found: Sequence[Recommendation], metric: Metric) -> list[Column]:
    """The winner in one metric, its figure, and how many times the runner-up's is of that."""
    winners = []
    figures = []
    leads = []
    for one in found:
        contest = metric.contest_in(one.group.verdict)
        best = [row for row in one.group.rows if row["strategy"] == contest["best"]]
        winners.append({TIE: "tie", NONE: "none works"}.get(contest["winner"], contest["winner"]))
        figures.append(numbers.figure(metric, metric.of(best[0]) if best else None))
        leads.append(_lead(contest))
    columns = [Column(str(metric.best), winners), Column(metric.heading, figures)]
    lead = Column("lead", leads)
    return columns if lead.is_blank else [*columns, lead]


def _lead(contest: Contest) -> str:
    if not contest["ratio"] or contest["winner"] == TIE:
        return numbers.BLANK
    flip = contest.get("easiest_flip")
    is_unsure = contest.get("too_close_to_call") or (flip and flip["plausible"])
    return numbers.times(contest["ratio"]) + ("?" if is_unsure else "")
