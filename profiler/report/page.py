"""Writes a report: the page, its figures and the table of results."""

import re
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

import jinja2

from profiler.base.escaping import printable
from profiler.base.outputs import remove_file, together, write_file, writing_to
from profiler.report.exports import folder as files
from profiler.report.exports.csv_files import write_records
from profiler.report.comparing import comparison
from profiler.report.figures.curves import curve_sections
from profiler.report.figures.cuts import cuts_section
from profiler.report.figures.drawing import styled
from profiler.report.figures.fronts import fronts_section
from profiler.report.figures.maps import map_section
from profiler.report.figures.parts import parts_section
from profiler.report.figures.power import power_section
from profiler.report.figures.streams import streams_section
from profiler.report.listings import (
    constants_section,
    decision_section,
    flips_section,
    load_section,
    notes_section,
    rows_section,
    verdicts_section,
)
from profiler.report.opening import compared_opening, opening_of
from profiler.report.run import Run
from profiler.report.document import Picture, Section

_BEFORE_CURVES = (
    decision_section,
    verdicts_section,
    flips_section,
    streams_section,
    fronts_section,
)
_AFTER_CURVES = (
    map_section,
    parts_section,
    power_section,
    cuts_section,
    load_section,
    rows_section,
)


def write_report(runs: Sequence[Run], folder: Path, worse: Sequence[str] = ()) -> Path:
    """Write a report, and return its page's path. Several runs are each set against the first.

    `worse` has a sentence for each figure that fails a check against the first run.
    """
    several = len(runs) > 1
    with styled():
        sections = [comparison(runs[0], other) for other in runs[1:]]
        for run in runs:
            for section in _sections(run):
                if several:
                    section = section._replace(title=f"{section.title}: {run.name}", is_open=False)
                sections.append(section)
        opening = compared_opening(runs, sections[0], worse) if several else opening_of(runs[0])
    names = [run.name for run in runs]
    page = _template().render(names=names, opening=opening, sections=sections)
    pictures = [picture for section in sections for picture in section.pictures]
    if not several:
        pictures += [view.picture for view in opening.views if view.picture]
    records = []
    for run in runs:
        name = {"run": run.name} if several else {}
        records += [name | record for record in run.results.to_records()]
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with together():
        # The page comes first, since it marks the other files as a report's.
        write_file(folder / files.PAGE, page)
        _save_figures(pictures, folder)
        write_records(folder / files.TABLE, records)
    return folder / files.PAGE


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("profiler.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_printable_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda data: b64encode(data).decode()
    return environment.get_template("report.html.j2")


def _printable_text(value: object) -> object:
    # A macro gives markup, which is a subclass of str and must be left as it is.
    return printable(value) if type(value) is str else value


def _sections(run: Run) -> list[Section]:
    sections = [notes_section(run)]
    if run.groups:
        sections += [make(run) for make in _BEFORE_CURVES]
        sections += curve_sections(run)
        sections += [make(run) for make in _AFTER_CURVES]
    sections.append(constants_section(run))
    return [section for section in sections if section]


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
