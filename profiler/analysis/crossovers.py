"""Crossovers: a search for each case, dataset and rival, handed to workers."""

import logging
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple, cast

from profiler.analysis.axis import Axis
from profiler.analysis.bisection import steady_state
from profiler.analysis.crossover_search import Search
from profiler.analysis.cuts_and_thresholds import contending_cuts, rows_at_every_cut
from profiler.base.errors import InputError
from profiler.base.progress import Progress, quiet
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED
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


class Question(NamedTuple):
    """What to search along, and in which metrics."""

    over: str
    low: object = None
    high: object = None
    """The ends are written as in a scenario. Each has a default."""
    metrics: Sequence[str] = _JUDGED_NAMES
    ranges: bool = True


class Found(NamedTuple):
    """Crossovers, and notes on how they were found."""

    crossovers: list[Crossover]
    notes: list[str]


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
    question = Question(over, low, high, metrics, ranges)
    parallel = jobs > 1 and not any(models_of(case).runs_threads for _, case in cases(scenario))
    with Processes(jobs, [], fork=True) if parallel else Workers() as workers:
        found = crossovers_by(workers, scenario, question, progress)
    for note in found.notes:
        _log.warning(note)
    return found.crossovers


def crossovers_by(
    workers: Workers, scenario: Scenario, question: Question, progress: Progress
) -> Found:
    """As `find_crossovers`."""
    _metrics_named(question.metrics)
    work = [([task], rival, settled) for task, rival, settled in _searches(scenario, question)]
    answers = list(workers.each(_answer, work, progress))
    crossovers = [crossover for answer in answers for crossover in answer.crossovers]
    notes = dict.fromkeys(note for answer in answers for note in answer.notes)
    return Found(crossovers, list(notes))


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


def _searches(scenario: Scenario, question: Question) -> list[tuple[Task, str, Question]]:
    """Each task with each of its rivals, and the question with that case's own ends."""
    swept = tuple(value for grid in scenario.sweep for value in grid.get(question.over, ()))
    searches = []
    for case in cases_without(scenario, question.over):
        models = models_of(case.scenario)
        rivals = [name for name in models.strategies if name != "device"]
        if not rivals or "device" not in models.built_in:
            raise InputError(
                "a crossover compares `device` with another strategy, "
                "and this scenario has no such pair"
            )
        axis = Axis.of(case.scenario, question.over, question.low, question.high, swept)
        settled = question._replace(low=axis.low, high=axis.high)
        for dataset, rival in product(range(models.count), rivals):
            searches.append((Task(case, dataset), rival, settled))
    return searches


def _answer(tasks: list[Task], rival: str, question: Question) -> Found:
    (task,) = tasks
    search = _search_for(task, rival, question)
    models = models_of(search.scenario)
    note = models.note_on_search(question.over)
    subject = {"case": task.case.values, "dataset": models.name(task.dataset), "strategy": rival}
    crossovers = []
    for metric in _metrics_named(question.metrics):
        for flip, below in search.flips(metric):
            # Where overload or memory makes a flip, the costs say nothing of how it would move.
            if question.ranges and flip["at"] is not None and not flip["because"]:
                flip = search.with_range(flip, below, metric, task.case.values)
            crossovers.append(cast(Crossover, subject | {"metric": metric.name, **flip}))
    return Found(crossovers, [note] if note else [])


def _search_for(task: Task, rival: str, question: Question) -> Search:
    over = question.over
    scenario = with_value(task.case.scenario, "strategies", ("device", rival))
    axis = Axis(setting_at(scenario, over), cast(float, question.low), cast(float, question.high))
    if "battery" not in over:
        # The setting itself may be what makes inferences differ, as with loss.
        settled = steady_state(axis.at(scenario, axis.high))
        models = {"model": scenario.model, "server_model": scenario.server_model}
        scenario = with_value(settled.model_copy(update=models), over, value_at(scenario, over))
    # A setting of the model or of its coding may change what each cut sends.
    if rival != "split" or not over.startswith(("link", "device", "server", "workload")):
        return Search(scenario, axis, task.dataset)
    setup = models_of(scenario).setup(task.dataset, PRICED)
    if not setup.cuts:
        return Search(scenario, axis, task.dataset)
    rows, _ = rows_at_every_cut(task.of(scenario), setup)
    return Search(scenario, axis, task.dataset, contending_cuts(task.of(scenario), setup, rows))
