"""What a row says of the phone beyond its inferences: the cold start, and throttling."""

import math
from typing import NamedTuple

from devices.heat import Rhythm
from devices.processor import processor_of
from profiler.engine.tally import Tally
from profiler.results.rows import Throttling
from profiler.scenario.schema import Scenario
from protocol.host import Work


class ColdStart(NamedTuple):
    """What loading the model takes. None is not known."""

    seconds: float | None = None
    joules: float | None = None


def cold_start(scenario: Scenario, load: Work) -> ColdStart:
    """The price of a strategy's load, as a step on a phone that has been at rest."""
    if not any(load):
        return ColdStart(0.0, 0.0)
    device = scenario.device
    cost = processor_of(device).after(math.inf)[load]
    meanwhile_w = device.awake_w + (device.idle_w if scenario.energy == "total" else 0.0)
    return ColdStart(cost.seconds, cost.unit_j + cost.storage_j + cost.seconds * meanwhile_w)


def throttling(scenario: Scenario, tally: Tally, begun: int) -> Throttling | None:
    """None if the phone was not slowed, and would not be if it went on at this pace for ever."""
    heat = scenario.device.heat
    counts = tally.counts
    if not (heat and counts.dose_s):
        return None
    workload = scenario.workload
    cool_s = counts.occupied_s - counts.held_s
    span_s = tally.window_s - counts.held_s
    if workload.loop == "open":
        span_s = max(begun * workload.interval_s, cool_s)
    rhythm = Rhythm(counts.dose_s / begun, counts.heating_s / begun, span_s / begun)
    in_run = tally.throttled_s is not None
    after_s = tally.throttled_s if in_run else rhythm.throttles_after_s(heat)
    if after_s is None:
        return None
    return {
        "in_run": in_run,
        "after_s": after_s,
        "slowdown": counts.occupied_s / cool_s,
        "sustained_pace": rhythm.sustained_pace,
    }
