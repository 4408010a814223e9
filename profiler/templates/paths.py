"""How a scenario names other files, and what it is called itself."""

import os
from contextlib import suppress
from pathlib import Path

from profiler.base.errors import InputError

SCENARIO_SUFFIXES = (".yaml", ".yml")
STARTER_MARK = "# yaml-language-server:"
_INPUT_SUFFIXES = {
    *(".onnx", ".gguf", ".tflite", ".lite", ".task", ".pt", ".pth", ".safetensors"),
    *(".csv", ".tsv", ".arff", ".libsvm", ".svm", ".data", ".npz", ".gz"),
    *(".log", ".txt", ".md", ".jsonl"),
}


def is_scenario(name: str | Path) -> bool:
    """Whether it is named as a scenario is."""
    return Path(name).suffix.lower() in SCENARIO_SUFFIXES


def is_starter_name(name: str) -> bool:
    """Whether `init` should write its starter there, and not read the file as an input.

    A name with an ending such as .onnx is an input even if it is missing, as it may be mistyped.
    """
    if is_scenario(name):
        return True
    if Path(name).suffix.lower() in _INPUT_SUFFIXES or Path(name).name == "config.json":
        return False
    if os.path.isfile(name):  # noqa: PTH113 - Path.is_file raises for a name that is too long
        with suppress(OSError), Path(name).open("rb") as file:
            return file.read(len(STARTER_MARK)) == STARTER_MARK.encode()
    if os.path.lexists(name):
        return False

    from profiler.datasets.registry import all_names
    from profiler.models.llm.known import KNOWN

    return name not in (*all_names(), *KNOWN)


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
