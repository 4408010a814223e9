"""Scores simulated links against Linux TCP and ns-3's Wi-Fi.

reference/METHOD.md says how the references were taken. Each case is one request and its reply,
between ends that take no time to compute. With loss or a shallow queue, and on Wi-Fi, mean
latencies are compared.

No constant is fitted to these cases, but TCP's mechanisms were chosen while looking at them. Half
of the cases of tcp-new-draws.csv and of tcp-lossy-draws.csv were kept unseen meanwhile, and their
errors are like the rest. Wi-Fi's mechanisms were chosen on the 802.11n cases, and the 802.11ac ones
were made afterwards.

Single cases with a shallow queue are far off, because one packet more or fewer can make TCP cut its
rate a second time. Real runs differ for the same reason. The measured means of the cases with both
loss and a shallow queue typically have a standard error of 1.8%. Working those cases out a flight
at a time, as is done over Wi-Fi and for very long messages, gave a median error of 4.3% and a p95
of 15%.

A scenario sends its warm-up at the same interval as the rest. A real connection that was warmed
back to back and then left idle can differ from that by 40%.
"""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import profiler

REFERENCE = Path(__file__).parent / "reference"
LOSS_FREE, LOSSY = "Linux TCP, loss-free", "Linux TCP, lossy and shallow-queue"
NEW_DRAWS = "Linux TCP, new draws of shallow queues"
BOTH = "Linux TCP, loss and a shallow queue together"
FEW, MANY = "ns-3 Wi-Fi, 1 and 5 stations", "ns-3 Wi-Fi, 20 stations"
OVERLOADED = "ns-3 Wi-Fi, 20 stations, overloaded"
AC_FEW, AC_MANY = "ns-3 802.11ac, 1 and 5 stations", "ns-3 802.11ac, 20 stations"
TARGETS = {
    LOSS_FREE: (0.01, 0.03),
    LOSSY: (0.03, 0.15),
    NEW_DRAWS: (0.03, 0.15),
    BOTH: (0.03, 0.15),
    FEW: (0.05, 0.15),
    MANY: (0.10, 0.35),
    AC_FEW: (0.05, 0.15),
    AC_MANY: (0.10, 0.35),
}
"""For the median and the 95th percentile."""
_SAMPLES = 2000  # of each case that is random
_TCP_SAMPLES = {"lossy": _SAMPLES, "both": 400}  # the second are long, and measured as often


class Case(NamedTuple):
    """One link and one size of exchange, with its latency by three methods."""

    check: str
    reference_ms: float
    simulated_ms: float
    naive_ms: float
    """RTT + bytes/rate."""


def tcp_cases() -> Iterator[Case]:
    """Those that were measured on Linux."""
    yield from _tcp_cases("tcp.csv", LOSSY)
    yield from _tcp_cases("tcp-new-draws.csv", NEW_DRAWS)
    yield from _tcp_cases("tcp-lossy-draws.csv", BOTH)


def wifi_cases() -> Iterator[Case]:
    """Those that were simulated by ns-3."""
    yield from _wifi_cases("wifi.csv", FEW, MANY)
    yield from _wifi_cases("wifi-ac.csv", AC_FEW, AC_MANY)


def figures() -> list[tuple[str, str, float, float | None, float]]:
    """The check, the statistic, its absolute relative error, its target, and the error of RTT + bytes/rate."""
    errors = defaultdict(list)
    for case in (*tcp_cases(), *wifi_cases()):
        estimates_ms = (case.simulated_ms, case.naive_ms)
        errors[case.check].append([abs(one / case.reference_ms - 1) for one in estimates_ms])
    lines: list[tuple[str, str, float, float | None, float]] = []
    for check, targets in TARGETS.items():
        for statistic, share, target in zip(("median", "p95"), (0.5, 0.95), targets, strict=True):
            ours, naive = np.quantile(errors[check], share, axis=0).tolist()
            lines.append((check, statistic, ours, target, naive))
    ((ours, naive),) = errors[OVERLOADED]
    return [*lines, (OVERLOADED, "median", ours, None, naive)]


def _tcp_cases(name: str, with_losses: str) -> Iterator[Case]:
    for row in rows(name):
        link = {
            "base": "wired",
            "rtt": f"{row['rtt_ms']} ms",
            "up": f"{row['up_mbit_s']} Mbit/s",
            "down": f"{row['down_mbit_s']} Mbit/s",
            "queue": row["queue_pkts"],
            "loss": f"{row['loss_pct']} %",
        }
        workload = {
            "interval": f"{row['pause_s']} s",
            "warmup": row["warmup_exchanges"],
            "inferences": _TCP_SAMPLES.get(row["set"], 5),
        }
        ours = _mean_ms(
            _scenario(
                row, link, {"connection": "new" if row["mode"] == "new" else "keep"}, workload
            )
        )
        check, column = (
            (LOSS_FREE, "latency_ms") if row["set"] == "lossfree" else (with_losses, "mean_ms")
        )
        naive = _naive_ms(row, "rtt_ms", "up_mbit_s", "down_mbit_s")
        yield Case(check, float(row[column]), ours, naive)


def _wifi_cases(name: str, few: str, many: str) -> Iterator[Case]:
    for row in rows(name):
        phones = int(row["stations"])
        overloaded = (phones, row["mcs"], row["request_bytes"]) == (20, "1", "150000")
        check = OVERLOADED if overloaded else many if phones == 20 else few
        naive = _naive_ms(row, "wired_rtt_ms", "phy_mbit_s", "phy_mbit_s")
        yield Case(check, float(row["mean_ms"]), _mean_ms(wifi_scenario(row)), naive)


def wifi_scenario(row: dict[str, str]) -> profiler.Scenario:
    phones = int(row["stations"])
    link = {
        "base": "wifi",
        "mcs": row["mcs"],
        "rtt": f"{row['wired_rtt_ms']} ms",
        "power_save": False,
        "queue": 5000,
    }
    if "width_mhz" in row:
        link |= {"base": "wifi-ac", "width": f"{row['width_mhz']} MHz", "streams": row["streams"]}
    workload = {"arrivals": "poisson", "interval": f"{row['think_mean_ms']} ms", "warmup": 3}
    return _scenario(
        row,
        link,
        {"idle_restart": False},
        workload | {"phones": phones, "inferences": _SAMPLES // phones},
    )


def rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((REFERENCE / name).read_text().splitlines()))


def _scenario(
    row: dict[str, str], link: dict[str, Any], transport: dict[str, Any], workload: dict[str, Any]
) -> profiler.Scenario:
    scenario = {
        "device": "ideal",
        "server": {"base": "ideal", "distance": "local"},
        "link": link,
        "model": {
            "kind": "exchange",
            "request": f"{row['request_bytes']} B",
            "reply": f"{row['reply_bytes']} B",
        },
        "transport": {"kind": "tcp"} | transport,
        "workload": {"loop": "closed"} | workload,
    }
    return profiler.load_scenario(scenario)


def _mean_ms(scenario: profiler.Scenario) -> float:
    (result,) = profiler.simulate(scenario).rows
    return 1e3 * float(result["latency_s"]["mean"])


def _naive_ms(row: dict[str, str], rtt: str, up: str, down: str) -> float:
    bytes_per_rate = float(row["request_bytes"]) / float(row[up]) + float(
        row["reply_bytes"]
    ) / float(row[down])
    return float(row[rtt]) + 8e-3 * bytes_per_rate
