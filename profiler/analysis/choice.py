"""The one choice: of the candidates that pass, the preferred; else the one that serves the most."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from profiler.analysis.candidates import Entrant, for_one_user
from profiler.analysis.evaluation import Evaluation
from profiler.analysis.measurement_advice import Paths, risks_to_budget, risks_to_picks, rival_of
from profiler.analysis.nearest_miss import shortfall
from profiler.analysis.winners import contest, wins
from profiler.results.answer import Answer
from profiler.results.findings import picks_of
from profiler.results.metrics import JUDGED, METRICS, Metric, limits_of
from profiler.scenario.schema import Scenario

_NOTABLE_LOSS = 0.01
"""A winner that is this much less accurate than a rival is only one side of a trade-off."""


def preference_of(scenario: Scenario) -> str:
    """A team that counts its users pays for their servers, and so prefers the cheapest."""
    is_counted = scenario.population and scenario.population.users
    pays = is_counted and not scenario.server.is_personal
    return scenario.prefer or ("cost" if pays else "energy")


def ranked(entrants: Sequence[Entrant], prefer: str) -> list[Entrant]:
    """Best first: those that pass by the preference, and then the rest by the users they serve."""
    is_priced = all(
        one.upkeep.cost_per_month is not None for one in entrants if one.candidate.passes
    )

    def merit(entrant: Entrant) -> tuple[object, ...]:
        candidate = entrant.candidate
        upkeep = _upkeep_rank(entrant, is_priced=is_priced)
        figure = candidate.figures.get(_figure(prefer).name, math.inf)
        order = (upkeep, figure) if prefer == "cost" else (figure, upkeep)
        # A split at either end is only another name for the phone or the server.
        return (*_miss_rank(entrant), *order, candidate.strategy == "split")

    return sorted(entrants, key=merit)


def _figure(prefer: str) -> Metric:
    """Among candidates that cost the same, it is energy that counts."""
    return METRICS["energy" if prefer == "cost" else prefer]


def _close_behind(order: Sequence[Entrant], prefer: str) -> list[Entrant]:
    """Those that also pass, and that only a figure puts behind the first."""
    first, *others = order
    upkeep = _upkeep_rank(first, is_priced=True)
    passing = [one for one in others if one.candidate.passes]
    return [
        one for one in passing if prefer != "cost" or _upkeep_rank(one, is_priced=True) == upkeep
    ]


def _miss_rank(entrant: Entrant) -> tuple[bool, float, float, float]:
    candidate = entrant.candidate
    if candidate.passes is None:
        (evaluation,) = entrant.evaluations
        return bool(evaluation.row["problems"]), evaluation.drops_too_many, 0, 0
    if candidate.passes:
        return False, 0, 0, 0
    return True, -round(candidate.users_passing, 9), shortfall(entrant), -(candidate.chance or 0)


def _upkeep_rank(entrant: Entrant, *, is_priced: bool) -> tuple[float, bool, float]:
    """Money if all have a price, and then servers. With no count of users, the share of a server."""
    phones_per_server, servers, cost_per_month = entrant.upkeep
    money = cost_per_month if is_priced and cost_per_month else 0.0
    size = 1 / (phones_per_server or math.inf) if servers is None else servers
    is_personal = entrant.evaluations[0].scenario.server.is_personal
    return money, entrant.candidate.asks_server and not is_personal, size


def best_of_each(entrants: Sequence[Entrant], prefer: str) -> list[Entrant]:
    """In the scenario's order, each strategy of each case at its best cut or threshold."""
    best: dict[tuple[str, str], Entrant] = {}
    for entrant in ranked(entrants, prefer):
        best.setdefault((repr(entrant.candidate.case), entrant.candidate.strategy), entrant)
    kept = {id(entrant) for entrant in best.values()}
    return [entrant for entrant in entrants if id(entrant) in kept]


def choose(entrants: Sequence[Entrant], paths: Paths | None = None) -> Answer:
    """The answer. `paths` says where a population's constants are set, and so marks a decision."""
    first = entrants[0].evaluations[0]
    scenario = first.scenario
    prefer = preference_of(scenario)
    listed = [entrant for entrant in entrants if entrant.is_listed]
    evaluations = [entrant.evaluations[0] for entrant in listed]
    contests = {} if paths else {metric.name: contest(evaluations, metric) for metric in JUDGED}
    answer = Answer(
        case={} if paths else first.row["case"],
        dataset=first.row["dataset"],
        candidates=[entrant.candidate for entrant in listed],
        limits={metric.name: limit for metric, limit in limits_of(scenario.require).items()},
        confidence=scenario.require.confidence,
        prefer=prefer,
        draws=max(one.drawn for entrant in listed for one in entrant.evaluations),
        contests=contests,
    )
    if answer.limits:
        order = [one for one in ranked(entrants, prefer) if one.is_listed]
        answer = _within_budget(answer, order, paths)
    else:
        answer = _with_picks(answer, listed)
    if not answer.shows_input:
        return answer
    private = (one.candidate for one in ranked(entrants, prefer) if one.candidate.private)
    return replace(answer, private=next(private, None))


def _within_budget(answer: Answer, order: Sequence[Entrant], paths: Paths | None) -> Answer:
    working = [one for one in order if not all(own.row["problems"] for own in one.evaluations)]
    if not working:
        return answer
    lead = working[0]
    candidate = lead.candidate
    choice = candidate if candidate.passes else None
    answer = replace(answer, choice=choice, lead=candidate, chance=candidate.chance)
    if candidate.chance is not None:
        answer = replace(answer, draws=candidate.draws)
    if choice:
        rival = rival_of(lead, _close_behind(order, answer.prefer), _figure(answer.prefer))
        answer = replace(answer, rival=rival)
    if answer.is_sure is not False:
        return answer
    likeliest = lead if choice else max(working, key=lambda one: one.candidate.chance or 0)
    return replace(answer, risks=risks_to_budget(likeliest, paths))


def _with_picks(answer: Answer, listed: Sequence[Entrant]) -> Answer:
    picks = picks_of(answer.contests)
    for loss in filter(None, (held.get("less_accurate") for held in answer.contests.values())):
        if any(picks.values()) and loss["theirs"] - loss["own"] >= _NOTABLE_LOSS:
            picks.setdefault(loss["rival"], []).append("accuracy")
            break
    picked = [entrant.candidate for entrant in listed if entrant.candidate.strategy in picks]
    answer = replace(answer, picks=picks, lead=picked[0] if len(picked) == 1 else None)
    evaluations = [entrant.evaluations[0] for entrant in listed]
    won = [metric for metric in JUDGED if any(metric.name in own for own in picks.values())]
    if not (answer.draws and won and len(evaluations) > 1):
        return answer
    chance = float(np.all([wins(evaluations, metric) for metric in won], axis=0).mean())
    return replace(answer, chance=chance, risks=risks_to_picks(evaluations, answer.contests, won))


def answer_for_one_user(evaluations: list[Evaluation]) -> tuple[Answer, list[Evaluation]]:
    """The answer for one task, and each of its strategies at the best cut or threshold."""
    entrants = list(map(for_one_user, evaluations))
    if any(one.is_safest for one in evaluations):
        entrants = best_of_each(entrants, preference_of(evaluations[0].scenario))
    return choose(entrants), [entrant.evaluations[0] for entrant in entrants]
