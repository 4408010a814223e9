"""How one set of results differs from another."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

from profiler.results.document import Results, subject_key
from profiler.results.metrics import Metric
from profiler.results.rows import Row, Subject


class RowPair(NamedTuple):
    """Two rows with the same case, dataset and strategy."""

    first: Row
    other: Row

    def difference(self, metric: Metric) -> float | None:
        """Return how far the other figure is above the first, as a share of the first."""
        first = metric.of(self.first)
        other = metric.of(self.other)
        return other / first - 1 if first and other is not None else None


class Differences(NamedTuple):
    """The differences of many pairs in one metric, as shares."""

    lowest: float
    highest: float
    median_size: float


class Agreement(NamedTuple):
    """Of the cases that have a contest in both sets, how many have the same winner."""

    same: int
    cases: int


def pair_rows(first: Results, other: Results) -> list[RowPair]:
    """RowPair the rows that both sets have, in the order of the first."""
    firsts = {_key(first, row, row["strategy"]): row for row in first.rows}
    others = {_key(other, row, row["strategy"]): row for row in other.rows}
    return [RowPair(row, others[key]) for key, row in firsts.items() if key in others]


def differences(pairs: Sequence[RowPair], metric: Metric) -> Differences | None:
    """Sum up the differences, or return None if no pair has both figures."""
    found = [pair.difference(metric) for pair in pairs]
    shares = [share for share in found if share is not None]
    if not shares:
        return None
    return Differences(min(shares), max(shares), statistics.median(map(abs, shares)))


def agreement(first: Results, other: Results, metric: Metric) -> Agreement:
    """Count the cases in which the same strategies compete, and those that have the same winner."""
    others = {_key(other, one, *one["strategies"]): one for one in other.verdicts}
    agreed = []
    for verdict in first.verdicts:
        counterpart = others.get(_key(first, verdict, *verdict["strategies"]))
        if counterpart and len(verdict["strategies"]) > 1:
            winner = metric.contest_in(verdict)["winner"]
            agreed.append(winner == metric.contest_in(counterpart)["winner"])
    return Agreement(same=sum(agreed), cases=len(agreed))


def _key(results: Results, item: Subject, *strategies: str) -> tuple[str, ...]:
    """With no datasets, `dataset` is only the model's name, which a renamed file changes."""
    case, dataset = subject_key(item)
    has_datasets = results.scenario.get("datasets") or "datasets" in item["case"]
    return case, dataset if has_datasets else "", *strategies
