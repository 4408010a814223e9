"""What a run collects from the ledgers of all its phones."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, fields
from operator import attrgetter

from profiler.models.setup import Output
from profiler.results.rows import Samples


@dataclass(slots=True)
class RunCounts:
    """Running totals, other than the parts of latency and energy."""

    occupied_s: float = 0
    """For how long an inference was under way."""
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

    def add(self, after: "RunCounts", before: tuple[float, ...], times: float) -> None:
        """Add what other totals have gained since they had these values, so many times over."""
        for name, now, then in zip(_COUNTS, values_of(after), before, strict=True):
            if now != then:
                setattr(self, name, getattr(self, name) + (now - then) * times)


_COUNTS = [field.name for field in fields(RunCounts)]
values_of = attrgetter(*_COUNTS)


@dataclass
class Series:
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
        self.counts = RunCounts()
        self.answers: list[Output] = []
        self.window_s = 0.0
        """From each phone's first measured inference until one more would start, added up."""
        self.idle_w = 0.0
        self.died_s: float | None = None
        self.throttled_s: float | None = None
        """The soonest that heat slowed a phone, from its cool start."""

    def new_series(self) -> Series:
        """For one more phone."""
        self.series.append(Series(*(array("d") for _ in Series.__annotations__)))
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
