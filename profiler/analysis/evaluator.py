"""A worker's part of a study: the rows of one task, at the nominal constants and in each draw."""

import math
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

from profiler.analysis.choice import answer_for_one_user
from profiler.analysis.cuts_and_thresholds import options_of, setup_of
from profiler.analysis.draws import Allowance, Drawing, assessed, draw, is_clear
from profiler.analysis.evaluation import Evaluation, required_share
from profiler.analysis.places import is_settled, sessions_at_the_edge, survey_of
from profiler.analysis.short_runs import ROW_EFFORT, Engine, effort_of, is_random, shortest_run
from profiler.analysis.unknowns import ROUNDS
from profiler.analysis.winners import in_close_contests
from profiler.base.errors import InputError
from profiler.base.notes import Note, warning
from profiler.engine.prediction import predicted
from profiler.engine.rows.spread import batch_residuals, representative_times
from profiler.engine.rows.totals import row_of
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED, Setup, Use
from profiler.results.metrics import limits_of
from profiler.results.rows import Row, Samples, estimates_of
from profiler.scenario.settings import with_value
from profiler.sweeps.tasks import Outcome, Task, use_for

_PRIVATE = ("device", "masked")
"""These are tried beside a strategy that shows the input, even if the scenario lists neither."""


class Nominal(NamedTuple):
    """One strategy's run at the nominal constants."""

    row: Row
    samples: Samples | None
    """None if the row was predicted, and so has only its first few inferences."""
    effort: float = 0.0


class Method(NamedTuple):
    """How the tasks of a study are tried."""

    nominal: Callable[[Setup, str], Nominal]
    allowance: Allowance | None = None
    """For the draws of each task. A measurement has none."""
    always_draws: bool = False
    """Otherwise it draws only for a budget, or for a model whose time is an estimate."""
    is_for_users: bool = False
    """Whether the rows are those of a population's segments."""


def modelled(engine: Engine, setup: Setup, name: str) -> Nominal:
    """A nominal run that is simulated or predicted."""
    run = engine(setup, name, None)
    samples = run.tally.samples() if run.mode == "simulated" else None
    return Nominal(row_of(setup, run), samples, effort_of(setup.scenario, run))


def evaluate(task: Task, use: Use, method: Method) -> Outcome:
    """Evaluate each strategy, at its preferred cut or threshold and perhaps at its safest."""
    scenario = task.case.scenario
    whole = task.setup(use)
    setups = []
    found = []
    effort = 0.0
    for name in models_of(scenario).strategies:
        options = options_of(task, whole, name)
        # Only the draws could make the safest option the better one.
        for place, setup in enumerate(options if method.allowance else options[:1]):
            nominal = method.nominal(setup, name)
            effort += nominal.effort
            setups.append(setup)
            found.append(_evaluation(task, nominal, method, is_safest=place > 0))
    has_estimates = any(estimates_of(one.row) for one in found)
    if method.allowance and (method.always_draws or has_estimates or limits_of(scenario.require)):
        # However large the run, its draws may take as long as its rows did.
        allowance = method.allowance._replace(most=max(method.allowance.most, effort))
        if allowance.most >= ROUNDS[0] * ROW_EFFORT * len(found):
            found = _with_draws(found, setups, allowance, is_for_users=method.is_for_users)
            found += _unlisted_private(found, use, method)
    return Outcome(
        [one.plain for one in found], [*map(warning, whole.warnings), *map(Note, whole.notes)]
    )


def _evaluation(task: Task, nominal: Nominal, method: Method, *, is_safest: bool) -> Evaluation:
    row = nominal.row | {"case": task.case.values}
    residuals = None
    if nominal.samples and (row["mode"] == "measured" or is_random(task.case.scenario)):
        residuals = batch_residuals(nominal.samples)
    if nominal.samples and method.is_for_users:
        row = row | {"samples_s": representative_times(nominal.samples)}
    return Evaluation(task, row, residuals=residuals, is_safest=is_safest)


def _with_draws(
    plain: list[Evaluation], setups: list[Setup], allowance: Allowance, *, is_for_users: bool
) -> list[Evaluation]:
    swept, scenario = plain[0].task.case
    drawings = []
    for setup, one in zip(setups, plain, strict=True):
        # The first two rounds should fit in the usual allowance.
        short = shortest_run(setup, one.row, allowance.usual / ROUNDS[1])
        drawings.append(Drawing(short, one.row, swept, len(setup.inputs or ())))
    evaluations = [one._replace(draws=own.draws) for one, own in zip(plain, drawings, strict=True)]
    surveys = [drawing.of_places() if is_for_users else None for drawing in drawings]
    each = list(zip(evaluations, drawings, surveys, strict=True))

    def in_doubt() -> Iterator[Drawing]:
        close = [] if is_for_users else in_close_contests(evaluations)
        for evaluation, drawing, runs in each:
            if runs and not is_settled(scenario, runs.draws):
                yield runs
            elif not runs and (evaluation in close or not is_clear(drawing.draws["meets"])):
                yield drawing

    draw([*drawings, *filter(None, surveys)], allowance, in_doubt)
    if not drawings[0].count:
        return plain
    return [
        evaluation._replace(
            row=assessed(evaluation.row, drawing.draws, scenario.require),
            length=drawing.short[2:],
            survey=survey_of(scenario, runs.draws, drawing) if runs else None,
        )
        for evaluation, drawing, runs in each
    ]


def with_more_draws(evaluations: Sequence[Evaluation], effort: float) -> dict[str, Any]:
    """The fields of one evaluation that change, with as many more draws as this effort allows."""
    (one,) = evaluations
    swept, scenario = one.task.case
    setup = setup_of(one.task, one.row, PRICED)
    short = shortest_run(setup, one.row, known=one.length)
    drawing = Drawing(short, one.row, swept, len(setup.inputs or ()))
    runs = one.survey and drawing.of_places()
    if not (one.survey and runs):
        drawing.draws = deepcopy(one.draws or drawing.draws)
        allowance = Allowance(usual=effort, most=math.inf, enough=ROUNDS[1])
        draw([drawing], allowance, lambda: [] if is_clear(drawing.draws["meets"]) else [drawing])
        return {"row": assessed(one.row, drawing.draws, scenario.require), "draws": drawing.draws}
    runs.draws = deepcopy(one.survey["runs"])
    # What is left once the unknowns have their second round is shared equally.
    for_places = max(effort - ROUNDS[1] * drawing.short.effort, 0) / 2
    allowance = Allowance(usual=for_places, most=for_places, enough=ROUNDS[0])
    draw([runs], allowance, lambda: [] if is_settled(scenario, runs.draws) else [runs])
    effort -= (runs.count - len(one.survey["runs"]["works"])) * drawing.short.effort
    sessions = sessions_at_the_edge(scenario, runs.draws, required_share(evaluations))
    at_the_edge = drawing.in_sessions(sessions)
    draw([at_the_edge], allowance._replace(usual=effort, most=effort), lambda: [at_the_edge])
    survey = survey_of(scenario, runs.draws, at_the_edge)
    survey["shifts"] = max(survey["shifts"], one.survey["shifts"], key=len)
    return {"survey": survey}


def _unlisted_private(listed: list[Evaluation], use: Use, method: Method) -> list[Evaluation]:
    task = listed[0].task
    scenario = task.case.scenario
    models = models_of(scenario)
    names = [name for name in _PRIVATE if name in models.built_in and name not in models.strategies]
    if not names or all(one.row["private"] for one in listed):
        return []
    if not (method.is_for_users or answer_for_one_user(listed)[0].shows_input):
        return []
    run = method.nominal if method.is_for_users else partial(modelled, predicted)
    found = []
    for name in names:
        alone = with_value(scenario, "strategies", (name,))
        try:
            models_of(alone).check()
            needed = PRICED if scenario.require.accuracy is None else use_for(alone, use)
            setup = models_of(alone).setup(task.dataset, needed._replace(prepared=use.prepared))
        except InputError:
            continue  # such as a phone that has no rates for this model
        evaluation = _evaluation(task, run(setup, name), method, is_safest=False)
        found.append(evaluation._replace(is_listed=False))
    return found
