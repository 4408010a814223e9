"""Loads a scenario, and has its kind of model complete and check each case."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

from profiler.models.checks import check_case
from profiler.models.kinds import models_of
from profiler.scenario.reader import Settings, read_scenario
from profiler.scenario.schema import Scenario


def load_scenario(
    source: str | PathLike[str] | Mapping[str, Any] = "",
    settings: Settings = (),
    *,
    plugins: Iterable[str | PathLike[str]] = (),
) -> Scenario:
    """Read a scenario and check it.

    Every case is checked, and its datasets are read, before this function returns.

    Args:
        source: The path of a YAML or JSON file, the name of a shipped scenario, or a mapping with
            the same keys as a file. Without it, every key has its default.
        settings: Changes to the scenario, as `--set` makes them. Give a mapping such as
            `{"link.rtt": "50 ms"}`, or strings such as `["link.rtt=50ms"]`.
        plugins: The paths of Python files that define your own strategies.

    Returns:
        The scenario, ready for `simulate`, `predict`, `measure`, `decide` or `find_crossovers`.

    Raises:
        InputError: The scenario, a setting or a file that it names has a mistake.
    """
    return read_scenario(source, settings, plugins, complete=_with_defaults, check=check_case)


def load_unchecked(source: str | Mapping[str, Any], settings: Settings = ()) -> Scenario:
    """As `load_scenario`, for one that lacks what is about to be measured. No case is checked."""
    return read_scenario(source, settings, (), complete=_with_defaults, check=lambda _: None)


def _with_defaults(scenario: Scenario) -> Scenario:
    """Names the strategies and datasets that the kind of model brings."""
    models = models_of(scenario)
    return models.scenario.model_copy(update={"strategies": models.strategies})
