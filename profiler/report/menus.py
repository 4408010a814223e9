"""The menus with which a reader narrows a sweep, and what the first screen shows for each choice."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from profiler.report.document import Advice, Chart, Picture
from profiler.report.figures.chart import chart_of
from profiler.report.figures.style import label
from profiler.report.run import Run, sample_of
from profiler.report.summary import about, summary_of
from profiler.results.answer import Answer
from profiler.results.findings import FailedCase
from profiler.results.rows import Subject

_MOST_VIEWS = 150
_MOST_LISTED = 40
_LONGEST_OPTION = 60


class Menu(NamedTuple):
    """Its first option leaves every case."""

    label: str
    options: list[str]


class View(NamedTuple):
    """What shows for one option of each menu. With no menus, all views show."""

    about: str
    advice: Advice
    figure: Chart | Picture | None = None
    options: tuple[int, ...] = ()


def menus_of(run: Run) -> tuple[list[Menu], list[View]]:
    """A menu for each swept setting or, if that makes too many views, one menu of cases."""
    subjects: list[Subject] = [*run.results.verdicts, *run.results.errors]
    axes = {path: _values(run, path, subjects) for path in [None, *run.paths]}
    axes = {path: values for path, values in axes.items() if len(values) > 1}
    if math.prod(len(values) + 1 for values in axes.values()) > _MOST_VIEWS:
        return _menu_of_cases(run)

    def is_left(subject: Subject, options: tuple[int, ...]) -> bool:
        chosen = zip(axes, options, strict=True)
        return all(_key(subject, path) == list(axes[path])[at - 1] for path, at in chosen if at)

    menus = [Menu(run.wording.name(at or "dataset"), ["all", *axes[at].values()]) for at in axes]
    views = []
    for options in product(*(range(len(menu.options)) for menu in menus)):
        cases = [answer for answer in run.cases if is_left(answer.subject, options)]
        errors = [error for error in run.results.errors if is_left(error, options)]
        views.append(_view(run, cases if any(options) else run.answers, errors, options))
    return menus, views


def _menu_of_cases(run: Run) -> tuple[list[Menu], list[View]]:
    listed = sample_of(run.cases, _MOST_LISTED)
    names = [label(run.brief(answer.subject), _LONGEST_OPTION) for answer in listed]
    views = [_view(run, run.answers, run.results.errors, (0,))]
    views += [_view(run, [answer], [], (option,)) for option, answer in enumerate(listed, 1)]
    return [Menu(f"case ({len(listed)} of {len(run.cases):,})", ["all", *names])], views


def _view(
    run: Run, answers: Sequence[Answer], errors: Sequence[FailedCase], options: tuple[int, ...]
) -> View:
    if not (answers or errors):
        advice = Advice("No case has these settings.", "doubtful", ["Set a menu back to “all”."])
        return View("", advice, None, options)
    chart = chart_of(run, answers) if answers else None
    return View(
        about(run, answers, with_budget=True), summary_of(run, answers, errors), chart, options
    )


def _key(subject: Subject, path: str | None) -> str:
    """It tells apart values that round alike."""
    return repr(subject["case"].get(path)) if path else subject["dataset"]


def _values(run: Run, path: str | None, subjects: list[Subject]) -> dict[str, str]:
    """Each value of a swept path in words or, with no path, each dataset."""
    values = {}
    for key, subject in {_key(subject, path): subject for subject in subjects}.items():
        text = subject["dataset"] if path is None else "as in the scenario"
        if path in subject["case"]:
            text = run.wording.value(path, subject["case"][path])
        values[key] = label(text, _LONGEST_OPTION)
    return values
