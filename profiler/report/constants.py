"""A machine's or a link's constants with their sources, as rows and in a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from rich.text import Text

from devices.specs.base import Entry, Source, Spec, key_of
from devices.specs.link import BLUETOOTH_KEYS, Link
from devices.specs.machine import ClockStep
from devices.specs.units import CLOCK, POWER
from profiler.report.terminal import Printed, Styled

_HEADERS = ("constant", "value", "basis", "range")
_NOT_CONSTANTS = {*Entry.model_fields, "aliases", "calibration", "taken_s"}
_WIFI_ONLY = ("standard", "width", "streams", "power_save", "sleep_after", "beacon")
_WIDEST = 31
"""A cell that is longer than this, such as a trace's path, does not widen its column."""
_LEGEND = (
    "The range gives the plausible values, as multiples of the value. "
    "A source covers the constants between it and the blank line above it."
)


class Listed(NamedTuple):
    """A constant as it is shown."""

    path: str
    value: Any
    """In SI units. A clock step is its clock and its power."""
    text: str
    source: Source | None
    given: bool
    """Whether a file gives it. Otherwise it is a default."""

    @property
    def basis(self) -> str:
        """How the value is known."""
        if self.source:
            return self.source.basis
        return "given" if self.given else "default"

    @property
    def citation(self) -> str | None:
        """Where the value comes from."""
        return self.source.source if self.source else None

    @property
    def cells(self) -> dict[str, str]:
        """All but its citation, by the heading of the column."""
        ends = self.source.range if self.source else None
        span = "x{:g}-{:g}".format(*ends) if ends else ""
        return dict(zip(_HEADERS, (self.path, self.text, self.basis, span), strict=True))

    def to_json(self) -> dict[str, Any]:
        """Return it as `devices show --json` gives it."""
        return {
            "path": self.path,
            "value": self.value,
            "text": self.text,
            "basis": self.basis,
            "range": self.source.range if self.source else None,
            "source": self.citation,
        }


def constants(entry: Entry) -> list[Listed]:
    """List all that the file gives, and the defaults that have an effect."""

    def walk(node: Any, written: Any, path: str, given: bool) -> Iterator[Listed]:
        if isinstance(node, ClockStep):
            step = {"clock": node.clock_hz, "power": node.power_w}
            text = f"{POWER.write(node.power_w)} at {CLOCK.write(node.clock_hz)}"
            yield Listed(path, step, text, entry.source_of(path), given)
        elif isinstance(node, Spec):
            for field, child in node:
                if field not in _NOT_CONSTANTS:
                    key = key_of(field)
                    child_path = f"{path}.{key}".lstrip(".")
                    yield from walk(child, written[key], child_path, field in node.model_fields_set)
        elif isinstance(node, tuple) and all(isinstance(item, Spec) for item in node):
            for index, item in enumerate(node):
                yield from walk(item, written[index], f"{path}.{index}", given)
        elif node is not None and (given or node):
            value = node if isinstance(node, int | float | tuple) else written
            source = entry.source_of(path) if given else None
            yield Listed(path, value, _text(node, written), source, given)

    unused: list[str] = []
    if isinstance(entry, Link):
        unused += _WIFI_ONLY if entry.mcs is None else ()
        unused += ("vary",) if entry.spread is None else ()
        unused += ("queue",) if entry.events else BLUETOOTH_KEYS
    found = walk(entry, entry.model_dump(mode="json", by_alias=True), "", True)
    return [constant for constant in found if constant.path not in unused]


def _text(value: object, written: Any) -> str:
    if isinstance(value, bool):
        return str(written).lower()
    if not isinstance(value, tuple):
        return str(written)
    if len(value) == 1:
        return str(written[0])
    return f"{written[0]} to {written[-1]} ({len(value)})"


def constant_lines(constants: Sequence[Listed]) -> Iterator[Printed]:
    """Set the constants in columns. Sources go between the rows, so as to fit 80 columns."""
    columns = zip(_HEADERS, *(one.cells.values() for one in constants), strict=True)
    widths = [max(len(cell) for cell in column if len(cell) <= _WIDEST) for column in columns]

    def padded(cells: Iterable[str]) -> str:
        return "  ".join(map(str.ljust, cells, widths)).rstrip()

    yield Text(f"{_LEGEND}\n")
    yield Styled(padded(_HEADERS), "bold")
    for citation, cited in groupby(constants, lambda one: one.citation):
        yield ""
        yield from (padded(one.cells.values()) for one in cited)
        if citation:
            yield Styled(f"Source: {citation}", "dim", indent=4)
