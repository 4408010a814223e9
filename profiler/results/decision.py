"""What `decide` finds. docs/how-to/what-to-ship.md has the meanings."""

from typing import NotRequired, TypedDict

from profiler.results.document import JsonObject
from profiler.results.rows import Distribution

FORMAT_VERSION = 1
FILE_NAME = "decision.json"


class Failing(TypedDict):
    """A segment in which a strategy misses the budget."""

    device: str
    link: str
    share: float
    problems: list[str]
    unmet: dict[str, float | None]
    """Its figure for each requirement that it misses."""
    too_close_to_call: NotRequired[bool]
    """Whether the known error of an estimate could make it meet them all."""


class Plan(TypedDict):
    """One strategy for all users, or a rule that gives each segment its own."""

    strategy: str
    users_passing: float
    passes: bool
    latency_s: Distribution
    """Of all users' completed inferences together."""
    energy_j: float | None
    battery_per_day: float | None
    dropped: float
    phones_per_server: float | None
    servers: int | None
    cost_per_month: float | None
    failing: list[Failing]
    cuts: NotRequired[list[int]]
    """For `split` of a layered model, the cut in each segment."""


class SegmentChoice(TypedDict):
    """The strategy that meets the budget on the least energy, for one phone on one link."""

    device: str
    link: str
    share: float
    choice: str | None


class NearestMiss(TypedDict):
    """The strategy that comes closest, and the limits with which it would pass."""

    strategy: str
    require: dict[str, float]


class Risk(TypedDict):
    """A constant, and the share of users who would newly fail at the bad end of its range."""

    what: str
    users_lost: float
    measure: str


class Decision(TypedDict):
    """The whole answer."""

    version: int
    choice: str | None
    strategies: list[Plan]
    segments: list[SegmentChoice]
    rule: Plan | None
    """Each segment with its own choice, if that serves more users than any one strategy."""
    nearest_miss: NearestMiss | None
    survives: bool | None
    risks: list[Risk]
    """The greatest first."""
    users_required: float
    active_phones: float | None
    """At the peak."""
    notes: list[str]
    scenario: JsonObject
