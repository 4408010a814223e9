"""What studies find from many rows. docs/reference/results.md describes a verdict's main fields."""

from typing import Any, NamedTuple, NotRequired, TypedDict, cast

from profiler.results.rows import CaseValues, Row, Subject, Timing

TIE = "tie"
NONE = "none"
"""In a winner's place, these say that the best two cannot be told apart, or that nothing works."""
NO_EFFECT = "no effect"


class EasiestFlip(TypedDict):
    """The smallest error in one constant that would unseat a winner."""

    constant: str
    factor: float
    plausible: bool
    """Whether that factor is inside the constant's range."""
    basis: str | None
    """How the constant is known."""
    to: str | None
    """The strategy that would then win."""


class Doubt(TypedDict):
    """A rival that wins in some draws, and what would settle it."""

    rival: str
    measure: list[Timing]
    """The times to measure."""
    powers: list[str]
    """The paths of the other constants to measure."""


class Loss(TypedDict):
    """The most accurate rival of a contest's best, and the accuracy of each."""

    rival: str
    own: float
    theirs: float


class Contest(TypedDict):
    """Who wins in one metric, and how many times better than the runner-up."""

    winner: str
    best: str | None
    runner_up: str | None
    ratio: float | None
    chance: NotRequired[float]
    """The share of the draws in which `best` is the best."""
    too_close_to_call: NotRequired[bool]
    """Whether that chance is under 95%."""
    doubt: NotRequired[Doubt]
    less_accurate: NotRequired[Loss]
    easiest_flip: NotRequired[EasiestFlip | None]


def picks_of(contests: dict[str, Contest]) -> dict[str, list[str]]:
    """Each winner, with the metrics that it wins. If all are ties, those that tie win none."""
    picks: dict[str, list[str]] = {}
    for metric, held in contests.items():
        if held["winner"] not in (TIE, NONE):
            picks.setdefault(held["winner"], []).append(metric)
    tied = (contests["energy"]["best"], contests["energy"]["runner_up"])
    return picks or {name: [] for name in tied if name}


class Risk(TypedDict):
    """An unknown that could change the answer."""

    what: str
    """Its plain name."""
    users_lost: float
    """The share of the users who would newly miss the budget at the bad end of its range."""
    measure: str
    """How to settle it, in words."""
    constant: str | None
    """Its path in a scenario of one phone on one link."""
    setting: str | None
    """What `--set` takes to give it exactly, at its present value, as in `link.rtt=21ms`."""
    timing: Timing | None
    """If it is a model's time, the measurement that would make it exact."""
    probe: NotRequired[str]
    """If `profiler probe` measures it, the catalogue link to give as `--like`."""


class Rival(TypedDict):
    """A candidate that also passes, and that would be preferred to the choice in some draws."""

    strategy: str
    case: CaseValues
    metric: str
    chance: float
    """The share of the draws in which it is the better in that metric."""
    what: str | None
    """The plain name of the unknown that matters most, if one stands out."""


class Failing(TypedDict):
    """A segment in which a candidate misses the budget."""

    device: str
    link: str
    share: float
    problems: list[str]
    unmet: dict[str, float | None]
    """Its figure for each limit that it misses."""
    too_close_to_call: bool
    """Whether it meets them all in enough draws to leave that in doubt."""


class Verdict(Subject):
    """An `Answer` for one phone on one link, as results.json holds it."""

    strategies: list[str]
    latency: Contest
    energy: Contest
    choice: str | None
    lead: str | None
    picks: dict[str, list[str]]
    limits: dict[str, float]
    confidence: float
    prefer: str
    chance: float | None
    draws: int | None
    risks: list[Risk]
    rival: Rival | None
    private: dict[str, Any] | None


class Group(NamedTuple):
    """A verdict, and the rows that it judges."""

    verdict: Verdict
    rows: list[Row]


class Flip(TypedDict):
    """A point along a setting at which the winner changes. With no such point, `at` is None."""

    over: str
    """The setting's path."""
    searched: list[float]
    """The two ends of the search."""
    range: list[float | None] | None
    """The 5th and 95th percentile of `at`. An end beyond the search is None."""
    at: float | None
    """The lowest value at which `above` wins, and `below` no longer does."""
    below: str
    above: str
    confirmed: bool | None
    """Whether simulating on both sides gave those winners."""
    because: str | None
    """The problem that causes the flip. With no flip, what keeps the loser behind, or `no effect`."""
    range_constants: NotRequired[list[str | None]]
    """For each end of the range, the unknown that moves it most."""


class Crossover(Subject, Flip):
    """A flip between `device` and another strategy."""

    strategy: str
    metric: str


class CutPlace(TypedDict):
    """Where a layered model is cut, and how much crosses there."""

    cut: int
    after: str
    """The name of the phone's last layer."""
    sent_bytes: int


class PricedCut(CutPlace):
    """A cut with its predicted figures."""

    latency_s: float | None
    energy_j: float | None
    problems: list[str]
    passes: bool | None
    pareto: bool
    """Whether no other cut is better in both latency and energy."""


class Move(TypedDict):
    """A point along a setting at which the best cut changes."""

    over: str
    metric: str
    at: float
    below: int
    above: int


class Cuts(Subject):
    """Every cut of a layered model, the best for each metric, and where the best moves."""

    cuts: list[PricedCut]
    best: dict[str, int]
    moves: list[Move] | None
    is_bluetooth: NotRequired[bool]
    """The moves were then sought along the connection interval."""


class FrontPoint(TypedDict):
    """A strategy, or a cascade at one threshold, with its accuracy and its cost."""

    strategy: str
    threshold: float | None
    offloaded: float | None
    accuracy: float | None
    latency_s: float | None
    energy_j: float | None
    problems: list[str]
    passes: bool | None
    on_front: list[str]
    """The metrics in which no other point is as accurate for less."""


class Front(Subject):
    """What accuracy costs in one case."""

    points: list[FrontPoint]
    best: FrontPoint | None
    """The one that would be chosen."""
    required: float | None
    """The accuracy that the budget asks for."""
    inputs: int
    """How many inferences each accuracy is over."""


class FailedCase(Subject):
    """A case that has no rows, and why."""

    error: str


class Span(NamedTuple):
    """A named stretch of an inference's time."""

    name: str
    start_s: float
    end_s: float


class Pulse(NamedTuple):
    """Energy that one part of the phone uses evenly over a stretch of time. Pulses may overlap."""

    part: str
    start_s: float
    end_s: float
    joules: float


class Timeline(Subject):
    """One inference's steps and power. In a stored file, spans and pulses are plain lists."""

    strategy: str
    phones: int
    took_s: float
    until_s: float
    """When the next inference starts."""
    energy_j: float
    failure: str | None
    steps: list[Span]
    power: list[Pulse]
    tail_left: list[Pulse]
    """The radio's tail after `until_s`, which this inference does not pay for."""


class WinnerMap(Subject):
    """Who is predicted to win over two settings, as [y][x] for each judged metric."""

    over: list[str]
    """The paths of the settings, whose values are `x` and `y`."""
    x: list[float]
    y: list[float]
    here: list[float]
    """The case's own two values."""
    simplified: bool
    """Whether it was predicted for one phone on a steady link, unlike the run itself."""
    latency: list[list[str]]
    energy: list[list[str]]


def winners_in(found: WinnerMap, metric: str) -> list[list[str]] | None:
    """Return a map's winners in the metric of this name, if it has them."""
    return cast(list[list[str]] | None, found.get(metric))


def tail_share(timeline: Timeline) -> float:
    """Return the share of an inference's energy that went on the radio's tail."""
    pulses = [Pulse(*pulse) for pulse in timeline["power"]]
    tail_j = sum(pulse.joules for pulse in pulses if pulse.part == "radio_tail")
    return tail_j / timeline["energy_j"] if tail_j else 0.0
