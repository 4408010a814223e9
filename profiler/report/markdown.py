"""Short summaries in Markdown, for a pull request."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from profiler.base.escaping import printable
from profiler.report.advice.decision import advice_for_decision
from profiler.report.advice.record import Advice
from profiler.report.advice.sweep import advice_for_run, broken_budgets
from profiler.report.exports.folder import writing
from profiler.report.cases import Wording
from profiler.report.decision import PLAN_HEADERS, failures, plan_rows, rule_lines
from profiler.report.rows import marks_of, metric_column
from profiler.results.decision import Decision
from profiler.results.document import Results
from profiler.results.metrics import METRICS
from profiler.studies.judging.recommending import Recommendation

MARK = "<!-- Splitwatt -->"
"""It starts every summary, so that one may replace another."""
_MOST_LINES = 30
_COLUMNS = ("latency", "latency_p95", "first_token", "energy", "battery_per_day", "accuracy")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&#~$!]")


def of_decision(decision: Decision) -> list[str]:
    """The blocks of a decision's summary."""
    blocks = [*_advice(advice_for_decision(decision)), _table(PLAN_HEADERS, plan_rows(decision))]
    for title, lines in (
        ("Who fails", failures(decision)),
        ("The rule", rule_lines(decision)),
    ):
        blocks += [f"{title}:", _list(lines)] if lines else []
    return blocks


def of_results(results: Results, found: Sequence[Recommendation], wording: Wording) -> list[str]:
    """The blocks of a run's summary."""
    broken = broken_budgets(found, wording) if len(found) > 1 else []
    columns = [metric_column(METRICS[name], results.rows) for name in _COLUMNS]
    columns = [column for column in columns if not column.is_blank]
    lines: list[list[str]] = []
    for verdict, rows in results.groups():
        for row in rows:
            figures = [column.cells[len(lines)] for column in columns]
            marks = ", ".join(mark.text for mark in marks_of(row, verdict))
            lines.append([wording.subject(row), row["strategy"], *figures, marks])
    headers = ["case", "strategy", *(column.heading for column in columns), "result"]
    advice = _advice(advice_for_run(results, found, wording))
    return [*advice, *([_list(broken)] if broken else []), _table(headers, lines)]


def of_comparison(headline: str, regressions: Sequence[str]) -> list[str]:
    """The blocks of the summary of two runs."""
    return [f"**{_text(headline)}**", *([_list(regressions)] if regressions else [])]


def write_summary(path: Path, blocks: Iterable[str]) -> None:
    """Write the blocks as one file."""
    with writing(path) as file:
        file.write("\n\n".join([MARK, *blocks]) + "\n")


def _advice(advice: Advice) -> list[str]:
    return [f"**{_text(advice.headline)}**", *map(_text, advice.paragraphs)]


def _text(text: str) -> str:
    """Users' names stay text, and mention nobody."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(printable(text).split()))
    return escaped.replace("@", "@\u200b").replace("://", ":\u200b//")


def _list(lines: Sequence[str]) -> str:
    return "\n".join(f"- {_text(line)}" for line in lines[:_MOST_LINES]) + _more(lines)


def _table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [map(_text, headers), ["---"] * len(headers)]
    lines += [map(_text, row) for row in rows[:_MOST_LINES]]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) + _more(rows)


def _more(items: Sequence[object]) -> str:
    left = len(items) - _MOST_LINES
    return f"\n\nThere are {left:,} more." if left > 0 else ""
