"""The files that are generated, each with the function that gives its text."""

import json
from collections.abc import Callable
from pathlib import Path

from profiler.scenario.editor import SCHEMA_NAME, json_schema
from tools.docs import commands, python_api, scenario_keys

ROOT = Path(__file__).parents[2]
PAGES: dict[str, Callable[[], str]] = {
    "docs/reference/commands.md": commands.page,
    "docs/reference/python-api.md": python_api.page,
    "docs/reference/scenario-keys.md": scenario_keys.page,
}


def _schema() -> str:
    return json.dumps(json_schema(), indent=1) + "\n"


GENERATED = PAGES | {f"scenarios/{SCHEMA_NAME}": _schema}
