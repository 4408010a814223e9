"""One set of results as a document sees it: with a name, its answers, and the shape of its sweep."""

from collections.abc import Sequence
from typing import NamedTuple

from profiler.base.subsets import evenly
from profiler.report.cases import Wording
from profiler.results.answer import Answer, Candidate
from profiler.results.decision import from_verdict
from profiler.results.document import Results, answers_of, numeric_paths, subject_key, swept_paths
from profiler.results.findings import Group
from profiler.results.rows import Row, Subject
from profiler.scenario.schema import Scenario


class Panel(NamedTuple):
    """Groups that differ only in some swept paths, and the case and dataset that they share."""

    shared: Subject
    groups: list[Group]


class Run:
    """Results, and what every section needs to know about them."""

    def __init__(self, results: Results, name: str) -> None:
        self.results = results
        self.name = name
        self.scenario = Scenario.from_stored(results.scenario)
        self.wording = Wording(self.scenario)
        self.groups = results.groups()
        self.answers = answers_of(results)
        self.decision = next((answer for answer in self.answers if answer.users), None)
        self.cases = list(map(from_verdict, self.groups)) if self.decision else self.answers
        """An answer for each group. After `decide`, these are its segments, each on its own."""
        self.datasets = list(dict.fromkeys(verdict["dataset"] for verdict in results.verdicts))
        self.paths = swept_paths(results.verdicts)
        self.strategies = list(dict.fromkeys(row["strategy"] for row in results.rows))
        numeric = numeric_paths(results.verdicts)
        searched = [flip["over"] for flip in results.crossovers[:1] if flip["over"] in numeric]
        self.along = next(iter(searched + numeric), None)
        """The swept number that figures are drawn against."""
        self._rows = {subject_key(verdict): rows for verdict, rows in self.groups}

    def rows_of(self, answer: Answer) -> list[Row]:
        """The rows behind the answer for one case. A decision has none of its own."""
        return [] if answer.users else self._rows[subject_key(answer.subject)]

    def relieved(self, answer: Answer) -> list[Row]:
        """For each strategy that would keep up with more in flight, the row that needs the most."""
        rows = self.results.rows if answer.users else self.rows_of(answer)
        found = [row for row in rows if "keeps_up_with" in row]
        found.sort(key=lambda row: row["keeps_up_with"]["in_flight"])
        return list({row["strategy"]: row for row in found}.values())

    def option(self, candidate: Candidate) -> str:
        """Name a candidate, with its case if it has one."""
        return self.wording.option(candidate.strategy, candidate.case)

    def names(self, subject: Subject) -> dict[str, str]:
        """The cells that tell a case from the others. They name the dataset if there are several."""
        dataset = {"dataset": subject["dataset"]} if len(self.datasets) > 1 else {}
        return dataset | self.wording.cells(subject["case"])

    def brief(self, subject: Subject) -> str:
        """Name a case by its values alone."""
        return ", ".join(self.names(subject).values()) or subject["dataset"]

    def split_by(self, *paths: str) -> list[Panel]:
        """Gather the groups that differ only in these swept paths."""
        panels: dict[object, Panel] = {}
        for group in self.groups:
            case = group.verdict["case"]
            if all(case.get(path) is not None for path in paths):
                rest = {path: value for path, value in case.items() if path not in paths}
                shared = Subject(case=rest, dataset=group.verdict["dataset"])
                panel = panels.setdefault(subject_key(shared), Panel(shared, []))
                panel.groups.append(group)
        return list(panels.values())


def sample_of(answers: Sequence[Answer], most: int) -> list[Answer]:
    """So many cases, by dataset and then in order. Those that fail get at least half the places."""
    failing = [index for index, answer in enumerate(answers) if not answer.advised]
    working = [index for index, answer in enumerate(answers) if answer.advised]
    kept = evenly(failing, max(most // 2, most - len(working)))
    kept += evenly(working, most - len(kept))
    datasets = list(dict.fromkeys(answer.dataset for answer in answers))
    kept.sort(key=lambda index: (datasets.index(answers[index].dataset), index))
    return [answers[index] for index in kept]
