"""One strategy in one segment of the users: its row, its draws, and whom it serves."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from profiler.analysis.draws import Draws, uses_in
from profiler.analysis.places import Survey, share_within
from profiler.analysis.short_runs import Length
from profiler.analysis.unknowns import Unknown, unknowns_of
from profiler.results.metrics import MOST_DROPPED, Metric, limits_of
from profiler.results.rows import Row
from profiler.scenario.schema import Scenario
from profiler.sweeps.tasks import Task
from profiler.sweeps.workers import T, Workers
from protocol.wire import Array

_USUAL_SHARE = 0.95
_NEAR = 0.6
"""Few draws reach the worst places, so a limit that one comes this near counts as missed."""
_ENERGIES = ("energy_j", "battery_per_day")


class Evaluation(NamedTuple):
    """What was found of one strategy, at one cut or threshold, for one phone on one link."""

    task: Task
    row: Row
    """At the nominal constants, alone on the server."""
    share: float = 1.0
    """Of all users, those who have this phone and link."""
    draws: Draws | None = None
    """None if the run is too large for any, or was measured."""
    length: Length | None = None
    """Of the runs that its draws are made with."""
    survey: Survey | None = None
    """None if all its users are taken to be in one place."""
    residuals: dict[str, list[float]] | None = None
    """By field, how far each batch of inferences is from the mean, if that is a matter of chance."""
    is_safest: bool = False
    """Whether this is the cut or threshold with the widest margin, and not the preferred one."""
    is_listed: bool = True
    """False for a private strategy that the scenario does not ask for."""

    @property
    def plain(self) -> Sequence[Any]:
        """All but its task, as plain data that can be stored or sent to a worker."""
        return self[1:]

    @property
    def scenario(self) -> Scenario:
        """That of the segment's phone and link."""
        return self.task.case.scenario

    @property
    def drawn(self) -> int:
        """How many draws it has."""
        return len(self.draws["works"]) if self.draws else 0

    @property
    def meets(self) -> bool:
        """Whether it works and keeps to every limit, at the nominal constants."""
        return not (self.row["problems"] or self.row["unmet"])

    @property
    def use(self) -> float:
        """The largest share of a limit that it uses. It is infinite if it does not work."""
        return self.use_in(self.row)

    def use_in(self, row: Row) -> float:
        """The same for another row of its strategy."""
        if row["problems"]:
            return math.inf
        limits = limits_of(self.scenario.require)
        return max((metric.use_of(row, limit) for metric, limit in limits.items()), default=0)

    @property
    def served(self) -> float:
        """The share of its users for whom it meets the budget, at the nominal constants."""
        return float(share_within(self.survey["uses"]) if self.survey else self.meets)

    def drawn_served(self) -> Array:
        """The same in each draw."""
        assert self.draws
        if self.survey:
            return share_within(self.survey["uses"], 1 / np.array(self.survey["shifts"]))
        return np.array(self.draws["meets"], float)

    @property
    def doubt(self) -> float:
        """How far its draws move the share of all users who are served."""
        return self.share * float(self.drawn_served().std()) if self.draws else 0.0

    def drawn_uses(self) -> Array:
        """In each draw, something that rises and falls with its use of the budget."""
        assert self.draws
        if self.survey:
            return np.array(self.survey["shifts"])
        return uses_in(self.draws, limits_of(self.scenario.require))

    def drawn_loads(self) -> Array:
        """On the server, in each draw. One that does not work says nothing of the load."""
        assert self.draws
        nominal = self.row["load"]["server"] or 0.0
        return np.where(self.draws["works"], self.draws["server_load"], nominal)

    def ever_missed(self) -> list[Metric]:
        """The limits that it misses, or nearly, in some draw."""
        assert self.draws
        figures = self.draws["figures"]
        near = _NEAR if self.survey else 1
        return [
            metric
            for metric, limit in limits_of(self.scenario.require).items()
            if any(metric.use(figure, limit) > near for figure in figures.get(metric.name, ()))
        ]

    def cost(self, metric: Metric) -> float:
        """Its figure, or infinity if it cannot win."""
        return cost_of(self.row, metric)

    def drawn_costs(self, metric: Metric) -> Array:
        """The same in each draw."""
        assert self.draws
        return np.where(
            self.draws["works"], self.draws["figures"].get(metric.name, math.inf), math.inf
        )

    @property
    def drops_too_many(self) -> bool:
        """Whether its figures look good only because they leave out many inputs."""
        most = self.scenario.require.dropped
        return self.row["dropped_share"] > (MOST_DROPPED if most is None else most)


def unknowns_behind(evaluations: Iterable[Evaluation], metrics: Sequence[Metric]) -> list[Unknown]:
    """Those that their draws set, and that could move one of these metrics."""
    found = {}
    for one in evaluations:
        has_powers = one.row["throttling"] or any(metric.field in _ENERGIES for metric in metrics)
        for unknown in unknowns_of(one.scenario, one.row, one.task.case.values):
            is_surveyed = one.survey and unknown.of_place is not None
            if not is_surveyed and (has_powers or not unknown.is_power):
                found[unknown.name] = unknown
    return list(found.values())


def on_workers(
    workers: Workers, function: Callable[..., T], groups: Iterable[Sequence[Evaluation]]
) -> Iterator[T]:
    """What the function gives for each group of evaluations, in order."""
    work = [
        ([one.task for one in group], [one.plain for one in group], function) for group in groups
    ]
    return workers.each(_with_tasks, work)


def _with_tasks(tasks: list[Task], plain: list[Sequence[Any]], function: Callable[..., T]) -> T:
    return function([Evaluation(task, *data) for task, data in zip(tasks, plain, strict=True)])


def required_share(evaluations: Sequence[Evaluation]) -> float:
    """Of the users of all these segments, those who must be served."""
    given = evaluations[0].scenario.require.users
    usual = _USUAL_SHARE if any(one.scenario.places for one in evaluations) else 1.0
    return usual if given is None else given


def cost_of(row: Row, metric: Metric) -> float:
    """A row's figure, or infinity if it cannot win."""
    figure = metric.of(row)
    return math.inf if row["problems"] or figure is None else figure
