"""The study for a population: each case of the sweep is an alternative, tried in every segment."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from profiler.analysis.candidates import Entrant, for_all_users, for_one_user, with_draws
from profiler.analysis.choice import best_of_each, choose, preference_of, ranked
from profiler.analysis.evaluation import Evaluation, on_workers
from profiler.analysis.evaluator import with_more_draws
from profiler.analysis.nearest_miss import nearest_miss, shortfall, under_limits
from profiler.analysis.server_capacity import plan_servers
from profiler.analysis.server_costs import ROUNDING, active_phones, upkeep_of
from profiler.analysis.unused_settings import is_unused
from profiler.base.errors import InputError
from profiler.models.checks import check_case
from profiler.models.kinds import models_of
from profiler.models.setup import EVALUATED
from profiler.results.answer import BY_SEGMENT, Answer, NearestMiss, SegmentChoice, Users
from profiler.results.metrics import limits_of
from profiler.results.rows import CaseValues
from profiler.scenario.cases import MAX_CASES, Case, cases
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from profiler.scenario.segments import Segment, segments_of, setting_for, unreached
from profiler.scenario.settings import with_value
from profiler.sweeps.tasks import Outcome, Task
from profiler.sweeps.workers import Workers

_NO_ALTERNATIVES = ("require", "prefer", "population", "seed")
_EFFORT_FOR_SERVERS = 2.0
_EFFORTS_FOR_ADVICE = (2.0, 0.7)
_NOTABLE_DOUBT = 0.2
_LEAST_GAIN = 0.04
"""Where places differ, a smaller gain in the share of users may be only the error of the survey."""
_SPARE_COST = 1.05
"""Servers are counted only to within a few percent, so a cost that is offered leaves this room."""


class Alternative(NamedTuple):
    """One case of the sweep, with a task for each segment and that segment's share of the users."""

    case: Case
    tasks: list[Task]
    shares: list[float]


class _Lineup(NamedTuple):
    """A strategy of one alternative, with its evaluation in each segment."""

    name: str
    case: CaseValues
    evaluations: list[Evaluation]


def alternatives_of(scenario: Scenario) -> list[Alternative]:
    """Raises `InputError` if the scenario does not suit `decide`, or some segment cannot run it."""
    for path in (path for grid in scenario.sweep for path in grid):
        if path.partition(".")[0] in _NO_ALTERNATIVES:
            raise InputError(
                f"sweep: `decide` weighs the cases of a sweep against each other, for the same users, "
                f"budget and seed, so it cannot sweep {path}; fix that with --set"
            )
    for text in unreached(scenario):
        raise InputError(text)
    alternatives = []
    count = 0
    for case in cases(scenario):
        _check(case.scenario)
        segments = segments_of(case.scenario)
        count += len(segments)
        if count > MAX_CASES:
            raise InputError(f"sweep: over {MAX_CASES:,} cases times segments; use fewer values")
        tasks = [_task(case, one.scenario) for one in segments]
        alternatives.append(Alternative(case, tasks, [one.share for one in segments]))
    return alternatives


def _check(scenario: Scenario) -> None:
    require = scenario.require
    if not limits_of(require):
        raise InputError("`decide` needs a budget, such as require: {latency_p95: 100 ms}")
    if models_of(scenario).count > 1:
        raise InputError(
            "datasets: `decide` takes one dataset; name it, as in --set datasets=[NAME]"
        )
    if scenario.workload.phones > 1:
        raise InputError(
            "workload.phones: `decide` finds how many phones a server carries; set it to 1, and "
            "give population.users"
        )
    api = scenario.server.api
    if api and scenario.model.kind != "llm":
        raise InputError("server.api: a hosted service runs only language models; name a machine")
    if require.cost_per_month_usd is not None and scenario.server.is_personal:
        raise InputError(
            "require.cost_per_month: the server is each user's own phone, which costs you nothing; "
            "remove this limit"
        )
    is_priced = scenario.server.price_usd_per_h is not None
    if api:
        is_priced = bool(api.prompt_price_usd or api.answer_price_usd)
    is_counted = scenario.population and scenario.population.users
    if require.cost_per_month_usd is not None and not (is_priced and is_counted):
        raise InputError(
            "require.cost_per_month: give population.users and the server's price, as in "
            "server: {base: desktop, price: 0.40 USD/h}"
        )


def _task(case: Case, scenario: Scenario) -> Task:
    names = {"device": scenario.device.name, "link": scenario.link.name}
    try:
        check_case(scenario)
        models_of(scenario).check_use(EVALUATED)
    except SettingError as error:
        raise InputError(f"population: on {' and '.join(names.values())}: {error}") from None
    return Task(Case(case.values | names, scenario), 0)


def answer_for_users(
    alternatives: Sequence[Alternative], outcomes: Sequence[Outcome], workers: Workers
) -> Answer:
    """`outcomes` are those of all the alternatives' tasks, in order."""
    left = iter(outcomes)
    lineups: dict[tuple[str, str, bool], _Lineup] = {}
    for alternative in alternatives:
        for lineup in _lineups(alternative, left):
            is_safest = any(one.is_safest for one in lineup.evaluations)
            lineups.setdefault((lineup.name, repr(lineup.case), is_safest), lineup)
    prefer = preference_of(alternatives[0].case.scenario)
    entrants = _settled(_entrants(list(lineups.values()), workers), prefer, workers)
    entrants = best_of_each(entrants, prefer)

    written = {id(task): one.case for one in alternatives for task in one.tasks}

    def path_for(one: Evaluation, path: str) -> str | None:
        return setting_for(written[id(one.task)].scenario, Segment(one.share, one.scenario), path)

    answer = choose(entrants, path_for)
    listed = [entrant for entrant in entrants if entrant.is_listed]
    lead = ranked(listed, prefer)[0]
    case = written[id(lead.evaluations[0].task)].values
    rivals = [
        one.evaluations
        for one in listed
        if one.candidate.case == _case_of(one.candidate.strategy, case, lead.evaluations)
    ]
    choices = [_own_choice(own, prefer) for own in zip(*rivals, strict=True)]
    chosen = [
        own.evaluations[0]._replace(share=one.share) if own.candidate.users_passing else one
        for own, one in zip(choices, lead.evaluations, strict=True)
    ]
    rule = _Lineup(BY_SEGMENT, case, chosen)
    served = sum(one.share * one.served for one in rule.evaluations)
    gain = _LEAST_GAIN if any(one.survey for one in rule.evaluations) else ROUNDING
    is_wider = served > max(one.candidate.users_passing for one in listed) + gain
    require = lead.evaluations[0].scenario.require
    users = Users(
        required=lead.required,
        active_phones=active_phones(lead.evaluations),
        most_cost=require.cost_per_month_usd,
        segments=[
            SegmentChoice(
                device=one.scenario.device.name,
                link=one.scenario.link.name,
                share=one.share,
                choice=own.candidate.strategy if own.candidate.passes else None,
            )
            for one, own in zip(lead.evaluations, choices, strict=True)
        ],
        rule=_entrants([rule], workers)[0].candidate if is_wider else None,
        nearest_miss=None if answer.choice else _nearest(listed, workers),
    )
    return replace(answer, users=users)


def _nearest(entrants: Sequence[Entrant], workers: Workers) -> NearestMiss | None:
    """Other limits need other servers, so those are counted again before the cost is judged."""
    nearest = min(entrants, key=shortfall)
    miss = nearest_miss(nearest)
    most = nearest.evaluations[0].scenario.require.cost_per_month_usd
    if miss is None or most is None:
        return miss
    evaluations = [under_limits(one, miss["require"]) for one in nearest.evaluations]
    (planned,) = _entrants([_Lineup(miss["strategy"], miss["case"], evaluations)], workers)
    cost = planned.candidate.cost_per_month or 0
    if cost > most:
        miss["require"]["cost_per_month"] = cost * _SPARE_COST
    return miss


def _lineups(alternative: Alternative, outcomes: Iterator[Outcome]) -> Iterator[_Lineup]:
    """Each strategy at the preferred cuts of its segments, and at their safest if any differs."""
    segments = []
    for task, share in zip(alternative.tasks, alternative.shares, strict=True):
        tried = [
            Evaluation(task, *data)._replace(share=share) for data in next(outcomes).evaluations
        ]
        segments.append({(one.row["strategy"], one.is_safest): one for one in tried})
    for name, is_safest in dict.fromkeys(key for own in segments for key in own):
        if all((name, False) in own for own in segments):
            found = [own.get((name, is_safest), own[name, False]) for own in segments]
            yield _Lineup(name, _case_of(name, alternative.case.values, found), found)


def _case_of(strategy: str, case: CaseValues, evaluations: Sequence[Evaluation]) -> CaseValues:
    """Without the swept values that cannot matter to `device`, it is one candidate on any server."""
    if strategy != "device":
        return case
    alone = [with_value(one.scenario, "strategies", ("device",)) for one in evaluations]
    return {path: case[path] for path in case if not all(is_unused(one, path) for one in alone)}


def _entrants(lineups: Sequence[_Lineup], workers: Workers) -> list[Entrant]:
    """Only those that load a server of their own need a search."""
    loading = {
        place: lineup.evaluations
        for place, lineup in enumerate(lineups)
        if upkeep_of(lineup.evaluations).phones_per_server
    }
    plan = partial(plan_servers, effort=_EFFORT_FOR_SERVERS / max(len(loading), 1))
    plans = dict(zip(loading, on_workers(workers, plan, loading.values()), strict=True))
    return [for_all_users(*lineup, plans.get(place)) for place, lineup in enumerate(lineups)]


def _settled(entrants: list[Entrant], prefer: str, workers: Workers) -> list[Entrant]:
    """The advice is worth more draws than the rest.

    If it then loses its place, so is the next. If none passes, so is the likeliest.
    """
    done: list[Entrant] = []
    for effort in _EFFORTS_FOR_ADVICE:
        order = ranked([entrant for entrant in entrants if entrant.is_listed], prefer)
        first = order[0]
        if done and first is done[0] and not first.candidate.passes:
            first = max(order, key=lambda entrant: entrant.candidate.chance or 0)
        if any(first is entrant for entrant in done) or first.candidate.chance is None:
            break
        # A few draws may agree by luck, so every segment is drawn further before those in doubt are.
        plain = [place for place, one in enumerate(first.evaluations) if not one.survey]
        evaluations = _deeper(first.evaluations, plain, effort / 2, workers)
        evaluations = _deeper(evaluations, _most_in_doubt(evaluations), effort, workers)
        done.append(with_draws(first._replace(evaluations=evaluations)))
        entrants = [done[-1] if entrant is first else entrant for entrant in entrants]
    return entrants


def _most_in_doubt(evaluations: Sequence[Evaluation]) -> list[int]:
    """The places of the segments that the chance chiefly rests on."""
    most = max(one.doubt for one in evaluations)
    return [place for place, one in enumerate(evaluations) if one.doubt > _NOTABLE_DOUBT * most]


def _deeper(
    evaluations: Sequence[Evaluation], places: Sequence[int], effort: float, workers: Workers
) -> list[Evaluation]:
    draw = partial(with_more_draws, effort=effort / max(len(places), 1))
    chosen = [[evaluations[place]] for place in places]
    changes = dict(zip(places, on_workers(workers, draw, chosen), strict=True))
    return [one._replace(**changes.get(place, {})) for place, one in enumerate(evaluations)]


def _own_choice(evaluations: Sequence[Evaluation], prefer: str) -> Entrant:
    """What one segment would choose for itself, or else what serves most of its users."""
    alone = [one._replace(share=1.0) for one in evaluations]
    entrants = [
        for_all_users(one.row["strategy"], {}, [one]) if one.survey else for_one_user(one)
        for one in alone
    ]
    return ranked(entrants, prefer)[0]
