"""Several sets of results side by side, each against the first."""

from collections.abc import Iterator, Sequence

from profiler.base.subsets import evenly
from profiler.report import numbers
from profiler.report.candidates import capped
from profiler.report.document import Advice, Block, Document, Picture, Section, TableRow, TextTable
from profiler.report.figures.style import DASHED, GREY, Plot, label, style_of
from profiler.report.run import Run
from profiler.report.summary import summary_of
from profiler.results.comparison import RowPair, agreement, differences, pair_rows
from profiler.results.document import subject_key
from profiler.results.metrics import JUDGED, Metric
from profiler.results.regressions import Regression

_MOST_ROWS = 200
_MOST_POINTS = 1000
_MOST_SETTINGS = 40
_MOST_WORSE = 5


def regression_line(found: Regression, run: Run) -> str:
    """Say what got worse, and by how much."""
    where = f"{found.row['strategy']} on {run.wording.subject(found.row)}"
    if found.replaces:
        earlier = run.wording.option(found.replaces["strategy"], found.replaces["case"])
        where += f", which is chosen in place of {earlier}"
    if found.metric is None:
        return f"{where}: {found.reason}."
    old, new = (numbers.figure(found.metric, value) for value in (found.old, found.new))
    return f"{where}: {found.metric.heading} went from {old} to {new}."


def regressions_document(old: Run, new: Run, worse: Sequence[str]) -> Document:
    """Sum up a check of one run against another."""
    advice = Advice(_worse(old, new, worse), "bad" if worse else "good")
    return Document(advice, sections=[Section("What got worse", capped(worse))] if worse else [])


def compared_advice(runs: Sequence[Run], worse: Sequence[str]) -> Advice:
    """Each run's headline is repeated here, since its own advice may start below the screen."""
    failures: list[str] = []
    remarks: list[str] = []
    for run in runs:
        advice = summary_of(run, run.answers, run.results.errors)
        (failures if advice.tone == "bad" else remarks).append(f"{run.name}: {advice.headline}")
    failures += worse[:_MOST_WORSE]
    if len(worse) > _MOST_WORSE:
        failures.append(f"There are {len(worse) - _MOST_WORSE:,} more.")
    is_same = all(_choices(run) == _choices(runs[0]) for run in runs)
    headline = f"The runs give {'the same' if is_same else 'different'} advice."
    if worse:
        headline = _worse(runs[0], runs[1], worse)
    return Advice(headline, "bad" if failures else "good", (), failures, remarks)


def comparison(first: Run, other: Run) -> Section:
    """Set the rows of one run against those of the first, and list the settings that differ."""
    pairs = pair_rows(first.results, other.results)
    intro = f"{len(pairs):,} rows have the same case, dataset and strategy in both."
    for run in (first, other):
        if len(run.results.rows) > len(pairs):
            intro += f" {len(run.results.rows) - len(pairs):,} are only in {run.name}."
    blocks: list[Block] = [intro]
    if pairs:
        shown = evenly(pairs, _MOST_ROWS)
        blocks += [_parity(first, other, pairs, metric) for metric in JUDGED]
        blocks += [TextTable([_line(first, other, pair) for pair in shown])]
        blocks.append(numbers.shown_of(shown, pairs, "pairs"))
    blocks += _settings(first, other)
    return Section(f"{other.name} against {first.name}", list(filter(None, blocks)))


def _worse(old: Run, new: Run, worse: Sequence[str]) -> str:
    amount = numbers.counted(len(worse), "figure") if worse else "No figure"
    return f"{amount} got worse from {old.name} to {new.name}."


def _choices(run: Run) -> set[object]:
    """What is advised in each case. A split at another cut is other advice."""
    return {
        (subject_key(answer.subject), run.option(one), frozenset(one.cuts), one.threshold)
        for answer in run.answers
        for one in answer.advised
    }


def _line(first: Run, other: Run, pair: RowPair) -> TableRow:
    figures = {}
    for metric in JUDGED:
        for run, row in zip((first, other), pair, strict=True):
            figures[f"{metric.name}, {run.name}"] = numbers.figure(metric, metric.of(row))
        figures[f"change in {metric.name}"] = _signed(pair.difference(metric))
    return TableRow(first.names(pair.first) | {"strategy": pair.first["strategy"]}, figures)


def _signed(share: float | None) -> str:
    # A small negative share would otherwise be written as -0.0%.
    return numbers.BLANK if share is None else f"{round(share, 3) or 0.0:+,.1%}"


def _parity(first: Run, other: Run, pairs: list[RowPair], metric: Metric) -> Picture:
    plot = Plot(3.3)
    values: list[float] = []
    for name in first.strategies:
        own = [metric.known_in(pair) for pair in pairs if pair.first["strategy"] == name]
        points = evenly([point for point in own if len(point) == 2], _MOST_POINTS)
        plot.mark(name, points, ms=4.5, alpha=0.85, **style_of(name, first.strategies))
        values += [value for point in points for value in point]
    ends = [min(values, default=0), max(values, default=1)]
    plot.mark("equal", [(end, end) for end in ends], color=GREY, lw=0.8, ls=DASHED, zorder=1)
    plot.scale("x", values, metric, label(first.name, 44))
    plot.scale("y", values, metric, label(other.name, 40))
    plot.axes.grid()
    caption = "No pair of rows can be compared."
    found = differences(pairs, metric)
    if found:
        caption = (
            f"The differences run from {_signed(found.lowest)} to {_signed(found.highest)}; "
            f"their median size is {numbers.percent(round(found.median_size, 4))}."
        )
    winners = agreement(first.results, other.results, metric)
    if winners.cases:
        cases = numbers.counted(winners.cases, "case")
        caption += f" The winner on {metric.name} is the same in {winners.same:,} of {cases}."
    return plot.finish("compared", f"Mean {metric.name} of each row", caption)


def _leaves(tree: object, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(tree, dict):
        for key, value in tree.items():
            if key not in ("sources", "description"):
                yield from _leaves(value, f"{path}.{key}".lstrip("."))
    elif tree is not None:
        yield path, str(tree)


def _settings(first: Run, other: Run) -> list[Block]:
    ours = dict(_leaves(first.results.scenario))
    theirs = dict(_leaves(other.results.scenario))
    paths = [path for path in ours | theirs if ours.get(path) != theirs.get(path)]
    lines = []
    for path in paths[:_MOST_SETTINGS]:
        old, new = (label(side.get(path, "not set"), 60) for side in (ours, theirs))
        lines.append(TableRow({"setting": path}, {}, {first.name: old, other.name: new}))
    table = TextTable(lines, f"Settings that differ: {len(paths):,}", is_folded=len(lines) > 8)
    return [table, numbers.shown_of(lines, paths, "settings")] if lines else []
