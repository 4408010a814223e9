"""A link from the places that were probed, over a catalogue link that gives all that they do not."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import NormalDist, median, stdev
from typing import Any

from devices import catalogue
from devices.specs.base import Source
from devices.specs.link import CellularRadio, Link, ProbedPlace, State, UploadWait
from devices.specs.spread import Percentiles, Places, Variation, Variations
from profiler.base.errors import InputError
from profiler.calibration.changes import rounded
from profiler.models.loader import load_scenario
from profiler.scenario.overlay import covers
from profiler.scenario.problems import suggestion

Range = tuple[float, float]
UPLOAD_WAIT_ABOVE_BYTES = 14e3
_FIELDS = {"rtt": "rtt_s", "up": "up_bps", "down": "down_bps"}
_P90 = NormalDist().inv_cdf(0.9)
_P95 = NormalDist().inv_cdf(0.95)
_ENOUGH_PLACES = 5
"""Fewer may be alike by chance, so they can widen the catalogue's spread, but not narrow it."""
_STEADY = 1.05
_CHANNEL = ("mcs", "standard", "width_hz", "streams")
_CELLS_BPS = {"wifi-poor": 8e6, "wifi": 35e6, "wifi-ac": 350e6}
"""Up to these rates, the catalogue's cells hardly slow the pipe behind them."""
_LEAST_PROMOTION_S = 0.05


def link_named(reference: str) -> Link:
    """That of a catalogue name or a file."""
    return load_scenario({"link": reference, "model": {"kind": "exchange"}}).link


def catalogue_link(name: str) -> Link:
    """The one that `--like` names."""
    known = catalogue.entries("links")
    if name not in known:
        raise InputError(
            f"--like: {name!r} is not a link of the catalogue; {suggestion(name, known)}"
        )
    link = link_named(name)
    if link.events:
        raise InputError(
            f"--like: a browser cannot measure the Bluetooth link {name}; "
            "name the network that the phone is on, such as --like wifi"
        )
    return link


def steady_link(start: Link, place: ProbedPlace, slowest_s: float) -> Link:
    """With the place's round trip and rates, and with nothing on top that they already hold.

    Any wait of a reply for the radio is in the round trips, so it listens for the slowest of them.
    """
    changes: dict[str, Any] = {field: getattr(place, field) for field in _FIELDS.values()}
    changes |= {"rtt_by_distance": None, "spread": None, "places": None, "upload_wait": None}
    listens_s = rounded(_STEADY * slowest_s, 3)
    radio = start.radio
    if radio and radio.drx:
        listening = radio.listening or radio.tail[0].with_field("time_s", 0.0)
        listening = listening.with_field("time_s", max(listening.time_s, listens_s))
        changes["radio"] = radio.with_field("listening", listening)
    if start.mcs is not None:
        changes["sleep_after_s"] = max(start.sleep_after_s, listens_s)
        changes |= _channel_for(start, max(place.up_bps, place.down_bps))
    sources = _without(start.sources, *_FIELDS, "rtt_by_distance", "upload_wait")
    return start.model_copy(update=changes | {"sources": sources})


def _channel_for(start: Link, rate_bps: float) -> dict[str, Any]:
    """The rates were measured through the real cell, so the modelled one must not hold them back."""
    if rate_bps <= _CELLS_BPS[start.name]:
        return {}
    name = next((name for name, most in _CELLS_BPS.items() if rate_bps <= most), None)
    cell = link_named(name or "wifi-ac")
    channel = {field: getattr(cell, field) for field in _CHANNEL}
    return channel if name else channel | {"width_hz": 160e6}


def link_of(start: Link, places: Sequence[ProbedPlace], ranges: dict[str, Range]) -> Link:
    """`start` is a catalogue link, or an earlier probe's under its name. `ranges` are the latest's."""
    values = {key: [getattr(one, field) for one in places] for key, field in _FIELDS.items()}
    medians: dict[str, Any] = {_FIELDS[key]: rounded(median(values[key]), 3) for key in values}
    slowest_s = max(one.rtt_s * (one.spread.rtt.p90 if one.spread.rtt else 1) for one in places)
    link = steady_link(start, ProbedPlace.model_construct(**medians), slowest_s)
    if link.mcs is not None:
        link = link.model_copy(update=_channel_for(start, max(values["up"] + values["down"])))
    origin = f"profiler probe, in {len(places)} place{'s' * (len(places) > 1)}"
    found: dict[str, Range | None] = {}
    replaced = []

    usual = link_named(start.name).places or Places()
    over_places = start.places or Places()
    over_time = start.spread or Variations()
    for key, each in values.items():
        found[key] = ranges[key]
        if len(places) > 1:
            deviation = stdev(map(math.log, each))
            error = math.exp(_P95 * deviation / math.sqrt(len(places)))
            found[key] = min(ranges[key][0], 1 / error), max(ranges[key][1], error)
            p90 = rounded(min(math.exp(_P90 * deviation), 1000), 3)
            known: Percentiles | None = getattr(usual, key)
            if not known or len(places) >= _ENOUGH_PLACES or p90**2 > known.p90 / known.p10:
                known = Percentiles(p10=rounded(1 / p90, 3), p90=p90)
                found[f"places.{key}"] = None
            over_places = over_places.with_field(key, known)
        if seen := [one for place in places if (one := getattr(place.spread, key))]:
            variation = _typical(seen, getattr(over_time, key))
            over_time = over_time.with_field(key, variation)
            replaced.append(f"spread.{key}")
            if variation:
                found[f"spread.{key}"] = 0.7, 1.5

    changes: dict[str, Any] = {
        "description": f"Measured by {origin}. The radio's powers are those of {start.name}.",
        "places": over_places if over_places != Places() else None,
        "spread": over_time if over_time.given else None,
        "probed": tuple(places),
    }
    if round_trips := median(one.upload_wait for one in places):
        changes["upload_wait"] = UploadWait.model_construct(
            above_bytes=UPLOAD_WAIT_ABOVE_BYTES, round_trips=round_trips
        )
        found["upload_wait.round_trips"] = 0.7, 1.4

    waits_s = _waits_of(places)
    asleep = _asleep_after(link.radio, waits_s) if link.radio else []
    if link.radio and waits_s:
        changes["radio"] = _waking(link.radio, waits_s, asleep)
    if link.radio and asleep:
        found["radio.promotion.time"] = 0.7, 1.4
        for place, state in enumerate(link.radio.tail):
            if state != changes["radio"].tail[place]:
                found[f"radio.tail.{place}.time"] = 0.5, 1.5
    # A link has no key for a shorter wait, or for any on Wi-Fi, so the round trip's range takes it in.
    other_s = max(
        (wait_s for length_s, wait_s in waits_s.items() if length_s not in asleep), default=0
    )
    low, high = found["rtt"] or ranges["rtt"]
    found["rtt"] = low, max(high, 1 + other_s / link.rtt_s)

    if link.mcs is not None and (link.mcs, link.channel) != (start.mcs, start.channel):
        replaced += ["mcs", "standard", "width", "streams"]
    sources = _without(link.sources, *replaced) | _listening_sources(link, slowest_s)
    for path, ends in found.items():
        ends = ends and (rounded(ends[0], 3), rounded(ends[1], 3))
        sources[path] = Source(basis="measured", source=origin, range=ends)
    return link.model_copy(update=changes | {"sources": sources})


def _listening_sources(link: Link, slowest_s: float) -> dict[str, Source | None]:
    """No draw may make the radio doze within a round trip, as that wait was measured with it."""
    path, time_s = "sleep_after", link.sleep_after_s
    if link.radio and link.radio.listening:
        path, time_s = "radio.listening.time", link.radio.listening.time_s
    source = link.source_of(path)
    if not (source and source.range):
        return {}
    low, high = source.range
    low = min(max(low, rounded(_STEADY * slowest_s / time_s, 3)), 1)
    return {path: source.with_field("range", (low, high))}


def _waits_of(places: Sequence[ProbedPlace]) -> dict[float, float]:
    """The usual wait after each length of silence, from the shortest."""
    waits_s = defaultdict(list)
    for place in places:
        for silence in place.silences:
            waits_s[silence.length_s].append(silence.wait_s)
    return {length_s: median(waits_s[length_s]) for length_s in sorted(waits_s)}


def _asleep_after(radio: CellularRadio, waits_s: dict[float, float]) -> list[float]:
    """The longest silences, as far as each was followed by a wait like the last one's."""
    lengths_s = list(waits_s)
    asleep: list[float] = []
    least_s = max(_LEAST_PROMOTION_S, radio.promotion.time_s / 4)
    while lengths_s and waits_s[lengths_s[-1]] >= least_s:
        asleep.insert(0, lengths_s.pop())
        least_s = max(least_s, waits_s[asleep[-1]] / 2)
    return asleep


def _waking(
    radio: CellularRadio, waits_s: dict[float, float], asleep: list[float]
) -> CellularRadio:
    """Its tail ends between the silences that it stayed awake for and those that it slept in."""
    awake_s = max((length_s for length_s in waits_s if length_s not in asleep), default=0.0)
    tail_s = sum(state.time_s for state in radio.tail)
    if asleep:
        wait_s = rounded(median(waits_s[length_s] for length_s in asleep), 3)
        radio = radio.with_field("promotion", radio.promotion.with_field("time_s", wait_s))
    if asleep and tail_s >= asleep[0]:
        factor = (awake_s + asleep[0]) / 2 / tail_s
        tail = (
            state.with_field("time_s", rounded(factor * state.time_s, 3)) for state in radio.tail
        )
        return radio.with_field("tail", tuple(tail))
    if tail_s < awake_s:
        # Other apps may have kept it awake, so this costs no power. A longer silence still ends in a wait.
        more_s = rounded(_STEADY * awake_s - tail_s, 3)
        awake = State.model_construct(name="no wait was seen", time_s=more_s, power_w=radio.sleep_w)
        return radio.with_field("tail", (*radio.tail, awake))
    return radio


def _typical(seen: Sequence[Variation], usual: Variation | None) -> Variation | None:
    """None if it hardly varies. How long a spell lasts cannot be told in a minute."""
    multiples = {
        name: round(median(getattr(one, name) or one.p90 for one in seen), 3)
        for name in ("p10", "p90", "p99")
    }
    if multiples["p99"] / multiples["p10"] < _STEADY:
        return None
    variation = Variation.model_validate(multiples)
    return variation.with_field("lasts_s", usual.lasts_s) if usual else variation


def _without(sources: dict[str, Source | None], *paths: str) -> dict[str, Source | None]:
    return {
        key: one for key, one in sources.items() if not any(covers(path, key) for path in paths)
    }
