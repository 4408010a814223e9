"""From one phone's samples to the figures of its place, and how sure each is."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from devices.network.route import HEADER_BYTES
from devices.specs.link import Link, ProbedPlace, Silence, UploadWait
from devices.specs.spread import Variation, Variations
from profiler.calibration.changes import rounded
from profiler.calibration.link import FASTEST_BPS, fit_link
from profiler.models.loader import load_scenario
from profiler.probe.links import UPLOAD_WAIT_ABOVE_BYTES, Range, steady_link
from profiler.probe.plan import LARGE_UPLOAD, PING, MessageTrain, ProbeSamples

_PACKET_BYTES = 1500
_IP_BITS_PER_BYTE = 8 * _PACKET_BYTES / (_PACKET_BYTES - HEADER_BYTES)
_WINDOW_BYTES = 48_000
_WINDOW_S = 0.02
"""Over less, a rate shows how packets are bundled and how the browser rounds its clock."""
_SPELL_S = 0.5
_FEWEST_SPELLS = 6
_LEAST_ERROR = 1.05
_UNSEEN_RATE = 4.0
"""A rate may be this much higher if its train was over too soon to fill the link."""
_LEAST_UPLOAD_WAIT = 0.2
_MOST_UPLOAD_WAIT = 100


class PlaceEstimate(NamedTuple):
    """A place, with the ranges of its round trip and its rates, by their keys."""

    place: ProbedPlace
    ranges: dict[str, Range]
    at_least: list[str]
    """The rates that the probe may not have reached."""


def estimate(samples: ProbeSamples, base: Link) -> PlaceEstimate:
    """What was not seen for long enough is left out of the spread, so that the base's stays."""
    ping_s = median(samples.pings_s)
    trains = {"up": samples.up, "down": samples.down}
    rates = {way: rate_bps(train) for way, train in trains.items()}
    spread = {"rtt": _variation(samples.pings_s)}
    ranges = {"rtt": _range_of_median(samples.pings_s)}
    at_least = []
    for way, train in trains.items():
        usual: Variation | None = getattr(base.spread, way, None)
        spells = _rates_bps(train, _SPELL_S)
        seen_s = train.arrivals_s[-1] - train.arrivals_s[0]
        if seen_s > max(_FEWEST_SPELLS * _SPELL_S, 2 * usual.lasts_s if usual else 0):
            spread[way] = _variation(spells)
        low, high = _range_of_median(_rates_bps(train, seen_s / 8))
        if usual and way not in spread:  # the train met just one good or bad spell
            low, high = min(low, 1 / usual.p90), max(high, 1 / usual.p10)
        in_a_round_trip = rates[way] * ping_s / 8
        if train.is_cut_short or train.size * len(train.arrivals_s) < 3 * in_a_round_trip:
            at_least.append(way)
            high = max(high, _UNSEEN_RATE)
        ranges[way] = low, high

    rough = ProbedPlace.model_construct(rtt_s=ping_s, up_bps=rates["up"], down_bps=rates["down"])
    fitted = _fitted(steady_link(base, rough, ping_s), "link.rtt", PING, ping_s)
    wait = UploadWait.model_construct(above_bytes=UPLOAD_WAIT_ABOVE_BYTES, round_trips=0.5)
    fitted = _fitted(
        fitted.with_field("upload_wait", wait),
        "link.upload_wait.round_trips",
        LARGE_UPLOAD,
        median(samples.large_uploads_s),
    )
    assert fitted.upload_wait
    round_trips = fitted.upload_wait.round_trips
    silences = [
        Silence.model_construct(length_s=length_s, wait_s=round(max(median(times) - ping_s, 0), 4))
        for length_s, times in sorted(samples.after_silence_s.items())
    ]
    place = ProbedPlace.model_construct(
        rtt_s=rounded(fitted.rtt_s, 3),
        up_bps=rounded(rates["up"], 3),
        down_bps=rounded(rates["down"], 3),
        spread=Variations(**spread),
        upload_wait=min(round(round_trips, 2), _MOST_UPLOAD_WAIT)
        if round_trips > _LEAST_UPLOAD_WAIT
        else 0,
        silences=tuple(silences),
    )
    return PlaceEstimate(place, ranges, at_least)


def _fitted(start: Link, path: str, sizes: tuple[int, int], time_s: float) -> Link:
    """With the one constant that makes an exchange take that long, beside the radio and the rates."""
    return fit_link(
        start.model_dump(mode="json", by_alias=True),
        load_scenario({"device": "ideal", "model": {"kind": "exchange"}}).device,
        {"kind": "websocket", "tls": False},
        {sizes: time_s},
        [path],
    ).scenario.link


def rate_bps(train: MessageTrain) -> float:
    """The usual rate at which a train arrived, in IP bits.

    Timing arrivals leaves out the wait in any queue. The median leaves out the pauses of slow start.
    """
    return median(_rates_bps(train, _WINDOW_S))


def _rates_bps(train: MessageTrain, window_s: float) -> list[float]:
    """Over each stretch of about this length, after the train's first quarter."""
    arrivals_s = np.array(train.arrivals_s[len(train.arrivals_s) // 4 :])
    gap_s = max((arrivals_s[-1] - arrivals_s[0]) / (len(arrivals_s) - 1), 1e-9)
    messages = math.ceil(max(window_s / gap_s, _WINDOW_BYTES / train.size))
    messages = min(messages, len(arrivals_s) // 2)
    bits = messages * train.size * _IP_BITS_PER_BYTE
    spans_s = arrivals_s[messages:] - arrivals_s[:-messages]
    return [bits / max(span_s, bits / FASTEST_BPS) for span_s in spans_s.tolist()]


def _variation(values: Sequence[float]) -> Variation:
    multiples = np.quantile(values, [0.1, 0.9, 0.99]) / median(values)
    p10, p90, p99 = multiples.clip(0.001, 1000).round(3).tolist()
    return Variation(p10=p10, p90=p90, p99=p99)


def _range_of_median(values: Sequence[float]) -> Range:
    """Neighbouring samples are alike, so this is how far the median of a quarter of them strays."""
    parts = np.array_split(np.array(values), min(4, len(values)))
    multiples = [float(np.median(part)) / median(values) for part in parts]
    return min(*multiples, 1 / _LEAST_ERROR), max(*multiples, _LEAST_ERROR)
