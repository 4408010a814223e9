"""The table of formats that `calibrate --from` reads, and the choice among them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from profiler.base.errors import InputError
from profiler.base.files import MAX_FILE_BYTES
from profiler.logs import llama_bench, ncnn, ort_perf, ort_profile, power, tflite
from profiler.logs.lines import TOO_LONG
from profiler.logs.records import BadLog, Reading

_HEAD_CHARACTERS = 2_000_000
_FIGURE_COLUMN = re.compile(
    r"""(?:^|[,;\t|"']) *(?:latency|energy)(?:[_ ](?:m?s|m?j))? *(?:$|[,;\t|"'(\[])""",
    re.IGNORECASE | re.MULTILINE,
)


class LogFormat(Protocol):
    """The module that reads one tool's output."""

    NAME: str

    def recognises(self, text: str, /) -> bool:
        """Whether this is a part of such a file."""

    def read(self, path: Path) -> Sequence[Reading]:
        """At least one record, unless it raises `BadLog`."""


FORMATS: tuple[LogFormat, ...] = (ort_profile, tflite, ort_perf, ncnn, llama_bench, power)
"""The first that recognises a file reads it."""
_ALL_FORMATS = (
    f"The formats read, as UTF-8 text, are: {'; '.join(one.NAME for one in FORMATS)}; "
    "a CSV file with a header that names latency_s or energy_j."
)


def format_of(path: Path) -> LogFormat | None:
    """A tool's lines may come late in a phone's whole log, so all of one is searched."""
    for size in (_HEAD_CHARACTERS, MAX_FILE_BYTES):
        text = _start(path, size)
        known = next((one for one in FORMATS if one.recognises(text)), None)
        if known or len(text) < size:
            break
    return known


def read_log(path: Path) -> Sequence[Reading] | None:
    """What a tool's log says, or None if the file is the user's own table of measurements."""
    known = format_of(path)
    if known:
        try:
            return known.read(path)
        except BadLog as error:
            place = f"{path}, line {error.line}" if error.line else path
            raise InputError(f"{place}: read as {known.NAME}, {error}. {_ALL_FORMATS}") from None
    head = _start(path, _HEAD_CHARACTERS)
    if _FIGURE_COLUMN.search(head):
        return None
    cause = "no measurements were found in it" if head.strip() else "the file is empty"
    if path.stat().st_size > MAX_FILE_BYTES:
        cause = f"no measurements were found in its start, and {TOO_LONG}"
    raise InputError(f"{path}: {cause}. {_ALL_FORMATS}")


def _start(path: Path, characters: int) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(characters).replace("\xa0", " ")
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
