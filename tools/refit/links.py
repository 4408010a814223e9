"""Writes the cellular links' files from the fits, with a source and a range for each constant."""

from pathlib import Path
from statistics import NormalDist
from typing import Any, NamedTuple

import pandas as pd

from devices.network.route import MSS
from devices.network.window import INITIAL_WINDOW
from devices.specs.link import Link
from tools.refit import field, radios, spreads
from tools.refit.field import Trip

Tree = dict[str, Any]
STUDY = "Narayanan et al. 2021"
TRIP = "NUWiNS's IMC 2023 road trip"
_TABLE = f"{STUDY}, Table 2, second-hand"
_POOR = 0.2
"""`lte-poor` stands for this share of LTE's places, those with the lowest rates."""
_WAKE_AS_LTE = ("5g", "5g-mmwave")
_score_of = NormalDist().inv_cdf


class Plan(NamedTuple):
    """What a link's file says beside its fitted constants."""

    description: str
    tail_note: str


_ONE_CARRIER = "One carrier; on LTE, two differ by five times in the tail's energy"
PLANS = {
    "lte": Plan(
        "LTE, as users met it across the United States in 2022.",
        "Verizon's; T-Mobile's 66 mW for 4.9 s is a fifth of the energy",
    ),
    "5g": Plan(
        "Low-band and mid-band 5G that leans on LTE (non-standalone), as users met it in 2022.",
        "Two carriers agree, but on LTE they differ by five times in the tail's energy",
    ),
    "5g-sa": Plan("Standalone low-band 5G, with the radio of a 2021 phone.", _ONE_CARRIER),
    "5g-mmwave": Plan("Millimetre-wave 5G, mostly near its mast, in 2022.", _ONE_CARRIER),
}


class Draft:
    """A link's file, as it is put together."""

    def __init__(self, **head: Any) -> None:
        self._tree: Tree = {"version": 1} | head
        self._sources: Tree = {}

    def set(self, path: str, value: Any) -> None:
        """Give a key its value."""
        *groups, key = path.split(".")
        node = self._tree
        for group in groups:
            node = node.setdefault(group, {})
        node[key] = value

    def cite(self, path: str, basis: str, span: list[float] | None, source: str) -> None:
        """Give a key its source."""
        self._sources[path] = {"basis": basis} | ({"range": span} if span else {})
        self._sources[path]["source"] = source

    def put(self, path: str, value: Any, basis: str, span: list[float] | None, source: str) -> None:
        """Give a key both."""
        self.set(path, value)
        self.cite(path, basis, span, source)

    @property
    def tree(self) -> Tree:
        """The file's content."""
        return self._tree | {"sources": self._sources}


def refitted_links(shared: Path) -> dict[str, Tree]:
    """The content of each fitted link's file."""
    trip = field.trip_of(shared)
    walks = radios.walks_of(shared)
    trees = {}
    for link, plan in PLANS.items():
        draft = Draft(description=plan.description)
        put_network(draft, shared, trip, link)
        _put_radio(draft, shared, link, walks[walks.link == link])
        if link in _WAKE_AS_LTE:
            _put_switch(draft, Link.model_validate(trees["lte"]))
        trees[link] = draft.tree
    return trees | {"lte-poor": _poor(shared, trip, walks[walks.link == "lte"])}


def put_network(draft: Draft, shared: Path, trip: Trip, link: str) -> None:
    """All that is fitted to the trip, of which a check may leave a carrier out."""
    _put_medians(draft, shared, trip, link)
    _put_upload_wait(draft, trip)
    _put_places(draft, shared, trip, link)
    _put_spread(draft, shared, trip, link)


def _put_medians(draft: Draft, shared: Path, trip: Trip, link: str) -> None:
    own = trip.on(link)
    span, up_span = field.ranges_of(shared, trip, link)
    region_s = own.pings_to("cloud").rtt_p50_s
    ranged = "The range holds the medians of its carriers and of seven countries"
    edge = field.edge_pings(trip, link)
    if len(edge):
        bands = " and ".join(sorted(set(edge.band)))
        source = f"The median of {len(edge)} ping tests on {bands}, on one carrier, in {TRIP}"
        draft.put("rtt_by_distance.edge", _ms(edge.rtt_p50_s.median()), "measured", span, source)
    source = f"The median of {len(region_s)} ping tests in {TRIP}. {ranged}"
    draft.put("rtt_by_distance.region", _ms(region_s.median()), "measured", span, source)
    up_bps, measured = field.fit_up_bps(trip, link)
    source = f"The median of {measured} in {TRIP}. {ranged}"
    draft.put("up", _mbit(up_bps), "measured", up_span, source)
    _put_down(draft, shared, up_bps)


def _put_down(draft: Draft, shared: Path, up_bps: float) -> None:
    tests_bps = spreads.traces_of(shared).groupby(["direction", "run"]).bit_per_s.mean()
    ratio = tests_bps["down"].median() / tests_bps["up"].median()
    source = f"{ratio:.1f} times the rate up, as in the static tests of {TRIP}"
    draft.put("down", _mbit(ratio * up_bps), "assumed", [0.4, 4], source)


def _put_upload_wait(draft: Draft, trip: Trip) -> None:
    above = f"{INITIAL_WINDOW * MSS / 1000:.0f} kB"
    source = "TCP's first window. A ping does not wait, and 51 kB does; nothing between is known"
    draft.put("upload_wait.above", above, "assumed", [0.1, 3.5], source)
    runs = f"{len(trip.same_spot)} runs with tests from the same spot"
    source = f"{runs}, in {TRIP}, took {field.fit_upload_wait(trip)} more"
    draft.put("upload_wait.round_trips", field.UPLOAD_WAIT, "measured", [0.6, 1.5], source)


def _put_places(draft: Draft, shared: Path, trip: Trip, link: str) -> None:
    own = trip.on(link)
    rtts_s = own.pings_to("cloud").rtt_p50_s
    source = f"{len(rtts_s)} ping tests in {TRIP}"
    draft.put("places.rtt", field.percentiles_of(rtts_s), "measured", None, source)
    _put_rate_places(draft, own.uplinks.up_bps)
    most = field.rounded(radios.weak_signal_factor(shared), 2)
    power = {"p10": 1, "p90": field.rounded(most ** (_score_of(0.9) / _score_of(0.99)))}
    source = f"A weak signal drew up to {most} times the power in {STUDY}, which is taken as p99"
    draft.put("places.power", power, "assumed", None, source)
    correlation = f"{100 * field.fit_correlation(trip):.0f} %"
    source = f"Ping and speed tests within five minutes of each other, in {TRIP}"
    draft.put("places.correlation", correlation, "measured", None, source)


def _put_rate_places(draft: Draft, ups_bps: pd.Series) -> None:
    source = f"{len(ups_bps)} speed tests in {TRIP}"
    draft.put("places.up", field.percentiles_of(ups_bps), "measured", None, source)
    draft.put("places.down", field.percentiles_of(ups_bps), "assumed", None, "As the rate up")


def _put_spread(draft: Draft, shared: Path, trip: Trip, link: str) -> None:
    pings = trip.on(link).pings
    rtt = spreads.fit_rtt(shared, pings) | {"lasts": "0.5 s"}
    source = f"{len(pings)} ping tests in {TRIP}; p99 from NUWiNS's 5G uplink data"
    draft.put("spread.rtt", rtt, "measured", [0.6, 1.6], source)
    source = "The pings are known only by their percentiles"
    draft.cite("spread.rtt.lasts", "assumed", [0.5, 10], source)
    times_s = spreads.sending_times_s(trip, link)
    traces = spreads.traces_of(shared)
    sources = {
        "up": ("measured", f"{len(times_s)} runs of large frames in {TRIP}"),
        "down": ("assumed", "As the rate up"),
    }
    for way, (basis, source) in sources.items():
        lasts = f"{spreads.fit_lasts_s(traces[traces.direction == way]):g} s"
        rate = spreads.fit_rate(times_s) | {"lasts": lasts}
        draft.put(f"spread.{way}", rate, basis, [0.6, 1.6], source)
        draft.cite(f"spread.{way}.lasts", "measured", [0.5, 4], f"The static tests of {TRIP}")


def _put_radio(draft: Draft, shared: Path, link: str, walks: pd.DataFrame) -> None:
    put = draft.put
    probes = radios.probes_of(shared, link)
    own_probes = probes[radios.catalogued_carrier(probes, link)]
    timers = radios.fit_timers(own_probes)
    probed = f"Fitted to {len(own_probes)} round trips after idle gaps, in {STUDY}"
    table = pd.read_csv(shared / "reference/radio/cellular_tail_constants.csv")
    table = table[table.network == radios.NETWORKS[link]]
    table = table[radios.catalogued_carrier(table, link)]
    put("radio.promotion.time", _ms(timers.promotion_s), "measured", [0.5, 1.5], probed)
    if link != "5g-sa":
        aro = "AT&T ARO's LTE profile, of 2011 hardware"
        put("radio.promotion.power", "1.21 W", "assumed", [0.4, 1.2], aro)
    else:
        switch = f"The power while switching to 5G, in {_TABLE}"
        switch_w = table.switch_to_5g_power_w.mean()
        put("radio.promotion.power", _mw(switch_w), "assumed", [0.5, 2.5], switch)
    if link in _WAKE_AS_LTE:
        traced = f"5G starts 1.5 to 1.8 s after LTE in a power trace of {STUDY}"
        put("radio.switch.time", "1.65 s", "measured", [0.85, 1.15], traced)
        switch = f"The power while switching to 5G, in {_TABLE}"
        switch_w = table.switch_to_5g_power_w.mean()
        put("radio.switch.power", _mw(switch_w), "published", [0.5, 2], switch)

    transfer = radios.fit_transfer(walks)
    metered = f"Fitted to {walks.run.nunique()} metered walks in {STUDY}"
    put("radio.active", _mw(transfer.active_w), "measured", [0.7, 1.4], metered)
    put("radio.up", _slope(transfer.up_j_per_bit), "measured", [0.3, 3], metered)
    put("radio.down", _slope(transfer.down_j_per_bit), "measured", [0.3, 3], metered)
    draft.set("radio.includes_stack", True)

    no_wait = f"A usual inactivity timer; packets 0.1 s apart hardly wait in {STUDY}"
    put("radio.listening.time", _ms(radios.LISTENING_S), "assumed", [0.5, 2], no_wait)
    paced = f"Paced transfers in {STUDY}, at a rate of 0, less the idle phone of its walks"
    if link == "5g-sa":
        paced = "As 5g"
    put("radio.listening.power", _mw(radios.listening_w(shared, link)), "assumed", [0.6, 2], paced)

    tail = {"time": f"{timers.tail_s:g} s", "power": _mw(table.tail_power_w.mean())}
    draft.set("radio.tail", [{"name": "connected"} | tail])
    draft.cite("radio.tail.0.time", "measured", [0.5, 1.2], probed)
    draft.cite("radio.tail.0.power", "published", [0.18, 2], f"{_TABLE}. {PLANS[link].tail_note}")

    put("radio.drx.short_cycle", _ms(timers.short_cycle_s), "measured", [0.3, 2], probed)
    put("radio.drx.long_after", _ms(radios.LONG_AFTER_S), "measured", [0.85, 1.15], probed)
    put("radio.drx.long_cycle", _ms(timers.long_cycle_s), "measured", [0.5, 1.5], probed)
    put("radio.drx.paging", _ms(timers.paging_s), "measured", [0.9, 1.1], probed)


def _put_switch(draft: Draft, lte: Link) -> None:
    own = Link.model_validate(draft.tree)
    multiples = {
        "rtt": lte.rtt_s / own.rtt_s,
        "up": lte.up_bps / own.up_bps,
        "down": lte.down_bps / own.down_bps,
    }
    for key, multiple in multiples.items():
        draft.put(f"radio.switch.{key}", field.rounded(multiple), "assumed", [0.5, 2], "As lte")


def _poor(shared: Path, trip: Trip, walks: pd.DataFrame) -> Tree:
    """The power stays as it is while the rate falls, so each bit costs more.

    The round trip is LTE's, since it hardly went with the rate.
    """
    draft = Draft(
        base="lte", description="LTE with a weak signal: the slowest fifth of its places."
    )
    ups_bps = trip.on("lte").uplinks.up_bps
    ups_bps = ups_bps[ups_bps <= ups_bps.quantile(_POOR)]
    up_bps = ups_bps.median()
    source = f"The median of the slowest {len(ups_bps)} speed tests on LTE, in {TRIP}"
    draft.put("up", _mbit(up_bps), "measured", [0.4, 2.5], source)
    _put_down(draft, shared, up_bps)
    _put_rate_places(draft, ups_bps)
    walking_bps = walks.bit_per_s[walks.direction == "up"].median()
    up_j_per_bit = radios.fit_transfer(walks).up_j_per_bit * walking_bps / up_bps
    source = "So that it draws what lte did at the rate of its metered walks"
    draft.put("radio.up", _slope(up_j_per_bit), "assumed", [0.3, 4], source)
    return draft.tree


def _ms(seconds: float) -> str:
    return f"{float(f'{1000 * seconds:.3g}'):g} ms"


def _mw(watts: float) -> str:
    return f"{float(f'{1000 * watts:.3g}'):g} mW"


def _mbit(bit_per_s: float) -> str:
    return f"{float(f'{bit_per_s / 1e6:.2g}'):g} Mbit/s"


def _slope(j_per_bit: float) -> str:
    return f"{j_per_bit * 1e9:.3g} mW per Mbit/s"
