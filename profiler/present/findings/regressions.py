"""A figure that got worse between two runs, in words."""

from profiler.present.findings import numbers
from profiler.present.findings.cases import Wording
from profiler.results.regressions import Regression


def regression_line(found: Regression, wording: Wording) -> str:
    """Say what got worse, and by how much."""
    where = f"{found.row['strategy']} on {wording.subject(found.row)}"
    if found.metric is None:
        return f"{where}: {found.reason}."
    old, new = (numbers.figure(found.metric, value) for value in (found.old, found.new))
    return f"{where}: {found.metric.heading} went from {old} to {new}."
