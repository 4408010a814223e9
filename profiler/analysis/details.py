"""What a study adds when it is asked to explain its answer. None of it changes the advice."""

from collections.abc import Sequence
from functools import partial

from profiler.analysis.bisection import is_noisy
from profiler.analysis.crossovers import Question, cases_without, crossovers_by
from profiler.analysis.easiest_flip import assumed_behind, easiest_flips
from profiler.analysis.evaluation import Cell
from profiler.analysis.pareto import cuts_of, front_of
from profiler.base.progress import Progress
from profiler.models.kinds import models_of
from profiler.results.document import Results, subject_key
from profiler.results.metrics import METRICS
from profiler.results.rows import Subject
from profiler.scenario.schema import Scenario
from profiler.sweeps.workers import Workers

_MOST_CASES = 100
_MOST_MOVED = 4
_MOST_SEARCHES = 24
_FEW_INFERENCES = 20
_EFFORT_FOR_FLIPS = 1.0


def add_details(
    results: Results,
    scenario: Scenario,
    cases: Sequence[Sequence[Cell]],
    workers: Workers,
    progress: Progress,
) -> None:
    """`cases` has the cells behind each of `results.verdicts`."""
    cases = [[cell for cell in cells if cell.trial["is_listed"]] for cells in cases]
    work = [([cells[0].task], [cell.trial for cell in cells]) for cells in cases]
    # Cases that differ only in numbers rest on the same constants.
    kinds = {
        tuple(value for value in cells[0].row["case"].values() if isinstance(value, str)): piece
        for cells, piece in zip(cases, work, strict=True)
    }
    assumed = workers.each(assumed_behind, list(kinds.values())[:_MOST_CASES], progress)
    results.assumed = sorted({path for paths in assumed for path in paths})
    if len(cases) > _MOST_CASES:
        results.note(
            f"A run of over {_MOST_CASES} cases gets no cuts, flips or crossovers, and its list of "
            "assumed constants may be incomplete; narrow it with --set for those."
        )
        return

    flipping = partial(easiest_flips, effort=_EFFORT_FOR_FLIPS / max(len(work), 1))
    for verdict, flips in zip(
        results.verdicts, workers.each(flipping, work, progress), strict=True
    ):
        for name, flip in flips.items():
            METRICS[name].contest_in(verdict)["easiest_flip"] = flip

    cut = _once_each([cells for cells in cases if _has_cuts(cells)], "model.cut")
    cutting = partial(cuts_of, with_moves=len(cut) <= _MOST_MOVED)
    results.cuts = list(workers.each(cutting, [piece[:2] for piece in cut], progress))
    if len(cut) > _MOST_MOVED:
        results.note(f"Only a run of up to {_MOST_MOVED} cases shows where the best cut moves.")
    paired = _once_each([cells for cells in cases if _has_front(cells)], "options.cascade")
    results.fronts = list(workers.each(front_of, paired, progress))
    if not results.errors:
        _add_size_crossovers(
            results, scenario, [cells[0].scenario for cells in cases], workers, progress
        )


def _has_cuts(cells: Sequence[Cell]) -> bool:
    models = models_of(cells[0].scenario)
    return "split" in models.strategies and models.range_of("model.cut") is not None


def _has_front(cells: Sequence[Cell]) -> bool:
    scenario = cells[0].scenario
    known = {cell.row["accuracy"] for cell in cells} - {None}
    can_vary = known and "cascade" in scenario.strategies
    return bool(scenario.server_model and (len(known) > 1 or can_vary))


def _once_each(cases: Sequence[Sequence[Cell]], varied: str) -> list[tuple[object, ...]]:
    """One piece of work for the cases that differ only in what that work itself varies."""
    pieces: dict[object, tuple[object, ...]] = {}
    for cells in cases:
        row = cells[0].row
        case = {path: value for path, value in row["case"].items() if not path.startswith(varied)}
        subject = Subject(case=case, dataset=row["dataset"])
        pieces[subject_key(subject)] = [cells[0].task], subject, [cell.trial for cell in cells]
    return list(pieces.values())


def _add_size_crossovers(
    results: Results,
    scenario: Scenario,
    each: Sequence[Scenario],
    workers: Workers,
    progress: Progress,
) -> None:
    models = list(map(models_of, each))
    paths = {one.size_path for one in models}
    path = paths.pop() if len(paths) == 1 else None
    if not path or any(one.strategies == ("device",) for one in models):
        return
    searched = [models_of(case.scenario) for case in cases_without(scenario, path)]
    count = sum(one.count * len(set(one.strategies) - {"device"}) for one in searched)
    if count > _MOST_SEARCHES or any(map(_is_slow_to_probe, each)):
        over = "workload.phones" if any(case.workload.phones > 1 for case in each) else path
        results.note(
            f"A search for crossovers would take long here; the crossover command makes it, with --over {over}."
        )
        return
    results.crossovers, notes = crossovers_by(workers, scenario, Question(path), progress)
    for note in notes:
        results.note(note)


def _is_slow_to_probe(scenario: Scenario) -> bool:
    workload = scenario.workload
    inferences = workload.phones * workload.inferences * workload.replications
    return is_noisy(scenario) and (workload.session is not None or inferences > _FEW_INFERENCES)
