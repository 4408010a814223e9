"""Gives what an earlier release stored the fields that this one writes.

Fields are only ever added. All that was stored is kept, and nothing is judged again: the limits
are those that were checked at the time, and there is no chance, since nothing was drawn.
"""

from typing import Any

from profiler.results.answer import BY_SEGMENT
from profiler.results.document import JsonObject
from profiler.results.findings import NONE, picks_of
from profiler.results.metrics import JUDGED, METRICS, REQUIRABLE
from profiler.results.rows import CaseValues
from profiler.scenario.schema import Require

_PRIVATE = ("device", "masked")
_NOT_PRIVATE = ("split", "server", "cascade", "race", "adaptive")
_ROW = {
    "offloaded": None,
    "dropped": 0,
    "dropped_share": 0.0,
    "cold_start_s": None,
    "cold_start_j": None,
    "throttling": None,
}
_ANSWER = {
    "confidence": 0.5,
    "prefer": "energy",
    "chance": None,
    "draws": None,
    "private": None,
    "rival": None,
}
_RISK = {"constant": None, "setting": None, "timing": None}
_AVERAGED = ("first_token", "token_interval", "price", "sent", "received", "offloaded", "accuracy")
"""A decision did not hold these figures, but they follow from its rows."""


def upgraded_results(document: JsonObject) -> JsonObject:
    """Return the document of a results.json as this release would write it."""
    if "warnings" in document:
        return document
    rows = [row | _ROW | {"private": _is_private(row)} | row for row in document["results"]]
    remaining = iter(rows)
    verdicts = []
    for verdict in document["verdicts"]:
        judged = [next(remaining) for _ in verdict["strategies"]]
        verdicts.append(_verdict(verdict, judged, document["scenario"]))
    return document | {"results": rows, "verdicts": verdicts, "warnings": []}


def upgraded_decision(decision: JsonObject, rows: list[Any]) -> JsonObject:
    """The same for a decision.json. The rows are those that were stored with it, upgraded."""
    if "warnings" in decision:
        return decision
    plans = decision["strategies"]
    names = [plan["strategy"] for plan in plans]
    widest = max(plans, key=lambda plan: plan["users_passing"])["strategy"]
    by_segment = {
        (row["case"]["device"], row["case"]["link"], row["strategy"]): row for row in rows
    }

    def whole(plan: JsonObject) -> JsonObject:
        shares = []
        for segment in decision["segments"]:
            name = plan["strategy"]
            if name == BY_SEGMENT:
                name = segment["choice"] or widest
            shares.append((segment["share"], by_segment[segment["device"], segment["link"], name]))
        return _plan(plan, shares)

    require = Require.model_validate(decision["scenario"]["require"])
    miss = decision["nearest_miss"]
    return decision | {
        **_ANSWER,
        "case": {} if decision["choice"] else None,
        "lead": names.index(decision["choice"] or widest),
        "dataset": rows[0]["dataset"],
        "limits": _limits(decision["scenario"], {}),
        "most_cost": require.cost_per_month_usd,
        "strategies": [whole(plan) for plan in plans],
        "rule": decision["rule"] and whole(decision["rule"]),
        "nearest_miss": miss and miss | {"case": {}},
        "risks": [risk | _RISK for risk in decision["risks"]],
        "warnings": [],
    }


def _is_private(row: JsonObject) -> bool | None:
    """A split at the last cut sends nothing. Of a plugin's strategy, it is not known."""
    if row["strategy"] == "split" and row["completed"] and not row["bytes_up"]:
        return True
    return row["strategy"] in _PRIVATE if row["strategy"] in _PRIVATE + _NOT_PRIVATE else None


def _verdict(verdict: JsonObject, rows: list[JsonObject], scenario: JsonObject) -> JsonObject:
    limits = _limits(scenario, verdict["case"])
    contests = {metric.name: verdict[metric.name] for metric in JUDGED}
    picks = {} if limits else picks_of(contests)
    lead = verdict["choice"]
    if lead == NONE:
        lead = _nearest(rows, limits)
    elif len(picks) == 1:
        (lead,) = picks
    for name, contest in contests.items():
        if contest.get("easiest_flip"):
            contests[name] = contest | {"easiest_flip": {"to": None} | contest["easiest_flip"]}
    added = {"lead": lead, "picks": picks, "limits": limits, "risks": []}
    return verdict | contests | _ANSWER | added


def _limits(scenario: JsonObject, case: CaseValues) -> dict[str, float]:
    """A case holds a swept limit in SI units, and a swept `require` as it was written."""
    require = Require.model_validate(case.get("require", scenario["require"]) or {})
    limits = {}
    for metric in REQUIRABLE:
        key = Require.model_fields[str(metric.limit)].alias
        limit = case.get(f"require.{key}", metric.limit_in(require))
        if limit is not None:
            limits[metric.name] = limit
    return limits


def _nearest(rows: list[JsonObject], limits: dict[str, float]) -> str | None:
    """The strategy that works and misses its tightest limit by the least."""
    uses = {
        row["strategy"]: max(METRICS[name].use_of(row, limit) for name, limit in limits.items())
        for row in rows
        if not row["problems"]
    }
    return min(uses, key=uses.__getitem__, default=None)


def _plan(plan: JsonObject, shares: list[tuple[float, JsonObject]]) -> JsonObject:
    rows = [row for _, row in shares]
    figures = {
        "latency": plan["latency_s"]["mean"],
        "latency_p95": plan["latency_s"]["p95"],
        "energy": plan["energy_j"],
        "battery_per_day": plan["battery_per_day"],
        "dropped": plan["dropped"],
        "memory": max(row["memory_bytes"] for row in rows),
    }
    for name in _AVERAGED:
        known = METRICS[name].known_in(rows)
        if len(known) == len(rows):
            figures[name] = sum(share * one for (share, _), one in zip(shares, known, strict=True))
    privacy = {row["private"] for row in rows}
    return plan | {
        "figures": {name: figure for name, figure in figures.items() if figure is not None},
        "private": None if None in privacy else all(privacy),
        "chance": None,
        "draws": None,
        "ranges": {},
        "undecided": [],
        "failing": [{"too_close_to_call": False} | one for one in plan["failing"]],
        "case": {},
        "threshold": None,
    }
