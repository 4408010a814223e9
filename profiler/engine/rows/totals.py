"""Sums a run up as a row of results."""

from collections.abc import Mapping
from typing import NamedTuple

from devices import battery
from profiler.engine.rows.feasibility import Usage, judged
from profiler.engine.rows.phone_figures import ColdStart, cold_start, throttling
from profiler.engine.rows.spread import Interval, Spread
from profiler.engine.rows.streams import stream_figures
from profiler.engine.tally import Tally
from profiler.models.setup import Setup
from profiler.results.rows import Mode, ProcessFigures, Row
from profiler.scenario.schema import Scenario
from protocol.strategy import Strategy, footprint_of

_DAY_S = 86_400


class StrategyRun(NamedTuple):
    """What a mode hands over when it has run one strategy."""

    mode: Mode
    strategy: str
    instance: Strategy
    """One phone's."""
    tally: Tally
    spread: Spread
    usage: Usage | None = None
    """None if the server and the channel are real, and so cannot be seen."""
    process: ProcessFigures | None = None
    repeats: int | None = None
    """How many more times a prediction counts the last inference that it priced."""
    has_raced: bool = False
    simulated_because: str | None = None
    """Why a prediction would not have held."""


class _BatteryUse(NamedTuple):
    life_s: float | None = None
    per_day: float | None = None


def row_of(setup: Setup, run: StrategyRun) -> Row:
    """The row, with an empty `case` for a sweep to fill in."""
    scenario = setup.scenario
    tally = run.tally
    spread = run.spread
    completed = spread.completed
    failed = tally.failures.total()
    begun = max(completed + failed - tally.never_begun, 1)
    inputs = completed + failed + tally.dropped
    energy_parts_j = dict(tally.energy_parts_j)
    if scenario.energy == "total":
        energy_parts_j["idle"] = tally.idle_w * tally.window_s

    def each(parts: Mapping[str, float]) -> dict[str, float]:
        return {name: value / completed for name, value in parts.items()} if completed else {}

    latency_parts_s = each(tally.latency_parts_s)
    latency_s = sum(latency_parts_s.values()) if completed else None
    energy_j = sum(energy_parts_j.values()) / completed if completed else None
    use = _battery_use(scenario, tally, inputs)
    process: ProcessFigures = run.process or {}
    offloaded = tally.counts.offloaded / completed if completed else None
    workload = scenario.workload
    # A prediction's one phone stands for all.
    alike = workload.phones * workload.replications if run.mode == "predicted" else 1
    start = ColdStart()
    if run.mode != "measured":
        start = cold_start(scenario, setup.load_of(run.instance))
    row: Row = {
        "case": {},
        "dataset": setup.name,
        "strategy": run.strategy,
        "private": run.instance.private,
        "latency_s": {
            "mean": latency_s,
            "ci95": _ends(spread.latency, latency_s),
            "p50": spread.p50_s,
            "p95": spread.p95_s,
            "p99": spread.p99_s,
        },
        "energy_j": {"mean": energy_j, "ci95": _ends(spread.energy, energy_j)},
        "latency_parts_s": latency_parts_s,
        "energy_parts_j": each(energy_parts_j),
        "bytes_up": tally.counts.bytes_up / begun,
        "bytes_down": tally.counts.bytes_down / begun,
        "battery_life_s": use.life_s,
        "battery_per_day": use.per_day,
        "battery_died_s": tally.died_s,
        "accuracy": setup.accuracy(run.strategy, tally.answers),
        "offloaded": offloaded,
        "completed": completed * alike,
        "failed": failed,
        "dropped": tally.dropped,
        "dropped_share": tally.dropped / inputs,
        "failures": dict(tally.failures),
        "timeouts": round(tally.counts.timeouts),
        "fallbacks": round(tally.counts.fallbacks),
        "missed_deadline": spread.missed_deadline,
        **setup.facts(run.strategy, tally.answers),
        **stream_figures(scenario, tally, run.repeats),
        **setup.mixed_facts(run.strategy, offloaded or 0.0),
        **process,  # type: ignore[typeddict-item]
        "mode": run.mode,
        "memory_bytes": run.instance.memory_bytes,
        "cold_start_s": start.seconds,
        "cold_start_j": start.joules,
        "throttling": throttling(scenario, tally, begun + tally.dropped),
        "load": {"phone": None, "server": None, "channel": None},
        "overloaded": False,
        "problems": [],
        "passes": None,
        "unmet": [],
    }
    if tally.dropped:
        row["achieved_per_s"] = completed / inputs / scenario.workload.interval_s
    api = scenario.server.api
    if api and (api.prompt_price_usd or api.answer_price_usd) and completed:
        row["price_usd"] = tally.counts.price_usd / completed
    if scenario.device.flash_bytes is not None:
        row["flash_bytes"], row["memory_bytes"] = footprint_of(run.instance)
    if scenario.server.is_personal and completed and run.mode != "measured":
        row["server_energy_j"] = tally.counts.server_j / completed
    if run.simulated_because:
        row["simulated_because"] = run.simulated_because
    if run.strategy != "device" and run.mode != "measured":
        row["rtt_s"] = scenario.link.rtt_s
        if scenario.link.interval_s:
            row["connection_interval_s"] = scenario.link.interval_s
        if scenario.link.follows_distance:
            row["distance"] = scenario.distance
    return judged(row, setup, tally, run.usage, completed + failed, has_raced=run.has_raced)


def _ends(interval: Interval | None, mean: float | None) -> list[float] | None:
    return None if interval is None or mean is None else interval.around(mean)


def _battery_use(scenario: Scenario, tally: Tally, inputs: int) -> _BatteryUse:
    cell = scenario.device.battery
    if not (cell and tally.window_s):
        return _BatteryUse()
    workload = scenario.workload
    span_s = tally.window_s
    if (workload.loop, workload.arrivals) == ("open", "poisson") and tally.died_s is None:
        # The stated rate counts, and not the rate of this one draw.
        span_s = max(inputs * workload.interval_s, tally.counts.occupied_s)
    if workload.session:
        # Each phone's series is one session, and stands for its share of a day.
        span_s = len(tally.series) * _DAY_S / workload.session.per_day
    added_w = sum(tally.energy_parts_j.values()) / span_s
    counted_w = added_w + tally.idle_w if scenario.energy == "total" else added_w
    return _BatteryUse(
        life_s=battery.life_s(cell, tally.idle_w + added_w),
        per_day=counted_w * _DAY_S / battery.full_energy_j(cell),
    )
