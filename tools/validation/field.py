"""The cellular links against real phones that offloaded camera frames on three carriers.

Each carrier's runs are set against links that were fitted to the other two.
"""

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
LINK_OF = {band: link for link in ("lte", "5g", "5g-mmwave") for band in field.BANDS[link]}
BUDGETS_S = {"h264": (0.2, 0.3, 0.4, 0.6), "raw": (0.4, 0.6, 1.0, 2.0)}
"""By load, budgets for the p95 that some real runs met and some missed."""
_RUN_S = 20


@cache
def link_without(shared: Path, link: str, carrier: str) -> Tree:
    """The catalogue's link, with all that comes from the trip fitted to the other carriers."""
    draft = Draft(base=link)
    put_network(draft, shared, field.trip_of(shared).without(carrier), link)
    return draft.tree


def scenario_of(run: Any, link: Tree, **settings: Any) -> Scenario:
    """The study's app, which sends a frame whenever it has none under way."""
    size = f"{run.request_bytes:.0f} B"
    document = {
        "device": "ideal",
        "server": {"base": "ideal", "distance": "region"},
        "link": link | {"background": "idle"},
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
    return profiler.load_scenario(document | settings)


def cloud_runs(shared: Path) -> pd.DataFrame:
    """The runs to a cloud region, with their `link`. A nearly dead link's latencies are infinite."""
    runs = field.trip_of(shared).runs.query("server == 'cloud'")
    runs = runs.assign(link=runs.band.map(LINK_OF))
    runs.loc[runs.frames < field.FEWEST_FRAMES, ["latency_p50_s", "latency_p95_s"]] = np.inf
    return runs
