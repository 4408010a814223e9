"""What a probe found, in words that serve the phone's page and the terminal alike."""

from collections.abc import Iterator, Sequence

from devices.specs.link import Link
from devices.specs.units import BIT_RATE, SIZE
from profiler.probe.estimates import PlaceEstimate
from profiler.probe.replays import Comparison
from profiler.report import numbers
from profiler.results.document import JsonObject

_QUICKEST_CELLULAR_S = 0.005


def figures(found: PlaceEstimate, comparisons: Sequence[Comparison]) -> Iterator[tuple[str, str]]:
    """Each has a name and a value."""
    place = found.place
    yield "Round trip", numbers.seconds(place.rtt_s)
    if spread := place.spread.rtt:
        ends = (numbers.seconds(place.rtt_s * multiple) for multiple in (spread.p10, spread.p90))
        yield "8 in 10 round trips", " to ".join(ends)
    for way, rate_bps in ("up", place.up_bps), ("down", place.down_bps):
        yield f"Rate {way}", "at least " * (way in found.at_least) + BIT_RATE.show(rate_bps)
    if place.upload_wait:
        yield "Wait of a large upload", numbers.seconds(place.upload_wait * place.rtt_s)
    for silence in place.silences:
        yield f"Wait after {silence.length_s:g} s of silence", f"{silence.wait_s * 1e3:.0f} ms"
    for one in comparisons:
        order = one.replay.order
        sizes = f"{SIZE.show(order.up)} up, {SIZE.show(order.down)} down"
        yield f"Replay of {one.replay.strategy}", f"{one.requests} requests of {sizes}"
        pairs = zip(("Median", "p95"), one.measured_s, one.predicted_s, strict=True)
        for name, measured_s, predicted_s in pairs:
            times = (
                f"{numbers.seconds(measured_s)} measured, {numbers.seconds(predicted_s)} predicted"
            )
            yield f"{name} network time", times


def link_file(link: Link) -> JsonObject:
    """It needs no other file. Its `name` says which of a population's links it stands for."""
    tree = link.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"sources"})
    sources = link.model_dump(mode="json", include={"sources"}, exclude_none=True)
    return {"version": link.version} | tree | sources


def remarks(link: Link) -> Iterator[str]:
    """What the file takes from the catalogue, and not from the probe."""
    if link.radio or link.mcs is not None:
        yield f"The radio's power is that of the catalogue's {link.name}; --like names another."
    if link.radio and link.probed[-1].rtt_s < _QUICKEST_CELLULAR_S:
        yield "That round trip is too short for a cellular network. On Wi-Fi, give --like wifi."
    if len(link.probed) > 1:
        yield f"The file now has the median and the spread of {len(link.probed)} places."
    else:
        yield (
            "Answers are now for this one place, which a population takes as its median. "
            "To add another phone or place, run this again with --add."
        )
