"""Crossovers: a search for each case, dataset and rival, handed to workers."""

import logging
from collections.abc import Callable, Sequence
from itertools import chain, product
from typing import NamedTuple, cast

from profiler.analysis.axis import Axis
from profiler.analysis.crossover_search import Search
from profiler.analysis.cuts_and_thresholds import cuts_to_try
from profiler.analysis.quick_rows import steady_state
from profiler.base.errors import InputError
from profiler.base.progress import Progress, quiet
from profiler.models.kinds import models_of
from profiler.results.findings import Crossover
from profiler.results.metrics import JUDGED, SEARCHABLE, Metric
from profiler.scenario.cases import Case, cases
from profiler.scenario.problems import suggestion
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import setting_at, value_at, with_value
from profiler.sweeps.processes import Processes
from profiler.sweeps.tasks import Task
from profiler.sweeps.workers import Workers

_JUDGED_NAMES = tuple(metric.name for metric in JUDGED)
_log = logging.getLogger(__name__)


class Query(NamedTuple):
    """What to search along, and in which metrics."""

    over: str
    low: object = None
    high: object = None
    """The ends are written as in a scenario. Each has a default."""
    metrics: Sequence[str] = _JUDGED_NAMES
    ranges: bool = True


def find_crossovers(
    scenario: Scenario,
    over: str,
    low: object = None,
    high: object = None,
    *,
    metrics: Sequence[str] = _JUDGED_NAMES,
    ranges: bool = False,
    jobs: int = 1,
    progress: Progress = quiet,
) -> list[Crossover]:
    """Find the values of one setting at which the winner changes, as `profiler crossover` does.

    Each strategy is compared with `device`. No model is trained.

    Args:
        scenario: The scenario to search, from `load_scenario`.
        over: The dotted path of a numeric setting, such as `"link.rtt"`.
        low: The start of the search, written as in a scenario, such as `"5 ms"`. Without it, the
            setting's default range is used.
        high: The end of the search, written in the same way.
        metrics: What the strategies are compared in, as `--metric` names it. The default is
            `("latency", "energy")`.
        ranges: Also find the 5th and 95th percentile of each crossover, over draws of the unknowns.
        jobs: The number of worker processes.
        progress: A function that is told how far the work has come, as in `simulate`.

    Returns:
        A dictionary for each crossover of each case, dataset, strategy and metric. Its `at` is the
            value of the setting in SI units, and `below` and `above` name the winner on each side.
            Where the winner never changes, `at` is None.

    Raises:
        InputError: The setting, an end of the search or a metric is not valid.
    """
    query = Query(over, low, high, metrics, ranges)
    parallel = jobs > 1 and not any(models_of(case).runs_threads for _, case in cases(scenario))
    with Processes(jobs, [], fork=True) if parallel else Workers() as workers:
        workers.progress = progress
        return crossovers_by(workers, scenario, query, _log.warning)


def crossovers_by(
    workers: Workers, scenario: Scenario, query: Query, tell: Callable[[str], None]
) -> list[Crossover]:
    """As `find_crossovers`. `tell` is given the notes on how they were found."""
    _metrics_named(query.metrics)
    swept = tuple(value for grid in scenario.sweep for value in grid.get(query.over, ()))
    work = []
    notes = []
    for case in cases_without(scenario, query.over):
        models = models_of(case.scenario)
        rivals = [name for name in models.strategies if name != "device"]
        if not rivals or "device" not in models.built_in:
            raise InputError(
                "a crossover compares `device` with another strategy, "
                "and this scenario has no such pair"
            )
        axis = Axis.of(case.scenario, query.over, query.low, query.high, swept)
        notes.append(models.note_on_search(query.over))
        for dataset, rival in product(range(models.count), rivals):
            work.append(([Task(case, dataset)], rival, query, (axis.low, axis.high)))
    crossovers = list(chain.from_iterable(workers.each(_crossovers_of, work)))
    for note in dict.fromkeys(filter(None, notes)):
        tell(note)
    return crossovers


def cases_without(scenario: Scenario, path: str) -> list[Case]:
    """The distinct cases of the sweep, once one of its axes is gone."""
    grids = tuple(
        {key: values for key, values in grid.items() if key != path} for grid in scenario.sweep
    )
    reduced = scenario.model_copy(update={"sweep": grids})
    distinct = {repr(case.values): case for case in cases(reduced)}
    return list(distinct.values())


def _metrics_named(names: Sequence[str]) -> list[Metric]:
    known = {metric.name: metric for metric in SEARCHABLE}
    for name in names:
        if name not in known:
            raise InputError(f"--metric: {name!r} is not a metric; {suggestion(name, known)}")
    return [known[name] for name in names]


def _crossovers_of(
    tasks: list[Task], rival: str, query: Query, ends: tuple[float, float]
) -> list[Crossover]:
    (task,) = tasks
    search = _search_for(task, rival, Axis(setting_at(task.case.scenario, query.over), *ends))
    dataset = models_of(search.scenario).name(task.dataset)
    subject = {"case": task.case.values, "dataset": dataset, "strategy": rival}
    crossovers = []
    for metric in _metrics_named(query.metrics):
        for flip, below in search.flips(metric):
            # Where overload or memory makes a flip, the costs say nothing of how it would move.
            if query.ranges and flip["at"] is not None and not flip["because"]:
                flip = search.with_range(flip, below, metric, task.case.values)
            crossovers.append(cast(Crossover, subject | {"metric": metric.name, **flip}))
    return crossovers


def _search_for(task: Task, rival: str, axis: Axis) -> Search:
    over = axis.setting.path
    scenario = with_value(task.case.scenario, "strategies", ("device", rival))
    if "battery" not in over:
        # The setting itself may be what makes inferences differ, as with loss.
        settled = steady_state(axis.at(scenario, axis.high))
        models = {"model": scenario.model, "server_model": scenario.server_model}
        scenario = with_value(settled.model_copy(update=models), over, value_at(scenario, over))
    # A setting of the model or of its coding may change what each cut sends.
    keeps_sizes = over.startswith(("link", "device", "server", "workload"))
    cuts = cuts_to_try(task.of(scenario)) if rival == "split" and keeps_sizes else []
    return Search(scenario, axis, task.dataset, cuts)
