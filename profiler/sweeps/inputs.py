"""The files that a run reads: to tell when they change, and to take them to remote workers."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from profiler.base.errors import RunError
from profiler.datasets.registry import BUNDLED, stored_path
from profiler.models.data import data_of
from profiler.models.kinds import models_of
from profiler.models.llm.gguf_header import MAGIC, read_header
from profiler.scenario import plugins
from profiler.scenario.overlay import MODELS
from profiler.scenario.schema import DatasetEntry, Scenario, Shape
from profiler.scenario.settings import value_at, with_value
from profiler.sweeps.tasks import Task


def _reads_datasets(scenario: Scenario) -> bool:
    return bool(scenario.datasets) and scenario.model.kind != "exchange"


def _entries(scenario: Scenario) -> tuple[DatasetEntry, ...]:
    """With each name that is not bundled turned into what it means here: a file, or a shape."""
    if not _reads_datasets(scenario):
        return ()
    unshaped = scenario.model_copy(update={"dataset": Shape()})
    entries = []
    for index, entry in enumerate(scenario.datasets):
        if entry.name and not (entry.file or entry.features or entry.name in BUNDLED):
            dataset = data_of(unshaped, index).dataset
            shape = {"features": dataset.features, "classes": dataset.classes}
            meaning = {"file": stored_path(entry.name)} if dataset.rows else shape
            entry = entry.model_copy(update=meaning)
        entries.append(entry)
    return tuple(entries)


def _file_settings(scenario: Scenario) -> Iterator[tuple[str, Path]]:
    paths = ["link.trace.up", "link.trace.down"]
    paths += [f"{key}.file" for key in MODELS if hasattr(getattr(scenario, key), "file")]
    if hasattr(scenario.model, "requests"):
        paths.append("model.requests")
    for path in paths:
        file = value_at(scenario, path)
        if file:
            yield path, file


def _distinct(tasks: list[Task]) -> list[Scenario]:
    """One scenario for each set of files that the tasks read."""
    distinct = {}
    for task in tasks:
        scenario = task.case.scenario
        model_files = [getattr(getattr(scenario, key), "file", None) for key in MODELS]
        model_files.append(getattr(scenario.model, "requests", None))
        distinct[id(scenario.datasets), scenario.link.trace, *model_files] = scenario
    return list(distinct.values())


def input_files(tasks: list[Task]) -> list[Path]:
    """The datasets, traces and models that the tasks read."""
    files: set[Path] = set()
    for scenario in _distinct(tasks):
        files.update(file for _, file in _file_settings(scenario))
        files.update(entry.file for entry in _entries(scenario) if entry.file)
        files.update(models_of(scenario).files)
    return sorted(files)


def input_digests(scenario: Scenario, tasks: list[Task]) -> list[str]:
    """One for each plugin that the tasks use, and one for each input file."""
    each = (task.case.scenario for task in tasks)
    own = sorted(
        {name for case in each for name in case.strategies if name not in models_of(case).built_in}
    )
    digests = [plugins.version_of(scenario.plugins, name) for name in own]
    return digests + [_digest(path) for path in input_files(tasks)]


def _digest(path: Path) -> str:
    """Of a GGUF file, only the header counts: its weights are never read, and are many gigabytes."""
    with path.open("rb") as file:
        if path.suffix.lower() in (".gguf", "") and file.read(len(MAGIC)) == MAGIC:
            return hashlib.sha256(repr(read_header(path)).encode()).hexdigest()
        file.seek(0)
        return hashlib.file_digest(file, "sha256").hexdigest()


class Watch:
    """A file is read again when it changes, so a run that went on would mix two versions of it."""

    def __init__(self, tasks: list[Task]) -> None:
        self._stamps = {path: _stamp(path) for path in input_files(tasks)}

    def check(self) -> None:
        """Raise `RunError` if a file has changed since the run began."""
        for path, stamp in self._stamps.items():
            if _stamp(path) != stamp:
                raise RunError(
                    f"{path}: it changed during the run, which would mix two versions of it; "
                    "run again"
                )


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def absence_note(task: Task) -> str | None:
    """What to say of a named dataset whose rows are not on this machine."""
    scenario = task.case.scenario
    return data_of(scenario, task.dataset).dataset.note if _reads_datasets(scenario) else None


def relative(path: Path) -> Path:
    """Where a file goes inside a parcel. Folders are kept, as a model's weights are beside it."""
    # Not resolved, as a link keeps its own name, which may be the dataset's.
    whole = Path(os.path.abspath(path))  # noqa: PTH100
    return Path(whole.anchor.encode().hex(), *whole.parts[1:])


def portable(scenario: Scenario) -> Scenario:
    """The same case, with every file named by its place in a parcel."""
    return _moved(scenario.model_copy(update={"datasets": _entries(scenario)}), None)


def unpacked(scenario: Scenario, folder: Path) -> Scenario:
    """A portable case on a worker that has the parcel in `folder`."""
    return _moved(scenario, folder)


def _moved(scenario: Scenario, folder: Path | None) -> Scenario:
    def place(file: Path) -> Path:
        return folder / file if folder else relative(file)

    for path, file in list(_file_settings(scenario)):
        scenario = with_value(scenario, path, place(file))
    entries = (
        entry.model_copy(update={"file": place(entry.file)}) if entry.file else entry
        for entry in scenario.datasets
    )
    return scenario.model_copy(update={"datasets": tuple(entries)})
