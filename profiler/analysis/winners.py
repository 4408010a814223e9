"""Who wins in latency and in energy, for one phone on one link."""

import math
from collections.abc import Sequence
from typing import cast

import numpy as np

from profiler.analysis.draws import is_clear, lead_of
from profiler.analysis.evaluation import Cell, cost_of
from profiler.analysis.sensitivity import Influence, influences
from profiler.engine.rows.spread import half_width
from profiler.results.answer import SURE
from profiler.results.findings import NONE, TIE, Contest, Doubt, Loss
from profiler.results.metrics import JUDGED, Metric
from profiler.results.rows import Row, distinct
from protocol.wire import Array

EQUAL = 1e-9
"""Figures that differ by a smaller share are the same."""
_NOTABLE_LOSS = 0.01
"""A winner that is this much less accurate than a rival is only one side of a trade-off."""


def winner_of(rows: Sequence[Row], metric: Metric) -> str:
    """By their figures alone: a strategy's name, "tie" or "none"."""
    ranked = sorted(distinct(rows), key=lambda row: cost_of(row, metric))
    first, *others = (cost_of(row, metric) for row in ranked)
    if first == math.inf:
        return NONE
    is_tie = others and math.isclose(first, others[0], rel_tol=EQUAL)
    return TIE if is_tie else ranked[0]["strategy"]


def standings(cells: Sequence[Cell], metric: Metric) -> list[Cell]:
    """The rivals, best first. One that drops too many inputs is none, if another works and does not."""
    rows = distinct([cell.row for cell in cells])
    rivals = [cell for cell in cells if any(cell.row is row for row in rows)]
    if any(not (cell.row["problems"] or cell.drops_too_many) for cell in rivals):
        rivals = [cell for cell in rivals if not cell.drops_too_many]
    return sorted(rivals, key=lambda cell: cell.cost(metric))


def contest(cells: Sequence[Cell], metric: Metric) -> Contest:
    """The winner, how many times the runner-up's figure is of its own, and the chance of that."""
    best, *rivals = standings(cells, metric)
    if best.cost(metric) == math.inf:
        return Contest(winner=NONE, best=None, runner_up=None, ratio=None)
    name = best.row["strategy"]
    held = Contest(winner=name, best=name, runner_up=None, ratio=None)
    if rivals and rivals[0].cost(metric) < math.inf:
        second = rivals[0]
        low = best.cost(metric)
        held["runner_up"] = second.row["strategy"]
        held["ratio"] = second.cost(metric) / low if low > 0 else None
        if _is_tie(best, second, metric):
            held["winner"] = TIE
    if all(cell.draws for cell in cells):
        held |= _chance(best, rivals, metric)
    loss = _loss_of(best.row, [cell.row for cell in cells])
    return held | {"less_accurate": loss} if loss else held


def _is_tie(best: Cell, second: Cell, metric: Metric) -> bool:
    """Strategies share their arrivals, so it is the batches' paired differences that count."""
    first, other = (
        np.array(cell.trial["residuals"].get(metric.field, 0)) for cell in (best, second)
    )
    differences = np.atleast_1d(first - other)
    margin = half_width(differences) if len(differences) > 1 else 0.0
    gap = second.cost(metric) - best.cost(metric)
    rounding = EQUAL * second.cost(metric)
    # One long stall widens the margin, though the same side is ahead in every batch.
    is_always_ahead = np.all(gap - differences > rounding)
    return gap <= margin + rounding and not is_always_ahead


def lead_over(best: Cell, rival: Cell, metric: Metric) -> Array:
    """How far the best is ahead, from -1 to 1, in each draw that both have."""
    count = min(best.drawn, rival.drawn)
    return lead_of(best.drawn_costs(metric)[:count], rival.drawn_costs(metric)[:count])


def _ahead(best: Cell, rivals: Sequence[Cell], metric: Metric, count: int) -> Array:
    """For each rival, whether the best is ahead in each draw. A pair that stopped early repeats."""
    each = [np.resize(lead_over(best, rival, metric) >= -EQUAL, count) for rival in rivals]
    return np.reshape(each, (len(rivals), count))


def wins(cells: Sequence[Cell], metric: Metric) -> Array:
    """Whether the nominal winner is still the best, in each draw."""
    best, *rivals = standings(cells, metric)
    count = max(cell.drawn for cell in cells)
    return np.asarray(np.all(_ahead(best, rivals, metric, count), axis=0))


def contenders(cells: Sequence[Cell]) -> list[Cell]:
    """Those whose place in some contest differs from one draw to another."""
    found = []
    for metric in JUDGED:
        best, *rivals = standings(cells, metric)
        ahead = _ahead(best, rivals, metric, max(cell.drawn for cell in cells))
        close = [rival for rival, own in zip(rivals, ahead, strict=True) if not is_clear(own)]
        found += [best, *close] if close else []
    return found


def threats(best: Cell, rival: Cell, metric: Metric) -> list[Influence]:
    """The unknowns that explain how far the rival is behind. Each's direction helps the rival."""
    lead = lead_over(best, rival, metric)
    both = best.unknowns_behind([metric]) + rival.unknowns_behind([metric])
    unknowns = {(one.path, one.entry): one for one in both}
    return influences(-lead, list(unknowns.values()))


def _chance(best: Cell, rivals: Sequence[Cell], metric: Metric) -> Contest:
    count = max(cell.drawn for cell in (best, *rivals))
    ahead = _ahead(best, rivals, metric, count)
    chance = float(np.all(ahead, axis=0).mean())
    found: dict[str, object] = {"chance": chance, "too_close_to_call": chance < SURE}
    if chance < SURE:
        rival = rivals[int(np.argmin(ahead.mean(axis=1)))]
        unknowns = [threat.unknown for threat in threats(best, rival, metric)]
        found["doubt"] = Doubt(
            rival=rival.row["strategy"],
            measure=[unknown.timing for unknown in unknowns if unknown.timing],
            powers=[unknown.path for unknown in unknowns if not unknown.timing],
        )
    return cast(Contest, found)


def _loss_of(best: Row, rows: Sequence[Row]) -> Loss | None:
    """What the best gives up in accuracy, if anything."""
    own = best["accuracy"]
    working = [row for row in rows if not row["problems"]]
    rival = max(working, key=lambda row: row["accuracy"] or 0)
    theirs = rival["accuracy"]
    if own is None or theirs is None or theirs <= own:
        return None
    return Loss(rival=rival["strategy"], own=own, theirs=theirs)


def picks_of(contests: dict[str, Contest]) -> dict[str, list[str]]:
    """Each winner, with the metrics that it wins. If all are ties, those that tie win none."""
    picks: dict[str, list[str]] = {}
    for metric, held in contests.items():
        if held["winner"] not in (TIE, NONE):
            picks.setdefault(held["winner"], []).append(metric)
    if not picks:
        tied = contests["energy"]
        return {name: [] for name in (tied["best"], tied["runner_up"]) if name}
    losses = [held["less_accurate"] for held in contests.values() if "less_accurate" in held]
    notable = [loss for loss in losses if loss["theirs"] - loss["own"] >= _NOTABLE_LOSS]
    if notable:
        picks.setdefault(notable[0]["rival"], []).append("accuracy")
    return picks
