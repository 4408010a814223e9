"""A budget in words, and how a candidate stands to it."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from devices.specs.units import SHARE
from profiler.report import numbers
from profiler.results.answer import Answer, Candidate
from profiler.results.findings import Failing
from profiler.results.metrics import METRICS, Metric
from profiler.results.regressions import OF_DECISIONS

COST, _, USERS = OF_DECISIONS
_LIMITED = METRICS | {
    "users": USERS,
    "cost_per_month": COST,
    "failed": Metric("failed", "share of failed inferences", SHARE, "failed"),
    "confidence": Metric("confidence", "chance", SHARE, "chance", higher_is_better=True),
}
"""By the key under `require`."""
_MOST_MARGINS = 3


def figure_of(candidate: Candidate, metric: Metric) -> float | None:
    """Its figure in a metric, or in one of the two that only a decision has."""
    return getattr(candidate, metric.field) if metric in (USERS, COST) else candidate.of(metric)


def limit_of(answer: Answer, metric: Metric) -> float | None:
    """The limit on a metric, or on one of those two."""
    if answer.users and metric in (USERS, COST):
        return answer.users.required if metric is USERS else answer.users.most_cost
    return answer.limits.get(metric.name)


def uses(candidate: Candidate, answer: Answer) -> dict[str, float]:
    """The share of each limit that it uses. The tightest comes first."""
    shares = {
        name: METRICS[name].use(candidate.figures.get(name), limit)
        for name, limit in answer.limits.items()
    }
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def margins(candidate: Candidate, answer: Answer, most: int = _MOST_MARGINS) -> str:
    """Set it against the limits that it misses or, with none, against the tightest."""
    shares = uses(candidate, answer)
    missed = [name for name in shares if shares[name] > 1]
    names = missed or [name for name in shares if shares[name]] or list(shares)
    told = [_against(METRICS[name], candidate, answer.limits[name]) for name in names[:most]]
    return "; ".join(f"its {clause}" for clause in told)


def limits_in_words(limits: dict[str, float]) -> str:
    """List limits by their keys under `require`, as in "p95 latency at most 100 ms"."""
    clauses = []
    for name, limit in limits.items():
        metric = _LIMITED[name]
        side = "at least" if metric.higher_is_better else "at most"
        clauses.append(f"{metric.words} {side} {numbers.limit(metric, limit)}")
    return numbers.series(clauses)


def loosened(limits: dict[str, float]) -> dict[str, float]:
    """Round limits outwards to three figures, so that what met them still does."""
    rough = {}
    for name, limit in limits.items():
        rounding = ROUND_FLOOR if _LIMITED[name].higher_is_better else ROUND_CEILING
        rough[name] = float(Context(prec=3, rounding=rounding).create_decimal(f"{limit:.12g}"))
    return rough


def as_setting(name: str, limit: float) -> str:
    """Write a limit as `--set` takes it."""
    return f"require.{name}={_LIMITED[name].quantity.show(limit).replace(' ', '')}"


def who_fails(candidate: Candidate, most: int) -> str:
    """Name the largest segments that miss the budget, and sum up the rest."""
    failing = sorted(candidate.failing, key=lambda one: -one["share"])
    told = [_failing(one) for one in failing[:most]]
    rest = failing[most:]
    if rest:
        share = numbers.percent(sum(one["share"] for one in rest))
        told.append(f"and {share} more in {numbers.counted(len(rest), 'segment')}")
    return "; ".join(told)


def _failing(failing: Failing) -> str:
    figures = [
        f"{METRICS[name].heading} {numbers.figure(METRICS[name], value)}"
        if value is not None
        else f"{METRICS[name].heading} out of bounds"
        for name, value in failing["unmet"].items()
    ]
    why = ", ".join(failing["problems"] or figures)
    share = numbers.percent(failing["share"])
    return f"{share} of users, on {failing['device']} and {failing['link']} ({why})"


def _against(metric: Metric, candidate: Candidate, limit: float) -> str:
    """As in "p95 latency is 41 ms, 59% under the limit of 100 ms"."""
    figure = candidate.of(metric)
    bound = numbers.limit(metric, limit)
    if figure is None:
        return f"{metric.words} is not known, where the limit is {bound}"
    start = f"{metric.words} is {numbers.figure(metric, figure)}"
    if metric.higher_is_better:
        return f"{start}, where {bound} is needed"
    if not (limit and figure):
        return f"{start}, with a limit of {bound}"
    return f"{start}, {_gap(figure / limit)} the limit of {bound}"


def _gap(use: float) -> str:
    if use >= 2:
        return numbers.times(use)
    if use < 0.01:
        return "far under"
    if use == 1:
        return "just at"
    share = numbers.percent(numbers.rounded(abs(use - 1), 2))
    return f"{share} {'over' if use > 1 else 'under'}"
