"""Figures, cases and answers as plain text. Nothing here adds markup, so users' text stays text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from devices.specs.units import ENERGY, SIZE, TIME
from profiler.analysis.verdicts import NONE, TIE, distinct
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import setting_at, with_value

_BETTER = {"latency": "faster", "energy": "cheaper", "latency_p95": "faster at p95"}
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
    "download": "the reply takes longer to come back than the work that it saves",
    "upload": "the request takes too long to go up",
    "wake": "waking the radio takes too long",
    "connect": "opening the connection takes too long",
    "radio_tail": "the radio stays awake after each exchange",
    "radio_promotion": "the radio must be woken for each exchange",
    "radio_receive": "the reply takes more energy to receive than to compute",
    "radio_transmit": "the request takes too much energy to send",
    "decode": "the reply takes longer to decode than to compute",
    "load": "loading the weights takes longer than the exchange",
}


def seconds(value: float | None) -> str:
    return "-" if value is None else TIME.show(value)


def joules(value: float | None) -> str:
    return "-" if value is None else ENERGY.show(value)


def percent(share: float | None) -> str:
    return "-" if share is None else "<0.01%" if 0 < share < 1e-4 else f"{number(100 * share)}%"


def number(value: float) -> str:
    """Three figures, never in powers of ten."""
    return f"{float(f'{value:.3g}'):,.10f}".rstrip("0").rstrip(".")


def times(ratio: float) -> str:
    return f"{ratio:.2f}x" if ratio < 1.1 else f"{number(float(f'{ratio:.2g}'))}x"


class Wording:
    """Knows the units of a scenario's settings."""

    def __init__(self, scenario: Scenario) -> None:
        self._variants = [scenario]  # a path may exist only in a link or model that is swept in
        for grid in scenario.sweep:
            for path in grid.keys() & {"device", "link", "server", "model"}:
                setting = setting_at(scenario, path)
                self._variants += [with_value(scenario, path, setting.parse(raw)) for raw in grid[path][:20]]

    def value(self, path: str, value: Any) -> str:
        for scenario in self._variants:
            try:
                return setting_at(scenario, path).show(value)
            except SettingError:
                continue
        return str(value)

    def case(self, values: dict[str, Any]) -> str:
        return ", ".join(f"{short(path)} {self.value(path, value)}" for path, value in values.items())

    def subject(self, item: dict[str, Any]) -> str:
        return f"{item['dataset']} ({self.case(item['case'])})" if item["case"] else str(item["dataset"])

    def point(self, path: str, value: float) -> str:
        return _noun(path, self.value(path, value))

    def crossovers(self, crossovers: Iterable[dict[str, Any]]) -> Iterator[tuple[str, list[str]]]:
        """For each case and dataset, its name and a sentence for each strategy and metric."""
        for subject, found in groupby(crossovers, self.subject):
            lines = groupby(found, lambda flip: (flip["strategy"], flip["metric"]))
            yield subject, [self._flips(list(flips)) for _, flips in lines]

    def moves(self, moves: Iterable[dict[str, Any]]) -> Iterator[str]:
        """How the best cut changes along each setting, for each metric."""
        for (path, metric), found in groupby(moves, lambda move: (move["over"], move["metric"])):
            steps = list(found)
            later = ", ".join(f"{move['above']} from {self.value(path, move['at'])}" for move in steps)
            best = "fastest" if metric == "latency" else "cheapest"
            yield f"As {path} rises, the {best} cut is {steps[0]['below']}, then {later}."

    def _flips(self, flips: list[dict[str, Any]]) -> str:
        first = flips[0]
        path, rival, better = first["over"], first["strategy"], _BETTER[first["metric"]]

        def wins(side: str) -> str:
            return {TIE: f"device and {rival} tie on {first['metric']}", NONE: "neither works"}.get(
                side, f"{side} is {better}"
            )

        if first["at"] is None:
            span = "for " + _noun(path, " to ".join(self.value(path, end) for end in first["searched"]))
            if first["below"] != "device":
                return f"{wins(first['below'])} throughout, {span}."
            cause = first["because"]
            why = f": {_CAUSES.get(cause, cause if ':' in cause else f'most of the gap is {cause}')}" if cause else ""
            return f"{rival} is never {better} {span}{why}."
        clauses: list[str] = []
        for flip in flips:
            doubt = None if flip["confirmed"] else "not confirmed by simulation"
            asides = [flip["because"], self._range(flip), doubt]
            aside = f" ({'; '.join(filter(None, asides))})" if any(asides) else ""
            clauses.append(
                f"{wins(flip['below'])} {'up to' if clauses else 'below'} {self.point(path, flip['at'])}{aside}"
            )
        return f"{', then '.join(clauses)}; above that, {wins(flips[-1]['above'])}."

    def _range(self, flip: dict[str, Any]) -> str | None:
        if not flip["range"] or flip["range"][0] == flip["range"][1] == flip["at"]:
            return None
        path, (low, high), (first, last) = flip["over"], flip["range"], flip["searched"]

        if low is None and high is None:
            return "it may not flip here at all"

        def rough(value: float) -> str:
            return self.value(path, type(value)(float(f"{value:.2g}")))

        start = f"{'under ' * bool(first)}{self.value(path, first)}" if low is None else rough(low)
        return f"plausibly {start} to {f'over {self.value(path, last)}' if high is None else rough(high)}"


def _noun(path: str, amount: str) -> str:
    return _NOUNS[path].format(amount) if path in _NOUNS else f"{path} = {amount}"


def paths(dotted: list[str]) -> str:
    """A list of dotted paths, with what they share written once."""
    groups: dict[str, list[str]] = {}
    for path in dotted:
        owner, _, name = path.rpartition(".")
        groups.setdefault(owner, []).append(name)
    return "; ".join(
        f"{owner}.{names[0]}" if len(names) == 1 else f"{owner}.{{{', '.join(names)}}}"
        for owner, names in groups.items()
    )


def short(path: str) -> str:
    return path.rsplit(".", 1)[-1] if path.count(".") == 1 and not path.startswith(("server", "link.trace")) else path


def outcome(contest: dict[str, Any], metric: str) -> str:
    """Such as "split is 3.1x faster than device"."""
    if contest["winner"] == NONE:
        return "no strategy works"
    if contest["winner"] == TIE:
        return f"{contest['best']} and {contest['runner_up']} tie on {metric}"
    if not contest["runner_up"]:
        return f"only {contest['winner']} is in the running"
    margin = f"{times(contest['ratio'])} " if contest["ratio"] else ""
    return f"{contest['winner']} is {margin}{_BETTER[metric]} than {contest['runner_up']}"


def outcomes(verdict: dict[str, Any], rows: Sequence[dict[str, Any]] = ()) -> str:
    """For latency and for energy."""
    if len(distinct(rows)) == 1 < len(rows) and not rows[0]["problems"]:
        return f"the split's cut leaves it all on the {distinct(rows)[0]['strategy']}"
    time, energy = verdict["latency"], verdict["energy"]
    if time["ratio"] and energy["ratio"] and all(time[key] == energy[key] != TIE for key in ("winner", "runner_up")):
        margins = f"{times(time['ratio'])} faster and {times(energy['ratio'])} cheaper"
        return f"{time['winner']} is {margins} than {time['runner_up']}"
    return ", and ".join(dict.fromkeys(outcome(verdict[metric], metric) for metric in ("latency", "energy")))


def output_shift(shift: dict[str, float | None]) -> str:
    if shift["relative"] is None:
        return "the output is not finite"
    moved = f"the output moves by {percent(shift['relative'])}" if shift["relative"] else "the output is the same"
    return (
        moved if shift["same_class"] is None else f"{moved}, and {percent(shift['same_class'])} of the top classes stay"
    )


def pads(costs: dict[str, Any]) -> str:
    daily = f" ({SIZE.show(costs['bytes_per_day'])} a day)" if costs["bytes_per_day"] else ""
    making = f"{seconds(costs['making_on_a_pc_s'])} on a PC, or {joules(costs['making_on_device_j'])} on the device"
    spent = f"masked spends a pad of {SIZE.show(costs['bytes'])} each time{daily}"
    return f"{spent}; making it ahead, which is not counted above, takes {making}"


def verdict_lines(verdict: dict[str, Any], rows: Sequence[dict[str, Any]], *, brief: bool = False) -> list[str]:
    """All that there is to say of a verdict; if `brief`, only what a table of its rows does not show."""
    barred = [f"{row['strategy']} cannot win: {', '.join(row['problems'])}" for row in rows if row["problems"]]
    flips = [(verdict[metric], metric) for metric in ("latency", "energy") if verdict[metric].get("easiest_flip")]
    lines = [
        *([outcomes(verdict, rows)] if not brief and len(rows) - len(barred) > 1 else []),
        *([] if brief else barred),
        verdict["choice"] and choice(verdict),
        *(pads(row["pads"]) for row in rows if "pads" in row),
        "other_background" in verdict and other_background(verdict),
        *(easiest_flip(*flip) for flip in flips if not brief or flip[0]["easiest_flip"]["plausible"]),
    ]
    return [f"{line}." for line in lines if line]


def choice(verdict: dict[str, Any]) -> str:
    if verdict["choice"] == NONE:
        return "no strategy meets the requirements"
    return f"choose {verdict['choice']}, the cheapest that meets the requirements"


def other_background(verdict: dict[str, Any]) -> str:
    other = verdict["other_background"]
    state = "kept awake by other traffic" if other["background"] == "awake" else "otherwise idle"
    figures = ", ".join(f"{name} {joules(value)}" for name, value in other["energy_j"].items())
    return f"with the radio {state}, {outcomes(other)} ({figures})"


def easiest_flip(contest: dict[str, Any], metric: str) -> str | None:
    if not (flip := contest.get("easiest_flip")):
        return None
    factor = flip["factor"]
    change = f"{times(factor)} higher" if factor > 1 else f"{times(1 / factor)} lower"
    doubt = "which is plausible" if flip["plausible"] else "which is unlikely"
    return f"{metric} flips if {flip['constant']} is {change}" + (f", {doubt}" if flip["basis"] else "")
