"""The tables and sentences that hold all that a run found."""

from collections.abc import Callable

from devices.specs.base import Entry
from devices.specs.units import SIZE
from profiler.base.subsets import evenly
from profiler.report import crossovers, numbers
from profiler.report.candidates import capped
from profiler.report.cases import PLACES
from profiler.report.constants import constants
from profiler.report.document import Block, Bullets, Cells, TableRow, TextTable
from profiler.report.run import Run
from profiler.report.summary import failure_of
from profiler.report.verdicts import lead, verdict_of
from profiler.results.constant_names import plain_names
from profiler.results.findings import TIE, Cuts, Front, FrontPoint, PricedCut, Verdict
from profiler.results.metrics import JUDGED, METRICS, Metric, contests_of
from profiler.results.rows import Row, estimates_of
from profiler.scenario.settings import setting_at

MOST_DRAWN = 3
"""So many cases have their cuts or their fronts shown."""
_MOST_CASES = 100
_MOST_PASSAGES = 24
_MOST_ENTRIES = 8
_LEAST_MARGIN = 5e-4
"""An interval that is narrower than this share of its mean is not shown."""


def notes(run: Run) -> list[Block]:
    """List the cases that failed, and the notes that are not shown with the advice."""
    said = [note for note in run.results.notes if note not in run.results.warnings]
    failed = capped([failure_of(run, error) for error in run.results.errors])
    return [Bullets("", said), *failed] if said else failed


def verdicts(run: Run) -> list[Block]:
    """Spell out each answer."""
    shown = evenly(run.answers, _MOST_PASSAGES)
    said = [Bullets(run.wording.subject(one.subject), verdict_of(run, one)) for one in shown]
    return [numbers.shown_of(shown, run.answers), *(one for one in said if one.sentences)]


def flips(run: Run) -> list[Block]:
    """Say where the answer flips, if that was searched for."""
    said = crossovers.passages(run.results.crossovers, run.wording, brief=True)
    return [numbers.shown_of(said[:_MOST_PASSAGES], said), *said[:_MOST_PASSAGES]]


def figures(run: Run, *, has_room: bool) -> list[Block]:
    """List the rows. Unless it `has_room`, only the metrics that matter in them are shown."""
    rows = run.results.rows
    offloaded = METRICS["offloaded"]
    is_shared = any(0 < share < 1 for share in offloaded.known_in(rows))
    metrics = [
        metric
        for metric in METRICS.values()
        if has_room or metric.matters_in(rows) or (metric is offloaded and is_shared)
        if any(metric.known_in(rows))
    ]

    def cells(row: Row, verdict: Verdict) -> tuple[Cells, Cells]:
        own = {"cut": str(row["cut"]) if row["strategy"] == "split" and "cut" in row else ""}
        own["chance"] = numbers.chance(row.get("chance"), row.get("draws"))
        own |= {metric.heading: _with_margin(metric, row) for metric in metrics}
        if "output_shift" in row:
            own["output moves"] = numbers.percent(row["output_shift"]["relative"])
        return own, {"result": ", ".join(marks_of(row, verdict))}

    key = "Figures are for each inference. The sign ± gives the 95% confidence interval."
    if run.decision and not run.scenario.server.is_personal:
        key += " Each phone is alone on an empty server."
    return _by_row(run, cells, key)


def ranges(run: Run) -> list[Block]:
    """Say where each model runs, how its time there is known, and how far off each row may be."""

    def cells(row: Row, verdict: Verdict) -> tuple[Cells, Cells]:
        ends = row.get("ranges", {})
        shown = [one for one in METRICS.values() if one.best or one.name in verdict["limits"]]
        known = [one for one in shown if any(ends.get(one.name, ()))]
        timed = [one for one in estimates_of(row) if one["seconds"]]
        ways = {(one["side"], one["unit"], one["precision"], one["method"]): None for one in timed}
        methods = " + ".join(f"{unit} {precision}, {method}" for _, unit, precision, method in ways)
        spans = {one.heading: numbers.span(one, ends[one.name]) for one in known}
        return spans, {"timed as": methods}

    is_known = any(row.get("ranges") or estimates_of(row) for row in run.results.rows)
    key = "A range holds nine in ten of the draws of the unknown constants."
    return _by_row(run, cells, key) if is_known else []


def load(run: Run) -> list[Block]:
    """List the queues and the load, if the run models a fleet."""
    queue = f"{run.scenario.device.noun} queue"

    def cells(row: Row, _: Verdict) -> tuple[Cells, Cells]:
        return {
            queue: numbers.seconds(row["latency_parts_s"].get("queue") or None),
            "server queue": numbers.seconds(row["latency_parts_s"].get("server_queue") or None),
            "server load": numbers.percent(row["load"]["server"] or None),
            "channel load": numbers.percent(row["load"]["channel"] or None),
            "late": numbers.percent(row["missed_deadline"]),
        }, {}

    is_fleet = run.scenario.workload.phones > 1 or "workload.phones" in run.paths
    key = (
        "These are the mean wait in each queue, the work offered as a share of capacity, "
        "and the share of inferences that took longer than the p95 limit."
    )
    return _by_row(run, cells, key) if is_fleet and run.results.mode != "measured" else []


def steps(run: Run) -> list[Block]:
    """List where a measured run's time went."""

    def cells(row: Row, _: Verdict) -> tuple[Cells, Cells]:
        on_server = {f"server {name}": took for name, took in (row["server_parts_s"] or {}).items()}
        parts_s = row["latency_parts_s"] | on_server
        where = [f"{name} {numbers.seconds(took)}" for name, took in parts_s.items() if took]
        used = {"CPU": numbers.seconds(row["cpu_s"]), "memory": SIZE.show(row["rss_bytes"])}
        return used, {"where": ", ".join(where)}

    key = "The server's steps are inside the exchange."
    return _by_row(run, cells, key) if run.results.mode == "measured" else []


def cuts(run: Run) -> list[Block]:
    """List every cut of a few cases."""
    shown = evenly(run.results.cuts, MOST_DRAWN)
    blocks: list[Block] = []
    for found in shown:
        lines = []
        for cut in found["cuts"]:
            names = {"cut": str(cut["cut"]), "after": str(cut["after"])}
            sent = {"sent": numbers.figure(METRICS["sent"], cut["sent_bytes"])}
            lines.append(TableRow(names, sent | _judged(cut), {"result": _cut_result(found, cut)}))
        blocks.append(TextTable(lines, f"The cuts of {run.wording.subject(found)}", is_folded=True))
        blocks.append(" ".join(crossovers.moves(found, run.wording)))
    key = f"A cut is the number of layers on the scenario's {run.scenario.device.noun}. These figures are predicted."
    return [key, numbers.shown_of(shown, run.results.cuts), *blocks] if shown else []


def fronts(run: Run) -> list[Block]:
    """List what accuracy costs in a few cases: each strategy, and the thresholds worth having."""
    shown = evenly(run.results.fronts, MOST_DRAWN)
    blocks: list[Block] = [numbers.shown_of(shown, run.results.fronts)]
    for front in shown:
        lines = []
        for point in sorted(front["points"], key=lambda point: point["accuracy"] or 0):
            if point["threshold"] is None or point["on_front"] or point == front["best"]:
                threshold = point["threshold"]
                own = {"threshold": "" if threshold is None else f"{threshold:.12g}"}
                own["by server"] = numbers.percent(point["offloaded"])
                own["accuracy"] = numbers.percent(point["accuracy"])
                result = {"result": _point_result(front, point)}
                lines.append(
                    TableRow({"strategy": point["strategy"]}, own | _judged(point), result)
                )
        blocks.append(
            TextTable(lines, f"The points of {run.wording.subject(front)}", is_folded=True)
        )
        blocks.append(
            f"Accuracy is over {front['inputs']:,} inferences on held-out rows. A threshold that "
            "is chosen on those same rows looks better than it is, so leave a margin."
        )
    return blocks


def assumptions(run: Run) -> list[Block]:
    """Say which assumed constants the figures rest on."""
    names = "; ".join(plain_names(run.results.assumed, run.scenario.device.noun))
    sentence = (
        f"These figures rest on constants that are assumed, not measured: {names}. "
        "The command `devices show` gives the source of each, for a machine or a link that you name."
    )
    return [sentence] if names else []


def sources(run: Run) -> list[Block]:
    """List the constants of each machine and link, with their sources."""
    used = []
    for place in PLACES:
        parse = setting_at(run.scenario, place).parse
        for grid in run.scenario.sweep or ({},):
            written = run.results._entries.get(place) or grid.get(place)
            entries = map(parse, written) if written else [getattr(run.scenario, place)]
            used += [(place, entry) for entry in entries if (place, entry) not in used]
    key = (
        "Each constant is measured, published or assumed. Its range says how many times smaller "
        "or larger it may really be. Constants that are zero are left out."
    )
    if run.results.mode == "measured":
        key += " They did not shape the measured times, only the modelled energy and battery."
    shown = used[:_MOST_ENTRIES]
    tables = [_constants(run, place, entry) for place, entry in shown]
    return [key, numbers.shown_of(shown, used, "machines and links"), *tables]


def marks_of(row: Row, verdict: Verdict) -> list[str]:
    """Say what a row wins, what went wrong in it, and whether it meets the budget."""
    marks = list(row["problems"])
    for metric, contest in contests_of(verdict).items():
        if contest["best"] == row["strategy"] and contest["runner_up"]:
            mark = f"{metric.name} tie" if contest["winner"] == TIE else lead(contest, metric)
            marks.append(mark + "?" * contest.get("too_close_to_call", False))
    if row["failed"] and not row["problems"]:
        marks.append(f"{row['failed']:,} failed")
    if row["fallbacks"]:
        marks.append(f"{row['fallbacks']:,} fell back")
    throttling = row.get("throttling")
    if throttling:
        verb = "throttles" if throttling["in_run"] else "would throttle"
        marks.append(f"{verb} after {numbers.seconds(throttling['after_s'])}")
    if row["passes"] is not None and not row["problems"]:
        unmet = numbers.series([METRICS[name].heading for name in row["unmet"]])
        mark = "passes" if row["passes"] else f"fails {unmet}".strip()
        marks.append(mark + "?" * bool(row.get("undecided")))
    return marks


def _by_row(
    run: Run, cells: Callable[[Row, Verdict], tuple[Cells, Cells]], key: str
) -> list[Block]:
    """A table with a line for each row. `cells` gives its figures and its words."""
    shown = evenly(run.groups, _MOST_CASES)
    lines = [
        TableRow(run.names(row) | {"strategy": row["strategy"]}, *cells(row, verdict))
        for verdict, rows in shown
        for row in rows
    ]
    return [key, numbers.shown_of(shown, run.groups), TextTable(lines)] if lines else []


def _with_margin(metric: Metric, row: Row) -> str:
    figure = numbers.figure(metric, metric.of(row))
    margin = metric.margin(row)
    if margin < _LEAST_MARGIN:
        return figure
    return f"{figure} ± {numbers.percent(numbers.rounded(margin, 2))}"


def _judged(point: PricedCut | FrontPoint) -> Cells:
    return {metric.heading: numbers.figure(metric, metric.of_cut(point)) for metric in JUDGED}


def _cut_result(found: Cuts, cut: PricedCut) -> str:
    marks = [str(METRICS[name].best) for name, best in found["best"].items() if best == cut["cut"]]
    if marks and cut["passes"] and any(other["passes"] is False for other in found["cuts"]):
        marks[-1] += " that passes"
    if not marks and cut["pareto"]:
        marks.append("Pareto")
    if cut["passes"] is False:
        marks.append("fails")
    return ", ".join(cut["problems"] or marks)


def _point_result(front: Front, point: FrontPoint) -> str:
    marks = [] if point["passes"] is None else ["passes" if point["passes"] else "fails"]
    if point == front["best"]:
        marks = ["the best that passes"]
    elif not point["on_front"]:
        marks.append("another is as accurate for less")
    return ", ".join(point["problems"] or marks)


def _constants(run: Run, place: str, entry: Entry) -> TextTable:
    # Results spell out every default, and a default must not take the source of its group.
    without_defaults = entry.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    swept = tuple(f"{path}." for path in run.paths if path != place)
    lines = []
    above = None
    for constant in constants(entry.model_validate(without_defaults)):
        if f"{place}.{constant.path}.".startswith(swept):
            lines.append(TableRow({"constant": constant.path}, {}, {"value": "swept"}))
            above = None
        elif constant.value or constant.value is False:
            cited = constant._replace(source=entry.sources.get(constant.path) or constant.source)
            source = "as above" if cited.source and cited.citation == above else cited.citation
            words = cited.cells | {"source": source or ""}
            lines.append(TableRow({"constant": words.pop("constant")}, {}, words))
            above = cited.citation
    title = f"{place.capitalize()}: {entry.name or 'custom'}. {entry.description or ''}"
    return TextTable(lines, title.strip(), is_folded=True)
