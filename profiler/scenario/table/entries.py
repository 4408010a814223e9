"""The rows of `kind: layers`, written in the scenario or read from a CSV file."""

import difflib
import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import override

from devices.specs.base import BadKey, File, Spec, key_of
from devices.specs.units import Size, Time
from profiler.base.errors import InputError
from profiler.datasets.dataset import listing
from profiler.datasets.sheets import SheetRow, read_sheet
from profiler.scenario.problems import from_validation
from profiler.scenario.table.totals import LayerWork, find_totals, is_named_total
from protocol.layered.model import Operator

Amount = Annotated[float, Field(ge=0, le=1e18)]
_TELLING = ("macs", "values", "output", "output_bytes", "output_kb", "output_mb")
_SUFFIXES = {"_bytes": "B", "_kb": "kB", "_mb": "MB", "_s": "s", "_ms": "ms", "_us": "us"}
_MISSPELT = 0.75
_SIDE_TIME = re.compile(r"(device|server)(_?(time|latency).*|_[mun]?s)")
_OTHER_WORDS = {
    "name": "layer|module|node",
    "op": "type|kind|operator",
    "weights": "param",
    "device_time": "time|latency|duration",
}
"""What other tools call the keys that a row can do without."""


class LayerEntry(Spec):
    """Each layer states its work and the size of its output.

    Give the work as `macs`, or as both measured times. Give the output as `values` or as `output`.
    """

    name: str = ""
    """The results show the layer under this name."""
    op: Operator | None = None
    """The layer is this kind of operator, which sets the time of its multiply-adds. By default it
    is `conv`.
    """
    macs: Amount | None = None
    """The layer does this many multiply-adds. You can leave it out if you give both times, or if
    `op` is `pool` or `other`.
    """
    dense: bool | None = None
    """`dense: true` means the same as `op: dense`, which marks matrix products such as a
    transformer's.
    """
    weights: Amount = 0
    """The layer reads this many weights, and holds them in memory."""
    values: Annotated[int, Field(ge=1, le=10**10)] | None = None
    """The layer's output has this many values, which are sent in `transport.encoding`."""
    output_bytes: Size | None = None
    """The layer's output has this size when it is sent, whatever the encoding. If you give `values`
    too, this size is the one that is sent.
    """
    activations: Amount | None = None
    """The layer writes this many values, inside itself and as its output. By default it is
    `values`.
    """
    device_time_s: Time | None = None
    """You measured this time for the layer on the phone, at its top clock. It replaces the estimate
    from the counts.
    """
    server_time_s: Time | None = None
    """You measured this time for the layer on the server, at its top clock. It replaces the
    estimate from the counts.
    """
    is_layer: bool | None = None
    """This settles a row that looks like a total of other rows. `true` counts it as a layer, and
    `false` leaves it out.
    """
    ignored: tuple[str, ...] | None = None
    """Splitwatt sets this on the first layer, to record the columns of a CSV file that it did not
    read.
    """

    @override
    def check(self) -> None:
        if self.op and self.dense is not None and self.dense != (self.op == "dense"):
            raise BadKey("dense", f"this disagrees with `op: {self.op}`; keep only `op`")
        if self.values is None and self.output_bytes is None:
            raise ValueError(
                "a layer needs the size of its output: `values`, or `output` with a unit"
            )
        is_timed = None not in (self.device_time_s, self.server_time_s)
        if self.macs is None and self.op not in ("pool", "other") and not is_timed:
            raise ValueError(
                "a layer needs `macs` (0 if it has none), or both `device_time` and `server_time`"
            )


_KEYS = [key_of(field) for field in LayerEntry.model_fields if field != "ignored"]


def table_rows(value: Any) -> Any:
    """A file's rows take its place, so that a resolved scenario holds them."""
    if isinstance(value, list):
        return [row for row in value if not (isinstance(row, dict) and _is_left_out(row))]
    if not isinstance(value, str):
        return value
    try:
        return _read(read_sheet(TypeAdapter(File).validate_python(value), _TELLING))
    except InputError as error:
        raise ValueError(str(error)) from None


def table_notes(entries: Sequence[LayerEntry]) -> Iterator[str]:
    """What was not read of the table."""
    ignored = entries[0].ignored
    if ignored:
        yield f"The layer table's column {listing(map(repr, ignored))} is ignored."
        for key, words in _OTHER_WORDS.items():
            alike = [column for column in ignored if re.search(words, column)]
            if alike and not any(_has(entry, key) for entry in entries):
                yield f"If {alike[0]!r} gives each layer's `{key}`, rename the column to that."


def table_warnings(entries: Sequence[LayerEntry]) -> Iterator[str]:
    """On rows that look like the totals of others."""
    totals = [
        f"layer {total.position + 1} ({entries[total.position].name or 'unnamed'}) {total.reason}"
        for total in find_totals([_row(entry, entry.name) for entry in entries])
        if not entries[total.position].is_layer
    ]
    if totals:
        yield (
            f"Warning: {listing(totals, 3)}. If such a row is a total, its work is counted twice, "
            "so remove it. If it is a layer, give it `is_layer: true`."
        )


def _has(entry: LayerEntry, key: str) -> bool:
    return any(value for field, value in entry if key_of(field) == key)


def _is_left_out(cells: dict[str, Any]) -> bool:
    try:
        return "is_layer" in cells and not TypeAdapter(bool).validate_python(cells["is_layer"])
    except ValidationError:  # the row's own check reports it
        return False


def _row(entry: LayerEntry, name: str) -> LayerWork:
    work = (entry.macs or 0, entry.device_time_s or 0, entry.server_time_s or 0)
    return LayerWork(name, work, entry.weights)


def _read(lines: list[SheetRow]) -> list[LayerEntry]:
    lines = [line for line in lines if not _is_left_out(line.cells)]
    ignored = _extra_columns(lines)
    entries = [_entry(line, ignored) for line in lines]
    rows = [_row(entry, _label(line)) for entry, line in zip(entries, lines, strict=True)]
    for total in find_totals(rows):
        if total.is_certain and not entries[total.position].is_layer:
            raise _total_error(lines[total.position], total.reason)
    if ignored:
        entries[0] = entries[0].model_copy(update={"ignored": tuple(ignored)})
    return entries


def _label(line: SheetRow) -> str:
    """The row's name, though its column may be headed as another tool would."""
    for column, cell in line.cells.items():
        is_name = column == "name" or re.match(_OTHER_WORDS["name"], column)
        if is_name and isinstance(cell, str):
            return str(line.cells.get("name", cell))
    return str(line.cells.get("name", ""))


def _total_error(line: SheetRow, reason: str) -> InputError:
    return InputError(
        f"{line.place}: a row of totals would count as a layer, and this one {reason}; remove it. "
        "If it is a layer, write true for it in a column named is_layer"
    )


def _entry(line: SheetRow, ignored: list[str]) -> LayerEntry:
    if is_named_total(_label(line)) and "is_layer" not in line.cells:
        raise _total_error(line, "is named as a total")
    read = [_with_unit(name, cell) for name, cell in line.cells.items() if name not in ignored]
    cells = dict(read)
    if len(cells) < len(read):
        raise InputError(
            f"{line.place}: two columns give the same thing in different units; keep one"
        )
    try:
        return LayerEntry.model_validate(cells)
    except ValidationError as error:
        unread = f". The column {listing(map(repr, ignored))} is not read" if ignored else ""
        raise InputError(f"{line.place}: {from_validation(error, LayerEntry)}{unread}") from None


def _extra_columns(lines: list[SheetRow]) -> list[str]:
    """The columns that are no key. One that looks like a misspelt key is refused."""
    places = {column: line.place for line in reversed(lines) for column in line.cells}
    keys = {column: _with_unit(column, "")[0] for column in places}
    absent = [key for key in _KEYS if key not in (*keys.values(), "is_layer")]
    extra = sorted(column for column, key in keys.items() if key not in _KEYS)
    for column in extra:
        timed = _SIDE_TIME.fullmatch(column)
        word = f"{timed[1]}_time" if timed else keys[column]
        # `device` and `server` alone are nearly a key, but as often name a machine.
        is_quantity = any(re.match(r"\d.* [mun]?s$", str(line.cells.get(column))) for line in lines)
        if word in ("device", "server") and is_quantity:
            word += "_time"
        meant = difflib.get_close_matches(word, absent, 1, _MISSPELT)
        if meant:
            raise InputError(
                f"{places[column]}: {column}: unknown column; did you mean {meant[0]!r}? "
                "If not, give it a name that is unlike a key, and it is ignored"
            )
    return extra


def _with_unit(column: str, cell: str | float) -> tuple[str, str | float]:
    """A column may carry its unit in its name, as `device_time_ms` does."""
    for suffix, unit in _SUFFIXES.items():
        if column.endswith(suffix):
            written = f"{cell!r} {unit}" if isinstance(cell, float) else cell
            return column.removesuffix(suffix), written
    return column, f"{cell:g}" if column == "name" and isinstance(cell, float) else cell
