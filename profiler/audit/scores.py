"""Sends the queries, lets the server guess, and marks its guesses against the truth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest
from threadpoolctl import threadpool_limits

from profiler.audit.curious import CuriousServer, Findings, link
from profiler.audit.parties import Parties
from profiler.audit.records import (
    AuditDocument,
    Baselines,
    LabelScores,
    MethodScore,
    RepeatScores,
    StrategyScores,
)
from profiler.audit.tap import record
from profiler.base.progress import Progress, quiet
from profiler.base.streams import generator
from protocol.wire import Array, Encoding

FALSE_ALARMS = 0.01
"""How often, at most, a server that learns nothing is said to beat chance."""


class Audit(NamedTuple):
    """The scores, and the server's guesses behind them."""

    document: AuditDocument
    findings: dict[str, Findings]
    """For each strategy that sends anything."""


def run_audit(
    parties: Parties,
    strategies: Sequence[str],
    encoding: Encoding = "float32",
    progress: Progress = quiet,
) -> Audit:
    """Score what a curious server learns from each strategy."""
    x, labels = parties.queries
    keys = len(parties.part.keys)
    server_seed = int(generator(parties.seed, "audit", "server").integers(2**31))
    results = []
    findings = {}
    # The order of sums, and so the result, must not depend on the number of cores.
    with threadpool_limits(1):
        server = CuriousServer(parties.sample.x, parties.sample.labels, keys, server_seed)
        _, class_sizes = np.unique(labels, return_counts=True)
        baselines = Baselines(
            majority_rate=float(class_sizes.max() / len(labels)),
            plaintext_accuracy=float(np.mean(server.label_plain(x) == labels)),
        )
        for done, name in enumerate(strategies):
            progress(done, len(strategies))
            if name == "device":
                results.append(_nothing_sent(baselines))
                continue
            scores, findings[name] = _studied(name, parties, server, encoding, baselines)
            results.append(scores)
    document = AuditDocument(
        version=1,
        dataset=parties.name,
        queries=len(x),
        sample_rows=len(parties.sample.x),
        features=x.shape[1],
        keys=keys,
        encoding=encoding,
        seed=parties.seed,
        results=results,
        notes=list(parties.notes),
    )
    return Audit(document, findings)


def _studied(
    name: str, parties: Parties, server: CuriousServer, encoding: Encoding, baselines: Baselines
) -> tuple[StrategyScores, Findings]:
    """Send every query, and then each again in another order."""
    x, labels = parties.queries
    rng = generator(parties.seed, "audit", "traffic", name)
    traffic = record(name, parties.part, x, encoding, rng)
    found = server.study(traffic.requests)
    again = rng.permutation(len(x))
    repeated = record(name, parties.part, x[again], encoding, rng)
    linked = link(traffic.requests, repeated.requests)
    right = {method: guess == labels for method, guess in found.labels.items()}
    positions = float(np.mean(found.orders == traffic.orders)) if name == "split" else None
    scores: StrategyScores = {
        "strategy": name,
        **label_scores(right, baselines["majority_rate"]),
        "positions_found": positions,
        "repeats": repeat_scores(x, again, linked),
        **baselines,
    }
    return scores, found


def label_scores(right: dict[str, Array], majority: float) -> LabelScores:
    """The best of several methods is lucky more often than one, so they share the false alarms."""
    best = max(right, key=lambda method: right[method].sum())
    return LabelScores(
        label_accuracy=float(right[best].mean()),
        ci95=_interval(right[best]),
        beats_chance=_beats(right[best], majority, FALSE_ALARMS / len(right)),
        best_method=best,
        methods={
            name: MethodScore(accuracy=float(hits.mean()), ci95=_interval(hits))
            for name, hits in right.items()
        },
    )


def repeat_scores(x: Array, again: Array, linked: Array) -> RepeatScores:
    """Repeat i was of row `again[i]`, and was taken for `linked[i]`. Equal rows are one record."""
    _, records, counts = np.unique(x, axis=0, return_inverse=True, return_counts=True)
    right = records[linked] == records[again]
    chance = float(counts.max() / len(x))  # as for labels: always naming the most common record
    return RepeatScores(
        linked=float(right.mean()),
        ci95=_interval(right),
        chance=chance,
        beats_chance=_beats(right, chance, FALSE_ALARMS),
    )


def _nothing_sent(baselines: Baselines) -> StrategyScores:
    return {
        "strategy": "device",
        "label_accuracy": baselines["majority_rate"],
        "beats_chance": False,
        "methods": {},
        "ci95": None,
        "best_method": None,
        "positions_found": None,
        "repeats": None,
        **baselines,
    }


def _interval(right: Array) -> list[float]:
    ends = binomtest(int(right.sum()), len(right)).proportion_ci(method="wilson")
    return [float(end) for end in ends]


def _beats(right: Array, chance: float, level: float) -> bool:
    test = binomtest(int(right.sum()), len(right), chance, alternative="greater")
    return bool(test.pvalue < level)
