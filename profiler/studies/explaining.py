"""Adds to results what users want unasked: crossovers in size, every cut, and how sure it all is.

A study that is plainly too large is not begun. Any other has an allowance of counted effort, of
which each task gets the same share. A note says what was left out, and how to get it.
"""

from typing import NamedTuple

from profiler.base.progress import Progress
from profiler.engine.effort import Budget, OverBudget
from profiler.models.kinds import models_of
from profiler.results.document import Results, subject_key
from profiler.results.findings import Cuts, EasiestFlip, Front, OtherBackground, Verdict
from profiler.results.metrics import JUDGED, METRICS
from profiler.results.rows import Row, Subject
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import with_value, with_values
from profiler.studies.crossovers.finding import Question, cases_without, crossovers_by
from profiler.studies.cuts import cuts_of, moves_of
from profiler.studies.fronts import front_of
from profiler.studies.judging.verdicts import contests
from profiler.studies.probe import Allowance, effort, lasting, probe
from profiler.studies.sensitivity import Sensitivity
from profiler.sweeps.tasks import Task
from profiler.sweeps.workers import Workers

# A study is begun only if one probe of every task takes no more than so many predictions.
_SENSITIVITY_EFFORT = 100
_CROSSOVER_EFFORT = 100
_MOVES_EFFORT = 200
_ONCE_EFFORT = 10_000

_OTHER_BACKGROUND = Allowance(total=2_000_000)
_SENSITIVITY = Allowance(total=1_500_000, most_at_once=20_000)
_OUTLINE = Allowance(total=300_000, most_at_once=20_000)
_CUTS = Allowance(total=500_000, most_at_once=20_000)
_FRONTS = Allowance(total=500_000, most_at_once=30_000)
_MOVES = Allowance(total=1_500_000, most_at_once=20_000)
_SIZE_CROSSOVERS = Allowance(total=1_500_000, most_at_once=20_000)

_MOST_OUTLINED = 8
_QUIET = {
    "workload.phones": 1,
    "workload.inferences": 3,
    "workload.replications": 1,
    "workload.session": None,
}
_NARROW = "narrow it with --set, or lower workload.inferences, for that"


class _Run(NamedTuple):
    """The results to explain, and the means to do it."""

    results: Results
    tasks: list[Task]
    """Those behind `results.verdicts`, in the same order."""
    workers: Workers
    progress: Progress

    @property
    def judged(self) -> list[tuple[Task, Verdict]]:
        return list(zip(self.tasks, self.results.verdicts, strict=True))


class _Tested(NamedTuple):
    """What trying other constants has shown of one verdict."""

    assumed: list[str] | None
    """None if even that cost too much."""
    flips: dict[str, EasiestFlip | None]
    """By the name of each metric that was tested to the end."""
    complete: bool


def explain(
    results: Results, scenario: Scenario, tasks: list[Task], workers: Workers, progress: Progress
) -> None:
    """`tasks` are those behind `results.verdicts`. The progress starts anew with each study."""
    run = _Run(results, tasks, workers, progress)
    total = sum(effort(task.case.scenario) for task in tasks)
    _add_other_backgrounds(run, total)
    _add_sensitivities(run, total)
    swept = dict.fromkeys(path for grid in scenario.sweep for path in grid)
    for path in swept:
        if path != "seed" and _has_no_effect(results, path):
            results.note(
                f"The sweep over {path} changes no figure: nothing in this scenario depends on it."
            )
    _add_cuts(run)
    _add_fronts(run)
    if not results.errors:
        _add_size_crossovers(run, scenario)


def _has_no_effect(results: Results, path: str) -> bool:
    """Such as a rate whose place a trace has taken."""
    seen: dict[object, tuple[object, object]] = {}
    compared = False
    for verdict, rows in results.groups():
        rest = {key: value for key, value in verdict["case"].items() if key != path}
        subject = Subject(case=rest, dataset=verdict["dataset"])
        value = verdict["case"].get(path)
        figures = [{**row, "case": None} for row in rows]
        first_value, first_figures = seen.setdefault(subject_key(subject), (value, figures))
        if first_figures != figures:
            return False
        compared |= first_value != value
    return compared


def _add_other_backgrounds(run: _Run, total: float) -> None:
    cellular = [(task, verdict) for task, verdict in run.judged if task.case.scenario.link.radio]
    found: list[OtherBackground | None] = [None] * len(cellular)
    if total <= _ONCE_EFFORT:
        work = [([task], _OTHER_BACKGROUND.share(len(cellular))) for task, _ in cellular]
        found = list(run.workers.each(_other_background, work, run.progress))
    for (task, verdict), other in zip(cellular, found, strict=True):
        if other:
            verdict["other_background"] = other
            continue
        state = _other_state(task.case.scenario)
        radio = "kept awake" if state == "awake" else "otherwise idle"
        run.results.note(
            f"This run is too large to be repeated with the radio {radio}: "
            f"set link.background={state}."
        )


def _other_state(scenario: Scenario) -> str:
    return "awake" if scenario.link.background == "idle" else "idle"


def _other_background(tasks: list[Task], budget: Budget) -> OtherBackground | None:
    """The verdict for a cellular radio's other state, as the two can be a thousand times apart."""
    (task,) = tasks
    state = _other_state(task.case.scenario)
    scenario = with_value(lasting(task.case.scenario), "link.background", state)
    try:
        rows = probe(scenario, task.dataset, models_of(scenario).strategies, budget)
    except OverBudget:
        return None
    return {
        "background": state,
        **contests(rows),
        "latency_s": {row["strategy"]: METRICS["latency"].of(row) for row in rows},
        "energy_j": {row["strategy"]: METRICS["energy"].of(row) for row in rows},
    }


def _add_sensitivities(run: _Run, total: float) -> None:
    results = run.results
    if total > _SENSITIVITY_EFFORT:
        results.note(
            "This run is too large to test each verdict against the constants. "
            "A run with fewer cases, phones or inferences is tested."
        )
        results.assumed = sorted(_assumed_in_outline(run.tasks, results))
        return
    work = [([task], verdict, _SENSITIVITY.share(len(run.tasks))) for task, verdict in run.judged]
    found = list(run.workers.each(_test, work, run.progress))
    assumed: set[str] = set()
    untested = []
    for task, (verdict, rows), tested in zip(run.tasks, results.groups(), found, strict=True):
        for name, flip in tested.flips.items():
            METRICS[name].contest_in(verdict)["easiest_flip"] = flip
        if tested.assumed is None:
            untested.append(task)
        assumed.update(tested.assumed or ())
        if not tested.complete:
            results.note(
                f"Some verdicts were not tested against the constants, as that would take long; "
                f"{_NARROW}."
            )
        if any(tested.flips.values()) and any("battery died" in row["problems"] for row in rows):
            results.note("What would flip a verdict was found with a battery that cannot run out.")
    results.assumed = sorted(assumed | _assumed_in_outline(untested, results))


def _test(tasks: list[Task], verdict: Verdict, budget: Budget) -> _Tested:
    (task,) = tasks
    assumed = None
    flips = {}
    try:
        sensitivity = Sensitivity(task, budget)
        assumed = sensitivity.assumed
        for metric in JUDGED:
            best = metric.contest_in(verdict)["best"]
            if best and len(verdict["strategies"]) > 1:
                flips[metric.name] = sensitivity.easiest_flip(metric, best)
    except OverBudget:
        return _Tested(assumed, flips, complete=False)
    return _Tested(assumed, flips, complete=True)


def _assumed_in_outline(tasks: list[Task], results: Results) -> set[str]:
    """From one quiet phone in each of the first few kinds of case.

    Which constants count does not hang on the load.
    """
    kinds: dict[object, Task] = {}
    for task in tasks:
        named = tuple(value for value in task.case.values.values() if isinstance(value, str))
        kinds.setdefault(named, task)
    outlined = list(kinds.values())[:_MOST_OUTLINED]
    assumed: set[str] = set()
    for task in outlined:
        scenario = with_values(task.case.scenario, _QUIET)
        built_in = models_of(scenario).built_in
        # In so few inferences a strategy may never ask the server, so `server` stands in for it.
        strategies = {
            name if name in built_in else "server" for name in models_of(scenario).strategies
        }
        if not models_of(scenario).repeats:
            strategies.add("server")
        scenario = with_value(scenario, "strategies", tuple(sorted(strategies)))
        try:
            assumed.update(Sensitivity(task.of(scenario), _OUTLINE.share(len(outlined))).assumed)
        except OverBudget:
            results.note(
                "The list of assumed constants is incomplete, as finding them would take long; "
                "`profiler devices show` gives the basis of each."
            )
    return assumed


def _add_cuts(run: _Run) -> None:
    distinct: dict[object, tuple[Task, Subject]] = {}
    for task, verdict in run.judged:
        values, scenario = task.case
        layered = models_of(scenario).range_of("model.cut")
        if layered and "split" in models_of(scenario).strategies:
            case = {path: value for path, value in values.items() if path != "model.cut"}
            subject = Subject(case=case, dataset=verdict["dataset"])
            distinct[repr(case), task.dataset] = (task, subject)
    searched = [
        with_value(task.case.scenario, "model.cut", "best") for task, _ in distinct.values()
    ]
    total = sum(map(effort, searched))
    if total > _ONCE_EFFORT:
        run.results.note(
            "This run is too large to try every cut as well; narrow it with --set for that."
        )
        return
    moving = _MOVES if total <= _MOVES_EFFORT else Allowance(total=0)
    work = [
        ([task], subject, _CUTS.share(len(distinct)), moving.share(len(distinct)))
        for task, subject in distinct.values()
    ]
    for cuts in run.workers.each(_cuts, work, run.progress):
        if cuts is None:
            run.results.note(f"Trying every cut would take long in some cases; {_NARROW}.")
            continue
        run.results.cuts.append(cuts)
        if cuts["moves"] is None:
            run.results.note(f"Finding where the best cut moves would take long; {_NARROW}.")


def _cuts(tasks: list[Task], subject: Subject, pricing: Budget, moving: Budget) -> Cuts | None:
    (task,) = tasks
    try:
        table = cuts_of(task.case.scenario, task.dataset, pricing)
    except OverBudget:
        return None
    try:
        moves = moves_of(task.case.scenario, task.dataset, moving)
    except OverBudget:
        moves = None
    return {**subject, "cuts": table.cuts, "best": table.best, "moves": moves}


def _add_fronts(run: _Run) -> None:
    """A measured run has none, as other thresholds could only be simulated."""
    distinct: dict[object, tuple[list[Task], Subject, list[Row]]] = {}
    for task, (verdict, rows) in zip(run.tasks, run.results.groups(), strict=True):
        values, scenario = task.case
        differ = len({row["accuracy"] for row in rows} - {None}) > 1
        can_vary = "cascade" in scenario.strategies and rows[0]["accuracy"] is not None
        if scenario.server_model and (differ or can_vary) and run.results.mode != "measured":
            case = {path: one for path, one in values.items() if "options.cascade" not in path}
            subject = Subject(case=case, dataset=verdict["dataset"])
            distinct[subject_key(subject)] = ([task], subject, rows)
    work = [(*piece, _FRONTS.share(len(distinct))) for piece in distinct.values()]
    for front in run.workers.each(_front, work, run.progress):
        if front:
            run.results.fronts.append(front)
        else:
            run.results.note(f"Trying other thresholds would take long in some cases; {_NARROW}.")


def _front(tasks: list[Task], subject: Subject, rows: list[Row], budget: Budget) -> Front | None:
    (task,) = tasks
    try:
        return front_of(task, subject, rows, budget)
    except OverBudget:
        return None


def _add_size_crossovers(run: _Run, scenario: Scenario) -> None:
    scenarios = [task.case.scenario for task in run.tasks]
    paths = {models_of(case).size_path for case in scenarios}
    path = paths.pop() if len(paths) == 1 else None
    if not path or any(models_of(case).strategies == ("device",) for case in scenarios):
        return
    searched = [case.scenario for case in cases_without(scenario, path)]
    total = sum(effort(case) * models_of(case).count for case in searched)
    if total > _CROSSOVER_EFFORT:
        fleet = any(case.workload.phones > 1 for case in scenarios)
        over = "workload.phones" if fleet else path
        run.results.note(
            "A search for crossovers would take long here; "
            f"`profiler crossover --over {over}` makes it."
        )
        return
    found = crossovers_by(run.workers, scenario, Question(path), run.progress, _SIZE_CROSSOVERS)
    run.results.crossovers = found.crossovers
    for note in found.notes:
        run.results.note(note)
