"""A scenario's cases, crossovers and moves of the best cut, in words and with their units."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from profiler.report.names import plain_name, setting_name
from profiler.report.numbers import rounded
from profiler.results.findings import NO_EFFECT, NONE, TIE, Crossover, Move
from profiler.results.metrics import METRICS, limits_of
from profiler.results.rows import CaseValues, Subject
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import setting_at, with_value

_CLOSE = 4
"""Flips lie close together if the last is less than this many times the first."""
_MOST_VARIANTS = 20
_NOUNS = {
    "model.hidden": "{} neurons",
    "dataset.features": "{} features",
    "workload.phones": "{} phones",
    "link.rtt": "an RTT of {}",
    "link.up": "{} up",
    "link.down": "{} down",
    "workload.interval": "an interval of {}",
    "device.clock": "a clock of {}",
}
_CAUSES = {
    "download": "the way back from the server takes too long",
    "upload": "the way to the server takes too long",
    "wake": "waking the radio takes too long",
    "connect": "opening the connection takes too long",
    "radio_tail": "the radio stays awake after each exchange",
    "radio_promotion": "the radio must be woken for each exchange",
    "radio_receive": "the reply takes more energy to receive than to compute",
    "radio_transmit": "the request takes too much energy to send",
    "decode": "the reply takes longer to decode than to compute",
    "load": "loading the weights takes longer than the exchange",
}


class Passage(NamedTuple):
    """Sentences about one case and dataset."""

    subject: str
    sentences: list[str]


class Wording:
    """Puts cases into words. It knows the units of a scenario's settings."""

    def __init__(self, scenario: Scenario) -> None:
        self._has_limits = bool(limits_of(scenario.require))
        # A path may exist only in a link or a model that is swept in.
        self._variants = [scenario]
        for grid in scenario.sweep:
            for path in grid.keys() & {"device", "link", "server", "model", "server_model"}:
                setting = setting_at(scenario, path)
                for raw in grid[path][:_MOST_VARIANTS]:
                    self._variants.append(with_value(scenario, path, setting.parse(raw)))

    def value(self, path: str, value: object) -> str:
        """Write a setting's value with its unit."""
        for scenario in self._variants:
            try:
                return setting_at(scenario, path).show(value)
            except SettingError:
                continue
        return str(value)

    def case(self, values: CaseValues) -> str:
        """Name a case, as in "hidden 100, rtt 20 ms"."""
        return ", ".join(
            f"{setting_name(path)} {self.value(path, value)}" for path, value in values.items()
        )

    def case_cells(self, values: CaseValues, paths: Sequence[str]) -> list[str]:
        """Write a case as a table's cells, one for each of the paths."""
        return [self.value(path, values[path]) if path in values else "" for path in paths]

    def subject(self, item: Subject) -> str:
        """Name a dataset and its case, as in "digits (hidden 100)"."""
        if not item["case"]:
            return str(item["dataset"])
        return f"{item['dataset']} ({self.case(item['case'])})"

    def point(self, path: str, value: float | None) -> str:
        """Name a point along a setting, as in "an RTT of 20 ms"."""
        return _noun(path, self.value(path, value))

    def where(self, path: str, values: str) -> str:
        """Place something at values of a setting, as in "on pixel4" or "with 25 phones"."""
        if path in ("device", "link", "server"):
            return f"on {values}"
        return f"with {_noun(path, values)}"

    def crossovers(
        self, crossovers: Iterable[Crossover], *, brief: bool = False
    ) -> Iterator[Passage]:
        """Give each case and dataset a sentence for each strategy and metric.

        If `brief`, flips that lie close together are told as one stretch.
        """
        for subject, found in groupby(crossovers, self.subject):
            searches = groupby(found, lambda flip: (flip["strategy"], flip["metric"]))
            sentences = [self._search(list(flips), brief) for _, flips in searches]
            yield Passage(subject, sentences)

    def moves(self, moves: Iterable[Move]) -> Iterator[str]:
        """Say how the best cut changes along each setting, for each metric."""
        passing = " (of those that pass, if any do)" if self._has_limits else ""
        for (path, metric), found in groupby(moves, lambda move: (move["over"], move["metric"])):
            steps = list(found)
            first = steps[0]["below"]
            later = ", ".join(
                f"{move['above']} from {self.value(path, move['at'])}" for move in steps
            )
            yield f"As {plain_name(path)} rises, the best cut for {metric}{passing} is {first}, then {later}."

    def _search(self, flips: list[Crossover], brief: bool) -> str:
        if flips[0]["at"] is None:
            return self._no_flip(flips[0])
        if brief and _crowded(flips):
            return self._stretch(flips)
        return self._each_flip(flips)

    def _no_flip(self, search: Crossover) -> str:
        path = search["over"]
        rival = search["strategy"]
        cause = search["because"]
        lead = _lead(search, search["below"])
        if cause == NO_EFFECT:
            return f"{lead}; {path} changes no figure of device or {rival} in this scenario."
        ends = " to ".join(self.value(path, end) for end in search["searched"])
        span = _noun(path, ends)
        if search["below"] != "device":
            return f"{lead} throughout, for {span}."
        metric = METRICS[search["metric"]]
        never = "is never" if metric.verb == "is" else f"never {metric.verb}"
        why = f": {_explained(cause)}" if cause else ""
        return f"{rival} {never} {metric.better} for {span}{why}."

    def _stretch(self, flips: list[Crossover]) -> str:
        first = flips[0]
        last = flips[-1]
        doubt = None
        if first["range"] and last["range"]:
            doubt = self._range(first, [first["range"][0], last["range"][1]])
        start = self.point(first["over"], first["at"])
        end = self.point(last["over"], last["at"])
        return (
            f"{_lead(first, first['below'])} below {start}; "
            f"the lead then changes {len(flips)} times, "
            f"and above {end}, {_lead(last, last['above'])}{_aside([doubt])}."
        )

    def _each_flip(self, flips: list[Crossover]) -> str:
        clauses: list[str] = []
        for flip in flips:
            unconfirmed = None if flip["confirmed"] else "not confirmed by simulation"
            aside = _aside([flip["because"], self._range(flip, flip["range"]), unconfirmed])
            side = "up to" if clauses else "below"
            point = self.point(flip["over"], flip["at"])
            clauses.append(f"{_lead(flip, flip['below'])} {side} {point}{aside}")
        last = flips[-1]
        return f"{', then '.join(clauses)}; above that, {_lead(last, last['above'])}."

    def _range(self, flip: Crossover, ends: list[float | None] | None) -> str | None:
        """Say where the flip may lie. An end that is None is outside what was searched."""
        if not ends:
            return None
        low, high = ends
        if low == high == flip["at"]:
            return None
        if low is None and high is None:
            return "it may not flip here at all"
        path = flip["over"]
        first, last = flip["searched"]
        under = "under " if first else ""
        start = under + self.value(path, first) if low is None else self._end(flip, low)
        end = f"over {self.value(path, last)}" if high is None else self._end(flip, high)
        return f"plausibly {start} to {end}"

    def _end(self, flip: Crossover, end: float) -> str:
        """Two figures are enough, unless rounding would take the end past the flip itself."""
        rough = type(end)(rounded(end, 2))
        at = flip["at"] or 0
        keeps_its_side = (rough - at) * (end - at) > 0
        return self.value(flip["over"], rough if keeps_its_side else end)


def _crowded(flips: list[Crossover]) -> bool:
    plain = all(flip["confirmed"] and not flip["because"] for flip in flips)
    points = [flip["at"] for flip in flips if flip["at"] is not None]
    return plain and len(points) > 2 and points[-1] < _CLOSE * points[0]


def _lead(flip: Crossover, side: str) -> str:
    if side == TIE:
        return f"device and {flip['strategy']} tie on {flip['metric']}"
    if side == NONE:
        return "neither works"
    metric = METRICS[flip["metric"]]
    return f"{side} {metric.verb} {metric.better}"


def _explained(cause: str) -> str:
    """A cause is the name of a part or, if it has a colon, a whole explanation."""
    if cause in _CAUSES:
        return _CAUSES[cause]
    return cause if ":" in cause else f"most of the gap is {cause}"


def _aside(remarks: list[str | None]) -> str:
    text = "; ".join(filter(None, remarks))
    return f" ({text})" if text else ""


def _noun(path: str, amount: str) -> str:
    return _NOUNS[path].format(amount) if path in _NOUNS else f"{path} = {amount}"
