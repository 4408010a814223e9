"""The way to a server in a cloud region, where the catalogue's links end at one nearby."""

from devices import catalogue
from devices.specs.link import Link
from devices.specs.units import TIME
from profiler.calibration.changes import rounded
from profiler.scenario import overlay
from profiler.scenario.documents import Tree

_FURTHER_S = 0.040
"""Phones on US carriers had median round trips to a cloud region of 70 ms on LTE, 61 ms on mid-band
5G and 41 ms on millimetre wave (NUWiNS, IMC 2023). That is 34 to 49 ms more than the catalogue's.
"""
_FURTHER_RANGE_S = (0.010, 0.090)
"""That study's 5th to 95th percentiles are about 20 to 100 ms more, and other countries are nearer."""
_SOURCE = "A cloud region, about as far as in NUWiNS's pings from US phones (IMC 2023)"


def to_the_cloud(name: str) -> Tree:
    """The settings that take a link there. A user's file has none, and `wired` is there already."""
    if name == "wired" or name not in catalogue.entries("links"):
        return {}
    near_s = Link.model_validate(overlay.entry("link", name)).rtt_s
    rtt_s = near_s + _FURTHER_S
    span = [rounded((near_s + further_s) / rtt_s, 2) for further_s in _FURTHER_RANGE_S]
    source = {"basis": "assumed", "range": span, "source": _SOURCE}
    return {"rtt": TIME.show(rtt_s), "sources": {"rtt": source}}


def distance_assumed(name: str) -> list[str]:
    """A sentence about that, if the link was changed."""
    rtt = to_the_cloud(name).get("rtt")
    where = f"The server is in a cloud region, a round trip of {rtt} away on {name} (see link.rtt)."
    return [where] if rtt else []
