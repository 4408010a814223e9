"""An `Answer` as it is stored: a decision for all users, or a verdict for one phone on one link."""

from dataclasses import fields
from typing import Any, cast

from profiler.results.answer import Answer, Candidate, Users
from profiler.results.document import JsonObject, Results
from profiler.results.findings import NONE, Group, Verdict
from profiler.results.metrics import contests_of

FORMAT_VERSION = 1
FILE_NAME = "decision.json"

Decision = JsonObject
"""docs/reference/results.md has its fields."""
_OF_A_PLAN = [field.name for field in fields(Candidate)]
_SHARED = ("limits", "confidence", "prefer", "chance", "draws", "risks", "rival")
"""The fields that a verdict and a decision hold just as the answer does."""


def as_verdict(answer: Answer) -> Verdict:
    """For results.json, whose rows have the candidates' figures."""
    choice = answer.choice.strategy if answer.choice else NONE
    verdict = {
        "case": answer.case,
        "dataset": answer.dataset,
        "strategies": [candidate.strategy for candidate in answer.candidates],
        **answer.contests,
        "choice": choice if answer.limits else None,
        "lead": answer.lead and answer.lead.strategy,
        "picks": answer.picks,
        **{name: getattr(answer, name) for name in _SHARED},
        "private": _as_plan(answer.private),
    }
    return cast(Verdict, verdict)


def from_verdict(group: Group) -> Answer:
    """The answer that a stored verdict and its rows came from."""
    verdict, rows = group
    candidates = {row["strategy"]: Candidate.of_row(row) for row in rows}
    return Answer(
        case=verdict["case"],
        dataset=verdict["dataset"],
        candidates=list(candidates.values()),
        choice=candidates.get(verdict["choice"] or ""),
        lead=candidates.get(verdict["lead"] or ""),
        picks=verdict["picks"],
        private=_from_plan(verdict["private"]),
        contests={metric.name: contest for metric, contest in contests_of(verdict).items()},
        **{name: cast(JsonObject, verdict)[name] for name in _SHARED},
    )


def as_decision(answer: Answer, results: Results) -> Decision:
    """For decision.json."""
    users = answer.users
    assert users
    choice = answer.choice
    return {
        "version": FORMAT_VERSION,
        "choice": choice and choice.strategy,
        "case": choice and choice.case,
        "lead": answer.lead and answer.candidates.index(answer.lead),
        "dataset": answer.dataset,
        **{name: getattr(answer, name) for name in _SHARED},
        "survives": answer.is_sure if choice else None,
        "strategies": [_as_plan(candidate) for candidate in answer.candidates],
        "private": _as_plan(answer.private),
        "segments": users.segments,
        "rule": _as_plan(users.rule),
        "nearest_miss": users.nearest_miss,
        "users_required": users.required,
        "active_phones": users.active_phones,
        "most_cost": users.most_cost,
        "notes": results.notes,
        "warnings": results.warnings,
        "scenario": results.scenario,
    }


def from_decision(decision: Decision) -> Answer:
    """The answer that a stored decision came from."""
    candidates = [cast(Candidate, _from_plan(plan)) for plan in decision["strategies"]]
    lead = None if decision["lead"] is None else candidates[decision["lead"]]
    return Answer(
        case={},
        dataset=decision["dataset"],
        candidates=candidates,
        choice=lead if decision["choice"] else None,
        lead=lead,
        private=_from_plan(decision["private"]),
        users=Users(
            required=decision["users_required"],
            active_phones=decision["active_phones"],
            most_cost=decision["most_cost"],
            segments=decision["segments"],
            rule=_from_plan(decision["rule"]),
            nearest_miss=decision["nearest_miss"],
        ),
        **{name: decision[name] for name in _SHARED},
    )


def _as_plan(candidate: Candidate | None) -> JsonObject | None:
    if candidate is None:
        return None
    plan = {name: getattr(candidate, name) for name in _OF_A_PLAN}
    if not candidate.cuts:
        del plan["cuts"]
    return plan | {
        "energy_j": candidate.figures.get("energy"),
        "battery_per_day": candidate.figures.get("battery_per_day"),
        "dropped": candidate.figures.get("dropped", 0.0),
    }


def _from_plan(plan: dict[str, Any] | None) -> Candidate | None:
    if plan is None:
        return None
    return Candidate(**{name: plan[name] for name in _OF_A_PLAN if name in plan})
