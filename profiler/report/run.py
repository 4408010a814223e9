"""One set of results as a report sees it: with a name, its wording, and the shape of its sweep."""

from typing import NamedTuple

from profiler.report.cases import Wording
from profiler.results.decision import Decision
from profiler.results.document import Results, numeric_paths, subject_key, swept_paths
from profiler.results.findings import Group
from profiler.results.metrics import JUDGED
from profiler.results.rows import Subject
from profiler.scenario.schema import Scenario
from profiler.studies.judging.recommending import recommendations


class Panel(NamedTuple):
    """Groups that differ only in some swept paths, and the case and dataset that they share."""

    shared: Subject
    groups: list[Group]


class Run:
    """Results, and what every section of a report needs to know about them."""

    def __init__(self, results: Results, name: str, decision: Decision | None = None) -> None:
        self.results = results
        self.decision = decision
        self.name = name
        self.scenario = Scenario.from_stored(results.scenario)
        self.wording = Wording(self.scenario)
        self.groups = results.groups()
        self.datasets = list(dict.fromkeys(verdict["dataset"] for verdict in results.verdicts))
        self.paths = swept_paths(results.verdicts)
        self.strategies = list(dict.fromkeys(row["strategy"] for row in results.rows))
        self.found = recommendations(results, self.scenario)
        self.metrics = [
            metric
            for metric in JUDGED
            if all(metric.name in verdict for verdict in results.verdicts)
        ]
        """Those that get pictures. Results of an earlier release may lack the newer ones."""
        numeric = numeric_paths(results.verdicts)
        searched = [flip["over"] for flip in results.crossovers[:1] if flip["over"] in numeric]
        self.along = next(iter(searched + numeric), None)
        """The swept number that figures are drawn against."""

    def brief(self, subject: Subject) -> str:
        """Name a case by its values alone. The dataset is named only if the run has several."""
        values = [self.wording.value(path, value) for path, value in subject["case"].items()]
        is_named = len(self.datasets) > 1 or not values
        return ", ".join([subject["dataset"], *values] if is_named else values)

    def heading(self, subject: Subject, most: int) -> str:
        """Name a case in full if that takes no more than so many characters, or else briefly."""
        full = self.wording.subject(subject)
        return full if len(full) <= most else self.brief(subject)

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


def shown_of(shown: int, total: int, noun: str, rest: str = "results.csv has all rows") -> str:
    """Return a sentence that owns up to a cap, if there was one."""
    if shown >= total:
        return ""
    return f" Only {shown:,} of the {total:,} {noun} are shown; {rest}."
