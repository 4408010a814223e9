"""Results: one shape for all three modes. docs/reference/results.md describes the fields."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from profiler.base.notes import Note, Severity
from profiler.base.outputs import write_file
from profiler.results.answer import Answer
from profiler.results.findings import (
    Crossover,
    Cuts,
    FailedCase,
    Front,
    Group,
    Timeline,
    Verdict,
    WinnerMap,
)
from profiler.results.rows import Mode, Row, Samples, Subject

if TYPE_CHECKING:
    import pandas

FORMAT_VERSION = 1
FILE_NAME = "results.json"
_ESTIMATE_COLUMNS = ("method", "unit", "precision", "seconds", "joules", "factor")

JsonObject = dict[str, Any]
"""A part of a JSON or YAML document whose keys are not fixed."""
FlatRow = dict[str, Any]
"""A row with one plain value under each column's name."""


@dataclass
class Results:
    """This holds all that a run found. `simulate`, `predict`, `measure` and `load_results` return
    it.

    Its rows and verdicts are plain dictionaries, with quantities in SI units.
    """

    mode: Mode
    """This says how the figures were made: `"simulated"`, `"predicted"` or `"measured"`."""
    scenario: JsonObject
    """This is the scenario with everything filled in. Saved as a file, it runs as it is."""
    rows: list[Row] = field(default_factory=list)
    """There is one row of figures for each case, dataset and strategy."""
    verdicts: list[Verdict] = field(default_factory=list)
    """There is one verdict for each case and dataset, which names the winning strategies."""
    crossovers: list[Crossover] = field(default_factory=list)
    """These are the values of a setting at which the winner changes."""
    cuts: list[Cuts] = field(default_factory=list)
    """These give the figures at every cut of a neural network, for each case and dataset."""
    errors: list[FailedCase] = field(default_factory=list)
    """These cases failed, and so have no rows."""
    assumed: list[str] = field(default_factory=list)
    """The figures rest on the assumed constants at these dotted paths."""
    timelines: list[Timeline] = field(default_factory=list)
    """These give the steps and the power of a few single inferences. Only a report has them."""
    maps: list[WinnerMap] = field(default_factory=list)
    """These give the predicted winner over two settings. Only a report has them."""
    fronts: list[Front] = field(default_factory=list)
    """These show what accuracy costs, for each case and dataset in which two models differ in it.
    """
    _notes: dict[str, Note] = field(default_factory=dict, repr=False)
    _answers: list[Answer] = field(default_factory=list, repr=False, compare=False)
    """One for each verdict or, after `decide`, one for all users."""
    _entries: dict[str, list[JsonObject]] = field(default_factory=dict, repr=False)
    """After `decide`, the phones and the links of the population, with all their constants."""
    _samples: list[Samples | None] = field(
        default_factory=list, init=False, repr=False, compare=False
    )
    """The inferences behind each row that `measure` has just made. They are never stored."""

    @property
    def notes(self) -> list[str]:
        """These sentences say what a reader of the figures should know."""
        return list(self._notes)

    @property
    def warnings(self) -> list[str]:
        """These are the notes that bear on the advice."""
        return [note.text for note in self._notes.values() if note.severity == "warning"]

    def note(self, text: str, severity: Severity = "info") -> None:
        """Add a note, unless it is there already. Its severity is `"warning"` or `"info"`."""
        self._notes.setdefault(text, Note(text, severity))

    def groups(self) -> list[Group]:
        """Return each verdict together with the rows that it judges."""
        groups = []
        rows = iter(self.rows)
        for verdict in self.verdicts:
            judged = [next(rows) for _ in verdict["strategies"]]
            groups.append(Group(verdict, judged))
        return groups

    def to_dict(self) -> JsonObject:
        """Return the document that results.json holds."""
        return {
            "version": FORMAT_VERSION,
            "mode": self.mode,
            "scenario": self.scenario,
            "results": self.rows,
            "verdicts": self.verdicts,
            "crossovers": self.crossovers,
            "cuts": self.cuts,
            "fronts": self.fronts,
            "errors": self.errors,
            "assumed": self.assumed,
            "notes": self.notes,
            "warnings": self.warnings,
            "timelines": self.timelines,
            "maps": self.maps,
            "entries": self._entries,
        }

    def to_json(self) -> str:
        """Write JSON with each row, verdict or other item of a list on a line of its own."""
        encode = json.JSONEncoder(allow_nan=False).encode

        def written(value: object) -> str:
            if isinstance(value, list) and value:
                return "[\n  " + ",\n  ".join(map(encode, value)) + "\n ]"
            return encode(value)

        members = [f' "{key}": {written(value)}' for key, value in self.to_dict().items()]
        return "{\n" + ",\n".join(members) + "\n}"

    def to_records(self) -> list[FlatRow]:
        """Flatten the rows. All get the same keys, such as `model.hidden` and `latency_s.mean`."""
        flat_rows = [_flat_figures(row) for row in self.rows]
        keys = dict.fromkeys(key for cells in flat_rows for key in cells)
        fields = list(dict.fromkeys(_field_of(key) for key in keys))
        columns = sorted(keys, key=lambda key: fields.index(_field_of(key)))
        paths = swept_paths(self.rows)
        records = []
        for row, cells in zip(self.rows, flat_rows, strict=True):
            case = {path: plain_value(row["case"].get(path)) for path in paths}
            figures = {column: cells.get(column) for column in columns}
            records.append(case | figures)
        return records

    def to_frame(self) -> "pandas.DataFrame":
        """Return a pandas DataFrame with the rows and columns of `results.csv`, in SI units."""
        import pandas

        frame = pandas.DataFrame(self.to_records())
        return frame.astype({name: float for name in frame if frame[name].isna().all()})


def answers_of(results: Results) -> list[Answer]:
    """Return the answer for each case or, after `decide`, the one answer for all users."""
    return results._answers


def subject_key(item: Subject) -> tuple[str, str]:
    """Return a key that is the same for the rows, verdicts and errors of one case and dataset."""
    return json.dumps(item["case"], sort_keys=True), item["dataset"]


def plain_value(value: Any) -> Any:
    """Turn a swept value into one that fits in a single cell."""
    return json.dumps(value) if isinstance(value, dict | list | tuple) else value


def swept_paths(subjects: Iterable[Subject]) -> list[str]:
    """List every path that a case sets, in the order in which they first appear."""
    return list(dict.fromkeys(path for subject in subjects for path in subject["case"]))


def numeric_paths(subjects: Iterable[Subject]) -> list[str]:
    """List the swept paths that take several values, all numbers. Those with more come first."""
    values: dict[str, list[object]] = {}
    for subject in subjects:
        for path, value in subject["case"].items():
            if value is not None:
                values.setdefault(path, []).append(value)
    counts = {
        path: len(set(taken))
        for path, taken in values.items()
        if all(type(value) in (int, float) for value in taken)
    }
    varied = [path for path, count in counts.items() if count > 1]
    return sorted(varied, key=lambda path: -counts[path])


def save(results: Results, folder: Path) -> Path:
    """Write results.json into the folder, and return its path."""
    path = folder / FILE_NAME
    write_file(path, results.to_json())
    return path


def _field_of(column: str) -> str:
    return column.partition(".")[0]


def _flat_figures(row: Row) -> FlatRow:
    figures = {key: value for key, value in row.items() if key not in ("case", "samples_s")}
    return dict(_flattened(figures))


def _flattened(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in tree.items():
        if key == "ci95":
            low, high = value or (None, None)
            yield f"{prefix}ci95_low", low
            yield f"{prefix}ci95_high", high
        elif key == "ranges":
            for name, (low, high) in value.items():
                yield f"ranges.{name}_low", low
                yield f"ranges.{name}_high", high
        elif key == "estimates":
            for estimate in value:
                figures = {name: estimate[name] for name in _ESTIMATE_COLUMNS}
                stage = f"stages.{estimate['stage']}." if "stage" in estimate else ""
                yield from _flattened(figures, f"estimates.{estimate['side']}.{stage}")
        elif isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield prefix + key, "; ".join(map(str, value))
        else:
            yield prefix + key, value
