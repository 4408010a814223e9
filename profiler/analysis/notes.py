"""The notes that a study's own rows call for."""

import math
from collections.abc import Iterator, Sequence

from devices.network.trace_units import trace_notes, trace_warnings
from devices.specs.units import TIME
from profiler.analysis.evaluation import Evaluation
from profiler.base.notes import Note, warning
from profiler.results.document import Results, subject_key
from profiler.results.rows import Mode, Row, Subject, Throttling
from profiler.scenario.schema import Scenario
from profiler.sweeps.inputs import absence_note
from profiler.sweeps.tasks import Task

_ENOUGH_SPELLS = 100
"""With these, about five spells lie beyond p95."""


def notes_on_case(mode: Mode, task: Task, rows: Sequence[Row]) -> Iterator[Note]:
    """Those of one case and dataset."""
    scenario = task.case.scenario
    absence = absence_note(task)
    if absence:
        yield Note(absence)
    for row in rows:
        if "simulated_because" in row:
            yield Note(
                f"Some rows were simulated, not predicted, because {row['simulated_because']}."
            )
        if "battery" in row["failures"]:
            yield Note(
                "A battery is never charged during a run. "
                "To keep it from dying, lower workload.inferences."
            )
    if any(row["bytes_up"] for row in rows):
        yield from map(Note, _on_link(mode, scenario, rows))
        for way in () if mode == "measured" else ("up", "down"):
            yield from map(warning, trace_warnings(scenario.link, way))
    is_traced = scenario.link.trace
    is_one_run = mode != "measured" and scenario.workload.replications == 1
    if is_one_run and (is_traced or scenario.workload.phones > 1):
        why = (
            "The trace always starts at the same place"
            if is_traced
            else "One run of a fleet varies"
        )
        yield Note(
            f"{why}, so the intervals may be too narrow; workload.replications=10 gives sound ones."
        )
    if not scenario.workload.session and any(row["battery_per_day"] is not None for row in rows):
        yield Note(
            "Daily battery use assumes constant use, around the clock. "
            "For shorter use, set workload.session."
        )


def _on_link(mode: Mode, scenario: Scenario, rows: Sequence[Row]) -> Iterator[str]:
    link = scenario.link
    if mode == "measured":
        if link.variations:
            yield (
                "link.vary has no effect on a measurement: the times are the real network's, "
                "and the radio's energy is counted at the link's median rates."
            )
        return
    for way in ("up", "down"):
        yield from trace_notes(link, way)
        if link.variations and getattr(link.trace, way, None):
            yield f"link.trace.{way} is played as it is; link.vary changes only the rest."
    if link.variations:
        # Each draw meets spells of its own, so a chance takes them in.
        if not any(row.get("ranges") for row in rows):
            yield from _on_spells(scenario, rows)
    elif link.spread and link.steady and not link.delays_s and scenario.require.latency_p95_s:
        yield (
            "require.latency_p95 was judged on a steady link, but real ones vary; "
            "--set link.vary=true adds the spread of RTT and rate."
        )


def _on_spells(scenario: Scenario, rows: Sequence[Row]) -> Iterator[str]:
    """Inferences in one spell are alike, so it is the number of spells that counts."""
    workload = scenario.workload
    lasts_s = max(one.lasts_s for one in scenario.link.variations)
    period_s = workload.interval_s
    if workload.loop == "closed":
        period_s += min(row["latency_s"]["mean"] or 0 for row in rows if row["bytes_up"])
        period_s /= workload.in_flight
    each_phone = min(1 + workload.inferences * period_s / lasts_s, workload.inferences)
    needed = math.ceil(_ENOUGH_SPELLS / (each_phone * workload.phones))
    if workload.replications < needed:
        yield (
            f"The link stays good or bad for about {TIME.show(lasts_s)}, and this run meets too "
            "few such spells to settle p95 or the intervals; "
            f"workload.replications={needed} meets enough."
        )


def notes_on_places(evaluations: Sequence[Evaluation]) -> Iterator[Note]:
    """For one segment of the users."""
    asking = [one for one in evaluations if one.row["bytes_up"]]
    if any(one.scenario.places and not one.survey for one in asking):
        yield warning(
            "This run is too large to try the users' places, so it judges everyone in the median "
            "place, and the share of users is not to be trusted. Use fewer cases or segments."
        )


def notes_on_run(results: Results, scenario: Scenario, *, is_for_users: bool) -> Iterator[Note]:
    """Those that speak of all the cases at once."""
    yield from map(Note, _on_heat(results.rows))
    if is_for_users:
        return
    require = scenario.require
    unchecked = ["require.cost_per_month"] * (require.cost_per_month_usd is not None)
    unchecked += ["require.users"] * (require.users not in (None, 1))
    if unchecked:
        yield warning(
            f"This is for one phone on one link, so it does not check {' or '.join(unchecked)}; "
            "`profiler decide` does."
        )
    elif scenario.population:
        yield Note("This is for one phone on one link; `profiler decide` takes the population.")
    for path in dict.fromkeys(path for grid in scenario.sweep for path in grid):
        if path != "seed" and _has_no_effect(results, path):
            yield Note(
                f"The sweep over {path} changes no figure: nothing in this scenario depends on it."
            )


def _has_no_effect(results: Results, path: str) -> bool:
    """Such as a rate whose place a trace has taken."""
    seen: dict[object, tuple[object, object]] = {}
    compared = False
    for verdict, rows in results.groups():
        rest = {key: value for key, value in verdict["case"].items() if key != path}
        subject = Subject(case=rest, dataset=verdict["dataset"])
        value = verdict["case"].get(path)
        figures = [verdict["choice"], *({**row, "case": None} for row in rows)]
        first_value, first_figures = seen.setdefault(subject_key(subject), (value, figures))
        if first_figures != figures:
            return False
        compared |= first_value != value
    return compared


def _on_heat(rows: Sequence[Row]) -> Iterator[str]:
    """For each strategy, a note on its rows that throttle, and one on those that would."""
    groups: dict[tuple[str, bool], list[Throttling]] = {}
    for row in rows:
        throttling = row["throttling"]
        if throttling:
            groups.setdefault((row["strategy"], throttling["in_run"]), []).append(throttling)
    for (strategy, _), found in groups.items():
        soonest = min(found, key=lambda throttling: throttling["after_s"])
        of_strategy = sum(row["strategy"] == strategy for row in rows)
        note = _on_throttling(strategy, soonest)
        if of_strategy > 1:
            note += f" This is the soonest case; it applies to {len(found):,} of {of_strategy:,}."
        yield note


def _on_throttling(strategy: str, throttling: Throttling) -> str:
    after = TIME.show(throttling["after_s"])
    if throttling["in_run"]:
        note = (
            f"With `{strategy}` the phone throttles after {after}, so this run's inferences take "
            f"{throttling['slowdown']:.3g} times as long as on a cool phone."
        )
    else:
        note = (
            f"With `{strategy}` this run ends before the phone is hot, but constant use at this "
            f"pace would throttle it after about {after}; raise workload.inferences to see that."
        )
    if throttling["sustained_pace"] < 1:
        note += f" Once hot, it can keep up {throttling['sustained_pace']:.0%} of the pace."
    return note
