"""Adds to results what only a report needs: timelines, and a predicted map of winners.

How much is made follows from the scenario alone, never from the clock, so that the same run gives
the same file.
"""

import math
from typing import cast

from profiler.base.errors import InputError
from profiler.engine.choosing import setup_for
from profiler.engine.effort import OverBudget
from profiler.engine.timeline import Inference, replay
from profiler.models.kinds import models_of
from profiler.models.layered.spreads import without_spread
from profiler.models.setup import PRICED
from profiler.results.document import Results, numeric_paths, subject_key
from profiler.results.findings import Group, Pulse, Span, Timeline, WinnerMap
from profiler.results.metrics import JUDGED, Metric
from profiler.results.rows import Row, Subject
from profiler.scenario.cases import Case, cases
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import value_at, with_value, with_values
from profiler.studies.axis import Axis
from profiler.studies.judging.verdicts import contest, distinct
from profiler.studies.probe import Allowance, effort, is_noisy, probe
from profiler.sweeps.tasks import Task, describe

_MOST_LINKS = 2
_MOST_WARMUP = 20
_CALMED = {"workload.phones": 1, "workload.arrivals": "periodic"}
_STEADY = {"link.loss": 0.0, "link.jitter": 0.0, "link.outages": (), "link.vary": False}
_MAP = Allowance(total=500_000, most_at_once=20_000)
_MAP_PREDICTIONS = 1000
_MAP_SIDES = range(5, 15)
"""The points that a map may have along each side."""
_MAP_INFERENCES = 20
_ANSWER = "model.answer_tokens"


def illustrate(results: Results, scenario: Scenario) -> None:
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
    for group in sorted(results.groups(), key=_distance):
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
        if results.maps or len(numeric_paths(results.verdicts)) >= 2:
            continue
        try:
            found = _map(subject, task)
        except OverBudget:
            results.note(
                "The report has no map of winners, as it would take long; "
                "a sweep over two settings gives one."
            )
            continue
        if found:
            results.maps.append(found)


def _distance(group: Group) -> float:
    """The closer the race on latency, the more there is to see."""
    return group.verdict["latency"]["ratio"] or math.inf


def _task_of(subject: Subject, scenario: Scenario) -> Task:
    def is_meant(case: Case) -> bool:
        candidate = Subject(case=case.values, dataset=subject["dataset"])
        return subject_key(candidate) == subject_key(subject)

    case = next(filter(is_meant, cases(scenario)))
    models = models_of(case.scenario)
    datasets = range(models.count)
    names = [models.name(dataset) for dataset in datasets]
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
    if row["strategy"] == "split" and "cut" in row:
        changes["model.cut"] = row["cut"]
    setup = setup_for(with_values(without_spread(scenario), changes), task.dataset, PRICED)
    taken: list[Inference] = []
    tail_left = replay(setup, row["strategy"], taken.append)
    (inference,) = taken
    zero_s = inference.start_s

    def shifted_span(span: Span) -> Span:
        name, start_s, end_s = span
        return Span(name, start_s - zero_s, end_s - zero_s)

    def shifted_pulse(pulse: Pulse) -> Pulse:
        part, start_s, end_s, joules = pulse
        return Pulse(part, start_s - zero_s, end_s - zero_s, joules)

    return {
        **subject,
        "strategy": row["strategy"],
        "phones": scenario.workload.phones,
        "took_s": inference.end_s - zero_s,
        "until_s": inference.until_s - zero_s,
        "energy_j": inference.energy_j,
        "failure": inference.failure,
        "steps": [shifted_span(span) for span in inference.steps],
        "power": [shifted_pulse(pulse) for pulse in inference.pulses],
        "tail_left": [shifted_pulse(pulse) for pulse in tail_left],
    }


def _map(subject: Subject, task: Task) -> WinnerMap | None:
    """None where there is no contest, or no quick prediction holds."""
    scenario = task.case.scenario
    strategies = _mapped_strategies(scenario)
    simplified = is_noisy(scenario)
    if simplified:
        scenario = with_values(without_spread(scenario), _CALMED | _STEADY)
    side = min(math.isqrt(int(_MAP_PREDICTIONS / effort(scenario))), _MAP_SIDES[-1])
    if len(strategies) < 2 or is_noisy(scenario) or side not in _MAP_SIDES:
        return None
    # A queue that never settles is priced to its end, so the cells at the edges would take long.
    inferences = min(scenario.workload.inferences, _MAP_INFERENCES)
    scenario = with_value(scenario, "workload.inferences", inferences)
    budget = _MAP.share(1)
    try:
        across, up = _map_axes(scenario)
        xs = across.grid(side)
        ys = up.grid(side)
        cells = []
        for y in ys:
            line = [up.at(across.at(scenario, x), y) for x in xs]
            cells.append([probe(cell, task.dataset, strategies, budget) for cell in line])
    except InputError:
        return None

    def winners(metric: Metric) -> list[list[str]]:
        return [[contest(rows, metric)["winner"] for rows in line] for line in cells]

    paths = [across.setting.path, up.setting.path]
    replaced = {*paths, *_STEADY}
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
    across = Axis.of(scenario, size_path or "link.up")
    if not size_path:
        across = Axis(across.setting, min(1e5, link.up_bps), across.high)
    rtt = Axis.of(scenario, "link.rtt").setting
    up = Axis(rtt, min(1e-3, link.rtt_s or 1), max(0.3, link.rtt_s))
    return across, up
