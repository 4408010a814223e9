"""A decision as a table and lists, for the terminal and a pull request alike."""

from collections import defaultdict

from profiler.present.findings import numbers
from profiler.results.decision import Decision, Failing, Plan
from profiler.results.metrics import METRICS

PLAN_HEADERS = (
    "strategy",
    "users passing",
    "latency",
    "p95",
    "battery a day",
    "dropped",
    "servers",
    "USD a month",
)
_MOST_FAILING = 4
_MOST_RULES = 12


def plan_rows(decision: Decision) -> list[list[str]]:
    """Write a row of cells for each strategy, and one for the rule."""
    plans = [*decision["strategies"], *filter(None, [decision["rule"]])]
    return [
        [
            plan["strategy"],
            numbers.percent(plan["users_passing"]),
            numbers.seconds(plan["latency_s"]["mean"]),
            numbers.seconds(plan["latency_s"]["p95"]),
            numbers.percent(plan["battery_per_day"]),
            numbers.percent(plan["dropped"] or None),
            _whole(plan["servers"]),
            _whole(plan["cost_per_month"]),
        ]
        for plan in plans
    ]


def failures(decision: Decision) -> list[str]:
    """Say who fails under each strategy, and why."""
    failing = [plan for plan in decision["strategies"] if plan["failing"]]
    return [f"{plan['strategy']}: {who_fails(plan, _MOST_FAILING)}." for plan in failing]


def who_fails(plan: Plan, most: int) -> str:
    """Name the largest segments that miss the budget, and sum up the rest."""
    failing = sorted(plan["failing"], key=lambda one: -one["share"])
    told = [_failing(one) for one in failing[:most]]
    rest = failing[most:]
    if rest:
        share = numbers.percent(sum(one["share"] for one in rest))
        told.append(f"and {share} more in {len(rest):,} segment{'s' * (len(rest) > 1)}")
    return "; ".join(told)


def rule_lines(decision: Decision) -> list[str]:
    """Say each phone's choices, if a rule serves more users than one strategy does."""
    if not decision["rule"]:
        return []
    links: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for segment in decision["segments"]:
        links[segment["device"]][segment["choice"] or "nothing passes"].append(segment["link"])
    lines = []
    for device, own in links.items():
        clauses = [f"{choice} on {numbers.series(names)}" for choice, names in own.items()]
        lines.append(f"{device}: {'; '.join(clauses) if len(own) > 1 else next(iter(own))}.")
    more = len(lines) - _MOST_RULES
    return lines[:_MOST_RULES] + [f"--json has the {more:,} other phones."] * (more > 0)


def _failing(failing: Failing) -> str:
    figures = [
        f"{METRICS[name].heading} {numbers.figure(METRICS[name], value)}"
        for name, value in failing["unmet"].items()
        if value is not None
    ]
    who = f"{numbers.percent(failing['share'])} of users, on {failing['device']} and {failing['link']}"
    return f"{who} ({', '.join(failing['problems'] or figures)})"


def _whole(value: float | None) -> str:
    return numbers.BLANK if value is None else f"{value:,.0f}"
