"""One unknown at a time: the error that would flip a contest, and the assumed constants that matter."""

import math
from collections.abc import Sequence

from profiler.analysis.bisection import boundary
from profiler.analysis.cuts_and_thresholds import setup_of
from profiler.analysis.evaluation import Evaluation
from profiler.analysis.quick_rows import steady_state
from profiler.analysis.sensitivity import Influence
from profiler.analysis.short_runs import ShortRun, calmed, shortest_run
from profiler.analysis.unknowns import BACKGROUND, Shifter, constants_behind
from profiler.analysis.winners import standings, threats, winner_of
from profiler.models.setup import PRICED
from profiler.results.findings import NONE, TIE, EasiestFlip
from profiler.results.metrics import JUDGED, Metric

_FARTHEST = 1000.0
"""A constant is tried up to this many times above and below its value."""
_PRECISION = 0.01
_PROBES = 25
_ROUNDING = 1e-12
_FEW_INFERENCES = 3


def easiest_flips(
    evaluations: Sequence[Evaluation], effort: float
) -> dict[str, EasiestFlip | None]:
    """By metric, the nearest crossover along the unknowns that best explain the winner's lead.

    There are none if the searches would take more than this effort.
    """
    if len(evaluations) < 2 or not all(one.draws for one in evaluations):
        return {}
    shorts = [
        shortest_run(setup_of(one.task, one.row, PRICED), one.row, known=one.length)
        for one in evaluations
    ]
    if _PROBES * sum(short.effort for short in shorts) > effort:
        return {}
    by_name = {short.strategy: short for short in shorts}
    flips = {}
    for metric in JUDGED:
        best, *rivals = standings(evaluations, metric)
        if rivals and not best.row["problems"]:
            racing = [by_name[one.row["strategy"]] for one in (best, *rivals)]
            tried = (_flip_along(one, racing, metric) for one in threats(best, rivals[0], metric))
            found = sorted(filter(None, tried), key=lambda flip: abs(math.log(flip["factor"])))
            flips[metric.name] = found[0] if found else None
    return flips


def _flip_along(
    threat: Influence, shorts: Sequence[ShortRun], metric: Metric
) -> EasiestFlip | None:
    """The first of `shorts` is the winner's. Its battery cannot run out."""
    unknown = threat.unknown
    if unknown.path == BACKGROUND:
        return None
    shifter = Shifter([unknown])
    scenarios = [steady_state(short.setup.scenario) for short in shorts]

    def winner_at(times: float) -> str:
        shifted = (shifter.shifted(one, [times**threat.direction]) for one in scenarios)
        rows = [short.run(one)[0] for short, one in zip(shorts, shifted, strict=True)]
        return winner_of(rows, metric)

    def stays(times: float) -> bool:
        return winner_at(times) == shorts[0].strategy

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


def assumed_behind(evaluations: Sequence[Evaluation]) -> set[str]:
    """The paths of the assumed constants that change a figure when doubled.

    Which ones do hardly hangs on the load, so a few inferences of one phone are enough.
    """
    found = set()
    for task, row, *_ in evaluations:
        offloaded = 1.0 if row["bytes_up"] else 0.0
        setup = setup_of(task, row, PRICED).unevaluated(row["strategy"], offloaded)
        scenario = steady_state(calmed(setup.scenario))
        short = ShortRun.of(setup.under(scenario), row["strategy"], _FEW_INFERENCES)
        plain, _ = short.run()
        for group in constants_behind(scenario, row, task.case.values):
            leaves = group.leaves if group.source.basis == "assumed" else ()
            for leaf in (leaf for leaf in leaves if leaf.path not in found):
                shifter = Shifter([group._replace(leaves=(leaf,))])
                doubled, _ = short.run(shifter.shifted(short.setup.scenario, [2.0]))
                pairs = ((metric.of(doubled) or 0, metric.of(plain) or 0) for metric in JUDGED)
                if not all(math.isclose(*pair, rel_tol=_ROUNDING) for pair in pairs):
                    found.add(leaf.path)
    return found
