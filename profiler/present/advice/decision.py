"""The advice for a population of users."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from devices.specs.units import MONEY, SHARE
from profiler.present.advice.record import ACTIONS, Advice, Tone, counted
from profiler.present.advice.sureness import KNOWN_ERROR
from profiler.present.findings import numbers
from profiler.present.findings.decision import who_fails
from profiler.results.decision import Decision, NearestMiss, Plan
from profiler.results.metrics import METRICS
from profiler.studies.deciding.plans import ROUNDING


def advice_for_decision(decision: Decision) -> Advice:
    """Say what to ship, and how sure that is; or else what comes closest."""
    required = numbers.percent(decision["users_required"])
    plans = {plan["strategy"]: plan for plan in decision["strategies"]}
    remarks = [_rule(decision["rule"], decision)] if decision["rule"] else []
    choice = decision["choice"]
    if choice:
        plan = plans[choice]
        action = f": {ACTIONS[choice]}" if choice in ACTIONS else ""
        evidence = (
            f"It meets the budget for {numbers.percent(plan['users_passing'])} of users, "
            f"where {required} must.{_costing(plan)}"
        )
        others = [other for other in plans.values() if other["passes"] and other is not plan]
        remarks[:0] = [*_cuts(plan), *(_alternative(other, plan) for other in others)]
        tone: Tone = "good" if decision["survives"] else "doubtful"
        failures = _failures(plan)
        return Advice(
            f"Ship {choice}{action}.", evidence, _sureness(decision), tone, failures, remarks
        )
    headline = f"No single strategy meets the budget for {required} of users."
    miss = decision["nearest_miss"]
    if not miss:
        failures = [line for plan in plans.values() for line in _failures(plan)]
        return Advice(headline, "No other limits would help.", "", "bad", failures, remarks)
    nearest = plans[miss["strategy"]]
    widest = max(plans.values(), key=lambda plan: plan["users_passing"])
    if widest["users_passing"] > nearest["users_passing"] + ROUNDING:
        served = numbers.percent(widest["users_passing"])
        remarks.insert(
            0, f"As the budget stands, {widest['strategy']} serves the most users: {served}."
        )
    return Advice(
        headline, _miss(miss, nearest), _hope(decision), "bad", _failures(nearest), remarks
    )


def _hope(decision: Decision) -> str:
    """Whether some strategy would pass if the estimates erred in its favour."""
    for plan in decision["strategies"]:
        close = sum(one["share"] for one in plan["failing"] if one.get("too_close_to_call"))
        if close and plan["users_passing"] + close >= decision["users_required"] - ROUNDING:
            return (
                f"This is too close to call: {plan['strategy']} misses for "
                f"{numbers.percent(close)} of users by less than {KNOWN_ERROR}."
            )
    return ""


def _cuts(plan: Plan) -> list[str]:
    cuts = sorted(set(plan.get("cuts", ())))
    if len(cuts) < 2:
        return [f"The model is split at cut {cut}." for cut in cuts]
    listed = numbers.series([str(cut) for cut in cuts], "or")
    return [f"The app must pick cut {listed} by phone and link; the report says which."]


def _alternative(other: Plan, chosen: Plan) -> str:
    """What another strategy that passes would change."""
    changes = []
    if other["energy_j"] and chosen["energy_j"]:
        changes.append(_energy_against(other["energy_j"] / chosen["energy_j"]))
    if other["servers"] == 0 and chosen["servers"] != 0:
        changes.append("needs no server")
    elif other["cost_per_month"] and other["cost_per_month"] != chosen["cost_per_month"]:
        changes.append(f"costs {other['cost_per_month']:,.0f} USD a month")
    how = f": it {numbers.series(changes)}" if changes else ""
    return f"{other['strategy']} also passes{how}."


def _energy_against(ratio: float) -> str:
    if ratio >= 2:
        return f"uses {numbers.times(ratio)} the energy"
    if abs(ratio - 1) < 0.005:
        return "uses the same energy"
    return f"uses {abs(ratio - 1):.0%} {'more' if ratio > 1 else 'less'} energy"


def _failures(plan: Plan) -> list[str]:
    failing = who_fails(plan, most=2)
    return [f"{plan['strategy']} misses the budget for {failing}."] if failing else []


def _rule(rule: Plan, decision: Decision) -> str:
    verb = "meets it" if rule["passes"] else "does not meet it either"
    outcome = "" if decision["choice"] else f" {verb}. It"
    served = numbers.percent(rule["users_passing"])
    return f"A rule by phone and link{outcome} serves {served}.{_costing(rule)}"


def _costing(plan: Plan) -> str:
    """Sentences on what it needs and loses, each after a space."""
    servers = plan["servers"]
    cost = plan["cost_per_month"]
    text = ""
    if servers:
        price = f", for {cost:,.0f} USD a month" if cost else ""
        text = f" It needs {counted(servers, 'server')} at the peak{price}."
    elif cost:
        text = f" It costs {cost:,.0f} USD a month."
    if plan["dropped"]:
        text += f" It drops {numbers.percent(plan['dropped'])} of inputs."
    return text


def _sureness(decision: Decision) -> str:
    if decision["survives"]:
        return "This holds with any one of the main constants at the bad end of its range."
    risk = decision["risks"][0]
    return (
        f"This may not hold: {numbers.percent(risk['users_lost'])} of users would fail if "
        f"{risk['what']} is at the bad end of its range. To settle it, {risk['measure']}."
    )


def _miss(miss: NearestMiss, plan: Plan) -> str:
    served = numbers.percent(plan["users_passing"])
    limits = [f"require.{name}={_limit(name, value)}" for name, value in miss["require"].items()]
    return (
        f"The nearest miss is {miss['strategy']}, which would pass with {numbers.series(limits)}. "
        f"It now serves {served} of users."
    )


def _limit(name: str, value: float) -> str:
    """Rounded outwards, so that the figure meets it."""
    metric = METRICS.get(name)
    quantity = metric.quantity if metric else {"users": SHARE, "cost_per_month": MONEY}[name]
    is_least = name == "users" or bool(metric and metric.higher_is_better)
    context = Context(prec=3, rounding=ROUND_FLOOR if is_least else ROUND_CEILING)
    return quantity.show(float(context.create_decimal(f"{value:.12g}"))).replace(" ", "")
