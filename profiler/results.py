"""Results: one shape for all three modes. docs/results.md describes the fields."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from profiler.errors import InputError
from protocol.files import write_atomically

FORMAT_VERSION = 1
FILE_NAME = "results.json"


@dataclass
class Results:
    """`rows` has one for each case, dataset and strategy, and `verdicts` one for each case and dataset."""

    mode: str
    scenario: dict[str, Any]
    rows: list[dict[str, Any]] = field(default_factory=list)
    verdicts: list[dict[str, Any]] = field(default_factory=list)
    crossovers: list[dict[str, Any]] = field(default_factory=list)
    cuts: list[dict[str, Any]] = field(default_factory=list)
    """For each case and dataset of a layered model: every cut, the best, and where the best moves."""
    errors: list[dict[str, Any]] = field(default_factory=list)
    """The cases that failed, and so have no rows."""
    assumed: list[str] = field(default_factory=list)
    """The paths of the assumed constants that the figures rest on."""
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def groups(self) -> list[tuple[dict[str, Any], list[dict[str, Any]]]]:
        """Each verdict with its rows."""
        groups: list[list[dict[str, Any]]] = []
        rows = iter(self.rows)
        for verdict in self.verdicts:
            groups.append([next(rows) for _ in verdict["strategies"]])
        return list(zip(self.verdicts, groups, strict=True))

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "mode": self.mode,
            "scenario": self.scenario,
            "results": self.rows,
            "verdicts": self.verdicts,
            "crossovers": self.crossovers,
            "cuts": self.cuts,
            "errors": self.errors,
            "assumed": self.assumed,
            "notes": self.notes,
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, allow_nan=False)


def save(results: Results, folder: Path) -> Path:
    path = folder / FILE_NAME
    try:
        write_atomically(path, results.to_json().encode())
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    return path
