"""How a scenario names other files, and what it is called itself."""

import os
from pathlib import Path

from profiler.base.errors import InputError

SCENARIO_SUFFIXES = (".yaml", ".yml")


def is_scenario(name: str | Path) -> bool:
    """Whether it is named as a scenario is."""
    return Path(name).suffix.lower() in SCENARIO_SUFFIXES


def scenario_for(source: str) -> Path:
    """The scenario in the working folder that is named after a file, a folder or a name."""
    # Path.resolve would follow a link, and take its target's name.
    name = Path(os.path.abspath(source)).name  # noqa: PTH100
    if os.path.isfile(source):  # noqa: PTH113 - Path.is_file raises for a name that is too long
        name = Path(name.removesuffix(".gz")).stem
    visible = "".join(char if char.isprintable() else "_" for char in name)
    return Path(f"{visible or 'scenario'}.yaml")


def reference(file: Path, scenario: Path) -> str:
    """The path that leads to a file from a scenario's folder.

    The file's own name is kept, since a link in the Hugging Face cache points to a bare hash.
    """
    folder = scenario.parent.resolve()
    relative = Path(os.path.relpath(file, folder))
    if (folder / relative).resolve() != file.resolve():
        # The path has a `..` after a linked folder.
        relative = Path(os.path.relpath(file.parent.resolve() / file.name, folder))
    text = relative.as_posix()
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{file}: a scenario cannot hold this name; rename it in UTF-8") from None
    return f"./{text}" if text.startswith("~") else text


def as_argument(scenario: Path) -> str:
    """Its path, written so that no command takes it for a flag or for a home folder."""
    text = str(scenario)
    return f"./{text}" if text.startswith(("-", "~")) else text
