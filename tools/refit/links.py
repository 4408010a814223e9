"""Writes the cellular links' files from the fits, with a source and a range for each constant."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from tools.refit import radios, spreads

Tree = dict[str, Any]
STUDY = "Narayanan et al. 2021"
_TABLE = f"{STUDY}, Table 2, second-hand"


class Plan(NamedTuple):
    """What a link's file says beside its fitted constants."""

    description: str
    rtt_ms: float
    rtt_source: str
    tail_note: str


_ONE_CARRIER = "One carrier; on LTE, two differ by five times in the tail's energy"
PLANS = {
    "lte": Plan(
        "LTE, as a 2021 phone has it on Verizon.",
        21,
        "21 ms",
        "Verizon's; T-Mobile's 66 mW for 4.9 s is a fifth of the energy",
    ),
    "5g": Plan(
        "Low-band 5G that leans on LTE (non-standalone), as a 2021 phone has it.",
        16,
        "12.5-19 ms",
        "Two carriers agree, but on LTE they differ by five times in the tail's energy",
    ),
    "5g-sa": Plan(
        "Standalone low-band 5G, as a 2021 phone has it on T-Mobile.",
        16,
        "12.5-19 ms",
        _ONE_CARRIER,
    ),
    "5g-mmwave": Plan(
        "Millimetre-wave 5G, as a 2021 phone has it on Verizon.", 7, "7 ms", _ONE_CARRIER
    ),
}


def refitted_links(shared: Path) -> dict[str, Tree]:
    """The content of each fitted link's file."""
    walks = radios.walks_of(shared)
    trees = {link: _fitted(shared, link, walks[walks.link == link]) for link in PLANS}
    trees["lte-poor"] = _poor(shared, walks[walks.link == "lte"])
    return trees


def _fitted(shared: Path, link: str, walks: pd.DataFrame) -> Tree:
    plan = PLANS[link]
    tree: Tree = {"version": 1, "description": plan.description}
    sources: Tree = {}

    def put(path: str, value: str, basis: str, span: list[float], source: str) -> None:
        *groups, key = path.split(".")
        node = tree
        for group in groups:
            node = node.setdefault(group, {})
        node[key] = value
        sources[path] = {"basis": basis, "range": span, "source": source}

    near = f"{STUDY}: {plan.rtt_source} to a near server"
    put("rtt", f"{plan.rtt_ms} ms", "measured", [0.75, 4], near)
    for way in ("up", "down"):
        rate = walks.bit_per_s[walks.direction == way].median()
        walking = f"The median while walking in one city, in {STUDY}"
        put(way, _mbit(rate), "measured", [0.15, 2.5], walking)

    probes = radios.probes_of(shared, link)
    own_probes = probes[radios.catalogued_carrier(probes, link)]
    timers = radios.fit_timers(own_probes)
    probed = f"Fitted to {len(own_probes)} round trips after idle gaps, in {STUDY}"
    table = pd.read_csv(shared / "reference/radio/cellular_tail_constants.csv")
    table = table[table.network == radios.NETWORKS[link]]
    table = table[radios.catalogued_carrier(table, link)]
    put("radio.promotion.time", _ms(timers.promotion_s), "measured", [0.5, 1.5], probed)
    if link == "lte":
        aro = "AT&T ARO's LTE profile, of 2011 hardware"
        put("radio.promotion.power", "1.21 W", "assumed", [0.4, 1.2], aro)
    else:
        switch = f"The power while switching to 5G, in {_TABLE}"
        switch_w = table.switch_to_5g_power_w.mean()
        put("radio.promotion.power", _mw(switch_w), "assumed", [0.5, 2.5], switch)

    transfer = radios.fit_transfer(walks)
    metered = f"Fitted to {walks.run.nunique()} metered walks in {STUDY}"
    put("radio.active", _mw(transfer.active_w), "measured", [0.7, 1.4], metered)
    put("radio.up", _slope(transfer.up_j_per_bit), "measured", [0.3, 3], metered)
    put("radio.down", _slope(transfer.down_j_per_bit), "measured", [0.3, 3], metered)
    tree["radio"]["includes_stack"] = True

    no_wait = f"A usual inactivity timer; packets 0.1 s apart hardly wait in {STUDY}"
    put("radio.listening.time", _ms(radios.LISTENING_S), "assumed", [0.5, 2], no_wait)
    paced = f"Paced transfers in {STUDY}, at a rate of 0, less the idle phone of its walks"
    if link == "5g-sa":
        paced = "As 5g"
    put("radio.listening.power", _mw(radios.listening_w(shared, link)), "assumed", [0.6, 2], paced)

    put("radio.tail.0.time", f"{timers.tail_s:g} s", "measured", [0.5, 1.2], probed)
    tail_w = table.tail_power_w.mean()
    put("radio.tail.0.power", _mw(tail_w), "published", [0.18, 2], f"{_TABLE}. {plan.tail_note}")
    tree["radio"]["tail"] = [{"name": "connected"} | tree["radio"]["tail"]["0"]]

    put("radio.drx.short_cycle", _ms(timers.short_cycle_s), "measured", [0.3, 2], probed)
    put("radio.drx.long_after", _ms(radios.LONG_AFTER_S), "measured", [0.85, 1.15], probed)
    put("radio.drx.long_cycle", _ms(timers.long_cycle_s), "measured", [0.5, 1.5], probed)
    put("radio.drx.paging", _ms(timers.paging_s), "measured", [0.9, 1.1], probed)
    tree["spread"], spread_sources = _spread(shared, link, walks)
    return tree | {"sources": sources | spread_sources}


def _spread(shared: Path, link: str, walks: pd.DataFrame) -> tuple[Tree, Tree]:
    """What `vary` turns on, and its sources."""
    is_pinged = link in spreads.PINGED
    pings = spreads.runs_of(shared, "rtt_s", link if is_pinged else "lte")
    pinged = f"The median of {len(pings)} runs of pings in NUWiNS's 5G uplink data"
    spread: Tree = {"rtt": spreads.fit_rtt(pings) | {"lasts": "0.5 s"}}
    sources = {
        "spread.rtt": {
            "basis": "measured" if is_pinged else "assumed",
            "range": [0.6, 1.6],
            "source": pinged if is_pinged else "As lte; the low band was not pinged",
        },
        "spread.rtt.lasts": {
            "basis": "assumed",
            "range": [0.5, 10],
            "source": "The pings are known only by their percentiles",
        },
    }
    for way, own in walks.groupby("direction"):
        spread[way] = spreads.fit_rate(own, spreads.flicker_of(shared, way))
        source = f"{own.run.nunique()} walks in {STUDY}; within 10 s, NUWiNS's IMC 2023 data"
        sources[f"spread.{way}"] = {"basis": "measured", "range": [0.6, 1.6], "source": source}
    return spread, sources


def _poor(shared: Path, walks: pd.DataFrame) -> Tree:
    """A weak signal leaves the power as it is and lowers the rate, so each bit costs more."""
    folder = shared / "reference/radio"
    pings = pd.read_csv(folder / "cellular_link_quantiles.csv")
    pings = pings[(pings.quantity == "rtt_s") & (pings.network == "lte")]
    traces = pd.read_csv(folder / "cellular_link_traces.csv")
    up_bps = traces[traces.direction == "up"].groupby("run").bit_per_s.mean().min()
    down_bps = walks.bit_per_s[walks.direction == "down"].quantile(0.05)
    usual_up_bps = walks.bit_per_s[walks.direction == "up"].median()
    up_j_per_bit = radios.fit_transfer(walks).up_j_per_bit * usual_up_bps / up_bps

    def assumed(span: list[float], source: str) -> Tree:
        return {"basis": "assumed", "range": span, "source": source}

    return {
        "version": 1,
        "base": "lte",
        "description": "LTE with a weak signal: the same radio, at lower rates.",
        "rtt": _ms(pings.p90.median()),
        "up": _mbit(up_bps),
        "down": _mbit(down_bps),
        "radio": {"up": _slope(up_j_per_bit)},
        "sources": {
            "rtt": assumed([0.4, 2.5], "The p90 of LTE pings in NUWiNS's 5G uplink data"),
            "up": assumed([0.2, 3], "The slowest static test in NUWiNS's IMC 2023 data"),
            "down": assumed([0.2, 3], f"The p5 of LTE while walking, in {STUDY}"),
            "radio.up": assumed([0.3, 4], "So that it draws what lte does at its usual rate"),
            **{f"spread.{key}": assumed([0.5, 2], "As lte") for key in ("rtt", "up", "down")},
        },
    }


def _ms(seconds: float) -> str:
    return f"{float(f'{1000 * seconds:.3g}'):g} ms"


def _mw(watts: float) -> str:
    return f"{float(f'{1000 * watts:.3g}'):g} mW"


def _mbit(bit_per_s: float) -> str:
    return f"{float(f'{bit_per_s / 1e6:.2g}'):g} Mbit/s"


def _slope(j_per_bit: float) -> str:
    return f"{j_per_bit * 1e9:.3g} mW per Mbit/s"
