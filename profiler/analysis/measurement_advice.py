"""The unknowns that put an answer in doubt, and how a user can measure them."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from devices.catalogue import android_phones, entries
from profiler.analysis.candidates import Entrant, drawn_means
from profiler.analysis.draws import is_clear, lead_of
from profiler.analysis.evaluation import Evaluation, unknowns_behind
from profiler.analysis.sensitivity import at_bad_end, influences
from profiler.analysis.unknowns import BACKGROUND, Unknown
from profiler.analysis.winners import EQUAL, standings, threats
from profiler.models.llm.benchmark import benchmark_for
from profiler.results.answer import SURE
from profiler.results.constant_names import plain_name
from profiler.results.findings import Contest, Risk, Rival
from profiler.results.metrics import Metric
from profiler.results.rows import BY_LLAMA_BENCH, Timing
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import setting_at, value_at

Paths = Callable[[Evaluation, str], str | None]
"""From a constant's path in one segment to what `--set` takes for that segment's phone or link."""
_MOST_RISKS = 5
_PROBED = (
    *("link.rtt", "link.up", "link.down", "link.spread.rtt"),
    *("link.upload_wait.round_trips", "link.radio.promotion.time"),
)
_PLACE = ("link.places.rtt", "link.places.up", "link.places.down")
_Name = tuple[str, str]
_FEW_INPUTS = Risk(
    what="the luck of the inputs on which accuracy was measured",
    users_lost=1.0,
    measure="use more rows of data, and raise workload.inferences to match",
    constant=None,
    setting=None,
    timing=None,
)


def risks_to_budget(entrant: Entrant, paths: Paths | None) -> list[Risk]:
    """An unknown weighs by the users whose outcome is open, and by how much of that it explains."""
    weights: defaultdict[_Name, float] = defaultdict(float)
    lost: defaultdict[_Name, float] = defaultdict(float)
    found: dict[_Name, tuple[Unknown, Evaluation]] = {}
    for evaluation in entrant.evaluations:
        if not evaluation.draws or is_clear(evaluation.drawn_served()):
            continue
        served = evaluation.drawn_served()
        unknowns = unknowns_behind([evaluation], evaluation.ever_missed())
        for influence in influences(evaluation.drawn_uses(), unknowns):
            name = influence.unknown.name
            found[name] = influence.unknown, evaluation
            weights[name] += evaluation.doubt * influence.share
            left = np.quantile(served[at_bad_end(influence, len(served))], 0.5, method="lower")
            lost[name] += evaluation.share * max(evaluation.served - float(left), 0)
    risks = []
    for name in sorted(weights, key=lambda name: -weights[name])[:_MOST_RISKS]:
        unknown, evaluation = found[name]
        path = paths(evaluation, unknown.path) if paths and not unknown.timing else unknown.path
        risks.append(_risk_of(unknown, evaluation.scenario, path, lost[name]))
    if "accuracy" in entrant.candidate.undecided:
        risks.insert(0, _FEW_INPUTS)
    return risks


def risks_to_picks(
    evaluations: Sequence[Evaluation], contests: dict[str, Contest], won: Sequence[Metric]
) -> list[Risk]:
    """With no budget, they are those of the least sure contest."""
    metric = min(won, key=lambda metric: contests[metric.name]["chance"])
    doubt = contests[metric.name].get("doubt")
    if not doubt:
        return []
    best = standings(evaluations, metric)[0]
    rival = next(one for one in evaluations if one.row["strategy"] == doubt["rival"])
    unknowns = [threat.unknown for threat in threats(best, rival, metric)]
    return [_risk_of(unknown, best.scenario, unknown.path, 0.0) for unknown in unknowns]


def rival_of(choice: Entrant, others: Sequence[Entrant], metric: Metric) -> Rival | None:
    """The one that beats the choice in the most draws, if that is in enough to leave a doubt."""
    found = []
    for other in others:
        evaluations = [*choice.evaluations, *other.evaluations]
        count = min(one.drawn for one in evaluations)
        if count:
            ours, theirs = (drawn_means(one.evaluations, metric, count) for one in (choice, other))
            found.append((lead_of(theirs, ours), other, evaluations))
    if not found:
        return None
    leads, other, evaluations = max(found, key=lambda each: float(np.mean(each[0] > EQUAL)))
    chance = float(np.mean(leads > EQUAL))
    if chance <= 1 - SURE:
        return None
    strongest = influences(leads, unknowns_behind(evaluations, [metric]))[:1]
    return Rival(
        strategy=other.candidate.strategy,
        case=other.candidate.case,
        metric=metric.name,
        chance=chance,
        what=next((plain_name(*one.unknown.name) for one in strongest), None),
    )


def _is_for_adb(timing: Timing, scenario: Scenario) -> bool:
    path = timing.get("of", "model")
    is_tflite = path.startswith("model") and value_at(scenario, path).kind == "tflite"
    return is_tflite and timing["device"] in android_phones()


def _risk_of(unknown: Unknown, scenario: Scenario, path: str | None, users_lost: float) -> Risk:
    """`scenario` is that of one phone on one link. `path` is what `--set` takes for this unknown."""
    setting = None
    like = _probed_like(unknown, scenario)
    if unknown.timing and _is_for_adb(unknown.timing, scenario):
        measure = "plug that phone in, and run `profiler calibrate SCENARIO --adb --out FILE`"
    elif unknown.timing and ".stages." in unknown.timing.get("of", ""):
        measure = f"time one run of it there, and add that to {unknown.timing['of']}.measured"
    elif unknown.timing and scenario.device.flash_bytes and unknown.path.startswith("device."):
        of = unknown.timing.get("of", "model")
        measure = f"time it on the board, and add that to {of}.measured"
    elif unknown.timing:
        tool = "a benchmark"
        if unknown.timing.get("of") == BY_LLAMA_BENCH:
            tool = f"`{benchmark_for(scenario).command}`"
        measure = f"run {tool} there, and give its log to the calibrate command, with --from"
    elif like:
        measure = f"measure the link from a phone's browser, with `profiler probe --like {like} --out FILE`"
    elif unknown.of_place is not None:
        measure = "it differs between users, and the decide command gives the share that is served"
    elif path and [leaf.path for leaf in unknown.leaves] == [unknown.path]:
        value = setting_at(scenario, unknown.path).write(value_at(scenario, unknown.path))
        value = "idle" if unknown.path == BACKGROUND else str(value)
        setting = f"{path}={value.replace(' ', '') if value.count(' ') == 1 else value}"
        measure = (
            f"{'find that out' if unknown.path == BACKGROUND else 'measure that'} and set {path}"
        )
    else:
        measure = f"measure that and set {path or unknown.path}"
    risk = Risk(
        what=plain_name(*unknown.name),
        users_lost=users_lost,
        measure=measure,
        constant=unknown.path,
        setting=setting,
        timing=unknown.timing,
    )
    if like:
        risk["probe"] = like
    return risk


def _probed_like(unknown: Unknown, scenario: Scenario) -> str | None:
    """The catalogue link in whose place a probe would settle the unknown, if it would."""
    is_seen = unknown.path in _PROBED or (unknown.path in _PLACE and not scenario.population)
    return unknown.entry if is_seen and unknown.entry in entries("links") else None
