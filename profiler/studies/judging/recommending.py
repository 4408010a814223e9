"""What to do in one case, and how sure that is. It needs only the stored results."""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from profiler.base.picking import spread
from profiler.results.document import Results
from profiler.results.findings import NONE, TIE, Contests, EasiestFlip, Group
from profiler.results.metrics import DECIDING, METRICS, Metric, contests_of, limits_of
from profiler.results.rows import CaseValues, Row
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import setting_at, with_value
from profiler.studies.judging.verdicts import contests, distinct, within_noise_of_limit

ACCURACY = METRICS["accuracy"]
_NOTABLE_LOSS = 0.01
"""A winner that is this much less accurate than a rival is only one side of a trade-off."""
_CLEAR_LEAD = 1.25
"""A search for a flip also finds none where prediction and simulation disagree on a narrow lead."""


class Sureness(IntEnum):
    """How well a recommendation stands up to what may be wrong. Lower is less sure."""

    CLOSE = 0
    """Chance, or the known error of an estimate, could overturn it."""
    FRAGILE = 1
    """One constant could overturn it from inside its plausible range."""
    UNTESTED = 2
    IN_RANGE = 3
    """It holds across the known errors of the model's time and power."""
    FIRM = 4
    """No one constant overturns it from inside its plausible range."""


class Margin(NamedTuple):
    """A row's figure against one limit of the budget."""

    metric: Metric
    figure: float | None
    limit: float
    use: float
    """The share of the limit that it uses. Over 1, it misses."""


class Flip(NamedTuple):
    """The easiest flip of the contest in one metric."""

    metric: Metric
    flip: EasiestFlip


class Recommendation(NamedTuple):
    """What to do in one case."""

    group: Group
    limits: dict[Metric, float]
    picks: dict[str, list[Metric]]
    """The strategies to choose from, and what each is best in. It is empty if none will do.

    With a budget there is one at most. Without one, several are a trade-off or a tie.
    """
    contests: Contests
    """Among the strategies that meet the budget, or among all if none does or there is none."""
    nearest: Row | None = None
    """If no strategy meets the budget, the one that works and comes closest."""

    @property
    def chosen(self) -> Row | None:
        """The row of the one strategy to choose, if there is just one."""
        if len(self.picks) != 1:
            return None
        return next(row for row in self.group.rows if row["strategy"] in self.picks)

    @property
    def margins(self) -> list[Margin]:
        """Those of the chosen or the nearest strategy. The tightest comes first."""
        row = self.chosen or self.nearest
        return margins_of(row, self.limits) if row else []

    @property
    def hopeful(self) -> list[Row]:
        """The rows that miss the budget, but may really meet it and would then be chosen."""
        price = DECIDING.of(self.chosen) if self.chosen else None
        return [
            row
            for row in distinct(self.group.rows)
            if row["unmet"]
            and not row["problems"]
            and set(row["unmet"]) <= set(unsettled(row, self.limits))
            and (price is None or (DECIDING.of(row) or 0) < price)
        ]

    @property
    def doubted(self) -> list[Metric]:
        """The metrics that decide, and whose winner the error of an estimate could change."""
        return [one for one in self._deciding if one.contest_in(self.contests).get("doubt")]

    @property
    def flip(self) -> Flip | None:
        """The constant that would most easily change the choice. A plausible one goes first."""
        passing = {row["strategy"] for row in self.group.rows if row["passes"] is not False}
        found = []
        for metric in self._deciding:
            contest = metric.contest_in(self.group.verdict)
            flip = contest.get("easiest_flip")
            if flip and {contest["best"], flip.get("to", contest["runner_up"])} <= passing:
                found.append(Flip(metric, flip))
        return min(found, key=_difficulty, default=None)

    @property
    def sureness(self) -> Sureness:
        """Only a contest is tested against every constant. A budget has only the rows' ranges."""
        row = self.chosen or self.nearest
        if self.doubted or self.hopeful or (self.chosen and unsettled(self.chosen, self.limits)):
            return Sureness.CLOSE
        flip = self.flip
        if flip and flip.flip["plausible"]:
            return Sureness.FRAGILE
        if not self.limits and self._deciding and all(map(self._was_tested, self._deciding)):
            return Sureness.FIRM
        if self.limits:
            ranges = row.get("ranges", {}) if row else {}
            is_ranged = any(metric.name in ranges for metric in self.limits)
        else:
            held = [metric.contest_in(self.contests) for metric in self._deciding]
            is_ranged = bool(held) and all("too_close_to_call" in contest for contest in held)
        return Sureness.IN_RANGE if is_ranged else Sureness.UNTESTED

    @property
    def _deciding(self) -> list[Metric]:
        """The metrics in which a pick has beaten a rival."""
        held = contests_of(self.contests)
        won = [metric for metrics in self.picks.values() for metric in metrics]
        return [metric for metric in won if metric in held and held[metric]["runner_up"]]

    def _was_tested(self, metric: Metric) -> bool:
        contest = metric.contest_in(self.group.verdict)
        if "easiest_flip" not in contest:
            return False
        return bool(contest["easiest_flip"]) or (contest["ratio"] or math.inf) > _CLEAR_LEAD


def recommendations(results: Results, scenario: Scenario) -> list[Recommendation]:
    """Make one for each case and dataset."""
    return [
        recommend(group, _limits_in(scenario, group.verdict["case"])) for group in results.groups()
    ]


def recommend(group: Group, limits: dict[Metric, float]) -> Recommendation:
    """With a budget, the pick is the verdict's choice. Without one, each winner is a pick."""
    verdict, rows = group
    choice = verdict["choice"]
    if not choice:
        return Recommendation(group, {}, _winners(verdict), verdict)
    if choice == NONE:
        working = [row for row in distinct(rows) if not row["problems"]]
        nearest = min(working, key=lambda row: margins_of(row, limits)[0].use, default=None)
        return Recommendation(group, limits, {}, verdict, nearest)
    passing = [row for row in rows if row["passes"]]
    among = verdict if len(passing) == len(rows) else contests(passing)
    return Recommendation(group, limits, {choice: [DECIDING]}, among)


def telling_cases(found: Sequence[Recommendation], most: int) -> list[Recommendation]:
    """Pick so many cases in their order. Those that fail get at least half the places."""
    failing = [index for index, one in enumerate(found) if not one.picks]
    working = [index for index, one in enumerate(found) if one.picks]
    kept = spread(failing, max(most // 2, most - len(working)))
    kept += spread(working, most - len(kept))
    return [found[index] for index in sorted(kept)]


def margins_of(row: Row, limits: dict[Metric, float]) -> list[Margin]:
    """Set a row against each limit. The tightest comes first."""
    margins = [
        Margin(metric, metric.of(row), limit, metric.use_of(row, limit))
        for metric, limit in limits.items()
    ]
    return sorted(margins, key=lambda margin: -margin.use)


def unsettled(row: Row, limits: dict[Metric, float]) -> Sequence[str]:
    """Name the limits that an estimate's error, or chance, could put on the row's other side."""
    names = list(row.get("undecided", ()))
    if within_noise_of_limit(row):
        names.append("latency_p95")
    accuracy = row["accuracy"]
    if ACCURACY in limits and accuracy is not None:
        required = limits[ACCURACY]
        deviation = math.sqrt(required * (1 - required) / max(row["completed"], 1))
        if abs(accuracy - required) < 2 * deviation:
            names.append(ACCURACY.name)
    return list(dict.fromkeys(names))


def _winners(verdict: Contests) -> dict[str, list[Metric]]:
    """If every contest is a tie, the strategies that tie are picked, each as best in nothing."""
    picks: dict[str, list[Metric]] = {}
    held = contests_of(verdict)
    for metric, contest in held.items():
        if contest["winner"] not in (TIE, NONE):
            picks.setdefault(contest["winner"], []).append(metric)
    if not picks:
        tied = DECIDING.contest_in(verdict)
        return {name: [] for name in (tied["best"], tied["runner_up"]) if name}
    losses = [contest["less_accurate"] for contest in held.values() if "less_accurate" in contest]
    notable = [loss for loss in losses if loss["theirs"] - loss["own"] >= _NOTABLE_LOSS]
    if notable:
        picks.setdefault(notable[0]["rival"], []).append(ACCURACY)
    return picks


def _difficulty(found: Flip) -> tuple[bool, float]:
    return not found.flip["plausible"], abs(math.log(found.flip["factor"]))


def _limits_in(scenario: Scenario, case: CaseValues) -> dict[Metric, float]:
    """A case holds a swept limit in SI units, and a swept `require` as it was written."""
    if "require" in case:
        whole = setting_at(scenario, "require").parse(case["require"])
        scenario = with_value(scenario, "require", whole, check=False)
    for path, value in case.items():
        if path.startswith("require."):
            scenario = with_value(scenario, path, value, check=False)
    return limits_of(scenario.require)
