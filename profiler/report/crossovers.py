"""Where the winner or the best cut changes along a setting, in words."""

from collections.abc import Iterable
from itertools import groupby

from profiler.report.cases import Wording
from profiler.report.document import Bullets
from profiler.report.numbers import rounded
from profiler.results.constant_names import plain_name
from profiler.results.findings import NO_EFFECT, NONE, TIE, Crossover, Cuts
from profiler.results.metrics import METRICS

TITLE = "Where the answer flips"
_CLOSE = 4
"""Flips lie close together if the last is less than this many times the first."""
_CAUSES = {
    "download": "the way back from the server takes too long",
    "upload": "the way to the server takes too long",
    "wake": "waking the radio takes too long",
    "connect": "opening the connection takes too long",
    "radio_tail": "the radio stays awake after each exchange",
    "radio_connection": "keeping the Bluetooth connection takes too much energy",
    "radio_promotion": "the radio must be woken for each exchange",
    "radio_receive": "the reply takes more energy to receive than to compute",
    "radio_transmit": "the request takes too much energy to send",
    "awake": "staying awake for the reply takes too much energy",
    "decode": "the reply takes longer to decode than to compute",
    "load": "loading the weights takes longer than the exchange",
}


def passages(
    crossovers: Iterable[Crossover], wording: Wording, *, brief: bool = False
) -> list[Bullets]:
    """Give each case and dataset a sentence for each strategy and metric.

    If `brief`, flips that lie close together are told as one stretch.
    """
    found = []
    for subject, own in groupby(crossovers, wording.subject):
        searches = groupby(own, lambda flip: (flip["strategy"], flip["metric"]))
        sentences = [_search(list(flips), wording, brief) for _, flips in searches]
        found.append(Bullets(subject, sentences))
    return found


def moves(cuts: Cuts, wording: Wording) -> list[str]:
    """Say how the best cut changes along each setting, if that was searched for."""
    if cuts["moves"] == [] and cuts.get("is_bluetooth"):
        return ["The best cut is the same for every connection interval."]
    if cuts["moves"] == []:
        return ["The best cut is the same for 10 kbit/s to 1 Gbit/s up, and for an RTT up to 1 s."]
    has_budget = any(cut["passes"] is not None for cut in cuts["cuts"])
    passing = " (of those that pass, if any do)" if has_budget else ""
    sentences = []
    for (path, metric), own in groupby(
        cuts["moves"] or (), lambda one: (one["over"], one["metric"])
    ):
        steps = list(own)
        later = ", ".join(f"{one['above']} from {wording.value(path, one['at'])}" for one in steps)
        best = f"the best cut for {metric}{passing} is {steps[0]['below']}"
        sentences.append(f"As {plain_name(path)} rises, {best}, then {later}.")
    return sentences


def _search(flips: list[Crossover], wording: Wording, brief: bool) -> str:
    first = flips[0]
    last = flips[-1]
    if first["at"] is None:
        return _no_flip(first, wording)
    is_plain = all(flip["confirmed"] and not flip["because"] for flip in flips)
    if brief and is_plain and len(flips) > 2 and (last["at"] or 0) < _CLOSE * first["at"]:
        ends = first["range"] and last["range"] and [first["range"][0], last["range"][1]]
        return (
            f"{_lead(first, first['below'])} below {_point(first, wording)}; the lead then changes "
            f"{len(flips)} times, and above {_point(last, wording)}, {_lead(last, last['above'])}"
            f"{_aside(_range(first, ends, wording))}."
        )
    clauses: list[str] = []
    for flip in flips:
        unconfirmed = None if flip["confirmed"] else "not confirmed by simulation"
        aside = _aside(flip["because"], _range(flip, flip["range"], wording), unconfirmed)
        side = "up to" if clauses else "below"
        clauses.append(f"{_lead(flip, flip['below'])} {side} {_point(flip, wording)}{aside}")
    return f"{', then '.join(clauses)}; above that, {_lead(last, last['above'])}."


def _no_flip(search: Crossover, wording: Wording) -> str:
    path = search["over"]
    rival = search["strategy"]
    cause = search["because"]
    lead = _lead(search, search["below"])
    if cause == NO_EFFECT:
        return f"{lead}; {path} changes no figure of device or {rival} in this scenario."
    span = wording.stretch(path, search["searched"])
    if search["below"] != "device":
        return f"{lead} throughout, for {span}."
    metric = METRICS[search["metric"]]
    never = "is never" if metric.verb == "is" else f"never {metric.verb}"
    # A cause is the name of a part or, if it has a colon, a whole explanation.
    why = cause and _CAUSES.get(cause, cause if ":" in cause else f"most of the gap is {cause}")
    return f"{rival} {never} {metric.better} for {span}{f': {why}' if why else ''}."


def _range(flip: Crossover, ends: list[float | None] | None, wording: Wording) -> str | None:
    """Say where the flip may lie. An end that is None is outside what was searched."""
    if not ends or ends[0] == ends[1] == flip["at"]:
        return None
    low, high = ends
    if low is None and high is None:
        return "it may not flip here at all"
    path = flip["over"]
    first, last = flip["searched"]
    under = "under " if first else ""
    start = under + wording.value(path, first) if low is None else _end(flip, low, wording)
    end = f"over {wording.value(path, last)}" if high is None else _end(flip, high, wording)
    return f"plausibly {start} to {end}"


def _end(flip: Crossover, end: float, wording: Wording) -> str:
    """Two figures are enough, unless rounding would take the end past the flip itself."""
    rough = type(end)(rounded(end, 2))
    at = flip["at"] or 0
    return wording.value(flip["over"], rough if (rough - at) * (end - at) > 0 else end)


def _point(flip: Crossover, wording: Wording) -> str:
    return wording.amount(flip["over"], wording.value(flip["over"], flip["at"]))


def _lead(flip: Crossover, side: str) -> str:
    if side == TIE:
        return f"device and {flip['strategy']} tie on {flip['metric']}"
    metric = METRICS[flip["metric"]]
    return "neither works" if side == NONE else f"{side} {metric.verb} {metric.better}"


def _aside(*remarks: str | None) -> str:
    text = "; ".join(filter(None, remarks))
    return f" ({text})" if text else ""
