"""The unknowns that put an answer in doubt, the one that matters most first."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from profiler.analysis.candidates import Entrant
from profiler.analysis.cells import Cell
from profiler.analysis.contests import standings, threats
from profiler.analysis.draws import is_clear
from profiler.analysis.influence import at_bad_end, influences, risk_of
from profiler.analysis.unknowns import Unknown
from profiler.results.findings import Contest, Risk
from profiler.results.metrics import Metric

Paths = Callable[[Cell, str], str | None]
"""From a constant's path in one segment to what `--set` takes for that segment's phone or link."""
_MOST_RISKS = 5
_Name = tuple[str, str]


def risks_to_budget(entrant: Entrant, paths: Paths | None) -> list[Risk]:
    """An unknown weighs by the users whose outcome is open, and by how much of that it explains."""
    weights: defaultdict[_Name, float] = defaultdict(float)
    lost: defaultdict[_Name, float] = defaultdict(float)
    found: dict[_Name, tuple[Unknown, Cell]] = {}
    for cell in entrant.cells:
        if not cell.draws or is_clear(cell.draws["meets"]):
            continue
        meets = np.array(cell.draws["meets"])
        seed = cell.scenario.seed
        for influence in influences(
            cell.drawn_uses(), cell.unknowns_behind(cell.ever_missed()), seed
        ):
            name = influence.unknown.path, influence.unknown.entry
            found[name] = influence.unknown, cell
            weights[name] += cell.share * meets.var() * influence.share
            if cell.meets and meets[at_bad_end(influence, seed, cell.drawn)].mean() <= 0.5:
                lost[name] += cell.share
    risks = []
    for name in sorted(weights, key=lambda name: -weights[name])[:_MOST_RISKS]:
        unknown, cell = found[name]
        path = paths(cell, unknown.path) if paths and not unknown.timing else unknown.path
        risks.append(risk_of(unknown, cell.scenario, path, lost[name]))
    return risks


def risks_to_picks(
    cells: Sequence[Cell], contests: dict[str, Contest], won: Sequence[Metric]
) -> list[Risk]:
    """With no budget, they are those of the least sure contest."""
    metric = min(won, key=lambda metric: contests[metric.name]["chance"])
    doubt = contests[metric.name].get("doubt")
    if not doubt:
        return []
    best = standings(cells, metric)[0]
    rival = next(cell for cell in cells if cell.row["strategy"] == doubt["rival"])
    unknowns = [threat.unknown for threat in threats(best, rival, metric)]
    return [risk_of(unknown, best.scenario, unknown.path, 0.0) for unknown in unknowns]
