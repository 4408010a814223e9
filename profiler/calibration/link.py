"""A link file for the way to a real server, fitted to exchanges of known sizes."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from statistics import median, stdev
from typing import TypedDict

from devices.specs.link import Link
from devices.specs.machine import Machine
from profiler.base.progress import Progress
from profiler.calibration.fits import Fit, FitError, fit
from profiler.calibration.measurements import Observation
from profiler.models.loader import load_scenario
from profiler.scenario.documents import Tree
from profiler.scenario.settings import with_value
from protocol.exchange import PROBE_SIZES, Exchange
from protocol.live.access import Access, reach, transport_of
from protocol.live.client import LiveHost
from protocol.live.connections import Connection
from protocol.strategy import Transport

_WARMUP = 4
_REPEATS = 8
FASTEST_BPS = 1e11


class LinkSummary(TypedDict):
    """A fitted link, how well it matches, and how much the real round trip varied."""

    rtt_s: float
    up_bps: float
    down_bps: float
    error: FitError
    rtt_sd_s: float


def calibrate_link(
    access: Access, machine: Machine, progress: Progress
) -> tuple[Link, LinkSummary]:
    """Fit a plain pipe. The server is taken to handle messages as fast as `machine` does."""
    times_s: dict[tuple[int, int], list[float]] = {}
    for sizes in PROBE_SIZES:
        progress(len(times_s), len(PROBE_SIZES))
        times_s[sizes] = asyncio.run(_time(access, *sizes))
    medians_s = {sizes: median(each_s) for sizes, each_s in times_s.items()}
    rtt_s = medians_s[PROBE_SIZES[0]]

    def rate(way: int) -> str:
        sizes = max(PROBE_SIZES, key=lambda pair: pair[way])
        return f"{min(8 * sizes[way] / max(medians_s[sizes] - rtt_s, 1e-9), FASTEST_BPS)} bit/s"

    fitted = fit_link(
        {"version": 1, "rtt": f"{rtt_s} s", "up": rate(0), "down": rate(1)},
        machine,
        {"kind": transport_of(access.url), "tls": access.tls() is not None},
        medians_s,
        ("link.rtt", "link.up", "link.down"),
    )
    description = "A real link, as a plain pipe with no radio."
    link = with_value(fitted.scenario.link, "description", description)
    return link, LinkSummary(
        rtt_s=link.rtt_s,
        up_bps=link.up_bps,
        down_bps=link.down_bps,
        error=fitted.errors["latency"],
        rtt_sd_s=stdev(times_s[PROBE_SIZES[0]]),
    )


def fit_link(
    start: Tree,
    machine: Machine,
    transport: Tree,
    times_s: Mapping[tuple[int, int], float],
    paths: Sequence[str],
) -> Fit:
    """Fit a link's constants to the times of back-to-back exchanges, by their bytes up and down."""
    ends = machine.model_dump(mode="json", by_alias=True)
    scenario = {
        "device": ends,
        "server": ends | {"distance": "local"},
        "link": start,
        "model": {"kind": "exchange"},
        "transport": transport,
        "workload": {
            "loop": "closed",
            "interval": "0 s",
            "warmup": _WARMUP,
            "inferences": _REPEATS,
        },
    }
    rows = [
        Observation(
            place=f"the exchange of {up:,} bytes up and {down:,} down",
            settings={"model.request": up, "model.reply": down},
            dataset=0,
            strategy="server",
            figures={"latency": seconds},
        )
        for (up, down), seconds in times_s.items()
    ]
    return fit(load_scenario(scenario), rows, "exchanges with a real server", only=paths)


async def _time(access: Access, up: int, down: int) -> list[float]:
    call = Exchange(up, down, Transport(), live=True).call
    times_s = []
    await reach(access, 10)
    connection = Connection(access, call)
    host = LiveHost(connection)
    try:
        for _ in range(_WARMUP + _REPEATS):
            start_s = time.perf_counter()
            await call.send(host)
            times_s.append(time.perf_counter() - start_s)
    finally:
        await connection.close()
    return times_s[_WARMUP:]
