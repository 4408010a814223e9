"""The first screen: the advice, and the one picture that shows why."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from profiler.present.advice.decision import advice_for_decision
from profiler.present.advice.record import Advice, counted
from profiler.present.advice.sweep import advice_for_run
from profiler.present.findings.verdicts import heading_of
from profiler.present.report.chart import Chart, chart_of
from profiler.present.report.choosers import Chooser, Selection, menus_of
from profiler.present.report.figures.decision import decision_picture
from profiler.present.report.run import Run
from profiler.present.report.section import Picture, Section
from profiler.results.document import subject_key

_MOST_WORSE = 5
_NO_CASE = Advice("No case has these settings.", "Set a menu back to “all”.", "", "doubtful")


class View(NamedTuple):
    """What shows for one option of each menu."""

    options: tuple[int, ...]
    about: str
    advice: Advice
    chart: Chart | None = None
    picture: Picture | None = None


class Opening(NamedTuple):
    """With menus, one view shows at a time. Without any, all of them show."""

    choosers: list[Chooser]
    views: list[View]


class _Choice(NamedTuple):
    """A strategy that a run advises for a case. A `split` at another cut is other advice."""

    case: tuple[str, ...]
    strategy: str
    cuts: frozenset[int]


def opening_of(run: Run) -> Opening:
    """Sum up a run, and each part of it that a reader can choose."""
    choosers, selections = menus_of(run)
    views = [_view(run, selection) for selection in selections]
    if run.decision:
        about = "For all users together"
        advice = advice_for_decision(run.decision)
        views[0] = View(views[0].options, about, advice, picture=decision_picture(run.decision))
    return Opening(choosers, views)


def compared_opening(runs: Sequence[Run], compared: Section, worse: Sequence[str]) -> Opening:
    """Say whether the runs' advice differs, and then give each run's advice in full."""
    advices = [_whole_advice(run) for run in runs]
    summary = _comparison_advice(runs, advices, worse)
    about = f"{compared.title}. {compared.intro}"
    views = [View((), about, summary, picture=next(iter(compared.pictures), None))]
    for run, advice in zip(runs, advices, strict=True):
        views.append(View((), f"{run.name}. {heading_of(run.results, run.scenario)}", advice))
    return Opening([], views)


def _whole_advice(run: Run) -> Advice:
    if run.decision:
        return advice_for_decision(run.decision)
    return advice_for_run(run.results, run.found, run.wording)


def _comparison_advice(runs: Sequence[Run], advices: list[Advice], worse: Sequence[str]) -> Advice:
    """Each run's headline is repeated here, since its own advice may start below the screen."""
    failures: list[str] = []
    remarks: list[str] = []
    for run, advice in zip(runs, advices, strict=True):
        lines = failures if advice.tone == "bad" else remarks
        lines.append(f"{run.name}: {advice.headline}")
    failures += worse[:_MOST_WORSE]
    if len(worse) > _MOST_WORSE:
        failures.append(f"There are {len(worse) - _MOST_WORSE:,} more.")
    if worse:
        headline = f"{counted(len(worse), 'figure')} got worse in {runs[1].name}."
    elif len({_choices(run) for run in runs}) > 1:
        headline = "The runs give different advice."
    else:
        headline = "The runs give the same advice."
    return Advice(headline, "", "", "bad" if failures else "good", failures, remarks)


def _choices(run: Run) -> frozenset[_Choice]:
    """What the run chooses in each case. Two sweeps can share a headline and still differ."""
    if run.decision:
        return frozenset(
            _Choice((), plan["strategy"], frozenset(plan.get("cuts", ())))
            for plan in run.decision["strategies"]
            if plan["strategy"] == run.decision["choice"]
        )
    return frozenset(
        _Choice(subject_key(row), row["strategy"], frozenset([row["cut"]] if "cut" in row else []))
        for one in run.found
        for row in one.group.rows
        if row["strategy"] in one.picks
    )


def _view(run: Run, selection: Selection) -> View:
    options, found, errors = selection
    about = heading_of(run.results, run.scenario)
    if not (found or errors):
        return View(options, about, _NO_CASE)
    if len(found) == 1 and not errors:
        about = f"{run.wording.subject(found[0].group.verdict)}. {about}"
    verdicts = [one.group.verdict for one in found]
    results = replace(run.results, verdicts=verdicts, errors=errors)
    advice = advice_for_run(results, found, run.wording)
    return View(options, about, advice, chart_of(run, found))
