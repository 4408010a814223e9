"""A worker's part of a study: the rows of one task, at the nominal constants and in each draw."""

import math
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import NamedTuple

from profiler.analysis.cuts_and_thresholds import options_of, setup_of
from profiler.analysis.draws import Allowance, Drawing, assessed, draw, is_clear
from profiler.analysis.evaluation import Cell, Trial, required_share
from profiler.analysis.places import is_settled, sessions_at_the_edge, survey_of
from profiler.analysis.short_runs import ROW_EFFORT, Engine, Length, effort_of, is_random
from profiler.analysis.unknowns import ROUNDS
from profiler.analysis.winners import contenders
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


def try_out(task: Task, use: Use, method: Method) -> Outcome:
    """Make a trial of each strategy, at its preferred cut or threshold and perhaps at its safest."""
    scenario = task.case.scenario
    models = models_of(scenario)
    whole = models.setup(task.dataset, use_for(scenario, use))
    setups = []
    trials = []
    effort = 0.0
    for name in models.strategies:
        options = options_of(task, whole, name)
        # Only the draws could make the safest option the better one.
        for place, setup in enumerate(options if method.allowance else options[:1]):
            nominal = method.nominal(setup, name)
            effort += nominal.effort
            setups.append(setup)
            trials.append(_trial(task, nominal, method, is_safest=place > 0))
    has_estimates = any(estimates_of(trial["row"]) for trial in trials)
    if method.allowance and (method.always_draws or has_estimates or limits_of(scenario.require)):
        # However large the run, its draws may take as long as its rows did.
        allowance = method.allowance._replace(most=max(method.allowance.most, effort))
        if allowance.most >= ROUNDS[0] * ROW_EFFORT * len(trials):
            trials = _with_draws(task, setups, trials, method._replace(allowance=allowance))
            trials += _unlisted_private(task, trials, use, method)
    return Outcome(trials, [*map(warning, whole.warnings), *map(Note, whole.notes)])


def _trial(task: Task, nominal: Nominal, method: Method, *, is_safest: bool = False) -> Trial:
    row = nominal.row | {"case": task.case.values}
    residuals = {}
    if nominal.samples and (row["mode"] == "measured" or is_random(task.case.scenario)):
        residuals = batch_residuals(nominal.samples)
    if nominal.samples and method.is_for_users:
        row = row | {"samples_s": representative_times(nominal.samples)}
    return Trial(row=row, draws=None, residuals=residuals, is_safest=is_safest, is_listed=True)


def _with_draws(
    task: Task, setups: list[Setup], trials: list[Trial], method: Method
) -> list[Trial]:
    assert method.allowance
    scenario = task.case.scenario
    drawings = [
        Drawing(setup, trial["row"], task.case.values, method.allowance.usual)
        for setup, trial in zip(setups, trials, strict=True)
    ]
    cells = [
        Cell(1.0, task, trial | {"draws": drawing.draws})
        for trial, drawing in zip(trials, drawings, strict=True)
    ]

    in_places = {id(one): one.of_places() for one in drawings if method.is_for_users}
    surveys = {key: runs for key, runs in in_places.items() if runs is not None}

    def in_doubt() -> list[Drawing]:
        close = [] if method.is_for_users else contenders(cells)
        unsure = [runs for runs in surveys.values() if not is_settled(scenario, runs.draws)]
        return unsure + [
            drawing
            for cell, drawing in zip(cells, drawings, strict=True)
            if id(drawing) not in surveys
            and (any(cell is one for one in close) or not is_clear(drawing.draws["meets"]))
        ]

    draw([*drawings, *surveys.values()], method.allowance, in_doubt)
    if not len(drawings[0]):
        return trials
    found = []
    for cell, drawing in zip(cells, drawings, strict=True):
        row = assessed(cell.row, drawing.draws, scenario.require)
        length = Length(size=drawing.brief.size, effort=drawing.effort)
        trial = cell.trial | {"row": row, "length": length}
        if id(drawing) in surveys:
            trial = trial | {"survey": survey_of(scenario, surveys[id(drawing)].draws, drawing)}
        found.append(trial)
    return found


def deepened(tasks: list[Task], trial: Trial, effort: float) -> Trial:
    """The trial of one task, with as many more draws as it needs and this effort allows."""
    (task,) = tasks
    scenario = task.case.scenario
    row = trial["row"]
    drawing = Drawing(setup_of(task, row, PRICED), row, task.case.values, length=trial["length"])
    runs = drawing.of_places()
    if runs is None or "survey" not in trial:
        drawing.draws = deepcopy(trial["draws"] or drawing.draws)
        allowance = Allowance(usual=effort, most=math.inf, enough=ROUNDS[1])
        draw([drawing], allowance, lambda: [] if is_clear(drawing.draws["meets"]) else [drawing])
        return trial | {
            "row": assessed(row, drawing.draws, scenario.require),
            "draws": drawing.draws,
        }
    runs.draws = deepcopy(trial["survey"]["runs"])
    # What is left once the unknowns have their second round is shared equally.
    for_places = max(effort - ROUNDS[1] * drawing.effort, 0) / 2
    allowance = Allowance(usual=for_places, most=for_places, enough=ROUNDS[0])
    draw([runs], allowance, lambda: [] if is_settled(scenario, runs.draws) else [runs])
    effort -= (len(runs) - len(trial["survey"]["runs"]["works"])) * drawing.effort
    required = required_share([Cell(1.0, task, trial)])
    at_the_edge = drawing.in_sessions(sessions_at_the_edge(scenario, runs.draws, required))
    draw([at_the_edge], allowance._replace(usual=effort, most=effort), lambda: [at_the_edge])
    survey = survey_of(scenario, runs.draws, at_the_edge)
    if len(survey["shifts"]) < len(trial["survey"]["shifts"]):
        survey["shifts"] = trial["survey"]["shifts"]
    return trial | {"survey": survey}


def _unlisted_private(task: Task, trials: list[Trial], use: Use, method: Method) -> Iterator[Trial]:
    scenario = task.case.scenario
    models = models_of(scenario)
    if all(trial["row"]["private"] for trial in trials):
        return
    for name in _PRIVATE:
        if name in models.strategies or name not in models.built_in:
            continue
        alone = with_value(scenario, "strategies", (name,))
        try:
            models_of(alone).check()
            needed = PRICED if scenario.require.accuracy is None else use_for(alone, use)
            setup = models_of(alone).setup(task.dataset, needed._replace(prepared=use.prepared))
        except InputError:
            continue  # such as a phone that has no rates for this model
        nominal = (
            method.nominal(setup, name) if method.is_for_users else modelled(predicted, setup, name)
        )
        yield _trial(task, nominal, method) | {"is_listed": False}
