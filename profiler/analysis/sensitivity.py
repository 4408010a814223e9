"""Which unknowns explain an outcome of the draws, and how a user can settle them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from devices.catalogue import android_phones, entries
from profiler.analysis.unknowns import BACKGROUND, Unknown
from profiler.models.llm.benchmark import benchmark_for
from profiler.results.constant_names import plain_name
from profiler.results.findings import Risk
from profiler.results.rows import BY_LLAMA_BENCH, Timing
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import setting_at, value_at
from protocol.wire import Array

_MOST_NAMED = 3
_MARGIN = 0.3
"""A correlation counts if it is so many standard errors beyond the largest that chance would give."""
_LEAST_SHARE = 0.05
_PROBED = (
    *("link.rtt", "link.up", "link.down", "link.spread.rtt"),
    *("link.upload_wait.round_trips", "link.radio.promotion.time"),
)
_PLACE = ("link.places.rtt", "link.places.up", "link.places.down")


class Influence(NamedTuple):
    """How an unknown bears on an outcome."""

    unknown: Unknown
    share: float
    """Of the outcome's variance, what it explains."""
    direction: int
    """1 if the outcome rises with it, and -1 if it falls."""


def influences(outcome: Array, unknowns: Sequence[Unknown]) -> list[Influence]:
    """The strongest first, by stepwise regression of the outcome's ranks on the log factors."""
    count = len(outcome)
    left = _ranks(outcome)
    whole = float(left @ left)
    columns = np.reshape([np.log(one.factors[:count]) for one in unknowns], (-1, count))
    columns = columns - columns.mean(axis=1, keepdims=True)
    significant = math.sqrt(2 * math.log(len(unknowns) + 1)) + _MARGIN
    found: list[Influence] = []
    while len(found) < min(_MOST_NAMED, len(unknowns)) and left @ left > _LEAST_SHARE * whole:
        lengths = np.linalg.norm(columns, axis=1)
        reach = columns @ left / np.where(lengths > 1e-9, lengths, math.inf)
        best = int(np.argmax(np.abs(reach)))
        share = float(reach[best] ** 2 / whole)
        is_real = reach[best] ** 2 / (left @ left) * count > significant**2
        if not is_real or (found and share < _LEAST_SHARE):
            break
        found.append(Influence(unknowns[best], share, 1 if reach[best] > 0 else -1))
        axis = columns[best] / lengths[best]
        left = left - reach[best] * axis
        columns = columns - np.outer(columns @ axis, axis)
    return found


def _ranks(values: Array) -> Array:
    """Centred on zero. Equal values share their rank."""
    ordered = np.sort(values)
    ranks = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, side="right")
    return np.asarray(ranks - ranks.mean())


def at_bad_end(influence: Influence, count: int) -> Array:
    """Whether, in each draw, the unknown is in the twentieth that raises the outcome most."""
    pushes = influence.direction * influence.unknown.factors[:count]
    return np.asarray(pushes >= np.sort(pushes)[-math.ceil(count / 20)])


def _is_for_adb(timing: Timing, scenario: Scenario) -> bool:
    path = timing.get("of", "model")
    is_tflite = path.startswith("model") and value_at(scenario, path).kind == "tflite"
    return is_tflite and timing["device"] in android_phones()


def risk_of(unknown: Unknown, scenario: Scenario, path: str | None, users_lost: float) -> Risk:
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
        what=plain_name(unknown.path, unknown.entry),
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
