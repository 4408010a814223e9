"""Answers: for my users, which strategy meets my budget, and what will it cost?"""

import json
from pathlib import Path

from profiler.base.errors import InputError, RunError
from profiler.base.outputs import write_file
from profiler.base.progress import Progress, quiet
from profiler.results.decision import FILE_NAME, FORMAT_VERSION, Decision, Plan, SegmentChoice
from profiler.results.findings import NONE
from profiler.results.metrics import limits_of
from profiler.scenario.cases import Case
from profiler.scenario.schema import Scenario
from profiler.studies.deciding.capacity import Crowding
from profiler.studies.deciding.misses import nearest_miss
from profiler.studies.deciding.plans import ROUNDING, active_phones, plan_of
from profiler.studies.deciding.risks import risks_of
from profiler.studies.deciding.segments import Cell, as_sweep, cells_of, segments_of
from profiler.studies.running import Folder, simulate_with_samples, workers_for
from profiler.sweeps.tasks import Task

_SAME_ENERGY = 1.05
"""A saving that is smaller than this factor is well inside every error, and is worth no server."""


def decide(
    scenario: Scenario,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: Folder | None = None,
    force: bool = False,
    progress: Progress = quiet,
) -> Decision:
    """Recommend a strategy for all of an app's users, as `profiler decide` does.

    Every strategy is simulated for each phone and link of the scenario's `population`, and is
    judged by the limits under `require`. The arguments are those of `simulate`. With `out`, that
    folder also gets `decision.json`.

    Returns:
        The dictionary that `profiler decide --json` prints. Its `choice` is the name of the
            strategy to ship, or None if no strategy meets the budget.

    Raises:
        InputError: The scenario does not suit `decide`, for example because it sets no limits.
        RunError: The simulation failed for one of the phones and links.
    """
    _check(scenario)
    segments = segments_of(scenario)
    swept = as_sweep(scenario, segments)
    results = simulate_with_samples(swept, jobs, scheduler, out, force, progress)
    if results.errors:
        first = results.errors[0]
        raise RunError(f"on {' and '.join(first['case'].values())}: {first['error']}")
    by_segment = cells_of(swept, segments, results)
    by_strategy = list(zip(*by_segment, strict=True))
    known: dict[object, Crowding] = {}
    plans: list[Plan] = []
    for cells in by_strategy:
        progress(len(plans), len(by_strategy))
        plans.append(plan_of(cells[0].row["strategy"], cells, known))

    chosen = _best([plan for plan in plans if plan["passes"]])
    risks = []
    if chosen:
        cells = by_strategy[plans.index(chosen)]
        with workers_for(
            jobs, scheduler, [Task(Case({}, one.scenario), 0) for one in cells]
        ) as workers:
            risks = risks_of(cells, workers, progress)
    spare = chosen["users_passing"] - scenario.require.users if chosen else 0.0
    choices = [None if one["choice"] == NONE else one["choice"] for one in results.verdicts]
    decision = Decision(
        version=FORMAT_VERSION,
        choice=chosen["strategy"] if chosen else None,
        strategies=plans,
        segments=[
            SegmentChoice(
                device=cells[0].device, link=cells[0].link, share=cells[0].share, choice=name
            )
            for cells, name in zip(by_segment, choices, strict=True)
        ],
        rule=_rule(by_segment, choices, plans, known),
        nearest_miss=None if chosen else nearest_miss(plans, by_strategy),
        survives=all(risk["users_lost"] <= spare + ROUNDING for risk in risks) if chosen else None,
        risks=risks,
        users_required=scenario.require.users,
        active_phones=active_phones(by_strategy[0]),
        notes=results.notes,
        scenario=scenario.to_dict(),
    )
    if out is not None:
        write_file(Path(out) / FILE_NAME, json.dumps(decision, indent=1, allow_nan=False))
    return decision


def _check(scenario: Scenario) -> None:
    require = scenario.require
    if not limits_of(require):
        raise InputError("`decide` needs a budget, such as require: {latency_p95: 100 ms}")
    if scenario.workload.phones > 1:
        raise InputError(
            "workload.phones: `decide` finds how many phones a server carries; set it to 1, and "
            "give population.users"
        )
    api = scenario.server.api
    is_priced = scenario.server.price_usd_per_h is not None
    if api:
        is_priced = bool(api.prompt_price_usd or api.answer_price_usd)
    is_counted = scenario.population and scenario.population.users
    if require.cost_per_month_usd is not None and not (is_priced and is_counted):
        raise InputError(
            "require.cost_per_month: give population.users and the server's price, as in "
            "server: {base: desktop, price: 0.40 USD/h}"
        )


def _best(passing: list[Plan]) -> Plan | None:
    """The one with the least energy, unless another is about as good and needs fewer servers."""
    ranked = sorted(passing, key=_merit)
    if not ranked:
        return None
    least_j = _merit(ranked[0])[0]
    alike = [plan for plan in ranked if _merit(plan)[0] <= _SAME_ENERGY * least_j]
    return min(alike, key=_upkeep)


def _upkeep(plan: Plan) -> tuple[float, float]:
    """With no number of users, a strategy that needs servers has no count of them."""
    servers = plan["servers"]
    return float("inf") if servers is None else servers, plan["cost_per_month"] or 0.0


def _merit(plan: Plan) -> tuple[float, float]:
    """Lower is better. A strategy that drops inputs gains nothing by it."""
    energy_j = plan["energy_j"]
    return float("inf") if energy_j is None else energy_j, -plan["users_passing"]


def _rule(
    by_segment: list[list[Cell]],
    choices: list[str | None],
    plans: list[Plan],
    known: dict[object, Crowding],
) -> Plan | None:
    """A segment in which nothing passes gets the strategy that serves the most users."""
    widest = max(plans, key=lambda plan: plan["users_passing"])
    cells = [
        next(cell for cell in own if cell.row["strategy"] == (name or widest["strategy"]))
        for own, name in zip(by_segment, choices, strict=True)
    ]
    served = sum(cell.share for cell in cells if cell.row["passes"])
    if served <= widest["users_passing"] + ROUNDING:
        return None
    return plan_of("by segment", cells, known)
