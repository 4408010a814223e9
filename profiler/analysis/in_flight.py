"""Finds the rows that fall behind only because too few requests are in flight, by trying more."""

import math
from functools import cache

from profiler.analysis.cuts_and_thresholds import setup_of
from profiler.analysis.evaluation import Evaluation
from profiler.analysis.short_runs import ShortRun
from profiler.models.setup import PRICED
from profiler.results.rows import Relief, Row
from profiler.scenario.sessions import has_history
from profiler.scenario.settings import with_value

_MOST = 32
_MOST_INPUTS = 5000
"""A longer run is tried in short."""


def falls_behind(evaluation: Evaluation) -> bool:
    """Whether a strategy that asks the server drops too many inputs, or overloads the phone."""
    row = evaluation.row
    if row["mode"] == "measured" or not row["offloaded"] or has_history(evaluation.scenario):
        return False
    # More requests would only add to that load, unless the server works on them in batches.
    is_full = max(row["load"]["server"] or 0, row["load"]["channel"] or 0) >= 1
    if row["overloaded"] and is_full and evaluation.scenario.model.kind != "llm":
        return False
    is_open = evaluation.scenario.workload.loop == "open"
    return is_open and (evaluation.drops_too_many or row["overloaded"])


def relief_for(evaluation: Evaluation) -> Relief | None:
    """The fewest requests in flight with which such a row keeps up, if any number does."""
    row = evaluation.row
    workload = evaluation.scenario.workload
    setup = setup_of(evaluation.task, row, PRICED).unevaluated(
        row["strategy"], row["offloaded"] or 0.0
    )
    inputs = workload.inferences * workload.phones * workload.replications
    short = ShortRun.of(setup, row["strategy"], _MOST_INPUTS if inputs > _MOST_INPUTS else None)
    alone_s = (row["latency_s"]["mean"] or 0) - row["latency_parts_s"].get("queue", 0)

    @cache
    def row_with(count: int) -> Row:
        return short.run(with_value(short.setup.scenario, "workload.in_flight", count))[0]

    def keeps_up(count: int) -> bool:
        tried = evaluation._replace(row=row_with(count))
        return not (tried.drops_too_many or tried.row["problems"])

    fewest = max(math.ceil(alone_s / workload.interval_s), workload.in_flight + 1)
    # With places to spare, a phone's load is that of its processor or its link.
    if fewest > _MOST or (row_with(_MOST)["load"]["phone"] or 0) >= 1 or not keeps_up(_MOST):
        return None
    count = next(filter(keeps_up, range(fewest, _MOST + 1)))
    return Relief(in_flight=count, dropped_share=row_with(count)["dropped_share"])
