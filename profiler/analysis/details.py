"""What a study adds when it is asked to explain its answer. None of it changes the advice."""

from collections.abc import Iterable, Sequence
from functools import partial

from profiler.analysis.crossovers import Query, cases_without, crossovers_by
from profiler.analysis.easiest_flip import assumed_behind, easiest_flips
from profiler.analysis.evaluation import Evaluation, on_workers
from profiler.analysis.pareto import cuts_of, front_of, subject_without
from profiler.analysis.quick_rows import is_noisy
from profiler.models.kinds import models_of
from profiler.results.document import Results, subject_key
from profiler.results.metrics import METRICS
from profiler.scenario.schema import Scenario
from profiler.sweeps.workers import Workers

_MOST_CASES = 100
_MOST_MOVED = 4
_MOST_SEARCHES = 24
_FEW_INFERENCES = 20
_EFFORT_FOR_FLIPS = 1.0


def add_details(
    results: Results, scenario: Scenario, cases: Sequence[Sequence[Evaluation]], workers: Workers
) -> None:
    """`cases` has the evaluations behind each of `results.verdicts`."""
    # Cases that differ only in numbers rest on the same constants.
    kinds = {
        tuple(value for value in case[0].row["case"].values() if isinstance(value, str)): case
        for case in cases
    }
    assumed = on_workers(workers, assumed_behind, list(kinds.values())[:_MOST_CASES])
    results.assumed = sorted({path for paths in assumed for path in paths})
    if len(cases) > _MOST_CASES:
        results.note(
            f"A run of over {_MOST_CASES} cases gets no cuts, flips or crossovers, and its list of "
            "assumed constants may be incomplete; narrow it with --set for those."
        )
        return

    flipping = partial(easiest_flips, effort=_EFFORT_FOR_FLIPS / max(len(cases), 1))
    for verdict, flips in zip(results.verdicts, on_workers(workers, flipping, cases), strict=True):
        for name, flip in flips.items():
            METRICS[name].contest_in(verdict)["easiest_flip"] = flip

    cut = _once_each(filter(_has_cuts, cases), "model.cut")
    work = [([first.task], subject_without(first.row, "model.cut")) for first, *_ in cut]
    results.cuts = list(workers.each(partial(cuts_of, with_moves=len(cut) <= _MOST_MOVED), work))
    if len(cut) > _MOST_MOVED:
        results.note(f"Only a run of up to {_MOST_MOVED} cases shows where the best cut moves.")
    paired = _once_each(filter(_has_front, cases), "options.cascade")
    results.fronts = list(on_workers(workers, front_of, paired))
    if not results.errors:
        _add_size_crossovers(results, scenario, [case[0].scenario for case in cases], workers)


def _has_cuts(evaluations: Sequence[Evaluation]) -> bool:
    models = models_of(evaluations[0].scenario)
    return "split" in models.strategies and models.range_of("model.cut") is not None


def _has_front(evaluations: Sequence[Evaluation]) -> bool:
    scenario = evaluations[0].scenario
    known = {one.row["accuracy"] for one in evaluations} - {None}
    can_vary = known and "cascade" in scenario.strategies
    return bool(scenario.server_model and (len(known) > 1 or can_vary))


def _once_each(cases: Iterable[Sequence[Evaluation]], varied: str) -> list[Sequence[Evaluation]]:
    """One of the cases that differ only in what the work on them itself varies."""
    return list(
        {subject_key(subject_without(case[0].row, varied)): case for case in cases}.values()
    )


def _add_size_crossovers(
    results: Results, scenario: Scenario, each: Sequence[Scenario], workers: Workers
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
    results.crossovers = crossovers_by(workers, scenario, Query(path), results.note)


def _is_slow_to_probe(scenario: Scenario) -> bool:
    workload = scenario.workload
    inferences = workload.phones * workload.inferences * workload.replications
    return is_noisy(scenario) and (workload.session is not None or inferences > _FEW_INFERENCES)
