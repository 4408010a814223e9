"""The command that redraws stored results."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

import profiler
from profiler.base.errors import InputError
from profiler.base.escapes import printable
from profiler.cli import flags
from profiler.cli.console import emit, tell
from profiler.cli.gate import check_summary, fail_if_any

if TYPE_CHECKING:
    from profiler.report.run import Run

app = Typer()


@app.command()
def report(
    folders: Annotated[
        list[Path],
        Argument(metavar="DIR...", help="Folders that --out made, or results files."),
    ],
    out: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Write the report in this folder. By default it goes in DIR, "
            "and a comparison goes in comparison/ inside the first DIR.",
        ),
    ] = None,
    check: Annotated[
        bool,
        Option(
            "--check", help="Exit with 3 if a figure or a decision got worse in the second run."
        ),
    ] = False,
    tolerance: Annotated[
        str,
        Option(metavar="SHARE", help="A figure may get this much worse before --check fails."),
    ] = "5%",
    summary: flags.Summary = None,
    as_json: flags.Json = False,
) -> None:
    """Redraw stored results, or set several side by side, each against the first.

    Example: profiler report results/simulated results/measured --out results/both

    Example: profiler report results/main results/branch --check --tolerance 10%
    """
    from profiler.scenario.schema import BUDGET

    allowed = flags.amount("--tolerance", BUDGET, tolerance)
    if (check or summary) and len(folders) != 2:
        raise InputError("--check and --summary compare two runs: profiler report OLD NEW")
    check_summary(summary, force=False)
    loaded = [profiler.load_results(folder) for folder in folders]
    from profiler.report.exports.folder import check_none_lost
    from profiler.report.page import write_report
    from profiler.report.run import Run
    from profiler.results.document import FILE_NAME
    from profiler.results.stored import naming_damage

    files = [folder / FILE_NAME if folder.is_dir() else folder for folder in folders]
    several = len(files) > 1
    out = out or files[0].parent / ("comparison" if several else "")
    stored = out / FILE_NAME
    if stored.is_file() and (several or not files[0].samefile(stored)):
        raise InputError(
            f"{out}: it holds other results, whose report would be lost; "
            "choose another folder with --out"
        )
    check_none_lost(out, "choose another folder with --out")
    names = [file.resolve().parent.name if file.name == FILE_NAME else file.stem for file in files]
    if len(set(names)) < len(names):
        names = [f"{name} ({number})" for number, name in enumerate(names, 1)]
    # Loading checks the rows and verdicts. Other damage shows only when that part is drawn.
    with naming_damage(" or ".join(map(str, files))):
        runs = [Run(results, name) for results, name in zip(loaded, names, strict=True)]
        worse = _compared(runs, allowed, summary, must_pair=check) if len(runs) == 2 else []
        page = write_report(runs, out, [one["text"] for one in worse] if check else ())
    if as_json:
        emit({"report": str(page), "regressions": worse})
    else:
        print(printable(page))
    if check:
        fail_if_any([one["text"] for one in worse])
        tell(f"check passed: no figure got worse by more than {tolerance}, or than chance allows.")


def _compared(
    runs: list["Run"], tolerance: float, summary: Path | None, *, must_pair: bool
) -> list[dict[str, Any]]:
    """What got worse from the first run to the second."""
    from profiler.report.comparison import regression_line, regressions_document
    from profiler.report.markdown import write_summary
    from profiler.results.comparison import pair_rows
    from profiler.results.regressions import regressions

    old, new = runs
    if must_pair and not pair_rows(old.results, new.results):
        raise InputError(
            f"{old.name} and {new.name} have no row with the same case, dataset and strategy; "
            "compare two runs of one scenario"
        )
    worse = [
        {
            "case": found.row["case"],
            "dataset": found.row["dataset"],
            "strategy": found.row["strategy"],
            "metric": found.metric.name if found.metric else None,
            "old": found.old,
            "new": found.new,
            "text": regression_line(found, old),
        }
        for found in regressions(old.results, new.results, tolerance)
    ]
    if summary:
        lines = [str(one["text"]) for one in worse]
        write_summary(summary, regressions_document(old, new, lines))
    return worse
