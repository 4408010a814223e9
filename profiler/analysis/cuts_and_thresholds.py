"""The cuts and thresholds at which a strategy could be shipped. They are ranked as candidates are."""

from collections.abc import Sequence
from itertools import accumulate

from profiler.analysis.candidates import for_one_user
from profiler.analysis.choice import preference_of, ranked
from profiler.analysis.evaluation import Evaluation
from profiler.analysis.short_runs import ShortRun, calmed, is_random
from profiler.engine.simulation import simulated_row
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED, Setup, Use
from profiler.results.metrics import limits_of
from profiler.results.rows import Row
from profiler.scenario.schema import Scenario
from profiler.scenario.sessions import in_steady_use
from profiler.scenario.settings import with_value
from profiler.sweeps.tasks import Task

_EFFORT_FOR_CUTS = 0.4
_SIZE_IF_STEADY = 1000
_SIZE = 200
_SCREENING_SIZE = 60
_SHORTLISTED = 3
_SHARES = (0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.8, 1)
"""The thresholds that are tried first are those at which a cascade asks about these shares."""
_HALVINGS = 5


def setup_of(task: Task, row: Row, use: Use) -> Setup:
    """The setup at a row's cut and threshold."""
    return _at(task.setup(use), row)


def _at(setup: Setup, row: Row) -> Setup:
    if row["strategy"] == "split" and "cut" in row:
        return setup.at_cut(row["cut"])
    if "threshold" in row and setup.has_scores:
        return setup.at_threshold(row["threshold"])
    return setup


def options_of(task: Task, setup: Setup, name: str, cuts: Sequence[int] = ()) -> list[Setup]:
    """The preferred setup for a strategy, and then the one with the widest margin if that differs.

    With `cuts`, only those are tried.
    """
    scenario = task.case.scenario
    prefer = preference_of(scenario) if limits_of(scenario.require) else "latency"
    cascade = scenario.options.cascade
    if name == "split" and setup.cuts and getattr(scenario.model, "cut", None) == "best":
        rows = rows_at_cuts(setup, cuts) if cuts else _contending_rows(task, setup)
        prefer = getattr(scenario.model, "objective", None) or prefer
        task = task.of(_without_accuracy(scenario))
    elif name == "cascade" and setup.has_scores and limits_of(scenario.require) and cascade.is_open:
        rows = rows_at_thresholds(setup)
    else:
        return [setup]
    evaluations = in_order(task, rows, prefer)
    safest = min(evaluations, key=lambda one: one.use)
    chosen = (
        [evaluations[0], safest]
        if safest.meets and safest.use < evaluations[0].use
        else evaluations[:1]
    )
    return [_at(setup, one.row) for one in chosen]


def in_order(task: Task, rows: Sequence[Row], prefer: str) -> list[Evaluation]:
    """Rows of one task, best first, at the nominal constants."""
    entrants = [for_one_user(Evaluation(task, row)) for row in rows]
    return [entrant.evaluations[0] for entrant in ranked(entrants, prefer)]


def rows_at_cuts(setup: Setup, cuts: Sequence[int]) -> list[Row]:
    """For `split`, on the scenario's own link and workload, though perhaps a shorter run of it."""
    short = _short(setup)
    return [short._replace(setup=short.setup.at_cut(cut)).run()[0] for cut in cuts]


def rows_at_every_cut(task: Task, setup: Setup) -> tuple[list[Row], bool]:
    """The second value says whether they are only of one phone in steady use on a steady link.

    They are if the scenario's own would take long.
    """
    cuts = range(len(setup.cuts))
    _, effort = _short(setup.at_cut(0)).run()
    if effort * len(cuts) <= _EFFORT_FOR_CUTS:
        return rows_at_cuts(setup, cuts), False
    steady = in_steady_use(task.case.scenario)
    placed = setup.scenario.model_copy(
        update={"workload": steady.workload, "require": steady.require}
    )
    screening = ShortRun.of(setup.under(calmed(placed)), "split", _SCREENING_SIZE)
    return rows_at_cuts(screening.setup, cuts), True


def _contending_rows(task: Task, setup: Setup) -> list[Row]:
    rows, are_rough = rows_at_every_cut(task, setup)
    return rows_at_cuts(setup, contending_cuts(task, setup, rows)) if are_rough else rows


def cuts_to_try(task: Task) -> list[int]:
    """Those of `contending_cuts`, or none if the model cannot be cut."""
    setup = models_of(task.case.scenario).setup(task.dataset, PRICED)
    return contending_cuts(task, setup, rows_at_every_cut(task, setup)[0]) if setup.cuts else []


def contending_cuts(task: Task, setup: Setup, rows: Sequence[Row]) -> list[int]:
    """The cuts that could be the best on another link, in another workload or on other machines.

    Where one side is the quicker at every layer, the best cut sends less than all those nearer to
    that side. The cuts that do best in `rows`, or that compute least for what they send, join them.
    """
    sizes = [place["sent_bytes"] for place in setup.cuts]
    last = len(sizes) - 1
    by_computing = sorted(range(last), key=lambda cut: _computing_s(rows[cut]))
    found = {last}
    for order in (range(last), range(last)[::-1], by_computing):
        least = [float("inf"), *accumulate((sizes[cut] for cut in order), min)]
        found |= {cut for cut, before in zip(order, least, strict=False) if sizes[cut] < before}
    task = task.of(_without_accuracy(task.case.scenario))
    for prefer in ("cost", "energy", "latency"):
        found |= {one.row["cut"] for one in in_order(task, rows, prefer)[:_SHORTLISTED]}
    return sorted(found)


def _computing_s(row: Row) -> float:
    return sum(row["latency_parts_s"].get(part, 0) for part in ("load", "head", "pack", "server"))


def _short(setup: Setup) -> ShortRun:
    scenario = _without_accuracy(setup.scenario)
    is_steady = not (scenario.workload.session or is_random(scenario))
    priced = setup.unevaluated("split", 1.0).under(scenario)
    return ShortRun.of(priced, "split", _SIZE_IF_STEADY if is_steady else _SIZE)


def _without_accuracy(scenario: Scenario) -> Scenario:
    """Every cut gives the same answers, so no model is run to compare them."""
    if scenario.require.accuracy is None:
        return scenario
    return with_value(scenario, "require.accuracy", None)


def rows_at_thresholds(setup: Setup) -> list[Row]:
    """For `cascade`, in rising order. They close in on the least that is accurate enough."""
    rows: dict[float, Row] = {}

    def row_at(threshold: float) -> Row:
        if threshold not in rows:
            rows[threshold] = simulated_row(setup.at_threshold(threshold), "cascade")
        return rows[threshold]

    def is_enough(share: float) -> bool:
        accuracy = row_at(setup.threshold_for(share))["accuracy"] or 0.0
        return accuracy >= (setup.scenario.require.accuracy or 0.0)

    row_at(setup.own_threshold())
    enough = list(map(is_enough, _SHARES))
    if any(enough) and not enough[0]:
        high = _SHARES[enough.index(True)]
        low = _SHARES[enough.index(True) - 1]
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            low, high = (low, middle) if is_enough(middle) else (middle, high)
    return [rows[threshold] for threshold in sorted(rows)]
