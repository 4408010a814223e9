"""Splitwatt: should this inference run on the phone or be split with a server?

docs/reference/python-api.md describes these names.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from profiler.base.errors import InputError, RunError

if TYPE_CHECKING:
    from profiler.analysis.crossovers import find_crossovers
    from profiler.analysis.measurement import measure
    from profiler.analysis.study import decide, predict, simulate
    from profiler.models.loader import load_scenario
    from profiler.results.document import Results
    from profiler.results.stored import load_results
    from profiler.scenario.schema import Scenario

__all__ = [
    "InputError",
    "Results",
    "RunError",
    "Scenario",
    "decide",
    "find_crossovers",
    "load_results",
    "load_scenario",
    "measure",
    "predict",
    "simulate",
]

# Imported when first used, so that the command starts at once.
_HOMES = {
    "Results": "results.document",
    "Scenario": "scenario.schema",
    "decide": "analysis.study",
    "find_crossovers": "analysis.crossovers",
    "load_results": "results.stored",
    "load_scenario": "models.loader",
    "measure": "analysis.measurement",
    "predict": "analysis.study",
    "simulate": "analysis.study",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'profiler' has no attribute {name!r}")
    return getattr(import_module(f"profiler.{_HOMES[name]}"), name)
