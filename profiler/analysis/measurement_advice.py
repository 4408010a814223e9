"""The unknowns that put an answer in doubt, the one that matters most first."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from profiler.analysis.candidates import Entrant, drawn_means
from profiler.analysis.draws import is_clear, lead_of
from profiler.analysis.evaluation import Cell
from profiler.analysis.sensitivity import at_bad_end, influences, risk_of
from profiler.analysis.unknowns import Unknown
from profiler.analysis.winners import EQUAL, standings, threats
from profiler.results.answer import SURE
from profiler.results.constant_names import plain_name
from profiler.results.findings import Contest, Risk, Rival
from profiler.results.metrics import Metric

Paths = Callable[[Cell, str], str | None]
"""From a constant's path in one segment to what `--set` takes for that segment's phone or link."""
_MOST_RISKS = 5
_Name = tuple[str, str]
_FEW_INPUTS = Risk(
    what="the luck of the inputs on which accuracy was measured",
    users_lost=1.0,
    measure="use more rows of data, and raise workload.inferences to match",
    constant=None,
    setting=None,
    timing=None,
)


def risks_to_budget(entrant: Entrant, paths: Paths | None) -> list[Risk]:
    """An unknown weighs by the users whose outcome is open, and by how much of that it explains."""
    weights: defaultdict[_Name, float] = defaultdict(float)
    lost: defaultdict[_Name, float] = defaultdict(float)
    found: dict[_Name, tuple[Unknown, Cell]] = {}
    for cell in entrant.cells:
        if not cell.draws or is_clear(cell.drawn_served()):
            continue
        served = cell.drawn_served()
        for influence in influences(cell.drawn_uses(), cell.unknowns_behind(cell.ever_missed())):
            name = influence.unknown.path, influence.unknown.entry
            found[name] = influence.unknown, cell
            weights[name] += cell.doubt * influence.share
            left = np.quantile(served[at_bad_end(influence, len(served))], 0.5, method="lower")
            lost[name] += cell.share * max(cell.served - float(left), 0)
    risks = []
    for name in sorted(weights, key=lambda name: -weights[name])[:_MOST_RISKS]:
        unknown, cell = found[name]
        path = paths(cell, unknown.path) if paths and not unknown.timing else unknown.path
        risks.append(risk_of(unknown, cell.scenario, path, lost[name]))
    if "accuracy" in entrant.candidate.undecided:
        risks.insert(0, _FEW_INPUTS)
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


def rival_of(choice: Entrant, others: Sequence[Entrant], metric: Metric) -> Rival | None:
    """The one that beats the choice in the most draws, if that is in enough to leave a doubt."""
    found = []
    for other in others:
        cells = [*choice.cells, *other.cells]
        count = min(cell.drawn for cell in cells)
        if count:
            ours, theirs = (drawn_means(one.cells, metric, count) for one in (choice, other))
            found.append((lead_of(theirs, ours), other, cells))
    if not found:
        return None
    leads, other, cells = max(found, key=lambda each: float(np.mean(each[0] > EQUAL)))
    chance = float(np.mean(leads > EQUAL))
    if chance <= 1 - SURE:
        return None
    unknowns = {
        (one.path, one.entry): one for cell in cells for one in cell.unknowns_behind([metric])
    }
    strongest = influences(leads, list(unknowns.values()))[:1]
    return Rival(
        strategy=other.candidate.strategy,
        case=other.candidate.case,
        metric=metric.name,
        chance=chance,
        what=next((plain_name(one.unknown.path, one.unknown.entry) for one in strongest), None),
    )
