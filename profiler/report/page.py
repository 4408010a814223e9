"""A document as a report: the page, its figures and the table of results."""

import re
from collections.abc import Sequence
from pathlib import Path

from profiler.base.outputs import remove_file, together, write_file, writing_to
from profiler.report.comparison import compared_advice, comparison
from profiler.report.contents import document_of
from profiler.report.document import Level, Picture, Section
from profiler.report.exports import folder as files
from profiler.report.exports.csv_files import write_records
from profiler.report.figures.style import styled
from profiler.report.markup import render
from profiler.report.menus import Menu, View, menus_of
from profiler.report.run import Run


def write_report(runs: Sequence[Run], folder: Path, worse: Sequence[str] = ()) -> Path:
    """Write a report, and return its page's path. Several runs are each set against the first.

    `worse` has a sentence for each figure that fails a check against the first run.
    """
    menus: list[Menu] = []
    with styled():
        if len(runs) > 1:
            views, sections = _side_by_side(runs, worse)
        else:
            menus, views = menus_of(runs[0])
            sections = list(document_of(runs[0], Level.PAGE).sections)
    names = [run.name for run in runs]
    page = render("report.html.j2", names=names, menus=menus, views=views, sections=sections)
    records = []
    for run in runs:
        name = {"run": run.name} if len(runs) > 1 else {}
        records += [name | record for record in run.results.to_records()]
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with together():
        # The page comes first, since it marks the other files as a report's.
        write_file(folder / files.PAGE, page)
        _save_figures(_pictures_in(sections), folder)
        write_records(folder / files.TABLE, records)
    return folder / files.PAGE


def _side_by_side(runs: Sequence[Run], worse: Sequence[str]) -> tuple[list[View], list[Section]]:
    """Whether the runs' advice differs, and then each run's own document."""
    sections = [comparison(runs[0], other) for other in runs[1:]]
    picture = next(iter(_pictures_in(sections)), None)
    about = f"{sections[0].title}. {sections[0].blocks[0]}"
    views = [View(about, compared_advice(runs, worse), picture)]
    for run in runs:
        document = document_of(run, Level.PAGE)
        views.append(View(f"{run.name}. {document.about}", document.advice))
        sections += [one._replace(title=f"{one.title}: {run.name}") for one in document.sections]
    return views, sections


def _pictures_in(sections: Sequence[Section]) -> list[Picture]:
    return [block for one in sections for block in one.blocks if isinstance(block, Picture)]


def _save_figures(pictures: list[Picture], folder: Path) -> None:
    """Figures of an earlier report go, and the user's own files stay."""
    figures = folder / files.FIGURES
    with writing_to(figures):
        figures.mkdir(exist_ok=True)
    for path in files.figures_in(folder):
        remove_file(path)
    for number, picture in enumerate(pictures, 1):
        words = "-".join(re.findall("[a-z0-9]+", picture.title.lower()))
        name = f"{number:02}-{picture.kind}-{words[:60]}"
        write_file(figures / f"{name}.svg", picture.svg)
        write_file(figures / f"{name}.png", picture.png)
