"""One unknown at a time: the error that would flip a contest, and the assumed constants that matter."""

from collections.abc import Sequence

from profiler.analysis.bisection import boundary, steady_state
from profiler.analysis.cuts_and_thresholds import setup_of
from profiler.analysis.evaluation import Cell, Trial
from profiler.analysis.sensitivity import Influence
from profiler.analysis.short_runs import Brief, briefest, calmed
from profiler.analysis.unknowns import BACKGROUND, Shifter, constants_behind
from profiler.analysis.winners import standings, threats, winner_of
from profiler.models.setup import PRICED
from profiler.results.findings import NONE, TIE, EasiestFlip
from profiler.results.metrics import JUDGED, Metric
from profiler.sweeps.tasks import Task

_FARTHEST = 1000.0
"""A constant is tried up to this many times above and below its value."""
_PRECISION = 0.01
_PROBES = 25
_FEW_INFERENCES = 3


def easiest_flips(
    tasks: list[Task], trials: Sequence[Trial], effort: float
) -> dict[str, EasiestFlip | None]:
    """By metric, the nearest crossover along the unknowns that best explain the winner's lead.

    There are none if the searches would take more than this effort.
    """
    (task,) = tasks
    cells = [Cell(1.0, task, trial) for trial in trials]
    if len(cells) < 2 or not all(cell.draws for cell in cells):
        return {}
    briefs = [
        briefest(setup_of(task, cell.row, PRICED), cell.row, known=cell.trial.get("length"))
        for cell in cells
    ]
    if _PROBES * sum(each for _, each in briefs) > effort:
        return {}
    by_name = {brief.strategy: brief for brief, _ in briefs}
    flips = {}
    for metric in JUDGED:
        best, *rivals = standings(cells, metric)
        if rivals and not best.row["problems"]:
            racing = [by_name[cell.row["strategy"]] for cell in (best, *rivals)]
            tried = (_flip_along(one, racing, metric) for one in threats(best, rivals[0], metric))
            flips[metric.name] = min(filter(None, tried), key=_size, default=None)
    return flips


def _size(flip: EasiestFlip) -> float:
    return max(flip["factor"], 1 / flip["factor"])


def _flip_along(threat: Influence, briefs: Sequence[Brief], metric: Metric) -> EasiestFlip | None:
    """The first of `briefs` is the winner's. Its battery cannot run out."""
    unknown = threat.unknown
    if unknown.path == BACKGROUND:
        return None
    shifter = Shifter([unknown])
    scenarios = [steady_state(brief.setup.scenario) for brief in briefs]

    def winner_at(times: float) -> str:
        shifted = (shifter.shifted(one, [times**threat.direction]) for one in scenarios)
        rows = [brief.run(one)[0] for brief, one in zip(briefs, shifted, strict=True)]
        return winner_of(rows, metric)

    def stays(times: float) -> bool:
        return winner_at(times) == briefs[0].strategy

    low, high = unknown.source.range or (1, 1)
    plausible = high if threat.direction > 0 else 1 / low
    inside, outside = (plausible, _FARTHEST) if stays(plausible) else (1.0, plausible)
    if outside == _FARTHEST and stays(outside):
        return None
    _, times = boundary(stays, inside, outside, _PRECISION)
    successor = winner_at(times)
    if successor in (NONE, TIE):
        return None
    return EasiestFlip(
        constant=unknown.path,
        factor=times**threat.direction,
        plausible=times <= plausible,
        basis=unknown.source.basis,
        to=successor,
    )


def assumed_behind(tasks: list[Task], trials: Sequence[Trial]) -> set[str]:
    """The paths of the assumed constants that change a figure when doubled.

    Which ones do hardly hangs on the load, so a few inferences of one phone are enough.
    """
    (task,) = tasks
    found = set()
    for row in (trial["row"] for trial in trials):
        offloaded = 1.0 if row["bytes_up"] else 0.0
        setup = setup_of(task, row, PRICED).unevaluated(row["strategy"], offloaded)
        scenario = steady_state(calmed(setup.scenario))
        brief = Brief.of(setup.under(scenario), row["strategy"], _FEW_INFERENCES)
        plain, _ = brief.run()
        for group in constants_behind(scenario, row, task.case.values):
            leaves = group.leaves if group.source.basis == "assumed" else ()
            for leaf in (leaf for leaf in leaves if leaf.path not in found):
                shifter = Shifter([group._replace(leaves=(leaf,))])
                doubled, _ = brief.run(shifter.shifted(brief.setup.scenario, [2.0]))
                if any(metric.of(doubled) != metric.of(plain) for metric in JUDGED):
                    found.add(leaf.path)
    return found
