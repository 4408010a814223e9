"""Runs that are cut short, for the many that a study makes, and what each of them costs.

Effort is counted and never timed, so a scenario gets the same answer on any machine. Its unit is
about a second of one core.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from devices.specs.kernels import UNITS
from profiler.engine.prediction import predicted
from profiler.engine.rows.totals import StrategyRun, row_of
from profiler.engine.simulation import simulated
from profiler.engine.workload import Seat, strategy_for
from profiler.models.kinds import models_of
from profiler.models.layered.spreads import has_spread, without_spread
from profiler.models.setup import Setup
from profiler.results.metrics import JUDGED, METRICS, limits_of
from profiler.results.rows import Row
from profiler.scenario.schema import Scenario
from profiler.scenario.sessions import has_history
from profiler.scenario.settings import with_value, with_values

Engine = Callable[[Setup, str, int | None], StrategyRun]
Length = tuple[int | None, bool, float]
"""The last three fields of a `ShortRun`, which are kept so that it need not be found again."""

ROW_EFFORT = 550e-6
_CONNECTION = 400e-6
_PHONE = 50e-6
_INFERENCE = 12e-6
_EXCHANGE = 30e-6
_SHARED_EXCHANGE = 60e-6
_UNSTEADY_EXCHANGE = 55e-6
_PACKET = 2e-6
"""On a link that is not steady, a transfer may have to be worked out packet by packet."""
_PACKET_BYTES = 1448
_RACE = 45e-6
_STREAM = 10
"""A stream of tokens costs as much as so many exchanges."""

_FEWEST = 30
_FEWEST_IF_RANDOM = 120
_FEWEST_IF_CHANGING = 240
"""A strategy that acts differently now and then must do so often enough to show in a p95."""
_FEWEST_FOR_EACH_PLACE = 25
"""A run starts with its places empty and ends by emptying them, which must count for little."""
_FEWEST_IF_WARM = 480
_WARM_SHARE = 0.2
_ALIKE = 0.03
"""A short run is doubled until its figures are this close to those of the whole run."""
_ALIKE_IF_RANDOM = 0.1
_CALM = {
    "workload.phones": 1,
    "workload.arrivals": "periodic",
    "workload.replications": 1,
    "link.loss": 0.0,
    "link.jitter": 0.0,
    "link.outages": (),
    "link.vary": False,
}


def is_random(scenario: Scenario) -> bool:
    """Whether another seed, or other inputs, would give other figures."""
    workload = scenario.workload
    models = models_of(scenario)
    return (
        workload.phones > 1
        or workload.arrivals == "poisson"
        or not scenario.link.steady
        or has_spread(scenario)
        or "cascade" in models.strategies
        or models.needs_values
        or not all(model.repeats for model in models.each)
    )


def calmed(scenario: Scenario) -> Scenario:
    """One phone, at a steady pace, on a link that does not vary."""
    return with_values(without_spread(scenario), _CALM)


def effort_of(scenario: Scenario, run: StrategyRun) -> float:
    """What it took to make a run."""
    workload = scenario.workload
    counts = run.tally.counts
    inferences = run.usage.inferences if run.usage else 0
    effort = ROW_EFFORT + _PHONE * len(run.tally.series) + _INFERENCE * inferences
    if not counts.bytes_up:
        return effort
    inputs = sum(len(series.latencies_s) for series in run.tally.series) + (run.repeats or 0)
    exchange = _SHARED_EXCHANGE if workload.phones > 1 else _EXCHANGE
    if not scenario.link.steady:
        packets = (counts.bytes_up + counts.bytes_down) / inputs / _PACKET_BYTES
        exchange = _UNSTEADY_EXCHANGE + _PACKET * packets
    exchanges = (_STREAM if run.tally.streams else 1) + counts.timeouts / inputs
    if scenario.pings and scenario.transport.ping_s:
        exchanges += workload.interval_s / scenario.transport.ping_s
    return effort + _CONNECTION + inferences * (exchanges * exchange + _RACE * run.has_raced)


class ShortRun(NamedTuple):
    """One strategy on a workload that may be shorter than the scenario's."""

    setup: Setup
    strategy: str
    size: int | None
    """About how many inferences are carried out. None is all."""
    is_simulated: bool = False
    """Whether it must be, since a prediction would not give the nominal row."""
    effort: float = 0.0
    """What one run takes, if that has been found."""

    @classmethod
    def of(cls, setup: Setup, strategy: str, size: int | None) -> "ShortRun":
        """Fewer sessions and replications, fewer inferences, and less of a session's middle."""
        if size is None:
            return cls(setup, strategy, None)
        workload = setup.scenario.workload
        each_phone = math.ceil(size / workload.phones)
        is_whole = workload.session or has_history(setup.scenario)
        inferences = workload.inferences if is_whole else min(workload.inferences, each_phone)
        changes = {
            "inferences": inferences,
            "replications": min(workload.replications, math.ceil(each_phone / inferences)),
        }
        shorter = with_value(setup.scenario, "workload", workload.model_copy(update=changes))
        return cls(setup.under(shorter), strategy, size)

    def run(self, scenario: Scenario | None = None) -> tuple[Row, float]:
        """A row and its effort, in the setup's own scenario or one that derives from it."""
        setup = self.setup.under(scenario) if scenario else self.setup
        run = (simulated if self.is_simulated else predicted)(setup, self.strategy, self.size)
        return row_of(setup, run), effort_of(setup.scenario, run)


def shortest_run(
    setup: Setup, nominal: Row, most: float = math.inf, known: Length | None = None
) -> ShortRun:
    """The shortest run that still gives the nominal row. It runs no real model.

    Where only chance keeps a short run from agreeing, it is not made longer than the effort `most`.
    """
    name = nominal["strategy"]
    setup = setup.unevaluated(name, nominal["offloaded"] or 0.0)
    scenario = setup.scenario
    workload = scenario.workload
    random = is_random(scenario)
    if workload.phones > 1 and not nominal["bytes_up"]:
        # These phones share nothing, so each is as good as a replication.
        alone = {"phones": 1, "replications": workload.phones * workload.replications}
        workload = workload.model_copy(update=alone)
        setup = setup.under(with_value(scenario, "workload", workload))
    if known:
        return ShortRun(ShortRun.of(setup, name, known[0]).setup, name, *known)
    size = max(_FEWEST_IF_RANDOM if random else _FEWEST, workload.phones)
    # A conversation's turns differ, but every conversation on one side has them all.
    is_plain_chat = has_history(scenario) and name in ("device", "server")
    if not (is_plain_chat or strategy_for(setup, name, Seat()).repeats):
        size = max(size, _FEWEST_IF_CHANGING)
    if workload.in_flight > 1:
        overlapping = min((nominal["load"]["phone"] or 0), 1) * workload.in_flight
        size = max(size, int(overlapping) * _FEWEST_FOR_EACH_PLACE * workload.phones)
    if _may_heat(scenario, nominal):
        size = max(size, _FEWEST_IF_WARM)
    # A run's length also decides what it meets of a link's outages, or of the phone's heat.
    is_luck = random and not (scenario.link.outages or scenario.link.trace or nominal["throttling"])
    while size < workload.inferences * workload.phones * workload.replications:
        short = ShortRun.of(setup, name, size)
        row, effort = short.run()
        # A link's spells make any one run unlike the next, so agreeing would show nothing.
        is_telling = not (is_luck and scenario.link.variations)
        agrees = is_telling and _agrees(
            row, nominal, scenario, _ALIKE_IF_RANDOM if random else _ALIKE
        )
        if agrees or (is_luck and 2 * effort > most):
            return short._replace(effort=effort)
        size *= 2
    whole = ShortRun(setup, name, None)
    row, effort = whole.run()
    if row["mode"] != nominal["mode"] and not _agrees(row, nominal, scenario, _ALIKE):
        whole = whole._replace(is_simulated=True)
        _, effort = whole.run()
    return whole._replace(effort=effort)


def _may_heat(scenario: Scenario, nominal: Row) -> bool:
    """A slower draw may throttle a phone that the nominal run leaves cool. An excerpt looks for that."""
    heat = scenario.device.heat
    if not heat or scenario.workload.session:
        return False
    computing_j = sum(nominal["energy_parts_j"].get(unit, 0) for unit in UNITS)
    return computing_j > _WARM_SHARE * heat.sustained_w * scenario.workload.interval_s


def _agrees(row: Row, nominal: Row, scenario: Scenario, tolerance: float) -> bool:
    if nominal["problems"]:
        return row["overloaded"] == nominal["overloaded"]
    if row["problems"] or set(row["unmet"]) - {"accuracy"} != set(nominal["unmet"]) - {"accuracy"}:
        return False
    compared = {*JUDGED, METRICS["latency_p95"], *limits_of(scenario.require)}
    for metric in compared - {METRICS["accuracy"], METRICS["dropped"]}:
        if not math.isclose(metric.of(row) or 0, metric.of(nominal) or 0, rel_tol=tolerance):
            return False
    return True
