"""What a run collects from the ledgers of all its phones."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from profiler.models.setup import Output
from profiler.results.rows import Samples


@dataclass(slots=True)
class Counts:
    """Running totals, other than the parts of latency and energy."""

    bytes_up: float = 0
    bytes_down: float = 0
    timeouts: float = 0
    fallbacks: float = 0
    offloaded: float = 0
    """Inferences whose answer waited for a reply from the server."""
    price_usd: float = 0
    """What a hosted service has charged."""
    server_j: float = 0
    """What the server used above idle, apart from its radio."""
    heating_s: float = 0
    """What the steps that warmed the phone would take on a cool one."""
    held_s: float = 0
    """What throttling added to that."""
    dose_s: float = 0
    """Their heat, as the time that the phone takes to shed it."""
    under_way_s: float = 0
    """Where inferences overlap, the time for which each held a place. The rest are also kept only
    then, and say for how long each thing that they must take turns at was in use.
    """
    computing_s: float = 0
    uplink_s: float = 0
    downlink_s: float = 0
    answering_s: float = 0
    """The server's work on a shared connection, whose requests it answers in order."""

    def copy(self) -> "Counts":
        """The totals as they are now."""
        return Counts(
            self.bytes_up,
            self.bytes_down,
            self.timeouts,
            self.fallbacks,
            self.offloaded,
            self.price_usd,
            self.server_j,
            self.heating_s,
            self.held_s,
            self.dose_s,
            self.under_way_s,
            self.computing_s,
            self.uplink_s,
            self.downlink_s,
            self.answering_s,
        )

    def add(self, after: "Counts", before: "Counts", times: float) -> None:
        """Add what other totals gained between two moments, so many times over."""
        self.bytes_up += (after.bytes_up - before.bytes_up) * times
        self.bytes_down += (after.bytes_down - before.bytes_down) * times
        self.timeouts += (after.timeouts - before.timeouts) * times
        self.fallbacks += (after.fallbacks - before.fallbacks) * times
        self.offloaded += (after.offloaded - before.offloaded) * times
        self.price_usd += (after.price_usd - before.price_usd) * times
        self.server_j += (after.server_j - before.server_j) * times
        self.heating_s += (after.heating_s - before.heating_s) * times
        self.held_s += (after.held_s - before.held_s) * times
        self.dose_s += (after.dose_s - before.dose_s) * times
        if after.under_way_s:
            self.under_way_s += (after.under_way_s - before.under_way_s) * times
            self.computing_s += (after.computing_s - before.computing_s) * times
            self.uplink_s += (after.uplink_s - before.uplink_s) * times
            self.downlink_s += (after.downlink_s - before.downlink_s) * times
            self.answering_s += (after.answering_s - before.answering_s) * times


class Series(NamedTuple):
    """One phone's measured inferences, in order."""

    arrivals_s: "array[float]"
    latencies_s: "array[float]"
    """NaN where an inference failed."""
    energies_j: "array[float]"
    first_tokens_s: "array[float]"
    token_intervals_s: "array[float]"
    """Each answer's mean. These two are kept only in a tally that `streams`."""


class Tally:
    """Sums over the measured inferences of all phones, and a series for each phone."""

    def __init__(self) -> None:
        self.streams = False
        """Whether the answers come in parts, such as tokens."""
        self.series: list[Series] = []
        self.latency_parts_s: defaultdict[str, float] = defaultdict(float)
        self.energy_parts_j: defaultdict[str, float] = defaultdict(float)
        self.failures: Counter[str] = Counter()
        self.never_begun = 0
        """Of those failures, the ones on a battery that was already dead."""
        self.dropped = 0
        """Inputs that were skipped. They are neither completed nor failed."""
        self.counts = Counts()
        self.answers: list[Output] = []
        self.window_s = 0.0
        """From each phone's first measured inference until one more would start, added up."""
        self.occupied_s = 0.0
        """The part of that in which an inference was under way."""
        self.idle_w = 0.0
        self.died_s: float | None = None
        self.throttled_s: float | None = None
        """The soonest that heat slowed a phone, from its cool start."""

    def new_series(self) -> Series:
        """For one more phone."""
        self.series.append(Series(*(array("d") for _ in Series._fields)))
        return self.series[-1]

    def samples(self) -> Samples:
        """The single inferences, for export."""
        return Samples(
            latencies_s=[series.latencies_s for series in self.series],
            energies_j=[series.energies_j for series in self.series],
            first_tokens_s=[series.first_tokens_s for series in self.series if self.streams],
        )


def add_to(totals: defaultdict[str, float], parts: Mapping[str, float], times: float = 1) -> None:
    """Add each part to the total of its name."""
    for name, value in parts.items():
        totals[name] += value * times
