"""How many users a choice would lose if one constant were at the bad end of its range."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from profiler.base.progress import Progress
from profiler.engine.choosing import setup_for
from profiler.engine.simulating import simulated_row
from profiler.models.setup import PRICED
from profiler.results.decision import Risk
from profiler.results.rows import estimates_of
from profiler.scenario.cases import Case
from profiler.scenario.settings import with_value
from profiler.studies.constants import Constant, source_of
from profiler.studies.deciding.segments import Cell
from profiler.studies.judging.doubts import failing_unknowns
from profiler.sweeps.tasks import Task
from profiler.sweeps.workers import Workers

_TRIED = {
    "link.rtt": "the round trip to your server on {link}",
    "link.up": "the upload rate on {link}",
    "link.down": "the download rate on {link}",
    "link.radio.tail.0.power": "the power of the radio's tail on {link}",
    "device.wifi.tail": "the power of listening on Wi-Fi, on {device}",
    "device.compute.mac": "the speed of plain loops on {device}",
}
"""The constants that decide most verdicts, beside a model's own time and power."""
_WORSE_IF_LOWER = ("link.up", "link.down")


def risks_of(cells: Sequence[Cell], workers: Workers, progress: Progress) -> list[Risk]:
    """Those that would lose some users, the greatest first."""
    passing = [cell for cell in cells if cell.row["passes"]]
    lost: defaultdict[tuple[str, str], float] = defaultdict(float)
    for cell in passing:
        for risk in _of_estimates(cell):
            lost[risk] += cell.share
    work = [([_task_of(cell)], cell.row["strategy"], _paths_for(cell)) for cell in passing]
    for cell, paths in zip(passing, workers.each(_failing, work, progress), strict=True):
        for path in paths:
            what = _TRIED[path].format(device=cell.device, link=cell.link)
            lost[what, f"measure that and set {path}"] += cell.share
    risks = [Risk(what=what, users_lost=share, measure=how) for (what, how), share in lost.items()]
    return sorted(risks, key=lambda risk: -risk["users_lost"])


def _of_estimates(cell: Cell) -> Iterator[tuple[str, str]]:
    for name, estimate in failing_unknowns(cell.row, cell.scenario.require):
        machine = getattr(cell.scenario, estimate["side"]).name
        if name == "power":
            what = f"the power of the {estimate['unit']} of {machine}"
            yield what, f"measure that and set {estimate['power']}"
        else:
            what = f"the model's time on the {estimate['unit']} of {machine}"
            yield what, "benchmark it there, and give the log to `profiler calibrate --from`"


def _task_of(cell: Cell) -> Task:
    """An app keeps its cut when the link turns out worse, and its accuracy too."""
    scenario = with_value(cell.scenario, "require.accuracy", None)
    if cell.row["strategy"] == "split" and "cut" in cell.row:
        scenario = with_value(scenario, "model.cut", cell.row["cut"])
    return Task(Case({}, with_value(scenario, "strategies", (cell.row["strategy"],))), 0)


def _paths_for(cell: Cell) -> list[str]:
    link = cell.scenario.link
    paths = [] if estimates_of(cell.row) else ["device.compute.mac"]
    if cell.row["bytes_up"]:
        paths += ["link.rtt", "link.up", "link.down"]
        paths += ["link.radio.tail.0.power"] if link.radio else []
        paths += ["device.wifi.tail"] if link.mcs is not None else []
    return paths


def _failing(tasks: list[Task], strategy: str, paths: list[str]) -> list[str]:
    ((case, _),) = tasks
    found = []
    for path in paths:
        constant = Constant(path, source_of(case.scenario, path))
        factor = constant.plausible[0 if path in _WORSE_IF_LOWER else 1]
        if factor != 1:
            worse = setup_for(constant.scaled(case.scenario, factor), 0, PRICED)
            if simulated_row(worse, strategy)["passes"] is False:
                found.append(path)
    return found
