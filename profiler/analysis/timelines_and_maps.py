"""Adds to results what only a report needs: timelines, and a predicted map of winners.

How much is made follows from the scenario alone, never from the clock, so that the same run gives
the same file.
"""

import math
from collections.abc import Iterable
from typing import TypeVar, cast

from profiler.analysis.axis import Axis
from profiler.analysis.cuts_and_thresholds import cuts_to_try, setup_of
from profiler.analysis.quick_rows import is_noisy, quick_rows
from profiler.analysis.short_runs import calmed
from profiler.analysis.winners import winner_of
from profiler.base.errors import InputError
from profiler.engine.timeline import Inference, replay
from profiler.models.kinds import models_of
from profiler.models.layered.spreads import without_spread
from profiler.models.setup import PRICED
from profiler.results.document import Results, numeric_paths, subject_key
from profiler.results.findings import Group, Pulse, Span, Timeline, WinnerMap
from profiler.results.metrics import JUDGED, Metric
from profiler.results.rows import Row, Subject, distinct
from profiler.scenario.cases import Case, cases
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import value_at, with_value, with_values
from profiler.sweeps.tasks import Task, describe

S = TypeVar("S", Span, Pulse)

_MOST_LINKS = 2
_MOST_WARMUP = 20
_CALMED = {"workload.phones": 1, "workload.arrivals": "periodic"}
_STEADIED = ("link.loss", "link.jitter", "link.outages", "link.vary")
_MAP_ROWS = 2000
_MAP_SIDES = range(5, 15)
"""The points that a map may have along each side."""
_MAP_INFERENCES = 20
_ANSWER = "model.answer_tokens"


def illustrated(results: Results, scenario: Scenario) -> None:
    """Measured results get nothing: the scenario's link did not shape them."""
    if results.mode == "measured":
        return
    # This tries settings that nobody asked for. If one fails, the rows are still sound.
    try:
        _illustrate(results, scenario)
    except (Exception, SystemExit) as error:
        why = describe(scenario, error)
        results.note(f"The report's timelines and map are incomplete, as one failed: {why}")


def _illustrate(results: Results, scenario: Scenario) -> None:
    closest: dict[str, Group] = {}
    # The closer the race on latency, the more there is to see.
    for group in sorted(
        results.groups(), key=lambda one: one.verdict["latency"]["ratio"] or math.inf
    ):
        closest.setdefault(repr(group.verdict["case"].get("link")), group)
    results.timelines = []
    results.maps = []
    for verdict, rows in list(closest.values())[:_MOST_LINKS]:
        task = _task_of(verdict, scenario)
        alone = {path: value for path, value in verdict["case"].items() if path not in _CALMED}
        subject = Subject(case=alone, dataset=verdict["dataset"])
        for row in distinct(rows):
            if row["completed"]:
                results.timelines.append(_timeline(subject, task, row))
        if not results.maps and len(numeric_paths(results.verdicts)) < 2:
            results.maps += filter(None, [_map(subject, task)])


def _task_of(subject: Subject, scenario: Scenario) -> Task:
    def is_meant(case: Case) -> bool:
        candidate = Subject(case=case.values, dataset=subject["dataset"])
        return subject_key(candidate) == subject_key(subject)

    case = next(filter(is_meant, cases(scenario)))
    models = models_of(case.scenario)
    names = [models.name(dataset) for dataset in range(models.count)]
    return Task(case, names.index(subject["dataset"]))


def _timeline(subject: Subject, task: Task, row: Row) -> Timeline:
    """The first measured inference of one phone at a steady pace, with times from its start."""
    scenario = task.case.scenario
    changes = _CALMED | {
        "workload.replications": 1,
        "workload.inferences": 1,
        "workload.session": None,
        "workload.warmup": min(scenario.workload.warmup, _MOST_WARMUP),
    }
    alone = with_values(without_spread(scenario), changes)
    setup = setup_of(task.of(alone), row, PRICED)
    taken: list[Inference] = []
    tail_left = replay(setup, row["strategy"], taken.append)
    (inference,) = taken
    zero_s = inference.start_s

    def shifted(stretches: Iterable[S]) -> list[S]:
        return [
            one._replace(start_s=one.start_s - zero_s, end_s=one.end_s - zero_s)
            for one in stretches
        ]

    return {
        **subject,
        "strategy": row["strategy"],
        "phones": scenario.workload.phones,
        "took_s": inference.end_s - zero_s,
        "until_s": inference.until_s - zero_s,
        "energy_j": inference.energy_j,
        "failure": inference.failure,
        "steps": shifted(map(Span._make, inference.steps)),
        "power": shifted(map(Pulse._make, inference.pulses)),
        "tail_left": shifted(map(Pulse._make, tail_left)),
    }


def _map(subject: Subject, task: Task) -> WinnerMap | None:
    """None where there is no contest, or no quick prediction holds."""
    scenario = task.case.scenario
    strategies = _mapped_strategies(scenario)
    simplified = is_noisy(scenario)
    scenario = calmed(scenario)
    if len(strategies) < 2 or is_noisy(scenario):
        return None
    # A queue that never settles is priced to its end, so the cells at the edges would take long.
    inferences = min(scenario.workload.inferences, _MAP_INFERENCES)
    scenario = with_value(scenario, "workload.inferences", inferences)
    cuts = cuts_to_try(task.of(scenario)) if "split" in strategies else []
    side = min(math.isqrt(_MAP_ROWS // (len(strategies) + len(cuts))), _MAP_SIDES[-1])
    if side not in _MAP_SIDES:
        return None
    try:
        across, up = _map_axes(scenario)
        xs = across.grid(side)
        ys = up.grid(side)
        cells = []
        for y in ys:
            line = [up.at(across.at(scenario, x), y) for x in xs]
            cells.append([quick_rows(cell, task.dataset, strategies, cuts=cuts) for cell in line])
    except InputError:
        return None

    def winners(metric: Metric) -> list[list[str]]:
        return [[winner_of(rows, metric) for rows in line] for line in cells]

    paths = [across.setting.path, up.setting.path]
    replaced = {*paths, *_STEADIED}
    found = {
        "case": {path: value for path, value in subject["case"].items() if path not in replaced},
        "dataset": subject["dataset"],
        "over": paths,
        "x": xs,
        "y": ys,
        "here": [value_at(scenario, path) for path in paths],
        "simplified": simplified,
    }
    return cast(WinnerMap, found | {metric.name: winners(metric) for metric in JUDGED})


def _mapped_strategies(scenario: Scenario) -> tuple[str, ...]:
    """The rivals of a layered model's lone `split` are its two end cuts."""
    strategies = models_of(scenario).strategies
    if strategies == ("split",) and models_of(scenario).range_of("model.cut"):
        return ("device", "split", "server")
    return strategies


def _map_axes(scenario: Scenario) -> tuple[Axis, Axis]:
    """Across goes an answer's length, the model's size, or the uplink's rate. Up goes the RTT."""
    link = scenario.link
    models = models_of(scenario)
    size_path = _ANSWER if models.range_of(_ANSWER) else models.size_path
    if link.events:
        across = Axis.of(scenario, size_path or "link.packets_per_event")
        return across, Axis.of(scenario, "link.interval")
    across = Axis.of(scenario, size_path or "link.up")
    if not size_path:
        across = Axis(across.setting, min(1e5, link.up_bps), across.high)
    rtt = Axis.of(scenario, "link.rtt").setting
    up = Axis(rtt, min(1e-3, link.rtt_s or 1), max(0.3, link.rtt_s))
    return across, up
