"""A figure against its limit, in words."""

from profiler.present.findings import numbers
from profiler.studies.judging.recommending import Margin


def against_limit(margin: Margin) -> str:
    """Say a figure and its limit, as in "p95 latency is 41 ms, 59% under the limit of 100 ms"."""
    metric = margin.metric
    limit = numbers.limit(metric, margin.limit)
    if margin.figure is None:
        return f"{metric.words} is not known, where the limit is {limit}"
    figure = numbers.figure_or_zero(metric, margin.figure)
    if metric.higher_is_better:
        return f"{metric.words} is {figure}, where {limit} is needed"
    gap = (
        f"{_gap(margin.use)} the limit of" if margin.limit and margin.figure else "with a limit of"
    )
    return f"{metric.words} is {figure}, {gap} {limit}"


def _gap(use: float) -> str:
    if use >= 2:
        return numbers.times(use)
    if use < 0.01:
        return "far under"
    if use == 1:
        return "just at"
    share = numbers.percent(numbers.rounded(abs(use - 1), 2))
    return f"{share} {'over' if use > 1 else 'under'}"
