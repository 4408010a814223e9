"""A user's measurements: a row for each run, with the settings that it had and what it took."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from devices.specs.units import ENERGY, TIME
from profiler.base.errors import InputError
from profiler.calibration.changes import swept
from profiler.datasets.sheets import SheetRow, read_sheet
from profiler.models.checks import check_case
from profiler.models.kinds import models_of
from profiler.scenario import overlay
from profiler.scenario.problems import SettingError, suggestion
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import numbers_under, setting_at, with_values

_FIGURES = {
    "latency_s": ("latency", TIME, "s"),
    "latency_ms": ("latency", TIME, "ms"),
    "latency": ("latency", TIME, None),
    "energy_j": ("energy", ENERGY, "J"),
    "energy_mj": ("energy", ENERGY, "mJ"),
    "energy": ("energy", ENERGY, None),
}
_SHORTENED = ("model", "link", "workload")
_ALSO_SHORTENED = ("device.clock", "dataset.features", "model.weights", "transport.encoding")
_WAYS = ("unit", "threads", "num_threads", "precision", "delegate", "backend", "provider", "model")
"""Rows that differ in one of these columns are no repeats of each other."""
MAX_ROWS = 5000


class Observation(NamedTuple):
    """One run that a user measured."""

    place: str
    settings: dict[str, object]
    """Parsed values by path."""
    dataset: int
    strategy: str
    figures: dict[str, float]
    """Latency, energy or both, in SI units."""

    @property
    def case(self) -> str:
        """The same for repeats of one run."""
        return repr((sorted(self.settings.items()), self.dataset, self.strategy))


def read_measurements(path: Path, scenario: Scenario) -> tuple[list[Observation], list[str]]:
    """The rows, and the names of the columns that are neither settings nor figures."""
    lines = read_sheet(path, _FIGURES)
    if len(lines) > MAX_ROWS:
        cure = "give one mean for each case"
        raise InputError(f"{path}: {len(lines):,} rows, but the limit is {MAX_ROWS:,}; {cure}")
    columns = list(dict.fromkeys(name for line in lines for name in line.cells))
    paths = [name for name in columns if "." in name.rstrip(".")]
    for fault in _column_faults(columns, paths, scenario):
        raise InputError(f"{path}: {fault}")
    found = []
    for line in lines:
        try:
            found.append(_measurement(line, paths, scenario))
        except SettingError as error:
            raise InputError(f"{line.place}: {error}") from None
    _check_repeats(lines, found)
    used = {*paths, *_FIGURES, "dataset", "strategy"}
    return found, [name for name in columns if name not in used]


def _check_repeats(lines: list[SheetRow], rows: list[Observation]) -> None:
    firsts: dict[str, SheetRow] = {}
    for line, row in zip(lines, rows, strict=True):
        first = firsts.setdefault(row.case, line)
        for name in _WAYS:
            if line.cells.get(name) != first.cells.get(name):
                raise InputError(
                    f"{line.place}: column {name}: this row would be averaged with unlike ones; "
                    "keep the rows of one, or name a setting by its whole path, as in device.unit"
                )


def _column_faults(columns: list[str], paths: list[str], scenario: Scenario) -> Iterator[str]:
    for name in columns:
        if name in overlay.ENTRIES:
            yield f"column {name}: one fit is for one {name}; choose it with --set, and drop the column"
    for key in swept(scenario):
        values = {repr(value) for grid in scenario.sweep for value in grid.get(key, [None])}
        if len(values) > 1 and key not in paths:
            yield f"the scenario sweeps {key}; give it a column, or fix it with --set"
    numeric = [key for part in _SHORTENED for key, _ in numbers_under(scenario, part)]
    for key in (*numeric, *_ALSO_SHORTENED):
        if (short := key.partition(".")[2]) in columns:
            yield f"column {short}: did you mean {key}? Name a setting by its whole path"


def _measurement(line: SheetRow, paths: list[str], scenario: Scenario) -> Observation:
    settings = {
        key: setting_at(scenario, key).parse(values[0])
        for grid in scenario.sweep
        for key, values in grid.items()
    }
    settings |= {path: _setting_in(line, path, scenario) for path in paths}
    figures = _figures_in(line)
    case = with_values(scenario, settings)
    check_case(case)
    if case.workload.loop == "open" and figures.get("latency", 0) >= case.workload.interval_s:
        raise SettingError(
            "latency_s",
            "this is longer than the scenario's interval, so requests would pile up; "
            "give a workload.interval column, or --set workload.loop=closed",
        )
    models = models_of(case)
    datasets = [models.name(index) for index in range(models.count)]
    dataset = datasets.index(_one_of(line, "dataset", datasets, datasets))
    known = [*models.built_in, *case.strategies]
    strategy = _one_of(line, "strategy", list(models.strategies), known)
    return Observation(line.place, settings, dataset, strategy, figures)


def _setting_in(line: SheetRow, path: str, scenario: Scenario) -> object:
    """As in results, a bare number is in SI units."""
    if path not in line.cells:
        raise SettingError(path, "the cell is empty; give every setting on every row")
    setting = setting_at(scenario, path)
    cell = line.cells[path]
    if isinstance(cell, float) and setting.quantity:
        is_share = setting.quantity.units == ("%",)
        cell = f"{cell * 100!r} %" if is_share else setting.quantity.write(cell)
    return setting.parse(cell)


def _figures_in(line: SheetRow) -> dict[str, float]:
    figures = {}
    for column, (metric, quantity, unit) in _FIGURES.items():
        cell = line.cells.get(column)
        if cell is None:
            continue
        if metric in figures:
            raise SettingError(column, f"another column gives the {metric} too; keep one")
        written = f"{cell!r} {unit}" if unit and isinstance(cell, float) else cell
        try:
            figures[metric] = quantity.parse(written)
        except ValueError as error:
            raise SettingError(column, str(error)) from None
        if not figures[metric]:
            cure = "leave the cell empty if it was not measured"
            raise SettingError(column, f"must be above zero; {cure}")
    if not figures:
        raise SettingError("", "this row has no latency_s and no energy_j")
    return figures


def _one_of(line: SheetRow, column: str, listed: list[str], allowed: list[str]) -> str:
    if column not in line.cells:
        if len(listed) > 1:
            cure = "add a column that says which was measured"
            raise SettingError(column, f"the scenario has {', '.join(listed)}; {cure}")
        return listed[0]
    name = str(line.cells[column])
    if name not in allowed:
        raise SettingError(column, f"{name!r} is not in the scenario; {suggestion(name, allowed)}")
    return name
