"""A population as a sweep, with a case for each phone on each link, and its simulated rows."""

from typing import Any, NamedTuple

from profiler.base.errors import InputError
from profiler.models.checks import check_case
from profiler.models.kinds import models_of
from profiler.results.document import Results
from profiler.results.rows import Row
from profiler.scenario import overlay
from profiler.scenario.cases import cases
from profiler.scenario.population import Population, Segment
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import setting_at

_CARRIED = {"device": ("unit", "threads"), "link": ("vary", "background")}
"""What the scenario's own device and link say of how the app runs, and so holds for all."""


class Cell(NamedTuple):
    """One strategy in one segment."""

    share: float
    scenario: Scenario
    row: Row

    @property
    def device(self) -> str:
        """The phone's name."""
        return self.scenario.device.name

    @property
    def link(self) -> str:
        """The link's name."""
        return self.scenario.link.name


def segments_of(scenario: Scenario) -> list[Segment]:
    """With no population, all users have the scenario's device and link."""
    return (scenario.population or Population()).segments()


def as_sweep(scenario: Scenario, segments: list[Segment]) -> Scenario:
    """Raises `InputError` if some segment cannot run the scenario."""
    if scenario.sweep or models_of(scenario).count > 1:
        raise InputError(
            "`decide` takes one case and one dataset; fix the swept settings with --set, or drop "
            "the sweep with --set sweep=null"
        )
    grids = [{key: (_entry(scenario, key, one),) for key in _CARRIED} for one in segments]
    swept = scenario.model_copy(update={"sweep": tuple(grids)})
    for _, case in cases(swept):
        try:
            check_case(case)
        except SettingError as error:
            where = f"population: on {case.device.name} and {case.link.name}"
            raise InputError(f"{where}: {error}") from None
    return swept


def _entry(scenario: Scenario, key: str, segment: Segment) -> Any:
    setting = setting_at(scenario, key)
    own = getattr(scenario, key)
    name = getattr(segment, key)
    if name is None:
        return setting.write(own)
    defaults = type(own).model_fields
    carried = {one: getattr(own, one) for one in _CARRIED[key]}
    tree = overlay.entry(key, name, place="population")
    tree |= {one: value for one, value in carried.items() if value != defaults[one].default}
    if key == "link" and not tree.get("spread"):
        tree["vary"] = False
    try:
        return setting.write(setting.parse(tree))
    except SettingError as error:
        raise InputError(f"population: {name}: {error}") from None


def cells_of(swept: Scenario, segments: list[Segment], results: Results) -> list[list[Cell]]:
    """For each segment, a cell for each strategy."""
    return [
        [Cell(segment.share, case.scenario, row) for row in group.rows]
        for segment, case, group in zip(segments, cases(swept), results.groups(), strict=True)
    ]
