"""The unit of work: all strategies of one case on one dataset."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from profiler.base.errors import InputError, RunError
from profiler.base.notes import Note
from profiler.models.kinds import models_of
from profiler.models.limits import check_duration
from profiler.models.setup import Setup, Use
from profiler.scenario.cases import MAX_CASES, Case, case_count, cases
from profiler.scenario.plugins import place_in
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from protocol.errors import ProtocolError


class Task(NamedTuple):
    """One case, and the place of one of its datasets."""

    case: Case
    dataset: int

    def of(self, scenario: Scenario) -> "Task":
        """The same task, with another scenario in place of its case's."""
        return Task(Case(self.case.values, scenario), self.dataset)

    def setup(self, use: Use) -> Setup:
        """Its models, made as far as this use and its strategies need."""
        scenario = self.case.scenario
        return models_of(scenario).setup(self.dataset, use_for(scenario, use))


class Outcome(NamedTuple):
    """What was found of a task, as plain data, or else why nothing was."""

    evaluations: list[Any]
    notes: list[Note]
    error: str | None = None


def tasks_of(scenario: Scenario, use: Use) -> list[Task]:
    """Raises `InputError` if there are too many, or if any of them is too large for this use."""
    count = case_count(scenario) * models_of(scenario).count
    if count > MAX_CASES:
        raise SettingError(
            "sweep", f"{count:,} cases times datasets, but the limit is {MAX_CASES:,}; split it"
        )
    tasks = []
    for case in cases(scenario):
        models = models_of(case.scenario)
        models.check_use(use_for(case.scenario, use))
        if use.depth == "live" and not use.serving:
            check_duration(case.scenario)
        tasks += [Task(case, dataset) for dataset in range(models.count)]
    return tasks


def sharing_models(tasks: list[Task], use: Use) -> dict[Hashable, list[int]]:
    """The places of the tasks, by the trained model that they share, or under None."""
    groups: dict[Hashable, list[int]] = {}
    for place, task in enumerate(tasks):
        scenario = task.case.scenario
        priced = use_for(scenario, use).depth == "priced"
        key = None if priced else models_of(scenario).key(task.dataset)
        groups.setdefault(key, []).append(place)
    return groups


def use_for(scenario: Scenario, use: Use) -> Use:
    """A strategy whose cost depends on values cannot be priced without them."""
    if use.depth == "priced" and models_of(scenario).needs_values:
        return use._replace(depth="evaluated")
    return use


def describe(scenario: Scenario, error: BaseException) -> str:
    """Why a task failed, with the line of the user's plugin if it was there."""
    ours = isinstance(error, InputError | RunError | ProtocolError)
    text = str(error) if ours else f"{type(error).__name__}: {error}"
    # SimPy raises a copy, whose cause has the traceback.
    cause = error.__cause__ or error
    place = place_in(scenario.plugins, error) or place_in(scenario.plugins, cause)
    return f"{place}: {text}" if place else text
