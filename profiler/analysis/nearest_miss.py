"""Where no candidate passes: how far each falls short, and the limits that the nearest could meet."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from profiler.analysis.candidates import Entrant
from profiler.analysis.evaluation import Evaluation
from profiler.analysis.places import surveyed, working_uses
from profiler.analysis.server_costs import ROUNDING
from profiler.results.answer import NearestMiss
from profiler.results.metrics import Metric, limits_of
from profiler.scenario.settings import with_values
from protocol.wire import Array

_LEAST_SHARE = 0.01
"""It stands for a limit of none at all, which no factor could stretch."""
_SPARE_CHANCE = 0.1
"""Another run has other draws, so the limits that are offered leave this much chance to spare."""
_SPARE_SHARE = 0.02
"""It may also try more places, so they leave this share of the users to spare."""


class _Served(NamedTuple):
    """Users of one segment who are to be served."""

    evaluation: Evaluation
    part: float
    """Of the segment: those in its best places."""
    use: float
    """The largest share of a limit that any of them uses."""

    def figures(self, limits: Mapping[Metric, float]) -> list[float]:
        """The worst that any of them has, for each limit."""
        survey = self.evaluation.survey
        figures = [metric.of(self.evaluation.row) or 0.0 for metric in limits]
        for place, (metric, limit) in enumerate(limits.items()):
            if survey and limit and not metric.higher_is_better:
                uses = surveyed(self.evaluation.scenario, survey["runs"], {metric: limit})
                figures[place] = limit * float(np.quantile(uses, self.part, method="inverted_cdf"))
        return figures

    def drawn(self, limits: Mapping[Metric, float]) -> Array:
        """A line of those for each draw. It is infinite where the candidate does not work."""
        survey = self.evaluation.survey
        draws = self.evaluation.draws
        assert draws
        if survey:
            moves = [not metric.higher_is_better for metric in limits]
            return np.asarray(self.figures(limits) * np.power.outer(survey["shifts"], moves))
        figures = np.transpose([draws["figures"][metric.name] for metric in limits])
        return np.where(np.reshape(draws["works"], (-1, 1)), figures, math.inf)


def shortfall(entrant: Entrant) -> float:
    """The largest factor by which a limit must give. It is infinite if none would help."""
    served = _easiest_to_serve(entrant, entrant.required)
    if not served:
        return math.inf
    factors = [1.0, *(group.use for group in served)]
    factors.append((1 - _share_of(served)) / max(1 - entrant.required, _LEAST_SHARE))
    most = entrant.evaluations[0].scenario.require.cost_per_month_usd
    if most is not None:
        factors.append((entrant.candidate.cost_per_month or 0) / max(most, 1))
    return max(factors)


def nearest_miss(nearest: Entrant) -> NearestMiss | None:
    """The limits with which it would pass, but for the cost. None if none would, as in overload."""
    spare = _SPARE_SHARE if any(one.survey for one in nearest.evaluations) else 0.0
    served = _easiest_to_serve(nearest, nearest.required + spare)
    if not served:
        return None
    require = nearest.evaluations[0].scenario.require
    given = limits_of(require)
    limits, chance = _limits_for(served, given, min(require.confidence + _SPARE_CHANCE, 1))
    changes = {metric.name: limit for metric, limit in limits.items() if limit != given[metric]}
    share = _share_of(served)
    if share < nearest.required - ROUNDING:
        changes["users"] = max(share - 2 * spare, share / 2)
    candidate = nearest.candidate
    if not changes and candidate.chance is not None:
        chance = min(chance, candidate.chance)  # it rests on more draws, and takes in the cost
    if chance < require.confidence:
        changes["confidence"] = max(chance - _SPARE_CHANCE, _LEAST_SHARE)
    return NearestMiss(strategy=candidate.strategy, case=candidate.case, require=changes)


def under_limits(evaluation: Evaluation, changes: dict[str, float]) -> Evaluation:
    """The evaluation as it would be judged with these changes to the budget."""
    settings = {f"require.{name}": limit for name, limit in changes.items()}
    scenario = with_values(evaluation.scenario, settings)
    limits = limits_of(scenario.require)
    unmet = [
        metric.name for metric, limit in limits.items() if not metric.meets(evaluation.row, limit)
    ]
    survey = evaluation.survey
    if survey:
        survey = survey | {"uses": np.sort(surveyed(scenario, survey["runs"], limits)).tolist()}
    row = evaluation.row | {"unmet": unmet}
    return evaluation._replace(task=evaluation.task.of(scenario), row=row, survey=survey)


def _share_of(served: Sequence[_Served]) -> float:
    return math.fsum(group.evaluation.share * group.part for group in served)


def _easiest_to_serve(entrant: Entrant, share: float) -> list[_Served]:
    """The users who are nearest to the budget, as many as make up this share."""
    each = [_working_uses(one) for one in entrant.evaluations]
    uses = np.concatenate([own for own, _ in each])
    if not len(uses):
        return []
    shares = np.concatenate(
        [
            np.full(len(own), one.share / whole)
            for one, (own, whole) in zip(entrant.evaluations, each, strict=True)
        ]
    )
    order = np.argsort(uses)
    last = int(np.searchsorted(np.cumsum(shares[order]), share - ROUNDING))
    most = uses[order[min(last, len(uses) - 1)]]
    return [
        _Served(one, float(np.sum(own <= most)) / whole, float(own[own <= most].max()))
        for one, (own, whole) in zip(entrant.evaluations, each, strict=True)
        if np.any(own <= most)
    ]


def _working_uses(evaluation: Evaluation) -> tuple[Array, int]:
    """Those of the users whom some limits could serve, and how many users stand for the segment."""
    if not evaluation.survey:
        return np.array([evaluation.use] if evaluation.use < math.inf else []), 1
    return working_uses(evaluation.survey, limits_of(evaluation.scenario.require)), len(
        evaluation.survey["uses"]
    )


def _limits_for(
    served: Sequence[_Served], given: Mapping[Metric, float], wanted: float
) -> tuple[dict[Metric, float], float]:
    """Limits that all these segments meet, at the nominal constants and with the wanted chance.

    The second value is the chance that they do have, which is less if some draws do not work.
    """
    # In what follows a higher number is always worse, and each place is that of one limit.
    signs = np.array([-1 if metric.higher_is_better else 1 for metric in given])
    nominal = [group.figures(given) for group in served]
    limits = np.max(signs * np.array([list(given.values()), *nominal]), axis=0)
    chance = 1.0
    if all(group.evaluation.draws for group in served):
        each = [group.drawn(given) for group in served]
        count = min(map(len, each))
        drawn = np.array([own[:count] for own in each])
        drawn = np.max(signs * drawn[:, np.all(np.isfinite(drawn), axis=(0, 2))], axis=0)
        chance = 0.0
        for looser in np.sort(drawn, axis=0):
            limits = np.maximum(limits, looser)
            chance = float(np.all(drawn <= limits, axis=1).sum() / count)
            if chance >= wanted:
                break
    return dict(zip(given, (signs * limits).tolist(), strict=True)), chance
