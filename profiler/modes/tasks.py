"""The unit of work: all strategies of one case on one dataset."""

from collections.abc import Callable
from typing import NamedTuple

from profiler.kinds import kind_of, strategies_of
from profiler.kinds.job import Job, Use
from profiler.modes.tally import Row
from profiler.scenario.cases import Case, cases
from profiler.scenario.schema import Scenario


class Task(NamedTuple):
    case: Case
    dataset: int


class Outcome(NamedTuple):
    rows: list[Row]
    notes: list[str]


def tasks_of(scenario: Scenario, use: Use) -> list[Task]:
    """Raises `InputError` if any of them is too large for this use."""
    tasks = []
    for case in cases(scenario):
        kind = kind_of(case.scenario)
        kind.check_size(case.scenario, use)
        tasks += [Task(case, dataset) for dataset in range(kind.count(case.scenario))]
    return tasks


def sharing_models(tasks: list[Task]) -> list[list[int]]:
    """The places of the tasks, grouped so that those which share a trained model run one after another."""
    groups: dict[object, list[int]] = {}
    for place, task in enumerate(tasks):
        groups.setdefault(kind_of(task.case.scenario).model_key(task.case.scenario, task.dataset), []).append(place)
    return list(groups.values())


def carry_out(task: Task, use: Use, row_of: Callable[[Job, str], Row]) -> Outcome:
    scenario = task.case.scenario
    job = kind_of(scenario).make(scenario, task.dataset, use)
    head = {"case": task.case.values, "dataset": job.name}
    return Outcome([head | {"strategy": name} | row_of(job, name) for name in strategies_of(scenario)], job.notes)
