"""A scenario's requests, by size and pace alone, for the phone and for the simulator to send."""

from typing import NamedTuple

import numpy as np

from devices.specs.link import Link
from devices.specs.units import SIZE
from profiler.analysis.quick_rows import quick_rows
from profiler.base.errors import InputError
from profiler.engine.arrivals import Arrivals
from profiler.engine.timeline import Inference, replay
from profiler.models.kinds import models_of
from profiler.models.loader import load_scenario
from profiler.models.setup import PRICED
from profiler.probe.browser import HEADER, Exchanges
from profiler.probe.plan import PAYLOAD_SHARE, REPLAY_SHARE, longest_silence_s
from profiler.results.rows import Row
from profiler.scenario.cases import cases
from profiler.scenario.schema import Scenario
from profiler.scenario.sessions import in_steady_use
from profiler.scenario.settings import with_value

_SOMETIMES_ASK = ("cascade", "race", "adaptive")
"""Their requests are those of `server`."""
_NOT_THE_MODEL = ("queue", "stack", "wake", "connect", "upload", "download")
_WARMUP = 1
_REST_S = 2.0
"""Before each replay, so that the window of the last one has shrunk."""
_FEWEST = 3
_MOST = 100
_TIME_SHARE = 0.25
_REPLICATIONS = 20


class Replay(NamedTuple):
    """One strategy's requests."""

    strategy: str
    order: Exchanges
    scenario: Scenario
    """A bare exchange of the same sizes and pace, between machines that take no time."""


class Comparison(NamedTuple):
    """The median and the 95th percentile of the time from a request to its reply."""

    replay: Replay
    requests: int
    measured_s: list[float]
    predicted_s: list[float]

    def to_json(self) -> dict[str, object]:
        """As `--json` gives it."""
        return {
            "strategy": self.replay.strategy,
            "requests": self.requests,
            "measured_s": dict(zip(("p50", "p95"), self.measured_s, strict=True)),
            "predicted_s": dict(zip(("p50", "p95"), self.predicted_s, strict=True)),
        }


def replays_of(scenario: Scenario, link: Link, seconds: float, most_bytes: float) -> list[Replay]:
    """Those of its first case and dataset. They share a part of the probe's time and data."""
    case = with_value(in_steady_use(next(cases(scenario)).scenario), "workload.phones", 1)
    names = ("server" if name in _SOMETIMES_ASK else name for name in case.strategies)
    rows = quick_rows(case, 0, [name for name in dict.fromkeys(names) if name != "device"])
    by_size = {(row["bytes_up"], row["bytes_down"]): row for row in rows if row["bytes_up"]}
    if not by_size:
        raise InputError(
            "this scenario sends no request that could be replayed; "
            "add `server` to its strategies, or probe without it"
        )
    each_s = _TIME_SHARE * seconds / len(by_size)
    each_bytes = REPLAY_SHARE * PAYLOAD_SHARE * most_bytes / len(by_size)
    found = []
    for row in by_size.values():
        least_bytes = (_WARMUP + _FEWEST) * (row["bytes_up"] + row["bytes_down"])
        if least_bytes > each_bytes:
            needed_mb = int(most_bytes * least_bytes / each_bytes / 1e6) + 1
            raise InputError(
                f"{_WARMUP + _FEWEST} requests of {row['strategy']} take {SIZE.show(least_bytes)}, "
                f"too much of the probe's data; allow more with --data {needed_mb}MB, "
                "or probe without the scenario"
            )
        found.append(_replay(case, row, longest_silence_s(link), each_s, each_bytes))
    return found


def _replay(
    case: Scenario, row: Row, longest_s: float, seconds: float, most_bytes: float
) -> Replay:
    workload = case.workload
    up = max(round(row["bytes_up"]), HEADER.size)
    down = max(round(row["bytes_down"]), 1)
    is_closed = workload.loop == "closed"
    interval_s = workload.interval_s
    if is_closed:  # the model's work holds up the next request too
        parts_s = row["latency_parts_s"]
        interval_s += sum(parts_s[part] for part in parts_s if part not in _NOT_THE_MODEL)
    interval_s = min(interval_s, longest_s)
    in_time = max(seconds / max(interval_s, 1e-3), _WARMUP + _FEWEST)
    count = int(min(in_time, most_bytes / (up + down), _MOST))
    bare = {
        "seed": case.seed,
        "device": "ideal",
        "server": {"base": "ideal", "distance": "local"},
        "model": {"kind": "exchange", "request": f"{up} B", "reply": f"{down} B"},
        "transport": {"timeout": "1 h"},
        "workload": {
            "interval": f"{interval_s} s",
            "loop": workload.loop,
            "arrivals": workload.arrivals,
            "in_flight": workload.in_flight,
            "warmup": 0,
            "inferences": count,
            "replications": _REPLICATIONS,
        },
    }
    scenario = load_scenario(bare)
    arrivals = Arrivals(scenario, 0, 0)
    pauses_s = [_REST_S, *(arrivals.gap_s() for _ in range(count - 1))]
    limit_s = max(_REST_S + seconds, sum(pauses_s))
    order = Exchanges(up, down, pauses_s, is_closed, workload.in_flight, limit_s)
    return Replay(row["strategy"], order, scenario)


def compare(one: Replay, times_s: list[float], link: Link) -> Comparison:
    """The first request is left out, since the simulator's has to open the connection."""
    scenario = with_value(
        one.scenario.with_field("link", link), "workload.inferences", len(times_s)
    )
    simulated: list[Inference] = []
    replay(models_of(scenario).setup(0, PRICED), "server", simulated.append)
    skipped = min(_WARMUP * one.order.in_flight, len(times_s) - 1)
    predicted_s = [each.end_s - each.start_s for each in simulated if each.number >= skipped]
    measured, predicted = (
        np.quantile(each, [0.5, 0.95]) for each in (times_s[skipped:], predicted_s)
    )
    return Comparison(one, len(times_s) - skipped, measured.tolist(), predicted.tolist())
