"""The menus with which a reader narrows a sweep, and the cases that each choice leaves."""

import math
from itertools import product
from typing import NamedTuple

from profiler.report.names import setting_name
from profiler.report.figures.drawing import label
from profiler.report.run import Run
from profiler.results.document import subject_key, swept_paths
from profiler.results.findings import FailedCase
from profiler.results.rows import Subject
from profiler.studies.judging.recommending import Recommendation, telling_cases

ALL = 0
"""The place of the option that leaves every case."""
_MOST_SELECTIONS = 150
_MOST_LISTED = 40
_LONGEST_OPTION = 60


class Chooser(NamedTuple):
    """A menu. Its first option leaves every case."""

    label: str
    options: list[str]


class Selection(NamedTuple):
    """An option of each menu, and what those leave."""

    options: tuple[int, ...]
    found: list[Recommendation]
    errors: list[FailedCase]


class Menus(NamedTuple):
    """The first selection is the whole run."""

    choosers: list[Chooser]
    selections: list[Selection]


class _Axis(NamedTuple):
    """A swept path or, with none, the dataset."""

    path: str | None
    values: dict[str, str]
    """Each value in words, by a key that tells apart those that round alike."""


def menus_of(run: Run) -> Menus:
    """A menu for each swept setting. If that makes too many selections, one menu of cases."""
    subjects: list[Subject] = [*run.results.verdicts, *run.results.errors]
    axes = [_axis(run, path, subjects) for path in [None, *swept_paths(subjects)]]
    axes = [axis for axis in axes if len(axis.values) > 1]
    if math.prod(len(axis.values) + 1 for axis in axes) > _MOST_SELECTIONS:
        return _menu_of_cases(run)
    choosers = [
        Chooser(setting_name(axis.path or "dataset"), ["all", *axis.values.values()])
        for axis in axes
    ]
    selections = []
    for options in product(*(range(len(chooser.options)) for chooser in choosers)):
        found = [one for one in run.found if _is_left(one.group.verdict, axes, options)]
        errors = [error for error in run.results.errors if _is_left(error, axes, options)]
        selections.append(Selection(options, found, errors))
    return Menus(choosers, selections)


def _key(subject: Subject, path: str | None) -> str:
    return repr(subject["case"].get(path)) if path else subject["dataset"]


def _axis(run: Run, path: str | None, subjects: list[Subject]) -> _Axis:
    examples = {_key(subject, path): subject for subject in subjects}
    values = {}
    for key, subject in examples.items():
        text = run.wording.case_cells(subject["case"], [path])[0] if path else subject["dataset"]
        values[key] = label(text or "as in the scenario", _LONGEST_OPTION)
    return _Axis(path, values)


def _is_left(subject: Subject, axes: list[_Axis], options: tuple[int, ...]) -> bool:
    return all(
        option == ALL or _key(subject, axis.path) == list(axis.values)[option - 1]
        for axis, option in zip(axes, options, strict=True)
    )


def _menu_of_cases(run: Run) -> Menus:
    listed = {subject_key(one.group.verdict): one for one in telling_cases(run.found, _MOST_LISTED)}
    names = [label(run.brief(one.group.verdict), _LONGEST_OPTION) for one in listed.values()]
    title = "case"
    if len(listed) < len(run.found):
        title += f" ({len(listed)} of {len(run.found):,} are listed)"
    selections = [Selection((ALL,), run.found, run.results.errors)]
    for option, one in enumerate(listed.values(), 1):
        selections.append(Selection((option,), [one], []))
    return Menus([Chooser(title, ["all", *names])], selections)
