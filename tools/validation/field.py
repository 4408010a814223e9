"""The cellular links against real phones that offloaded camera frames on three carriers.

Each carrier's runs are set against links that were fitted to the other two.

The form of the model was chosen with all three in view. Each of NUWiNS's runs lasted 20 s, with
frames of 51 kB or 461 kB, and most were in a moving car. A run that finished under five frames
misses every budget. Groups of under ten runs are left out, and with them `5g-mmwave`. The worst
share is that of small frames on `5g`, most of whose runs are on T-Mobile's slow low band.

Given the ping and the speed test of their own spot, frames took longer than TCP explains. The
excess grew with the round trip and not with the size, and `link.upload_wait` adds it. Another app's
uploads (NUWiNS, PAM 2022), which the fit did not use, show the same excess. Its cause is unknown. A
wait for a grant would not grow with the distance to the server, so it may lie in the phone's TCP or
in the app.
"""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import profiler
from profiler.scenario.schema import Scenario
from tools.refit import field
from tools.refit.links import Draft, put_network

Tree = dict[str, Any]
Figure = tuple[str, str, float, float | None]
LINK_OF = {band: link for link in ("lte", "5g", "5g-mmwave") for band in field.BANDS[link]}
BUDGETS_S = {"h264": (0.2, 0.3, 0.4, 0.6), "raw": (0.4, 0.6, 1.0, 2.0)}
"""By load, budgets for the p95 that some real runs met and some missed."""
_RUN_S = 20
_FEWEST_RUNS = 10
"""A share of fewer runs says too little."""
_SMALL_BYTES, _LARGE_BYTES = 110e3, 1e6


@cache
def link_without(shared: Path, link: str, carrier: str) -> Tree:
    """The catalogue's link, with all that comes from the trip fitted to the other carriers."""
    draft = Draft(base=link)
    put_network(draft, shared, field.trip_of(shared).without(carrier), link)
    return draft.tree


def scenario_of(run: Any, link: Tree, budget_s: float | None = None) -> Scenario:
    """The study's app, which sends a frame whenever it has none under way. Its radio was awake."""
    size = f"{run.request_bytes:.0f} B"
    document = {
        "device": "ideal",
        "server": {"base": "ideal", "distance": "region"},
        "link": link | {"background": "awake"},
        "model": {
            "kind": "blackbox",
            "input": size,
            "output": "1 kB",
            "compressed": {"size": size, "encode": f"{run.encode_s} s"},
            "measured": [{"device": "ideal", "latency": f"{run.server_s} s"}],
        },
        "strategies": ["server"],
        "transport": {"kind": "tcp"},
        "workload": {
            "interval": f"{run.frame_interval_s} s",
            "inferences": round(_RUN_S / run.frame_interval_s),
            "when_busy": "drop",
        },
    }
    if budget_s:
        document["require"] = {"latency_p95": f"{budget_s} s", "dropped": "100 %"}
    return profiler.load_scenario(document)


def cloud_runs(shared: Path) -> pd.DataFrame:
    """The runs to a cloud region, with their `link`. A nearly dead link's latencies are infinite."""
    runs = field.trip_of(shared).runs.query("server == 'cloud'")
    runs = runs.assign(link=runs.band.map(LINK_OF))
    runs.loc[runs.frames < field.FEWEST_FRAMES, ["latency_p50_s", "latency_p95_s"]] = np.inf
    return runs


def _judged(shared: Path, runs: pd.DataFrame, ask: Callable[[Scenario], Tree]) -> pd.DataFrame:
    """Each run at each budget: whether it `met` it, and what the product says of runs like it."""
    judged = []
    for (link, codec, carrier), own in runs.groupby(["link", "codec", "operator"]):
        for budget_s in BUDGETS_S[codec]:
            scenario = scenario_of(own.iloc[0], link_without(shared, link, carrier), budget_s)
            met = own.latency_p95_s <= budget_s
            judged.append(own.assign(budget_s=budget_s, met=met, **ask(scenario)))
    return pd.concat(judged)


def for_all_users(shared: Path, runs: pd.DataFrame) -> pd.DataFrame:
    """What `decide` says: `stated` is its `users_passing`."""

    def ask(scenario: Scenario) -> Tree:
        (plan,) = profiler.decide(scenario, jobs=1)["strategies"]
        return {"stated": plan["users_passing"]}

    return _judged(shared, runs, ask)


def for_one_user(shared: Path, runs: pd.DataFrame) -> pd.DataFrame:
    """What `predict` says: `stated` is its `chance`, and the p95 is from `low_s` to `high_s`."""

    def ask(scenario: Scenario) -> Tree:
        (row,) = profiler.predict(scenario, draws=True, jobs=1).rows
        low_s, high_s = row["ranges"]["latency_p95"]
        return {"stated": row["chance"], "low_s": low_s, "high_s": high_s or np.inf}

    return _judged(shared, runs, ask)


def shares(judged: pd.DataFrame, *groups: str) -> pd.DataFrame:
    """The `stated` share and that which `met` each budget, by load and these groups."""
    grouped = judged.groupby([*groups, "codec", "budget_s"])
    table = grouped[["stated", "met"]].mean().assign(runs=grouped.size())
    return table[table.runs >= _FEWEST_RUNS].assign(error=lambda one: one.stated - one.met)


def other_carriers_error(judged: pd.DataFrame) -> float:
    """The error of taking the other carriers' real share for each carrier's own."""
    errors = []
    for carrier, own in judged.groupby("operator"):
        others = shares(judged[judged.operator != carrier], "link")
        errors.append((others.met - shares(own, "link").met).dropna())
    return pd.concat(errors).abs().mean()


def share_in_range(judged: pd.DataFrame) -> float:
    """Of the real runs, by their p95."""
    return judged.latency_p95_s.between(judged.low_s, judged.high_s).mean()


def same_spot_errors(shared: Path, **changes: Any) -> pd.DataFrame:
    """Each run, given the ping and the speed test of its spot, with its `p50` and `p95` errors."""
    runs = field.trip_of(shared).same_spot
    errors = []
    for run in runs.itertuples():
        tested = {"rtt": f"{run.ping_rtt_p50_s} s", "up": f"{run.up_bps} bit/s", "places": None}
        link = link_without(shared, LINK_OF[run.band], run.operator) | tested | changes
        (row,) = profiler.predict(scenario_of(run, link)).rows
        real_s = {"p50": run.latency_p50_s, "p95": run.latency_p95_s}
        errors.append({name: row["latency_s"][name] / real_s[name] - 1 for name in real_s})
    return runs.join(pd.DataFrame(errors, index=runs.index))


def lone_upload_errors(shared: Path, **changes: Any) -> pd.Series:
    """Another app's small uploads on new connections, at the rate of its large ones."""
    uploads = pd.read_csv(shared / "reference/field/lone_uploads.csv")
    large = uploads[uploads.upload_bytes > _LARGE_BYTES]
    rates_bps = large.groupby("network").second_half_bit_per_s.median()
    errors = []
    for upload in uploads[uploads.upload_bytes < _SMALL_BYTES].itertuples():
        link = {
            "base": "lte",
            "rtt": f"{upload.rtt_s} s",
            "up": f"{rates_bps[upload.network]} bit/s",
            "vary": False,
            "places": None,
        }
        document = {
            "device": "ideal",
            "server": "ideal",
            "link": link | changes,
            "model": {"kind": "exchange", "request": f"{upload.upload_bytes} B", "reply": "1 B"},
            "transport": {"kind": "tcp", "connection": "new"},
            "workload": {"inferences": 1},
        }
        (row,) = profiler.predict(profiler.load_scenario(document)).rows
        parts_s = row["latency_parts_s"]
        errors.append((parts_s["upload"] + parts_s["download"]) / upload.upload_to_last_ack_s - 1)
    return pd.Series(errors)


def _share_figures(shared: Path) -> Iterator[Figure]:
    judged = for_all_users(shared, cloud_runs(shared))
    check = f"Share of {judged.run.nunique()} runs that meet a p95 budget, in points"
    pooled = shares(judged, "link").error.abs()
    yield check, "carriers together, mean", pooled.mean(), 0.1
    yield check, "carriers together, worst", pooled.max(), None
    yield check, "each carrier, mean", shares(judged, "link", "operator").error.abs().mean(), 0.1
    yield check, "each carrier, from the others' real runs", other_carriers_error(judged), None
    for band, own in shares(judged, "band").groupby("band"):
        yield f"The same, on {band}", "mean", own.error.abs().mean(), None


def _range_figures(shared: Path) -> Iterator[Figure]:
    judged = for_one_user(shared, cloud_runs(shared))
    inside = share_in_range(judged)
    yield "One user's `ranges`", "real runs outside", 1 - inside, 0.2
    yield "One user's `ranges`", "real runs inside", inside, 0.97
    error = shares(judged, "link").error.abs().mean()
    yield "One user's `chance`, in points", "carriers together, mean", error, None


def _latency_figures(shared: Path) -> Iterator[Figure]:
    for wording, changes in (("", {}), (", with no upload wait", {"upload_wait": None})):
        runs = same_spot_errors(shared, **changes)
        check = f"{len(runs)} runs with tests from the same spot{wording}"
        yield check, "p50, median run", runs.p50.abs().median(), None if changes else 0.15
        yield check, "p95, median run", runs.p95.abs().median(), None
        on_band = runs[(runs.ping_band == runs.band) & (runs.uplink_band == runs.band)]
        check = f"The {len(on_band)} whose tests were on their own band{wording}"
        yield check, "p50, median run", on_band.p50.abs().median(), None
        errors = lone_upload_errors(shared, **changes)
        yield f"{len(errors)} lone uploads{wording}", "median", errors.abs().median(), None


def figures(shared: Path) -> Iterator[Figure]:
    yield from _latency_figures(shared)
    yield from _share_figures(shared)
    yield from _range_figures(shared)
