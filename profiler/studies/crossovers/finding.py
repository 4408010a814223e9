"""Makes a search for each case, dataset and rival, and hands them to workers."""

import logging
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from profiler.base.errors import InputError
from profiler.base.progress import Progress, quiet
from profiler.engine.effort import Budget, OverBudget
from profiler.models.kinds import models_of
from profiler.results.findings import Crossover, Flip
from profiler.results.metrics import JUDGED, SEARCHABLE, Metric
from profiler.scenario.cases import Case, cases
from profiler.scenario.problems import suggestion
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import setting_at, value_at, with_value
from profiler.studies.axis import Axis
from profiler.studies.crossovers.ranges import range_of
from profiler.studies.crossovers.search import Search
from profiler.studies.probe import Allowance, effort, steady_state
from profiler.sweeps.processes import Processes
from profiler.sweeps.tasks import Task
from profiler.sweeps.workers import Workers

_JUDGED_NAMES = tuple(metric.name for metric in JUDGED)
_CONFIRMING = Allowance(total=1_000_000)
_RANGING = Allowance(total=1_000_000, most_at_once=20_000)
"""Like `_CONFIRMING`, this is for each search that a user asks for."""
_MOST_EFFORT_FOR_RANGES = 20

_UNCONFIRMED = (
    "Some crossovers were not confirmed by simulation, as that would take long; "
    "lower workload.inferences for that."
)
_NO_RANGE = (
    "Some crossovers have no range, as finding it would take long; "
    "lower workload.inferences for that."
)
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
    """Crossovers, and notes on what was left out."""

    crossovers: list[Crossover]
    notes: list[str]


class _Plan(NamedTuple):
    """One search, in a form that can be sent to a worker."""

    question: Question
    """Its ends are numbers by now."""
    rival: str
    scanning: Budget
    confirming: Budget
    ranging: Budget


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

    Each strategy is compared with `device`. No model is trained. If the range or the confirmation
    of a crossover would take long to find, that field is None and a warning is logged.

    Args:
        scenario: The scenario to search, from `load_scenario`.
        over: The dotted path of a numeric setting, such as `"link.rtt"`.
        low: The start of the search, written as in a scenario, such as `"5 ms"`. Without it, the
            setting's default range is used.
        high: The end of the search, written in the same way.
        metrics: What the strategies are compared in, as `--metric` names it. The default is
            `("latency", "energy")`.
        ranges: Also find how far each crossover could move within the plausible ranges of the
            catalogue's constants.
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
    workers: Workers,
    scenario: Scenario,
    question: Question,
    progress: Progress,
    allowance: Allowance | None = None,
) -> Found:
    """As `find_crossovers`. With an `allowance`, the searches share it, and may be left out."""
    _metrics_named(question.metrics)
    searches = _searches(scenario, question)
    work = []
    for task, rival, settled in searches:
        if allowance:
            budgets = [each.share(len(searches)) for each in (allowance, _CONFIRMING, _RANGING)]
        else:
            budgets = [Budget(), _CONFIRMING.share(1), _RANGING.share(1)]
        work.append(([task], _Plan(settled, rival, *budgets)))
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
        rivals = [name for name in models_of(case.scenario).strategies if name != "device"]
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


def _answer(tasks: list[Task], plan: _Plan) -> Found:
    (task,) = tasks
    question = plan.question
    search = _search_for(task, plan)
    models = models_of(search.scenario)
    name = models.name(task.dataset)
    note = models.note_on_search(question.over)
    found = Found([], [note] if note else [])
    for metric in _metrics_named(question.metrics):
        try:
            flips = search.flips(metric, plan.confirming)
        except OverBudget:
            found.notes.append(
                "Some crossovers are missing, as their search would take long; "
                f"`profiler crossover --over {question.over}` makes it."
            )
            continue
        for flip in flips:
            if flip["at"] is not None and flip["confirmed"] is None:
                found.notes.append(_UNCONFIRMED)
            # Where overload or memory makes a flip, the costs say nothing of how it would move.
            wants_range = question.ranges and flip["at"] is not None and not flip["because"]
            chosen = {question.over, *task.case.values}
            if wants_range and not _add_range(flip, search.on(plan.ranging), metric, chosen):
                found.notes.append(_NO_RANGE)
            found.crossovers.append(
                {
                    "case": task.case.values,
                    "dataset": name,
                    "strategy": plan.rival,
                    "metric": metric.name,
                    **flip,
                }
            )
    return found


def _search_for(task: Task, plan: _Plan) -> Search:
    over = plan.question.over
    scenario = with_value(task.case.scenario, "strategies", ("device", plan.rival))
    ends: tuple[float, float] = (plan.question.low, plan.question.high)  # type: ignore[assignment]
    axis = Axis(setting_at(scenario, over), *ends)
    if "battery" not in over:
        # The setting itself may be what makes inferences differ, as with loss.
        settled = steady_state(axis.at(scenario, axis.high))
        models = {"model": scenario.model, "server_model": scenario.server_model}
        scenario = with_value(settled.model_copy(update=models), over, value_at(scenario, over))
    return Search(scenario, axis, task.dataset, plan.scanning)


def _add_range(flip: Flip, search: Search, metric: Metric, chosen: set[str]) -> bool:
    """Whether the range could be afforded."""
    if effort(search.dearest) > _MOST_EFFORT_FOR_RANGES:
        return False
    try:
        ends = range_of(flip, search, metric, chosen)
    except OverBudget:
        return False
    flip["range"] = [end.value for end in ends]
    flip["range_constants"] = [end.constant for end in ends]
    return True
