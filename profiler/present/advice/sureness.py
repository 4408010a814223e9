"""How sure one case's recommendation is, in words."""

from profiler.present.findings import numbers
from profiler.present.findings.names import plain_names
from profiler.present.findings.verdicts import flip_sentence
from profiler.results.findings import Doubt
from profiler.results.metrics import METRICS, Metric
from profiler.results.rows import Row
from profiler.studies.judging.recommending import Recommendation, Sureness, unsettled

KNOWN_ERROR = "the known error of the model's estimated time and power"
MEASURED = "The times were measured on this machine, and a phone's will differ."


def how_sure(found: Recommendation) -> str:
    """Say what could overturn it. It claims no more than was tested."""
    level = found.sureness
    flip = found.flip
    if level == Sureness.CLOSE:
        return f"This is too close to call: {_closeness(found)}"
    if level == Sureness.FRAGILE and flip:
        return f"This may not hold: {flip_sentence(flip.flip, flip.metric)}."
    if level == Sureness.FIRM and flip:
        return f"This is fairly sure: {flip_sentence(flip.flip, flip.metric)}."
    if level == Sureness.FIRM:
        return "This is fairly sure: no single constant changes it, even if it is far off."
    if level == Sureness.IN_RANGE:
        return f"This holds across {KNOWN_ERROR}."
    return _untested(found)


def _untested(found: Recommendation) -> str:
    rows = found.group.rows
    if rows[0].get("mode") == "measured":
        return MEASURED
    if not (found.picks or found.nearest):
        return ""
    tightest = next(iter(found.margins), None)
    if found.chosen and tightest and 0 < tightest.use < 1 and not tightest.metric.higher_is_better:
        return (
            f"It would miss if its real {tightest.metric.words} were "
            f"{numbers.times(1 / tightest.use)} this estimate."
        )
    return "This was not tested against errors in the constants."


def _closeness(found: Recommendation) -> str:
    chosen = found.chosen
    if chosen and unsettled(chosen, found.limits):
        return f"it may miss, as {_reach(chosen, found)}."
    if found.hopeful:
        row = found.hopeful[0]
        return f"{row['strategy']} may meet the budget, as {_reach(row, found)}."
    doubts = {metric: metric.contest_in(found.contests)["doubt"] for metric in found.doubted}
    rivals: dict[str, list[Metric]] = {}
    for metric, doubt in doubts.items():
        rivals.setdefault(doubt["rival"], []).append(metric)
    clauses = [
        f"{rival} may win on {numbers.series([metric.name for metric in metrics])}"
        for rival, metrics in rivals.items()
    ]
    return f"{', and '.join(clauses)}. To settle it, measure {_unknowns(list(doubts.values()))}."


def _reach(row: Row, found: Recommendation) -> str:
    """How far the figure that is in doubt could move."""
    metric = METRICS[unsettled(row, found.limits)[0]]
    if metric.name in row.get("undecided", ()):
        ends = row["ranges"][metric.name]
        return f"its {metric.words} could be {numbers.span(metric, ends)}"
    return f"{row['completed']:,} inferences are too few to be sure of its {metric.words}"


def _unknowns(doubts: list[Doubt]) -> str:
    machines = [one["device"] or "your machine" for doubt in doubts for one in doubt["measure"]]
    machines = list(dict.fromkeys(machines))
    times = [f"the model's time on {numbers.series(machines)}"] if machines else []
    powers = plain_names([path for doubt in doubts for path in doubt["powers"]])
    return ", and ".join([*times, *powers])
