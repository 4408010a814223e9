"""Reads results.json as data: no dataset, model file or plugin is opened, and no code is run."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Literal, cast

from pydantic import BaseModel, ConfigDict, NonNegativeFloat, ValidationError

from profiler.base.errors import InputError
from profiler.results import decision
from profiler.results.answer import Answer
from profiler.results.document import FILE_NAME, FORMAT_VERSION, JsonObject, Results
from profiler.results.rows import CaseValues
from profiler.results.upgrade import upgraded_decision, upgraded_results

RUN_AGAIN = "run the scenario again with --out and --force"


class _Part(BaseModel):
    """What must be there. Fields that a later release has added are let through."""

    model_config = ConfigDict(strict=True)


class _StoredSubject(_Part):
    case: CaseValues
    dataset: str


class _Energy(_Part):
    mean: float | None
    ci95: list[float] | None


class _Latency(_Energy):
    p95: NonNegativeFloat | None


class _StoredRow(_StoredSubject):
    strategy: str
    latency_s: _Latency
    energy_j: _Energy
    latency_parts_s: dict[str, float]
    energy_parts_j: dict[str, float]
    battery_per_day: float | None
    accuracy: float | None
    completed: int
    failed: int
    problems: list[str]


class _StoredContest(_Part):
    winner: str
    best: str | None
    runner_up: str | None
    ratio: float | None


class _StoredVerdict(_StoredSubject):
    strategies: list[str]
    latency: _StoredContest
    energy: _StoredContest
    choice: str | None


class _StoredDocument(_Part):
    mode: Literal["simulated", "predicted", "measured"]
    scenario: JsonObject
    results: list[_StoredRow]
    verdicts: list[_StoredVerdict]
    crossovers: list[_StoredSubject] = []
    cuts: list[_StoredSubject] = []
    fronts: list[_StoredSubject] = []
    errors: list[_StoredSubject] = []
    timelines: list[_StoredSubject] = []
    maps: list[_StoredSubject] = []
    assumed: list[str] = []
    notes: list[str] = []
    warnings: list[str] = []


def load_results(path: str | PathLike[str]) -> Results:
    """Read the results that a run stored with `--out`.

    Args:
        path: The folder of the run, or the `results.json` in it.

    Returns:
        The results, as the run returned them.

    Raises:
        InputError: The file cannot be read, or does not hold results that this release knows.
    """
    file = Path(path) / FILE_NAME if Path(path).is_dir() else Path(path)
    document = _read(file)
    if not isinstance(document, dict) or not {"version", "mode", "results"} <= document.keys():
        raise InputError(
            f"{file}: not Splitwatt's results; "
            "name a folder that run, predict or measure made with --out"
        )
    _check_version(file, document["version"])
    _check_shape(file, document)
    with naming_damage(file):
        document = upgraded_results(document)
        fields = {key: document[key] for key in _StoredDocument.model_fields if key in document}
        notes = fields.pop("notes", [])
        warnings = fields.pop("warnings")
        results = Results(rows=fields.pop("results"), **fields)
        results._entries = document.get("entries", {})
        for text in notes:
            results.note(text, "warning" if text in warnings else "info")
    results._answers = _answers(file, results)
    return results


def _answers(file: Path, results: Results) -> list[Answer]:
    """Only `decide` keeps samples, so a decision beside other rows is left from an earlier run."""
    stored = file.with_name(decision.FILE_NAME)
    is_sampled = any("samples_s" in row for row in results.rows)
    if not (file.name == FILE_NAME and is_sampled and stored.is_file()):
        with naming_damage(file):
            return [decision.from_verdict(group) for group in results.groups()]
    document = _read(stored)
    version = document.get("version") if isinstance(document, dict) else None
    _check_version(stored, version, decision.FORMAT_VERSION)
    with naming_damage(stored):
        upgraded = upgraded_decision(cast(JsonObject, document), results.rows)
        return [decision.from_decision(upgraded)]


@contextmanager
def naming_damage(file: Path | str) -> Iterator[None]:
    """Lay a field that is missing, or of the wrong type, at the file that is being read."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        why = f"{type(error).__name__}: {' '.join(str(error).split()):.200}"
        raise InputError(f"{file}: damaged ({why}); {RUN_AGAIN}") from None


def _check_version(file: Path, version: object, known: int = FORMAT_VERSION) -> None:
    if version == known:
        return
    newer = isinstance(version, int) and version > known
    cure = "upgrade Splitwatt" if newer else RUN_AGAIN
    raise InputError(
        f"{file}: this release reads version {known} of results, not {version!r:.20}; {cure}"
    )


def _check_shape(file: Path, document: JsonObject) -> None:
    try:
        _StoredDocument.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{file}: damaged at {place} ({first['msg']}); {RUN_AGAIN}") from None
    judged = [
        (verdict["case"], verdict["dataset"], name)
        for verdict in document["verdicts"]
        for name in verdict["strategies"]
    ]
    stored = [(row["case"], row["dataset"], row["strategy"]) for row in document["results"]]
    if judged != stored:
        raise InputError(f"{file}: damaged (its rows are not those of its verdicts); {RUN_AGAIN}")


def _read(file: Path) -> object:
    def finite(text: str) -> float:
        value = float(text)
        if not math.isfinite(value):
            raise ValueError(f"{text} is not a finite number")
        return value

    try:
        return json.loads(file.read_bytes(), parse_float=finite, parse_constant=finite)
    except FileNotFoundError:
        raise InputError(
            f"{file}: not found; name a folder that --out made, "
            "or if its run was interrupted, run that again"
        ) from None
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: damaged, or not JSON ({error}); {RUN_AGAIN}") from None
