"""Splitwatt: should this inference run on the phone or be split with a server? docs/api.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from profiler.errors import InputError, RunError

if TYPE_CHECKING:
    from profiler.analysis.crossovers import find_crossovers
    from profiler.report.stored import load_results
    from profiler.results import Results
    from profiler.running import measure, predict, simulate
    from profiler.scenario.loading import load_scenario
    from profiler.scenario.schema import Scenario

__all__ = [
    "InputError",
    "Results",
    "RunError",
    "Scenario",
    "find_crossovers",
    "load_results",
    "load_scenario",
    "measure",
    "predict",
    "simulate",
]

# Imported when first used, so that the command starts at once.
_HOMES = {
    "Results": "results",
    "Scenario": "scenario.schema",
    "find_crossovers": "analysis.crossovers",
    "load_results": "report.stored",
    "load_scenario": "scenario.loading",
    "measure": "running",
    "predict": "running",
    "simulate": "running",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'profiler' has no attribute {name!r}")
    return getattr(import_module(f"profiler.{_HOMES[name]}"), name)
