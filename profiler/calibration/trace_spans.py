"""What a user says of a power trace, with the flags --span, --idle and --inferences."""

from typing import Literal, NamedTuple

from devices.specs.units import POWER, TIME
from profiler.base.errors import InputError


class TraceSpan(NamedTuple):
    """A part of a trace, in seconds from its first sample."""

    start_s: float
    end_s: float

    def __str__(self) -> str:
        return f"{self.start_s:g}s..{self.end_s:g}s"

    @property
    def length_s(self) -> float:
        """How long it lasts."""
        return self.end_s - self.start_s


class Recording(NamedTuple):
    """What the user says of a trace. None stands for what they do not say."""

    span: TraceSpan | None = None
    """When the model ran."""
    idle: TraceSpan | float | None = None
    """When the phone was at rest, or its watts then."""
    inferences: int | Literal["nonstop"] | None = None
    """How many the span holds."""

    @property
    def is_given(self) -> bool:
        """Whether they say anything."""
        return self != Recording()


def recording_of(span: str | None, idle: str | None, inferences: str | None) -> Recording:
    """The flags' values, checked."""
    return Recording(
        span=None if span is None else _span(span, "--span"),
        idle=None if idle is None else _idle(idle),
        inferences=None if inferences is None else _count(inferences),
    )


def _span(text: str, flag: str) -> TraceSpan:
    start, dots, end = text.partition("..")
    if not dots:
        raise InputError(f"{flag} {text}: write two times, as in 10s..40s")
    try:
        span = TraceSpan(TIME.parse(start), TIME.parse(end))
    except ValueError as error:
        raise InputError(f"{flag} {text}: {error}") from None
    if span.length_s <= 0:
        raise InputError(f"{flag} {text}: it must end after it starts")
    return span


def _idle(text: str) -> TraceSpan | float:
    if ".." in text:
        return _span(text, "--idle")
    try:
        return POWER.parse(text)
    except ValueError as error:
        raise InputError(f"--idle {text}: {error}; or give two times, as in 0s..8s") from None


def _count(text: str) -> int | Literal["nonstop"]:
    if text == "nonstop":
        return "nonstop"
    if not (text.isdecimal() and len(text) < 13 and int(text)):
        raise InputError(f"--inferences {text}: give a whole number above zero, or `nonstop`")
    return int(text)
