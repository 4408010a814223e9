"""How busy a server may be before its users miss any limit, and their figures at that load.

A crowd of requests is played on one server, which shows how long a request waits at each load.
Each segment is then simulated with those waits, so timeouts, failures and energy all follow. Both
use a seed of their own, so the count of servers does not move with the scenario's.

The crowd sends the requests of the segment that loads the server most.
"""

import math
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from devices.crowds import Crowd, CrowdedBatcher, CrowdedServer, Turn
from devices.network.places import Place, link_at
from profiler.analysis.bisection import boundary
from profiler.analysis.cuts_and_thresholds import setup_of
from profiler.analysis.evaluation import Evaluation, required_share
from profiler.analysis.places import user_at
from profiler.analysis.server_costs import (
    MOST_LOAD,
    ROUNDING,
    Upkeep,
    active_phones,
    period_s,
    upkeep_of,
)
from profiler.analysis.short_runs import ShortRun, is_random, shortest_run
from profiler.base.streams import generator
from profiler.engine.rows.spread import representative_times
from profiler.engine.rows.totals import row_of
from profiler.engine.simulation import simulated
from profiler.models.setup import PRICED, Setup
from profiler.results.rows import Row
from profiler.scenario.settings import with_values
from protocol.wire import Array

_SEED = 0
_HEADROOM = 1.03
"""The limits must still hold at this many times the planned load."""
_PRECISION = 0.015
_TOKEN_PRECISION = 0.075
_CHECKING_SHARE = 0.5
"""Of the effort, for each of the longer runs that check a language model's plan."""
_FEWEST_TO_CHECK = 500
"""A run of fewer inferences is too rough to be worth its effort as a check."""
_STEP_DOWN = (0.88, 0.97)
_STEPS = 8
_WIDEST_STEP = 3
_MOST_INFERENCES = 1000
_MOST_IF_RANDOM = 5000
_REQUESTS = 30_000
_FEWEST_PROMPTS = 2000
_PROMPTS_AN_INFERENCE = 5
"""A crowd's requests are cheaper to play than the phone's are to simulate."""
_STRETCH = 2500
"""Long answers fill the memory in rare spells, so a plan must hold for any so many requests."""
_MOST_TURNS = 2000
_FEWEST_PHASINGS = 10
_SAFE_PHASINGS = 0.9
"""Periodic phones meet alike in every period, so a plan must hold for this share of their phases."""
_ALWAYS = 0.95
_MEDIAN = Place()
_MOST_LOSS = 0.02
"""Where places differ, any wait loses someone. It may lose this share, or half of what is spare."""


class _Tenant:
    """A segment's phone on a server that others share."""

    def __init__(self, evaluation: Evaluation, effort: float, loss: float) -> None:
        """Where its users' places differ, waiting may cost it the share `loss` of them."""
        self.evaluation = evaluation
        self._loss = loss
        self.load = evaluation.row["load"]["server"] or 0.0
        whole = setup_of(evaluation.task, evaluation.row, PRICED)
        whole = whole.unevaluated(evaluation.row["strategy"], evaluation.row["offloaded"] or 0.0)
        self._whole = whole
        self._short = _lengthened(whole, evaluation, effort)
        self._place = _MEDIAN
        self._alone = cache(self._run_alone)
        self.is_served = evaluation.served > loss
        self.use = evaluation.use
        """Of the budget, by the user who must still be served."""
        if self.is_served and evaluation.survey:
            self._place, self.use = user_at(
                evaluation.scenario, evaluation.survey, evaluation.served - loss
            )
        elif self.is_served and is_random(evaluation.scenario) and not self.holds([]):
            # It passes only by the luck of its own run, so that run must be the judge.
            self._short = ShortRun(whole, evaluation.row["strategy"], None)
            self._alone.cache_clear()

    @cached_property
    def _most_use(self) -> float:
        """One run has its own luck, so a place's is allowed as much room as that user has."""
        own_use = self.evaluation.survey and self.evaluation.use_in(self._alone(self._place)[0])
        return own_use / self.use if own_use else 1.0

    @property
    def makes_tokens(self) -> bool:
        """Whether its server runs a language model."""
        return self.evaluation.scenario.model.kind == "llm"

    def _run_alone(self, place: Place) -> tuple[Row, CrowdedServer | CrowdedBatcher | None]:
        """On a server that has room, and which then has a record of this phone's requests."""
        crowd = Crowd()
        return self._row_in(crowd, place), crowd.server

    def row(self, turns: Sequence[Turn]) -> Row:
        """With the crowd's turns dealt to its requests."""
        return self._row_in(Crowd(turns))

    def holds(self, turns: Sequence[Turn]) -> bool:
        """Whether it then still meets the budget."""
        return self._strain(turns) <= 1

    def checked(self, load: float, effort: float) -> tuple["_Tenant", float]:
        """The same tenant with a longer run, and this load or the lower one that it bears out."""
        size = _lengthened(self._whole, self.evaluation, effort).size or 0
        if size < _FEWEST_TO_CHECK:
            return self, load
        longer = _Tenant(self.evaluation, effort, self._loss)
        idle = longer._strain([])
        least, most = _STEP_DOWN
        while idle < 1 and load > self.load:
            strain = longer._strain(longer.turns_at(load * _HEADROOM))
            if strain <= 1:
                break
            # Waits grow at least in proportion to the load, and far faster once memory runs out.
            load *= min(max((1 - idle) / (strain - idle), least), most)
            least *= least
        return longer, max(load, self.load)

    def _strain(self, turns: Sequence[Turn]) -> float:
        """Up to 1, it meets the budget."""
        row = self._row_in(Crowd(turns), self._place) if turns else self._alone(self._place)[0]
        return self.evaluation.use_in(row) / self._most_use

    def may_storm(self, load: float, turns: Sequence[Turn]) -> bool:
        """Whether a burst, twice the worst in `turns`, could start retries that never die down."""
        attempts = 1 + self.evaluation.scenario.transport.retries
        if not turns or attempts == 1 or load * attempts <= MOST_LOAD:
            return False
        row = self.row([Turn(2 * turns[-1].wait_s, 2 * turns[-1].token_s)])
        return row["timeouts"] > row["completed"] / 2

    def _row_in(self, crowd: Crowd, place: Place = _MEDIAN) -> Row:
        setup, name, size, *_ = self._short
        scenario = setup.scenario
        changes = {
            "server": scenario.server.model_copy(update={"crowd": crowd}),
            "link": link_at(scenario.link, place),
        }
        setup = setup.under(scenario.model_copy(update=changes))
        run = simulated(setup, name, size)
        times_s = representative_times(run.tally.samples())
        return row_of(setup, run) | {
            "accuracy": self.evaluation.row["accuracy"],
            "samples_s": times_s,
        }

    def turns_at(self, load: float) -> list[Turn]:
        """What a request meets on a server that phones like this one keep so busy."""
        row, server = self._alone(_MEDIAN)
        own_load = row["load"]["server"] or self.load
        phones = load / own_load
        if not server or phones <= _HEADROOM:
            return []
        count = _REQUESTS
        if self.makes_tokens:
            count = min(max(_PROMPTS_AN_INFERENCE * row["completed"], _FEWEST_PROMPTS), count)
        random = generator(_SEED, "crowd")
        workload = self.evaluation.scenario.workload
        gap_s = server.mean_share_s / own_load
        """Between one phone's requests."""
        is_regular = (workload.loop, workload.arrivals) == ("open", "periodic")
        always_asks = gap_s * _ALWAYS < period_s(self.evaluation)
        phasings = count // (2 * round(phones))
        if is_regular and always_asks and phasings >= _FEWEST_PHASINGS:
            phases = random.random((phasings, round(phones)))
            turns = _periodic_turns(server, phases, gap_s)
        else:
            # A phone meets its own requests only if they overlap, each on its own connection.
            is_in_order = workload.in_flight == 1 or self.evaluation.scenario.shares_connection
            others = phones - 1 if is_in_order else phones
            arrivals_s = np.cumsum(random.exponential(gap_s / others, count))
            senders = random.integers(math.ceil(phones), size=count)
            played = np.array(list(server.play(arrivals_s.tolist(), senders.tolist())))
            steady = played[count // 10 : -count // 10]
            turns = _worst_turns(steady, _STRETCH if self.makes_tokens else len(steady))
        step = math.ceil(len(turns) / _MOST_TURNS)
        return [Turn(*turn) for turn in turns[step // 2 :: step].tolist()]


def _worst_turns(played: Array, length: int) -> Array:
    """In rising order, each from the stretch of about this length in which it is worst."""
    stretches = max(len(played) // length, 1)
    whole = played[: len(played) - len(played) % stretches].reshape(stretches, -1, 2)
    return np.asarray(np.sort(whole, axis=1).max(axis=0))


def _periodic_turns(server: CrowdedServer | CrowdedBatcher, phases: Array, gap_s: float) -> Array:
    """`phases` has a line for each phasing, with the share of a period at which each phone asks."""
    phasings, phones = phases.shape
    # Each phasing has a period to warm up in, one that counts, and one to drain in.
    periods = 3 * np.arange(phasings).reshape(-1, 1, 1) + [[0], [1]]
    arrivals_s = (periods + np.sort(phases)[:, np.newaxis]) * gap_s
    senders = np.arange(arrivals_s.size) % phones
    played = np.array(list(server.play(arrivals_s.ravel().tolist(), senders.tolist())))
    counted = np.sort(played.reshape(phasings, 2, phones, 2)[:, 1], axis=1)
    return np.asarray(np.sort(counted, axis=0)[int(_SAFE_PHASINGS * phasings)])


def _lengthened(whole: Setup, evaluation: Evaluation, effort: float) -> ShortRun:
    """A run that takes about this effort, and no less than gives the evaluation's row."""
    short = shortest_run(whole, evaluation.row, known=evaluation.length)
    workload = short.setup.scenario.workload
    fewest = min(short.size or math.inf, workload.inferences * workload.replications)
    most = _MOST_IF_RANDOM if is_random(evaluation.scenario) else _MOST_INFERENCES
    affordable = 2 ** math.floor(math.log2(max(fewest * effort / short.effort, 1)))
    size = int(max(min(affordable, most), fewest))
    short = ShortRun.of(whole, short.strategy, size)
    workload = short.setup.scenario.workload
    replications = max(workload.replications, size // workload.inferences)
    longer = with_values(
        short.setup.scenario, {"seed": _SEED, "workload.replications": replications}
    )
    return short._replace(setup=short.setup.under(longer))


def plan_servers(evaluations: Sequence[Evaluation], effort: float) -> tuple[Upkeep, list[Row]]:
    """The servers for one candidate, and the row that each segment has on those servers."""
    asking = {place: one for place, one in enumerate(evaluations) if one.row["load"]["server"]}
    each_run = effort / (3 * len(asking) + _STEPS)
    spare = sum(one.share * one.served for one in evaluations) - required_share(evaluations)
    loss = min(spare / 2, _MOST_LOSS) if spare > -ROUNDING else _MOST_LOSS
    tenants = {place: _Tenant(one, each_run, max(loss, 0)) for place, one in asking.items()}
    heaviest = max(tenants.values(), key=lambda tenant: tenant.evaluation.share * tenant.load)
    turns_at = cache(heaviest.turns_at)

    def most_for(tenant: _Tenant, high: float) -> float:
        def holds(load: float) -> bool:
            turns = turns_at(load * _HEADROOM)
            return tenant.holds(turns) and not tenant.may_storm(load, turns)

        if not tenant.is_served or high <= heaviest.load or holds(high):
            return high
        if not tenant.makes_tokens:
            return boundary(holds, heaviest.load, high, _PRECISION)[0]
        low = high / _WIDEST_STEP
        while low > heaviest.load and not holds(low):
            high = low
            low /= _WIDEST_STEP
        return boundary(holds, max(low, heaviest.load), high, _TOKEN_PRECISION)[0]

    busiest = MOST_LOAD
    tightest = None
    for place, tenant in sorted(tenants.items(), key=lambda item: -item[1].use):
        most = most_for(tenant, busiest)
        if tenant.is_served and (most < busiest or tightest is None):
            tightest = place
        busiest = most
    if tightest is not None and tenants[tightest].makes_tokens:
        tenants[tightest], busiest = tenants[tightest].checked(busiest, _CHECKING_SHARE * effort)
        turns_at = cache(tenants[tightest].turns_at)
    upkeep = upkeep_of(evaluations, busiest)
    active = active_phones(evaluations)
    # Whole servers leave some room. With no count of users, nothing is planned.
    filled = 1.0
    if active and upkeep.servers and upkeep.phones_per_server:
        filled = active / upkeep.servers / upkeep.phones_per_server
    planned = list(evaluations)
    for place, tenant in tenants.items():
        planned[place] = tenant.evaluation._replace(row=tenant.row(turns_at(busiest * filled)))
    # Waiting can change what the phones ask of the server, as retries do.
    upkeep = upkeep_of(planned, busiest)
    return upkeep, [one.row for one in (planned if active else evaluations)]
