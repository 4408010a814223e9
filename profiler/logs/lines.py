"""What the readers of printed logs share."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from profiler.base.files import MAX_FILE_BYTES
from profiler.logs.records import BadLog

NUMBER = r"\d+(?:\.\d+)?(?:e[-+]\d\d)?(?![\d.,]?\d)"
"""As C++ prints one. It does not match the start of a number that has a comma in it."""
COLOUR = re.compile(r"\x1b\[[\d;]*m")
TOO_LONG = f"a log may have {MAX_FILE_BYTES // 10**6} MB; keep only the part with the tool's lines"
_LOGCAT = re.compile(
    r"[\d:. +-]{0,40}?(?:(\d+)[ -]+\d+ +)?[VDIWEF][ /][^:(]{1,80}(?:\( *(\d+)\))? *: ?"
)
"""What logcat puts before a message, in its formats threadtime, time, brief and tag."""


class LogLine(NamedTuple):
    """One line of a log."""

    number: int
    text: str
    process: str | None
    """That printed it, if it came through logcat."""


def printed_by(path: Path, recognises: Callable[[str], bool]) -> list[LogLine]:
    """A tool's lines, without colours and logcat's prefixes.

    A phone's other processes run models too, and may print any bytes, so their lines are left out.
    """
    if path.stat().st_size > MAX_FILE_BYTES:
        raise BadLog(TOO_LONG)
    content = COLOUR.sub("", path.read_text(encoding="utf-8-sig", errors="replace"))
    processes: dict[str | None, list[LogLine]] = {}
    for number, text in enumerate(content.split("\n"), 1):
        prefix = _LOGCAT.match(text)
        process = (prefix[1] or prefix[2] or "") if prefix else None
        message = text[prefix.end() :] if prefix else text
        processes.setdefault(process, []).append(LogLine(number, message, process))
    kept = []
    for process, lines in processes.items():
        if not process or recognises("\n".join(line.text for line in lines)):
            kept += lines
    return sorted(kept)


def lines_of(path: Path, recognises: Callable[[str], bool]) -> list[LogLine]:
    """Those of a tool's lines that are not blank, with single spaces between their words."""
    lines = (line for line in printed_by(path, recognises) if line.text.strip())
    return [line._replace(text=" ".join(line.text.split())) for line in lines]


def first(lines: Iterable[LogLine], pattern: str | re.Pattern[str]) -> re.Match[str] | None:
    """The first match in any of the lines."""
    search = re.compile(pattern).search
    return next(filter(None, (search(line.text) for line in lines)), None)


def field(lines: Iterable[LogLine], pattern: str | re.Pattern[str]) -> str | None:
    """What the pattern's group holds, in its first match."""
    found = first(lines, pattern)
    return found[1] if found else None


def figure(lines: Iterable[LogLine], pattern: str, scale: float = 1) -> float | None:
    """The first number that stands where the pattern has `#`, times the scale."""
    found = field(lines, pattern.replace("#", f"({NUMBER})"))
    return float(found) * scale if found else None
