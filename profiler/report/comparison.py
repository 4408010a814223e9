"""Several sets of results side by side, each against the first."""

from collections.abc import Iterator

from profiler.base.picking import spread
from profiler.report.advice.record import counted
from profiler.report import numbers
from profiler.report.figures.drawing import (
    DASHED,
    GREY,
    MARKERS,
    Legend,
    Point,
    canvas,
    colour_of,
    finish,
    label,
    scale_metric,
)
from profiler.report.run import Run, shown_of
from profiler.report.document import Picture, Section, Table
from profiler.results.comparison import Pair, agreement, differences, pair_rows
from profiler.results.metrics import Metric

_MOST_ROWS = 200
_MOST_POINTS = 1000
_MOST_SETTINGS = 40


def comparison(first: Run, other: Run) -> Section:
    """Set the rows of one run against those of the first, and list the settings that differ."""
    title = f"{other.name} against {first.name}"
    settings = _settings(first, other)
    pairs = pair_rows(first.results, other.results)
    if not pairs:
        intro = "No rows have the same case, dataset and strategy, so none are compared."
        return Section(title, intro, tables=settings)
    shown = spread(pairs, _MOST_ROWS)
    intro = f"{len(pairs):,} rows have the same case, dataset and strategy in both."
    for run in (first, other):
        alone = len(run.results.rows) - len(pairs)
        if alone:
            intro += f" {alone:,} are only in {run.name}."
    intro += shown_of(len(shown), len(pairs), "pairs")
    metrics = [metric for metric in first.metrics if metric in other.metrics]
    pictures = [_parity(first, other, pairs, metric) for metric in metrics]
    return Section(title, intro, pictures, [_table(first, other, shown, metrics), *settings])


def _table(first: Run, other: Run, pairs: list[Pair], metrics: list[Metric]) -> Table:
    headers = ["case", "strategy"]
    for metric in metrics:
        headers += [f"{metric.name}, {first.name}", f"{metric.name}, {other.name}", "difference"]
    lines = []
    for pair in pairs:
        line = [first.wording.subject(pair.first), pair.first["strategy"]]
        for metric in metrics:
            line += [numbers.figure(metric, metric.of(row)) for row in pair]
            line.append(_signed(pair.difference(metric)))
        lines.append(line)
    return Table("", headers, lines, figures=range(2, len(headers)))


def _signed(share: float | None) -> str:
    if share is None:
        return numbers.BLANK
    # A small negative share would otherwise be written as -0.0%.
    return f"{round(share, 3) or 0.0:+,.1%}"


def _summary(first: Run, other: Run, pairs: list[Pair], metric: Metric) -> str:
    found = differences(pairs, metric)
    if not found:
        return "No pair of rows can be compared."
    text = (
        f"The differences run from {_signed(found.lowest)} to {_signed(found.highest)}; "
        f"their median size is {numbers.percent(round(found.median_size, 4))}."
    )
    winners = agreement(first.results, other.results, metric)
    if winners.cases:
        cases = counted(winners.cases, "case")
        text += f" The winner on {metric.name} is the same in {winners.same:,} of {cases}."
    return text


def _points(pairs: list[Pair], strategy: str, metric: Metric) -> list[Point]:
    points = []
    for pair in pairs:
        x = metric.of(pair.first)
        y = metric.of(pair.other)
        if pair.first["strategy"] == strategy and x is not None and y is not None:
            points.append((x, y))
    return spread(points, _MOST_POINTS)


def _parity(first: Run, other: Run, pairs: list[Pair], metric: Metric) -> Picture:
    figure = canvas(3.3)
    axes = figure.add_subplot()
    legend: Legend = {}
    values: list[float] = []
    for index, name in enumerate(first.strategies):
        points = _points(pairs, name, metric)
        if points:
            xs, ys = zip(*points, strict=True)
            marker = MARKERS[index % len(MARKERS)]
            colour = colour_of(name, first.strategies)
            legend[name] = axes.plot(xs, ys, marker, color=colour, ms=4.5, alpha=0.85)[0]
            values += xs + ys
    ends = [min(values, default=0), max(values, default=1)]
    legend["equal"] = axes.plot(ends, ends, color=GREY, lw=0.8, ls=DASHED, zorder=1)[0]
    scale_metric(axes, "x", values, metric)
    scale_metric(axes, "y", values, metric)
    axes.set(xlabel=label(first.name, 44), ylabel=label(other.name, 40))
    axes.grid()
    caption = _summary(first, other, pairs, metric)
    return finish(figure, "compared", f"Mean {metric.name} of each row", caption, legend)


def _leaves(tree: object, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(tree, dict):
        for key, value in tree.items():
            if key not in ("sources", "description"):
                yield from _leaves(value, f"{path}.{key}".lstrip("."))
    elif tree is not None:
        yield path, str(tree)


def _settings(first: Run, other: Run) -> list[Table]:
    ours = dict(_leaves(first.results.scenario))
    theirs = dict(_leaves(other.results.scenario))
    paths = [path for path in ours | theirs if ours.get(path) != theirs.get(path)]
    if not paths:
        return []
    rows = [
        [path, label(ours.get(path, numbers.BLANK), 60), label(theirs.get(path, numbers.BLANK), 60)]
        for path in paths[:_MOST_SETTINGS]
    ]
    title = f"Settings that differ: {len(paths):,}"
    if len(rows) < len(paths):
        title += f", of which the first {len(rows)}"
    return [Table(title, ["setting", first.name, other.name], rows, folded=len(rows) > 8)]
