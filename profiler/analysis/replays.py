"""Simulates a study's rows again, for the single inferences that its results do not keep."""

import math
from collections.abc import Callable, Iterator

from profiler.analysis.cuts_and_thresholds import setup_of
from profiler.base.errors import InputError
from profiler.engine.timeline import Inference, replay
from profiler.models.kinds import models_of
from profiler.models.setup import EVALUATED, PRICED, Setup
from profiler.results.document import Results, subject_key
from profiler.results.rows import Row
from profiler.scenario.schema import Scenario
from profiler.sweeps.tasks import tasks_of

MOST_TRACED = 50_000
Take = Callable[[Row, Inference], None]


def check_traceable(scenario: Scenario) -> None:
    """Raise `InputError` if the scenario has more inferences than a trace may hold."""
    count = 0
    for (_, case), _ in tasks_of(scenario, PRICED):
        workload = case.workload
        in_a_row = workload.inferences * workload.phones * workload.replications
        count += in_a_row * len(models_of(case).strategies)
    if count > MOST_TRACED:
        raise InputError(
            f"--trace: {count:,} inferences, but a trace holds up to {MOST_TRACED:,}; "
            "narrow the run, as with --set workload.inferences=20"
        )


def replays_of(results: Results, scenario: Scenario, take: Take) -> Iterator[tuple[Row, bool]]:
    """Give `take` each inference of a row, and then yield the row and whether they agree with it."""
    failed = {subject_key(error) for error in results.errors}
    groups = iter(results.groups())
    for task in tasks_of(scenario, PRICED):
        (values, case), dataset = task
        models = models_of(case)
        if failed:
            name = models.name(dataset)
            if subject_key({"case": values, "dataset": name}) in failed:
                continue
        # Built-in strategies' binary messages are priced exactly, which saves training again.
        exact = case.transport.encoding != "json" and set(models.strategies) <= set(models.built_in)
        for row in next(groups).rows:
            yield row, _replayed(setup_of(task, row, PRICED if exact else EVALUATED), row, take)


def _replayed(setup: Setup, row: Row, take: Take) -> bool:
    """Whether the totals of a second run are those behind the row's means."""
    total_s = 0.0
    total_j = 0.0

    def add(inference: Inference) -> None:
        nonlocal total_s, total_j
        total_s += inference.latency_s or 0.0
        total_j += inference.energy_j
        take(row, inference)

    replay(setup, row["strategy"], add)
    checks = ((total_s, row["latency_s"]["mean"]), (total_j, row["energy_j"]["mean"]))
    return not row["completed"] or all(
        math.isclose(total / row["completed"], mean or 0.0, rel_tol=1e-6) for total, mean in checks
    )
