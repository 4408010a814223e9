"""The one answer that every command gives. A verdict and a decision are how it is stored."""

from dataclasses import dataclass, field
from typing import TypedDict

from profiler.results.findings import Contest, Failing, Risk, Rival
from profiler.results.metrics import METRICS, Metric
from profiler.results.rows import CaseValues, Distribution, Row, Subject

SURE = 0.95
"""An answer with a smaller chance is in doubt."""
BY_SEGMENT = "by segment"
"""In a strategy's place, this is the rule that gives each segment its own."""


@dataclass(frozen=True)
class Candidate:
    """Something that could be shipped, and how it serves the users."""

    strategy: str
    figures: dict[str, float]
    """By metric, over all users. Where servers are counted, they are at the planned load."""
    latency_s: Distribution
    users_passing: float
    """The share for whom it meets the budget at the nominal constants."""
    passes: bool | None
    """Whether it serves enough users, surely enough, within the cost. None is with no budget."""
    private: bool | None
    chance: float | None = None
    """The share of the draws in which it serves enough users."""
    draws: int | None = None
    """How many that chance rests on."""
    ranges: dict[str, list[float | None]] = field(default_factory=dict)
    """By metric and, after `decide`, of `users_passing`, `servers` and `cost_per_month`."""
    undecided: list[str] = field(default_factory=list)
    """The limits that it meets in some draws and misses in others."""
    failing: list[Failing] = field(default_factory=list)
    case: CaseValues = field(default_factory=dict)
    """Its swept values, where `decide` weighs the cases of a sweep."""
    cuts: list[int] = field(default_factory=list)
    """For `split` of a layered model, the cut in each segment."""
    threshold: float | None = None
    phones_per_server: float | None = None
    servers: int | None = None
    cost_per_month: float | None = None

    @classmethod
    def of_row(cls, row: Row, device: str = "", link: str = "") -> "Candidate":
        """For a population of one phone on one link."""
        failing = failing_in(row, device, link, 1.0)
        figures = {name: metric.of(row) for name, metric in METRICS.items()}
        return cls(
            strategy=row["strategy"],
            figures={name: figure for name, figure in figures.items() if figure is not None},
            latency_s=row["latency_s"],
            users_passing=0.0 if failing else 1.0,
            passes=row["passes"],
            private=row["private"],
            chance=row.get("chance"),
            draws=row.get("draws"),
            ranges=row.get("ranges", {}),
            undecided=row.get("undecided", []),
            failing=[failing] if failing else [],
            cuts=[row["cut"]] if row["strategy"] == "split" and "cut" in row else [],
            threshold=row.get("threshold"),
        )

    @property
    def asks_server(self) -> bool:
        """Whether it sends anything."""
        return bool(self.figures.get("sent"))

    @property
    def problems(self) -> list[str]:
        """What keeps it from working for some of the users."""
        return list(dict.fromkeys(one for failing in self.failing for one in failing["problems"]))

    @property
    def is_unusable(self) -> bool:
        """Whether it has problems, and serves nobody."""
        return bool(self.problems) and not self.users_passing

    @property
    def twin(self) -> str | None:
        """The strategy that a split amounts to, if its cut leaves the whole model on one side."""
        if self.strategy != "split" or not self.cuts or self.problems:
            return None
        if not self.asks_server:
            return "device"
        return None if any(self.cuts) else "server"

    def of(self, metric: Metric) -> float | None:
        """Its figure, or None if it has none."""
        return self.figures.get(metric.name)


def failing_in(row: Row, device: str, link: str, share: float) -> Failing | None:
    """Why a segment's row misses the budget at the nominal constants, if it does."""
    if not (row["problems"] or row["unmet"]):
        return None
    return Failing(
        device=device,
        link=link,
        share=share,
        problems=row["problems"],
        unmet={name: METRICS[name].of(row) for name in row["unmet"]},
        too_close_to_call=row.get("chance", 0) > 1 - SURE,
    )


class SegmentChoice(TypedDict):
    """What one phone on one link would choose for itself."""

    device: str
    link: str
    share: float
    choice: str | None


class NearestMiss(TypedDict):
    """The candidate that comes closest, and the limits with which it would pass."""

    strategy: str
    case: CaseValues
    require: dict[str, float]


@dataclass(frozen=True)
class Users:
    """What `decide` adds to an answer."""

    required: float
    """The share that must be served."""
    active_phones: float | None
    """At the peak."""
    most_cost: float | None
    """The limit on the cost of a month."""
    segments: list[SegmentChoice]
    rule: Candidate | None
    """Each segment with its own choice, if that serves more users than any one candidate."""
    nearest_miss: NearestMiss | None


@dataclass(frozen=True)
class Answer:
    """What to ship, and the chance that this is right."""

    case: CaseValues
    dataset: str
    candidates: list[Candidate]
    """In the scenario's order."""
    limits: dict[str, float]
    """By metric. It is empty if there is no budget."""
    confidence: float
    prefer: str
    """`cost`, `energy` or `latency`."""
    choice: Candidate | None = None
    """The preferred one of those that meet the budget."""
    lead: Candidate | None = None
    """The one to speak of first, if any works: the choice, or the one that serves the most users.

    With no budget, it is the pick if there is just one.
    """
    picks: dict[str, list[str]] = field(default_factory=dict)
    """With no budget, each winner and the metrics that it wins. Those that tie win none."""
    private: Candidate | None = None
    """Where the advice shows the input to the server, the best candidate that does not.

    It may be a strategy that the scenario does not list, and it may miss the budget.
    """
    chance: float | None = None
    """That the lead meets the budget or, with no budget, that every pick wins what it is picked for."""
    draws: int | None = None
    """How many draws the chance rests on. There are none if the run is too large, or was measured.

    It is None if none were asked for.
    """
    risks: list[Risk] = field(default_factory=list)
    """If the answer is in doubt, the unknowns that matter. The one that matters most is first."""
    rival: Rival | None = None
    contests: dict[str, Contest] = field(default_factory=dict)
    """By judged metric. `decide` holds none."""
    users: Users | None = None

    @property
    def subject(self) -> Subject:
        """The case and the dataset that it is for."""
        return Subject(case=self.case, dataset=self.dataset)

    @property
    def advised(self) -> list[Candidate]:
        """The choice or, with no budget, the picks. There are none if nothing will do."""
        if self.limits:
            return [self.choice] if self.choice else []
        return [one for one in self.candidates if one.strategy in self.picks]

    @property
    def distinct(self) -> list[Candidate]:
        """The candidates, but for a split that is not advised and is the same as another of them."""
        listed = {one.strategy for one in self.candidates}
        kept = [self.lead, *self.advised]
        return [one for one in self.candidates if one.twin not in listed or one in kept]

    @property
    def is_doubtful(self) -> bool:
        """Whether it may not hold. One that has no chance may still be marked as close."""
        if self.is_sure is not None:
            return not self.is_sure
        if self.limits:
            return bool(self.risks or (self.lead and self.lead.undecided))
        flips = [contest.get("easiest_flip") for contest in self.contests.values()]
        is_close = any(contest.get("too_close_to_call") for contest in self.contests.values())
        return is_close or any(flip["plausible"] for flip in flips if flip)

    @property
    def is_sure(self) -> bool | None:
        """Whether nearly all draws agree with the advice. None is not known."""
        if self.chance is None:
            return None
        if self.limits and not self.choice:
            return all((one.chance or 0) <= 1 - SURE for one in self.candidates)
        return self.chance >= SURE and not (self.choice and self.choice.undecided)

    @property
    def shows_input(self) -> bool:
        """Whether something that it advises lets the server see the input."""
        return not all(one.private for one in filter(None, [self.lead, *self.advised]))
