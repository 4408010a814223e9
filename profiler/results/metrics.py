"""The table of metrics: the figures by which strategies are compared, required and shown.

To add one, give it an entry here and have the engine put its field in the row. If a scenario may
require it, also give `Require` the field that the entry names as its `limit`.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast

from devices.specs.units import ENERGY, MONEY, SHARE, SIZE, TIME, Quantity
from profiler.results.findings import Contest, FrontPoint, PricedCut, Verdict
from profiler.scenario.schema import Require

MOST_DROPPED = 0.05
"""The default of `require.dropped`."""
_LEAST_SHARE = 0.01
"""A limit of zero is missed by a whole multiple for each step of this size."""


@dataclass(frozen=True, eq=False)
class Metric:
    """One figure of a row of results."""

    name: str
    """As `--metric`, `require`, verdicts and crossovers call it."""
    heading: str
    """Of its column in a table."""
    quantity: Quantity
    field: str
    """Of the row."""
    statistic: str | None = None
    """The key within that field, if the field holds several figures."""
    parts_field: str | None = None
    """The row's field that says what the figure is made of."""
    noun: str = ""
    """What a sentence calls it, if its heading would not do there."""
    verb: str = "is"
    """It leads to `better` and `best`, as in "is faster" and "uses less energy"."""
    aim: str = ""
    """What a user wants who chooses by it, such as "speed"."""
    better: str | None = None
    """What a winner is, such as "faster". With this word, crossovers can be searched in it."""
    best: str | None = None
    """Such as "fastest". With this word, every verdict has a contest in it."""
    limit: str | None = None
    """The field of `Require` that bounds it."""
    higher_is_better: bool = False
    in_terminal: bool = True
    """Whether the terminal's table has room for it. The report's table has every metric."""
    matters_from: float = 0
    """If this is set, the terminal shows it only where some row's figure is at least so large."""
    caption: str = ""
    """A sentence under its pictures. `{basis}` becomes what the scenario counts as energy."""
    parts_title: str = ""
    """Of the picture that shows its parts."""

    @property
    def words(self) -> str:
        """What a sentence calls it."""
        return self.noun or self.heading

    def of(self, row: Mapping[str, Any]) -> float | None:
        """The row's figure, or None if it has none."""
        held = row.get(self.field)
        figure: float | None = held[self.statistic] if held and self.statistic else held
        return figure

    def known_in(self, rows: Iterable[Mapping[str, Any]]) -> list[float]:
        """The figures of those rows that have one."""
        return [figure for figure in map(self.of, rows) if figure is not None]

    def matters_in(self, rows: Iterable[Mapping[str, Any]]) -> bool:
        """Whether the terminal's table of these rows should have a column for it."""
        return self.in_terminal and max(self.known_in(rows), default=0) >= self.matters_from

    def interval(self, row: Mapping[str, Any]) -> list[float] | None:
        """The 95% interval of the mean that this figure belongs with, if the row has one."""
        ends: list[float] | None = (
            row[self.field]["ci95"] if self.statistic and self.field in row else None
        )
        return ends

    def margin(self, row: Mapping[str, Any]) -> float:
        """How far the interval reaches above a mean, as a share of it. Other figures have none."""
        figure = self.of(row)
        interval = self.interval(row)
        if self.statistic != "mean" or not figure or not interval:
            return 0.0
        return interval[1] / figure - 1

    def of_cut(self, cut: PricedCut | FrontPoint) -> float | None:
        """The figure of a cut or of a point of a front, or None if it has none."""
        return cast(float | None, cut.get(self.field))

    def contest_in(self, verdict: Verdict) -> Contest:
        """The verdict's contest in this metric, which must be a judged one."""
        return cast(Mapping[str, Contest], verdict)[self.name]

    def parts(self, row: Mapping[str, Any]) -> dict[str, float]:
        """What the mean is made of, by name."""
        return dict(row[self.parts_field]) if self.parts_field else {}

    def limit_in(self, require: Require) -> float | None:
        """The bound that a scenario sets on this figure, if it sets one."""
        return getattr(require, self.limit) if self.limit else None

    def meets(self, row: Mapping[str, Any], limit: float) -> bool:
        """Whether the row has this figure, and has it on the good side of the limit."""
        figure = self.of(row)
        if figure is None:
            return False
        return figure >= limit if self.higher_is_better else figure <= limit

    def use_of(self, row: Mapping[str, Any], limit: float) -> float:
        """How much of a limit the row uses. Over 1 it misses, and with no figure it is infinite."""
        return self.use(self.of(row), limit)

    def use(self, figure: float | None, limit: float) -> float:
        """The same for a bare figure."""
        if figure is None:
            return math.inf
        if self.higher_is_better:  # a share of right answers, so it is the wrong ones that count
            figure = 1 - figure
            limit = 1 - limit
        if not limit:
            return 1 + figure / _LEAST_SHARE if figure else 0.0
        return figure / limit


_TABLE = (
    Metric(
        name="latency",
        heading="latency",
        quantity=TIME,
        field="latency_s",
        statistic="mean",
        parts_field="latency_parts_s",
        aim="speed",
        better="faster",
        best="fastest",
        caption="Latency is the mean.",
        parts_title="Where the time goes",
    ),
    Metric(
        name="latency_p95",
        heading="p95",
        noun="p95 latency",
        quantity=TIME,
        field="latency_s",
        statistic="p95",
        parts_field="latency_parts_s",
        better="faster at p95",
        limit="latency_p95_s",
    ),
    Metric(
        name="first_token",
        heading="first token",
        noun="time to the first token",
        quantity=TIME,
        field="first_token_s",
        statistic="mean",
        better="quicker to start",
    ),
    Metric(
        name="first_token_p95",
        heading="first token p95",
        noun="p95 time to the first token",
        quantity=TIME,
        field="first_token_s",
        statistic="p95",
        limit="first_token_p95_s",
    ),
    Metric(
        name="token_interval",
        heading="between tokens",
        quantity=TIME,
        field="token_interval_s",
        statistic="mean",
    ),
    Metric(
        name="energy",
        heading="energy",
        quantity=ENERGY,
        field="energy_j",
        statistic="mean",
        parts_field="energy_parts_j",
        verb="uses",
        aim="battery",
        better="less energy",
        best="least energy",
        limit="energy_j",
        caption="Energy is for each completed inference{basis}.",
        parts_title="Where the joules go",
    ),
    Metric(name="server_energy", heading="server energy", quantity=ENERGY, field="server_energy_j"),
    Metric(
        name="battery_per_day",
        heading="battery a day",
        noun="daily battery use",
        quantity=SHARE,
        field="battery_per_day",
        limit="battery_per_day",
    ),
    Metric(
        name="memory",
        heading="memory",
        quantity=SIZE,
        field="memory_bytes",
        limit="memory_bytes",
        matters_from=2e8,
    ),
    Metric(name="flash", heading="flash", quantity=SIZE, field="flash_bytes", in_terminal=False),
    Metric(
        name="cold_start",
        heading="cold start",
        quantity=TIME,
        field="cold_start_s",
        matters_from=0.25,
    ),
    Metric(
        name="cold_start_energy",
        heading="cold start energy",
        quantity=ENERGY,
        field="cold_start_j",
        in_terminal=False,
    ),
    Metric(
        name="dropped",
        heading="dropped",
        noun="share of dropped inputs",
        quantity=SHARE,
        field="dropped_share",
        limit="dropped",
        matters_from=1e-12,
    ),
    Metric(name="price", heading="price", quantity=MONEY, field="price_usd"),
    Metric(name="sent", heading="sent", quantity=SIZE, field="bytes_up", in_terminal=False),
    Metric(
        name="received", heading="received", quantity=SIZE, field="bytes_down", in_terminal=False
    ),
    Metric(
        name="offloaded", heading="by server", quantity=SHARE, field="offloaded", in_terminal=False
    ),
    Metric(
        name="accuracy",
        heading="accuracy",
        quantity=SHARE,
        field="accuracy",
        limit="accuracy",
        higher_is_better=True,
    ),
)

METRICS = {metric.name: metric for metric in _TABLE}
JUDGED = tuple(metric for metric in _TABLE if metric.best)
"""Every verdict has a contest in each of these."""
SEARCHABLE = tuple(metric for metric in _TABLE if metric.better)
"""Crossovers can be searched in these."""
REQUIRABLE = tuple(metric for metric in _TABLE if metric.limit)


def contests_of(verdict: Verdict) -> dict[Metric, Contest]:
    """A verdict's contests."""
    return {metric: metric.contest_in(verdict) for metric in JUDGED}


@lru_cache(maxsize=256)
def limits_of(require: Require) -> Mapping[Metric, float]:
    """The bounds of a scenario's budget. Any budget also bounds the inputs that are dropped."""
    given = ((metric, metric.limit_in(require)) for metric in REQUIRABLE)
    limits = {metric: limit for metric, limit in given if limit is not None}
    if limits or require.cost_per_month_usd is not None:
        limits.setdefault(METRICS["dropped"], MOST_DROPPED)
    return limits
