"""Says what a result owes to a trace, to a link that varies, or to one that was held steady."""

import math
from collections.abc import Iterator

from devices.network.trace_units import trace_notes
from devices.specs.units import TIME
from profiler.results.rows import Mode, Row
from profiler.scenario.schema import Scenario

_ENOUGH_SPELLS = 100
"""With these, about five spells lie beyond p95."""


def link_notes(mode: Mode, scenario: Scenario, rows: list[Row]) -> Iterator[str]:
    """The notes on one case, if any of its rows uses the link."""
    link = scenario.link
    if not any(row["bytes_up"] for row in rows):
        return
    if mode != "measured":
        yield from trace_notes(link, "up")
        yield from trace_notes(link, "down")
    if not link.spread:
        return
    if mode == "measured":
        if link.vary:
            yield (
                "link.vary has no effect on a measurement: the times are the real network's, "
                "and the radio's energy is counted at the link's median rates."
            )
    elif link.vary:
        yield from _on_traces(scenario)
        yield from _on_length(scenario, rows)
    elif link.steady and not link.delays_s and scenario.require.latency_p95_s:
        yield (
            "require.latency_p95 was judged on a steady link, but real ones vary; "
            "--set link.vary=true adds the spread of RTT and rate."
        )


def _on_traces(scenario: Scenario) -> Iterator[str]:
    for way in ("up", "down"):
        if getattr(scenario.link.trace, way, None):
            yield f"link.trace.{way} is played as it is; link.vary changes only the rest."


def _on_length(scenario: Scenario, rows: list[Row]) -> Iterator[str]:
    """Inferences in one spell are alike, so it is the number of spells that counts."""
    workload = scenario.workload
    lasts_s = max((one.lasts_s for one in scenario.link.variations), default=0)
    period_s = workload.interval_s
    if workload.loop == "closed":
        period_s += min(row["latency_s"]["mean"] or 0 for row in rows if row["bytes_up"])
    each_phone = min(1 + workload.inferences * period_s / lasts_s, workload.inferences)
    needed = math.ceil(_ENOUGH_SPELLS / (each_phone * workload.phones))
    if workload.replications < needed:
        yield (
            f"The link stays good or bad for about {TIME.show(lasts_s)}, and this run meets too "
            "few such spells to settle p95 or the intervals; "
            f"workload.replications={needed} meets enough."
        )
