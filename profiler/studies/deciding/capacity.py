"""How busy a server may be before its users miss their budget.

A fleet of phones that cost nothing, on a link that costs nothing, is simulated on one server. What
its inferences take beyond a lone phone's is the delay that sharing the server adds. All segments
share that delay, so the one with the least time to spare sets the limit.
"""

import math
from collections.abc import Sequence

import numpy as np

from profiler.engine.choosing import setup_for
from profiler.engine.simulating import sampled_row
from profiler.models.setup import PRICED
from profiler.results.metrics import METRICS, limits_of
from profiler.results.rows import Row
from profiler.scenario import overlay
from profiler.scenario.schema import Require, Workload
from profiler.scenario.settings import setting_at, with_value
from profiler.studies.deciding.segments import Cell
from protocol.wire import Array

MOST_LOAD = 0.95
"""A server is never planned to be busier than this."""
_FREE_LINK = {"base": "wired", "rtt": "0 s", "up": "1000 Gbit/s", "down": "1000 Gbit/s"}
_PATIENT = {"timeout_s": 1e9, "retries": 0, "fallback": "none", "ping_s": None}
_MOST_PHONES = 500
_REQUESTS = 4000
_PRECISION = 0.02
_QUANTILES = (np.arange(400) + 0.5) / 400
_TIMED = (METRICS["latency_p95"], METRICS["first_token_p95"])


class Crowding:
    """The delays that a crowd adds to one kind of request. It remembers each that it simulates."""

    def __init__(self, cell: Cell) -> None:
        scenario = cell.scenario
        self._strategy = _asking_strategy(cell)
        if self._strategy == "server" and scenario.server_model:
            # No accuracy is wanted, so nothing need be run.
            model = scenario.server_model
            if model.kind == "llm":
                keys = ("prompt_tokens", "answer_tokens", "requests")
                model = model.model_copy(update={key: getattr(scenario.model, key) for key in keys})
            scenario = scenario.model_copy(update={"model": model, "server_model": None})
        self._is_periodic = _asks_periodically(cell)
        self._interval_s = scenario.workload.interval_s
        if scenario.workload.loop == "closed":
            self._interval_s += cell.row["latency_s"]["mean"] or 0.0
        changes = {
            "device": setting_at(scenario, "device").parse(overlay.entry("device", "ideal")),
            "link": setting_at(scenario, "link").parse(overlay.entry("link", _FREE_LINK)),
            "require": Require(),
            "strategies": (self._strategy,),
            "transport": scenario.transport.model_copy(update=_PATIENT),
        }
        self._scenario = scenario.model_copy(update=changes)
        if self._strategy == "split" and "cut" in cell.row:
            self._scenario = with_value(self._scenario, "model.cut", cell.row["cut"])
        alone = self._row(Workload.model_construct(interval_s=1e6, inferences=200))
        self._alone = alone
        self.each = (alone["load"]["server"] or 0.0) * 1e6 / self._interval_s
        """The load of one phone that asks every time."""
        self._delays_s: dict[int, dict[str, Array]] = {}

    def delays_s(self, phones: int) -> dict[str, Array]:
        """Evenly spaced quantiles of the delay, by the field of a row that it adds to."""
        if phones not in self._delays_s:
            crowded = self._row(self._workload(phones))["samples_s"]
            self._delays_s[phones] = {
                field: np.maximum(_quantiles(crowded[field]) - _quantiles(alone), 0)
                for field, alone in self._alone["samples_s"].items()
            }
        return self._delays_s[phones]

    def _workload(self, phones: int) -> Workload:
        if self._is_periodic and phones <= _MOST_PHONES:
            # Periodic phones meet in the same way in every period, so only new phases tell more.
            replications = math.ceil(_REQUESTS / 2 / phones)
            return Workload.model_construct(
                interval_s=self._interval_s, phones=phones, inferences=1, replications=replications
            )
        # Many phones' requests come at random. So do those of this many, at a pace to match, and
        # they are enough that no phone waits for itself.
        stand_ins = max(_MOST_PHONES, 10 * self._scenario.server.max_batch)
        return Workload.model_construct(
            interval_s=self._interval_s * stand_ins / phones,
            arrivals="poisson",
            phones=stand_ins,
            inferences=math.ceil(2 * _REQUESTS / stand_ins),
        )

    def _row(self, workload: Workload) -> Row:
        scenario = self._scenario.model_copy(update={"workload": workload})
        return sampled_row(setup_for(scenario, 0, PRICED), self._strategy)


def busiest_load(cells: Sequence[Cell], known: dict[object, Crowding]) -> float:
    """The greatest load on a server at which every segment that passes still does.

    `known` keeps what has been simulated, for other plans that make the same requests.
    """
    heaviest = max(cells, key=lambda cell: cell.share * (cell.row["load"]["server"] or 0))
    key = (_asking_strategy(heaviest), heaviest.row.get("cut") or 0, _asks_periodically(heaviest))
    if key not in known:
        known[key] = Crowding(heaviest)
    crowding = known[key]
    waiting = [cell for cell in cells if cell.row["passes"] and cell.row.get("offloaded")]
    limits = limits_of(heaviest.scenario.require)
    if not (crowding.each and waiting and limits.keys() & set(_TIMED)):
        return MOST_LOAD

    def holds(phones: int) -> bool:
        return all(_still_passes(cell, crowding.delays_s(phones)) for cell in waiting)

    low = 1
    high = max(int(MOST_LOAD / crowding.each), 1)
    if high == 1 or holds(high):
        low = high
    while high - low > max(_PRECISION * high, 1):
        middle = (low + high) // 2
        if holds(middle):
            low = middle
        else:
            high = middle
    return min(low * crowding.each, MOST_LOAD)


def _still_passes(cell: Cell, delays_s: dict[str, Array]) -> bool:
    """A race is never slower than the phone, but it is taken to wait like the others."""
    offloaded = cell.row.get("offloaded") or 0.0
    for metric in _TIMED:
        limit_s = metric.limit_in(cell.scenario.require)
        if limit_s is None:
            continue
        own_s = _quantiles(cell.row["samples_s"][metric.field])
        delayed_s = own_s
        if cell.row["strategy"] == "cascade":
            delayed_s = own_s[
                -math.ceil(offloaded * len(own_s)) :
            ]  # those that ask are the slowest
        was_late = np.mean(delayed_s > limit_s)
        is_late = np.mean(delayed_s[:, None] + delays_s[metric.field] > limit_s)
        if np.mean(own_s > limit_s) + offloaded * (is_late - was_late) > 0.05:
            return False
    return True


def _asking_strategy(cell: Cell) -> str:
    """A strategy that decides makes the requests of `server`, only fewer."""
    name = cell.row["strategy"]
    return "server" if name in ("cascade", "race", "adaptive") else name


def _asks_periodically(cell: Cell) -> bool:
    workload = cell.scenario.workload
    is_regular = (workload.loop, workload.arrivals) == ("open", "periodic")
    return is_regular and cell.row["strategy"] != "cascade"


def _quantiles(samples_s: Sequence[float]) -> Array:
    return np.asarray(np.quantile(samples_s or [math.inf], _QUANTILES, method="inverted_cdf"))
